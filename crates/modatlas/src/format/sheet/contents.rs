//! What a sheet says, whichever tool wrote it.

use std::sync::Arc;

use crate::common::name::normalize;
use crate::common::path::strip_image_extension;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::{NineSlice, Play};

/// What one `.json` or `.atlas` file describes.
#[derive(Default)]
pub(crate) struct Sheet {
    pub images: Vec<SheetImage>,
    pub sprites: Vec<SheetSprite>,
}

impl Sheet {
    /// Its images and regions.
    pub fn count(&self) -> usize {
        self.images.len() + self.sprites.iter().map(|sprite| sprite.regions.len()).sum::<usize>()
    }

    /// About what it takes in memory, and in the catalog.
    pub fn bytes(&self) -> u64 {
        let names = self.images.iter().map(|image| &image.name).chain(self.sprites.iter().map(|sprite| &sprite.name));
        (names.map(|name| 512 + 2 * name.len()).sum::<usize>() + self.count() * size_of::<Region>()) as u64
    }
}

pub(crate) struct SheetImage {
    /// Normalized, without its extension, and relative to the sheet's folder.
    pub name: String,
    /// The size that the regions were measured on.
    pub size: Option<[u32; 2]>,
    pub is_premultiplied: bool,
}

#[derive(Default)]
pub(crate) struct SheetSprite {
    /// Normalized, and relative to the sheet's folder.
    pub name: String,
    pub regions: Vec<Region>,
    pub scale: Option<f32>,
    pub durations_ms: Option<Vec<f32>>,
    pub play: Option<Play>,
    pub anchor: Option<[f32; 2]>,
    /// In the sheet's pixels.
    pub nine_slice: Option<NineSlice>,
    /// If it is a clip: the tag that its name ends in, and the frames that it takes of its sprite's.
    pub tag: Option<(String, Arc<Choice>)>,
}

/// Some of a sprite's frames.
pub(crate) struct Choice {
    pub chosen: Vec<usize>,
    /// How many it has.
    pub out_of: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Region {
    /// Its place among the sheet's images.
    pub image: usize,
    /// The corner and size as it lies on that image.
    pub at: [u32; 2],
    pub size: [u32; 2],
    /// The clockwise quarter turns that set it upright.
    pub turns: u8,
    /// Where the upright pixels go in the untrimmed frame, from its top left.
    pub offset: [i64; 2],
    pub source_size: [u32; 2],
}

pub(super) fn invalid(message: impl AsRef<str>) -> Problem {
    Problem::new(ProblemCode::SheetInvalid, message)
}

pub(super) fn image_name(written: &str) -> String {
    let name = normalize(written.trim());
    strip_image_extension(&name).unwrap_or(&name).to_owned()
}
