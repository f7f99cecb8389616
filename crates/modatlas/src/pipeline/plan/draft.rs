//! A plan in the making. Sprites are copied, and frames and recipes made, only through it, so it does the charging.

use index_vec::IndexVec;

use super::fault::Fault;
use super::meter::{Author, Cost, Meters, Supplier};
use super::recipes::{Op, RecipeId, Recipes};
use super::sprite::PlannedSprite;
use crate::common::layer_id::LayerId;
use crate::common::limits::Limits;
use crate::common::problem_list::ProblemList;
use crate::common::size::{Size, area};
use crate::pipeline::inputs::Inputs;
use crate::pixels::Filter;
use crate::pixels::edit::PixelEdit;

pub(crate) struct Draft {
    pub recipes: Recipes,
    /// Who pays for following each recipe: the first that asked for it.
    pub payers: IndexVec<RecipeId, LayerId>,
    pub meters: Meters,
    pub problems: ProblemList,
    pub limits: Limits,
    /// Of the work at hand.
    author: Author,
    /// Of the art that it has read so far.
    supplier: Supplier,
    largest_frame: u64,
}

impl Draft {
    pub fn new(inputs: &Inputs, meters: Meters, problems: ProblemList) -> Self {
        Self {
            recipes: Recipes::with_capacity(inputs.catalog().images.len()),
            payers: IndexVec::new(),
            meters,
            problems,
            limits: inputs.limits().clone(),
            author: LayerId::BASE.into(),
            supplier: LayerId::BASE.into(),
            largest_frame: 0,
        }
    }

    /// Begins a piece of work, on a name that is there because of the layer `origin`.
    pub fn begin(&mut self, author: impl Into<Author>, origin: LayerId) {
        (self.author, self.supplier, self.largest_frame) = (author.into(), origin.into(), 0);
    }

    /// Reads an image, which has a payer of its own, in the middle of other work.
    pub fn for_image<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let at_hand = (self.author, self.supplier, self.largest_frame);
        let image = read(self);
        (self.author, self.supplier, self.largest_frame) = at_hand;
        image
    }

    /// Who pays for the work at hand.
    pub fn payer(&mut self) -> LayerId {
        self.meters.payer(self.author, self.supplier)
    }

    pub fn charge(&mut self, cost: Cost) -> Result<(), Fault> {
        let payer = self.payer();
        Ok(self.meters.charge(payer, cost)?)
    }

    /// A sprite to work on.
    pub fn copy(&mut self, sprite: &PlannedSprite) -> Result<PlannedSprite, Fault> {
        self.supplier = self.supplier.or_greater(sprite.supplier);
        self.largest_frame = self.largest_frame.max(sprite.pixels(&self.recipes).max().unwrap_or(0));
        self.charge(Cost::FRAME.times(sprite.frames.len()) + Cost::reading(sprite.scale_by_layer.len() as u64))?;
        Ok(sprite.clone())
    }

    /// Allows `sprite` so many new frames, each with its points.
    pub fn allow_frames(&mut self, sprite: &PlannedSprite, frames: usize) -> Result<(), Fault> {
        self.limits.check_frames(frames as u64)?;
        self.charge(Cost::FRAME.times(frames) + Cost::copying(sprite.properties.points.bytes(frames)))
    }

    /// A recipe that is checked against the limits, and paid for.
    pub fn add(&mut self, op: Op, inputs: &[RecipeId], size: Size) -> Result<RecipeId, Fault> {
        self.limits.check_image(size)?;
        // A mod that makes a frame much larger than all that it has read pays from there on.
        if self.author.layer.is_mod() && area(size) > 2 * self.largest_frame {
            self.author.definition = None;
        }
        let cost = Cost::RECIPE + Cost::copying(op.table_bytes() + 48 * inputs.len() as u64);
        let (next, payer) = (self.payers.next_idx(), self.payer());
        let recipe = self.insert(op, inputs, size, payer);
        self.meters.charge(payer, if recipe == next { cost } else { Cost { memory: 0, ..cost } })?;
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

    pub fn edit(&mut self, recipe: RecipeId, edit: PixelEdit, size: Size) -> Result<RecipeId, Fault> {
        self.add(Op::Edit(edit), &[recipe], size)
    }

    /// `recipe` at `size`, which may be the one that it has.
    pub fn resized(&mut self, recipe: RecipeId, size: Size, filter: Filter) -> Result<RecipeId, Fault> {
        if self.recipes[recipe].size == size { Ok(recipe) } else { self.edit(recipe, PixelEdit::Resize(filter), size) }
    }
}
