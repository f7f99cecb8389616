//! Holding the groups that are loaded on demand.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use bevy::prelude::*;
use modatlas::internal::normalize;

use crate::platform::lock;

/// Loads the groups of `atlas.ron` that have `on_demand: true`, ahead of their use.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_modatlas::prelude::*;
/// fn enter_the_forest(groups: Res<SpriteGroups>, mut commands: Commands) {
///     commands.spawn((Name::new("level"), groups.load("forest")));
/// }
/// ```
///
/// An entity that draws one of a group's names holds the group too, and draws nothing until it is loaded.
#[derive(Resource, Debug, Default)]
pub struct SpriteGroups(Mutex<Ledger>);

#[derive(Debug, Default)]
struct Ledger {
    holds: BTreeMap<String, Weak<AtomicU32>>,
    loaded: BTreeSet<String>,
}

/// Keeps a group loaded for as long as it or a clone exists. The group is freed after
/// [a quiet moment](crate::ModAtlasSettings::fold_in_after), or sooner if another needs its room.
#[derive(Component, Clone, Debug)]
#[must_use = "the group is freed when this is dropped"]
pub struct GroupHandle(Arc<AtomicU32>);

impl GroupHandle {
    /// Whether the group's sprites can be drawn. If its build fails, [`AtlasFailed`](crate::AtlasFailed) says why.
    pub fn is_loaded(&self) -> bool {
        self.fraction() == 1.0
    }

    /// How far its loading is, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }
}

impl SpriteGroups {
    /// Starts loading the group of this name, unless that is done.
    pub fn load(&self, group: &str) -> GroupHandle {
        let (ledger, group) = (&mut *lock(&self.0), &*normalize(group));
        GroupHandle(ledger.holds.get(group).and_then(Weak::upgrade).unwrap_or_else(|| {
            let fraction = Arc::new(AtomicU32::new(f32::from(ledger.loaded.contains(group)).to_bits()));
            ledger.holds.insert(group.to_owned(), Arc::downgrade(&fraction));
            fraction
        }))
    }

    pub(crate) fn held(&self) -> BTreeSet<String> {
        let holds = &mut lock(&self.0).holds;
        holds.retain(|_, hold| hold.strong_count() > 0);
        holds.keys().cloned().collect()
    }

    pub(crate) fn loaded(&self) -> BTreeSet<String> {
        lock(&self.0).loaded.clone()
    }

    pub(crate) fn set_loaded(&self, groups: BTreeSet<String>) {
        lock(&self.0).loaded = groups;
    }

    /// Tells the handles how far a build is that will have these `groups`.
    pub(crate) fn report(&self, groups: &BTreeSet<String>, fraction: f32) {
        let Ledger { holds, loaded } = &*lock(&self.0);
        for (name, hold) in holds {
            let under_way = if groups.contains(name) { fraction.min(0.99) } else { 0.0 };
            let fraction = if loaded.contains(name) { 1.0 } else { under_way };
            hold.upgrade().inspect(|hold| hold.store(fraction.to_bits(), Relaxed));
        }
    }
}
