//! Giving each frame its page and its place.

pub(crate) mod packer;
mod page;
pub(crate) mod placement;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use self::packer::{Item, pack_async};
use self::placement::Placement;
use super::groups::{GroupId, GroupRules, Groups};
use super::inputs::Inputs;
use super::load::cell::{Cell, Stored};
use super::options::BuildOptions;
use super::slices::SliceNumbers;
use crate::atlas::page::Page;
use crate::atlas::sprite::Sprite;
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::common::path::folder_of;
use crate::common::size::Size;
use crate::format::settings::Output;
use crate::platform::pace::{pause, pause_before_pass};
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

/// What lies where.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct PageLayout {
    /// Each one's group, size and number of slices.
    pub pages: Vec<(GroupId, Size, u32)>,
    pub placements: Vec<Placement>,
    pub slice_numbers: SliceNumbers,
    /// The groups whose earlier numbers don't hold.
    pub renumbered: Vec<String>,
    /// Of the arrays' slices that hold nothing.
    pub blank_bytes: u64,
}

impl PageLayout {
    /// Places all sprites in one batch, and writes the places into their frames.
    pub async fn new(sprites: &mut [Unplaced], inputs: &Inputs) -> Self {
        let mut sprites: Vec<_> = sprites.iter_mut().map(|sprite| (folder_of(&sprite.name).len(), sprite)).collect();
        fn rank<'a>((folder, sprite): &'a (usize, &mut Unplaced)) -> (GroupId, (&'a str, &'a str)) {
            (sprite.group, sprite.name.split_at(*folder))
        }
        workers::sort_by(&mut sprites, |a, b| rank(a).cmp(&rank(b))).await;
        let mut sprites: Vec<_> = sprites.into_iter().map(|(_, sprite)| sprite).collect();
        let mut layout = Self { slice_numbers: inputs.slice_numbers.clone(), ..Self::default() };
        for members in sprites.chunk_by_mut(|a, b| a.group == b.group) {
            let rules = &inputs.groups[members[0].group];
            let placement_of_frame = match rules.output {
                Output::Array => layout.add_array(rules, members, &inputs.options),
                _ => layout.add_group(rules, members).await,
            };
            pause_before_pass(placement_of_frame.len()).await;
            let frames = members.iter_mut().flat_map(|unplaced| unplaced.sprite.all_frames_mut());
            for (frame, at) in frames.zip(placement_of_frame) {
                let Placement { page, slice, corner: [x, y], cell: Cell { size: [width, height], .. } } =
                    layout.placements[at];
                (frame.page, frame.layer, frame.rect) = (page, slice, [x, y, width, height]);
            }
        }
        layout
    }

    /// Still without their pixels.
    pub fn pages(&self, groups: &Groups) -> Vec<Page> {
        self.pages.iter().map(|&(group, size, slices)| blank_page(&groups[group], size, slices)).collect()
    }

    pub fn bytes(&self, groups: &Groups) -> u64 {
        self.pages(groups).iter().map(Page::bytes).sum()
    }

    /// Returns each frame's placement. Each has a slice of its own, so that a tile's index can count through them. An
    /// array that is too long for the device continues in another.
    fn add_array(&mut self, rules: &GroupRules, sprites: &[&mut Unplaced], options: &BuildOptions) -> Vec<usize> {
        let is_padded = |count: u32| options.pad_arrays && (count == 1 || count.is_multiple_of(6));
        let most = options.max_array_layers.saturating_sub(is_padded(options.max_array_layers).into()).max(1);
        let lengths = sprites.iter().map(|unplaced| (&unplaced.name, unplaced.cells.len() as u32));
        let numbering = self.slice_numbers.assign(&rules.name, lengths, most);
        self.renumbered.extend(numbering.has_started_afresh.then(|| rules.name.clone()));
        let (first_page, Cell { group, size, .. }) = (self.pages.len() as u32, sprites[0].cells[0].cell);
        let first_placement = self.placements.len();
        let counts = (0..numbering.count).step_by(most as usize).map(|start| most.min(numbering.count - start));
        self.pages.extend(counts.map(|count| (group, size, count + u32::from(is_padded(count)))));
        let mut placement_of_frame = Vec::new();
        for Unplaced { name, cells, .. } in sprites.iter().map(|unplaced| &**unplaced) {
            placement_of_frame.extend((self.placements.len()..).take(cells.len()));
            self.placements.extend(numbering.slices_of(name, cells.len()).map(|(number, frame)| Placement {
                page: first_page + number / most,
                slice: number % most,
                corner: [0, 0],
                cell: cells[frame].cell,
            }));
        }
        let blank_slices = numbering.count - (self.placements.len() - first_placement) as u32;
        self.blank_bytes += u64::from(blank_slices) * blank_page(rules, size, 1).bytes();
        placement_of_frame
    }

    /// The same for any other group.
    async fn add_group(&mut self, rules: &GroupRules, sprites: &[&mut Unplaced]) -> Vec<usize> {
        let (group, first) = (sprites[0].group, self.placements.len());
        let mut items = Vec::new();
        let mut numbers = HashMap::with_capacity_and_hasher(sprites.len(), <_>::default());
        let mut placement_of_frame = Vec::new();
        let mut folder = (0, "");
        for (number, unplaced) in (0..).zip(sprites) {
            pause().await;
            if folder.1 != folder_of(&unplaced.name) {
                folder = (number, folder_of(&unplaced.name));
            }
            for stored in &unplaced.cells {
                let next = self.placements.len();
                let at = *numbers.entry(stored.cell).or_insert(next);
                if at == next {
                    items.push(Item { size: rules.padded(stored.cell.size), sprite: number, folder: folder.0 });
                    self.placements.push(Placement { page: 0, slice: 0, corner: [0, 0], cell: stored.cell });
                }
                placement_of_frame.push(at);
            }
        }

        let first_page = self.pages.len() as u32;
        let placements = &mut self.placements[first..];
        if rules.output == Output::Atlas {
            // The borders at the page's edges are packed like any other, and then cropped away.
            let cropped = rules.cropped_border();
            let packing = pack_async(&items, rules.page_size + 2 * cropped).await;
            self.pages.extend(packing.pages.iter().map(|size| (group, size.map(|side| side - 2 * cropped), 1)));
            for (placement, (page, corner)) in placements.iter_mut().zip(packing.places) {
                (placement.page, placement.corner) =
                    (first_page + page as u32, corner.map(|at| at + rules.border - cropped));
            }
        } else {
            for (number, placement) in (first_page..).zip(placements) {
                self.pages.push((group, placement.cell.size, 1));
                placement.page = number;
            }
        }
        placement_of_frame
    }
}

/// With its twins.
pub(crate) fn blank_page(rules: &GroupRules, [width, height]: Size, slices: u32) -> Page {
    let mut planes = rules.planes().map(|plane| Page {
        width,
        height,
        layers: slices,
        mip_levels: rules.mip_levels.min(width.max(height).ilog2() + 1),
        group: rules.name.clone(),
        kind: plane.kind,
        filter: rules.filter,
        repeat: rules.repeat,
        output: rules.output,
        compression: plane.blocks.map(|blocks| blocks.format),
        pixels: Vec::new(),
        maps: Vec::new(),
        alpha_mask: None,
    });
    let page = planes.next().expect("the first plane is the colour");
    Page { maps: rules.maps.iter().map(|map| map.name.clone()).zip(planes).collect(), ..page }
}
