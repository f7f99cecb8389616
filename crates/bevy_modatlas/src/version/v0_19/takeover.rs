//! Keeping Bevy from extracting the sprites that our batches draw.
//!
//! Its order of equal depths stays as it would be, so that turning batching off changes no picture. For that it still
//! slices sprites, which moves them to other tables, and its query still meets each new table in the frame that makes it.

use bevy::ecs::archetype::Archetypes;
use bevy::ecs::schedule::SystemWithAccess;
use bevy::prelude::*;
use bevy::render::{Extract, RenderApp};
use bevy::sprite_render::{ExtractedSlices, ExtractedSprites, extract_sprites};

use crate::settings::ModAtlasSettings;
use crate::version::systems::add_condition;

pub(super) fn add(app: &mut App) {
    app.sub_app_mut(RenderApp).edit_schedule(ExtractSchedule, |schedule| {
        let key = add_condition(schedule, extract_sprites, must_run);
        // As one system, so that nothing which another plugin lists right after it is discarded.
        if let Some(stock) = key.and_then(|key| schedule.graph_mut().systems.get_mut(key)) {
            *stock = SystemWithAccess::new(Box::new(IntoSystem::into_system(extract_sprites.pipe(discard))));
        }
        schedule.add_systems(discard.before(extract_sprites));
    });
}

fn must_run(
    settings: Extract<Res<ModAtlasSettings>>,
    archetypes: Extract<&Archetypes>,
    mut known: Local<usize>,
) -> bool {
    std::mem::replace(&mut *known, archetypes.len()) != archetypes.len() || !settings.batching
}

fn discard(
    settings: Extract<Res<ModAtlasSettings>>,
    mut sprites: ResMut<ExtractedSprites>,
    mut slices: ResMut<ExtractedSlices>,
) {
    if settings.batching {
        sprites.sprites.clear();
        slices.slices.clear();
    }
}
