//! Where Bevy can't draw a frame from its page, the entity shows a small image into which the device has drawn it.
//!
//! Bevy's slices and tiles need an untrimmed picture with square texels. Entities that look alike share one copy.

use bevy::asset::RenderAssetUsages;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use wgpu_types::{Extent3d, TextureDimension, TextureFormat, TextureUsages};

use super::effects::SpriteEffects;
use super::playback::Playback;
use super::resolve::Resolved;
use super::texels::{Copied, FrameCopy};
use crate::atlas::handles::{FrameHandles, SpriteHandles};
use crate::atlas::sampler;

pub(crate) const COPY_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

/// A component that draws a name.
pub(super) trait ShowsCopies: Component {
    /// The component of Bevy's that it writes.
    type Target: Component;

    fn needs_whole_frame(&self, sprite: &SpriteHandles, target: &Self::Target) -> bool;
}

/// What the copies have in common that can take each other's image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CopyFormat {
    /// Each sprite has a layout of its own.
    sprite: AssetId<TextureAtlasLayout>,
    size: UVec2,
}

/// What a copy shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Content {
    shape: CopyFormat,
    frame: usize,
    team: Option<[u32; 4]>,
}

/// With the team's colour. `None` where the page will do.
fn content_of<Wanted: ShowsCopies>(
    (wanted, target, resolved, playback, effects): (
        &Wanted,
        &Wanted::Target,
        &Resolved,
        &Playback,
        Option<&SpriteEffects>,
    ),
    largest_side: u32,
) -> Option<(Content, Option<Color>)> {
    let (sprite, frame) = resolved.sprite.as_ref().zip(resolved.frame(playback))?;
    let is_whole = frame.rect.size() == frame.source_size && has_square_texels(frame);
    if is_whole || !wanted.needs_whole_frame(sprite, target) {
        return None;
    }
    // The team's mask fits only the page.
    let team = effects.and_then(|effects| effects.team).filter(|_| sprite.has_team());
    let content = Content {
        shape: CopyFormat { sprite: frame.texture_atlas.layout.id(), size: untrimmed_size(frame, largest_side) },
        frame: playback.frame(),
        team: team.map(|color| color.to_linear().to_f32_array().map(f32::to_bits)),
    };
    Some((content, team))
}

/// A lower resolution rounds each side by itself.
fn has_square_texels(frame: &FrameHandles) -> bool {
    let texels = frame.source_size.as_vec2();
    (frame.size.y * texels.x / frame.size.x - texels.y).abs() < 0.01
}

fn untrimmed_size(frame: &FrameHandles, largest_side: u32) -> UVec2 {
    let mut size = frame.source_size.as_vec2();
    if !has_square_texels(frame) {
        let least = (size / frame.size).max_element().ceil();
        let sizes = [1.0, 2.0, 3.0, 4.0].map(|times| frame.size * least * times);
        size = sizes.into_iter().find(|size| size.abs_diff_eq(size.round(), 0.01)).unwrap_or(sizes[0]);
    }
    // A mod's frame may be vast and nearly blank, which costs a page nothing.
    let most_texels = (4.0 * frame.rect.size().as_vec2().element_product()).max(2048.0 * 2048.0);
    let share = (most_texels / size.element_product()).sqrt().min(largest_side as f32 / size.max_element());
    (size * share.min(1.0)).round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(largest_side))
}

fn blank_image(sprite: &SpriteHandles, size: UVec2, images: &mut Assets<Image>) -> Handle<Image> {
    let extent = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    let first = &sprite.frames[0];
    let levels = images.get(&first.image).map_or(1, |page| page.texture_descriptor.mip_level_count);
    let mut image = Image::new_uninit(extent, TextureDimension::D2, COPY_FORMAT, RenderAssetUsages::default());
    image.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
    image.texture_descriptor.mip_level_count = levels.min(extent.max_mips(TextureDimension::D2));
    image.sampler = sampler(if first.is_linear { modatlas::Filter::Linear } else { modatlas::Filter::Nearest }, false);
    images.add(image)
}

pub(super) fn hand_out<Wanted: ShowsCopies>(
    mut entities: Query<((&Wanted, &Wanted::Target, &Resolved, &Playback, Option<&SpriteEffects>), &mut Copied)>,
    device: Option<Res<RenderDevice>>,
    mut images: ResMut<Assets<Image>>,
    mut copies: Local<HashMap<Content, Handle<Image>>>,
) {
    let Some(device) = device else { return };
    if entities.is_empty() {
        copies.clear();
        return;
    }
    let largest_side = device.limits().max_texture_dimension_2d;
    let mut earlier = std::mem::take(&mut *copies);
    let contents = entities.iter().filter_map(|(shown, _)| content_of(shown, largest_side));
    copies.extend(contents.filter_map(|(content, _)| earlier.remove_entry(&content)));
    // An animation draws over what it showed before, and makes no new texture.
    let mut spare = HashMap::<_, Vec<_>>::new();
    earlier.into_iter().for_each(|(content, image)| spare.entry(content.shape).or_default().push(image));

    for (shown @ (_, _, resolved, ..), mut copied) in &mut entities {
        copied.0 = content_of(shown, largest_side).zip(resolved.sprite.as_ref()).map(|((content, team), sprite)| {
            let image = copies.entry(content).or_insert_with(|| {
                let reused = spare.get_mut(&content.shape).and_then(Vec::pop);
                reused.unwrap_or_else(|| blank_image(sprite, content.shape.size, &mut images))
            });
            FrameCopy { image: image.clone(), size: content.shape.size, team }
        });
    }
}
