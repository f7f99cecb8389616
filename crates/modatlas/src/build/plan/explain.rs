//! How a sprite came to be, for people.

use serde::Serialize;

use super::Planner;
use super::names::table::split_layer;
use super::overrides::state::Stacking;
use crate::format::definition::{Definition, Reference};

/// The images and definitions behind one name.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The sprite.
    pub name: String,
    /// In load order.
    pub steps: Vec<Step>,
}

/// One layer's image or definition.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// Whose it is.
    #[serde(rename = "mod")]
    pub mod_id: String,
    /// `None` for the game's code.
    pub file: Option<String>,
    /// A definition's line.
    pub line: Option<u32>,
    /// What it is.
    pub kind: StepKind,
    /// What became of it.
    pub status: StepStatus,
    /// The sprites that it takes pixels from.
    pub sources: Vec<String>,
    /// Its edits, its layers' too, in RON-like words.
    pub edits: Vec<String>,
}

/// What a [`Step`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StepKind {
    /// A loose image, or a sheet's region.
    Image,
    /// A definition of this very name.
    Definition,
    /// A template that matches the name.
    Template,
}

/// What became of a [`Step`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StepStatus {
    /// It shapes the sprite.
    Applied,
    /// A later image, or a definition that starts afresh, took its place.
    Replaced,
    /// A later image cancelled this definition.
    Cancelled,
    /// It has an error, and is skipped.
    Failed,
}

impl Planner<'_> {
    pub(crate) fn explain(&mut self, row: usize, stacking: &Stacking) {
        let index = self.inputs.index;
        let step = |layer: usize, kind, status| {
            let mod_id = index.layers()[layer].id.to_string();
            Step { mod_id, file: None, line: None, kind, status, sources: Vec::new(), edits: Vec::new() }
        };
        let mut steps = Vec::new();
        for &(image, status) in &stacking.images {
            let status =
                if stacking.is_foreign && status == StepStatus::Applied { StepStatus::Replaced } else { status };
            let file = Some(index.file(image.file).1.path().to_owned());
            steps.push((image.file.layer(), Step { file, ..step(image.file.layer(), StepKind::Image, status) }));
        }
        for link in &stacking.chain {
            let (located, definition) = (link.used.located, link.used.definition());
            let (file, line) = located.place.as_ref().map(|(file, line)| (file.to_string(), *line)).unzip();
            let kind = if link.used.is_template() { StepKind::Template } else { StepKind::Definition };
            let sources = self.source_names(definition, row);
            steps.push((
                located.layer,
                Step { file, line, sources, edits: edits_of(definition), ..step(located.layer, kind, link.status) },
            ));
        }
        steps.sort_by_key(|(layer, _)| *layer);
        self.explanations.push(Explanation {
            name: self.table.rows[row].name.to_string(),
            steps: steps.into_iter().map(|(_, step)| step).collect(),
        });
    }

    fn source_names(&mut self, definition: &Definition, row: usize) -> Vec<String> {
        let rows = &self.table.rows;
        let mut names = Vec::new();
        for reference in definition.references() {
            match reference {
                Reference::Pattern(pattern) => {
                    let matches = self.table.matching(pattern, row, &mut self.graph).unwrap_or_default();
                    names.extend(matches.into_iter().map(|row| rows[row].name.to_string()));
                }
                Reference::Itself => {}
                _ if split_layer(reference.text()) == (None, &rows[row].name) => {}
                _ => names.push(reference.text().to_owned()),
            }
        }
        names
    }
}

fn edits_of(definition: &Definition) -> Vec<String> {
    let of_layers = definition.layers.iter().flatten().flat_map(edits_of);
    of_layers.chain(definition.edits.iter().map(|edit| format!("{edit:?}"))).collect()
}
