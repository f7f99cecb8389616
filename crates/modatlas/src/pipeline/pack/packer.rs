//! Choosing each cell's place. This is pure geometry: it sees sizes, and no pixels.

use std::collections::BTreeMap;
use std::ops::Range;

use super::page::{Arrangement, arrange};
use crate::common::size::{Size, area};
use crate::platform::pace::block_on;
use crate::platform::workers;

/// A rectangle to place. Neighbours in a list that share a folder, or a sprite, stay on one page
/// where they can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item {
    /// Width and height, neither of them 0.
    pub size: [u32; 2],
    /// Any number that its sprite's other frames share.
    pub sprite: u32,
    /// Any number that its folder's other items share.
    pub folder: u32,
}

impl Item {
    /// See the fields.
    pub fn new(size: [u32; 2], sprite: u32, folder: u32) -> Self {
        Self { size, sprite, folder }
    }
}

/// Where the items went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Packing {
    /// Each page's size, cropped to what it holds.
    pub pages: Vec<[u32; 2]>,
    /// Each item's page and top left corner.
    pub places: Vec<(usize, [u32; 2])>,
}

/// Packs `items` onto as few pages of at most `max_side` as it can. A larger item gets a page of
/// its own. The result depends on nothing but the arguments. Outside a build it runs on the caller's thread.
pub fn pack(items: &[Item], max_side: u32) -> Packing {
    block_on(pack_async(items, max_side))
}

pub(crate) async fn pack_async(items: &[Item], max_side: u32) -> Packing {
    let (fitting, oversized): (Vec<usize>, Vec<usize>) =
        (0..items.len()).partition(|&at| items[at].size.iter().all(|&side| side <= max_side));
    let packer = Packer { items, max_side };
    let shared = match packer.tightest(&fitting).await {
        Some(arrangement) => vec![(fitting, arrangement)],
        None => {
            let tighten = async |members: Vec<usize>| {
                let arrangement = packer.tightest(&members).await.expect("each page's members were found to fit");
                (members, arrangement)
            };
            workers::map_async(packer.spill(&fitting).await, tighten).await
        }
    };
    let alone = oversized.into_iter().map(|at| (vec![at], Arrangement { size: items[at].size, corners: vec![[0, 0]] }));

    let mut packing = Packing { pages: Vec::new(), places: vec![(0, [0, 0]); items.len()] };
    for (members, arrangement) in shared.into_iter().filter(|(members, _)| !members.is_empty()).chain(alone) {
        for (at, corner) in members.into_iter().zip(arrangement.corners) {
            packing.places[at] = (packing.pages.len(), corner);
        }
        packing.pages.push(arrangement.size);
    }
    packing
}

struct Packer<'a> {
    items: &'a [Item],
    max_side: u32,
}

impl Packer<'_> {
    fn area(&self, members: &[usize]) -> u64 {
        members.iter().map(|&at| area(self.items[at].size)).sum()
    }

    fn room(&self) -> u64 {
        area([self.max_side; 2])
    }

    fn sizes(&self, members: &[usize]) -> Vec<Size> {
        members.iter().map(|&at| self.items[at].size).collect()
    }

    async fn fits(&self, members: &[usize]) -> bool {
        self.area(members) <= self.room() && arrange(&self.sizes(members), [self.max_side; 2]).await.is_some()
    }

    /// The smallest page among a few widths, if the members fit on one.
    async fn tightest(&self, members: &[usize]) -> Option<Arrangement> {
        let total = self.area(members);
        if total > self.room() {
            return None;
        }
        let sizes = self.sizes(members);
        let widest = sizes.iter().map(|size| size[0]).max().unwrap_or(1);
        // With many items, one width is about as good as another.
        let percentages: &[u64] =
            if members.len() > 2000 { &[101] } else { &[80, 90, 100, 105, 112, 120, 130, 145, 170] };
        let near_square = percentages
            .iter()
            .map(|percent| (total.isqrt() * percent / 100).clamp(widest.into(), self.max_side.into()) as u32);
        let widths: Vec<_> = near_square.chain([self.max_side]).collect();
        // A long, thin page is as small as any, but it is at the mercy of the device's limit.
        let cost = |found: &Arrangement| area(found.size) + area([found.size[0].max(found.size[1]); 2]) / 200;
        let tried = workers::map_async(widths, async |width| arrange(&sizes, [width, self.max_side]).await).await;
        tried.into_iter().flatten().min_by_key(cost)
    }

    /// Fills one page after another with whole folders, the largest first.
    async fn spill(&self, members: &[usize]) -> Vec<Vec<usize>> {
        /// How many runs that don't fit are passed over before a page is closed.
        const RETRIES: usize = 6;
        let mut runs: BTreeMap<(u64, usize), &[usize]> = BTreeMap::new();
        for folder in members.chunk_by(|&a, &b| self.items[a].folder == self.items[b].folder) {
            runs.extend(
                self.split(folder)
                    .await
                    .into_iter()
                    .map(|run| ((self.area(&folder[run.clone()]), usize::MAX - folder[run.start]), &folder[run])),
            );
        }
        let mut pages = Vec::new();
        while let Some((_, first)) = runs.pop_last() {
            let mut page = first.to_vec();
            let mut largest = u64::MAX;
            for _ in 0..RETRIES {
                let mut free = self.room() - self.area(&page);
                let mut offered = Vec::new();
                while let Some((&key, _)) = runs.range(..=(free.min(largest), usize::MAX)).next_back() {
                    free -= key.0;
                    offered.extend(runs.remove_entry(&key));
                }
                let with = |count: usize| {
                    page.iter().chain(offered[..count].iter().flat_map(|(_, run)| *run)).copied().collect::<Vec<_>>()
                };
                let taken = most(offered.len(), async |count| self.fits(&with(count)).await).await;
                page = with(taken);
                let Some(((refused, _), _)) = offered.get(taken) else { break };
                largest = refused * 2 / 3;
                runs.extend(offered.drain(taken..));
            }
            pages.push(page);
        }
        pages
    }

    /// Cuts a folder into runs that each fit a page, between sprites where it can.
    async fn split(&self, folder: &[usize]) -> Vec<Range<usize>> {
        let mut runs = Vec::new();
        let mut start = 0;
        while start < folder.len() {
            let rest = &folder[start..];
            let mut used = 0;
            let by_area = rest.iter().take_while(|&&at| {
                used += area(self.items[at].size);
                used <= self.room()
            });
            let mut count = most(by_area.count(), async |count| self.fits(&rest[..count]).await).await.max(1);
            if let Some(&next) = rest.get(count) {
                let whole_sprites =
                    rest[..count].iter().rposition(|&at| self.items[at].sprite != self.items[next].sprite);
                if let Some(last) = whole_sprites
                    && self.fits(&rest[..=last]).await
                {
                    count = last + 1;
                }
            }
            runs.push(start..start + count);
            start += count;
        }
        runs
    }
}

/// A count up to `limit` for which `holds` was seen to, or else 0, found by bisection.
async fn most(limit: usize, holds: impl AsyncFn(usize) -> bool) -> usize {
    if limit == 0 || holds(limit).await {
        return limit;
    }
    let (mut good, mut bad) = (0, limit);
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        if holds(middle).await { good = middle } else { bad = middle }
    }
    good
}
