//! From Bevy's extracted sprites and text to quads, placed as Bevy would place them.

use bevy::image::{ImageFilterMode, ImageSampler};
use bevy::prelude::*;
use bevy::render::render_asset::{RenderAssets, prepare_assets};
use bevy::render::texture::GpuImage;
use bevy::render::{Extract, Render};
use bevy::sprite_render::{ExtractedSlices, ExtractedSprite, ExtractedSprites, queue_sprites};

use super::effects::Effects;
use super::quad::Quad;
use super::quads::{Look, Quads};
use crate::draw::effects::SpriteEffects;
use crate::draw::playback::Playback;
use crate::draw::resolve::Resolved;
use crate::settings::ModAtlasSettings;
use crate::version::drawn::{Shape, UnlistedSprites};
use crate::version::render::{SPRITES_CAN_BE_MESHES, drawn};

/// Whether an image that names no sampler is filtered.
#[derive(Resource)]
pub(super) struct IsLinearByDefault(pub bool);

pub(super) fn add_systems(render_app: &mut SubApp, set: impl SystemSet) {
    let systems = (collect.after(prepare_assets::<GpuImage>).before(queue_sprites), give_back.after(queue_sprites));
    render_app
        .init_resource::<Extracted>()
        .init_resource::<UnlistedSprites>()
        .add_systems(ExtractSchedule, extract)
        .add_systems(Render, systems.in_set(set));
}

#[derive(Resource, Default)]
struct Extracted {
    is_on: bool,
    effects: Vec<(Entity, Effects)>,
    /// By an entity's index: its place in `effects`, if that is there and is its own.
    places: Vec<u32>,
    /// Bevy's list, while it is kept from Bevy's own queueing.
    taken: Vec<ExtractedSprite>,
}

impl Extracted {
    #[inline]
    fn effects_of(&self, entity: Entity) -> Option<&Effects> {
        let (owner, effects) = self.effects.get(*self.places.get(entity.index_u32() as usize)? as usize)?;
        (*owner == entity).then_some(effects)
    }
}

fn extract(
    settings: Extract<Res<ModAtlasSettings>>,
    images: Extract<Res<Assets<Image>>>,
    with_effects: Extract<
        Query<(Entity, &SpriteEffects, &ViewVisibility, Option<&Sprite>, Option<(&Resolved, &Playback)>)>,
    >,
    on_meshes: Extract<Query<(), (With<SpriteEffects>, With<Sprite>, With<Mesh2d>)>>,
    by_default: Res<IsLinearByDefault>,
    mut extracted: ResMut<Extracted>,
) {
    let Extracted { is_on, effects, places, .. } = &mut *extracted;
    *is_on = settings.batching;
    effects.clear();
    if !*is_on {
        if !with_effects.is_empty() {
            warn_once!("`SpriteEffects` show only in the UI, since `ModAtlasSettings::batching` is off");
        }
        return;
    }
    if SPRITES_CAN_BE_MESHES && !on_meshes.is_empty() {
        warn_once!("`SpriteEffects` don't show on a sprite that is left to Bevy for its `alpha_mode` or material");
    }
    for (entity, wanted, _, sprite, named) in with_effects.iter().filter(|(_, _, visibility, ..)| visibility.get()) {
        // A lone glyph would pass for a sprite.
        let outline_width = if sprite.is_some() { wanted.outline_width } else { 0.0 };
        let mut own = Effects::new(SpriteEffects { outline_width, ..*wanted }, named);
        if let Some(sprite) = sprite.filter(|_| named.is_none()) {
            own.is_linear = match images.get(&sprite.image).map(|image| &image.sampler) {
                Some(ImageSampler::Descriptor(sampler)) => sampler.mag_filter == ImageFilterMode::Linear,
                _ => by_default.0,
            };
        }
        let index = entity.index_u32() as usize;
        places.resize(places.len().max(index + 1), 0);
        places[index] = effects.len() as u32;
        effects.push((entity, own));
    }
}

fn collect(
    mut sprites: ResMut<ExtractedSprites>,
    unlisted: Res<UnlistedSprites>,
    slices: Res<ExtractedSlices>,
    images: Res<RenderAssets<GpuImage>>,
    mut extracted: ResMut<Extracted>,
    quads: ResMut<Quads>,
) {
    let quads = quads.into_inner();
    quads.clear();
    if !extracted.is_on {
        return;
    }
    extracted.taken = std::mem::take(&mut sprites.sprites);
    let mut last = None;
    for sprite in unlisted.0.iter().cloned().chain(extracted.taken.iter().map(drawn)) {
        let image = sprite.image;
        last = last.filter(|&(last, _)| last == image).or_else(|| Some((image, quads.textures.find(image, &images)?)));
        let Some((_, texture)) = last else { continue };
        let (size, flip) = (quads.textures[texture].size, sprite.flip);
        let look = Look {
            entity: sprite.entity,
            render_entity: sprite.render_entity,
            transform: &sprite.transform,
            color: sprite.color,
            texture,
            effects: extracted.effects_of(sprite.entity),
        };
        match sprite.shape {
            Shape::Quad { anchor, texels, size: asked, scaling } => {
                let own = Quad::of(texels.unwrap_or(Rect { min: Vec2::ZERO, max: size }), size).flipped(flip);
                let mut quad = Quad { size: asked.unwrap_or(own.size), ..own };
                let shift = scaling.map_or(Vec2::ZERO, |mode| keep_proportions(&mut quad, own.size, mode));
                quad.corner = (quad.size + shift) * (-anchor - 0.5);
                quads.add(look, std::iter::once(quad), &images);
            }
            Shape::Slices(places) => {
                let parts = slices.slices[places].iter().map(|slice| Quad {
                    corner: slice.offset - slice.size / 2.0,
                    size: slice.size,
                    ..Quad::of(slice.rect, size).flipped(flip)
                });
                quads.add(look, parts, &images);
            }
        }
    }
}

/// Other plugins may read the list.
fn give_back(mut sprites: ResMut<ExtractedSprites>, mut extracted: ResMut<Extracted>) {
    if extracted.is_on {
        extracted.taken.append(&mut sprites.sprites);
        sprites.sprites = std::mem::take(&mut extracted.taken);
    }
}

/// Crops or shrinks a quad to the proportions of its `texels`. Returns what Bevy then adds to the size
/// that the anchor is measured in.
fn keep_proportions(quad: &mut Quad, texels: Vec2, mode: SpriteScalingMode) -> Vec2 {
    use SpriteScalingMode::{FillCenter, FillEnd, FillStart, FitCenter, FitEnd, FitStart};
    let (wanted, own) = (quad.size.x / quad.size.y, texels.x / texels.y);
    let toward_start = vec2(1.0, -1.0)
        * match mode {
            FillStart | FitStart => 1.0,
            FillCenter | FitCenter => 0.0,
            FillEnd | FitEnd => -1.0,
        };
    if matches!(mode, FillStart | FillCenter | FillEnd) {
        let kept = quad.uv_span * if wanted > own { vec2(1.0, own / wanted) } else { vec2(wanted / own, 1.0) };
        quad.uv += (quad.uv_span - kept) * (0.5 - 0.5 * toward_start);
        quad.uv_span = kept;
        return Vec2::ZERO;
    }
    let fitted = quad.size * if own > wanted { vec2(1.0, wanted / own) } else { vec2(own / wanted, 1.0) };
    (std::mem::replace(&mut quad.size, fitted) - fitted) * toward_start
}
