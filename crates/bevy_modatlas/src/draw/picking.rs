//! The hits that Bevy's own backend misses: on pages that keep no pixels, and on what was trimmed off a box.

use bevy::camera::visibility::RenderLayers;
use bevy::picking::PickingSystems;
use bevy::picking::backend::ray::RayMap;
use bevy::picking::backend::{HitData, PointerHits};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::sprite::{Anchor, SpritePickingCamera, SpritePickingMode, SpritePickingSettings};

use super::by_handle::ByHandle;
use super::crop::Crop;
use super::playback::Playback;
use super::resolve::Resolved;
use super::sprite::AtlasSprite;
use super::texels::{Copied, FrameCopy};
use crate::atlas::ModAtlas;
use crate::settings::ModAtlasSystems;

pub(crate) fn plugin(app: &mut App) {
    let has_picking = resource_exists::<RayMap>.and_then(resource_exists::<SpritePickingSettings>);
    app.configure_sets(PreUpdate, ModAtlasSystems::Build.after(PickingSystems::Backend))
        .add_systems(PreUpdate, pick.in_set(PickingSystems::Backend).run_if(has_picking));
}

/// The alpha above which the game's picking counts a pixel as visible, if it looks at pixels.
pub(crate) fn threshold(world: &World) -> Option<u8> {
    match world.get_resource::<SpritePickingSettings>()?.picking_mode {
        SpritePickingMode::AlphaThreshold(cutoff) => Some((cutoff * 255.0) as u8),
        SpritePickingMode::BoundingBox => None,
    }
}

fn pick(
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
    named: Query<(&AtlasSprite, &Resolved, &Playback, Option<&Crop>)>,
    by_handle: Query<&ByHandle>,
    copied: Query<(&Copied, &Resolved, &Playback)>,
    mut hits: MessageWriter<PointerHits>,
) {
    let masks: HashMap<_, _> =
        atlas.pages().filter_map(|page| Some((page.image.id(), page.alpha_mask.as_ref()?))).collect();
    let is_hit = |entity: Entity, sprite: &Sprite, anchor: Anchor, point: Vec2| {
        let SpritePickingMode::AlphaThreshold(cutoff) = settings.picking_mode else {
            let Ok((wanted, resolved, playback, crop)) = named.get(entity) else {
                return Some(by_handle.get(entity).ok()?.bounds.contains(point));
            };
            let window = crop.map_or(sprite.rect, |crop| *crop.rect.own(&sprite.rect));
            return Some(wanted.bounds(resolved.sprite.as_ref()?, resolved.frame(playback)?, window).contains(point));
        };
        let texel = || sprite.compute_pixel_space_point(point, anchor, &images, &layouts).ok();
        let Ok((Copied(Some(FrameCopy { size, .. })), resolved, playback)) = copied.get(entity) else {
            let (mask, texel) = (masks.get(&sprite.image.id())?, texel()?.as_uvec2());
            return Some(mask.is_visible(texel.x, texel.y));
        };
        // Only the device has a copy's pixels, so the page answers for it.
        let frame = resolved.frame(playback)?;
        let kept = (texel()? * frame.source_size.as_vec2() / size.as_vec2()).as_uvec2().checked_sub(frame.offset)?;
        if kept.cmpge(frame.rect.size()).any() {
            return None;
        }
        let UVec2 { x, y } = frame.rect.min + kept;
        match masks.get(&frame.image.id()) {
            Some(mask) => Some(mask.is_visible(x, y)),
            None => Some(images.get(&frame.image)?.get_color_at(x, y).ok()?.alpha() > cutoff),
        }
    };
    for (id, ray) in rays.iter() {
        let Ok((camera, is_marked, camera_layers)) = cameras.get(id.camera) else { continue };
        if !camera.is_active || (settings.require_markers && !is_marked) {
            continue;
        }
        let mut picks = Vec::new();
        for (entity, sprite, transform, anchor, visibility, layers) in &sprites {
            let is_seen = visibility.get() && camera_layers.unwrap_or_default().intersects(layers.unwrap_or_default());
            if !is_seen {
                continue;
            }
            let to_local = transform.affine().inverse();
            let (origin, direction) =
                (to_local.transform_point3(ray.origin), to_local.transform_vector3(*ray.direction));
            let depth = -origin.z / direction.z;
            if depth >= 0.0 && is_hit(entity, sprite, *anchor, (origin + direction * depth).xy()) == Some(true) {
                picks.push((
                    entity,
                    HitData::new(id.camera, depth, Some(ray.get_point(depth)), Some(*transform.back())),
                ));
            }
        }
        hits.write(PointerHits::new(id.pointer, picks, camera.order as f32));
    }
}
