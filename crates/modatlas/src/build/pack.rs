//! Giving each frame its page and its place.

pub(crate) mod packer;
mod page;
pub(crate) mod placement;

use std::collections::BTreeMap;

use foldhash::HashMap;

use self::packer::{Item, pack};
use self::placement::Placement;
use super::groups::{GroupId, GroupRules, Groups};
use super::load::cell::{SectionKey, Stored};
use super::load::section::Section;
use crate::atlas::page::Page;
use crate::atlas::sprite::Sprite;
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::common::path::folder_of;
use crate::common::size::Size;
use crate::format::settings::Output;
use crate::platform::workers;

/// A sprite whose frames have no place yet.
pub(crate) struct Unplaced {
    pub name: Name,
    pub group: GroupId,
    /// The layer that answers for its size.
    pub supplier: LayerId,
    pub sprite: Sprite,
    /// One for each of the sprite's frames, and then for each of its team area's.
    pub cells: Vec<Stored>,
}

#[derive(Default)]
pub(crate) struct PageLayout<'a> {
    /// Still without their pixels.
    pub pages: Vec<Page>,
    pub sprites: BTreeMap<Name, Sprite>,
    pub placements: Vec<Placement<'a>>,
    /// Each placement's sections.
    pub sections: Vec<SectionKey>,
}

impl<'a> PageLayout<'a> {
    /// Places all sprites in one batch.
    pub fn new(mut sprites: Vec<Unplaced>, groups: &'a Groups, max_slices: u32) -> Self {
        workers::sort_by(&mut sprites, |a, b| {
            (a.group, folder_of(&a.name), &a.name).cmp(&(b.group, folder_of(&b.name), &b.name))
        });
        let mut layout = Self::default();
        for members in sprites.chunk_by_mut(|a, b| a.group == b.group) {
            layout.add_group(&groups[members[0].group], members, max_slices);
        }
        layout.sprites = sprites.into_iter().map(|unplaced| (unplaced.name, unplaced.sprite)).collect();
        layout
    }

    /// Places one group's sprites, and writes the places into their frames. An array of more than
    /// `max_slices` continues in another.
    fn add_group(&mut self, rules: &'a GroupRules, sprites: &mut [Unplaced], max_slices: u32) {
        let first = self.placements.len();
        let mut items = Vec::new();
        let mut numbers = HashMap::default();
        let mut placement_of_frame = Vec::new();
        let mut folder = (0, "");
        for (number, unplaced) in (0..).zip(&*sprites) {
            if folder.1 != folder_of(&unplaced.name) {
                folder = (number, folder_of(&unplaced.name));
            }
            for stored in &unplaced.cells {
                let next = self.placements.len();
                // An array's frames keep a slice each, so that a tile's index can count through them.
                let at = if rules.output == Output::Array { next } else { *numbers.entry(stored.cell).or_insert(next) };
                if at == next {
                    items.push(Item { size: rules.padded(stored.cell.size), sprite: number, folder: folder.0 });
                    self.sections
                        .extend(Section::all_of(stored.cell.size, rules).map(|section| (stored.cell, section.number)));
                    self.placements.push(Placement {
                        page: 0,
                        slice: 0,
                        corner: [0, 0],
                        size: stored.cell.size,
                        rules,
                    });
                }
                placement_of_frame.push(at);
            }
        }

        let first_page = self.pages.len() as u32;
        let placements = &mut self.placements[first..];
        if rules.output == Output::Atlas {
            // The borders at the page's edges are packed like any other, and then cropped away.
            let packing = pack(&items, rules.page_size + 2 * rules.border);
            self.pages
                .extend(packing.pages.iter().map(|size| page(rules, size.map(|side| side - 2 * rules.border), 1)));
            for (placement, (page, corner)) in placements.iter_mut().zip(packing.places) {
                (placement.page, placement.corner) = (first_page + page as u32, corner);
            }
        } else {
            let slices = if rules.output == Output::Array { max_slices.max(1) } else { 1 };
            for (number, slices) in (first_page..).zip(placements.chunks_mut(slices as usize)) {
                self.pages.push(page(rules, slices[0].size, slices.len() as u32));
                (0..).zip(slices).for_each(|(slice, placement)| (placement.page, placement.slice) = (number, slice));
            }
        }

        for (frame, at) in
            sprites.iter_mut().flat_map(|unplaced| unplaced.sprite.all_frames_mut()).zip(placement_of_frame)
        {
            let Placement { page, slice, corner: [x, y], size: [width, height], .. } = self.placements[at];
            (frame.page, frame.layer, frame.rect) = (page, slice, [x, y, width, height]);
        }
    }
}

fn page(rules: &GroupRules, [width, height]: Size, slices: u32) -> Page {
    Page {
        width,
        height,
        layers: slices,
        mip_levels: rules.mip_levels.min(width.max(height).ilog2() + 1),
        group: rules.name.clone(),
        filter: rules.filter,
        repeat: rules.repeat,
        output: rules.output,
        pixels: Vec::new(),
        alpha_mask: None,
    }
}
