//! Every name, sorted, for looking up by spelling and by glob.

use std::collections::BTreeMap;

use index_vec::IndexVec;

use super::row::{Row, Use};
use crate::build::plan::budget::{Budget, GLOB_COST, MENTION_COST, TRIAL_COST};
use crate::catalog::inner::CatalogInner;
use crate::common::glob::{Globs, literal_prefix};
use crate::common::name::{Name, nearest};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

index_vec::define_index_type! {
    /// A place in the table. It lasts until rows are added.
    pub(crate) struct RowId = u32;
}

pub(crate) struct Table<'a> {
    /// Sorted by name.
    pub rows: IndexVec<RowId, Row<'a>>,
}

impl<'a> Table<'a> {
    /// A row for each name that has an image.
    pub fn of_images(catalog: &'a CatalogInner) -> Self {
        Self { rows: catalog.images.iter().map(|(name, images)| Row::new(name.clone(), images)).collect() }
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

    pub fn nearest(&self, name: &str) -> Option<&str> {
        nearest(name, self.rows.iter().map(|row| &*row.name))
    }

    pub fn starting_with(&self, prefix: &str) -> impl ExactSizeIterator<Item = RowId> + Clone + use<> {
        let rows = self.rows.as_raw_slice();
        let start = rows.partition_point(|row| *row.name < *prefix);
        (start..start + rows[start..].partition_point(|row| row.name.starts_with(prefix))).map(RowId::new)
    }

    /// The rows but `own` that match a glob, in natural order.
    pub fn matching(&self, pattern: &str, own: RowId, budget: &mut Budget) -> Result<Vec<RowId>, Box<Problem>> {
        let candidates = self.starting_with(literal_prefix(pattern));
        budget.charge(GLOB_COST + candidates.len() as u64 * TRIAL_COST)?;
        let glob =
            Globs::new([pattern]).map_err(|problem| Problem::new(ProblemCode::DefinitionInvalid, problem.message))?;
        let mut rows: Vec<_> = candidates
            .filter(|&row| row != own && self.rows[row].has_pixels() && glob.matches(&self.rows[row].name))
            .collect();
        // Sorting compares each name many times.
        budget.charge(rows.len() as u64 * 8 * MENTION_COST)?;
        rows.sort_by(|&a, &b| natord::compare(&self.rows[a].name, &self.rows[b].name));
        Ok(rows)
    }
}
