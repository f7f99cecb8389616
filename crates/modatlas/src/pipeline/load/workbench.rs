//! From a finished frame to the cell that goes onto a page.

use std::borrow::Cow;
use std::sync::Arc;

use super::cell::{Cell, CellStore, Stored};
use super::section::{Section, SectionContent};
use crate::common::digest::hash_content;
use crate::common::size::{Size, area, as_floats, as_pixels};
use crate::pipeline::form::Form;
use crate::pipeline::groups::{BlockRules, GroupRules, Plane};
use crate::pipeline::inputs::Inputs;
use crate::pipeline::store::spans;
use crate::pixels::edit::{geometry, plain};
use crate::pixels::{Filter, Pixmap, TexelKind, blocks, mipmap, shrink, trim};
use crate::platform::pace::{pause_at, pause_before};

/// A thread's reused memory.
#[derive(Default)]
pub(crate) struct Workbench {
    /// Of the cell: its colour, and then its maps.
    planes: Vec<Pixmap>,
    scratch: Vec<u32>,
}

impl Workbench {
    pub fn release_excess(&mut self, allowed: usize) {
        self.planes.iter_mut().for_each(|plane| plane.release_excess(allowed));
        self.scratch.clear();
        self.scratch.shrink_to(allowed);
    }

    /// Fits and trims a frame with its `maps`, which are the group's or none. Its cell stays on the bench, for
    /// [`store`](Self::store).
    pub async fn cut(&mut self, frame: &Pixmap, maps: &[Arc<Pixmap>], form: Form, rules: &GroupRules) -> Stored {
        let natural_size = frame.size();
        let pictures = || [frame].into_iter().chain(maps.iter().map(|map| &**map)).zip(rules.planes());
        let mut fitted: Vec<_> =
            pictures().map(|(it, plane)| in_form(it, natural_size, plane.kind, form, rules)).collect();
        pause_before(area(natural_size) / 2).await;
        let (mut offset, mut size) = kept_rect(&fitted, form, rules);
        if size[0].max(size[1]) > rules.largest_frame {
            let share = rules.largest_frame as f32 / natural_size[0].max(natural_size[1]) as f32;
            let smaller =
                as_pixels(as_floats(natural_size).map(|side| side * share)).map(|side| side.min(rules.largest_frame));
            let to_fit = |(it, plane): (&Pixmap, Plane)| match rules.kind {
                TexelKind::Color => reduced(it, smaller, plane.kind),
                _ => geometry::resized(it, smaller, Filter::Nearest),
            };
            fitted = pictures().map(to_fit).map(Cow::Owned).collect();
            (offset, size) = kept_rect(&fitted, form, rules);
        }
        self.planes.resize_with(1 + rules.maps.len(), Pixmap::default);
        let mut content = None;
        for (number, (cell, plane)) in self.planes.iter_mut().zip(rules.planes()).enumerate() {
            match fitted.get(number) {
                Some(picture) if plane.keeps_hidden => {
                    cell.reshape(size);
                    geometry::paste(picture, offset.map(|at| -i64::from(at)), cell);
                }
                Some(picture) => trim::copy_visible(picture, offset, size, cell).await,
                None => *cell = Pixmap::new(size[0], size[1]),
            }
            if number > 0 && plane.kind == TexelKind::Normal {
                plain::fill_normals(cell);
            }
            if number < fitted.len() {
                pause_before(area(size) / 2).await;
                let own = hash_content(cell.as_bytes());
                content = Some(content.map_or(own, |so_far| hash_content([so_far, own].as_flattened())));
            }
        }
        let cell = Cell { content: content.unwrap_or_default(), group: form.group, size };
        Stored { cell, offset, source_size: fitted[0].size(), natural_size }
    }

