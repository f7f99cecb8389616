//! Recipes for frames. Equal recipes are kept once.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use index_vec::{IndexVec, index_vec};
use serde::Serialize;

use crate::catalog::inner::FileId;
use crate::common::digest::{Digest, Digester, Raw};
use crate::common::name::Name;
use crate::common::size::{Size, area};
use crate::pipeline::reserve::Mutation;
use crate::pipeline::survey::header::Header;
use crate::pixels::color::Rgba;
use crate::pixels::decode::Coding;
use crate::pixels::edit::PixelEdit;
use crate::pixels::edit::blend::{Blend, Shape};
use crate::pixels::{Filter, Pixmap, TexelKind};

index_vec::define_index_type! {
    /// A recipe comes after its inputs.
    pub(crate) struct RecipeId = u32;
}

/// What is serialized decides which recipes are equal, in this build and in others.
#[derive(Clone, Serialize)]
pub(crate) enum Op {
    Decode {
        #[serde(skip)]
        file: FileId,
        identity: u64,
        header: Header,
    },
    Given {
        #[serde(skip)]
        image: Arc<Pixmap>,
        content: [u8; 16],
    },
    /// The game supplies the pixels after loading.
    Promised(Name),
    Shape(Shape, Rgba),
    /// The inputs are the frame, and a mask if it needs one.
    Edit(PixelEdit),
    /// One corner and blend for each input.
    Composite(Vec<([i64; 2], Blend)>),
    /// The same for a map that isn't colour. The inputs are each overlay's colour, and then its map.
    CompositePlain(Vec<([i64; 2], Blend)>, TexelKind),
    /// Makes no picture, but has its inputs stored together: a colour, and a map for each kind.
    WithMaps(Vec<TexelKind>),
    /// One corner for each input, which replaces what lies there.
    Paste(Vec<[i64; 2]>),
    Mutate {
        name: Name,
        #[serde(skip)]
        mutation: Mutation,
        index: usize,
        total: usize,
        scale: f32,
    },
}

impl Op {
    /// What it holds beyond its own size.
    pub fn table_bytes(&self) -> u64 {
        match self {
            Self::Edit(PixelEdit::Remap(pairs)) => 32 * pairs.len() as u64,
            Self::Edit(PixelEdit::KeepWithin(mesh)) => 32 * mesh.len() as u64,
            Self::Edit(PixelEdit::KeepColors(colors)) => 4 * colors.len() as u64,
            _ => 0,
        }
    }
}

pub(crate) struct Recipe {
    pub op: Op,
    pub inputs: Box<[RecipeId]>,
    /// Of its result. A mutation may choose another.
    pub size: Size,
    pub digest: Digest,
    /// Whether the game's code has a part in its pixels, so that its digest doesn't stand for them.
    pub is_drawn_by_code: bool,
}

impl Recipe {
    /// How many pictures are stored for it.
    pub fn planes(&self) -> u64 {
        if matches!(self.op, Op::WithMaps(_)) { self.inputs.len() as u64 } else { 1 }
    }
}

#[derive(Default)]
pub(crate) struct Recipes {
    list: IndexVec<RecipeId, Recipe>,
    by_digest: HashMap<Digest, RecipeId>,
    digester: Digester,
}

impl Recipes {
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            list: IndexVec::with_capacity(capacity),
            by_digest: HashMap::with_capacity_and_hasher(capacity, <_>::default()),
            digester: Digester::default(),
        }
    }

    pub fn all(&self) -> &IndexVec<RecipeId, Recipe> {
        &self.list
    }

    /// `value` for each recipe.
    pub fn each<T: Clone>(&self, value: T) -> IndexVec<RecipeId, T> {
        index_vec![value; self.list.len()]
    }

    /// Finds an equal recipe, or else adds this one.
    pub fn insert(&mut self, op: Op, inputs: &[RecipeId], size: Size) -> RecipeId {
        let input_digests: Vec<_> = inputs.iter().map(|&input| Raw(self.list[input].digest)).collect();
        let digest = self.digester.of(&(&op, size, input_digests));
        let is_drawn_by_code = matches!(op, Op::Mutate { .. } | Op::Promised(_))
            || inputs.first().is_some_and(|&first| self.list[first].is_drawn_by_code);
        *self
            .by_digest
            .entry(digest)
            .or_insert_with(|| self.list.push(Recipe { op, inputs: inputs.into(), size, digest, is_drawn_by_code }))
    }

    /// Only those that the `outputs` need, and where those are among them. It takes no longer for a larger plan.
    pub fn leading_to(&self, outputs: &[RecipeId]) -> (Self, Vec<RecipeId>) {
        let (mut needed, mut to_visit) = (BTreeMap::new(), outputs.to_vec());
        while let Some(id) = to_visit.pop() {
            if needed.insert(id, id).is_none() {
                to_visit.extend(&self.list[id].inputs);
            }
        }
        let mut steps = Self::default();
        for id in Vec::from_iter(needed.keys().copied()) {
            let Recipe { op, inputs, size, .. } = &self.list[id];
            let inputs: Vec<_> = inputs.iter().map(|input| needed[input]).collect();
            needed.insert(id, steps.insert(op.clone(), &inputs, *size));
        }
        (steps, outputs.iter().map(|output| needed[output]).collect())
    }

    /// For each recipe, whether one of `outputs` needs it.
    pub fn needed_by(&self, outputs: impl IntoIterator<Item = RecipeId>) -> IndexVec<RecipeId, bool> {
        let mut needed = self.each(false);
        outputs.into_iter().for_each(|recipe| needed[recipe] = true);
        for (id, recipe) in self.list.iter_enumerated().rev() {
            if needed[id] {
                recipe.inputs.iter().for_each(|&input| needed[input] = true);
            }
        }
        needed
    }
}

impl std::ops::Index<RecipeId> for Recipes {
    type Output = Recipe;

    fn index(&self, id: RecipeId) -> &Recipe {
        &self.list[id]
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
            Op::Edit(PixelEdit::Resize(Filter::Linear) | PixelEdit::ResizePlain(Filter::Linear, _)) => {
                (8 * (read + pixels), 16 * (read + pixels))
            }
            Op::Edit(PixelEdit::Remap(pairs)) => (4 * pixels + 20 * pairs.len() as u64, 0),
            Op::Edit(PixelEdit::KeepWithin(mesh)) => {
                (4 * pixels + 10 * mesh.len() as u64 * u64::from(recipe.size[1]), 0)
            }
            Op::Shape(..)
            | Op::Edit(PixelEdit::MaskCircle | PixelEdit::Hue(_) | PixelEdit::Colorize(_) | PixelEdit::Cover(_)) => {
                (16 * pixels, 0)
            }
            Op::Edit(_) | Op::Mutate { .. } => (4 * pixels, 0),
            Op::Paste(_) => (pixels + read, 0),
            Op::WithMaps(_) => (pixels * recipe.planes(), STORING_BYTES * pixels * recipe.planes()),
            Op::Composite(_) | Op::CompositePlain(..) => {
                // Each input is looked at for each row, however small it is.
                let overlaps =
                    inputs().map(|[width, height]| area([width.min(recipe.size[0]), height.min(recipe.size[1])]));
                (5 * pixels + 5 * overlaps.sum::<u64>() + 2 * u64::from(recipe.size[1]) * recipe.inputs.len() as u64, 0)
            }
        };
        Self { work, bytes: 4 * pixels + scratch.max(STORING_BYTES * pixels) }
    }
}
