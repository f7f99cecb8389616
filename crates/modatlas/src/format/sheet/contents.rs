//! What a sheet says, whichever tool wrote it.

use std::sync::Arc;

use super::region::Region;
use crate::common::name::normalize;
use crate::common::path::{SheetKind, strip_image_extension};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::problem_list::ProblemList;
use crate::common::size::as_floats;
use crate::format::definition::{NineSlice, Play};

/// What one file describes.
pub(crate) struct Sheet {
    pub kind: SheetKind,
    pub images: Vec<SheetImage>,
    pub sprites: Vec<SheetSprite>,
    /// Of what was left out, or may have been misread.
    pub problems: ProblemList,
    most_regions: usize,
    spent: usize,
}

impl Sheet {
    pub(super) fn new(kind: SheetKind, most_regions: usize) -> Self {
        Self { kind, images: Vec::new(), sprites: Vec::new(), problems: ProblemList::default(), most_regions, spent: 0 }
    }

    /// Fails unless there is room for so many regions. A short file can describe a great many.
    pub(super) fn check_room(&self, regions: usize) -> Result<(), Box<Problem>> {
        if self.spent.saturating_add(regions) <= self.most_regions {
            return Ok(());
        }
        let message = format!("it holds more than the limit of {} pages and regions", self.most_regions);
        Err(Problem::new(ProblemCode::LimitExceeded, message).into())
    }

    pub(super) fn spend(&mut self, regions: usize) -> Result<(), Box<Problem>> {
        self.check_room(regions)?;
        self.spent += regions;
        Ok(())
    }

    pub(super) fn add(&mut self, sprite: SheetSprite) -> Result<(), Box<Problem>> {
        self.spend(sprite.regions.len())?;
        self.sprites.push(sprite);
        Ok(())
    }

    /// Reports a region or a tag that is wrong. It costs only itself.
    pub(super) fn leave_out(&mut self, problem: Problem) -> Result<(), Box<Problem>> {
        self.problems.push(problem);
        self.spend(1)
    }

    /// Warns of a guess. The `remedy` names the exporter's setting.
    pub(super) fn doubt(&mut self, message: impl AsRef<str>, remedy: &str) {
        self.problems.push(Problem::new(ProblemCode::SheetAmbiguous, message).with_hint(remedy));
    }

    /// Its images and regions.
    pub fn count(&self) -> usize {
        self.images.len() + self.sprites.iter().map(|sprite| sprite.regions.len()).sum::<usize>()
    }

    /// About what it takes in memory, and in the catalog.
    pub fn bytes(&self) -> u64 {
        let names = self.images.iter().map(|image| &image.name).chain(self.sprites.iter().map(|sprite| &sprite.name));
        let meshes = self.sprites.iter().flat_map(|sprite| &sprite.regions).filter_map(|region| region.mesh.as_deref());
        let regions = self.count() * size_of::<Region>() + meshes.map(size_of_val).sum::<usize>();
        (names.map(|name| 512 + 2 * name.len()).sum::<usize>() + regions) as u64
    }
}

pub(crate) struct SheetImage {
    /// Normalized, without its extension, and relative to the sheet's folder.
    pub name: String,
    /// The size that the regions were measured on.
    pub size: Option<[u32; 2]>,
    pub is_premultiplied: bool,
}

#[derive(Clone, Default)]
pub(crate) struct SheetSprite {
    /// Normalized, and relative to the sheet's folder.
    pub name: String,
    /// Frame after frame, and in each the lowest first.
    pub regions: Vec<Region>,
    pub scale: Option<f32>,
    pub durations_ms: Option<Vec<f32>>,
    pub play: Option<Play>,
    pub anchor: Option<[f32; 2]>,
    /// In the sheet's pixels.
    pub nine_slice: Option<NineSlice>,
    /// If it is a clip: the tag that its name ends in, and the frames that it takes of its sprite's.
    pub tag: Option<(String, Arc<Choice>)>,
    /// Whether its frames were separate images, whose names end in their numbers.
    pub has_numbered_frames: bool,
    /// Whether it is one layer, file or slice of an Aseprite sprite, which the sheet has as a whole too.
    pub is_detail: bool,
}

impl SheetSprite {
    /// Enlarges all frames alike until none cuts its own pixels off. Exports that crop, but keep the position,
    /// state a size that is too small.
    pub(super) fn holding_its_pixels(mut self) -> Self {
        let margin = |reach: fn(&Region, usize) -> i64| {
            let drawn = || self.regions.iter().filter(|region| !region.is_blank());
            [0, 1].map(|axis| drawn().map(|region| reach(region, axis)).fold(0, i64::max))
        };
        let before = margin(|region, axis| -region.offset[axis]);
        let after = margin(|region, axis| {
            region.offset[axis] + i64::from(region.upright_size()[axis]) - i64::from(region.source_size[axis])
        });
        let Some(first) = self.regions.first().filter(|_| [before, after] != [[0; 2]; 2]) else { return self };
        let [width, height] = as_floats(first.source_size).into();
        for (region, axis) in (0..self.regions.len()).flat_map(|region| [(region, 0), (region, 1)]) {
            let Region { offset, source_size, .. } = &mut self.regions[region];
            offset[axis] += before[axis];
            source_size[axis] = source_size[axis].saturating_add((before[axis] + after[axis]).min(1 << 30) as u32);
        }
        let [[left, top], [right, bottom]] = [before, after].map(|margin| margin.map(|pixels| pixels as f32));
        let grown = [left + width + right, top + height + bottom];
        self.anchor = self.anchor.map(|[x, y]| anchor_at([left + (0.5 + x) * width, top + (0.5 - y) * height], grown));
        self.nine_slice = self.nine_slice.map(|edges| NineSlice {
            left: edges.left + left,
            right: edges.right + right,
            top: edges.top + top,
            bottom: edges.bottom + bottom,
        });
        self
    }
}

/// Some of a sprite's frames.
pub(crate) struct Choice {
    pub chosen: Vec<usize>,
    /// How many it has.
    pub out_of: usize,
}

/// The anchor for a place that is measured from the top left of a frame of `size`.
pub(super) fn anchor_at(pivot: impl Into<[f32; 2]>, size: impl Into<[f32; 2]>) -> [f32; 2] {
    let ([x, y], [width, height]) = (pivot.into(), size.into());
    [x / width.max(1.0) - 0.5, 0.5 - y / height.max(1.0)]
}

/// The edges of a frame of `size` around a rectangle: x, y, width and height.
pub(super) fn edges_around([x, y, w, h]: [f32; 4], [width, height]: [f32; 2]) -> NineSlice {
    NineSlice { left: x, right: width - x - w, top: y, bottom: height - y - h }
}

pub(super) fn invalid(message: impl AsRef<str>) -> Problem {
    Problem::new(ProblemCode::SheetInvalid, message)
}

pub(super) fn image_name(written: &str) -> String {
    let name = normalize(written.trim());
    strip_image_extension(&name).unwrap_or(&name).to_owned()
}

/// Splits off the digits that a name ends in.
pub(super) fn split_digits(name: &str) -> (&str, &str) {
    name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

/// What stands between the words of a region's name.
pub(super) fn is_separator(c: char) -> bool {
    " _-./:#()[]".contains(c)
}
