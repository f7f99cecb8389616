//! Drawing one section of one cell.

use std::ops::Range;
use std::sync::Mutex;

use super::band::{Band, Surface};
use crate::cache::chunk::Chunk;
use crate::common::size::Size;
use crate::pipeline::groups::GroupRules;
use crate::pipeline::load::cell::{Lost, SectionKey};
use crate::pipeline::load::section::{Section, SectionContent};
use crate::pipeline::pack::placement::Placement;
use crate::pipeline::store::spans::{self, RowSpan};
use crate::pixels::mipmap;
use crate::platform::workers::lock;

pub(super) struct Blit {
    pub key: SectionKey,
    pub chunk: Chunk,
    /// Those that it lies on.
    pub bands: Range<usize>,
    is_mask: bool,
    pub cell_height: u32,
    pub surface: Surface,
    size: Size,
    corner: [i64; 2],
    /// The rectangle to fill. Outside the level itself, its edge texels repeat.
    pub from: [i64; 2],
    pub to: [i64; 2],
}

impl Blit {
    /// Those of one cell.
    pub fn all_of(
        placement: &Placement,
        rules: &GroupRules,
        chunk_of: impl Fn(SectionKey) -> Option<Chunk>,
    ) -> impl Iterator<Item = Result<Blit, Lost>> {
        let (cell, corner) = (placement.cell, placement.corner.map(i64::from));
        let (padded, outer) = (rules.padded(cell.size), corner.map(|at| at - i64::from(rules.border)));
        Section::all_of(cell.size, rules).filter(|section| section.content != SectionContent::Decibels).map(
            move |section| {
                let chunk = chunk_of((cell, section.number)).ok_or(Lost)?;
                let Section { content, plane, level, top, size, .. } = section;
                let mut from = outer.map(|at| at >> level);
                let mut to = [0, 1].map(|axis| from[axis] + i64::from(mipmap::level_size(padded, level)[axis]));
                let corner = match content {
                    SectionContent::Texels if level == 0 => [corner[0], corner[1] + i64::from(top)],
                    SectionContent::Texels => from,
                    _ => [from[0], from[1] / 4 + i64::from(top)],
                };
                if top > 0 || content != SectionContent::Texels {
                    from[1] = corner[1];
                }
                if (level == 0 && top + size[1] < cell.size[1]) || content != SectionContent::Texels {
                    to[1] = corner[1] + i64::from(size[1]);
                }
                let is_mask = content == SectionContent::Mask;
                Ok(Blit {
                    key: (cell, section.number),
                    chunk,
                    bands: 0..0,
                    is_mask,
                    cell_height: cell.size[1],
                    surface: Surface { page: placement.page, plane, slice: placement.slice, level },
                    size,
                    corner,
                    from,
                    to,
                })
            },
        )
    }

    /// Draws it onto its `bands`. From the cache, it passes through `buffer`.
    pub fn draw(&self, bands: &[Mutex<Band>], buffer: &mut Vec<u32>) -> Result<(), Lost> {
        let mut spans = spans::decode(self.chunk.words(buffer).ok_or(Lost)?, self.size[1]);
        let (mut number, mut span) = (0, spans.next().ok_or(Lost)?);
        for band in bands {
            let band = &mut *lock(band);
            for y in self.from[1].max(band.top.into())..self.to[1].min(band.bottom().into()) {
                while number < y - self.corner[1]
                    && let Some(next) = spans.next()
                {
                    (number, span) = (number + 1, next);
                }
                self.draw_row(&span, y as u32, band);
            }
            band.blits_left -= 1;
            if band.blits_left == 0 {
                band.finish();
            }
        }
        Ok(())
    }

    /// The band is still blank here, so blank texels are left out.
    #[inline(always)]
    fn draw_row(&self, span: &RowSpan, y: u32, band: &mut Band) {
        let (width, band_width) = (self.size[0] as usize, band.width as usize);
        let column = |x: i64| x.clamp(0, band_width as i64) as usize;
        let [start, left, right, end] =
            [self.from[0], self.corner[0], self.corner[0] + width as i64, self.to[0]].map(column);
        if self.is_mask {
            return band.mask_blocks(left + 4 * span.start, y, span.texels);
        }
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
