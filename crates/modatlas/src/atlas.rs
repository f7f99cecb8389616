//! What a build returns.

pub(crate) mod page;
pub(crate) mod sprite;
pub(crate) mod summary;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;

use self::page::Page;
use self::sprite::{Frame, Sprite};
use self::summary::Summary;
use crate::build::survey::Basis;
use crate::cache::CacheWrite;
use crate::common::name::normalize;
use crate::common::problem::Problem;
use crate::common::size::area;
use crate::pixels::Pixmap;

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

    /// The atlas in a few numbers.
    pub fn summary(&self) -> Summary {
        Summary {
            mods: self.mods.clone(),
            sprite_count: self.sprites.len(),
            page_count: self.pages.len(),
            page_bytes: self.page_bytes(),
            from_cache: self.from_cache,
            problems: self.problems.clone(),
        }
    }
}
