//! Recipes for frames. Equal recipes are one node, and every node is paid for.

use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use super::sprite::PlannedFrame;
use crate::build::reserve::Mutation;
use crate::build::survey::Header;
use crate::catalog::index::{FileId, Index};
use crate::common::digest::{Digest, Digester, Raw};
use crate::common::limits::Limits;
use crate::common::name::Name;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{Size, area};
use crate::common::text::show_bytes;
use crate::pixels::Pixmap;
use crate::pixels::color::Rgba;
use crate::pixels::edit::PixelEdit;
use crate::pixels::edit::blend::{Blend, Shape};

/// What a node costs at least, so that countless tiny ones can't get round the budget.
const NODE_COST: u64 = 4096;
/// What one more mention of a frame or a name costs.
pub(crate) const MENTION_COST: u64 = 1024;

/// A node comes after its inputs.
pub(crate) type NodeId = u32;

/// What is serialized decides which nodes are equal, in this build and in others.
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
    pub nodes: Vec<Node>,
    by_digest: HashMap<Digest, NodeId>,
    digester: Digester,
    limits: Limits,
    /// Bytes of the build's budget, by layer.
    pub charges: Vec<u64>,
    total: u64,
    /// The layer that is charged now.
    pub(crate) payer: usize,
}

impl Graph {
    pub(crate) fn new(index: &Index) -> Self {
        Self {
            nodes: Vec::with_capacity(index.images.len()),
            by_digest: HashMap::with_capacity_and_hasher(index.images.len(), <_>::default()),
            digester: Digester::default(),
            limits: index.game().limits.clone(),
            charges: vec![0; index.layers().len()],
            total: 0,
            payer: 0,
        }
    }

    pub fn size(&self, node: NodeId) -> Size {
        self.nodes[node as usize].size
    }

    /// Pixels for each logical unit.
    pub fn scale(&self, frame: PlannedFrame) -> [f32; 2] {
        let pixels = self.size(frame.node);
        [0, 1].map(|axis| pixels[axis] as f32 / frame.size[axis])
    }

    /// Fails once the payer alone is past the budget, or all are far past it. Going on that far
    /// shows who is really the largest.
    pub(crate) fn charge(&mut self, bytes: u64) -> Result<(), Box<Problem>> {
        let budget = self.limits.build_bytes;
        self.charges[self.payer] = self.charges[self.payer].saturating_add(bytes);
        self.total = self.total.saturating_add(bytes);
        if self.charges[self.payer] <= budget && self.total / 2 <= budget {
            return Ok(());
        }
        Err(Problem::new(
            ProblemCode::LimitExceeded,
            format!("the build is past its limit of {} of pixels", show_bytes(budget)),
        )
        .into())
    }

    /// A node that is checked against the limits, and paid for if it is new.
    pub(crate) fn add(&mut self, op: Op, inputs: &[NodeId], size: Size) -> Result<NodeId, Box<Problem>> {
        self.limits.check_image(size)?;
        let (reads, table) = match &op {
            Op::Edit(PixelEdit::Window(_)) => (0, 0),
            Op::Edit(PixelEdit::Remap(pairs)) => (0, pairs.len() as u64 * 16),
            _ => (inputs.iter().map(|&input| area(self.size(input)).max(64)).sum(), 0),
        };
        let count = self.nodes.len();
        let node = self.insert(op, inputs, size);
        let cost = if self.nodes.len() > count {
            (area(size).max(reads) * 4).max(NODE_COST)
        } else {
            64 * inputs.len() as u64
        };
        self.charge(cost + table).map(|()| node)
    }

    /// A node that is paid for elsewhere.
    pub(crate) fn insert(&mut self, op: Op, inputs: &[NodeId], size: Size) -> NodeId {
        let input_digests: Vec<_> = inputs.iter().map(|&input| Raw(self.nodes[input as usize].digest)).collect();
        let digest = self.digester.of(&(&op, size, input_digests));
        *self.by_digest.entry(digest).or_insert_with(|| {
            self.nodes.push(Node { op, inputs: inputs.into(), size, digest });
            self.nodes.len() as NodeId - 1
        })
    }

    /// `node` at `size`, which may be the one that it has.
    pub(crate) fn resized(&mut self, node: NodeId, size: Size, filter: crate::Filter) -> Result<NodeId, Box<Problem>> {
        if self.size(node) == size { Ok(node) } else { self.add(Op::Edit(PixelEdit::Resize(filter)), &[node], size) }
    }

    /// For each node, whether one of `outputs` needs it.
    pub fn needed_by(&self, outputs: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        let mut needed = vec![false; self.nodes.len()];
        outputs.into_iter().for_each(|node| needed[node as usize] = true);
        for (at, node) in self.nodes.iter().enumerate().rev() {
            if needed[at] {
                node.inputs.iter().for_each(|&input| needed[input as usize] = true);
            }
        }
        needed
    }

    /// For each node, the first of the nodes that are linked to it through any chain of inputs.
    pub fn components(&self) -> Vec<NodeId> {
        fn root(parents: &mut [NodeId], mut node: NodeId) -> NodeId {
            while parents[node as usize] != node {
                parents[node as usize] = parents[parents[node as usize] as usize];
                node = parents[node as usize];
            }
            node
        }
        let mut parents: Vec<_> = (0..self.nodes.len() as NodeId).collect();
        for (at, node) in (0..).zip(&self.nodes) {
            for &input in &node.inputs {
                let (a, b) = (root(&mut parents, at), root(&mut parents, input));
                parents[a.max(b) as usize] = a.min(b);
            }
        }
        (0..self.nodes.len() as NodeId).map(|node| root(&mut parents, node)).collect()
    }
}
