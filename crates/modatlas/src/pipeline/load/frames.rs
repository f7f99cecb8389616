//! The frames that have been loaded so far.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::cell::{CellStore, Stored};
use super::recall::{Recalled, recall};
use super::worker::{Need, Outputs};
use crate::catalog::inner::FileId;
use crate::common::digest::Digest;
use crate::common::name::Name;
use crate::common::problem::Problem;
use crate::pipeline::form::Form;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::plan::Plan;
use crate::pipeline::plan::entry::{Entry, EntryId};
use crate::pipeline::plan::recipes::{RecipeId, Recipes};
use crate::pipeline::plan::sprite::PlannedSprite;
use crate::pipeline::survey::header::Verdict;
use crate::pixels::Pixmap;
use crate::pixels::decode::Remark;
use crate::platform::pace::pause_before_pass;
use crate::platform::workers;

/// By their recipe's digest.
pub(crate) type StoredFrames = HashMap<(Digest, Form), Stored>;

/// Keyed by their recipe's digest, so that they survive a new plan.
pub(crate) struct Frames {
    pub store: CellStore,
    /// A frame's cell may be known while its pixels aren't in the store.
    stored: StoredFrames,
    /// The pixels of promises.
    pub supplied: HashMap<Digest, Pixmap>,
    /// The contents of the cells that the game has read, which the cache should keep too.
    pub read: HashSet<[u8; 16]>,
    /// Whether any frame was made that a cache could have held.
    pub has_missed: bool,
    /// Mutations that failed, and promises that were not kept. Each has its least problem, so that
    /// it doesn't matter which thread came to which frame.
    failed: HashMap<Name, Problem>,
    /// Mutations that failed on a mod's frames, and have since been given the base's.
    pub gave_way: BTreeMap<Name, Problem>,
    remarks: HashMap<FileId, Remark>,
}

