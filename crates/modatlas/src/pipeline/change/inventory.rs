//! What the pages in use hold, and what that was made from.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::room::Room;
use crate::atlas::page::{AlphaMask, Page};
use crate::atlas::sprite::{Frame, Sprite};
use crate::atlas::summary::{Reduction, Summary};
use crate::cache::notes::Notes;
use crate::common::digest::Digest;
use crate::common::name::Name;
use crate::common::size::Size;
use crate::pipeline::groups::{GroupId, Groups};
use crate::pipeline::load::cell::Cell;
use crate::pipeline::load::frames::StoredFrames;
use crate::pipeline::pack::PageLayout;
use crate::pipeline::pack::placement::Placement;
use crate::pipeline::resolve::Contents;
use crate::pipeline::survey::header::Headers;

/// A page keeps it for as long as it is in use. A [`Frame`]'s `page` holds it.
pub(crate) type PageId = u32;

/// A frame's page, slice and corner.
pub type Place = (u32, u32, [u32; 2]);

/// All that a running game must remember of its atlas, so that it can change it. Clones are cheap.
#[derive(Clone)]
pub struct Inventory {
    pub(crate) holdings: Arc<Holdings>,
    pub(crate) contents: Arc<Contents>,
    pub(crate) origins: Arc<Origins>,
}

/// What lies where.
#[derive(Clone, Default)]
pub(crate) struct Holdings {
    pub pages: BTreeMap<PageId, HeldPage>,
    pub placements: Vec<Placement>,
    /// Cells that no sprite has any more. Each becomes room once the game has let go of its old handles.
    pub vacated: Vec<Placement>,
    pub next_page: PageId,
}

#[derive(Clone)]
pub(crate) struct HeldPage {
    pub group: GroupId,
    /// Without its pixels.
    pub shape: Page,
    pub mask: Option<Arc<AlphaMask>>,
    /// It counts from the corner of the border that the page's edge has cut off.
    pub(super) room: Room,
}

/// What the last build has found out.
pub(crate) struct Origins {
    pub groups: Groups,
    /// Stands for all that decides how cells lie on pages. Under other rules, no page can stay.
    pub rules: Digest,
    pub headers: Arc<Headers>,
    pub notes: Arc<Notes>,
    /// The frames that the game's code has made, of which there are no notes.
    pub drawn_by_code: StoredFrames,
    /// How a fresh build packs the same cells.
    pub fresh: PageLayout,
}

impl Holdings {
    /// Of pages that have just been composed. Their masks move here.
    pub fn new(layout: &PageLayout, pages: &mut [Page]) -> Self {
        let held = |(page, &(group, ..)): (&mut Page, &(GroupId, Size, u32))| {
            let mask = page.alpha_mask.take().map(Arc::new);
            HeldPage { group, shape: page.shape(), mask, room: Room::default() }
        };
        Self {
            next_page: pages.len() as PageId,
            pages: (0..).zip(pages.iter_mut().zip(&layout.pages).map(held)).collect(),
            placements: layout.placements.clone(),
            vacated: Vec::new(),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.pages.values().map(|page| page.shape.bytes()).sum()
    }

    pub fn cells_by_place(&self) -> HashMap<Place, Cell> {
        self.placements.iter().map(|placement| (placement.place(), placement.cell)).collect()
    }
}

pub(crate) fn place_of(frame: &Frame) -> Place {
    (frame.page, frame.layer, [frame.rect[0], frame.rect[1]])
}

impl Inventory {
    /// By name. A frame whose group isn't loaded lies on none of the pages.
    pub fn sprites(&self) -> &BTreeMap<Arc<str>, Sprite> {
        &self.contents.sprites
    }

    /// The placeholder, and the white texel.
    pub fn built_in(&self) -> [&Sprite; 2] {
        [&self.contents.placeholder, &self.contents.white]
    }

    /// The group that the game must hold for a sprite, if that is loaded on demand.
    pub fn on_demand_group(&self, name: &str) -> Option<&str> {
        Some(self.contents.on_demand.get(name)?)
    }

    /// Each page's id, its shape without pixels, and its mask.
    pub fn pages(&self) -> impl Iterator<Item = (u32, &Page, Option<&Arc<AlphaMask>>)> {
        self.holdings.pages.iter().map(|(&id, page)| (id, &page.shape, page.mask.as_ref()))
    }

    /// It doesn't know `from_cache`.
    pub fn summary(&self) -> Summary {
        Summary {
            mods: self.contents.mods.clone(),
            sprite_count: self.contents.sprites.len(),
            page_count: self.holdings.pages.len(),
            page_bytes: self.holdings.bytes(),
            from_cache: false,
            problems: self.contents.problems.clone(),
            reduced: Reduction::of_each_layer(self.contents.sprites.values()),
        }
    }

    /// Whether the pages take over a quarter more than those of a fresh build. The slices of tiles that have gone count on
    /// neither side.
    pub fn is_untidy(&self) -> bool {
        let Origins { fresh, groups, .. } = &*self.origins;
        let least = fresh.bytes(groups);
        self.holdings.bytes() > least + (least - fresh.blank_bytes) / 4
    }

    /// The names that are new, or not quite as in `earlier`.
    pub(crate) fn changed_since(&self, earlier: &Self) -> Vec<Name> {
        let mut before = earlier.sprites().iter().peekable();
        let mut is_same = |name: &Name, sprite: &Sprite| {
            while before.next_if(|(other, _)| *other < name).is_some() {}
            before.peek() == Some(&(name, sprite)) && self.on_demand_group(name) == earlier.on_demand_group(name)
        };
        self.sprites().iter().filter(|(name, sprite)| !is_same(name, sprite)).map(|(name, _)| name.clone()).collect()
    }
}

impl std::fmt::Debug for Inventory {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Inventory").field("pages", &self.holdings.pages.len()).finish_non_exhaustive()
    }
}
