//! From a finished frame to the cell that goes onto a page.

use serde::Serialize;

use super::section::Section;
use crate::build::groups::{Form, GroupId, GroupRules};
use crate::build::store::{Store, spans};
use crate::common::digest::hash_content;
use crate::common::size::{Size, area, as_floats, as_pixels};
use crate::pixels::edit::geometry;
use crate::pixels::{Filter, Pixmap, mipmap, trim};

/// Stands for a cell. Its shape is not left to the hash, so that no crafted image can be taken
/// for one of another size.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Cell {
    content: [u8; 16],
    group: GroupId,
    pub size: Size,
}

/// A cell, and the number of one of its sections.
pub(crate) type SectionKey = (Cell, u32);
pub(crate) type CellStore = Store<SectionKey>;

/// Where a frame's pixels are kept, and how they lie in the untrimmed frame.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Stored {
    pub cell: Cell,
    pub offset: [u32; 2],
    pub source_size: Size,
    /// The frame's size before it was fitted to an array or to the device.
    pub natural_size: Size,
}

/// A thread's reused memory.
#[derive(Default)]
pub(crate) struct Workbench {
    cell: Pixmap,
    scratch: Vec<u32>,
}

impl Workbench {
    pub fn release_excess(&mut self, allowed: usize) {
        self.cell.release_excess(allowed);
        self.scratch.clear();
        self.scratch.shrink_to(allowed);
    }

    /// Fits and trims a frame, and stores its cell unless an equal one is there.
    pub fn store(&mut self, frame: &Pixmap, form: Form, rules: &GroupRules, store: &CellStore) -> Stored {
        let natural_size = frame.size();
        let mut fitted = form
            .forced_size
            .filter(|size| *size != natural_size)
            .map(|size| geometry::resized(frame, size, rules.filter));
        let measure = |frame: &Pixmap| kept_rect(frame, form, rules);
        let (mut offset, mut size) = measure(fitted.as_ref().unwrap_or(frame));
        if size[0].max(size[1]) > rules.largest_frame {
            let share = rules.largest_frame as f32 / natural_size[0].max(natural_size[1]) as f32;
            let smaller =
                as_pixels(as_floats(natural_size).map(|side| side * share)).map(|side| side.min(rules.largest_frame));
            (offset, size) = measure(fitted.insert(geometry::resized(frame, smaller, Filter::Linear)));
        }
        let frame = fitted.as_ref().unwrap_or(frame);

        trim::copy_visible(frame, offset, size, &mut self.cell);
        let cell = Cell { content: hash_content(self.cell.as_bytes()), group: form.group, size };
        if store.claim((cell, 0)) {
            let smaller = self.smaller_levels(rules);
            trim::bleed(&mut self.cell, &mut self.scratch);
            for section in Section::all_of(size, rules) {
                let level = if section.level == 0 { &self.cell } else { &smaller[section.level as usize - 1] };
                let texels =
                    &level.texels[section.top as usize * section.size[0] as usize..][..area(section.size) as usize];
                spans::encode(texels, section.size[0] as usize, &mut self.scratch);
                store.put((cell, section.number), section.class, bytemuck::cast_slice(&self.scratch));
            }
        }
        Stored { cell, offset, source_size: frame.size(), natural_size }
    }

    fn smaller_levels(&mut self, rules: &GroupRules) -> Vec<Pixmap> {
        let mut levels: Vec<Pixmap> = Vec::new();
        for _ in 1..rules.mip_levels {
            let mut level = match levels.last() {
                Some(larger) => mipmap::halved(larger, rules.keep_coverage),
                None => mipmap::halved(
                    &mipmap::padded(&self.cell, rules.border, rules.padded(self.cell.size())),
                    rules.keep_coverage,
                ),
            };
            trim::bleed(&mut level, &mut self.scratch);
            levels.push(level);
        }
        levels
    }
}

/// The offset and size of what trimming leaves.
fn kept_rect(frame: &Pixmap, form: Form, rules: &GroupRules) -> ([u32; 2], Size) {
    if !form.trim {
        return ([0, 0], frame.size());
    }
    // A whole texel at the smallest level, so that every level keeps its edge's fade.
    let ([left, top], [width, height]) = trim::visible_rect(frame, rules.alignment);
    let [before, above] = [left, top].map(|start| if form.on_grid { start % rules.alignment } else { 0 });
    ([left - before, top - above], [width + before, height + above])
}

impl Stored {
    /// The untrimmed frame again.
    pub fn restore(&self, rules: &GroupRules, store: &CellStore) -> Option<Pixmap> {
        let mut frame = Pixmap::new(self.source_size[0], self.source_size[1]);
        for section in Section::all_of(self.cell.size, rules).filter(|section| section.level == 0) {
            store.read((self.cell, section.number), |bytes| {
                for (y, span) in
                    (self.offset[1] + section.top..).zip(spans::decode(bytemuck::cast_slice(bytes), section.size[1]))
                {
                    frame.row_mut(y)[self.offset[0] as usize + span.start..][..span.texels.len()]
                        .copy_from_slice(span.texels);
                }
            })?;
        }
        Some(frame)
    }
}
