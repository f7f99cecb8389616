//! What a build returns.

mod summary;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

pub use self::summary::Summary;
use crate::build::survey::Basis;
use crate::cache::CacheWrite;
use crate::common::name::normalize;
use crate::common::problem::Problem;
use crate::format::definition::{NineSlice, Play};
use crate::format::settings::{Filter, Output};
use crate::pixels::{Pixmap, area, mipmap};

/// Pages, and where each sprite lies on them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Atlas {
    /// The textures.
    pub pages: Vec<Page>,
    /// By normalized name.
    pub sprites: BTreeMap<Arc<str>, Sprite>,
    /// Stands in for what is missing or broken.
    pub placeholder: Sprite,
    /// One opaque white texel, with which plain colours can join a page's batch.
    pub white: Sprite,
    /// The loaded mods' ids, in order, without `base`.
    pub mods: Vec<String>,
    /// All that went wrong, errors first.
    pub problems: Vec<Problem>,
    /// For a later patch.
    #[doc(hidden)]
    pub basis: Basis,
    /// Whether the pages were read from the cache.
    pub from_cache: bool,
    /// Set if this is a patch, and so holds only the sprites that differ from its basis.
    #[doc(hidden)]
    pub patch: Option<PatchedNames>,
    /// The cache entry of this atlas, which is not on disk until it is written.
    pub cache_write: Option<CacheWrite>,
}

/// The sprites that a patch has left out. Any name that is neither here nor in the patch is gone.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PatchedNames {
    /// As they are in the basis.
    pub unchanged: Vec<Arc<str>>,
    /// A file that they need has just become unreadable, as one does while it is being saved.
    /// Whatever was last shown for them should stay.
    pub held: Vec<Arc<str>>,
}

/// One texture.
#[derive(Clone)]
#[non_exhaustive]
pub struct Page {
    /// In texels.
    pub width: u32,
    /// In texels.
    pub height: u32,
    /// 1 unless `output` is an array.
    pub layers: u32,
    /// Counts the full size.
    pub mip_levels: u32,
    /// Its group's name.
    pub group: String,
    /// How it is to be sampled.
    pub filter: Filter,
    /// What kind of texture it is.
    pub output: Output,
    /// sRGB with straight alpha: for each layer, each level from the largest, in unpadded rows.
    pub pixels: Vec<u8>,
    /// If the build asked for one, and it is no array.
    pub alpha_mask: Option<AlphaMask>,
}

/// One bit for each texel of a page: whether it counts as visible.
#[derive(Clone, PartialEq, Eq)]
pub struct AlphaMask {
    pub(crate) width: u32,
    /// Each row starts on a new byte.
    pub(crate) bits: Vec<u8>,
}

/// A named picture or animation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sprite {
    /// The highest layer that shaped it.
    pub mod_id: Arc<str>,
    /// The logical size that holds each of its frames.
    pub size: [f32; 2],
    /// Bevy's convention: y up, edges at ±0.5.
    pub anchor: [f32; 2],
    /// In logical units.
    pub nine_slice: Option<NineSlice>,
    /// What happens after the last frame, if the frames have durations.
    pub play: Play,
    /// At least one.
    pub frames: Vec<Frame>,
}

/// Where one frame lies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// Its place in [`Atlas::pages`].
    pub page: u32,
    /// 0 unless the page is an array.
    pub layer: u32,
    /// x, y, width and height on the page.
    pub rect: [u32; 4],
    /// The rect's corner within the untrimmed frame, in pixels, y down.
    pub offset: [u32; 2],
    /// The untrimmed frame, in pixels.
    pub source_size: [u32; 2],
    /// The untrimmed frame, in logical units.
    pub size: [f32; 2],
    /// `None` if the sprite doesn't play.
    pub duration_ms: Option<f32>,
}

impl Atlas {
    /// Looks a name up, in any spelling.
    pub fn get(&self, name: &str) -> Option<&Sprite> {
        self.sprites.get(&*normalize(name))
    }

    /// A copy of a frame as it is drawn, with its trimmed edges put back.
    pub fn frame_image(&self, frame: &Frame) -> Pixmap {
        let page = &self.pages[frame.page as usize];
        let texels = page.level(frame.layer, 0).as_chunks().0;
        let ([x, y, width, height], [left, top]) =
            (frame.rect.map(|number| number as usize), frame.offset.map(|number| number as usize));
        let mut image = Pixmap::new(frame.source_size[0], frame.source_size[1]);
        for (row, from) in
            image.pixels_mut().chunks_exact_mut(frame.source_size[0] as usize).skip(top).zip(y..y + height)
        {
            row[left..][..width].copy_from_slice(&texels[from * page.width as usize + x..][..width]);
        }
        image
    }

    /// The texture memory of all pages.
    pub fn page_bytes(&self) -> u64 {
        self.pages.iter().map(Page::bytes).sum()
    }

    /// The bytes of each layer's sprites on the pages, at full size and without borders. Pixels
    /// that two layers share count for both.
    pub fn bytes_by_mod(&self) -> BTreeMap<&str, u64> {
        let mut counted = HashSet::default();
        let mut bytes = BTreeMap::new();
        for sprite in self.sprites.values() {
            for frame in sprite
                .frames
                .iter()
                .filter(|frame| counted.insert((&*sprite.mod_id, frame.page, frame.layer, frame.rect)))
            {
                *bytes.entry(&*sprite.mod_id).or_default() += area([frame.rect[2], frame.rect[3]]) * 4;
            }
        }
        bytes
    }
}

impl Page {
    /// Its texture memory, with every layer and level.
    pub fn bytes(&self) -> u64 {
        u64::from(self.layers) * self.level_start(self.mip_levels) as u64
    }

    /// The width and height of a mip level.
    pub fn level_size(&self, level: u32) -> [u32; 2] {
        mipmap::level_size([self.width, self.height], level)
    }

    /// The bytes of one mip level of one layer.
    pub fn level(&self, layer: u32, level: u32) -> &[u8] {
        &self.pixels[layer as usize * self.level_start(self.mip_levels)..]
            [self.level_start(level)..self.level_start(level + 1)]
    }

    fn level_start(&self, level: u32) -> usize {
        (0..level).map(|level| area(self.level_size(level)) as usize * 4).sum()
    }
}

impl std::fmt::Debug for Page {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Page({}×{}, {:?})", self.width, self.height, self.group)
    }
}

impl AlphaMask {
    /// Whether the texel at `x`, `y` counts as visible. None outside the page does.
    pub fn is_visible(&self, x: u32, y: u32) -> bool {
        let byte = self.bits.get(y as usize * self.width.div_ceil(8) as usize + x as usize / 8);
        x < self.width && byte.is_some_and(|byte| byte >> (x % 8) & 1 == 1)
    }
}

impl std::fmt::Debug for AlphaMask {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "AlphaMask({} bytes)", self.bits.len())
    }
}
