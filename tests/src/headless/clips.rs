//! Clips, facings, events, followers and points.

use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::ecs::system::RunSystemOnce;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::reflect::serde::{TypedReflectDeserializer, TypedReflectSerializer};
use bevy::time::TimeUpdateStrategy;
use bevy_modatlas::prelude::*;
use serde::de::DeserializeSeed;

use super::harness::*;
use super::heap::allocations_in;

#[derive(Resource, Default)]
struct Told(Vec<String>);

/// Each frame has its number as its red, and lasts one update, but those of `run`, which last two.
fn tanks() -> (GameFolder, App) {
    let game = GameFolder::new();
    let definitions = r#"{
        "tank": (strip: Horizontal, facings: 4, fps: 8, points: {"seat": (at: (2, 0), around: (2, 2))}, clips: {
            "idle": (start: 0),
            "move": (start: 4, length: 4, events: {0: "left", 2: "right"}),
            "fire": (start: 20, length: 3, play: Once, events: {1: "shot", 2: "smoke"}),
            "run": (start: 32, length: 2, fps: 4),
            "rock": (start: 20, length: 3, play: PingPong, events: {1: "middle"}),
        }),
        "shadow": (from: "tank", edits: [Opacity(0.5)]),
    }"#;
    let frames: Vec<_> = (0..40).map(|number| [number, 0, 0, 255]).collect();
    game.write("assets/images/tank.png", strip(&frames)).write("assets/sprites/all.ron", definitions);
    let mut app = game.load();
    assert_eq!(app.atlas().problems(), []);
    app.init_resource::<Told>()
        .add_observer(|event: On<FrameEvent>, mut told: ResMut<Told>| told.0.push(event.name.to_string()))
        .add_observer(|event: On<AnimationEnded>, mut told: ResMut<Told>| told.0.push(event.sprite.to_string()));
    (game, app)
}

fn tank(app: &mut App, clip: &'static str) -> Entity {
    app.spawn((AtlasSprite::new("tank"), Clip::new(clip), Facing::default()))
}

fn watch<const N: usize>(app: &mut App, entity: Entity) -> [u8; N] {
    [(); N].map(|()| {
        app.update();
        app.drawn(entity)[0]
    })
}

fn clip(app: &mut App, entity: Entity) -> Mut<'_, Clip> {
    app.world_mut().get_mut(entity).unwrap()
}

fn put(app: &mut App, entity: Entity, bundle: impl Bundle) {
    app.world_mut().entity_mut(entity).insert(bundle);
}

fn told(app: &mut App) -> String {
    std::mem::take(&mut app.world_mut().resource_mut::<Told>().0).join(" ")
}

#[test]
fn turning_keeps_the_phase_in_the_world_and_in_the_ui() {
    let (_game, mut app) = tanks();
    for entity in [tank(&mut app, "idle"), app.spawn(AtlasNode::new("tank"))] {
        put(&mut app, entity, Clip::new("move"));
        assert_eq!(watch(&mut app, entity), [5, 6]);
        for (facing, frame) in [
            (Facing::new(2, 8), 11),
            (Facing::towards(Vec2::NEG_X), 16),
            (Facing::from_degrees(-44.0), 5),
            (Facing::from_degrees(f32::NAN), 6),
            (Facing::from_degrees(900.0), 15),
        ] {
            put(&mut app, entity, facing);
            assert_eq!(watch(&mut app, entity), [frame], "{facing:?}");
        }
        app.world_mut().entity_mut(entity).remove::<(Facing, Clip)>();
        assert_eq!(watch(&mut app, entity), [1], "the sheet has timing of its own");
    }
}

#[test]
fn a_still_turns_and_a_chosen_frame_counts_within_the_facing() {
    let (_game, mut app) = tanks();
    let (still, chosen) =
        (tank(&mut app, "idle"), app.spawn((AtlasSprite::new("tank").with_frame(6), Clip::new("move"))));
    app.update();
    [still, chosen].into_iter().for_each(|entity| put(&mut app, entity, Facing::new(3, 4)));
    assert_eq!((watch(&mut app, still), watch(&mut app, chosen), told(&mut app)), ([3], [18], String::new()));
}

