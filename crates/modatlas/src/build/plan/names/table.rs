//! Every name, with its images and the definitions that apply to it, templates expanded.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::build::plan::recipes::{Graph, MENTION_COST};
use crate::build::reserve::{Reservation, Reservations};
use crate::catalog::index::{FileId, Image, ImageKind, Index};
use crate::common::glob::{Globs, literal_prefix};
use crate::common::name::{Name, nearest};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::file::Located;
use crate::format::definition::{Definition, template};

/// What it costs to try a glob or a template on a name.
pub(crate) const TRIAL_COST: u64 = 128;
/// Compiling a glob takes about as long as a thousand trials.
pub(crate) const GLOB_COST: u64 = 1000 * TRIAL_COST;

pub(crate) struct Table<'a> {
    /// Sorted by name.
    pub rows: Vec<Row<'a>>,
}

pub(crate) struct Row<'a> {
    pub name: Name,
    pub images: &'a [Image],
    pub reservation: Option<&'a Reservation>,
    /// In the order in which they apply.
    pub definitions: Vec<Use<'a>>,
}

/// A definition as it applies to one name.
pub(crate) struct Use<'a> {
    pub located: &'a Located,
    /// A copy with `{name}` filled in, if its sources hold that.
    pub filled: Option<Box<Definition>>,
}

impl Use<'_> {
    pub fn definition(&self) -> &Definition {
        self.filled.as_deref().unwrap_or(&self.located.definition)
    }

    pub fn is_template(&self) -> bool {
        template::is_template(&self.located.key)
    }
}

impl<'a> Row<'a> {
    fn new(name: Name, images: &'a [Image]) -> Self {
        Self { name, images, reservation: None, definitions: Vec::new() }
    }

    /// The image files that it may be drawn from.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.images.iter().flat_map(|image| {
            let (own, pages) = match &image.kind {
                ImageKind::Region(sprite, pages) => {
                    (None, Some(sprite.regions.iter().flat_map(|region| &pages[region.page].candidates)))
                }
                _ => (Some(image.file), None),
            };
            own.into_iter().chain(pages.into_iter().flatten().copied())
        })
    }

    pub fn is_only_a_page(&self) -> bool {
        !self.images.is_empty()
            && self.images.iter().all(Image::is_page)
            && self.definitions.iter().all(Use::is_template)
    }

    pub fn is_made_by_code(&self) -> bool {
        self.definitions.iter().any(|used| used.located.place.is_none() && used.definition().has_source())
    }

    /// Whether anything gives it pixels.
    pub fn has_pixels(&self) -> bool {
        !self.is_only_a_page()
            && (!self.images.is_empty()
                || self.reservation.is_some()
                || self.definitions.iter().any(|used| used.definition().has_source()))
    }
}

impl<'a> Table<'a> {
    pub fn new(index: &'a Index, code: &'a [Located], reservations: &'a Reservations, graph: &mut Graph) -> Self {
        let mut table =
            Self { rows: index.images.iter().map(|(name, images)| Row::new(name.clone(), images)).collect() };
        let (base, mods) = index.definitions.split_at(index.definitions.partition_point(|located| located.layer == 0));
        let (templates, exact): (Vec<_>, Vec<_>) =
            base.iter().chain(code).chain(mods).partition(|located| template::is_template(&located.key));

        let drawn = reservations
            .explicit
            .iter()
            .filter(|(_, reservation)| matches!(reservation, Reservation::Image { .. } | Reservation::Supplied { .. }));
        table.add_rows(drawn.map(|(name, _)| (name.clone(), None)).collect());
        table
            .add_rows(exact.iter().map(|located| (located.key.clone(), Some(Use { located, filled: None }))).collect());
        for (name, reservation) in &reservations.explicit {
            if let Some(row) = table.find(name) {
                table.rows[row].reservation = Some(reservation);
            }
        }

        let (makers, modifiers): (Vec<_>, Vec<_>) =
            templates.into_iter().partition(|located| located.definition.has_source());
        for templates in [makers, modifiers] {
            let uses = table.expand(templates, index, graph);
            table.add_rows(uses);
        }
        for row in table.rows.iter_mut().filter(|row| row.definitions.len() > 1) {
            row.definitions.sort_by_key(|used| (used.located.layer, !used.is_template()));
        }
        table
    }

    fn add_rows(&mut self, uses: Vec<(Name, Option<Use<'a>>)>) {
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

    pub fn find(&self, name: &str) -> Option<usize> {
        self.rows.binary_search_by(|row| (*row.name).cmp(name)).ok()
    }

    pub fn nearest(&self, name: &str) -> Option<&str> {
        nearest(name, self.rows.iter().map(|row| &*row.name))
    }

    pub fn starting_with(&self, prefix: &str) -> Range<usize> {
        let start = self.rows.partition_point(|row| *row.name < *prefix);
        start..start + self.rows[start..].partition_point(|row| row.name.starts_with(prefix))
    }

    /// The rows but `own` that match a glob, in natural order.
    pub fn matching(&self, pattern: &str, own: usize, graph: &mut Graph) -> Result<Vec<usize>, Box<Problem>> {
        let candidates = self.starting_with(literal_prefix(pattern));
        graph.charge(GLOB_COST + candidates.len() as u64 * TRIAL_COST)?;
        let glob =
            Globs::new([pattern]).map_err(|problem| Problem::new(ProblemCode::DefinitionInvalid, problem.message))?;
        let mut rows: Vec<_> = candidates
            .filter(|&row| row != own && self.rows[row].has_pixels() && glob.matches(&self.rows[row].name))
            .collect();
        // Sorting compares each name many times.
        graph.charge(rows.len() as u64 * 8 * MENTION_COST)?;
        rows.sort_by(|&a, &b| natord::compare(&self.rows[a].name, &self.rows[b].name));
        Ok(rows)
    }
}

/// Splits `layer:name`.
pub(crate) fn split_layer(reference: &str) -> (Option<&str>, &str) {
    reference.split_once(':').map_or((None, reference), |(layer, name)| (Some(layer), name))
}
