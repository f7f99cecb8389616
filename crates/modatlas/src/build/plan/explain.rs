//! How a sprite came to be, for people.

use serde::Serialize;

use super::budget::Budget;
use super::definition::source::Sources;
use super::names::table::{RowId, Table};
use super::overrides::Combination;
use super::overrides::link::StepStatus;
use crate::common::layer_id::LayerId;
use crate::common::name::split_layer;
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
    /// Its edits and those of its parts, in RON-like words.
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

pub(crate) fn explain(row: RowId, combination: &Combination, sources: &Sources, budget: &mut Budget) -> Explanation {
    let catalog = sources.inputs.catalog();
    let step = |layer: LayerId, kind, status| {
        let mod_id = catalog.layers()[layer].id.to_string();
        Step { mod_id, file: None, line: None, kind, status, sources: Vec::new(), edits: Vec::new() }
    };
    let winner = combination.files.iter().rfind(|(_, is_readable)| *is_readable).filter(|_| !combination.is_foreign);
    let mut steps = Vec::new();
    for tried @ &(file, is_readable) in &combination.files {
        let status = match is_readable {
            false => StepStatus::Failed,
            true if Some(tried) == winner => StepStatus::Applied,
            true => StepStatus::Replaced,
        };
        let path = catalog.file(file).1.path().to_owned();
        steps.push((file.layer(), Step { file: Some(path), ..step(file.layer(), StepKind::Image, status) }));
    }
    for link in &combination.chain {
        let (located, definition) = (link.used.located, link.used.definition());
        let (file, line) = located.place.as_ref().map(|(file, line)| (file.to_string(), *line)).unzip();
        let kind = if link.used.is_template() { StepKind::Template } else { StepKind::Definition };
        let (sources, edits) = (source_names(definition, row, sources.table, budget), edits_of(definition));
        steps.push((located.layer, Step { file, line, sources, edits, ..step(located.layer, kind, link.status) }));
    }
    steps.sort_by_key(|(layer, _)| *layer);
    Explanation {
        name: sources.table.rows[row].name.to_string(),
        steps: steps.into_iter().map(|(_, step)| step).collect(),
    }
}

fn source_names(definition: &Definition, row: RowId, table: &Table, budget: &mut Budget) -> Vec<String> {
    let mut names = Vec::new();
    for reference in definition.references() {
        match reference {
            Reference::Pattern(pattern) => {
                let matches = table.matching(pattern, row, budget).unwrap_or_default();
                names.extend(matches.into_iter().map(|row| table.rows[row].name.to_string()));
            }
            Reference::Itself => {}
            _ if split_layer(reference.text()) == (None, &table.rows[row].name) => {}
            _ => names.push(reference.text().to_owned()),
        }
    }
    names
}

fn edits_of(definition: &Definition) -> Vec<String> {
    let of_parts = definition.layers.iter().flatten().flat_map(edits_of);
    of_parts.chain(definition.edits.iter().map(|edit| format!("{edit:?}"))).collect()
}