#[test]
fn a_clip_restarts_runs_on_or_keeps_the_phase() {
    let (_game, mut app) = tanks();
    let entity = tank(&mut app, "move");
    assert_eq!(watch(&mut app, entity), [5]);
    clip(&mut app, entity).set("move");
    assert_eq!(watch(&mut app, entity), [6]);
    clip(&mut app, entity).set_in_phase("run");
    assert_eq!(watch(&mut app, entity), [33, 32]);
    clip(&mut app, entity).set("fire");
    assert_eq!(watch(&mut app, entity), [21, 22, 22, 22]);
    clip(&mut app, entity).play("fire");
    assert_eq!(watch(&mut app, entity), [21, 22, 22]);
    assert_eq!(told(&mut app), "left right shot smoke tank/fire shot smoke tank/fire");
}

#[test]
fn a_queued_clip_follows_without_a_gap_when_the_cycle_ends() {
    let (_game, mut app) = tanks();
    let entity = tank(&mut app, "move");
    app.update();
    clip(&mut app, entity).queue("fire").queue("idle");
    assert_eq!(watch(&mut app, entity), [6, 7, 20, 21, 22, 0, 0]);
    assert_eq!((told(&mut app), clip(&mut app, entity).name()), ("left right shot smoke tank/fire".into(), "idle"));
}

#[test]
fn each_event_is_triggered_once_however_long_the_updates_are() {
    for (first, then, events) in [
        ("move", None, "left right left right left right left"),
        ("rock", None, "middle middle middle middle middle middle"),
        ("fire", None, "shot smoke tank/fire"),
        ("fire", Some("run"), "shot smoke tank/fire"),
    ] {
        for updates in [1, 2, 3, 12, 48] {
            let (_game, mut app) = tanks();
            app.insert_resource(TimeUpdateStrategy::ManualDuration(TICK * 12 / updates));
            app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(NEVER);
            app.spawn((AtlasSprite::new("tank"), then.into_iter().fold(Clip::new(first), Clip::then)));
            app.step(updates as usize);
            assert_eq!(told(&mut app), events, "{first} in {updates}");
        }
    }
}

#[test]
fn a_seek_and_a_reload_trigger_no_event_and_the_time_is_what_was_sought() {
    let (_game, mut app) = tanks();
    for (name, time) in [("move", TICK * 5 / 2), ("rock", TICK * 7 / 2)] {
        let mut playback = Playback::default().starting_at(time);
        playback.paused = true;
        let entity = app.spawn((AtlasSprite::new("tank"), Clip::new(name), playback));
        app.mods().rebuild();
        app.settle();
        assert_eq!((told(&mut app), app.component::<Playback>(entity).time()), (String::new(), time));
    }
}

#[test]
fn real_time_runs_while_the_game_is_paused() {
    let (_game, mut app) = tanks();
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    let (paused, menu) =
        (tank(&mut app, "move"), app.spawn((AtlasNode::new("tank/move"), Playback::default().in_real_time())));
    assert_eq!((watch(&mut app, menu), app.drawn(paused)[0]), ([5, 6, 7], 4));
    assert_eq!(app.component::<Playback>(paused).time(), Duration::ZERO);
}

#[test]
fn a_missing_clip_shows_idle_or_the_sprite_with_one_warning() {
    let body = || {
        let (_game, mut app) = tanks();
        app.add_plugins(LogPlugin::default());
        let [one, other] =
            [(); 2].map(|()| app.spawn((AtlasSprite::new("tank"), Clip::new("mvoe"), Facing::new(1, 4))));
        let plain = app.spawn((AtlasSprite::new("knight"), Clip::new("move")));
        app.spawn((AtlasSprite::new("grass"), Follows(plain)));
        app.step(3);
        assert_eq!([one, other, plain].map(|entity| app.drawn(entity)), [[1, 0, 0, 255], [1, 0, 0, 255], RED]);
    };
    alone(body, |log| {
        assert_eq!(log.matches("has no clip").count(), 2, "{log}");
        assert!(
            log.contains("`tank` from `base` has no clip `mvoe`, so `idle` is shown; did you mean `move`?"),
            "{log}"
        );
    });
}

