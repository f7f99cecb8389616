//! Drawing cells onto the bands of their pages.

mod band;
mod blit;
pub(crate) mod undrawn;

use std::cmp::Reverse;
use std::sync::Mutex;

use self::band::Band;
use self::blit::Blit;
use self::undrawn::Undrawn;
use super::inputs::Inputs;
use super::load::cell::{Lost, SectionKey, chunk_key};
use super::pack::PageLayout;
use super::progress::Stage;
use crate::atlas::page::Page;
use crate::cache::chunk::Chunk;
use crate::cache::shelf::Shelf;
use crate::platform::pace::pause;
use crate::platform::workers::{self, lock};

/// Two threads on neighbouring bands would wait for each other. Tall cells still go one band at a time, or they would
/// be drawn out of order and the store would empty late.
const BANDS_AT_ONCE: usize = 4;
/// So many blits go to the cache in one call, while the processor still has them at hand.
const BLITS_AT_ONCE: usize = 32;

/// Draws every page, unless the build is cancelled. What `sections` holds is freed as they fill, and what is new of
/// it goes to the `shelf` first.
pub(crate) async fn compose(
    layout: &PageLayout,
    sections: impl Fn(SectionKey) -> Option<Chunk> + Sync,
    shelf: Option<&Shelf>,
    inputs: &Inputs,
) -> Result<Vec<Page>, Lost> {
    let (progress, mut pages) = (inputs.progress(), layout.pages(&inputs.groups));
    if inputs.options.keeps_no_pixels {
        return Ok(pages);
    }
    let mut bands = band::allocate(&mut pages, inputs.options.alpha_mask).await;
    let stage = progress.enter(Stage::Compose, layout.placements.len());
    let mut work = blits_by_first_band(&mut bands, layout, sections, inputs).await?;
    work.retain(|blits| !blits.is_empty());
    // Tallest cells first across all pages, so that the store empties class by class.
    work.sort_by_cached_key(|blits| Reverse(blits.iter().map(|blit| blit.cell_height).max()));
    workers::map(bands.iter_mut().filter(|band| band.blits_left == 0).collect(), Band::finish).await;
    let bands: Vec<_> = bands.into_iter().map(Mutex::new).collect();
    let draw = async |blits: Vec<Blit>, buffer: &mut Vec<u32>| {
        for some in blits.chunks(BLITS_AT_ONCE) {
            for blit in some {
                pause().await;
                blit.draw(&bands[blit.bands.clone()], buffer)?;
                if blit.key.1 == 0 {
                    stage.step();
                }
            }
            let new = some.iter().filter_map(|it| Some((it.chunk.new_bytes()?, it.key)));
            shelf.inspect(|it| it.spool(new.map(|(bytes, key)| (chunk_key(key, &inputs.groups), bytes)).collect()));
        }
        Ok(())
    };
    // Each thread takes its next bands from one queue, where `workers::map` would split the list.
    let queue = Mutex::new(work.into_iter());
    let next = || {
        let mut queue = lock(&queue);
        let is_tall = queue.as_slice().first()?.iter().any(|blit| blit.bands.len() > 2);
        let count = if is_tall { 1 } else { (queue.len() / (2 * workers::pool_size())).clamp(1, BANDS_AT_ONCE) };
        Some(Vec::from_iter(queue.by_ref().take(count))).filter(|_| !progress.is_cancelled())
    };
    let drawn = workers::on_each(async || {
        let mut buffer = Vec::new();
        for blits in std::iter::from_fn(next).flatten() {
            draw(blits, &mut buffer).await?;
        }
        Ok(())
    })
    .await;
    drop(bands);
    drawn.into_iter().collect::<Result<(), _>>().map(|()| pages)
}

/// As [`compose`], but the pages get only their masks. No section may come from the cache.
pub(crate) async fn compose_late(
    layout: &PageLayout,
    sections: impl Fn(SectionKey) -> Option<Chunk>,
    inputs: &Inputs,
) -> Result<(Vec<Page>, Vec<Undrawn>), Lost> {
    let stage = inputs.progress().enter(Stage::Compose, layout.placements.len());
    let (mut pages, mut blits) = (layout.pages(&inputs.groups), Vec::with_capacity(layout.placements.len()));
    for placement in &layout.placements {
        pause().await;
        for blit in Blit::all_of(placement, &inputs.groups[placement.cell.group], &sections) {
            blits.push(blit?);
        }
        stage.step();
    }
    let undrawn = undrawn::leave_undrawn(&mut pages, blits, inputs.options.alpha_mask).await;
    Ok((pages, undrawn))
}

/// It also tells each band how many lie on it.
async fn blits_by_first_band(
    bands: &mut [Band<'_>],
    layout: &PageLayout,
    sections: impl Fn(SectionKey) -> Option<Chunk> + Sync,
    inputs: &Inputs,
) -> Result<Vec<Vec<Blit>>, Lost> {
    let ends: Vec<_> = bands.iter().map(|it| (it.surface, i64::from(it.bottom()))).collect();
    let located = workers::map(layout.placements.chunks(256).collect(), |placements| {
        let mut located = Vec::with_capacity(placements.len());
        for placement in placements {
            for blit in Blit::all_of(placement, &inputs.groups[placement.cell.group], &sections) {
                let mut blit = blit?;
                let surface = blit.surface;
                let first = ends.partition_point(|&end| end <= (surface, blit.from[1]));
                let is_touched = |it: &&Band| it.surface == surface && i64::from(it.top) < blit.to[1];
                let count = bands[first..].iter().take_while(is_touched).count();
                blit.bands = first..first + count;
                located.push(blit);
            }
        }
        Ok(located)
    })
    .await;
    let mut by_band: Vec<_> = bands.iter().map(|_| Vec::new()).collect();
    for located in located {
        pause().await;
        for blit in located? {
            bands[blit.bands.clone()].iter_mut().for_each(|band| band.blits_left += 1);
            by_band[blit.bands.start.min(bands.len() - 1)].push(blit);
        }
    }
    Ok(by_band)
}
