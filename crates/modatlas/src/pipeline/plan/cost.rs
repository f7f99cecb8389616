//! What things cost: in work, whose unit is about a nanosecond, and in memory.

use super::recipes::{Op, Recipe, Recipes};
use crate::common::size::area;
use crate::pixels::Filter;
use crate::pixels::decode::Coding;
use crate::pixels::edit::PixelEdit;

/// What a plan's own bookkeeping takes.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub work: u64,
    /// Bytes that stay in use while the build lasts.
    pub memory: u64,
}

/// Planning counts for more than it takes, so that what is past the limit is refused within a second.
const PLANNING: u64 = 6;

impl Cost {
    /// Trying a glob or a template on a name, or passing over a layer or a definition.
    pub const TRIAL: Self = Self::planning(25, 0);
    /// Compiling a glob.
    pub const GLOB: Self = Self::planning(100_000, 0);
    /// Finding a name, and noting it as a source.
    pub const MENTION: Self = Self::planning(150, 24);
    /// Copying one frame of a sprite.
    pub const FRAME: Self = Self::planning(4, 12);
    /// A new recipe, with its place in the schedule and the store.
    pub const RECIPE: Self = Self::planning(400, 400);
    /// A name's place in the table and the plan, beyond its text.
    pub const NAME: Self = Self::planning(500, 600);
    /// Finding a clip, and planning it beside its sprite.
    pub const CLIP: Self = Self::planning(8000, 1500);
    /// Applying a definition, beyond reading it.
    pub const DEFINITION: Self = Self::planning(300, 0);
    /// One frame of a finished sprite, with its handles in the game.
    pub const PACKED_FRAME: Self = Self::planning(100, 300);

    const fn planning(nanoseconds: u64, memory: u64) -> Self {
        Self { work: PLANNING * nanoseconds, memory }
    }

    pub const fn reading(bytes: u64) -> Self {
        Self { work: bytes.saturating_mul(PLANNING), memory: 0 }
    }

    pub const fn copying(bytes: u64) -> Self {
        Self { memory: bytes, ..Self::reading(bytes) }
    }

    pub fn times(self, count: usize) -> Self {
        Self { work: self.work.saturating_mul(count as u64), memory: self.memory.saturating_mul(count as u64) }
    }
}

impl std::ops::Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { work: self.work.saturating_add(other.work), memory: self.memory.saturating_add(other.memory) }
    }
}

/// What it takes to follow one recipe.
pub(crate) struct Effort {
    pub work: u64,
    /// Its result, and what it needs until it has made and stored that.
    pub bytes: u64,
}

impl Effort {
    pub fn of(recipe: &Recipe, recipes: &Recipes) -> Self {
        /// A frame is copied twice on its way to the store.
        const STORING_BYTES: u64 = 8;
        let pixels = area(recipe.size);
        let inputs = || recipe.inputs.iter().map(|&input| recipes[input].size);
        let read: u64 = inputs().map(area).sum();
        // The work for each pixel, and the scratch in bytes.
        let (work, scratch) = match &recipe.op {
            Op::Decode { header, .. } => match header.coding {
                Coding::Png => (2 * pixels, 0),
                Coding::Aseprite(drawing) => (2 * pixels + drawing.pixels.saturating_mul(8), drawing.scratch_bytes),
                Coding::Other => (4 * pixels, 16 * pixels),
            },
            Op::Given { .. } | Op::Promised(_) | Op::Edit(PixelEdit::Window(_)) => (pixels, 0),
            Op::Edit(PixelEdit::FlipX | PixelEdit::FlipY | PixelEdit::Opacity(_) | PixelEdit::Mask) => (2 * pixels, 0),
            Op::Edit(PixelEdit::Outline { .. }) => (70 * pixels, 16 * pixels),
            Op::Edit(PixelEdit::Resize(Filter::Linear)) => (8 * (read + pixels), 16 * (read + pixels)),
            Op::Edit(PixelEdit::Remap(pairs)) => (4 * pixels + 20 * pairs.len() as u64, 0),
            Op::Edit(PixelEdit::KeepWithin(mesh)) => {
                (4 * pixels + 10 * mesh.len() as u64 * u64::from(recipe.size[1]), 0)
            }
            Op::Shape(..)
            | Op::Edit(PixelEdit::MaskCircle | PixelEdit::Hue(_) | PixelEdit::Colorize(_) | PixelEdit::Cover(_)) => {
                (16 * pixels, 0)
            }
            Op::Edit(_) | Op::Mutate { .. } => (4 * pixels, 0),
            Op::Composite(_) => {
                // Each part is looked at for each row, however small it is.
                let overlaps =
                    inputs().map(|[width, height]| area([width.min(recipe.size[0]), height.min(recipe.size[1])]));
                (5 * pixels + 5 * overlaps.sum::<u64>() + 2 * u64::from(recipe.size[1]) * recipe.inputs.len() as u64, 0)
            }
        };
        Self { work, bytes: 4 * pixels + scratch.max(STORING_BYTES * pixels) }
    }
}