#[test]
fn a_follower_shows_its_leaders_frame_in_the_same_update() {
    let (_game, mut app) = tanks();
    let hull = tank(&mut app, "move");
    app.update();
    let shadow = app.spawn((AtlasSprite::new("shadow"), Follows(hull)));
    let turret = app.spawn((AtlasSprite::new("tank"), Follows(shadow), Facing::new(2, 4)));
    assert_eq!(watch(&mut app, turret), [14, 15, 12]);
    clip(&mut app, hull).queue("fire").queue("idle");
    for update in 0..12 {
        put(&mut app, hull, Facing::new(update, 5));
        assert_eq!(watch(&mut app, shadow), [app.drawn(hull)[0]], "{update}");
        assert_eq!(app.drawn(shadow)[3], 128);
    }
    assert_eq!(told(&mut app), "left right left right shot smoke tank/fire");
    put(&mut app, hull, Follows(turret));
    app.update();
    app.world_mut().despawn(hull);
    app.step(2);
}

#[test]
fn sprites_nodes_and_quads_follow_each_other_in_the_same_update() {
    let kinds: [fn(&mut App, &'static str) -> Entity; 3] = [
        |app, name| app.spawn(AtlasSprite::new(name)),
        |app, name| app.spawn(AtlasNode::new(name)),
        |app, name| app.spawn(AtlasQuad::new(name)),
    ];
    let shown = |app: &App, entity| match app.world().get::<ShownQuad>(entity) {
        Some(quad) => {
            let mut frames = app.atlas().iter().flat_map(|sprite| sprite.frames());
            let frame = frames.find(|frame| frame.uv_rect() == quad.uv).unwrap();
            app.texels(&frame.image, &frame.texture_atlas)[0]
        }
        None => app.drawn(entity),
    };
    for spawn_leader in kinds {
        let (_game, mut app) = tanks();
        let leader = spawn_leader(&mut app, "tank");
        put(&mut app, leader, Clip::new("move"));
        app.step(2);
        let followers = kinds.map(|spawn| spawn(&mut app, "shadow"));
        followers.iter().for_each(|&follower| put(&mut app, follower, Follows(leader)));
        clip(&mut app, leader).queue("fire").queue("idle");
        for update in 0..12 {
            put(&mut app, leader, Facing::new(update / 2, 5));
            app.update();
            let expected = [shown(&app, leader)[0], 0, 0, 128];
            assert_eq!(followers.map(|follower| shown(&app, follower)), [expected; 3], "{update}");
        }
        assert_eq!(told(&mut app), "left right shot smoke tank/fire");
    }
}

#[test]
fn a_point_follows_the_facing_the_size_the_flips_and_the_transform() {
    let (_game, mut app) = tanks();
    let place = Transform::from_xyz(100.0, 50.0, 1.0).with_scale(Vec3::splat(2.0));
    let hull =
        app.spawn((AtlasSprite::new("tank").with_size(Vec2::splat(12.0)), Clip::new("idle"), Facing::new(1, 4), place));
    let turret = app.spawn((ChildOf(hull), AtPoint::new("seat"), Transform::from_xyz(9.0, 9.0, 3.0)));
    let mut find = |flip_x, name: &'static str| {
        app.world_mut().get_mut::<Sprite>(hull).unwrap().flip_x = flip_x;
        app.update();
        let found = app.world_mut().run_system_once(move |points: Points| points.get(hull, name)).unwrap();
        (found, app.component::<Transform>(turret).translation)
    };
    assert_eq!(find(false, "seat"), (Some(vec3(112.0, 50.0, 1.0)), vec3(6.0, 0.0, 3.0)));
    assert_eq!(find(true, "seat"), (Some(vec3(88.0, 50.0, 1.0)), vec3(-6.0, 0.0, 3.0)));
    assert_eq!(find(true, "mast").0, None);
}

