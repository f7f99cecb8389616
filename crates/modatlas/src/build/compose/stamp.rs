//! Drawing one section of one cell.

use super::band::Band;
use crate::build::load::section::Section;
use crate::build::pack::placement::Placement;
use crate::build::store::{Piece, spans};
use crate::common::size::Size;
use crate::pixels::mipmap;

#[derive(Clone)]
pub(super) struct Stamp {
    piece: Piece,
    pub cell_height: u32,
    pub level: u32,
    size: Size,
    corner: [i64; 2],
    /// The rectangle to fill. Outside the level itself, its edge texels repeat.
    pub from: [i64; 2],
    pub to: [i64; 2],
}

impl Stamp {
    /// Those of one cell, whose sections it takes from `pieces`.
    pub fn all_of(placement: &Placement, pieces: impl Iterator<Item = Piece>) -> impl Iterator<Item = Stamp> {
        let (padded, corner) = (placement.rules.padded(placement.size), placement.corner.map(i64::from));
        let outer = corner.map(|at| at - i64::from(placement.rules.border));
        Section::all_of(placement.size, placement.rules).zip(pieces).map(
            move |(Section { level, top, size, .. }, piece)| {
                let mut from = outer.map(|at| at >> level);
                let mut to = [0, 1].map(|axis| from[axis] + i64::from(mipmap::level_size(padded, level)[axis]));
                let corner = if level == 0 { [corner[0], corner[1] + i64::from(top)] } else { from };
                if top > 0 {
                    from[1] = corner[1];
                }
                if level == 0 && top + size[1] < placement.size[1] {
                    to[1] = corner[1] + i64::from(size[1]);
                }
                Stamp { piece, cell_height: placement.size[1], level, size, corner, from, to }
            },
        )
    }

    /// The band is still blank here, so blank texels are left out.
    pub fn draw(&self, band: &mut Band) {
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
