//! Which sprites differ from the last full build's.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use super::basis::Basis;
use super::fingerprint::fingerprint;
use crate::atlas::page::Page;
use crate::atlas::sprite::Sprite;
use crate::common::digest::Digester;
use crate::common::name::{Name, normalize};
use crate::common::problem::Problem;
use crate::format::settings::Output;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::plan::Plan;
use crate::pipeline::plan::entry::{Entry, EntryId};

/// What has happened since a full build.
#[derive(Clone, Debug)]
pub struct Changes {
    /// The last full build's record.
    pub basis: Basis,
    /// Every file and folder that has changed, with links resolved. Other images are trusted to
    /// be as they were.
    pub paths: Vec<PathBuf>,
    /// Normalized names that the game has set or removed since. They are always rebuilt, since code can't
    /// be compared.
    pub redrawn: Vec<String>,
}

/// The sprites that differ from a full build's, on pages of their own. A name that is neither in
/// `sprites`, `unchanged` nor `held` is gone.
#[derive(Debug)]
pub struct Patch {
    /// The textures of `sprites`.
    pub pages: Vec<Page>,
    /// Those that are new or have changed.
    pub sprites: BTreeMap<Arc<str>, Sprite>,
    /// As they are in the full build.
    pub unchanged: Vec<Arc<str>>,
    /// A file that they need has just become unreadable, as one does while it is being saved.
    /// Whatever was last shown for them should stay.
    pub held: Vec<Arc<str>>,
    /// The loaded mods' ids, in order, without `base`.
    pub mods: Vec<String>,
    /// Those of the whole game, and not only of `sprites`.
    pub problems: Vec<Problem>,
}

/// Compares plans with a full build's.
pub(crate) struct Comparison {
    pub changes: Changes,
    /// Promises whose earlier pixels are still right.
    kept: HashSet<Name>,
}

/// The reserved entries, by what a patch does with them. Each list is sorted.
#[derive(Default)]
pub(crate) struct SortedOut {
    pub changed: Vec<EntryId>,
    pub unchanged: Vec<EntryId>,
    pub held: Vec<EntryId>,
}

/// Of two, an array takes the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Unchanged,
    Changed,
    Held,
}

impl Comparison {
    pub fn new(changes: Changes) -> Self {
        Self { changes, kept: HashSet::default() }
    }

    pub fn is_kept(&self, name: &str) -> bool {
        self.kept.contains(name)
    }

    /// Keeps a promise's earlier pixels, if neither it nor any sprite of `drawn_from` has changed.
    pub fn keep(&mut self, name: &str, drawn_from: &[impl AsRef<str>], plan: &Plan, inputs: &Inputs) -> bool {
        let (name, mut digester) = (normalize(name), Digester::default());
        let mut is_unchanged = |name: &str| {
            plan.find(&normalize(name))
                .is_some_and(|id| self.is_as_before(&plan.entries[id], plan, inputs, &mut digester))
        };
        // An array is rebuilt whole, so its slices must all be supplied.
        let can_keep = inputs.groups[inputs.groups.of(&name)].output != Output::Array
            && is_unchanged(&name)
            && drawn_from.iter().all(|source| is_unchanged(source.as_ref()));
        self.kept.extend(can_keep.then(|| name.into()));
        can_keep
    }

    pub fn sort_out(&self, plan: &Plan, inputs: &Inputs) -> SortedOut {
        let mut digester = Digester::default();
        let own_fate = |id: EntryId| (id, self.fate(&plan.entries[id], plan, inputs, &mut digester));
        let fates: Vec<_> = plan.packed().into_iter().map(own_fate).collect();
        // An array is one texture, and losing a slice would renumber the others. So all its sprites
        // share one fate.
        let mut shared = inputs.groups.each(Fate::Unchanged);
        for &(id, fate) in &fates {
            let group = plan.entries[id].form.group;
            if inputs.groups[group].output == Output::Array {
                shared[group] = shared[group].max(fate);
            }
        }
        let mut sorted = SortedOut::default();
        for (id, fate) in fates {
            match fate.max(shared[plan.entries[id].form.group]) {
                Fate::Unchanged => sorted.unchanged.push(id),
                Fate::Changed => sorted.changed.push(id),
                Fate::Held => sorted.held.push(id),
            }
        }
        sorted
    }

    fn fate(&self, entry: &Entry, plan: &Plan, inputs: &Inputs, digester: &mut Digester) -> Fate {
        let is_supplied_anew = entry.promise().is_some() && !self.is_kept(&entry.name);
        let is_redrawn = self.changes.redrawn.iter().any(|name| **name == *entry.name);
        if entry.is_held {
            Fate::Held
        } else if is_supplied_anew || is_redrawn || !self.is_as_before(entry, plan, inputs, digester) {
            Fate::Changed
        } else {
            Fate::Unchanged
        }
    }

    fn is_as_before(&self, entry: &Entry, plan: &Plan, inputs: &Inputs, digester: &mut Digester) -> bool {
        self.changes.basis.findings.has(&entry.name, fingerprint(entry, &plan.recipes, inputs, digester))
    }
}
