//! Copying a cell onto a page that exists.

use std::ops::Range;

use crate::atlas::page::{AlphaMask, Page, PlaneId};
use crate::common::size::Size;
use crate::pipeline::compose::undrawn::Undrawn;
use crate::pixels::mipmap;

/// Texels that go onto one texture.
#[derive(Debug)]
pub struct Transfer {
    /// Where they are.
    pub source: TransferSource,
    /// The texture that gets them.
    pub target: PlaneId,
    /// They lie within both.
    pub pieces: Vec<Piece>,
}

/// In the same format as the page.
#[derive(Debug)]
pub enum TransferSource {
    /// In main memory.
    Pixels(Page),
    /// All of the target, still to be drawn.
    Undrawn(Undrawn),
    /// Of another page that is in use.
    Page(PlaneId),
}

/// A rectangle of one mip level. On a compressed page it holds whole blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The same in the source and on the page.
    pub level: u32,
    /// Its left, its top and its slice in the source.
    pub from: [u32; 3],
    /// The same on the page.
    pub to: [u32; 3],
    /// In texels.
    pub size: Size,
}

/// Where a cell lies with its border, which a page's edge may have cut off.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a> {
    pub page: &'a Page,
    pub slice: u32,
    pub corner: [i64; 2],
}

impl Transfer {
    /// All of `pixels`, which has no twin, onto a texture of the same shape.
    pub fn whole(target: PlaneId, pixels: Page) -> Self {
        Self { pieces: Piece::all_of_page(&pixels), source: TransferSource::Pixels(pixels), target }
    }

    /// The same for a texture that is drawn as it is uploaded.
    pub fn undrawn(texture: Undrawn) -> Self {
        Self {
            pieces: Piece::all_of_page(&texture.shape),
            target: texture.id,
            source: TransferSource::Undrawn(texture),
        }
    }

    /// Whether its source is all that a page of this `shape` is to hold.
    pub fn is_whole(&self, shape: &Page) -> bool {
        let TransferSource::Pixels(source) = &self.source else { return false };
        let bytes: usize = self.pieces.iter().map(|piece| piece.bytes(shape)).sum();
        bytes as u64 == shape.bytes() && source.bytes() == shape.bytes()
    }
}

impl Piece {
    fn all_of_page(page: &Page) -> Vec<Self> {
        let of_slice = |slice| {
            let spot = Spot { page, slice, corner: [0, 0] };
            Self::all_of([page.width, page.height], spot, spot)
        };
        (0..page.layers).flat_map(of_slice).collect()
    }

    /// Those that copy a cell whose size with its border is `padded`. A border that the source lacks is made of its edge.
    pub(super) fn all_of(padded: Size, from: Spot, to: Spot) -> Vec<Self> {
        let mut pieces = Vec::new();
        for level in 0..to.page.mip_levels {
            let [columns, rows] = [0, 1].map(|axis| {
                let along = |spot: Spot| (spot.corner[axis] >> level, i64::from(spot.page.level_size(level)[axis]));
                runs(mipmap::level_size(padded, level)[axis], along(from), along(to))
            });
            for (row, column) in rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column))) {
                pieces.push(Self {
                    level,
                    from: [column.from, row.from, from.slice],
                    to: [column.to, row.to, to.slice],
                    size: [column.length, row.length],
                });
            }
        }
        pieces
    }

    /// On a page of this format.
    pub fn bytes(&self, page: &Page) -> usize {
        self.size[0] as usize * self.size[1] as usize * page.texel_bytes() as usize
    }

    /// Its rows from `top` on, as many as come to about `bytes`, and at least one.
    pub fn band(&self, top: u32, bytes: usize, page: &Page) -> Self {
        let rows = (bytes / (4 * self.size[0] as usize)).max(1).saturating_mul(page.row_height() as usize);
        let lower = |[left, own_top, slice]: [u32; 3]| [left, own_top + top, slice];
        let height = rows.min((self.size[1] - top) as usize) as u32;
        Self { level: self.level, from: lower(self.from), to: lower(self.to), size: [self.size[0], height] }
    }

    /// The bytes of its `source`, from its first texel to its last.
    pub fn bytes_in<'a>(&self, source: &'a Page) -> &'a [u8] {
        let all = self.rows(self.from, source).reduce(|first, row| first.start..row.end);
        &source.pixels[all.unwrap_or_default()]
    }

    /// Copies it in main memory. Each page gives only the shape of the bytes beside it.
    pub fn copy(&self, (source, from): (&Page, &[u8]), (page, to): (&Page, &mut [u8])) {
        for (read, written) in self.rows(self.from, source).zip(self.rows(self.to, page)) {
            to[written].copy_from_slice(&from[read]);
        }
    }

    fn rows(&self, [left, top, slice]: [u32; 3], page: &Page) -> impl Iterator<Item = Range<usize>> + use<> {
        let (start, stride) = (page.level_range(slice, self.level).start, 4 * page.level_size(self.level)[0] as usize);
        let (first, length) = (start + 4 * left as usize, 4 * self.size[0] as usize);
        let rows = top / page.row_height()..(top + self.size[1]) / page.row_height();
        rows.map(move |row| first + row as usize * stride).map(move |start| start..start + length)
    }

    pub(super) fn copy_mask(&self, from: &AlphaMask, to: &mut AlphaMask) {
        if self.level == 0 {
            to.copy_from(from, [self.from[0], self.from[1]], [self.to[0], self.to[1]], self.size);
        }
    }
}

/// Texels that follow each other along one axis, in the source and on the page.
struct Run {
    from: u32,
    to: u32,
    length: u32,
}

/// Each side is given as where the cell starts, and how long its page is.
fn runs(length: u32, (from, source_length): (i64, i64), (to, page_length): (i64, i64)) -> Vec<Run> {
    let (mut runs, mut step, end) = (Vec::<Run>::new(), (-to).max(0), i64::from(length).min(page_length - to));
    while step < end {
        let is_within = (0..source_length).contains(&(from + step));
        let length = if is_within { end.min(source_length - from) - step } else { 1 } as u32;
        let from = (from + step).clamp(0, source_length - 1) as u32;
        match runs.last_mut() {
            Some(last) if last.from + last.length == from => last.length += length,
            _ => runs.push(Run { from, to: (to + step) as u32, length }),
        }
        step += i64::from(length);
    }
    runs
}
