//! What a build needs to know about the device, and about earlier builds.

use std::path::PathBuf;

use serde::Serialize;

use super::progress::Progress;
use super::survey::Basis;
use crate::cache::Cache;
use crate::common::glob::Globs;
use crate::format::settings::{DEFAULT_GROUP, Group, Output, Settings};
use crate::pixels::Filter;

/// The longest side of a page when no device says more.
const UNKNOWN_DEVICE_LIMIT: u32 = 8192;
/// Larger textures exist on some devices, but one would be 4 GiB.
const LARGEST_TEXTURE: u32 = 16_384;

/// How one build is to be made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The device's longest texture side; at most 16384 is used. Default: 8192, or `page_size` if
    /// that is more.
    pub max_texture_size: Option<u32>,
    /// The device's most layers in an array texture. Default: 256.
    pub max_array_layers: u32,
    /// The longest side of a page, in groups that don't say. Default: the device's.
    pub page_size: Option<u32>,
    /// `false` trims nothing, whatever groups and definitions say.
    pub trim: bool,
    /// For groups that don't say.
    pub filter: Filter,
    /// Gives each page an [`AlphaMask`](crate::AlphaMask) of the texels whose alpha is above this.
    pub alpha_mask: Option<u8>,
    /// Where finished atlases are looked for. One gets there through its
    /// [`cache_write`](crate::Atlas::cache_write). Default: nowhere.
    pub cache: Option<Cache>,
    /// Builds only the sprites that differ from an earlier atlas.
    #[doc(hidden)]
    pub patch: Option<Patch>,
    /// For tools: the game's code isn't running, so its `from_code` names are taken on trust.
    pub trust_from_code: bool,
    /// Watches and cancels the build.
    pub progress: Progress,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            max_texture_size: None,
            max_array_layers: 256,
            page_size: None,
            trim: true,
            filter: Filter::Linear,
            alpha_mask: None,
            cache: None,
            patch: None,
            trust_from_code: false,
            progress: Progress::default(),
        }
    }
}

/// Asks for only what has changed since a full build.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Patch {
    /// That build's `Atlas::basis`.
    pub basis: Basis,
    /// Every file and folder that has changed since, with links resolved. Other images are
    /// trusted to be as they were.
    pub changed: Vec<PathBuf>,
    /// Normalized names whose mutation is not the one that it was. Code can't be compared.
    pub redrawn: Vec<String>,
}

impl Patch {
    /// A patch for these `changed` paths.
    pub fn new(basis: Basis, changed: Vec<PathBuf>) -> Self {
        Self { basis, changed, redrawn: Vec::new() }
    }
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
    /// Cells start and end on multiples of this, so that no mip level mixes two.
    pub alignment: u32,
    /// At full size. A multiple of the alignment, as the next two are.
    pub border: u32,
    pub page_size: u32,
    pub largest_frame: u32,
}

/// The settings' groups, and the default one.
#[derive(Serialize)]
pub(crate) struct Groups(pub Vec<GroupRules>);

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
        let mut groups: Vec<_> = others.into_iter().chain(&default).map(rules).collect();
        if groups.iter().all(|group| group.output != Output::Atlas) {
            // The placeholder needs a page.
            groups.push(rules(&Group::new("placeholder", [""; 0])));
        }
        Self(groups)
    }

    pub fn of(&self, name: &str) -> usize {
        self.0.iter().position(|group| group.members.matches(name)).unwrap_or_else(|| self.default())
    }

    pub fn default(&self) -> usize {
        self.0.iter().rposition(|group| group.name == DEFAULT_GROUP).unwrap_or(0)
    }
}
