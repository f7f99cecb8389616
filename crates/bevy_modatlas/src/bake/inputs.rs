//! The temporary images from which a bake's atlas sprites are drawn.

use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use modatlas::LoadedSprite;
use wgpu_types::{Extent3d, TextureDimension, TextureFormat};

use crate::atlas::handles::{SpriteHandles, Texture, rect_of};
use crate::draw::clip::Clip;
use crate::draw::follows::{Follows, LONGEST_LINE};
use crate::draw::quad::AtlasQuad;
use crate::draw::resolve::DrawnFrom;
use crate::draw::sprite::AtlasSprite;

pub(super) fn name_of(world: &World, entity: Entity) -> Option<String> {
    let line = std::iter::successors(Some(entity), |&last| Some(world.get::<Follows>(last)?.0));
    let clip = line.take(LONGEST_LINE).find_map(|owner| world.get::<Clip>(owner));
    let entity = world.entity(entity);
    let name = entity.get::<AtlasSprite>().map(|sprite| &sprite.name);
    let name = name.or(entity.get::<AtlasQuad>().map(|quad| &quad.name));
    #[cfg(feature = "ui")]
    let name = name.or(entity.get::<crate::draw::node::AtlasNode>().map(|node| &node.name));
    let clip = clip.map(|clip| format!("/{}", clip.name())).unwrap_or_default();
    name.map(|name| modatlas::normalize(&format!("{name}{clip}")).into_owned())
}

/// `None` for a name that has no sprite.
pub(super) fn publish(world: &mut World, name: &str, loaded: Option<LoadedSprite>) -> Option<Arc<SpriteHandles>> {
    let LoadedSprite { sprite, images, filter, .. } = loaded?;
    let textures: Vec<_> = sprite.frames.iter().map(rect_of).collect();
    // Each frame has an image of its own, but Bevy reads only the rects, so they share a layout.
    let size = textures.iter().map(|rect| rect.max).fold(UVec2::ONE, UVec2::max);
    let layout = world.add_asset(TextureAtlasLayout { size, textures });
    let place = |frame: u32| {
        let pixels = &images[frame as usize];
        let size = Extent3d { width: pixels.width(), height: pixels.height(), depth_or_array_layers: 1 };
        let mut image = Image::new(
            size,
            TextureDimension::D2,
            pixels.as_bytes().to_vec(),
            TextureFormat::Rgba8UnormSrgb,
            RenderAssetUsages::RENDER_WORLD,
        );
        image.sampler = crate::atlas::sampler(filter, false);
        Texture { image: world.add_asset(image), size: pixels.size().into(), filter }
    };
    Some(Arc::new(SpriteHandles::new(name.into(), &sprite, &layout, place)))
}

pub(super) fn draw_from(mut entity: EntityWorldMut, sprite: Option<Arc<SpriteHandles>>) {
    entity.insert(DrawnFrom(sprite));
    // Has the name looked up again.
    if let Some(mut playback) = entity.get_mut::<crate::draw::playback::Playback>() {
        playback.set_changed();
    }
}