    /// Stores the cell that was cut last, unless an equal one is in the store or the cache.
    pub async fn store(&mut self, cell: Cell, store: &CellStore, inputs: &Inputs) {
        if cell.is_cached(inputs) || !store.claim(cell) {
            return;
        }
        let (rules, scratch) = (&inputs.groups[cell.group], &mut self.scratch);
        let mut sections = Section::all_of(cell.size, rules).peekable();
        for (number, (picture, plane)) in (0..).zip(self.planes.iter_mut().zip(rules.planes())) {
            let mut levels = padded_levels(picture, plane, rules, scratch).await;
            if !plane.keeps_hidden {
                trim::bleed(if plane.blocks.is_some() { &mut levels[0] } else { picture }, scratch).await;
            }
            let mut encoded = Vec::new();
            for (it, level) in plane.blocks.iter().flat_map(|it| levels.iter().map(move |level| (it, level))) {
                encoded.push(blocks::encode(it.format, level).await);
            }

            while let Some(section) = sections.next_if(|section| section.plane == number) {
                let Section { level, top, size: [width, _], .. } = section;
                pause_at(&(top..top + section.size[1])).await;
                let rows = top as usize * width as usize..top as usize * width as usize + area(section.size) as usize;
                let words = match plane.blocks {
                    None if level == 0 => Cow::from(&picture.texels[rows]),
                    None => Cow::from(&levels[level as usize].texels),
                    Some(it) if section.content == SectionContent::Blocks => {
                        against_blank(&encoded[level as usize][rows], it).into()
                    }
                    Some(it) if section.content == SectionContent::Mask => mask(&levels[0], it).into(),
                    Some(it) => {
                        let decoded = blocks::decode(it.format, &encoded[0], levels[0].size());
                        vec![blocks::decibels(picture, &decoded, rules.border).to_bits()].into()
                    }
                };
                spans::encode(&words, width as usize, scratch);
                store.put(cell, &section, scratch);
            }
        }
    }
}

/// Every level with its border, if there are several or they are compressed. All but the first are bled.
async fn padded_levels(picture: &Pixmap, plane: Plane, rules: &GroupRules, scratch: &mut Vec<u32>) -> Vec<Pixmap> {
    if rules.mip_levels == 1 && plane.blocks.is_none() {
        return Vec::new();
    }
    let mut levels = vec![mipmap::padded(picture, rules.border, rules.padded(picture.size()))];
    for larger in 0..rules.mip_levels as usize - 1 {
        if plane.kind != TexelKind::Color {
            levels.push(mipmap::halved_data(&levels[larger]));
            continue;
        }
        let mut level = mipmap::halved(&levels[larger], rules.keep_coverage);
        trim::bleed(&mut level, scratch).await;
        levels.push(level);
    }
    levels
}

/// A group of data keeps its numbers, which may be a table's.
fn unless_data(filter: Filter, rules: &GroupRules) -> Filter {
    if rules.kind == TexelKind::Color { filter } else { Filter::Nearest }
}

fn resized(picture: &Pixmap, size: Size, filter: Filter, kind: TexelKind) -> Pixmap {
    if kind == TexelKind::Color {
        geometry::resized(picture, size, filter)
    } else {
        plain::resized(picture, size, filter, kind)
    }
}

/// By averages, unless it is a map that is smaller still.
fn reduced(picture: &Pixmap, size: Size, kind: TexelKind) -> Pixmap {
    if kind == TexelKind::Color && (0..2).all(|axis| size[axis] <= picture.size()[axis]) {
        shrink::averaged(picture, size)
    } else {
        resized(picture, size, Filter::Linear, kind)
    }
}

/// One of the pictures of a frame whose colour has the `natural` size.
fn in_form<'a>(picture: &'a Pixmap, natural: Size, kind: TexelKind, form: Form, rules: &GroupRules) -> Cow<'a, Pixmap> {
    let unreduced = form.forced_size.unwrap_or(natural);
    let size = form.resolution.of(unreduced);
    let is_reduced = size != unreduced && (0..2).all(|axis| size[axis] <= picture.size()[axis]);
    Cow::Owned(match form.resolution.keeps_colors {
        _ if size == picture.size() => return Cow::Borrowed(picture),
        true => geometry::resized(picture, size, Filter::Nearest),
        false if is_reduced => reduced(picture, size, kind),
        false => resized(picture, size, unless_data(rules.filter, rules), kind),
    })
}

/// The offset and size of what trimming leaves: what shows of the colour, and of a glow around it.
fn kept_rect(pictures: &[Cow<Pixmap>], form: Form, rules: &GroupRules) -> ([u32; 2], Size) {
    if !form.trim {
        return ([0, 0], pictures[0].size());
    }
    let mut shown = Cow::Borrowed(&*pictures[0]);
    for (map, _) in pictures.iter().zip(rules.planes()).skip(1).filter(|(_, plane)| plane.kind == TexelKind::Color) {
        let lit = |&texel: &u32| if texel << 8 == 0 { 0 } else { texel };
        shown.to_mut().texels.iter_mut().zip(&map.texels).for_each(|(texel, map)| *texel |= lit(map));
    }
    // A whole texel at the smallest level, so that every level keeps its edge's fade.
    let ([left, top], [width, height]) = trim::visible_rect(&shown, rules.alignment);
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
