//! The frames that have been loaded so far.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::cell::{CellStore, Stored, Workbench};
use super::worker::Outputs;
use crate::build::groups::{Form, Groups};
use crate::build::inputs::Inputs;
use crate::build::plan::Plan;
use crate::build::plan::entry::{Entry, EntryId};
use crate::build::plan::recipes::{RecipeId, Recipes};
use crate::catalog::inner::FileId;
use crate::common::digest::Digest;
use crate::common::name::Name;
use crate::common::problem::Problem;
use crate::pixels::Pixmap;
use crate::pixels::decode::Remark;

/// Keyed by their recipe's digest, so that they survive a new plan.
pub(crate) struct Frames {
    pub store: CellStore,
    stored: HashMap<(Digest, Form), Stored>,
    /// Mutations that failed, and promises that were not kept. Each has its least problem, so that
    /// it doesn't matter which thread came to which frame.
    failed: HashMap<Name, Problem>,
    /// Mutations that failed on a mod's frames, and have since been given the base's.
    pub gave_way: BTreeMap<Name, Problem>,
    remarks: HashMap<FileId, Remark>,
}

impl Frames {
    pub fn new(threads: usize) -> Self {
        Self {
            store: CellStore::new(threads),
            stored: <_>::default(),
            failed: <_>::default(),
            gave_way: <_>::default(),
            remarks: <_>::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.stored.len()
    }

    /// The frames of these entries that are still to be loaded.
    pub fn missing(&self, plan: &Plan, entries: &[EntryId]) -> Vec<(RecipeId, Form)> {
        let mut missing = Vec::new();
        for entry in entries.iter().map(|&id| &plan.entries[id]).filter(|entry| self.failure(entry).is_none()) {
            let Some(sprite) = entry.sprite().filter(|sprite| !sprite.is_promised) else { continue };
            let lacking = sprite
                .outputs()
                .filter(|&recipe| !self.stored.contains_key(&(plan.recipes[recipe].digest, entry.form)));
            missing.extend(lacking.map(|recipe| (recipe, entry.form)));
        }
        missing
    }

    /// Takes in a round of loading, and returns the files that turned out to be broken.
    pub fn add(&mut self, outputs: Outputs) -> Vec<(FileId, Box<Problem>)> {
        self.stored.extend(outputs.stored);
        self.remarks.extend(outputs.remarks);
        outputs.failed_mutations.into_iter().for_each(|(name, problem)| self.fail(name, problem));
        outputs.broken_files
    }

    /// Stores a frame that no recipe draws.
    pub fn supply(&mut self, digest: Digest, pixels: &Pixmap, form: Form, groups: &Groups) {
        let stored = Workbench::default().store(pixels, form, &groups[form.group], &self.store);
        self.stored.insert((digest, form), stored);
    }

    pub fn fail(&mut self, name: Name, problem: Problem) {
        let earlier = self.failed.remove(&name);
        self.failed.insert(name, earlier.into_iter().fold(problem, Problem::min));
    }

    /// Takes back the failure of each mutation that was given a mod's frames, unless that has been done
    /// before, and returns those names.
    pub fn retry_without_mods(&mut self, plan: &Plan, inputs: &Inputs) -> Vec<Name> {
        let mut names = Vec::new();
        for entry in plan.entries.iter().filter(|entry| entry.is_mutated && !inputs.without_mods.contains(&entry.name))
        {
            let Some(sprite) = entry.sprite().filter(|sprite| sprite.layer.is_mod()) else { continue };
            let Some(problem) = self.failed.remove(&entry.name) else { continue };
            let culprit = Some(sprite.supplier.layer).filter(|layer| layer.is_mod()).unwrap_or(sprite.layer);
            self.gave_way.insert(entry.name.clone(), problem.in_mod(inputs.mod_id(culprit)));
            names.push(entry.name.clone());
        }
        names
    }

    /// Why the game's code drew nothing for the entry, if it didn't.
    pub fn failure(&self, entry: &Entry) -> Option<&Problem> {
        self.failed.get(&entry.name)
    }

    /// Where each of the entry's outputs is kept, if all are loaded.
    pub fn cells(&self, entry: &Entry, recipes: &Recipes) -> Option<Vec<Stored>> {
        let outputs = entry.sprite().filter(|_| self.failure(entry).is_none())?.outputs();
        outputs.map(|recipe| self.stored.get(&(recipes[recipe].digest, entry.form)).copied()).collect()
    }

    /// The files that have more frames than the one that was decoded.
    pub fn remarks(&self) -> &HashMap<FileId, Remark> {
        &self.remarks
    }
}
