//! How a sprite came to be, for people.

use serde::Serialize;

use super::names::dependencies::Dependencies;
use super::names::table::RowId;
use super::overrides::link::{Combined, StepStatus};
use super::stated::Stated;
use crate::catalog::inner::FileId;
use crate::common::layer_id::LayerId;
use crate::common::name::split_layer;
use crate::format::definition::edit::show::to_ron;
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
    /// Its edits and those of its parts, each as RON.
    pub edits: Vec<String>,
    /// For a sheet's region, the images that it was cut from.
    pub pages: Vec<SheetPage>,
    /// Whether it brings pixels, and doesn't only change those that the name has.
    #[doc(hidden)]
    #[serde(skip)]
    pub gives_pixels: bool,
    #[serde(skip)]
    pub(crate) stated: Stated,
}

/// An image that a sheet's region was cut from: the sheet's own, or a mod's repaint of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SheetPage {
    /// Whose it is.
    #[serde(rename = "mod")]
    pub mod_id: String,
    /// Relative to that layer.
    pub file: String,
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

/// What a mod that gave way has for the name counts as failed.
pub(crate) fn explain(
    id: RowId,
    combined: &Combined,
    gave_way: &[LayerId],
    dependencies: &Dependencies,
) -> Explanation {
    let (row, catalog) = (&dependencies.table.rows[id], dependencies.table.catalog);
    let step = |layer: LayerId, kind, status| Step {
        mod_id: catalog.layers()[layer].id.to_string(),
        file: None,
        line: None,
        kind,
        status,
        sources: Vec::new(),
        edits: Vec::new(),
        pages: Vec::new(),
        gives_pixels: kind == StepKind::Image,
        stated: Stated::default(),
    };
    let path = |file: FileId| catalog.file(file).1.path().to_owned();
    let image_step =
        |file: FileId, status| Step { file: Some(path(file)), ..step(file.layer(), StepKind::Image, status) };
    let page = |&file: &FileId| SheetPage { mod_id: catalog.file(file).0.id.to_string(), file: path(file) };

    let winner = combined.images.iter().rfind(|image| image.is_readable).filter(|_| !combined.is_foreign);
    let mut steps = Vec::new();
    for image in &combined.images {
        let status = match image.is_readable {
            false => StepStatus::Failed,
            true if winner.is_some_and(|winner| winner.file == image.file) => StepStatus::Applied,
            true => StepStatus::Replaced,
        };
        steps.push((
            image.file.layer(),
            Step { pages: image.cut_from.iter().map(page).collect(), ..image_step(image.file, status) },
        ));
    }
    let passed_over =
        row.images.iter().filter(|image| !image.is_sheet_image() && gave_way.contains(&image.file.layer()));
    steps.extend(passed_over.map(|image| (image.file.layer(), image_step(image.file, StepStatus::Failed))));
    for (place, used) in row.definitions.iter().enumerate() {
        let status = combined.link(place).map_or(StepStatus::Failed, |link| link.status);
        let (file, line) = used.located.place.as_ref().map(|(file, line)| (file.to_string(), *line)).unzip();
        let kind = if used.is_template { StepKind::Template } else { StepKind::Definition };
        let (sources, edits) = (source_names(used.definition(), id, dependencies), edits_of(used.definition()));
        let (gives_pixels, stated) = (used.lineage.is_foreign(), Stated::of(used.definition()));
        steps.push((
            used.layer(),
            Step { file, line, sources, edits, gives_pixels, stated, ..step(used.layer(), kind, status) },
        ));
    }
    steps.sort_by_key(|(layer, _)| *layer);
    Explanation { name: row.name.to_string(), steps: steps.into_iter().map(|(_, step)| step).collect() }
}

fn source_names(definition: &Definition, own: RowId, dependencies: &Dependencies) -> Vec<String> {
    let (rows, mut names) = (&dependencies.table.rows, Vec::new());
    for reference in definition.references() {
        match reference {
            Reference::Pattern(pattern) => {
                let matches = dependencies.matches(pattern).unwrap_or_default().iter().filter(|&&row| row != own);
                names.extend(matches.map(|&row| rows[row].name.to_string()));
            }
            Reference::Itself => {}
            _ if split_layer(reference.text()) == (None, &rows[own].name) => {}
            _ => names.push(reference.text().to_owned()),
        }
    }
    names
}

fn edits_of(definition: &Definition) -> Vec<String> {
    let of_parts = definition.layers.iter().flatten().flat_map(edits_of);
    of_parts.chain(definition.edits.iter().map(to_ron)).collect()
}
