//! The settings' groups, as one build applies them.

use std::collections::BTreeSet;
use std::ops;

use foldhash::HashMap;
use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use super::options::BuildOptions;
use crate::common::digest::{Digest, Digester};
use crate::common::glob::{Globs, literal_prefix};
use crate::common::name::{Name, normalize};
use crate::common::size::{Size, area};
use crate::format::settings::{DEFAULT_GROUP, Group, Output, Settings};
use crate::pixels::blocks::{self, Compression};
use crate::pixels::{Filter, TexelKind};

/// The longest side of a page when no device says more.
const UNKNOWN_DEVICE_LIMIT: u32 = 8192;
/// Larger textures exist on some devices, but one would be 4 GiB.
const LARGEST_TEXTURE: u32 = 16_384;

index_vec::define_index_type! {
    #[derive(Serialize, Deserialize)]
    pub(crate) struct GroupId = u32;
}

/// One of a definition's `maps`, as a page knows it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct NamedMap {
    pub name: Name,
    pub kind: TexelKind,
}

/// A group's sprites that have just these maps. They are a group of their own, so that no other pays for twin pages.
pub(crate) type Subgroup = (GroupId, Vec<NamedMap>);

/// A group with nothing left to default.
#[derive(Clone, Serialize)]
pub(crate) struct GroupRules {
    pub name: String,
    #[serde(skip)]
    members: Globs,
    pub output: Output,
    pub kind: TexelKind,
    pub filter: Filter,
    pub trim: bool,
    pub mip_levels: u32,
    pub keep_coverage: bool,
    pub repeat: bool,
    /// Cells start and end on multiples of this, so that no mip level mixes two.
    pub alignment: u32,
    /// At full size. A multiple of the alignment, as the next two are.
    pub border: u32,
    pub page_size: u32,
    pub largest_frame: u32,
    pub may_reduce: bool,
    pub is_on_demand: bool,
    /// Whether the texels under alpha 0 keep their colours.
    pub keeps_hidden: bool,
    pub blocks: Option<BlockRules>,
    /// Each page has a twin for each of these. Sorted.
    pub maps: Vec<NamedMap>,
    /// Stands for all that decides how a cell is stored.
    #[serde(skip)]
    pub storage: Digest,
}

/// How one of a cell's pictures is stored.
#[derive(Clone, Copy)]
pub(crate) struct Plane {
    pub kind: TexelKind,
    pub keeps_hidden: bool,
    pub blocks: Option<BlockRules>,
}

/// How a group's pages are compressed.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct BlockRules {
    pub format: Compression,
    pub min_psnr: Option<f32>,
    /// The build's. The mask is taken from the pixels before they are compressed.
    pub alpha_mask: Option<u8>,
}

impl GroupRules {
    /// Whether its pages are shared, and hold colours.
    pub fn is_shared_color(&self) -> bool {
        (self.output, self.kind) == (Output::Atlas, TexelKind::Color)
    }

    /// A cell's size with its alignment, and without its border.
    pub fn aligned(&self, size: Size) -> Size {
        size.map(|side| side.next_multiple_of(self.alignment))
    }

    /// A cell's size with all that is around it.
    pub fn padded(&self, size: Size) -> Size {
        self.aligned(size).map(|side| (side + 2 * self.border).next_multiple_of(self.step()))
    }

    /// What every padded side is a multiple of. No block of any level then holds two cells.
    pub fn step(&self) -> u32 {
        if self.blocks.is_some() { 4 * self.alignment } else { self.alignment }
    }

    /// What a page's edge cuts off a cell that lies at it: the border, unless that would cut through blocks.
    pub fn cropped_border(&self) -> u32 {
        if self.blocks.is_some() { 0 } else { self.border }
    }

    /// A cell's colour, and then each of its maps. Only colours are compressed.
    #[inline]
    pub fn planes(&self) -> impl Iterator<Item = Plane> {
        let of_map = |map: &NamedMap| {
            let is_color = map.kind == TexelKind::Color;
            let blocks = self.blocks.filter(|_| is_color).map(|blocks| BlockRules { alpha_mask: None, ..blocks });
            Plane { kind: map.kind, keeps_hidden: !is_color, blocks }
        };
        let own = Plane { kind: self.kind, keeps_hidden: self.keeps_hidden, blocks: self.blocks };
        [own].into_iter().chain(self.maps.iter().map(of_map))
    }

