//! Picking by the visible pixels, for pages that keep none. Bevy's own backend misses those.

use bevy::camera::visibility::RenderLayers;
use bevy::picking::PickingSystems;
use bevy::picking::backend::ray::RayMap;
use bevy::picking::backend::{HitData, PointerHits};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::sprite::{Anchor, SpritePickingCamera, SpritePickingMode, SpritePickingSettings};

use crate::atlas::ModAtlas;
use crate::settings::ModAtlasSystems;

pub(crate) fn plugin(app: &mut App) {
    let has_picking = resource_exists::<RayMap>.and_then(resource_exists::<SpritePickingSettings>);
    app.configure_sets(PreUpdate, ModAtlasSystems::Build.after(PickingSystems::Backend))
        .add_systems(PreUpdate, pick_by_mask.in_set(PickingSystems::Backend).run_if(has_picking));
}

/// The alpha above which the game's picking counts a pixel as visible, if it looks at pixels.
pub(crate) fn threshold(world: &World) -> Option<u8> {
    match world.get_resource::<SpritePickingSettings>()?.picking_mode {
        SpritePickingMode::AlphaThreshold(cutoff) => Some((cutoff * 255.0) as u8),
        SpritePickingMode::BoundingBox => None,
    }
}

fn pick_by_mask(
    rays: Res<RayMap>,
    settings: Res<SpritePickingSettings>,
    atlas: Res<ModAtlas>,
    images: Res<Assets<Image>>,
    layouts: Res<Assets<TextureAtlasLayout>>,
    cameras: Query<(&Camera, Has<SpritePickingCamera>, Option<&RenderLayers>)>,
    sprites: Query<
        (Entity, &Sprite, &GlobalTransform, &Anchor, &ViewVisibility, Option<&RenderLayers>),
        With<Pickable>,
    >,
    mut hits: MessageWriter<PointerHits>,
) {
    if matches!(settings.picking_mode, SpritePickingMode::BoundingBox) {
        return;
    }
    let masks: HashMap<_, _> =
        atlas.pages().filter_map(|page| Some((page.image.id(), page.alpha_mask.as_ref()?))).collect();
    for (id, ray) in rays.iter() {
        let Ok((camera, is_marked, camera_layers)) = cameras.get(id.camera) else { continue };
        if !camera.is_active || (settings.require_markers && !is_marked) {
            continue;
        }
        let mut picks = Vec::new();
        for (entity, sprite, transform, anchor, visibility, layers) in &sprites {
            let is_seen = visibility.get() && camera_layers.unwrap_or_default().intersects(layers.unwrap_or_default());
            let Some(mask) = masks.get(&sprite.image.id()).filter(|_| is_seen) else { continue };
            let to_local = transform.affine().inverse();
            let (origin, direction) =
                (to_local.transform_point3(ray.origin), to_local.transform_vector3(*ray.direction));
            let depth = -origin.z / direction.z;
            let texel = sprite.compute_pixel_space_point((origin + direction * depth).xy(), *anchor, &images, &layouts);
            if depth >= 0.0 && texel.is_ok_and(|texel| mask.is_visible(texel.x as u32, texel.y as u32)) {
                picks.push((
                    entity,
                    HitData::new(id.camera, depth, Some(ray.get_point(depth)), Some(*transform.back())),
                ));
            }
        }
        hits.write(PointerHits::new(id.pointer, picks, camera.order as f32));
    }
}
