//! Every name, sorted, and which of them are there in a view.

use std::collections::BTreeMap;

use foldhash::HashSet;
use index_vec::IndexVec;

use super::row::{Binding, Role, Row};
use crate::catalog::inner::{CatalogInner, Image};
use crate::common::glob::{Globs, literal_prefix};
use crate::common::layer_id::LayerId;
use crate::common::name::{Name, split_layer};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::meter::{Author, Cost, Meters};
use crate::pipeline::plan::view::View;

index_vec::define_index_type! {
    /// A place in the table. It lasts until rows are added.
    pub(crate) struct RowId = u32;
}

pub(crate) struct Table<'a> {
    /// Sorted by name.
    pub rows: IndexVec<RowId, Row<'a>>,
    pub catalog: &'a CatalogInner,
}

impl<'a> Table<'a> {
    /// A row for each name that has an image.
    pub fn of_images(catalog: &'a CatalogInner) -> Self {
        Self { rows: catalog.images.iter().map(|(name, images)| Row::new(name.clone(), images)).collect(), catalog }
    }

    /// Gives each name a row, and its binding if it comes with one.
    pub fn add_rows(&mut self, names: impl IntoIterator<Item = (Name, Option<Binding<'a>>)>) {
        let mut new = BTreeMap::new();
        for (name, binding) in names {
            let row = match self.find(&name) {
                Some(row) => &mut self.rows[row],
                None => new.entry(name.clone()).or_insert_with(|| Row::new(name, &[])),
            };
            row.bindings.extend(binding);
        }
        if !new.is_empty() {
            self.rows.extend(new.into_values());
            self.rows.sort_by(|a, b| a.name.cmp(&b.name));
        }
    }

    pub fn find(&self, name: &str) -> Option<RowId> {
        self.rows.binary_search_by(|row| (*row.name).cmp(name)).ok()
    }

    pub fn row_called(&self, name: &str) -> Option<&Row<'a>> {
        Some(&self.rows[self.find(name)?])
    }

    /// The row whose clip this one is.
    pub fn sprite_of(&self, clip: RowId) -> Option<RowId> {
        self.find(&self.rows[clip].clip_of.as_ref()?.sprite)
    }

    /// The clip of `sprite` that has this key, if it has one in the view.
    pub fn find_clip(&self, sprite: &str, key: &str, view: &View) -> Option<RowId> {
        self.find(&format!("{sprite}/{key}")).filter(|&clip| self.is_clip(clip, view))
    }

    /// Whether a definition or a tag in the view makes the name a clip.
    pub fn is_clip(&self, start: RowId, view: &View) -> bool {
        if !view.hides_any() {
            return self.rows[start].clip_of.is_some();
        }
        // A clip may be inherited through any number of sprites.
        let (mut to_visit, mut seen) = (vec![start], HashSet::default());
        while let Some(clip) = to_visit.pop() {
            let Some((sprite, key)) = self.sprite_of(clip).zip(self.rows[clip].clip_key()) else { continue };
            if self.rows[clip].images.iter().any(|image| image.tag().is_some() && view.shows(image.file.layer())) {
                return true;
            }
            let sprite = &self.rows[sprite];
            let is_there = sprite.origin.is_some_and(|origin| view.shows(origin)) || has_own_pixels(sprite, view);
            for said in sprite.clips.get(key).into_iter().flatten() {
                let binding = &sprite.bindings[said.place];
                if !(is_there && view.shows(binding.layer())) {
                    continue;
                }
                if said.role != Role::Inherited {
                    return true;
                }
                let sources = binding.definition().whole_sources();
                let clips = sources.into_iter().filter_map(|source| self.find(&format!("{source}/{key}")));
                to_visit.extend(clips.filter(|&source| seen.insert(source)));
            }
        }
        false
    }

    /// Whether anything in the view gives the name pixels, but a template.
    pub fn is_there_without_templates(&self, row: RowId, view: &View) -> bool {
        !view.hides_any() || has_own_pixels(&self.rows[row], view) || self.is_clip(row, view)
    }

    pub fn starting_with(&self, prefix: &str) -> impl ExactSizeIterator<Item = RowId> + Clone + use<> {
        let rows = self.rows.as_raw_slice();
        let start = rows.partition_point(|row| *row.name < *prefix);
        (start..start + rows[start..].partition_point(|row| row.name.starts_with(prefix))).map(RowId::new)
    }

    /// The rows that a glob may match in any view, in natural order.
    pub fn matching(&self, pattern: &str, author: Author, meters: &mut Meters) -> Result<Vec<RowId>, Fault> {
        meters.charge(author.layer, Cost::GLOB)?;
        let invalid = |problem: Box<Problem>| Problem::new(ProblemCode::DefinitionInvalid, problem.message);
        let (glob, mut rows) = (Globs::new([pattern]).map_err(invalid)?, Vec::new());
        for id in self.starting_with(literal_prefix(pattern)) {
            let row = &self.rows[id];
            let is_match = row.origin.is_some() && glob.matches(&row.name);
            // Sorting compares each match many times.
            let cost = (Cost::TRIAL + Cost::reading(row.name.len() as u64)).times(if is_match { 16 } else { 1 });
            meters.charge_names(author, row.origin.unwrap_or(LayerId::BASE), cost)?;
            rows.extend(is_match.then_some(id));
        }
        // The file that a layer's frames were exported from is not one more of them.
        let images = |row: &RowId| self.rows[*row].images;
        let sprites = rows.iter().filter(|&&row| !self.rows[row].is_only_a_clip());
        let frames = sprites.flat_map(images).filter(|image| !image.is_secondary());
        let with_frames: HashSet<_> = frames.map(|image| image.file.layer()).collect();
        let is_source = |image: &Image| image.is_secondary() && with_frames.contains(&image.file.layer());
        rows.retain(|row| images(row).is_empty() || !images(row).iter().all(is_source));
        rows.sort_by(|&a, &b| natord::compare(&self.rows[a].name, &self.rows[b].name));
        Ok(rows)
    }

    /// Whether a template's `name` or `layer:name` is there. A layer that isn't loaded counts as having
    /// every name, so that it is reported.
    pub fn find_input(&self, reference: &str, view: &View) -> Option<RowId> {
        let (id, name) = split_layer(reference);
        let row = self.find(name)?;
        let layer = id.and_then(|id| self.catalog.layer_meant(id, self.rows[row].images));
        layer.is_none_or(|layer| view.shows(layer) && self.rows[row].image_of(layer).is_some()).then_some(row)
    }
}

fn has_own_pixels(row: &Row, view: &View) -> bool {
    let mut images = row.images.iter().filter(|image| view.shows(image.file.layer())).peekable();
    // A sheet's image is a sprite once it has a definition of its own.
    let has_image = images.peek().is_some();
    let mut exact = row.bindings.iter().filter(|binding| !binding.is_template && view.shows(binding.layer()));
    row.reservation.is_some()
        || images.any(|image| !image.is_sheet_image())
        || exact.any(|binding| has_image || binding.has_source())
}