#[test]
fn turning_a_crowd_allocates_nothing() {
    let (_game, mut app) = tanks();
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    let crowd: Vec<_> = (0..3000).map(|_| tank(&mut app, "run")).collect();
    crowd.iter().for_each(|&hull| _ = app.spawn((AtlasSprite::new("shadow"), Follows(hull))));
    app.step(3);
    let mut update = |turn: usize| {
        crowd.iter().for_each(|&hull| *app.world_mut().get_mut(hull).unwrap() = Facing::new(turn, 4));
        let allocations = allocations_in(|| app.world_mut().run_schedule(PostUpdate));
        assert_eq!(usize::from(app.drawn(crowd[7])[0] - 32) / 2, turn % 4);
        allocations
    };
    assert_eq!([1, 2, 3, 4, 5].map(&mut update), [0; 5]);
}

#[test]
fn reservations_chain_in_any_order_and_take_bevys_colours() {
    let game = GameFolder::new();
    let mut app = app(game.plugin());
    app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        let dark = Request::new("knight").edit(Edit::tint(Color::BLACK));
        reservations.add("dark", dark).select(["dark"]).bake("plate", Bake::new(Vec2::ONE, |_| {})).include("grass");
    });
    app.settle();
    assert!(app.status().is_ready(), "{:?}", app.status());
    assert_eq!(Vec::from_iter(app.atlas().iter().map(|sprite| sprite.name())), ["dark", "grass", "plate"]);
    assert_eq!(app.color("dark"), Some([0, 0, 0, 255]));
}

