//! What planning writes to.

use super::budget::{Budget, RECIPE_COST, STEP_COST};
use super::recipes::{Graph, NodeId, Op};
use crate::catalog::index::Index;
use crate::common::limits::Limits;
use crate::common::problem::Problem;
use crate::common::size::{Size, area};
use crate::pixels::Filter;
use crate::pixels::edit::PixelEdit;

/// A plan in the making.
pub(crate) struct Draft {
    pub graph: Graph,
    pub budget: Budget,
    pub problems: Vec<Problem>,
    pub limits: Limits,
}

impl Draft {
    pub fn new(index: &Index) -> Self {
        let (graph, budget) = (Graph::with_capacity(index.images.len()), Budget::new(index));
        Self { graph, budget, problems: Vec::new(), limits: index.limits().clone() }
    }

    /// A recipe that is checked against the limits, and paid for if it is new.
    pub fn add(&mut self, op: Op, inputs: &[NodeId], size: Size) -> Result<NodeId, Box<Problem>> {
        self.limits.check_image(size)?;
        let (reads, table) = match &op {
            Op::Edit(PixelEdit::Window(_)) => (0, 0),
            Op::Edit(PixelEdit::Remap(pairs)) => (0, pairs.len() as u64 * 16),
            _ => (inputs.iter().map(|&input| area(self.graph[input].size).max(64)).sum(), 0),
        };
        let next = self.graph.all().next_idx();
        let node = self.graph.insert(op, inputs, size);
        let cost =
            if node == next { (area(size).max(reads) * 4).max(RECIPE_COST) } else { STEP_COST * inputs.len() as u64 };
        self.budget.charge(cost + table).map(|()| node)
    }

    /// `node` at `size`, which may be the one that it has.
    pub fn resized(&mut self, node: NodeId, size: Size, filter: Filter) -> Result<NodeId, Box<Problem>> {
        if self.graph[node].size == size {
            Ok(node)
        } else {
            self.add(Op::Edit(PixelEdit::Resize(filter)), &[node], size)
        }
    }
}
