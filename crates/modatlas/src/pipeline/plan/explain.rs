//! How a sprite came to be, for people.

use serde::Serialize;

use super::graph::Graph;
use super::link::{Folded, Link};
use super::names::row::Role;
use super::names::table::RowId;
use super::view::View;
use crate::catalog::inner::FileId;
use crate::common::digest::{Digest, Digester};
use crate::common::layer_id::LayerId;
use crate::common::name::split_layer;
use crate::common::step_status::StepStatus;
use crate::format::definition::edit::show::to_ron;
use crate::format::definition::{Definition, Paste, Reference};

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
    /// Its edits and those of its overlays, each as RON.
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

/// What one definition tells the game's rules.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stated {
    /// With its `patch`.
    pub data: Option<String>,
    /// A hash of its events, points and timing, if it has any.
    pub animation: Option<Digest>,
    pub pack: Option<bool>,
}

impl Stated {
    /// Without what its clips state.
    pub fn of(definition: &Definition) -> Self {
        Self::of_either(definition, Some(definition))
    }

    /// `own` is the definition again, unless what it says of certain frames is for another sprite's.
    fn of_either(definition: &Definition, own: Option<&Definition>) -> Self {
        let Definition { fps, duration_ms, play, pack, .. } = definition;
        let (durations_ms, events) =
            (own.and_then(|it| it.durations_ms.as_ref()), own.and_then(|it| it.events.as_ref()));
        let points = definition.points.iter().filter(|(_, point)| own.is_some() || point.fits_any_frames());
        let points = Vec::from_iter(points.map(|(name, it)| (name, it.at, it.around, &it.facings, &it.frames)));
        let has_timing = fps.is_some() || duration_ms.is_some() || durations_ms.is_some() || play.is_some();
        let animation = (has_timing || events.is_some() || !points.is_empty()).then(|| {
            Digester::default().of(&(fps, duration_ms, durations_ms, play.map(|it| it as u8), events, points))
        });
        let data = own.and_then(|it| match (&it.data, &it.patch) {
            (data, Some(patch)) => Some(format!("(data: {}\n, patch: {patch}\n)", data.as_deref().unwrap_or("()"))),
            (data, None) => data.clone(),
        });
        Self { data, animation, pack: *pack }
    }
}

/// What a mod that gave way has for the name counts as failed.
pub(crate) fn explain(id: RowId, folded: &Folded, gave_way: &[LayerId], graph: &Graph) -> Explanation {
    let (row, catalog) = (&graph.table.rows[id], graph.table.catalog);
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

    let winner = folded.images.iter().rfind(|image| image.is_readable).filter(|_| !folded.is_foreign);
    let mut steps = Vec::new();
    for image in &folded.images {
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
    for link in graph.links(id, &View::WHOLE).iter().filter(|link| link.role != Role::Request) {
        let is_left = |link: &Link| link.has_pasted && link.status == StepStatus::Replaced && !folded.is_foreign;
        let status_of = |link: &Link| if is_left(link) { StepStatus::Applied } else { link.status };
        let status = folded.link(link.place).map_or(StepStatus::Failed, status_of);
        let (file, line) = link.binding.located.place.as_ref().map(|(file, line)| (file.to_string(), *line)).unzip();
        let kind = if link.binding.is_template { StepKind::Template } else { StepKind::Definition };
        let (sources, edits) = (source_names(link, id, graph), edits_of(link.definition));
        let (gives_pixels, stated, layer) =
            (link.lineage.is_foreign(), Stated::of_either(link.definition, link.about_frames()), link.layer());
        steps.push((layer, Step { file, line, sources, edits, gives_pixels, stated, ..step(layer, kind, status) }));
    }
    steps.sort_by_key(|(layer, _)| *layer);
    Explanation { name: row.name.to_string(), steps: steps.into_iter().map(|(_, step)| step).collect() }
}

fn source_names(link: &Link, own: RowId, graph: &Graph) -> Vec<String> {
    let (table, row) = (graph.table, &graph.table.rows[own]);
    let sheet = row.clip_of.as_ref().filter(|_| link.role == Role::Slice);
    let mut names = Vec::from_iter(sheet.map(|clip| clip.sprite.to_string()));
    let inherited = if link.role == Role::Inherited { link.definition.whole_sources() } else { Vec::new() };
    for reference in link.definition.references() {
        match reference {
            Reference::Pattern(pattern) => {
                let matches = graph.matches(pattern, &View::WHOLE).into_iter().flatten().filter(|&row| row != own);
                names.extend(matches.map(|row| table.rows[row].name.to_string()));
            }
            Reference::Itself => {}
            _ if split_layer(reference.text()) == (None, &row.name) => {}
            Reference::Source(name) if inherited.contains(&name) => {
                let clip = row.clip_key().and_then(|key| table.find_clip(name, key, &View::WHOLE));
                names.push(clip.map_or(name, |clip| &table.rows[clip].name).to_owned());
            }
            _ => names.push(reference.text().to_owned()),
        }
    }
    names
}

fn edits_of(definition: &Definition) -> Vec<String> {
    let of_overlays = definition.layers.iter().flatten().flat_map(edits_of);
    let pastes =
        definition.paste.iter().map(|Paste { from, at: [x, y] }| format!("paste: [(from: {from:?}, at: ({x}, {y}))]"));
    let patch = definition.patch.iter().map(|steps| format!("patch: {steps}"));
    of_overlays.chain(pastes).chain(definition.edits.iter().map(to_ron)).chain(patch).collect()
}
