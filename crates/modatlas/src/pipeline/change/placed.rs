//! Getting each cell to its new place: on a whole new page, by itself, or from another page.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::inventory::{HeldPage, Holdings, PageId, Place};
use super::transfer::{Piece, Spot, Transfer, TransferSource};
use crate::atlas::page::{AlphaMask, Page};
use crate::pipeline::groups::Groups;
use crate::pipeline::load::cell::Cell;
use crate::pipeline::pack::PageLayout;
use crate::pipeline::pack::placement::Placement;
use crate::platform::pace::pause;

/// Places that are settled, and what must be drawn for them.
pub(crate) struct Placed {
    pub holdings: Holdings,
    /// Whole new pages, and then a small one for each other cell that no page has yet.
    pub to_compose: PageLayout,
    /// For each of those, where it goes.
    targets: Vec<Target>,
    /// Cells that another page has.
    moves: Vec<(Placement, Placement)>,
    blank: Vec<PageId>,
}

enum Target {
    Whole(PageId),
    Cell(Placement),
}

impl Placed {
    /// `roomy` are the new pages with room to spare, which are not worth uploading whole.
    pub(super) fn new(
        holdings: Holdings,
        old: &Holdings,
        old_cells: &HashMap<Place, Cell>,
        roomy: &BTreeSet<PageId>,
        groups: &Groups,
    ) -> Self {
        let Holdings { pages, placements, .. } = &holdings;
        let arriving: Vec<_> = placements.iter().filter(|it| !old_cells.contains_key(&it.place())).copied().collect();
        let arriving_cells: HashSet<_> = arriving.iter().map(|placement| placement.cell).collect();
        let is_arriving = |placement: &&Placement| arriving_cells.contains(&placement.cell);
        let sources: HashMap<_, _> = old.placements.iter().filter(is_arriving).map(|it| (it.cell, *it)).collect();
        let (mut to_compose, mut targets) = (PageLayout::default(), Vec::new());
        let (mut moves, mut blank) = (Vec::new(), Vec::new());
        for on_page in arriving.chunk_by(|a, b| a.page == b.page) {
            let id = on_page[0].page;
            let (HeldPage { group, shape, .. }, is_new) = (&pages[&id], id >= old.next_page);
            if is_new && !roomy.contains(&id) && on_page.iter().all(|it| !sources.contains_key(&it.cell)) {
                let page = to_compose.pages.len() as u32;
                to_compose.pages.push((*group, shape.level_size(0), shape.layers));
                to_compose.placements.extend(on_page.iter().map(|&placement| Placement { page, ..placement }));
                targets.push(Target::Whole(id));
                continue;
            }
            blank.extend(is_new.then_some(id));
            for &placement in on_page {
                let Placement { cell, .. } = placement;
                if let Some(&source) = sources.get(&cell) {
                    moves.push((source, placement));
                    continue;
                }
                let (page, rules) = (to_compose.pages.len() as u32, &groups[*group]);
                to_compose.pages.push((*group, rules.padded(cell.size), 1));
                to_compose.placements.push(Placement { page, slice: 0, corner: [rules.border; 2], cell });
                targets.push(Target::Cell(placement));
            }
        }
        Self { holdings, to_compose, targets, moves, blank }
    }

    /// The bytes of the pages that exist while it is under way: all the old ones, and the new.
    pub fn peak_bytes(&self, old: &Holdings) -> u64 {
        old.bytes() + self.holdings.pages.range(old.next_page..).map(|(_, page)| page.shape.bytes()).sum::<u64>()
    }

    /// Whether a new page must exist before the old ones go.
    pub fn needs_both(&self) -> bool {
        !self.blank.is_empty()
    }

    /// Given the pages of `to_compose`, returns the new pages and the transfers. The masks follow at once.
    pub async fn finish(
        mut self,
        composed: Vec<Page>,
        old: &Holdings,
        groups: &Groups,
    ) -> (Holdings, Vec<(PageId, Page)>, Vec<Transfer>) {
        let pages = &mut self.holdings.pages;
        let mut new_pages: Vec<_> = self.blank.iter().map(|id| (*id, pages[id].shape.clone())).collect();
        let mut transfers = Vec::new();
        let mut add = |sources: &mut dyn Iterator<Item = TransferSource>, page, pieces: Vec<Piece>| {
            transfers.extend(sources.enumerate().map(|(plane, source)| Transfer {
                source,
                target: (page, plane),
                pieces: pieces.clone(),
            }));
        };
        let outer = |it: &Placement| it.corner.map(|at| i64::from(at) - i64::from(groups[it.cell.group].border));
        let pieces_onto = |page: &mut HeldPage, to: &Placement, from: Spot, mask: Option<&AlphaMask>| {
            let spot = Spot { page: &page.shape, slice: to.slice, corner: outer(to) };
            let pieces = Piece::all_of(groups[to.cell.group].padded(to.cell.size), from, spot);
            if let Some(mask) = mask {
                let own = page.mask.get_or_insert_with(|| Arc::new(AlphaMask::blank(page.shape.level_size(0))));
                pieces.iter().for_each(|piece| piece.copy_mask(mask, Arc::make_mut(own)));
            }
            pieces
        };
        for (target, mut pixels) in self.targets.into_iter().zip(composed) {
            pause().await;
            let mask = pixels.alpha_mask.take();
            match target {
                Target::Whole(id) => {
                    pages.entry(id).and_modify(|page| page.mask = mask.map(Arc::new));
                    new_pages.push((id, pixels));
                }
                Target::Cell(to) => {
                    let Some(page) = pages.get_mut(&to.page) else { continue };
                    let pieces =
                        pieces_onto(page, &to, Spot { page: &pixels, slice: 0, corner: [0, 0] }, mask.as_ref());
                    add(&mut pixels.into_planes().map(TransferSource::Pixels), to.page, pieces);
                }
            }
        }
        for (from, to) in self.moves {
            pause().await;
            let (source, Some(page)) = (&old.pages[&from.page], pages.get_mut(&to.page)) else { continue };
            let spot = Spot { page: &source.shape, slice: from.slice, corner: outer(&from) };
            let pieces = pieces_onto(page, &to, spot, source.mask.as_deref());
            add(
                &mut (0..=source.shape.maps.len()).map(|plane| TransferSource::Page((from.page, plane))),
                to.page,
                pieces,
            );
        }
        (self.holdings, new_pages, transfers)
    }
}
