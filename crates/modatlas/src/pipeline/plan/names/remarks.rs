//! Telling of templates that do less than their authors may think.

use std::collections::BTreeMap;

use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::printable;
use crate::format::definition::file::Located;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::plan::budget::{Author, DefinitionId};

const MOST_NAMED: usize = 3;

pub(super) struct Remarks<'a> {
    inputs: &'a Inputs,
    notes: Vec<Problem>,
    /// For each template, a note that names the first names which it skips, and how many there are.
    skips: BTreeMap<DefinitionId, (Problem, usize)>,
}

impl<'a> Remarks<'a> {
    pub fn new(inputs: &'a Inputs) -> Self {
        Self { inputs, notes: Vec::new(), skips: BTreeMap::new() }
    }

    pub fn matches_nothing(&mut self, template: &Located, wanted: &str) {
        let message = format!("the template `{}` does nothing, since no name matches `{wanted}`", template.key);
        self.notes.push(note(self.inputs, ProblemCode::TemplateUnused, message, template));
    }

    /// A name that the game asks for gets a note of its own.
    pub fn skips(&mut self, template: &Located, name: &str, missing: &str) {
        let skipping = |what: String| {
            note(
                self.inputs,
                ProblemCode::TemplateSkipped,
                format!("the template `{}` skips {what}", template.key),
                template,
            )
        };
        let what = || format!("`{name}` for want of `{missing}`");
        let is_asked_for = |name: &str| self.inputs.reservations.explicit.contains_key(name);
        if is_asked_for(name) {
            self.notes.push(skipping(what()).for_sprite(name));
            return;
        }
        let (note, count) = self.skips.entry(Author::of(template).definition).or_insert_with(|| (skipping(what()), 0));
        *count += 1;
        match note.sprite {
            None => note.sprite = Some(name.to_owned()),
            Some(_) => note.other_sprites.push(name.to_owned()),
        }
        if (2..=MOST_NAMED).contains(count) {
            note.message += &printable(&format!(", {}", what()));
        }
    }

    pub fn finish(self) -> impl Iterator<Item = Problem> {
        self.notes.into_iter().chain(self.skips.into_values().map(|(mut note, count)| {
            if count > MOST_NAMED {
                note.message += &format!(", and {} more", count - MOST_NAMED);
            }
            note
        }))
    }
}

fn note(inputs: &Inputs, code: ProblemCode, message: String, template: &Located) -> Problem {
    inputs.catalog().blame_definition(Problem::new(code, message), template)
}
