//! Giving up pages that changes have left partly empty. Cells are copied from page to page, so no file is read.

use std::sync::Arc;

use foldhash::HashMap;

use super::Change;
use super::inventory::{Inventory, PageId, Place, place_of};
use super::placed::Placed;
use super::placer::{Placer, Wanted};
use crate::pipeline::groups::GroupId;
use crate::pipeline::load::cell::Cell;
use crate::pipeline::resolve::Contents;
use crate::platform::pace::pause_before_pass;

#[derive(Clone, Copy)]
enum Remedy {
    /// Its sprites go into the others' room, and onto smaller pages.
    Empty(PageId),
    /// All of the group's sprites go where a fresh build has them.
    Repack,
}

/// One step towards tidy pages, during which they take at most `budget`. `None` if there is no such step.
pub async fn tidy(inventory: &Inventory, budget: Option<u64>, is_pinned: impl Fn(Place) -> bool) -> Option<Change> {
    let old = &*inventory.holdings;
    for (group, remedy) in remedies(inventory) {
        let (placed, contents) = apply(inventory, remedy, group, &is_pinned).await;
        let is_worthwhile = match remedy {
            Remedy::Empty(page) => placed.holdings.bytes() + old.pages[&page].shape.bytes() / 16 < old.bytes(),
            Remedy::Repack => placed.holdings.bytes() < old.bytes(),
        };
        if is_worthwhile && placed.peak_bytes(old) <= budget.unwrap_or(u64::MAX) {
            let (holdings, new_pages, transfers) = placed.finish(Vec::new(), old, &inventory.origins.groups).await;
            let tidier = Inventory {
                holdings: holdings.into(),
                contents: contents.into(),
                origins: Arc::clone(&inventory.origins),
            };
            let changed = tidier.changed_since(inventory);
            return Some(Change {
                inventory: tidier,
                is_fresh: false,
                new_pages,
                undrawn: Vec::new(),
                transfers,
                changed,
                from_cache: false,
                cache_write: None,
            });
        }
    }
    None
}

/// Those that move the least come first.
fn remedies(inventory: &Inventory) -> Vec<(GroupId, Remedy)> {
    let (pages, groups, fresh) = (&inventory.holdings.pages, &inventory.origins.groups, &inventory.origins.fresh);
    let (mut filled, mut waste) = (HashMap::<_, u64>::default(), groups.each(0));
    for placement in &inventory.holdings.placements {
        *filled.entry(placement.page).or_default() += groups[placement.cell.group].bytes(placement.cell.size);
    }
    pages.values().for_each(|page| waste[page.group] += page.shape.bytes());
    for (&(group, ..), page) in fresh.pages.iter().zip(fresh.pages(groups)) {
        waste[group] = waste[group].saturating_sub(page.bytes());
    }
    let share = |id: PageId| filled[&id] as f64 / pages[&id].shape.bytes() as f64;
    let mut emptiest: Vec<_> = pages.keys().copied().filter(|id| waste[pages[id].group] > 0).collect();
    emptiest.sort_by(|&a, &b| share(a).total_cmp(&share(b)));
    let mut wasteful: Vec<_> = groups.ids().filter(|&group| waste[group] > 0).collect();
    wasteful.sort_by_key(|&group| std::cmp::Reverse(waste[group]));
    let emptying = emptiest.into_iter().take(3).map(|id| (pages[&id].group, Remedy::Empty(id)));
    emptying.chain(wasteful.into_iter().map(|group| (group, Remedy::Repack))).collect()
}

async fn apply(
    inventory: &Inventory,
    remedy: Remedy,
    group: GroupId,
    is_pinned: impl Fn(Place) -> bool,
) -> (Placed, Contents) {
    pause_before_pass(4 * inventory.sprites().len()).await;
    let (cells_by_place, fresh) = (inventory.holdings.cells_by_place(), &inventory.origins.fresh);
    let mut contents = Contents::clone(&inventory.contents);
    let mut members = Vec::new();
    for (sprite, before) in contents.all_sprites_mut().zip(inventory.contents.all_sprites()) {
        let cell = |frame| cells_by_place.get(&place_of(frame)).copied();
        let cells: Option<Vec<Cell>> = before.all_frames().map(cell).collect();
        if let Some(cells) = cells.filter(|cells| cells[0].group == group) {
            members.push(Wanted { sprite, cells, before: Some(before) });
        }
    }
    let mut placer = Placer::new(&inventory.holdings, &inventory.origins.groups, is_pinned);
    placer.keep_all_but(group);
    match remedy {
        Remedy::Empty(page) => {
            placer.pages.remove(&page);
            placer.place_on_shared_pages(&mut members, false).await;
        }
        Remedy::Repack => {
            placer.pages.retain(|_, page| page.group != group);
            let places: HashMap<_, _> = fresh.placements.iter().map(|it| (it.cell, it)).collect();
            for Wanted { sprite, cells, .. } in &mut members {
                for (frame, cell) in sprite.all_frames_mut().zip(&*cells) {
                    (frame.page, [frame.rect[0], frame.rect[1]]) = (places[cell].page, places[cell].corner);
                }
            }
            placer.place_as_fresh(&mut members, fresh);
        }
    }
    (placer.finish(), contents)
}
