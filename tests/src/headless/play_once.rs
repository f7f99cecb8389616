//! What the game plays once ends once, whatever a mod makes of it.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::harness::*;

const MODDED: &str = "mods/odd/sprites/all.ron";

#[derive(Resource, Default)]
struct Ended(Vec<Entity>);

/// Each of the four frames of `burst` lasts one update.
fn burst() -> GameFolder {
    let game = GameFolder::new();
    game.write("assets/images/burst.png", strip(&[RED, GREEN, BLUE, WHITE]))
        .write("assets/sprites/all.ron", r#"{ "burst": (strip: Horizontal, fps: 8, play: Once) }"#);
    game
}

fn listening(game: &GameFolder) -> App {
    let mut app = game.load();
    app.init_resource::<Ended>();
    app.add_observer(|event: On<AnimationEnded>, mut ended: ResMut<Ended>| ended.0.push(event.entity));
    app
}

fn spawn_both(app: &mut App, name: &'static str, playback: Playback) -> [Entity; 2] {
    [app.spawn((AtlasSprite::new(name), playback.clone())), app.spawn((AtlasNode::new(name), playback))]
}

/// The updates, from 1, after which the entities have all just been told of the end.
fn ends(app: &mut App, entities: [Entity; 2]) -> Vec<usize> {
    let has_just_ended = |_: &usize| {
        app.update();
        let ended = std::mem::take(&mut app.world_mut().resource_mut::<Ended>().0);
        assert!(ended.is_empty() || ended == entities, "{ended:?}");
        !ended.is_empty()
    };
    (1..=100).filter(has_just_ended).collect()
}

fn switch_with_time_stopped(app: &mut App) {
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    app.mods().rebuild();
    app.settle();
    app.world_mut().resource_mut::<Time<Virtual>>().unpause();
}

#[test]
fn it_ends_once_whatever_the_timing() {
    for (definition, update) in [
        ("(play: Once)", 4),
        ("(play: Loop, fps: 4)", 8),
        ("(play: PingPong)", 4),
        (r#"(from: "knight")"#, 4),
        ("(duration_ms: 0.0001)", 1),
        ("(duration_ms: 1024000)", 80),
        ("(durations_ms: [1e9, 0.0001, 0.0001, 0.0001])", 80),
    ] {
        let game = burst();
        let mut app = listening(game.write(MODDED, format!(r#"{{ "burst": {definition} }}"#)));
        assert!(!app.atlas().problems().iter().any(Problem::is_error), "{:?}", app.atlas().problems());
        let entities = spawn_both(&mut app, "burst", Playback::once());
        let ends = ends(&mut app, entities);
        // What is sped up may end an update late, by rounding.
        assert!(ends == [update] || update == 80 && ends == [81], "{definition}: {ends:?}");
    }
}

#[test]
fn a_still_a_broken_image_and_an_unknown_name_end_after_half_a_second() {
    let game = burst();
    game.write("assets/images/broken.png", "no image")
        .write(MODDED, r#"{ "variants": (from: "base:burst", strip: Horizontal) }"#);
    let mut app = listening(&game);
    for name in ["knight", "variants", "broken", "unknown"] {
        let entities = spawn_both(&mut app, name, Playback::once());
        assert_eq!(ends(&mut app, entities), [4], "{name}");
        assert_eq!(app.component::<Playback>(entities[0]).frame(), 0);
    }
}

#[test]
fn the_game_can_set_the_limit() {
    let game = burst();
    let mut app = listening(&game);
    game.write(MODDED, r#"{ "burst": (duration_ms: 4000) }"#);
    switch_with_time_stopped(&mut app);
    let entities = spawn_both(&mut app, "burst", Playback::once_within(TICK * 8));
    assert_eq!(ends(&mut app, entities), [8]);
}

#[test]
fn a_mod_switch_neither_loses_the_end_nor_repeats_it() {
    let game = burst();
    let mut app = listening(&game);
    let entities = spawn_both(&mut app, "burst", Playback::once());
    app.step(2);
    game.write(MODDED, r#"{ "burst": (sequence: ["knight", "grass"], fps: 8, play: Loop) }"#);
    switch_with_time_stopped(&mut app);
    assert_eq!(ends(&mut app, entities), [1]);
    for definitions in [r#"{ "burst": (play: Loop) }"#, r#"{ "burst": (from: "knight") }"#, "{}"] {
        game.write(MODDED, definitions);
        switch_with_time_stopped(&mut app);
        assert_eq!(ends(&mut app, entities), [0; 0], "{definitions}");
    }
}
