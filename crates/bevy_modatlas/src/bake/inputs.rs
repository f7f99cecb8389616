//! The temporary images from which a bake's atlas sprites are drawn.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use modatlas::internal::{LoadedSprite, Rebuild, normalize};
use modatlas::{BuildError, Pixmap, TexelKind};
use wgpu_types::{Extent3d, TextureDimension};

use crate::atlas::handles::{PageTexture, SpriteHandles, Twins, rect_of};
use crate::atlas::{format_of, sampler};
use crate::draw::clip::{Clip, IDLE, gives_way_to_idle};
use crate::draw::follows::{Follows, LONGEST_LINE};
use crate::draw::icon::{OrText, TextIcon};
use crate::draw::quad::AtlasQuad;
use crate::draw::resolve::DrawnFrom;
use crate::draw::sprite::AtlasSprite;

/// What an entity of a bake asks to draw.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Input {
    name: String,
    clip: Option<String>,
    has_frame: bool,
    /// Whether the entity shows text if no sprite has the name.
    pub is_optional: bool,
}

impl Input {
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        let line = std::iter::successors(Some(entity), |&last| Some(world.get::<Follows>(last)?.0));
        let clip = line.take(LONGEST_LINE).find_map(|owner| world.get::<Clip>(owner));
        let entity = world.entity(entity);
        let asked = entity.get::<AtlasSprite>().map(|sprite| (&sprite.name, sprite.frame));
        let asked = asked.or(entity.get::<AtlasQuad>().map(|quad| (&quad.name, quad.frame)));
        let asked = asked.or(entity.get::<TextIcon>().map(|icon| (&icon.name, None)));
        #[cfg(feature = "ui")]
        let asked = asked.or(entity.get::<crate::draw::node::AtlasNode>().map(|node| (&node.name, node.frame)));
        let (name, frame) = asked?;
        Some(Self {
            name: normalize(name).into_owned(),
            clip: clip.map(|clip| normalize(clip.name()).into_owned()),
            has_frame: frame.is_some(),
            is_optional: entity.contains::<OrText>(),
        })
    }

    fn full_name(&self) -> String {
        self.clip.as_ref().map_or_else(|| self.name.clone(), |clip| format!("{}/{clip}", self.name))
    }

    /// The names on which it depends that `drawn` is the one to draw.
    pub fn names(&self, drawn: &str) -> Vec<String> {
        let full_name = self.full_name();
        if full_name == drawn { vec![full_name] } else { vec![full_name, self.name.clone(), drawn.to_owned()] }
    }

    /// The name to draw, as a live entity would choose it. It is one that isn't in `read` if that must be read first.
    fn choose(&self, read: &Sprites) -> String {
        let (full_name, idle) = (self.full_name(), format!("{}/{IDLE}", self.name));
        if self.clip.is_some() && !matches!(read.get(&full_name), Some(None)) {
            return full_name;
        }
        let Some(Some(LoadedSprite { sprite, .. })) = read.get(&self.name) else { return self.name.clone() };
        let has_clip = |clip: &str| sprite.clips.iter().any(|own| **own == *clip);
        let is_inert = sprite.frames[0].duration_ms.is_none() && sprite.facings == 1;
        if self.clip.as_deref().is_some_and(has_clip) {
            // It is broken, and not missing.
            full_name
        } else if has_clip(IDLE) && gives_way_to_idle(self.clip.is_some(), self.has_frame, is_inert) {
            idle
        } else {
            self.name.clone()
        }
    }
}

/// By name, with `None` for one that has no sprite.
pub(super) type Sprites = BTreeMap<String, Option<LoadedSprite>>;

/// The name that each input draws, and those names' sprites.
pub(super) async fn read(
    loaded: &mut Rebuild,
    inputs: BTreeSet<Input>,
) -> Result<(BTreeMap<Input, String>, Sprites), BuildError> {
    let mut read = Sprites::new();
    loop {
        let chosen: BTreeSet<_> = inputs.iter().map(|input| input.choose(&read)).collect();
        let unread: Vec<_> = chosen.iter().filter(|name| !read.contains_key(*name)).cloned().collect();
        if unread.is_empty() {
            let names = inputs.iter().map(|input| (input.clone(), input.choose(&read))).collect();
            read.retain(|name, _| chosen.contains(name));
            return Ok((names, read));
        }
        let sprites = loaded.read(&unread).await?;
        read.extend(unread.into_iter().zip(sprites));
    }
}

/// `None` for a name that has no sprite.
pub(super) fn publish(world: &mut World, name: &str, loaded: Option<LoadedSprite>) -> Option<Arc<SpriteHandles>> {
    let LoadedSprite { sprite, images, maps, filter, .. } = loaded?;
    let textures: Vec<_> = sprite.frames.iter().map(rect_of).collect();
    // Each frame has an image of its own, but Bevy reads only the rects, so they share a layout.
    let size = textures.iter().map(|rect| rect.max).fold(UVec2::ONE, UVec2::max);
    let layout = world.add_asset(TextureAtlasLayout { size, textures });
    let mut add = |pixels: &Pixmap, kind| {
        let size = Extent3d { width: pixels.width(), height: pixels.height(), depth_or_array_layers: 1 };
        let (bytes, usage) = (pixels.as_bytes().to_vec(), RenderAssetUsages::RENDER_WORLD);
        let mut image = Image::new(size, TextureDimension::D2, bytes, format_of(kind), usage);
        image.sampler = sampler(filter, false);
        world.add_asset(image)
    };
    let place = |frame: u32| {
        let pixels = &images[frame as usize];
        let of_frame =
            maps.iter().filter_map(|(name, kind, all)| Some((name.clone(), add(all.get(frame as usize)?, *kind))));
        let twins = Twins::new(of_frame);
        PageTexture { image: add(pixels, TexelKind::Color), twins, size: pixels.size().into(), filter }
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
