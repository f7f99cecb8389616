//! All that a build is a function of.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Arc;

use super::groups::{GroupId, Groups};
use super::options::{BuildOptions, Demand};
use super::progress::Progress;
use super::reserve::Reservations;
use super::slices::SliceNumbers;
use crate::cache::shelf::Shelf;
use crate::catalog::Catalog;
use crate::catalog::inner::CatalogInner;
use crate::common::layer_id::LayerId;
use crate::common::limits::Limits;
use crate::common::name::{Name, normalize};

pub(crate) struct Inputs {
    pub catalog: Catalog,
    pub reservations: Reservations,
    pub options: BuildOptions,
    pub groups: Groups,
    /// It changes how long a build takes, and nothing else.
    pub shelf: Option<Shelf>,
    /// Names that the game has read, and so are planned though they may not be reserved.
    pub extra: Vec<Name>,
    /// Names on whose modded frames the game's mutation has failed. They are made from the base alone.
    pub without_mods: BTreeSet<Name>,
    /// Those of the builds before it.
    pub slice_numbers: SliceNumbers,
    /// The limit on the build's memory.
    pub memory: u64,
}

impl Inputs {
    pub fn new(catalog: &Catalog, reservations: Reservations, options: &BuildOptions, memory: u64) -> Self {
        let groups = Groups::new(catalog.stack().settings(), options);
        Self {
            catalog: catalog.clone(),
            reservations,
            options: options.clone(),
            groups,
            shelf: options.cache.is_some().then(|| Shelf::new(options.cache.clone(), Arc::default())),
            extra: Vec::new(),
            without_mods: BTreeSet::new(),
            slice_numbers: SliceNumbers::default(),
            memory,
        }
    }

    pub fn catalog(&self) -> &CatalogInner {
        &self.catalog.0
    }

    /// For records, which must describe what was loaded.
    pub fn note_code_definitions(&self) {
        let in_code = self.reservations.definitions().map(|(name, definition)| (name.clone(), definition.clone()));
        self.catalog().game().note_code_definitions(in_code.collect());
    }

    /// The shelf, if it can hold pixels.
    pub fn cache(&self) -> Option<&Shelf> {
        self.shelf.as_ref().filter(|shelf| shelf.is_on_disk())
    }

    /// What the game must hold to have a sprite of this group loaded, if anything. An image that is a sprite only for its
    /// path's sake is held by itself, as `:name`, so that a game doesn't pay for it twice.
    pub fn held_as(&self, name: &str, group: GroupId) -> Option<Name> {
        let is_asked_for = || group != self.groups.default_group() || self.reservations.explicit.contains_key(name);
        if self.groups[group].is_on_demand {
            Some(normalize(&self.groups[group].name).into())
        } else {
            (self.catalog().is_only_by_path(name) && !is_asked_for()).then(|| format!(":{name}").into())
        }
    }

    /// Whether a sprite that is [held as](Self::held_as) this goes onto pages.
    pub fn is_demanded(&self, held_as: Option<&str>) -> bool {
        match &self.options.demand {
            Demand::Everything => true,
            Demand::Groups(names) => held_as.is_none_or(|name| names.contains(name)),
            Demand::Nothing => false,
        }
    }

    pub fn limits(&self) -> &Limits {
        self.catalog().limits()
    }

    pub fn progress(&self) -> &Progress {
        &self.options.progress
    }

    pub fn threads(&self) -> Option<NonZeroUsize> {
        self.options.threads.or(self.catalog().game().threads)
    }

    pub fn mod_id(&self, layer: LayerId) -> &Arc<str> {
        &self.catalog().layers()[layer].id
    }

    /// The most bytes that the pages may take.
    pub fn budget(&self) -> u64 {
        self.options.texture_budget.unwrap_or(u64::MAX)
    }

    /// The most memory for the recipes that run at once, unless one alone takes more.
    pub fn working_bytes(&self) -> u64 {
        // A machine with a small budget is short of memory too.
        let beside_budget = self.budget().max(384 << 20);
        self.limits().decoding_bytes.min(self.memory / 4).min(beside_budget)
    }
}
