//! What planning writes to.

use super::budget::{Budget, RECIPE_COST, STEP_COST};
use super::recipes::{Op, RecipeId, Recipes};
use crate::catalog::inner::CatalogInner;
use crate::common::limits::Limits;
use crate::common::problem::Problem;
use crate::common::size::{Size, area};
use crate::pixels::Filter;
use crate::pixels::edit::PixelEdit;

/// A plan in the making.
pub(crate) struct Draft {
    pub recipes: Recipes,
    pub budget: Budget,
    pub problems: Vec<Problem>,
    pub limits: Limits,
}

impl Draft {
    pub fn new(catalog: &CatalogInner) -> Self {
        let (recipes, budget) = (Recipes::with_capacity(catalog.images.len()), Budget::new(catalog));
        Self { recipes, budget, problems: Vec::new(), limits: catalog.limits().clone() }
    }

    /// A recipe that is checked against the limits, and paid for if it is new.
    pub fn add(&mut self, op: Op, inputs: &[RecipeId], size: Size) -> Result<RecipeId, Box<Problem>> {
        self.limits.check_image(size)?;
        let (reads, table) = match &op {
            Op::Edit(PixelEdit::Window(_)) => (0, 0),
            Op::Edit(PixelEdit::Remap(pairs)) => (0, pairs.len() as u64 * 16),
            _ => (inputs.iter().map(|&input| area(self.recipes[input].size).max(64)).sum(), 0),
        };
        let next = self.recipes.all().next_idx();
        let recipe = self.recipes.insert(op, inputs, size);
        let cost =
            if recipe == next { (area(size).max(reads) * 4).max(RECIPE_COST) } else { STEP_COST * inputs.len() as u64 };
        self.budget.charge(cost + table).map(|()| recipe)
    }

    /// `recipe` at `size`, which may be the one that it has.
    pub fn resized(&mut self, recipe: RecipeId, size: Size, filter: Filter) -> Result<RecipeId, Box<Problem>> {
        if self.recipes[recipe].size == size {
            Ok(recipe)
        } else {
            self.add(Op::Edit(PixelEdit::Resize(filter)), &[recipe], size)
        }
    }
}