    /// About what a cell takes of its page, and of that one's twins.
    pub fn bytes(&self, size: Size) -> u64 {
        let texel_bytes: u64 = self.planes().map(|plane| if plane.blocks.is_some() { 1 } else { 4 }).sum();
        let full_size = area(self.padded(size)) * texel_bytes;
        (0..self.mip_levels).map(|level| full_size >> (2 * level)).sum()
    }

    /// The same group in blocks, if one with its border fits a texture. Its pages keep the borders at their edges.
    fn compressed(&self, blocks: BlockRules) -> Option<Self> {
        let step = 4 * self.alignment;
        let largest_frame = (self.largest_frame / step * step).checked_sub(2 * self.border).filter(|&side| side > 0)?;
        Some(Self {
            blocks: Some(blocks),
            largest_frame,
            page_size: (self.page_size / step * step).max(step),
            ..self.clone()
        })
    }

    fn storage_digest(&self) -> Digest {
        let blocks = self.blocks.map(|blocks| (blocks.format, blocks.min_psnr.is_some(), blocks.alpha_mask));
        Digester::default().of(&(
            self.mip_levels,
            self.keep_coverage,
            self.alignment,
            self.border,
            (self.keeps_hidden, Vec::from_iter(self.planes().map(|plane| plane.kind))),
            blocks,
        ))
    }
}

/// The settings' groups, the default one, and then the subgroups.
pub(crate) struct Groups {
    rules: IndexVec<GroupId, GroupRules>,
    default: GroupId,
    for_paths: HashMap<Filter, GroupId>,
    /// For each group: itself, or if it is compressed, the same group uncompressed.
    uncompressed: IndexVec<GroupId, GroupId>,
    subgroups: HashMap<Subgroup, GroupId>,
    /// By the literal start of their globs, so that a name is tried on few of many groups.
    by_prefix: HashMap<String, Vec<GroupId>>,
    prefix_lengths: BTreeSet<usize>,
}

impl Groups {
    pub fn new(settings: &Settings, options: &BuildOptions) -> Self {
        let unknown = options.page_size.unwrap_or(0).max(UNKNOWN_DEVICE_LIMIT);
        let device = options.max_texture_size.unwrap_or(unknown).clamp(1, LARGEST_TEXTURE);
        let rules = |group: &Group| {
            let (is_atlas, is_color) = (group.output == Output::Atlas, group.kind == TexelKind::Color);
            let mip_levels = group.mip_levels.min(device.ilog2() + 1);
            let alignment = if is_atlas { 1 << (mip_levels - 1) } else { 1 };
            let aligned = |size: u32| size.clamp(alignment, device) / alignment * alignment;
            GroupRules {
                name: group.name.clone(),
                members: Globs::new(&group.sprites).unwrap_or_default(),
                output: group.output,
                kind: group.kind,
                filter: group.filter.unwrap_or(options.filter),
                trim: group.trim,
                mip_levels,
                keep_coverage: group.keep_coverage,
                repeat: group.repeat,
                alignment,
                border: if is_atlas { group.border * alignment } else { 0 },
                page_size: aligned(group.page_size.or(options.page_size).unwrap_or(device)),
                largest_frame: aligned(device),
                may_reduce: group.reduce && is_color,
                is_on_demand: group.on_demand,
                keeps_hidden: !is_color,
                blocks: None,
                maps: Vec::new(),
                storage: 0,
            }
        };
        let (default, others): (Vec<_>, Vec<_>) =
            settings.groups.iter().partition(|group| group.name == DEFAULT_GROUP && group.sprites.is_empty());
        let named_default = others.iter().any(|group| group.name == DEFAULT_GROUP);
        let default = default.first().copied().cloned().or_else(|| (!named_default).then(Group::default));
        let mut by_prefix: HashMap<_, Vec<_>> = HashMap::default();
        for (number, glob) in
            others.iter().enumerate().flat_map(|(number, group)| group.sprites.iter().map(move |glob| (number, glob)))
        {
            by_prefix.entry(literal_prefix(&normalize(glob)).to_owned()).or_default().push(GroupId::new(number));
        }
        let stated: Vec<_> = others.into_iter().chain(&default).collect();
        let mut groups: IndexVec<GroupId, _> = stated.iter().copied().map(rules).collect();
        if !groups.iter().any(GroupRules::is_shared_color) {
            // The placeholder needs a page.
            groups.push(rules(&Group::new("placeholder", [""; 0])));
        }
        let default = groups.rposition(|group| group.name == DEFAULT_GROUP).unwrap_or(GroupId::new(0));
        let mut for_paths = HashMap::default();
        for filter in [Filter::Linear, Filter::Nearest].into_iter().filter(|_| !settings.by_path.is_empty()) {
            let group = Group { on_demand: true, ..Group::new("by path", [""; 0]).with_filter(filter) };
            // So that they look just as the game's own textures would.
            for_paths.insert(filter, groups.push(GroupRules { keeps_hidden: true, ..rules(&group) }));
        }
        let uncompressed = compress(&mut groups, &stated, options);
        groups.iter_mut().for_each(|group| group.storage = group.storage_digest());
        let prefix_lengths = by_prefix.keys().map(String::len).collect();
        Self { rules: groups, default, for_paths, uncompressed, subgroups: <_>::default(), prefix_lengths, by_prefix }
    }

