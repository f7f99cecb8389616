//! Recipes for frames. Equal recipes are kept once.

use std::sync::Arc;

use foldhash::HashMap;
use index_vec::{IndexVec, index_vec};
use serde::Serialize;

use crate::catalog::inner::FileId;
use crate::common::digest::{Digest, Digester, Raw};
use crate::common::name::Name;
use crate::common::size::Size;
use crate::pipeline::reserve::Mutation;
use crate::pipeline::survey::header::Header;
use crate::pixels::Pixmap;
use crate::pixels::color::Rgba;
use crate::pixels::edit::PixelEdit;
use crate::pixels::edit::blend::{Blend, Shape};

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
    Mutate {
        name: Name,
        #[serde(skip)]
        mutation: Mutation,
        index: usize,
        total: usize,
        scale: f32,
    },
}

pub(crate) struct Recipe {
    pub op: Op,
    pub inputs: Box<[RecipeId]>,
    /// Of its result. A mutation may choose another.
    pub size: Size,
    pub digest: Digest,
}

impl Recipe {
    /// Whether the game's code makes its pixels, so that its digest doesn't stand for them.
    pub fn is_drawn_by_code(&self) -> bool {
        matches!(self.op, Op::Mutate { .. } | Op::Promised(_))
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
        *self
            .by_digest
            .entry(digest)
            .or_insert_with(|| self.list.push(Recipe { op, inputs: inputs.into(), size, digest }))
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
