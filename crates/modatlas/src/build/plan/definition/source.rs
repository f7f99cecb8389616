//! Where a definition's pixels come from.

use super::{Context, Lineage};
use crate::build::plan::names::table::split_layer;
use crate::build::plan::recipes::MENTION_COST;
use crate::build::plan::sprite::Planned;
use crate::build::plan::{Fault, Outcome, Planner};
use crate::common::name::nearest;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::Definition;

impl Planner<'_> {
    pub(crate) fn source(&mut self, definition: &Definition, context: Context) -> Result<Planned, Fault> {
        let mut sprite = self.source_frames(definition, context)?;
        let is_assembled = definition.sequence.is_some() || definition.layers.is_some();
        if let Some(so_far) = context.so_far
            && is_assembled
            && Lineage::of(definition, &self.table.rows[context.row].name) == Lineage::SoFar
        {
            sprite.properties = sprite.properties.or(&so_far.properties);
            sprite.mutation.clone_from(&so_far.mutation);
        }
        Ok(sprite)
    }

    fn source_frames(&mut self, definition: &Definition, context: Context) -> Result<Planned, Fault> {
        if let Some(name) = &definition.from {
            self.lookup(name, context)
        } else if let Some(names) = &definition.sequence {
            self.concatenate(names.iter().map(String::as_str), context)
        } else if let Some(pattern) = &definition.pattern {
            let table = self.table;
            let rows = table.matching(pattern, context.row, &mut self.graph)?;
            if rows.is_empty() {
                return Err(Problem::new(ProblemCode::UnknownSource, format!("no sprite matches `{pattern}`")).into());
            }
            self.concatenate(rows.into_iter().map(|row| &*table.rows[row].name), context)
        } else if let Some(layers) = &definition.layers {
            self.composite(definition, layers, context)
        } else if let Some(shape) = definition.shape {
            self.shape(definition, shape, context)
        } else {
            self.so_far(context)
        }
    }

    fn so_far(&mut self, context: Context) -> Result<Planned, Fault> {
        let Some(sprite) = context.so_far else {
            return Err(self.unknown(&self.table.rows[context.row].name, "has no image in this or a lower layer"));
        };
        self.graph.charge(sprite.frames.len() as u64 * 64)?;
        Ok(sprite.clone())
    }

    fn concatenate<'n>(&mut self, names: impl Iterator<Item = &'n str>, context: Context) -> Result<Planned, Fault> {
        let mut all = Planned::new(Vec::new(), context.layer);
        for name in names {
            let part = self.input(name, context)?;
            self.inputs.index.game().limits.check_frames((all.frames.len() + part.frames.len()) as u64)?;
            if all.frames.is_empty() {
                all.shipped.clone_from(&part.shipped);
                all.properties.anchor = part.properties.anchor;
            }
            all.absorb(&part);
            all.frames.extend(part.frames);
        }
        Ok(all)
    }

    /// A sprite whose pixels are to be read.
    pub(crate) fn input(&mut self, reference: &str, context: Context) -> Result<Planned, Fault> {
        let sprite = self.lookup(reference, context)?;
        if sprite.is_promised { Err(self.made_by_code(context.row)) } else { Ok(sprite) }
    }

    fn lookup(&mut self, reference: &str, context: Context) -> Result<Planned, Fault> {
        let (layer_id, name) = split_layer(reference);
        let Some(row) = self.table.find(name) else { return Err(self.unknown(name, "is in no layer")) };
        let mut sprite = match (layer_id, &self.outcomes[row]) {
            (Some(id), _) => self.layers_image(id, row)?,
            _ if row == context.row => return self.so_far(context),
            (_, Some(Outcome::Sprite(sprite))) => sprite.clone(),
            (_, Some(Outcome::Unreadable(layer))) => return Err(Fault::Unreadable(*layer)),
            (_, Some(Outcome::Nothing)) => return Err(Fault::Silent),
            (_, None) => {
                let cycle = self.cycles.get(&(context.row, row)).ok_or(Fault::Silent)?;
                return Err(Problem::new(
                    ProblemCode::DefinitionCycle,
                    format!("each of these is made from the next: {cycle}"),
                )
                .into());
            }
        };
        if sprite.is_drawn_by_code() {
            return Err(self.made_by_code(row));
        }
        if context.layer == 0 {
            self.graph.payer = self.graph.payer.max(sprite.layer);
        }
        self.graph.charge(sprite.frames.len() as u64 * MENTION_COST)?;
        sprite.depth += 1;
        sprite.properties.pack = None;
        Ok(sprite)
    }

    fn layers_image(&mut self, id: &str, row: usize) -> Result<Planned, Fault> {
        let layers = self.inputs.index.layers();
        let Some(layer) = layers.iter().position(|layer| *layer.id == *id) else {
            let problem = Problem::new(ProblemCode::UnknownSource, format!("no layer called `{id}` is loaded"))
                .with_hint("add it to `requires` in mod.ron");
            return Err(problem.suggesting(nearest(id, layers.iter().map(|layer| &*layer.id))).into());
        };
        let message = format!("`{id}` has no image called `{}`", self.table.rows[row].name);
        self.own_image(row, layer)?.ok_or_else(|| Problem::new(ProblemCode::UnknownSource, message).into())
    }

    fn unknown(&self, name: &str, why: &'static str) -> Fault {
        if self.inputs.options.trust_from_code && self.from_code.matches(name) {
            return Fault::Silent;
        }
        Fault::Unknown(name.to_owned(), why)
    }

    pub(crate) fn made_by_code(&self, row: usize) -> Fault {
        Problem::new(
            ProblemCode::MadeByCode,
            format!("`{}` is drawn by the game's code, after all definitions", self.table.rows[row].name),
        )
        .into()
    }
}
