//! Every name, sorted, for looking up by spelling and by glob.

use std::collections::BTreeMap;

use foldhash::HashSet;
use index_vec::IndexVec;

use super::row::{Row, Use};
use crate::catalog::inner::{CatalogInner, Image};
use crate::common::glob::{Globs, literal_prefix};
use crate::common::layer_id::LayerId;
use crate::common::name::{Name, nearest, split_layer};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::pipeline::plan::budget::{Author, Budget, Supplier};
use crate::pipeline::plan::cost::Cost;
use crate::pipeline::plan::fault::Fault;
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

    /// Gives each name a row, and its definition if it comes with one.
    pub fn add_rows(&mut self, uses: Vec<(Name, Option<Use<'a>>)>) {
        let mut new = BTreeMap::new();
        for (name, used) in uses {
            let row = match self.find(&name) {
                Some(row) => &mut self.rows[row],
                None => new.entry(name.clone()).or_insert_with(|| Row::new(name, &[])),
            };
            row.definitions.extend(used);
        }
        if !new.is_empty() {
            self.rows.extend(new.into_values());
            self.rows.sort_by(|a, b| a.name.cmp(&b.name));
        }
    }

    pub fn find(&self, name: &str) -> Option<RowId> {
        self.rows.binary_search_by(|row| (*row.name).cmp(name)).ok()
    }

    /// The row whose clip this one is.
    pub fn sprite_of(&self, clip: RowId) -> Option<RowId> {
        self.find(self.rows[clip].clip_of.as_ref()?)
    }

    pub fn nearest(&self, name: &str) -> Option<&str> {
        nearest(name, self.rows.iter().map(|row| &*row.name))
    }

    pub fn starting_with(&self, prefix: &str) -> impl ExactSizeIterator<Item = RowId> + Clone + use<> {
        let rows = self.rows.as_raw_slice();
        let start = rows.partition_point(|row| *row.name < *prefix);
        (start..start + rows[start..].partition_point(|row| row.name.starts_with(prefix))).map(RowId::new)
    }

    /// The rows that match a glob, in natural order.
    pub fn matching(&self, pattern: &str, author: Author, budget: &mut Budget) -> Result<Vec<RowId>, Fault> {
        budget.charge(author.layer, Cost::GLOB)?;
        let glob =
            Globs::new([pattern]).map_err(|problem| Problem::new(ProblemCode::DefinitionInvalid, problem.message))?;
        let mut rows = Vec::new();
        for row in self.starting_with(literal_prefix(pattern)) {
            let Row { name, origin, is_only_a_clip, .. } = &self.rows[row];
            let is_match = origin.is_some() && !is_only_a_clip && glob.matches(name);
            // Sorting compares each match many times.
            let cost = (Cost::TRIAL + Cost::reading(name.len() as u64)).times(if is_match { 16 } else { 1 });
            let payer = budget.payer(author, Supplier::ordinary(origin.unwrap_or(LayerId::BASE)));
            budget.charge(payer, cost)?;
            rows.extend(is_match.then_some(row));
        }
        // The file that a layer's frames were exported from is not one more of them.
        let images = |row: &RowId| self.rows[*row].images;
        let with_frames: HashSet<_> = rows
            .iter()
            .flat_map(images)
            .filter(|image| !image.is_secondary())
            .map(|image| image.file.layer())
            .collect();
        let is_source = |image: &Image| image.is_secondary() && with_frames.contains(&image.file.layer());
        rows.retain(|row| images(row).is_empty() || !images(row).iter().all(is_source));
        rows.sort_by(|&a, &b| natord::compare(&self.rows[a].name, &self.rows[b].name));
        Ok(rows)
    }

    /// Whether a template's `name` or `layer:name` is there. A layer that isn't loaded counts as having
    /// every name, so that it is reported.
    pub fn find_input(&self, reference: &str, view: &View) -> Option<RowId> {
        let (id, name) = split_layer(reference);
        let layer = |row: RowId| self.catalog.layer_meant(id?, self.rows[row].images);
        let has_image =
            |row: RowId, layer| self.rows[row].images.binary_search_by_key(&layer, |image| image.file.layer()).is_ok();
        self.find(name).filter(|&row| layer(row).is_none_or(|layer| view.shows(layer) && has_image(row, layer)))
    }
}
