//! Drawing one section of one cell.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::band::Band;
use super::spares::Spares;
use crate::cache::chunk::Chunk;
use crate::common::size::Size;
use crate::pipeline::groups::GroupRules;
use crate::pipeline::load::cell::{Lost, SectionKey};
use crate::pipeline::load::section::{Section, SectionContent};
use crate::pipeline::pack::placement::Placement;
use crate::pipeline::store::spans;
use crate::pixels::mipmap;

pub(super) struct Blit {
    pub key: SectionKey,
    pub chunk: Chunk,
    /// From the cache: read for the first band that it lies on, and given back after the last.
    read: OnceLock<Option<Vec<u32>>>,
    is_mask: bool,
    pub cell_height: u32,
    pub plane: u32,
    pub level: u32,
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
                    read: OnceLock::new(),
                    is_mask,
                    cell_height: cell.size[1],
                    plane,
                    level,
                    size,
                    corner,
                    from,
                    to,
                })
            },
        )
    }

    fn words(&self, spares: &Spares) -> Result<&[u32], Lost> {
        match &self.chunk {
            Chunk::New(piece) => Ok(bytemuck::cast_slice(piece.bytes())),
            cached => {
                let read = || cached.words_in(|length| spares.take(length)).map(Cow::into_owned);
                self.read.get_or_init(read).as_deref().ok_or(Lost)
            }
        }
    }

    /// What it has read from the cache.
    pub fn into_buffer(self) -> Option<Vec<u32>> {
        self.read.into_inner()?
    }

    /// The band is still blank here, so blank texels are left out.
    pub fn draw(&self, band: &mut Band, spares: &Spares) -> Result<(), Lost> {
        let (width, band_width) = (self.size[0] as usize, band.width as usize);
        let column = |x: i64| x.clamp(0, band_width as i64) as usize;
        let [start, left, right, end] =
            [self.from[0], self.corner[0], self.corner[0] + width as i64, self.to[0]].map(column);
        let mut spans = (0..).zip(spans::decode(self.words(spares)?, self.size[1])).peekable();
        for y in self.from[1].max(band.top.into())..self.to[1].min(band.bottom().into()) {
            let wanted = (y - self.corner[1]).min(i64::from(self.size[1]) - 1);
            while spans.next_if(|(number, _)| *number < wanted).is_some() {}
            let Some((_, span)) = spans.peek() else { break };
            if self.is_mask {
                band.mask_blocks(left + 4 * span.start, y as u32, span.texels);
                continue;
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
        Ok(())
    }
}
