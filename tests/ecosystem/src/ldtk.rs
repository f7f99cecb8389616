use bevy::prelude::*;
use bevy_ecs_ldtk::ldtk::{
    Definitions, LayerDefinition, LayerInstance, LdtkJson, Level, TileInstance, TilesetDefinition, Type,
};
use bevy_ecs_ldtk::prelude::*;

use crate::art::Folder;
use crate::compare::{SHEET, Scene};
use crate::rig::Rig;

/// One level of 6 × 5 tiles.
fn write_project(folder: &Folder) {
    let tile = |number: i32| {
        let t = number * 3 % 8;
        TileInstance { a: 1.0, px: ivec2(number % 6, number / 6) * 16, src: ivec2(t % 4, t / 4) * 16, t, ..default() }
    };
    let layer = LayerInstance {
        c_wid: 6,
        c_hei: 5,
        grid_size: 16,
        opacity: 1.0,
        visible: true,
        layer_instance_type: Type::Tiles,
        layer_def_uid: 2,
        tileset_def_uid: Some(1),
        grid_tiles: (0..30).map(tile).collect(),
        ..default()
    };
    let rel_path = Some(format!("../{SHEET}"));
    let tileset = TilesetDefinition {
        uid: 1,
        c_wid: 4,
        c_hei: 2,
        px_wid: 64,
        px_hei: 32,
        tile_grid_size: 16,
        rel_path,
        ..default()
    };
    let layers = vec![LayerDefinition { uid: 2, grid_size: 16, purple_type: Type::Tiles, ..default() }];
    let level = Level { iid: "moor".into(), px_wid: 96, px_hei: 80, layer_instances: Some(vec![layer]), ..default() };
    let project = LdtkJson {
        defs: Definitions { tilesets: vec![tileset], layers, ..default() },
        levels: vec![level],
        ..default()
    };
    folder.file("assets/maps/world.ldtk", serde_json::to_string(&project).unwrap());
}

fn spawn(rig: &mut Rig) {
    let project = rig.world().load_asset::<LdtkProject>("maps/world.ldtk");
    rig.world().insert_resource(LevelSelection::index(0));
    rig.world().spawn(LdtkWorldBundle { ldtk_handle: project.into(), ..default() });
    rig.until("the level is there", |rig| rig.world().query::<&LayerMetadata>().iter(rig.world()).next().is_some());
}

#[test]
fn bevy_ecs_ldtk_shows_the_right_tiles() {
    Scene { plugin: |app| _ = app.add_plugins(LdtkPlugin), files: write_project, spawn }.check();
}
