//! From a finished frame to the cell that goes onto a page.

use std::borrow::Cow;

use super::cell::{Cell, CellStore, Stored};
use super::section::{Section, SectionContent};
use crate::common::digest::hash_content;
use crate::common::size::{Size, area, as_floats, as_pixels};
use crate::pipeline::form::Form;
use crate::pipeline::groups::{BlockRules, GroupRules};
use crate::pipeline::inputs::Inputs;
use crate::pipeline::store::spans;
use crate::pixels::edit::geometry;
use crate::pixels::{Filter, Pixmap, TexelKind, blocks, mipmap, shrink, trim};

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

    /// Fits and trims a frame. Its cell stays on the bench, for [`store`](Self::store).
    pub fn cut(&mut self, frame: &Pixmap, form: Form, rules: &GroupRules) -> Stored {
        let natural_size = frame.size();
        let mut fitted = in_form(frame, form, rules);
        let (mut offset, mut size) = kept_rect(&fitted, form, rules);
        if size[0].max(size[1]) > rules.largest_frame {
            let share = rules.largest_frame as f32 / natural_size[0].max(natural_size[1]) as f32;
            let smaller =
                as_pixels(as_floats(natural_size).map(|side| side * share)).map(|side| side.min(rules.largest_frame));
            fitted = Cow::Owned(geometry::resized(frame, smaller, unless_data(Filter::Linear, rules)));
            (offset, size) = kept_rect(&fitted, form, rules);
        }
        if rules.keeps_hidden {
            self.cell.reshape(size);
            geometry::paste(&fitted, offset.map(|at| -i64::from(at)), &mut self.cell);
        } else {
            trim::copy_visible(&fitted, offset, size, &mut self.cell);
        }
        let cell = Cell { content: hash_content(self.cell.as_bytes()), group: form.group, size };
        Stored { cell, offset, source_size: fitted.size(), natural_size }
    }

    /// Stores the cell that was cut last, unless an equal one is in the store or the cache.
    pub fn store(&mut self, cell: Cell, store: &CellStore, inputs: &Inputs) {
        if cell.is_cached(inputs) || !store.claim(cell) {
            return;
        }
        let rules = &inputs.groups[cell.group];
        let mut levels = self.padded_levels(rules);
        let full_size = if rules.blocks.is_some() { &mut levels[0] } else { &mut self.cell };
        if !rules.keeps_hidden {
            trim::bleed(full_size, &mut self.scratch);
        }
        let encoded: Vec<_> =
            rules.blocks.iter().flat_map(|it| levels.iter().map(|level| blocks::encode(it.format, level))).collect();

        for section in Section::all_of(cell.size, rules) {
            let Section { level, top, size: [width, _], .. } = section;
            let rows = top as usize * width as usize..top as usize * width as usize + area(section.size) as usize;
            let words = match rules.blocks {
                None if level == 0 => Cow::from(&self.cell.texels[rows]),
                None => Cow::from(&levels[level as usize].texels),
                Some(it) if section.content == SectionContent::Blocks => {
                    against_blank(&encoded[level as usize][rows], it).into()
                }
                Some(it) if section.content == SectionContent::Mask => mask(&levels[0], it).into(),
                Some(it) => {
                    let decoded = blocks::decode(it.format, &encoded[0], levels[0].size());
                    vec![blocks::decibels(&levels[0], &decoded).to_bits()].into()
                }
            };
            spans::encode(&words, width as usize, &mut self.scratch);
            store.put(cell, &section, &self.scratch);
        }
    }

    /// Every level with its border, if there are several or they are compressed. All but the first are bled.
    fn padded_levels(&mut self, rules: &GroupRules) -> Vec<Pixmap> {
        if rules.mip_levels == 1 && rules.blocks.is_none() {
            return Vec::new();
        }
        let mut levels = vec![mipmap::padded(&self.cell, rules.border, rules.padded(self.cell.size()))];
        for larger in 0..rules.mip_levels as usize - 1 {
            if rules.kind == TexelKind::Data {
                levels.push(mipmap::halved_data(&levels[larger]));
                continue;
            }
            let mut level = mipmap::halved(&levels[larger], rules.keep_coverage);
            trim::bleed(&mut level, &mut self.scratch);
            levels.push(level);
        }
        levels
    }
}

/// Mixing would take data for colours.
fn unless_data(filter: Filter, rules: &GroupRules) -> Filter {
    if rules.kind == TexelKind::Data { Filter::Nearest } else { filter }
}

fn in_form<'a>(frame: &'a Pixmap, form: Form, rules: &GroupRules) -> Cow<'a, Pixmap> {
    let unreduced = form.forced_size.unwrap_or(frame.size());
    let size = form.resolution.of(unreduced);
    let is_reduced = size != unreduced && (0..2).all(|axis| size[axis] <= frame.size()[axis]);
    Cow::Owned(match form.resolution.keeps_colors {
        _ if size == frame.size() => return Cow::Borrowed(frame),
        true => geometry::resized(frame, size, Filter::Nearest),
        false if is_reduced => shrink::averaged(frame, size),
        false => geometry::resized(frame, size, unless_data(rules.filter, rules)),
    })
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

fn against_blank(words: &[u32], rules: BlockRules) -> Vec<u32> {
    words.iter().zip(blocks::blank(rules.format).into_iter().cycle()).map(|(word, blank)| word ^ blank).collect()
}

fn mask(image: &Pixmap, rules: BlockRules) -> Vec<u32> {
    let (threshold, across) = (u32::from(rules.alpha_mask.unwrap_or(0)), image.width() as usize / 4);
    let mut words = vec![0; image.texels.len() / 16];
    for y in 0..image.height() {
        for (word, texels) in words[y as usize / 4 * across..].iter_mut().zip(image.row(y).as_chunks::<4>().0) {
            let bits = (0..4).fold(0, |bits, x| bits | u32::from(texels[x] >> 24 > threshold) << x);
            *word |= bits << (y % 4 * 4);
        }
    }
    words
}
