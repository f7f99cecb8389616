//! What planning writes to.

use index_vec::IndexVec;

use super::budget::Budget;
use super::cost::Cost;
use super::fault::Fault;
use super::recipes::{Op, RecipeId, Recipes};
use crate::common::layer_id::LayerId;
use crate::common::limits::Limits;
use crate::common::problem_list::ProblemList;
use crate::common::size::Size;
use crate::pipeline::inputs::Inputs;
use crate::pixels::Filter;
use crate::pixels::edit::PixelEdit;

/// A plan in the making.
pub(crate) struct Draft {
    pub recipes: Recipes,
    /// Who pays for following each recipe: the first that asked for it.
    pub payers: IndexVec<RecipeId, LayerId>,
    pub budget: Budget,
    pub problems: ProblemList,
    pub limits: Limits,
}

impl Draft {
    pub fn new(inputs: &Inputs, budget: Budget, problems: ProblemList) -> Self {
        let recipes = Recipes::with_capacity(inputs.catalog().images.len());
        Self { recipes, payers: IndexVec::new(), budget, problems, limits: inputs.limits().clone() }
    }

    /// A recipe that is checked against the limits, and whose place in the plan is paid for.
    pub fn add(&mut self, op: Op, inputs: &[RecipeId], size: Size, payer: LayerId) -> Result<RecipeId, Fault> {
        self.limits.check_image(size)?;
        let table = match &op {
            Op::Edit(PixelEdit::Remap(pairs)) => pairs.len() as u64 * 32,
            Op::Edit(PixelEdit::KeepWithin(mesh)) => mesh.len() as u64 * 32,
            _ => 0,
        };
        let next = self.payers.next_idx();
        let recipe = self.insert(op, inputs, size, payer);
        let cost = Cost::RECIPE + Cost::copying(table + 48 * inputs.len() as u64);
        self.budget.charge(payer, if recipe == next { cost } else { Cost { memory: 0, ..cost } })?;
        Ok(recipe)
    }

    /// A recipe of which there are no more than files, or than frames that have been paid for.
    pub fn insert(&mut self, op: Op, inputs: &[RecipeId], size: Size, payer: LayerId) -> RecipeId {
        let recipe = self.recipes.insert(op, inputs, size);
        if recipe == self.payers.next_idx() {
            self.payers.push(payer);
        }
        recipe
    }

    /// `recipe` at `size`, which may be the one that it has.
    pub fn resized(&mut self, recipe: RecipeId, size: Size, filter: Filter, payer: LayerId) -> Result<RecipeId, Fault> {
        if self.recipes[recipe].size == size {
            Ok(recipe)
        } else {
            self.add(Op::Edit(PixelEdit::Resize(filter)), &[recipe], size, payer)
        }
    }
}