    /// Adds it, unless it is there.
    pub fn subgroup(&mut self, (group, maps): Subgroup) -> GroupId {
        if let Some(&known) = self.subgroups.get(&(group, maps.clone())) {
            return known;
        }
        let plain = Some(self.uncompressed[group]).filter(|&plain| plain != group);
        let plain = plain.map(|plain| self.subgroup((plain, maps.clone())));
        let rules = GroupRules { maps: maps.clone(), ..self.rules[group].clone() };
        let id = self.rules.push(GroupRules { storage: rules.storage_digest(), ..rules });
        self.uncompressed.push(plain.unwrap_or(id));
        self.subgroups.insert((group, maps), id);
        id
    }

    /// In the order that gives each its id again.
    pub fn subgroups(&self) -> Vec<Subgroup> {
        let mut all: Vec<_> = self.subgroups.iter().collect();
        all.sort_unstable_by_key(|(_, id)| **id);
        all.into_iter().map(|(subgroup, _)| subgroup.clone()).collect()
    }

    /// Those that the settings and the options decide.
    pub fn stated(&self) -> &[GroupRules] {
        &self.rules.raw[..self.rules.len() - self.subgroups.len()]
    }

    /// The same group, but on RGBA pages.
    pub fn uncompressed(&self, group: GroupId) -> GroupId {
        self.uncompressed[group]
    }

    /// The first group that matches the name, or else the default one.
    pub fn of(&self, name: &str) -> GroupId {
        let prefixes = self.prefix_lengths.range(..=name.len()).filter_map(|&length| name.get(..length));
        let first_match =
            |groups: &Vec<GroupId>| groups.iter().copied().find(|&group| self.rules[group].members.matches(name));
        prefixes.filter_map(|prefix| first_match(self.by_prefix.get(prefix)?)).min().unwrap_or(self.default)
    }

    /// For the images that the game loads by path, if it loads any so.
    pub fn for_paths(&self, filter: Filter) -> Option<GroupId> {
        self.for_paths.get(&filter).copied()
    }

    pub fn default_group(&self) -> GroupId {
        self.default
    }

    pub fn ids(&self) -> impl Iterator<Item = GroupId> {
        self.rules.indices()
    }

    /// `value` for each group.
    pub fn each<T: Clone>(&self, value: T) -> IndexVec<GroupId, T> {
        vec![value; self.rules.len()].into()
    }

    pub fn all(&self) -> &[GroupRules] {
        &self.rules.raw
    }
}

/// Compresses the groups that ask for it, and keeps an uncompressed copy of each. Returns each group's copy, or itself.
fn compress(
    groups: &mut IndexVec<GroupId, GroupRules>,
    stated: &[&Group],
    options: &BuildOptions,
) -> IndexVec<GroupId, GroupId> {
    let mut copies: IndexVec<GroupId, _> = groups.indices().collect();
    let Some(format) = options.compression.filter(|_| blocks::IS_AVAILABLE) else { return copies };
    for (id, group) in groups.indices().zip(stated) {
        let is_wanted = groups[id].is_shared_color() && group.compress.unwrap_or(options.compress);
        let blocks = BlockRules { format, min_psnr: group.min_psnr, alpha_mask: options.alpha_mask };
        if let Some(compressed) = groups[id].compressed(blocks).filter(|_| is_wanted) {
            let plain = std::mem::replace(&mut groups[id], compressed);
            copies[id] = groups.push(plain);
            copies.push(copies[id]);
        }
    }
    copies
}

impl ops::Index<GroupId> for Groups {
    type Output = GroupRules;

    fn index(&self, group: GroupId) -> &GroupRules {
        &self.rules[group]
    }
}
