//! What a build returns.

pub(crate) mod page;
pub(crate) mod sprite;
pub(crate) mod summary;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::page::Page;
use self::sprite::{Frame, Sprite, bytes_by_mod};
use self::summary::{Reduction, Summary};
use crate::cache::write::CacheWrite;
use crate::common::name::normalize;
use crate::common::problem::Problem;
use crate::format::renames::Renames;
use crate::pixels::Pixmap;
use crate::pixels::edit::geometry;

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
    /// Whether the cache had every frame, so that no image was decoded but for the game's mutations.
    pub from_cache: bool,
    /// What the cache lacked of this atlas, which is not on disk until it is written.
    pub cache_write: Option<CacheWrite>,
    pub(crate) renames: Renames,
}

impl Atlas {
    /// Looks a name up, in any spelling, or as it was before the game [renamed](crate::Settings::renamed) it.
    pub fn get(&self, name: &str) -> Option<&Sprite> {
        let name = normalize(name);
        let renamed = || self.sprites.get(&*self.renames.follow(&name, |name| self.sprites.contains_key(name))?);
        self.sprites.get(&*name).or_else(renamed)
    }

    /// A copy of a frame as it is drawn, with its trimmed edges put back.
    pub fn frame_image(&self, frame: &Frame) -> Pixmap {
        let trimmed = self.pages[frame.page as usize].window(frame.layer, 0, frame.rect);
        geometry::window(&trimmed, frame.offset.map(|at| -i64::from(at)), frame.source_size)
    }

    /// The texture memory of all pages.
    pub fn page_bytes(&self) -> u64 {
        self.pages.iter().map(Page::bytes).sum()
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
            reduced: Reduction::of_each_layer(self.sprites.values()),
        }
    }

    /// The bytes of each layer's sprites on the pages, at full size and without borders. Pixels
    /// that two layers share count for both.
    pub fn bytes_by_mod(&self) -> BTreeMap<&str, u64> {
        bytes_by_mod(&self.sprites, &self.pages)
    }
}
