//! Drawing cells onto the bands of their pages.

use std::cmp::Reverse;

use rayon::prelude::*;

use crate::band::Band;
use crate::options::GroupRules;
use crate::pixels::{Size, area, mipmap};
use crate::progress::{Progress, Stage};
use crate::store::CellBytes;

/// A cell and its place.
pub(crate) struct Placement<'a> {
    pub page: u32,
    pub layer: u32,
    pub corner: [u32; 2],
    pub size: Size,
    pub rules: &'a GroupRules,
}

/// One level of one cell.
#[derive(Clone)]
struct Stamp {
    cell: CellBytes,
    /// Where the level starts among the cell's texels.
    start: usize,
    size: Size,
    corner: [i64; 2],
    /// The rectangle to fill. Outside the level itself, its edge texels repeat.
    from: [i64; 2],
    to: [i64; 2],
}

/// Draws every band, and returns what `finish` makes of each, in the bands' order. `None` if the
/// build was cancelled.
pub(crate) fn compose<T: Send>(
    bands: Vec<Band>,
    cells: Vec<CellBytes>,
    placements: &[Placement],
    progress: &Progress,
    finish: impl Fn(&[u8]) -> T + Sync,
) -> Option<Vec<T>> {
    let stage = progress.enter(Stage::Compose, bands.len());
    let mut stamps = vec![Vec::new(); bands.len()];
    for (cell, placement) in cells.into_iter().zip(placements) {
        for (level, stamp) in (0..).zip(placement.stamps(cell)) {
            let surface = (placement.page, placement.layer, level);
            let first = bands.partition_point(|band| {
                ((band.page, band.layer, band.level), i64::from(band.bottom())) <= (surface, stamp.from[1])
            });
            let touched = bands[first..]
                .iter()
                .take_while(|band| (band.page, band.layer, band.level) == surface && i64::from(band.top) < stamp.to[1]);
            stamps[first..].iter_mut().zip(touched).for_each(|(stamps, _)| stamps.push(stamp.clone()));
        }
    }
    let mut work: Vec<_> = bands.into_iter().zip(stamps).enumerate().collect();
    // Tallest cells first across all pages, so that the store empties class by class.
    work.sort_by_cached_key(|(_, (band, stamps))| {
        Reverse(stamps.iter().map(|stamp| stamp.size[1] << band.level).max())
    });
    let draw = |(number, (mut band, stamps)): (usize, (Band, Vec<Stamp>))| {
        if progress.is_cancelled() {
            return None;
        }
        stamps.into_iter().for_each(|stamp| stamp.draw(&mut band));
        band.fill_mask();
        stage.step();
        Some((number, finish(band.pixels)))
    };
    // The bridge hands the bands out in order, where a parallel iterator would split the list.
    let mut finished: Vec<_> = work.into_iter().par_bridge().map(draw).collect::<Option<_>>()?;
    finished.sort_unstable_by_key(|(number, _)| *number);
    Some(finished.into_iter().map(|(_, finished)| finished).collect())
}

impl Placement<'_> {
    fn stamps(&self, cell: CellBytes) -> impl Iterator<Item = Stamp> {
        let (padded, corner) = (self.rules.padded(self.size), self.corner.map(i64::from));
        let outer = corner.map(|at| at - i64::from(self.rules.border));
        let mut next_start = 0;
        (0..self.rules.mip_levels).map(move |level| {
            let (from, extent) = (outer.map(|at| at >> level), mipmap::level_size(padded, level));
            let (corner, size) = if level == 0 { (corner, self.size) } else { (from, extent) };
            let start = next_start;
            next_start += area(size) as usize;
            Stamp {
                cell: cell.clone(),
                start,
                size,
                corner,
                from,
                to: [0, 1].map(|axis| from[axis] + i64::from(extent[axis])),
            }
        })
    }
}

impl Stamp {
    fn draw(&self, band: &mut Band) {
        let (width, band_width) = (self.size[0] as usize, band.width as usize);
        let column = |x: i64| x.clamp(0, band_width as i64) as usize;
        let [start, left, right, end] =
            [self.from[0], self.corner[0], self.corner[0] + width as i64, self.to[0]].map(column);
        let cut_off = (left as i64 - self.corner[0]) as usize;
        let texels = &self.cell.texels()[self.start..];
        for y in self.from[1].max(band.top.into())..self.to[1].min(band.bottom().into()) {
            let from = &texels[(y - self.corner[1]).clamp(0, i64::from(self.size[1]) - 1) as usize * width..][..width];
            let row = &mut band.pixels.as_chunks_mut().0[(y as usize - band.top as usize) * band_width..][..band_width];
            row[start..left].fill(from[0]);
            row[left..right].copy_from_slice(&from[cut_off..][..right - left]);
            row[right..end].fill(from[width - 1]);
        }
    }
}
