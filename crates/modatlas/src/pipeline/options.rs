//! What a build needs to know about the device and the cache.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use super::progress::Progress;
use crate::cache::Cache;
use crate::pixels::Filter;
use crate::pixels::blocks::Compression;

/// How one build is to be made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The device's longest texture side; at most 16384 is used. Default: 8192, or `page_size` if
    /// that is more.
    pub max_texture_size: Option<u32>,
    /// The device's most layers in an array texture. Default: 256.
    pub max_array_layers: u32,
    /// Adds a blank layer to an array of one, or of a multiple of six, which wgpu on GL would make a plain texture or a
    /// cube map. Default: `false`.
    #[doc(hidden)]
    pub pad_arrays: bool,
    /// The longest side of a page, in groups that don't say. Default: the device's.
    pub page_size: Option<u32>,
    /// `false` trims nothing, whatever groups and definitions say.
    pub trim: bool,
    /// For groups that don't say.
    pub filter: Filter,
    /// Gives each page an `AlphaMask` of the texels whose alpha is above this.
    #[doc(hidden)]
    pub alpha_mask: Option<u8>,
    /// The most bytes that the pages may take. Sprites lose pixels until they fit. Default: no limit.
    pub texture_budget: Option<u64>,
    /// How many of their pixels sprites start with.
    pub quality: Quality,
    /// The format that the device has for [compressed](crate::Group::compress) groups. Without one, or without the
    /// feature `compress`, all pages are RGBA. Default: none.
    pub compression: Option<Compression>,
    /// For groups that don't say. Default: `false`.
    pub compress: bool,
    /// Where the work of earlier builds is looked for. It gets there through
    /// [`cache_write`](crate::Atlas::cache_write). Default: nowhere.
    pub cache: Option<Cache>,
    /// For tools: the game's code isn't running, so its `from_code` names are taken on trust.
    #[doc(hidden)]
    pub trust_from_code: bool,
    /// Whose pixels are loaded.
    #[doc(hidden)]
    pub demand: Demand,
    /// For a tool that shows none: all is decoded and packed, but the pages are only shapes.
    #[doc(hidden)]
    pub keeps_no_pixels: bool,
    /// How many threads this build uses. Default: the game's [`threads`](crate::Game::threads).
    pub threads: Option<NonZeroUsize>,
    /// Watches and cancels the build.
    pub progress: Progress,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            max_texture_size: None,
            max_array_layers: 256,
            pad_arrays: false,
            page_size: None,
            trim: true,
            filter: Filter::Linear,
            alpha_mask: None,
            texture_budget: None,
            quality: Quality::Full,
            compression: None,
            compress: false,
            cache: None,
            trust_from_code: false,
            keeps_no_pixels: false,
            demand: Demand::Everything,
            threads: None,
            progress: Progress::default(),
        }
    }
}

/// Which groups go onto pages. The sprites of the others are only described.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Demand {
    /// As a tool needs.
    Everything,
    /// Those of these normalized names, and all that aren't [on demand](crate::Group::on_demand).
    Groups(BTreeSet<String>),
    /// As a server needs.
    Nothing,
}

/// A player's choice of sharpness against texture memory. No sprite is halved once it is within 64 pixels a side, and
/// none at all in a group that [forbids it](crate::Group::reduce).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Quality {
    /// As it was drawn.
    #[default]
    Full,
    /// Half as many pixels a side.
    Half,
    /// A quarter as many.
    Quarter,
}
