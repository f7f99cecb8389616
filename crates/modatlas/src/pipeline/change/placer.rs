//! Finding a place for each frame, beside what the pages in use show.
//!
//! A sprite's frames go onto one page, so that a game can step through them by index. That is why a cell may lie on two.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::inventory::{HeldPage, Holdings, PageId, Place, place_of};
use super::placed::Placed;
use super::room::Room;
use crate::atlas::sprite::Sprite;
use crate::common::size::{Size, area};
use crate::format::settings::Output;
use crate::pipeline::groups::{GroupId, GroupRules, Groups};
use crate::pipeline::load::cell::Cell;
use crate::pipeline::pack::placement::Placement;
use crate::pipeline::pack::{PageLayout, blank_page};
use crate::platform::pace::{pause, pause_before_pass};

/// A device clears a new page within one frame, so pages are this small unless a change would need too many.
const SHORT_SIDE: u32 = 2048;
/// A draw call holds only so many textures.
const MOST_NEW_PAGES: u64 = 4;
/// The texels that a new page leaves free for later changes. Between these, it is an eighth of what its group has.
const SPARE: [u64; 2] = [256 * 256, 1024 * 1024];

/// A sprite that is to get its places.
pub(crate) struct Wanted<'a> {
    pub sprite: &'a mut Sprite,
    /// One for each frame.
    pub cells: Vec<Cell>,
    /// What its name has stood for so far.
    pub before: Option<&'a Sprite>,
}

pub(crate) struct Placer<'a> {
    groups: &'a Groups,
    old: &'a Holdings,
    old_cells: HashMap<Place, Cell>,
    /// The old pages that may stay, and the new ones.
    pub(super) pages: BTreeMap<PageId, HeldPage>,
    /// Of the cells on shared pages.
    corners: HashMap<(Cell, PageId), [u32; 2]>,
    in_use: HashMap<Place, Cell>,
    still_vacated: Vec<Placement>,
    next_page: PageId,
    /// New pages with room to spare, which are not worth uploading whole.
    roomy: BTreeSet<PageId>,
}

impl<'a> Placer<'a> {
    /// A vacated place for which `is_pinned` holds is left as it is.
    pub fn new(old: &'a Holdings, groups: &'a Groups, is_pinned: impl Fn(Place) -> bool) -> Self {
        let mut pages = old.pages.clone();
        let (still_vacated, freed): (Vec<_>, Vec<_>) = old.vacated.iter().partition(|it| is_pinned(it.place()));
        for Placement { page, corner, cell, .. } in &freed {
            let rules = &groups[cell.group];
            let corner = corner.map(|at| at + rules.cropped_border() - rules.border);
            pages.entry(*page).and_modify(|page| page.room.add(corner, rules.padded(cell.size)));
        }
        if !freed.is_empty() {
            pages.values_mut().for_each(|page| page.room.join());
        }
        Self {
            groups,
            old,
            old_cells: old.cells_by_place(),
            pages,
            corners: old.placements.iter().map(|it| ((it.cell, it.page), it.corner)).collect(),
            in_use: HashMap::with_capacity_and_hasher(old.placements.len(), <_>::default()),
            still_vacated,
            next_page: old.next_page,
            roomy: BTreeSet::new(),
        }
    }

