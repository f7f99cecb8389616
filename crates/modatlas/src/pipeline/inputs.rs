//! All that a build is a function of.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Arc;

use super::groups::{GroupId, Groups};
use super::options::{BuildOptions, Demand};
use super::progress::Progress;
use super::reserve::Reservations;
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

    /// Whether the group goes onto pages.
    pub fn is_demanded(&self, group: GroupId) -> bool {
        match &self.options.demand {
            Demand::Everything => true,
            Demand::Groups(names) => {
                !self.groups[group].is_on_demand || names.contains(&*normalize(&self.groups[group].name))
            }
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
