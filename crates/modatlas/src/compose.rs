//! Drawing cells onto the bands of their pages.

use std::cmp::Reverse;
use std::ops::Range;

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

/// One level, or one strip, of one cell.
#[derive(Clone)]
struct Stamp {
    cell: CellBytes,
    cell_height: u32,
    level: u32,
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
    let mut cells = cells.into_iter();
    for placement in placements {
        for stamp in placement.stamps(&mut cells) {
            let surface = (placement.page, placement.layer, stamp.level);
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
    // The bridge hands the bands out in order, where a parallel iterator would split the list.
    let mut finished: Vec<_> = work.into_iter().par_bridge().map(draw).collect::<Option<_>>()?;
    finished.sort_unstable_by_key(|(number, _)| *number);
    Some(finished.into_iter().map(|(_, finished)| finished).collect())
}

impl Placement<'_> {
    /// Takes its strips from `cells`.
    fn stamps(&self, cells: &mut impl Iterator<Item = CellBytes>) -> Vec<Stamp> {
        let (padded, corner) = (self.rules.padded(self.size), self.corner.map(i64::from));
        let outer = corner.map(|at| at - i64::from(self.rules.border));
        let bounds = |level| {
            let (from, size) = (outer.map(|at| at >> level), mipmap::level_size(padded, level));
            (from, [0, 1].map(|axis| from[axis] + i64::from(size[axis])), size)
        };
        let strip = |((_, rows), cell): ((_, Range<u32>), _)| {
            let (mut from, mut to, _) = bounds(0);
            let [top, bottom] = [rows.start, rows.end].map(|row| corner[1] + i64::from(row));
            from[1] = if rows.start > 0 { top } else { from[1] };
            to[1] = if rows.end < self.size[1] { bottom } else { to[1] };
            let size = [self.size[0], rows.end - rows.start];
            Stamp { cell, cell_height: self.size[1], level: 0, start: 0, size, corner: [corner[0], top], from, to }
        };
        let mut stamps: Vec<_> = self.rules.strips(0, self.size[1]).zip(cells).map(strip).collect();
        let mut start = area(self.size) as usize;
        for level in 1..self.rules.mip_levels {
            let (from, to, size) = bounds(level);
            stamps.push(Stamp { level, start, size, corner: from, from, to, ..stamps[0].clone() });
            start += area(size) as usize;
        }
        stamps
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
