//! Drawing cells onto the bands of their pages.

pub(crate) mod band;

use std::cmp::Reverse;
use std::sync::Mutex;

use self::band::Band;
use super::load::cell::Part;
use super::options::GroupRules;
use super::progress::{Progress, Stage};
use super::store::{Piece, spans};
use crate::common::size::Size;
use crate::pixels::mipmap;
use crate::platform::workers::{self, lock};

/// A cell and its place.
pub(crate) struct Placement<'a> {
    pub page: u32,
    pub layer: u32,
    pub corner: [u32; 2],
    pub size: Size,
    pub rules: &'a GroupRules,
}

/// One part of one cell.
#[derive(Clone)]
struct Stamp {
    piece: Piece,
    cell_height: u32,
    level: u32,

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
    pieces: Vec<Piece>,
    placements: &[Placement],
    progress: &Progress,
    finish: impl Fn(&[u8]) -> T + Sync,
) -> Option<Vec<T>> {
    let stage = progress.enter(Stage::Compose, bands.len());
    let mut stamps = vec![Vec::new(); bands.len()];
    let mut pieces = pieces.into_iter();
    for placement in placements {
        for stamp in placement.stamps(&mut pieces) {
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
    // Each thread takes the next band from one queue, where `workers::map` would split the list.
    let queue = Mutex::new(work.into_iter());
    let by_thread =
        workers::on_each(|| std::iter::from_fn(|| lock(&queue).next()).map(&draw).collect::<Option<Vec<_>>>());
    let mut finished: Vec<_> = by_thread.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
    finished.sort_unstable_by_key(|(number, _)| *number);
    Some(finished.into_iter().map(|(_, finished)| finished).collect())
}

impl Placement<'_> {
    /// Takes its parts from `pieces`.
    fn stamps(&self, pieces: impl Iterator<Item = Piece>) -> impl Iterator<Item = Stamp> {
        let (padded, corner) = (self.rules.padded(self.size), self.corner.map(i64::from));
        let outer = corner.map(|at| at - i64::from(self.rules.border));
        self.rules.parts(self.size).zip(pieces).map(move |(Part { level, top, size, .. }, piece)| {
            let mut from = outer.map(|at| at >> level);
            let mut to = [0, 1].map(|axis| from[axis] + i64::from(mipmap::level_size(padded, level)[axis]));
            let corner = if level == 0 { [corner[0], corner[1] + i64::from(top)] } else { from };
            if top > 0 {
                from[1] = corner[1];
            }
            if level == 0 && top + size[1] < self.size[1] {
                to[1] = corner[1] + i64::from(size[1]);
            }
            Stamp { piece, cell_height: self.size[1], level, size, corner, from, to }
        })
    }
}

impl Stamp {
    /// The band is still blank here, so blank texels are left out.
    fn draw(&self, band: &mut Band) {
        let (width, band_width) = (self.size[0] as usize, band.width as usize);
        let column = |x: i64| x.clamp(0, band_width as i64) as usize;
        let [start, left, right, end] =
            [self.from[0], self.corner[0], self.corner[0] + width as i64, self.to[0]].map(column);
        let mut spans = (0..).zip(spans::decode(bytemuck::cast_slice(self.piece.bytes()), self.size[1])).peekable();
        for y in self.from[1].max(band.top.into())..self.to[1].min(band.bottom().into()) {
            let wanted = (y - self.corner[1]).min(i64::from(self.size[1]) - 1);
            while spans.next_if(|(number, _)| *number < wanted).is_some() {}
            let Some((_, span)) = spans.peek() else { return };
            let row = &mut band.pixels.as_chunks_mut().0[(y as usize - band.top as usize) * band_width..][..band_width];
            for (border, edge) in [(start..left, span.get(0)), (right..end, span.get(width - 1))] {
                if edge != 0 {
                    row[border].fill(edge.to_le_bytes());
                }
            }
            let x = self.corner[0] + span.start as i64;
            let on_page = column(x)..column(x + span.texels.len() as i64);
            if !on_page.is_empty() {
                let texels = &span.texels[(on_page.start as i64 - x) as usize..][..on_page.len()];
                row[on_page].copy_from_slice(bytemuck::cast_slice(texels));
            }
        }
    }
}
