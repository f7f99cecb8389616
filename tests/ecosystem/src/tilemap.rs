use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use crate::compare::{SHEET, Scene};
use crate::rig::Rig;

fn spawn(rig: &mut Rig) {
    let (world, size, tile_size) = (rig.world(), TilemapSize { x: 6, y: 5 }, TilemapTileSize { x: 16.0, y: 16.0 });
    let (map, mut storage) = (world.spawn_empty().id(), TileStorage::empty(size));
    for number in 0..30 {
        let (position, texture_index) = (TilePos { x: number % 6, y: number / 6 }, TileTextureIndex(number * 3 % 8));
        let tile = TileBundle { position, texture_index, tilemap_id: TilemapId(map), ..default() };
        storage.set(&position, world.spawn(tile).id());
    }
    let (texture, grid_size) = (TilemapTexture::Single(world.load_asset(SHEET)), tile_size.into());
    world.entity_mut(map).insert(TilemapBundle { size, storage, texture, tile_size, grid_size, ..default() });
}

#[test]
fn bevy_ecs_tilemap_shows_the_right_tiles() {
    Scene { plugin: |app| _ = app.add_plugins(TilemapPlugin), files: |_| {}, spawn }.check();
}
