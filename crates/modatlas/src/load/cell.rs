//! From a finished frame to the cell that goes onto a page.

use std::ops::Range;

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::digest::Digest;
use crate::options::GroupRules;
use crate::pixels::{Pixmap, Size, geometry, mipmap, trim};
use crate::plan::sprite::{as_floats, as_pixels};
use crate::settings::Filter;
use crate::store::{Class, Store};

/// How a frame is to be stored. One frame can be wanted in several forms.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct Form {
    pub group: u32,
    pub trim: bool,
    /// The size of every layer of an array.
    pub forced_size: Option<Size>,
}

/// Where a frame's pixels are kept, and how they lie in the untrimmed frame.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Stored {
    pub cell: Digest,
    pub size: Size,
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

impl GroupRules {
    /// A cell's size with its alignment, and without its border.
    pub fn aligned(&self, size: Size) -> Size {
        size.map(|side| side.next_multiple_of(self.alignment))
    }

    /// The parts in which a cell is stored, each with its rows. A tall cell is cut into strips, or
    /// the page's first row of cells would be in memory twice before any of it was freed.
    pub fn strips(&self, cell: Digest, height: u32) -> impl ExactSizeIterator<Item = (Digest, Range<u32>)> + use<> {
        const TALL: u32 = 384;
        const STRIP: u32 = 128;
        let rows = if height > TALL && self.mip_levels == 1 { STRIP } else { height };
        (0..height).step_by(rows as usize).map(move |top| (cell.wrapping_add(top.into()), top..height.min(top + rows)))
    }

    /// A cell's size with all that is around it.
    pub fn padded(&self, size: Size) -> Size {
        self.aligned(size).map(|side| side + 2 * self.border)
    }
}

impl Workbench {
    pub fn release_excess(&mut self, allowed: usize) {
        self.cell.release_excess(allowed);
    }

    /// Stores the full-size cell without its border, and then each smaller level with its own.
    pub fn store(&mut self, frame: &Pixmap, form: Form, rules: &GroupRules, store: &Store) -> Stored {
        let natural_size = frame.size();
        let mut fitted = form
            .forced_size
            .filter(|size| *size != natural_size)
            .map(|size| geometry::resized(frame, size, rules.filter));
        // A whole texel at the smallest level, so that every level keeps its edge's fade.
        let mut measure = |frame: &Pixmap| {
            if form.trim {
                trim::visible_rect(frame, rules.alignment, &mut self.scratch)
            } else {
                ([0, 0], frame.size())
            }
        };
        let (mut offset, mut size) = measure(fitted.as_ref().unwrap_or(frame));
        if size[0].max(size[1]) > rules.largest_frame {
            let share = rules.largest_frame as f32 / natural_size[0].max(natural_size[1]) as f32;
            let smaller =
                as_pixels(as_floats(natural_size).map(|side| side * share)).map(|side| side.min(rules.largest_frame));
            (offset, size) = measure(fitted.insert(geometry::resized(frame, smaller, Filter::Linear)));
        }
        let frame = fitted.as_ref().unwrap_or(frame);

        trim::copy_visible(frame, offset, size, &mut self.cell);
        let cell = xxh3_128_with_seed(self.cell.as_bytes(), u64::from(form.group) << 32 | u64::from(size[0]));
        if store.claim(cell) {
            let smaller = self.smaller_levels(rules);
            trim::bleed(&mut self.cell, &mut self.scratch);
            self.cell.texels.extend(smaller);
            let (strips, bytes) = (rules.strips(cell, size[1]), self.cell.as_bytes());
            if strips.len() == 1 {
                store.put(cell, Class::of_height(size[1]), bytes);
            } else {
                let row_bytes = size[0] as usize * 4;
                for (number, (strip, rows)) in strips.enumerate() {
                    store.put(
                        strip,
                        Class::of_strip(number),
                        &bytes[rows.start as usize * row_bytes..rows.end as usize * row_bytes],
                    );
                }
            }
        }
        Stored { cell, size, offset, source_size: frame.size(), natural_size }
    }

    fn smaller_levels(&mut self, rules: &GroupRules) -> Vec<u32> {
        let mut texels = Vec::new();
        if rules.mip_levels > 1 {
            let mut level = mipmap::padded(&self.cell, rules.border, rules.padded(self.cell.size()));
            for _ in 1..rules.mip_levels {
                level = mipmap::halved(&level);
                trim::bleed(&mut level, &mut self.scratch);
                texels.extend(&level.texels);
            }
        }
        texels
    }
}

impl Stored {
    /// The untrimmed frame again.
    pub fn restore(&self, rules: &GroupRules, store: &Store) -> Option<Pixmap> {
        let [width, height] = self.size;
        let mut bytes = Vec::new();
        for (strip, rows) in rules.strips(self.cell, height) {
            store.read(strip, |stored| bytes.extend_from_slice(&stored[..width as usize * rows.len() * 4]))?;
        }
        let cell = Pixmap::from_rgba(width, height, &bytes)?;
        Some(geometry::window(&cell, self.offset.map(|offset| -i64::from(offset)), self.source_size))
    }
}