impl Frames {
    pub fn new() -> Self {
        Self {
            store: CellStore::new(),
            supplied: <_>::default(),
            read: <_>::default(),
            has_missed: false,
            stored: <_>::default(),
            failed: <_>::default(),
            gave_way: <_>::default(),
            remarks: <_>::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.stored.len()
    }

    /// The frames of these entries that are still to be loaded, sorted.
    pub async fn missing(
        &self,
        plan: &Plan,
        entries: &[(EntryId, Form)],
        need: Need,
        inputs: &Inputs,
    ) -> Vec<(RecipeId, Form)> {
        let of_some = |entries: &[(EntryId, Form)]| {
            let mut missing = Vec::new();
            for &(id, form) in entries {
                let entry = &plan.entries[id];
                let is_awaited =
                    entry.promise().is_some_and(|it| !self.supplied.contains_key(&plan.recipes[it].digest));
                let Some(sprite) = entry.sprite().filter(|_| !is_awaited && self.failure(entry).is_none()) else {
                    continue;
                };
                let lacking =
                    sprite.outputs().filter(|&recipe| !self.has(plan.recipes[recipe].digest, form, need, inputs));
                missing.extend(lacking.map(|recipe| (recipe, form)));
            }
            missing
        };
        let mut missing = workers::map(entries.chunks(512).collect(), of_some).await.concat();
        pause_before_pass(missing.len()).await;
        missing.sort_unstable();
        missing.dedup();
        missing
    }

    fn has(&self, recipe: Digest, form: Form, need: Need, inputs: &Inputs) -> bool {
        self.stored.get(&(recipe, form)).is_some_and(|stored| need.is_met_by(stored, &self.store, inputs))
    }

    /// Takes what the cache has off `wanted`, and returns the files that it knows to be broken.
    pub async fn recall(
        &mut self,
        wanted: &mut Vec<(RecipeId, Form)>,
        need: Need,
        recipes: &Recipes,
        inputs: &Inputs,
    ) -> Vec<(FileId, Box<Problem>)> {
        let Some(shelf) = inputs.shelf.as_ref().filter(|shelf| !wanted.is_empty() && !shelf.is_empty()) else {
            return Vec::new();
        };
        let Recalled { stored, verdicts } = recall(shelf, wanted, recipes, &inputs.groups).await;
        let keyed = |(&(recipe, form), stored): (&(RecipeId, Form), &Option<Stored>)| {
            Some(((recipes[recipe].digest, form), (*stored)?))
        };
        self.stored.reserve(wanted.len());
        self.stored.extend(wanted.iter().zip(&stored).filter_map(keyed));
        let mut known = stored.into_iter();
        let is_enough = |stored: Stored| need.is_met_by(&stored, &self.store, inputs);
        wanted.retain(|_| !known.next().flatten().is_some_and(is_enough));
        self.add_verdicts(verdicts)
    }

    /// Takes an `earlier` build's results for the mutations that need not run again.
    pub fn recall_mutated(&mut self, earlier: &StoredFrames, plan: &Plan, is_kept: impl Fn(&Name) -> bool) {
        for entry in plan.entries.iter().filter(|entry| entry.is_mutated && is_kept(&entry.name)) {
            self.recall_drawn(earlier, entry, &plan.recipes);
        }
    }

    /// Takes what the game's code made of the entry in an `earlier` build.
    pub fn recall_drawn(&mut self, earlier: &StoredFrames, entry: &Entry, recipes: &Recipes) {
        for recipe in entry.sprite().into_iter().flat_map(PlannedSprite::outputs) {
            let known = earlier.get_key_value(&(recipes[recipe].digest, entry.form));
            self.stored.extend(known.filter(|_| recipes[recipe].is_drawn_by_code));
        }
    }

    /// The frames that the game's code has made.
    pub fn drawn_by_code(&self, recipes: &Recipes) -> StoredFrames {
        let by_code: HashSet<_> = recipes.all().iter().filter(|it| it.is_drawn_by_code).map(|it| it.digest).collect();
        self.stored.iter().filter(|((digest, _), _)| by_code.contains(digest)).map(|(&key, &it)| (key, it)).collect()
    }

    /// Takes in a round of loading, and returns the files that turned out to be broken.
    pub fn add(&mut self, outputs: Outputs) -> Vec<(FileId, Box<Problem>)> {
        self.stored.extend(outputs.stored);
        outputs.failed_mutations.into_iter().for_each(|(name, problem)| self.fail(name, problem));
        self.add_verdicts(outputs.verdicts)
    }

    fn add_verdicts(&mut self, verdicts: Vec<(FileId, Verdict)>) -> Vec<(FileId, Box<Problem>)> {
        let mut broken = Vec::new();
        for (file, verdict) in verdicts {
            match verdict {
                Ok(remark) => self.remarks.extend(remark.map(|remark| (file, remark))),
                Err(problem) => broken.push((file, problem)),
            }
        }
        broken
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
            let Some(sprite) = entry.sprite().filter(|sprite| sprite.is_shaped_by_a_mod()) else { continue };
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

    /// The cell of each of the entry's outputs, if all are known.
    pub fn cells(&self, entry: &Entry, form: Form, recipes: &Recipes) -> Option<Vec<Stored>> {
        let outputs = entry.sprite().filter(|_| self.failure(entry).is_none())?.outputs();
        outputs.map(|recipe| self.stored.get(&(recipes[recipe].digest, form)).copied()).collect()
    }

    /// Frees the pixels that these entries can't need.
    pub fn keep_only(&mut self, plan: &Plan, entries: &[(EntryId, Form)]) {
        let cells = entries.iter().filter_map(|&(id, form)| self.cells(&plan.entries[id], form, &plan.recipes));
        let contents = cells.flatten().map(|stored| stored.cell.content).chain(self.read.iter().copied()).collect();
        self.store.retain(&contents);
    }

    /// The files that have more frames than the one that was decoded.
    pub fn remarks(&self) -> &HashMap<FileId, Remark> {
        &self.remarks
    }
}
