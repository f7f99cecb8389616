//! Making a reloaded font usable. Bevy registers each font's id only once, so it would draw no
//! more text with one that has been replaced.

use bevy::asset::AssetTrackingSystems;
use bevy::ecs::system::RunSystemOnce;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use bevy::text::{FontCx, load_font_assets_into_font_collection};

use crate::settings::ModAtlasSystems;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        PreUpdate,
        register_again.run_if(is_any_replaced).after(AssetTrackingSystems).after(ModAtlasSystems::Build),
    );
}

/// Registering gives a font its alias, so one that has been here for a frame and has none is a replacement.
fn is_any_replaced(fonts: Option<Res<Assets<Font>>>, mut known: Local<HashSet<AssetId<Font>>>) -> bool {
    let Some(fonts) = fonts else { return false };
    let is_replaced = fonts.iter().any(|(id, font)| font.alias.is_empty() && known.contains(&id));
    known.clear();
    known.extend(fonts.ids());
    is_replaced
}

/// Does what Bevy does when a font is removed. A new copy of its system takes every font for new.
fn register_again(world: &mut World) {
    let Some(mut context) = world.get_resource_mut::<FontCx>() else { return };
    context.collection.clear();
    _ = world.run_system_once(load_font_assets_into_font_collection);
    world.resource_mut::<FontCx>().restore_generic_families();
}
