//! Drawing cells onto the bands of their pages.

mod band;
mod blit;
mod spares;

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};

use self::band::{Band, Surface};
use self::blit::Blit;
use self::spares::Spares;
use super::inputs::Inputs;
use super::load::cell::{Lost, SectionKey, chunk_key};
use super::pack::PageLayout;
use super::progress::Stage;
use crate::atlas::page::Page;
use crate::cache::chunk::Chunk;
use crate::cache::shelf::Shelf;
use crate::platform::pace::{pause, pause_before};
use crate::platform::workers::{self, lock};

/// Neighbouring bands share cells, and two threads on those would wait for each other's reading.
const BANDS_AT_ONCE: usize = 4;

/// Draws every page, unless the build is cancelled. What `sections` holds is freed as they fill, and what is new of
/// it goes to the `shelf` first.
pub(crate) async fn compose(
    layout: &PageLayout,
    sections: impl Fn(SectionKey) -> Option<Chunk> + Sync,
    shelf: Option<&Shelf>,
    inputs: &Inputs,
) -> Result<Vec<Page>, Lost> {
    let (progress, mut pages) = (inputs.progress(), layout.pages(&inputs.groups));
    let bands = band::allocate(&mut pages, inputs.options.alpha_mask).await;
    let stage = progress.enter(Stage::Compose, bands.len());
    let blits = blits_by_band(&bands, layout, sections, inputs).await?;
    let mut work: Vec<_> = bands.into_iter().zip(blits).collect();
    // Tallest cells first across all pages, so that the store empties class by class.
    work.sort_by_cached_key(|(_, blits)| Reverse(blits.iter().map(|blit| blit.cell_height).max()));
    let spares = Spares::default();
    let draw = |(mut band, blits): (Band, Vec<Arc<Blit>>)| {
        blits.iter().try_for_each(|blit| blit.draw(&mut band, &spares))?;
        band.finish();
        if let Some(shelf) = shelf {
            let new =
                blits.iter().filter_map(|blit| Some((chunk_key(blit.key, &inputs.groups), blit.chunk.new_bytes()?)));
            shelf.spool(new.collect());
        }
        let finished = blits.into_iter().filter_map(Arc::into_inner);
        finished.filter_map(Blit::into_buffer).for_each(|buffer| spares.give_back(buffer));
        stage.step();
        Ok(())
    };
    // Each thread takes its next bands from one queue, where `workers::map` would split the list.
    let queue = Mutex::new(work.into_iter());
    let next = || {
        let mut queue = lock(&queue);
        let count = (queue.len() / (2 * workers::pool_size())).clamp(1, BANDS_AT_ONCE);
        Some(Vec::from_iter(queue.by_ref().take(count))).filter(|run| !run.is_empty() && !progress.is_cancelled())
    };
    let drawn = workers::on_each(async || {
        for band in std::iter::from_fn(next).flatten() {
            pause_before(band.0.pixels.len() as u64 / 2).await;
            draw(band)?;
        }
        Ok(())
    })
    .await;
    drop(queue);
    drawn.into_iter().collect::<Result<(), _>>().map(|()| pages)
}

async fn blits_by_band(
    bands: &[Band<'_>],
    layout: &PageLayout,
    sections: impl Fn(SectionKey) -> Option<Chunk> + Sync,
    inputs: &Inputs,
) -> Result<Vec<Vec<Arc<Blit>>>, Lost> {
    let ends: Vec<_> = bands.iter().map(|it| (it.surface, i64::from(it.bottom()))).collect();
    let located = workers::map(layout.placements.chunks(256).collect(), |placements| {
        let mut located = Vec::with_capacity(placements.len());
        for placement in placements {
            for blit in Blit::all_of(placement, &inputs.groups[placement.cell.group], &sections) {
                let blit = blit?;
                let surface =
                    Surface { page: placement.page, plane: blit.plane, slice: placement.slice, level: blit.level };
                let first = ends.partition_point(|&end| end <= (surface, blit.from[1]));
                let is_touched = |it: &&Band| it.surface == surface && i64::from(it.top) < blit.to[1];
                let count = bands[first..].iter().take_while(is_touched).count();
                located.push((first..first + count, Arc::new(blit)));
            }
        }
        Ok(located)
    })
    .await;
    let mut by_band = vec![Vec::new(); bands.len()];
    for located in located {
        pause().await;
        located?.into_iter().for_each(|(bands, blit)| by_band[bands].iter_mut().for_each(|it| it.push(blit.clone())));
    }
    Ok(by_band)
}
