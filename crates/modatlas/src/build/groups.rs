//! The settings' groups, as one build applies them.

use std::collections::BTreeSet;
use std::ops;

use foldhash::HashMap;
use index_vec::IndexVec;
use serde::Serialize;

use super::options::BuildOptions;
use crate::common::glob::{Globs, literal_prefix};
use crate::common::name::normalize;
use crate::common::size::Size;
use crate::format::settings::{DEFAULT_GROUP, Group, Output, Settings};
use crate::pixels::Filter;

/// The longest side of a page when no device says more.
const UNKNOWN_DEVICE_LIMIT: u32 = 8192;
/// Larger textures exist on some devices, but one would be 4 GiB.
const LARGEST_TEXTURE: u32 = 16_384;

index_vec::define_index_type! {
    #[derive(Serialize)]
    pub(crate) struct GroupId = u32;
}

/// A group with nothing left to default.
#[derive(Clone, Serialize)]
pub(crate) struct GroupRules {
    pub name: String,
    #[serde(skip)]
    members: Globs,
    pub output: Output,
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
}

impl GroupRules {
    /// A cell's size with its alignment, and without its border.
    pub fn aligned(&self, size: Size) -> Size {
        size.map(|side| side.next_multiple_of(self.alignment))
    }

    /// A cell's size with all that is around it.
    pub fn padded(&self, size: Size) -> Size {
        self.aligned(size).map(|side| side + 2 * self.border)
    }
}

/// The settings' groups, and the default one.
pub(crate) struct Groups {
    rules: IndexVec<GroupId, GroupRules>,
    default: GroupId,
    /// By the literal start of their globs, so that a name is tried on few of many groups.
    by_prefix: HashMap<String, Vec<GroupId>>,
    prefix_lengths: BTreeSet<usize>,
}

impl Groups {
    pub fn new(settings: &Settings, options: &BuildOptions) -> Self {
        let unknown = options.page_size.unwrap_or(0).max(UNKNOWN_DEVICE_LIMIT);
        let device = options.max_texture_size.unwrap_or(unknown).clamp(1, LARGEST_TEXTURE);
        let rules = |group: &Group| {
            let is_atlas = group.output == Output::Atlas;
            let mip_levels = group.mip_levels.min(device.ilog2() + 1);
            let alignment = if is_atlas { 1 << (mip_levels - 1) } else { 1 };
            let aligned = |size: u32| size.clamp(alignment, device) / alignment * alignment;
            GroupRules {
                name: group.name.clone(),
                members: Globs::new(&group.sprites).unwrap_or_default(),
                output: group.output,
                filter: group.filter.unwrap_or(options.filter),
                trim: group.trim,
                mip_levels,
                keep_coverage: group.keep_coverage,
                repeat: group.repeat,
                alignment,
                border: if is_atlas { group.border * alignment } else { 0 },
                page_size: aligned(group.page_size.or(options.page_size).unwrap_or(device)),
                largest_frame: aligned(device),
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
        let mut groups: IndexVec<GroupId, _> = others.into_iter().chain(&default).map(rules).collect();
        if groups.iter().all(|group| group.output != Output::Atlas) {
            // The placeholder needs a page.
            groups.push(rules(&Group::new("placeholder", [""; 0])));
        }
        let default = groups.rposition(|group| group.name == DEFAULT_GROUP).unwrap_or(GroupId::new(0));
        Self { rules: groups, default, prefix_lengths: by_prefix.keys().map(String::len).collect(), by_prefix }
    }

    /// The first group that matches the name, or else the default one.
    pub fn of(&self, name: &str) -> GroupId {
        let prefixes = self.prefix_lengths.range(..=name.len()).filter_map(|&length| name.get(..length));
        let first_match =
            |groups: &Vec<GroupId>| groups.iter().copied().find(|&group| self.rules[group].members.matches(name));
        prefixes.filter_map(|prefix| first_match(self.by_prefix.get(prefix)?)).min().unwrap_or(self.default)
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

impl ops::Index<GroupId> for Groups {
    type Output = GroupRules;

    fn index(&self, group: GroupId) -> &GroupRules {
        &self.rules[group]
    }
}

/// How a frame is to be stored. One frame can be wanted in several forms.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct Form {
    pub group: GroupId,
    pub trim: bool,
    /// Trims from the top left only by whole texels of the smallest level, so that the levels of a frame
    /// and of its mask average the same texels.
    pub on_grid: bool,
    /// The size of every slice of an array.
    pub forced_size: Option<Size>,
}
