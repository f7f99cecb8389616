//! Recipes for frames. Equal recipes are kept once.

use std::sync::Arc;

use foldhash::HashMap;
use index_vec::{IndexVec, index_vec};
use petgraph::unionfind::UnionFind;
use serde::Serialize;

use crate::build::reserve::Mutation;
use crate::build::survey::Header;
use crate::catalog::index::FileId;
use crate::common::digest::{Digest, Digester, Raw};
use crate::common::name::Name;
use crate::common::size::Size;
use crate::pixels::Pixmap;
use crate::pixels::color::Rgba;
use crate::pixels::edit::PixelEdit;
use crate::pixels::edit::blend::{Blend, Shape};

index_vec::define_index_type! {
    /// A recipe comes after its inputs.
    pub(crate) struct NodeId = u32;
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

pub(crate) struct Node {
    pub op: Op,
    pub inputs: Box<[NodeId]>,
    /// Of its result. A mutation may choose another.
    pub size: Size,
    pub digest: Digest,
}

pub(crate) struct Graph {
    nodes: IndexVec<NodeId, Node>,
    by_digest: HashMap<Digest, NodeId>,
    digester: Digester,
}

impl Graph {
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            nodes: IndexVec::with_capacity(capacity),
            by_digest: HashMap::with_capacity_and_hasher(capacity, <_>::default()),
            digester: Digester::default(),
        }
    }

    pub fn all(&self) -> &IndexVec<NodeId, Node> {
        &self.nodes
    }

    /// `value` for each recipe.
    pub fn each<T: Clone>(&self, value: T) -> IndexVec<NodeId, T> {
        index_vec![value; self.nodes.len()]
    }

    /// Finds an equal recipe, or else adds this one.
    pub fn insert(&mut self, op: Op, inputs: &[NodeId], size: Size) -> NodeId {
        let input_digests: Vec<_> = inputs.iter().map(|&input| Raw(self.nodes[input].digest)).collect();
        let digest = self.digester.of(&(&op, size, input_digests));
        *self
            .by_digest
            .entry(digest)
            .or_insert_with(|| self.nodes.push(Node { op, inputs: inputs.into(), size, digest }))
    }

    /// For each recipe, whether one of `outputs` needs it.
    pub fn needed_by(&self, outputs: impl IntoIterator<Item = NodeId>) -> IndexVec<NodeId, bool> {
        let mut needed = self.each(false);
        outputs.into_iter().for_each(|node| needed[node] = true);
        for (id, node) in self.nodes.iter_enumerated().rev() {
            if needed[id] {
                node.inputs.iter().for_each(|&input| needed[input] = true);
            }
        }
        needed
    }

    /// For each recipe, a number that it shares with those linked to it by any chain of inputs.
    pub fn families(&self) -> IndexVec<NodeId, u32> {
        let mut families = UnionFind::new(self.nodes.len());
        for (id, node) in self.nodes.iter_enumerated() {
            node.inputs.iter().for_each(|input| _ = families.union(id.raw(), input.raw()));
        }
        families.into_labeling().into()
    }
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}
