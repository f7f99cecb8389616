//! The name → handle map.

pub(crate) mod handles;
mod marks;
pub(crate) mod substitute;

use std::sync::{Arc, OnceLock};

use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use modatlas::internal::{AlphaMask, Renames, normalize};
use modatlas::{Compression, Output, Problem, Summary, TexelKind};
use wgpu_types::TextureFormat;

use self::handles::{FrameHandles, SpriteHandles, Twins};
use self::substitute::Substitute;

/// The atlas in use. It is empty until the first build is ready, and is replaced in one frame.
///
/// Names last from build to build, and so do the handles of most sprites that stay as they are.
/// [`AtlasReady`](crate::AtlasReady) says which to look up again.
///
/// The pages are also built again after the device is lost, if the game's `RenderErrorHandler` recovers it. Sprites are
/// blank until then. That build uses the mods that are loaded, and their files as they are now: what has gone from the
/// disk comes from the layer below.
#[derive(Resource, Clone, Debug, Default)]
pub struct ModAtlas(pub(crate) Option<Arc<ModAtlasInner>>);

#[derive(Debug)]
pub(crate) struct ModAtlasInner {
    /// Sorted by name.
    pub sprites: Vec<Arc<SpriteHandles>>,
    by_name: HashMap<Arc<str>, u32>,
    by_layout: OnceLock<HashMap<AssetId<TextureAtlasLayout>, u32>>,
    /// By normalized path.
    #[cfg_attr(not(feature = "render"), expect(dead_code, reason = "only a renderer draws them"))]
    pub by_path: HashMap<Arc<str>, Substitute>,
    pub pages: Vec<AtlasPage>,
    pub placeholder: Arc<SpriteHandles>,
    pub white: Arc<SpriteHandles>,
    pub summary: Summary,
    /// `None` if the game has renamed nothing.
    renames: Option<Renames>,
}

impl ModAtlasInner {
    pub fn new(
        sprites: Vec<Arc<SpriteHandles>>,
        by_path: HashMap<Arc<str>, Substitute>,
        pages: Vec<AtlasPage>,
        placeholder: Arc<SpriteHandles>,
        white: Arc<SpriteHandles>,
        summary: Summary,
        renames: Option<Renames>,
    ) -> Self {
        let by_name = (0..).zip(&sprites).map(|(at, sprite)| (sprite.name.clone(), at)).collect();
        Self { sprites, by_name, by_layout: OnceLock::new(), by_path, pages, placeholder, white, summary, renames }
    }

    pub fn with_layout(&self, layout: AssetId<TextureAtlasLayout>) -> Option<&Arc<SpriteHandles>> {
        let all = self.by_layout.get_or_init(|| (0..).zip(&self.sprites).map(|(at, it)| (it.layout(), at)).collect());
        Some(&self.sprites[*all.get(&layout)? as usize])
    }

    /// `name` is normalized.
    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn find(&self, name: &str) -> Option<&Arc<SpriteHandles>> {
        let at = self.by_name.get(name).or_else(|| self.by_name.get(&*normalize(name)))?;
        Some(&self.sprites[*at as usize])
    }

    /// The sprite that was once called `name`, unless one is called that now.
    pub fn find_renamed(&self, name: &str) -> Option<&Arc<SpriteHandles>> {
        self.find(&self.renames.as_ref()?.follow(&normalize(name), |name| self.by_name.contains_key(name))?)
    }
}

impl ModAtlas {
    /// Looks a name up in any spelling, or as it was before the game [renamed](modatlas::Settings::renamed) it. It
    /// doesn't allocate for a sprite's present, normalized name.
    pub fn get(&self, name: &str) -> Option<&SpriteHandles> {
        let contents = self.0.as_ref()?;
        contents.find(name).or_else(|| contents.find_renamed(name)).map(|sprite| &**sprite)
    }

