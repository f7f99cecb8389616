//! Which frame an animation shows.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::harness::*;

const FRAMES: [Texel; 4] = [RED, GREEN, BLUE, WHITE];

#[derive(Resource, Default)]
struct Ended(Vec<Entity>);

/// Each frame lasts one update.
fn animations() -> (GameFolder, App) {
    let game = GameFolder::new();
    let definitions = r#"{
        "loop": (strip: Horizontal, fps: 8),
        "once": (from: "loop", play: Once),
        "ping_pong": (from: "loop", play: PingPong),
        "uneven": (from: "loop", durations_ms: [250, 125, 375, 125]),
        "variants": (from: "base:loop", strip: Horizontal),
    }"#;
    game.write("assets/images/loop.png", strip(&FRAMES)).write("assets/sprites/all.ron", definitions);
    let mut app = game.load();
    assert_eq!(app.atlas().problems(), []);
    app.init_resource::<Ended>();
    app.add_observer(|event: On<AnimationEnded>, mut ended: ResMut<Ended>| ended.0.push(event.entity));
    (game, app)
}

/// The frames that the next updates draw.
fn watch<const N: usize>(app: &mut App, entity: Entity) -> [usize; N] {
    [(); N].map(|()| {
        app.update();
        let frame = app.component::<Playback>(entity).frame();
        assert_eq!(app.drawn(entity), FRAMES[frame]);
        frame
    })
}

fn playback(app: &mut App, entity: Entity) -> Mut<'_, Playback> {
    app.world_mut().get_mut(entity).unwrap()
}

#[test]
fn each_way_of_playing_has_its_order_in_the_world_and_in_the_ui() {
    let (_game, mut app) = animations();
    for (name, frames) in [
        ("loop", [1, 2, 3, 0, 1, 2, 3, 0]),
        ("once", [1, 2, 3, 3, 3, 3, 3, 3]),
        ("ping_pong", [1, 2, 3, 2, 1, 0, 1, 2]),
        ("uneven", [0, 1, 2, 2, 2, 3, 0, 0]),
        ("variants", [0; 8]),
    ] {
        let sprite = app.spawn(AtlasSprite::new(name));
        assert_eq!(watch(&mut app, sprite), frames, "{name}");
        let node = app.spawn(AtlasNode::new(name));
        assert_eq!(watch(&mut app, node), frames, "{name}");
    }
}

#[test]
fn a_chosen_frame_is_shown_instead_of_playing() {
    let (_game, mut app) = animations();
    let entity = app.spawn(AtlasSprite::new("loop").with_frame(2));
    assert_eq!(watch(&mut app, entity), [2, 2]);
    for (frame, shown) in [(Some(7), [3, 3]), (None, [1, 2]), (Some(0), [0, 0])] {
        app.world_mut().get_mut::<AtlasSprite>(entity).unwrap().frame = frame;
        assert_eq!(watch(&mut app, entity), shown);
    }
}

#[test]
fn it_plays_on_virtual_time() {
    let (_game, mut app) = animations();
    let entity = app.spawn(AtlasSprite::new("loop"));
    app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(0.5);
    assert_eq!(watch(&mut app, entity), [0, 1, 1, 2]);
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    assert_eq!(watch(&mut app, entity), [2, 2, 2]);
}

#[test]
fn it_can_be_sped_up_paused_and_moved() {
    let (_game, mut app) = animations();
    let entity = app.spawn((AtlasSprite::new("loop"), Playback::default().with_speed(3.0)));
    assert_eq!(watch(&mut app, entity), [3, 2, 1]);
    playback(&mut app, entity).paused = true;
    assert_eq!(watch(&mut app, entity), [1, 1]);
    playback(&mut app, entity).seek(TICK * 4002);
    assert_eq!(watch(&mut app, entity), [2, 2]);
    playback(&mut app, entity).paused = false;
    playback(&mut app, entity).speed = 1.0;
    assert_eq!(watch(&mut app, entity), [3, 0]);
    app.world_mut().get_mut::<AtlasSprite>(entity).unwrap().frame = Some(2);
    assert_eq!(watch(&mut app, entity), [2, 2]);
}

#[test]
fn the_end_is_told_once_after_the_last_frame_and_again_after_a_seek() {
    let (_game, mut app) = animations();
    app.spawn(AtlasSprite::new("loop"));
    let entity = app.spawn(AtlasSprite::new("once"));
    app.step(3);
    assert_eq!(app.resource::<Ended>().0, []);
    app.update();
    assert!(app.component::<Playback>(entity).has_ended());
    app.mods().rebuild();
    app.settle();
    assert_eq!(watch(&mut app, entity), [3, 3]);
    assert_eq!(app.resource::<Ended>().0, [entity]);

    playback(&mut app, entity).seek(TICK);
    assert_eq!(watch(&mut app, entity), [2, 3, 3, 3]);
    assert_eq!(app.resource::<Ended>().0, [entity; 2]);
}

#[test]
fn a_new_name_starts_afresh() {
    let (_game, mut app) = animations();
    let entity = app.spawn(AtlasSprite::new("once"));
    app.step(6);
    app.world_mut().get_mut::<AtlasSprite>(entity).unwrap().name = "uneven".into();
    assert_eq!(watch(&mut app, entity), [0, 1, 2]);
}

#[test]
fn an_animation_keeps_its_place_when_the_atlas_is_replaced() {
    let (_game, mut app) = animations();
    let entity = app.spawn(AtlasSprite::new("ping_pong"));
    assert_eq!(watch(&mut app, entity), [1, 2, 3, 2]);
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    app.mods().rebuild();
    app.settle();
    app.world_mut().resource_mut::<Time<Virtual>>().unpause();
    assert_eq!(watch(&mut app, entity), [1, 0, 1]);
}

#[test]
fn an_ended_animation_plays_on_when_a_mod_makes_it_loop() {
    let (game, mut app) = animations();
    let entity = app.spawn(AtlasSprite::new("once"));
    app.step(6);
    game.write("mods/endless/sprites/all.ron", r#"{ "once": (play: Loop) }"#);
    app.mods().rebuild();
    app.settle();
    assert_eq!(watch(&mut app, entity), [1, 2, 3, 0]);
}

#[test]
fn a_game_can_disable_entities_with_a_sparse_component_of_its_own() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Asleep;

    let (game, _) = animations();
    let mut app = app(game.plugin());
    app.register_disabling_component::<Asleep>();
    app.settle();
    let entity = app.spawn(AtlasSprite::new("loop"));
    assert_eq!(watch(&mut app, entity), [1, 2]);
    app.world_mut().entity_mut(entity).insert(Asleep);
    assert_eq!(watch(&mut app, entity), [2, 2]);
    app.world_mut().entity_mut(entity).remove::<Asleep>();
    assert_eq!(watch(&mut app, entity), [3, 0]);
    app.world_mut().get_mut::<AtlasSprite>(entity).unwrap().frame = Some(2);
    assert_eq!(watch(&mut app, entity), [2, 2]);
}
