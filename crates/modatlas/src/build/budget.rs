//! The limit on a whole build's pixels.

use super::plan::recipes::Op;
use super::{BuildError, Loaded};
use crate::catalog::Catalog;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::area;
use crate::common::text::show_bytes;

impl Loaded {
    /// Leaves the largest mod out if the plan is past the limit. Nothing has been decoded for it.
    pub(crate) fn enforce_budget(&mut self) -> Result<(), BuildError> {
        let index = &self.catalog.0;
        let budget = index.game().limits.build_bytes;
        let (charges, over_at) = self.charges(budget);
        let total = charges.iter().fold(0, |total: u64, charge| total.saturating_add(*charge));
        if total <= budget {
            return Ok(());
        }
        let largest =
            charges.iter().enumerate().skip(1).max_by_key(|(_, charge)| **charge).filter(|_| charges[0] <= budget);
        let limit = format!("the build is past its limit of {} of pixels", show_bytes(budget));
        let Some((layer, &charge)) = largest else {
            // Leaving mods out wouldn't help, so the base keeps what fits.
            let dropped = self.plan.entries.iter_mut().skip(over_at).filter(|entry| entry.is_packed);
            dropped.for_each(|entry| entry.outcome = crate::build::plan::Outcome::Unreadable(0));
            self.plan.problems.push(
                Problem::new(ProblemCode::LimitExceeded, format!("{limit}, even without mods")).in_mod(crate::BASE),
            );
            return Ok(());
        };
        let verdict = Problem::new(
            ProblemCode::LimitExceeded,
            format!("{limit}, and this is its largest mod, with at least {}", show_bytes(charge)),
        );
        let mut refused = index.stack.0.refused.clone();
        refused.push(
            verdict.in_mod(&index.layers()[layer].id).with_hint("disable other large mods, or raise the game's limit"),
        );
        Err(BuildError::StartAgain(Catalog::open_without(index.game(), refused)?))
    }

    /// What each layer costs, and the first entry at which the images alone are past `budget`.
    fn charges(&self, budget: u64) -> (Vec<u64>, usize) {
        let graph = &self.plan.graph;
        let mut charges = graph.charges.clone();
        let mut seen = vec![false; graph.nodes.len()];
        let mut padded_in = vec![None; graph.nodes.len()];
        let (mut images, mut over_at) = (0, usize::MAX);
        let mut to_visit = Vec::new();
        for (number, entry) in self.plan.entries.iter().enumerate().filter(|(_, entry)| entry.is_packed) {
            let Some(sprite) = self.sprite(number) else { continue };
            let mut charge = |layer: usize, bytes: u64| {
                charges[layer] = charges[layer].saturating_add(bytes);
                images += bytes;
            };
            to_visit.extend(sprite.frames.iter().map(|frame| frame.node as usize));
            while let Some(at) = to_visit.pop() {
                if !std::mem::replace(&mut seen[at], true) {
                    let node = &graph.nodes[at];
                    to_visit.extend(node.inputs.iter().map(|&input| input as usize));
                    if let Op::Decode { file, .. } = node.op {
                        charge(file.layer(), area(node.size) * 4);
                    }
                }
            }
            for frame in &sprite.frames {
                // With mip levels, what is around a small frame can be thousands of times its size.
                if padded_in[frame.node as usize].replace(entry.group) != Some(entry.group) {
                    let size = graph.size(frame.node);
                    charge(sprite.layer, (area(self.groups.0[entry.group].padded(size)) - area(size)) * 4);
                }
            }
            if let Some((size, owner)) = self.layer_sizes[entry.group] {
                // Whoever made the layers so large pays for all of them.
                charge(owner, area(size) * 4 * sprite.frames.len() as u64);
            }
            if images > budget {
                over_at = over_at.min(number);
            }
        }
        (charges, over_at)
    }
}
