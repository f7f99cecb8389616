//! Drawing cells onto the bands of their pages.

pub(crate) mod band;
mod stamp;

use std::cmp::Reverse;
use std::sync::Mutex;

use self::band::Band;
use self::stamp::Stamp;
use super::pack::placement::Placement;
use super::progress::{Progress, Stage};
use super::store::Piece;
use crate::platform::workers::{self, lock};

/// Draws every band, and returns what `finish` makes of each, in the bands' order. `None` if the
/// build was cancelled.
pub(crate) fn compose<T: Send>(
    bands: Vec<Band>,
    pieces: Vec<Piece>,
    placements: &[Placement],
    progress: &Progress,
    finish: impl Fn(&[u8]) -> T + Sync,
) -> Option<Vec<T>> {
    let stage = progress.enter(Stage::Compose, bands.len());
    let mut stamps = vec![Vec::new(); bands.len()];
    let mut pieces = pieces.into_iter();
    for placement in placements {
        for stamp in Stamp::all_of(placement, &mut pieces) {
            let surface = (placement.page, placement.slice, stamp.level);
            let first = bands.partition_point(|band| {
                ((band.page, band.slice, band.level), i64::from(band.bottom())) <= (surface, stamp.from[1])
            });
            let touched = bands[first..]
                .iter()
                .take_while(|band| (band.page, band.slice, band.level) == surface && i64::from(band.top) < stamp.to[1]);
            stamps[first..].iter_mut().zip(touched).for_each(|(stamps, _)| stamps.push(stamp.clone()));
        }
    }
    let mut work: Vec<_> = bands.into_iter().zip(stamps).enumerate().collect();
    // Tallest cells first across all pages, so that the store empties class by class.
    work.sort_by_cached_key(|(_, (_, stamps))| Reverse(stamps.iter().map(|stamp| stamp.cell_height).max()));
    let draw = |(number, (mut band, stamps)): (usize, (Band, Vec<Stamp>))| {
        if progress.is_cancelled() {
            return None;
        }
        stamps.into_iter().for_each(|stamp| stamp.draw(&mut band));
        band.fill_mask();
        stage.step();
        Some((number, finish(band.pixels)))
    };
    // Each thread takes the next band from one queue, where `workers::map` would split the list.
    let queue = Mutex::new(work.into_iter());
    let by_thread =
        workers::on_each(|| std::iter::from_fn(|| lock(&queue).next()).map(&draw).collect::<Option<Vec<_>>>());
    let mut finished: Vec<_> = by_thread.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
    finished.sort_unstable_by_key(|(number, _)| *number);
    Some(finished.into_iter().map(|(_, finished)| finished).collect())
}
