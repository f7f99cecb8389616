//! Notes on what two unrelated mods both give a name, where only one can have its way.

use std::collections::BTreeMap;

use crate::catalog::inner::{CatalogInner, FileId};
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::list_some;
use crate::format::definition::file::Located;

/// What one note says, of any number of names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Conflict {
    pub lower: LayerId,
    pub upper: LayerId,
    pub winner: LayerId,
    /// `None` if it is about the pixels.
    pub property: Option<&'static str>,
}

/// What a layer has for a name.
#[derive(Clone, Copy)]
pub(crate) enum Claim<'a> {
    Image(FileId),
    Definition(&'a Located),
}

pub(crate) struct Conflicts<'a> {
    catalog: &'a CatalogInner,
    /// Each with its names, and the upper layer's claim to each.
    found: BTreeMap<Conflict, BTreeMap<&'a str, Claim<'a>>>,
}

impl<'a> Conflicts<'a> {
    pub fn new(catalog: &'a CatalogInner) -> Self {
        Self { catalog, found: BTreeMap::new() }
    }

    /// It is none if the lower layer is the base, or if one of the mods mentions the other. Nor is it where a `when`
    /// decides, since no load order would change that.
    pub fn add(&mut self, conflict: Conflict, name: &'a str, claim: Claim<'a>) {
        let Conflict { lower, upper, winner, .. } = conflict;
        let has_when = |layer: LayerId| self.catalog.layers()[layer].has_when;
        if has_when(winner) && !has_when(lower) {
            return;
        }
        if self.catalog.layers()[upper].is_stranger_to(&self.catalog.layers()[lower]) {
            self.found.entry(conflict).or_default().insert(name, claim);
        }
    }

    /// `shown` gives the layer whose pixels a name has, where that is known. Else it is taken to be the highest.
    pub fn add_images(&mut self, shown: impl Fn(&str) -> Option<LayerId>) {
        for (name, images) in self.catalog.images.iter().filter(|(_, images)| images.len() > 1) {
            let winner = shown(name).unwrap_or(images[images.len() - 1].file.layer());
            for pair in images.windows(2) {
                let [lower, upper] = [pair[0].file.layer(), pair[1].file.layer()];
                self.add(Conflict { lower, upper, winner, property: None }, name, Claim::Image(pair[1].file));
            }
        }
    }

    pub fn notes(&self) -> impl Iterator<Item = Problem> {
        self.found.iter().filter_map(|(conflict, names)| self.note(*conflict, names))
    }

    fn note(&self, conflict: Conflict, names: &BTreeMap<&str, Claim>) -> Option<Problem> {
        let [lower, upper, winner] =
            [conflict.lower, conflict.upper, conflict.winner].map(|layer| &self.catalog.layers()[layer]);
        let deed = match conflict.property {
            Some(property) => format!("sets the {property} of"),
            None => "has".to_owned(),
        };
        let message = format!("`{}` also {deed} {}, {}", lower.id, list_some(names.keys()), upper.outcome_with(winner));
        let note = Problem::new(ProblemCode::OverrideConflict, message).for_sprites(names.keys().copied());
        Some(match *names.values().next()? {
            Claim::Image(file) => self.catalog.blame(note, file),
            Claim::Definition(located) => self.catalog.blame_definition(note, located),
        })
    }
}

/// As far as is known before any image is read.
pub(crate) fn conflicts(catalog: &CatalogInner) -> Vec<Problem> {
    let mut conflicts = Conflicts::new(catalog);
    conflicts.add_images(|_| None);
    conflicts.notes().collect()
}