    /// Every sprite, sorted by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &SpriteHandles> + DoubleEndedIterator {
        self.0.as_ref().map_or(&[][..], |contents| &contents.sprites).iter().map(|sprite| &**sprite)
    }

    /// Every texture.
    pub fn pages(&self) -> impl ExactSizeIterator<Item = &AtlasPage> {
        self.0.as_ref().map_or(&[][..], |contents| &contents.pages).iter()
    }

    /// The texture memory of the sprites that come from one mod, or from `base`: at full size, and without borders.
    /// It looks at every sprite.
    pub fn bytes_of_mod(&self, id: &str) -> u64 {
        let id = normalize(id);
        let frames = self.iter().filter(|it| it.mod_id() == id && it.is_loaded()).flat_map(SpriteHandles::all_frames);
        let cells: HashSet<_> = frames.map(|frame| (frame.image.id(), frame.layer, frame.rect)).collect();
        let by_page: HashMap<_, _> = self.pages().map(|page| (page.image.id(), page.texel_bytes)).collect();
        let texel_bytes = |image| by_page.get(image).unwrap_or(&4);
        cells.iter().map(|(image, _, rect)| texel_bytes(image) * rect.size().as_u64vec2().element_product()).sum()
    }

    /// What stands in for a missing or broken sprite.
    pub fn placeholder(&self) -> Option<&FrameHandles> {
        self.0.as_ref()?.placeholder.frames.first()
    }

    /// One white texel on a page. [`AtlasSprite::white`] draws it, and follows reloads.
    ///
    /// [`AtlasSprite::white`]: crate::AtlasSprite::white
    pub fn white(&self) -> Option<&FrameHandles> {
        self.0.as_ref()?.white.frames.first()
    }

    /// All that went wrong in the build, errors first.
    pub fn problems(&self) -> &[Problem] {
        self.summary().map_or(&[], |summary| &summary.problems)
    }

    /// The atlas in a few numbers, once there is one.
    pub fn summary(&self) -> Option<&Summary> {
        Some(&self.0.as_ref()?.summary)
    }
}

/// One texture of the atlas.
#[derive(Debug)]
#[non_exhaustive]
pub struct AtlasPage {
    /// The texture.
    pub image: Handle<Image>,
    /// In texels.
    pub size: UVec2,
    /// Its group's name.
    pub group: String,
    /// What kind of texture it is.
    pub output: Output,
    /// Its texture memory, with that of its maps.
    pub bytes: u64,
    /// `None` for RGBA.
    pub compression: Option<Compression>,
    /// Which texels picking counts as visible, where the pixels themselves aren't kept.
    #[cfg_attr(not(feature = "picking"), allow(dead_code, reason = "only picking reads it"))]
    pub(crate) alpha_mask: Option<Arc<AlphaMask>>,
    pub(crate) twins: Twins,
    /// With those of its maps.
    pub(crate) texel_bytes: u64,
}

impl AtlasPage {
    /// Its twin that holds the map of this name. That has the same size, and each frame's map at that frame's rect.
    pub fn map(&self, name: &str) -> Option<&Handle<Image>> {
        self.twins.get(name)
    }

    /// Its own, and then its twins'.
    pub(crate) fn images(&self) -> impl Iterator<Item = &Handle<Image>> {
        [&self.image].into_iter().chain(self.twins.iter().map(|(_, image)| image))
    }
}

/// Of an uncompressed texture.
pub(crate) fn format_of(kind: TexelKind) -> TextureFormat {
    if kind == TexelKind::Color { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm }
}

pub(crate) fn sampler(filter: modatlas::Filter, repeat: bool) -> ImageSampler {
    let is_nearest = filter == modatlas::Filter::Nearest;
    let mut sampler = if is_nearest { ImageSamplerDescriptor::nearest() } else { ImageSamplerDescriptor::linear() };
    if repeat {
        sampler.set_address_mode(ImageAddressMode::Repeat);
    }
    ImageSampler::Descriptor(sampler)
}