fn switch_to(game: &GameFolder, app: &mut App, fire: &str) {
    game.write("mods/m/sprites/a.ron", format!(r#"{{"tank": (clips: {{"fire": {fire}}})}}"#));
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    app.mods().rebuild();
    app.settle();
    assert!(app.atlas().problems().iter().all(|problem| problem.code == modatlas::ProblemCode::ValueDoubtful));
    app.world_mut().resource_mut::<Time<Virtual>>().unpause();
}

#[test]
fn a_shot_comes_once_and_the_next_clip_follows_whatever_a_mod_makes_of_it_and_whenever() {
    let (game, mut app) = tanks();
    let later = r#"(start: 0, length: 9, fps: 16, events: {6: "shot", 8: "smoke"})"#;
    let first = r#"(events: {0: "shot", 1: "smoke"})"#;
    for fire in [
        "(fps: 1000, play: Loop)",
        "(fps: 0.001)",
        "(fps: 16)",
        "(start: 0, length: 2)",
        "(start: 0, length: 4)",
        later,
        first,
    ] {
        for before in 0..3 {
            switch_to(&game, &mut app, "(fps: 8)");
            let entity = app.spawn((AtlasSprite::new("tank"), Clip::new("fire").then("idle")));
            app.step(before);
            switch_to(&game, &mut app, fire);
            app.step(85);
            assert_eq!(
                (told(&mut app).matches("shot").count(), clip(&mut app, entity).name()),
                (1, "idle"),
                "{fire} after {before}"
            );
        }
    }
}

#[test]
fn an_observer_may_despawn_or_change_the_clip_and_sees_points_in_place() {
    let (_game, mut app) = tanks();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(TICK * 2));
    let mine = tank(&mut app, "move");
    app.world_mut()
        .entity_mut(mine)
        .observe(|event: On<FrameEvent>, mut commands: Commands| commands.entity(event.entity).despawn());
    app.step(2);
    assert_eq!(told(&mut app), "left");

    app.insert_resource(TimeUpdateStrategy::ManualDuration(TICK));
    let hull = app.spawn((AtlasSprite::new("tank"), Clip::new("idle"), Facing::new(1, 4)));
    let turret =
        app.spawn((AtlasSprite::new("tank"), Clip::new("fire").then("idle"), AtPoint::new("seat"), ChildOf(hull)));
    app.world_mut()
        .entity_mut(turret)
        .observe(|ended: On<AnimationEnded>, mut clips: Query<&mut Clip>| {
            _ = clips.get_mut(ended.entity).unwrap().play("move")
        })
        .observe(|event: On<FrameEvent>, points: Points| {
            assert_eq!(points.get(event.entity, "seat"), Some(vec3(2.0, 2.0, 0.0)))
        });
    app.step(5);
    assert_eq!(told(&mut app), "shot smoke tank/fire left right");
}

#[test]
fn calls_in_every_frame_and_on_a_disabled_entity_do_what_they_do_once() {
    let (_game, mut app) = tanks();
    let entity = tank(&mut app, "fire");
    app.step(4);
    put(&mut app, entity, Disabled);
    clip(&mut app, entity).play("fire");
    app.step(2);
    app.world_mut().entity_mut(entity).remove::<Disabled>();
    assert_eq!(watch(&mut app, entity), [21, 22]);
    let frames = [(); 4].map(|()| {
        clip(&mut app, entity).set("idle").set("move");
        watch::<1>(&mut app, entity)[0]
    });
    assert_eq!((frames, clip(&mut app, entity).queue("idle").queue("idle").queued().len()), ([5, 6, 7, 4], 1));
}

#[test]
fn a_saved_clip_and_playback_go_on_where_they_were_even_on_a_live_entity() {
    let (_game, mut app) = tanks();
    let (saved, live) = (tank(&mut app, "fire"), app.spawn((AtlasSprite::new("tank"), Clip::new("run").then("move"))));
    app.update();
    let registry = app.resource::<AppTypeRegistry>().clone();
    let text = ron::to_string(&TypedReflectSerializer::new(app.component::<Clip>(saved), &registry.read())).unwrap();
    let loaded = TypedReflectDeserializer::of::<Clip>(&registry.read())
        .deserialize(&mut ron::Deserializer::from_str(&text).unwrap())
        .unwrap();
    clip(&mut app, live).apply(&*loaded);
    let playback = app.world_mut().entity_mut(saved).take::<(Playback, AtlasSprite)>().unwrap().0;
    put(&mut app, live, playback);
    assert_eq!((watch(&mut app, live), told(&mut app)), ([22, 22, 22], "shot smoke tank/fire".into()));
}

#[test]
fn a_follower_plays_a_clip_of_its_own_turns_with_a_bare_parent_and_outlives_its_leader() {
    let (_game, mut app) = tanks();
    let (hull, parent) = (tank(&mut app, "move"), app.spawn((Clip::new("run"), Facing::default())));
    let turret = app.spawn((AtlasSprite::new("tank"), Follows(hull), Clip::new("fire")));
    let [shadow, body] = [hull, parent].map(|leader| app.spawn((AtlasSprite::new("shadow"), Follows(leader))));
    app.update();
    [hull, parent].into_iter().for_each(|entity| put(&mut app, entity, Facing::new(1, 4)));
    app.update();
    assert_eq!([turret, shadow, body].map(|entity| app.drawn(entity)[0]), [25, 10, 35]);
    app.world_mut().despawn(hull);
    assert_eq!(watch(&mut app, shadow), [10, 10]);
}

#[test]
fn setting_an_equal_sprite_is_no_change() {
    let (_game, mut app) = tanks();
    let entity = tank(&mut app, "idle");
    let mut sprite = app.world_mut().get_mut::<AtlasSprite>(entity).unwrap();
    assert_eq!(["tank", "shadow"].map(|name| sprite.set_if_neq(AtlasSprite::new(name))), [false, true]);
}

#[test]
fn followers_and_children_on_points_can_be_built_as_bsn_builds_them() {
    let mut world = World::new();
    let tank = world.spawn_empty().id();
    let mut follows = <Follows as FromTemplate>::Template::default();
    assert!(world.spawn_empty().build_template(&follows).is_err());
    follows.0 = tank.into();
    assert_eq!(world.spawn_empty().build_template(&follows.clone_template()).unwrap(), Follows(tank));
    let on_seat: <AtPoint as FromTemplate>::Template = AtPoint::new("seat");
    assert_eq!(world.spawn_empty().build_template(&on_seat).unwrap(), AtPoint::new("seat"));
}
