//! An entity catches up on what happened while it was disabled.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::harness::*;

#[derive(Component, Default)]
struct Pooled;

fn catches_up<Marker: Component + Default>(mut app: App) {
    let switched = [app.spawn(AtlasSprite::new("knight")), app.spawn(AtlasNode::new("knight"))];
    let renamed = app.spawn(AtlasSprite::new("knight"));
    app.step(2);
    assert_eq!(switched.map(|entity| app.drawn(entity)), [BLUE; 2]);
    for entity in switched.into_iter().chain([renamed]) {
        app.world_mut().entity_mut(entity).insert(Marker::default());
    }
    app.mods().disable("winter").unwrap();
    app.settle();
    app.world_mut().get_mut::<AtlasSprite>(renamed).unwrap().name = "grass".into();
    let spawned = app.spawn((AtlasSprite::new("grass"), Marker::default()));
    app.step(3);

    let all = [switched[0], switched[1], renamed, spawned];
    all.iter().for_each(|&entity| _ = app.world_mut().entity_mut(entity).remove::<Marker>());
    app.update();
    assert_eq!(all.map(|entity| app.drawn(entity)), [RED, RED, GREEN, GREEN]);
}

#[test]
fn after_a_switch_a_rename_or_its_spawning() {
    let game = GameFolder::with_winter();
    catches_up::<Disabled>(game.load());
}

#[test]
fn with_a_disabling_component_of_the_games_own() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    app.world_mut().register_disabling_component::<Pooled>();
    catches_up::<Pooled>(app);
}