    /// Places one group's sprites. Their frames come with the places that they have in the `fresh` layout, which is the tightest.
    pub async fn place_group(&mut self, sprites: &mut [Wanted<'_>], fresh: &PageLayout, may_spare: bool) {
        let group = sprites[0].cells[0].group;
        let is_new = self.pages.values().all(|page| page.group != group);
        let is_short = |(own, size, _): &(GroupId, Size, u32)| *own != group || area(*size) <= area([SHORT_SIDE; 2]);
        let suits_fresh_pages = is_new && (!may_spare || fresh.pages.iter().all(is_short));
        if self.groups[group].output == Output::Atlas && !suits_fresh_pages {
            self.place_on_shared_pages(sprites, may_spare).await;
        } else {
            self.place_as_fresh(sprites, fresh);
        }
    }

    /// Leaves the other groups as they are.
    pub(super) fn keep_all_but(&mut self, group: GroupId) {
        self.in_use.extend(self.old_cells.iter().filter(|(_, cell)| cell.group != group));
    }

    /// Gives them pages like those of the `fresh` layout, where their frames lie now. An old page that is just so stays.
    pub(super) fn place_as_fresh(&mut self, sprites: &mut [Wanted], fresh: &PageLayout) {
        let group = sprites[0].cells[0].group;
        let cells_by_page = |placements: &[Placement]| {
            let mut pages: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for placement in placements.iter().filter(|placement| placement.cell.group == group) {
                pages.entry(placement.page).or_default().push((placement.slice, placement.corner, placement.cell));
            }
            pages.values_mut().for_each(|cells| cells.sort_unstable());
            pages
        };
        let mut old: HashMap<_, _> = cells_by_page(&self.old.placements)
            .into_iter()
            .filter(|(id, _)| self.pages.contains_key(id))
            .map(|(id, cells)| (cells, id))
            .collect();
        let mut ids = HashMap::default();
        for (number, cells) in cells_by_page(&fresh.placements) {
            let (_, size, slices) = fresh.pages[number as usize];
            let id = old.remove(&cells).unwrap_or_else(|| self.add_page(group, size, slices, Room::default()));
            self.in_use.extend(cells.into_iter().map(|(slice, corner, cell)| ((id, slice, corner), cell)));
            ids.insert(number, id);
        }
        let frames = sprites.iter_mut().flat_map(|wanted| wanted.sprite.all_frames_mut());
        frames.for_each(|frame| frame.page = ids[&frame.page]);
    }

    pub(super) async fn place_on_shared_pages(&mut self, sprites: &mut [Wanted<'_>], may_spare: bool) {
        let group = sprites[0].cells[0].group;
        let rules = &self.groups[group];
        let mut pages: Vec<_> = self.pages.iter().filter(|(_, page)| page.group == group).map(|(&id, _)| id).collect();
        pause_before_pass(sprites.len()).await;
        let mut moving: Vec<_> = sprites.iter_mut().filter_map(|it| (!self.leave_in_place(it)).then_some(it)).collect();
        moving.sort_by_cached_key(|wanted| Reverse(wanted.cells.iter().map(|cell| cell.size[1]).max()));
        // Anything put onto a page that all have left would keep all of it in use.
        let staying: HashSet<_> = self.in_use.keys().map(|&(page, ..)| page).collect();
        let is_wanted = |page: &PageId| {
            let is_there =
                |wanted: &&mut Wanted| wanted.cells.iter().any(|&cell| self.corners.contains_key(&(cell, *page)));
            staying.contains(page) || moving.iter().any(is_there)
        };
        pages.retain(is_wanted);

        let mut homeless = Vec::new();
        for wanted in moving {
            pause().await;
            if !self.put_on_any(&pages, wanted) {
                homeless.push(wanted);
            }
        }
        let held: u64 = pages.iter().map(|id| area(self.pages[id].shape.level_size(0))).sum();
        let spare = if may_spare && held > 0 { (held / 8).clamp(SPARE[0], SPARE[1]) } else { 0 };
        self.fill_new_pages(homeless, rules, spare).await;
    }

    /// Says whether the sprite has the cells that it had, on pages that stay.
    fn leave_in_place(&mut self, wanted: &mut Wanted) -> bool {
        let Some(before) = wanted.before else { return false };
        let cell_at = |place: Place| self.old_cells.get(&place).filter(|_| self.pages.contains_key(&place.0));
        let is_same = before.all_frames().map(place_of).map(cell_at).eq(wanted.cells.iter().map(Some));
        if is_same {
            self.settle(wanted, before.all_frames().map(place_of).collect());
        }
        is_same
    }

    /// The page that has most of its cells already is tried first.
    fn put_on_any(&mut self, pages: &[PageId], wanted: &mut Wanted) -> bool {
        let mut pages = pages.to_vec();
        let count = |page| wanted.cells.iter().filter(|&&cell| self.corners.contains_key(&(cell, page))).count();
        pages.sort_by_cached_key(|&page| Reverse(count(page)));
        let Some(page) = pages.into_iter().find(|&page| self.put(&wanted.cells, page)) else { return false };
        let places = wanted.cells.iter().map(|&cell| (page, 0, self.corners[&(cell, page)])).collect();
        self.settle(wanted, places);
        true
    }

    /// Says whether all of them now lie on the page. If not, it has added none.
    fn put(&mut self, cells: &[Cell], page: PageId) -> bool {
        let mut lacking: Vec<_> = cells.iter().filter(|&&cell| !self.corners.contains_key(&(cell, page))).collect();
        lacking.sort_unstable_by_key(|cell| (Reverse(cell.size[1]), **cell));
        lacking.dedup();
        let rules = &self.groups[cells[0].group];
        let sizes: Vec<_> = lacking.iter().map(|cell| rules.padded(cell.size)).collect();
        let Some(corners) = self.pages.get_mut(&page).and_then(|page| page.room.take_all(&sizes)) else { return false };
        for (&cell, corner) in lacking.into_iter().zip(corners) {
            self.corners.insert((cell, page), corner.map(|at| at + rules.border - rules.cropped_border()));
        }
        true
    }

    fn settle(&mut self, wanted: &mut Wanted, places: Vec<Place>) {
        for ((frame, &cell), place) in wanted.sprite.all_frames_mut().zip(&wanted.cells).zip(places) {
            let (page, slice, [x, y]) = place;
            (frame.page, frame.layer, frame.rect) = (page, slice, [x, y, cell.size[0], cell.size[1]]);
            self.in_use.insert(place, cell);
        }
    }

    async fn fill_new_pages(&mut self, sprites: Vec<&mut Wanted<'_>>, rules: &GroupRules, spare: u64) {
        let Some(group) = sprites.first().map(|wanted| wanted.cells[0].group) else { return };
        let mut unplaced: HashSet<_> = sprites.iter().flat_map(|wanted| wanted.cells.iter().copied()).collect();
        let texels = |cell: &Cell| area(rules.padded(cell.size));
        let mut left: u64 = unplaced.iter().map(texels).sum();
        let (side, first_new) = (side_for(left, rules), self.next_page);
        let is_small = left < spare;
        let spare = if is_small { spare } else { 0 };
        for wanted in sprites {
            pause().await;
            if !self.put_on_any(&Vec::from_iter(first_new..self.next_page), wanted) {
                let places = self.put_on_a_new_page(&wanted.cells, left + spare, side, first_new);
                self.settle(wanted, places);
            }
            left -= wanted.cells.iter().filter(|cell| unplaced.remove(*cell)).map(texels).sum::<u64>();
        }
        for page in first_new..self.next_page {
            let is_roomy = is_small && page == first_new;
            self.crop(page, group, if is_roomy { spare } else { 0 });
            self.roomy.extend(is_roomy.then_some(page));
        }
    }

    /// The page is wide enough to be about square with so many `texels`. A sprite that no page can hold is spread.
    fn put_on_a_new_page(&mut self, cells: &[Cell], texels: u64, side: u32, first_new: PageId) -> Vec<Place> {
        let (group, rules) = (cells[0].group, &self.groups[cells[0].group]);
        let largest = rules.page_size + 2 * rules.cropped_border();
        let widest = cells.iter().map(|cell| rules.padded(cell.size)[0]).max().unwrap_or(1);
        let square = ((texels + texels / 8).isqrt().min(side.into()) as u32).next_multiple_of(rules.step());
        // Whole rows of cells that are all alike leave no strip at the side.
        let width = square.next_multiple_of(widest).min(side / widest * widest).max(widest);
        let doubled = std::iter::successors(Some(side), |&side| (side < largest).then(|| (2 * side).min(largest)));
        let sizes = [[width, side]].into_iter().chain(doubled.map(|side| [side; 2]));
        for size in sizes.filter(|size| size[0] <= largest) {
            let page = self.add_shared_page(group, size);
            if self.put(cells, page) {
                return cells.iter().map(|&cell| (page, 0, self.corners[&(cell, page)])).collect();
            }
            self.pages.remove(&page);
            self.next_page = page;
        }
        let place_alone = |&cell: &Cell| {
            let page = (first_new..self.next_page).rev().take(2).find(|&page| self.put(&[cell], page));
            let page = page.unwrap_or_else(|| {
                let padded = rules.padded(cell.size);
                let is_oversized = padded.iter().any(|&own| own > largest);
                let page = self.add_shared_page(group, if is_oversized { padded } else { [largest; 2] });
                self.put(&[cell], page);
                page
            });
            (page, 0, self.corners[&(cell, page)])
        };
        cells.iter().map(place_alone).collect()
    }

    /// `size` counts the borders that its edges cut off.
    fn add_shared_page(&mut self, group: GroupId, size: Size) -> PageId {
        let mut room = Room::default();
        room.add([0, 0], size);
        self.add_page(group, size.map(|side| side - 2 * self.groups[group].cropped_border()), 1, room)
    }

    fn add_page(&mut self, group: GroupId, size: Size, slices: u32, room: Room) -> PageId {
        let shape = blank_page(&self.groups[group], size, slices);
        self.pages.insert(self.next_page, HeldPage { group, shape, mask: None, room });
        self.next_page += 1;
        self.next_page - 1
    }

    /// Cuts a new page down to its cells, unless it would then have fewer than `least` texels.
    fn crop(&mut self, id: PageId, group: GroupId, least: u64) {
        let (rules, Some(page)) = (&self.groups[group], self.pages.get_mut(&id)) else { return };
        let cropped = rules.cropped_border();
        let whole = page.shape.level_size(0).map(|side| side + 2 * cropped);
        let mut size = page.room.extent();
        if least > 0 {
            let height = (least / u64::from(whole[0])).min(whole[1].into()) as u32;
            size = [whole[0], size[1].max(height / rules.step() * rules.step())];
        }
        page.room.crop(size);
        page.shape = blank_page(rules, size.map(|side| side - 2 * cropped), 1);
    }

    /// Drops the pages that hold nothing.
    pub fn finish(self) -> Placed {
        let Self { groups, old, old_cells, mut pages, in_use, still_vacated, next_page, roomy, .. } = self;
        let at = |(&(page, slice, corner), &cell): (&Place, &Cell)| Placement { page, slice, corner, cell };
        let mut placements: Vec<_> = in_use.iter().map(at).collect();
        placements.sort_unstable_by_key(Placement::place);
        let used: BTreeSet<_> = placements.chunk_by(|a, b| a.page == b.page).map(|on_page| on_page[0].page).collect();
        pages.retain(|id, _| used.contains(id));
        let left = old.placements.iter().filter(|placement| !in_use.contains_key(&placement.place())).copied();
        let vacated = still_vacated.into_iter().chain(left).filter(|it| used.contains(&it.page)).collect();
        Placed::new(Holdings { pages, placements, vacated, next_page }, old, &old_cells, &roomy, groups)
    }
}

/// The longest side of the new pages for so many texels, with the borders that their edges cut off.
fn side_for(texels: u64, rules: &GroupRules) -> u32 {
    let mut side = SHORT_SIDE;
    while side < rules.page_size && texels > MOST_NEW_PAGES * area([side; 2]) {
        side *= 2;
    }
    side.min(rules.page_size) + 2 * rules.cropped_border()
}
