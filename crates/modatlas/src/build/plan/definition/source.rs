//! What the names in a definition stand for.

use index_vec::IndexVec;

use crate::build::inputs::Inputs;
use crate::build::plan::budget::{MENTION_COST, STEP_COST};
use crate::build::plan::draft::Draft;
use crate::build::plan::entry::Outcome;
use crate::build::plan::fault::Fault;
use crate::build::plan::image::own_image;
use crate::build::plan::image::read::ImageReader;
use crate::build::plan::names::order::Cycles;
use crate::build::plan::names::table::{RowId, Table};
use crate::build::plan::sprite::PlannedSprite;
use crate::common::glob::Globs;
use crate::common::layer_id::LayerId;
use crate::common::name::{nearest, split_layer};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::pixels::Filter;

/// All that a definition can take pixels from.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub inputs: &'a Inputs,
    pub table: &'a Table<'a>,
    pub images: ImageReader<'a>,
    /// `None` until planned. A source is still unplanned only when it closes a cycle.
    pub outcomes: &'a IndexVec<RowId, Option<Outcome>>,
    pub cycles: &'a Cycles,
    /// Names that are taken to exist, since the game's code would make them if it ran.
    pub trusted: &'a Globs,
}

/// Where a definition is being applied.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub sources: &'a Sources<'a>,
    /// The name being defined.
    pub row: RowId,
    /// The definition's.
    pub layer: LayerId,
    /// What the name itself means as a source.
    pub so_far: Option<&'a PlannedSprite>,
    /// For a part of a composite.
    pub canvas: Option<Canvas>,
}

#[derive(Clone, Copy)]
pub(crate) struct Canvas {
    /// Logical.
    pub size: [f32; 2],
    pub scale: f32,
}

impl<'a> Context<'a> {
    pub fn name(self) -> &'a str {
        &self.sources.table.rows[self.row].name
    }

    /// How the name's group is sampled.
    pub fn filter(self) -> Filter {
        let groups = &self.sources.inputs.groups;
        groups[groups.of(self.name())].filter
    }

    pub fn result_so_far(self, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let sprite = self.so_far.ok_or_else(|| self.unknown(self.name(), "has no image in this or a lower layer"))?;
        draft.budget.charge(sprite.frames.len() as u64 * STEP_COST)?;
        Ok(sprite.clone())
    }

    /// The frames of the sprites that match a glob.
    pub fn matches_of(self, pattern: &str, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let table = self.sources.table;
        let rows = table.matching(pattern, self.row, &mut draft.budget)?;
        if rows.is_empty() {
            return Err(Problem::new(ProblemCode::UnknownSource, format!("no sprite matches `{pattern}`")).into());
        }
        self.concatenate(rows.into_iter().map(|row| &*table.rows[row].name), draft)
    }

    pub fn concatenate<'n>(
        self,
        names: impl Iterator<Item = &'n str>,
        draft: &mut Draft,
    ) -> Result<PlannedSprite, Fault> {
        let mut all = PlannedSprite::new(Vec::new(), self.layer);
        for name in names {
            let part = self.input(name, draft)?;
            draft.limits.check_frames((all.frames.len() + part.frames.len()) as u64)?;
            if all.frames.is_empty() {
                all.scale_by_layer.clone_from(&part.scale_by_layer);
                all.properties.anchor = part.properties.anchor;
            }
            all.absorb(&part);
            all.frames.extend(part.frames);
        }
        Ok(all)
    }

    /// A sprite whose pixels are to be read, which those that the game only promised can't be.
    pub fn input(self, reference: &str, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let sprite = self.lookup(reference, draft)?;
        if sprite.is_promised { Err(made_by_code(self.name())) } else { Ok(sprite) }
    }

    /// What `name` or `layer:name` stands for.
    pub fn lookup(self, reference: &str, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let (layer_id, name) = split_layer(reference);
        let row = self.sources.table.find(name).ok_or_else(|| self.unknown(name, "is in no layer"))?;
        let mut sprite = match layer_id {
            Some(id) => self.layers_image(id, row, draft)?,
            None if row == self.row => return self.result_so_far(draft),
            None => self.final_result(row)?,
        };
        if sprite.is_drawn_by_code() {
            return Err(made_by_code(name));
        }
        // A mod pays for what the base does with its art.
        if !self.layer.is_mod() {
            draft.budget.payer = draft.budget.payer.max(sprite.layer);
        }
        draft.budget.charge(sprite.frames.len() as u64 * MENTION_COST)?;
        sprite.depth += 1;
        sprite.properties.pack = None;
        Ok(sprite)
    }

    fn final_result(self, row: RowId) -> Result<PlannedSprite, Fault> {
        match &self.sources.outcomes[row] {
            Some(Outcome::Sprite(sprite)) => Ok(sprite.clone()),
            Some(Outcome::Unreadable(layer)) => Err(Fault::Unreadable(*layer)),
            Some(Outcome::Nothing) => Err(Fault::Silent),
            None => {
                let cycle = self.sources.cycles.get(&(self.row, row)).ok_or(Fault::Silent)?;
                Err(Problem::new(ProblemCode::DefinitionCycle, format!("each of these is made from the next: {cycle}"))
                    .into())
            }
        }
    }

    fn layers_image(self, id: &str, row: RowId, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let (catalog, row) = (self.sources.inputs.catalog(), &self.sources.table.rows[row]);
        let Some(layer) = catalog.layer_called(id) else {
            let problem = Problem::new(ProblemCode::UnknownSource, format!("no layer called `{id}` is loaded"))
                .with_hint("add it to `requires` in mod.ron");
            return Err(problem.suggesting(nearest(id, catalog.layers().iter().map(|layer| &*layer.id))).into());
        };
        let missing = || Problem::new(ProblemCode::UnknownSource, format!("`{id}` has no image called `{}`", row.name));
        own_image(row, layer, self.sources.images, draft)?.ok_or_else(|| missing().into())
    }

    fn unknown(self, name: &str, why: &'static str) -> Fault {
        if self.sources.trusted.matches(name) { Fault::Silent } else { Fault::Unknown(name.to_owned(), why) }
    }
}

pub(super) fn made_by_code(name: &str) -> Fault {
    Problem::new(ProblemCode::MadeByCode, format!("`{name}` is drawn by the game's code, after all definitions")).into()
}
