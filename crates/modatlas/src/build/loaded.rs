//! A build between its two calls. It runs the stages, and keeps what each returns.

pub(crate) mod sprite;

use foldhash::HashSet;

use self::sprite::LoadedSprite;
use super::error::BuildError;
use super::groups::Form;
use super::inputs::Inputs;
use super::load::frames::Frames;
use super::load::load;
use super::load::worker::LoadJob;
use super::options::BuildOptions;
use super::plan::Plan;
use super::plan::entry::{Entry, EntryId};
use super::plan::explain::Explanation;
use super::plan::recipes::RecipeId;
use super::progress::Stage;
use super::reserve::Reservations;
use super::resolve::describe::Described;
use super::resolve::{Resolved, resolve};
use super::reuse::basis::Basis;
use super::reuse::cached;
use super::reuse::fingerprint::{Snapshot, code_digest, inputs_digest};
use super::survey::Survey;
use crate::atlas::Atlas;
use crate::cache::Key;
use crate::catalog::Catalog;
use crate::common::digest::Digest;
use crate::common::name::{BASE, Name, WHITE, normalize};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{Size, area};
use crate::pixels::Pixmap;
use crate::platform::workers::{self, in_pool};

/// Frames that are decoded, edited and trimmed, but not yet packed.
pub struct Loaded {
    inputs: Inputs,
    survey: Survey,
    plan: Plan,
    frames: Frames,
    /// The first half of the cache's key, while the result can be cached.
    cache_inputs: Option<Digest>,
    /// Made for the cache's key and reused for the basis, unless the plan is made again.
    snapshot: Option<Snapshot>,
}

impl Catalog {
    /// Decodes, edits and trims what is reserved, on all cores. Each file is decoded once.
    ///
    /// Where the cache may hold the atlas, only the game's mutations run for now.
    pub fn load(&self, reservations: Reservations, options: &BuildOptions) -> Result<Loaded, BuildError> {
        let inputs = Inputs::new(self, reservations, options, self.0.limits().memory());
        in_pool(inputs.threads(), || {
            let mut loaded = Loaded::planned(inputs, Survey::new(options.cache.is_some()))?;
            if options.cache.as_ref().is_some_and(|cache| cache.may_hold(loaded.start_key())) {
                loaded.load_frames(|plan, _| plan.select(|entry| entry.is_mutated))?;
            } else {
                loaded.load_frames(|plan, _| plan.packed())?;
            }
            Ok(loaded)
        })
    }
}

impl Loaded {
    /// How each loaded sprite came to be, and each sprite that those are made from. A sprite comes
    /// after its sources.
    pub fn explain(&mut self) -> Result<Vec<Explanation>, BuildError> {
        in_pool(self.inputs.threads(), || self.plan_again(true))?;
        Ok(std::mem::take(&mut self.plan.explanations))
    }

    /// Like [`explain`](Self::explain), but also for the images that nothing uses. It decodes none of those, and
    /// adds no problem to the build.
    #[doc(hidden)]
    pub fn explain_every_name(&mut self) -> Result<Vec<Explanation>, BuildError> {
        let asked_for = self.inputs.extra.len();
        self.inputs.extra.extend(self.inputs.catalog.0.images.keys().cloned());
        let plan = in_pool(self.inputs.threads(), || Plan::new(&self.inputs, &mut self.survey, true));
        self.inputs.extra.truncate(asked_for);
        Ok(plan?.explanations)
    }

    /// The named sprites' frames, whether or not they are reserved. `None` for a name that is
    /// unknown, broken or promised.
    pub fn read(&mut self, names: &[impl AsRef<str>]) -> Result<Vec<Option<LoadedSprite>>, BuildError> {
        let names: Vec<Name> = names.iter().map(|name| self.current_name(name.as_ref())).collect();
        in_pool(self.inputs.threads(), || {
            if names.iter().any(|name| **name != *WHITE && self.plan.find(name).is_none()) {
                self.inputs.extra.extend(names.iter().cloned());
                self.plan_again(false)?;
            }
            self.load_frames(|plan, _| names.iter().filter_map(|name| plan.find(name)).collect())?;
            Ok(names.iter().map(|name| LoadedSprite::read(name, &self.plan, &self.frames, &self.inputs)).collect())
        })
    }

    /// The [promised](crate::Reservations::promise) names that no mod has replaced and that still lack
    /// their pixels, each with the size that those should have.
    pub fn promised(&self) -> Vec<(String, [u32; 2])> {
        let open = |entry: &Entry| {
            let size = self.plan.recipes[entry.promise()?].size;
            let is_settled =
                self.frames.failure(entry).is_some() || self.frames.cells(entry, &self.plan.recipes).is_some();
            (!is_settled).then(|| (entry.name.to_string(), size))
        };
        self.plan.entries.iter().filter_map(open).collect()
    }

    /// Keeps a promise, or says why it can't be kept; the name then shows the placeholder.
    pub fn supply(&mut self, name: &str, pixels: Result<Pixmap, Problem>) {
        let Some(entry) = self.plan.find(&normalize(name)).map(|id| &self.plan.entries[id]) else { return };
        let Some(recipe) = entry.promise() else { return };
        match pixels {
            Ok(pixels) => {
                let pixels = if area(pixels.size()) == 0 { Pixmap::new(1, 1) } else { pixels };
                self.frames.supply(self.plan.recipes[recipe].digest, &pixels, entry.form, &self.inputs.groups);
            }
            Err(problem) => self.frames.fail(entry.name.clone(), problem.for_sprite(&entry.name)),
        }
    }

    /// Packs all frames in one batch and draws the pages, or reads them from the cache. All that
    /// the build held is freed.
    pub fn resolve(self) -> Result<Atlas, BuildError> {
        Ok(self.resolve_with_basis()?.0)
    }

    pub(super) fn resolve_with_basis(mut self) -> Result<(Atlas, Basis), BuildError> {
        in_pool(self.inputs.threads(), move || {
            self.give_up(self.promised());
            let options = self.inputs.options.clone();
            let renames = self.inputs.catalog.stack().renames().clone();
            let key = self
                .cache_inputs
                .map(|inputs| Key { inputs, code: code_digest(&self.plan, &self.frames, &self.inputs) });
            if let Some(found) = options
                .cache
                .as_ref()
                .zip(key)
                .and_then(|(cache, key)| cached::read(cache, key, &options, renames.clone()))
            {
                options.progress.reach(1.0);
                return Ok(found);
            }

            self.load_frames(|plan, _| plan.packed())?;
            let cache = options.cache.as_ref().zip(key).filter(|_| self.cache_inputs.is_some());
            let described = self.describe(&self.plan.packed());
            let timer = options.progress.enter(Stage::Pack, 1);
            let snapshot = self.snapshot.take().unwrap_or_else(|| Snapshot::of(&self.plan, &self.survey, &self.inputs));
            let basis = Basis::new(snapshot, &self.plan, &described.remarks);
            drop(timer);
            let Resolved { pages, sprites, placeholder, white, mods, problems, chunks } =
                self.into_pages(described, cache.is_some())?;
            let mut atlas = Atlas {
                pages,
                sprites,
                placeholder,
                white,
                mods,
                problems,
                from_cache: false,
                cache_write: None,
                renames,
            };
            atlas.cache_write =
                cache.zip(chunks).and_then(|((cache, key), chunks)| cached::entry(cache, key, &atlas, &basis, chunks));
            Ok((atlas, basis))
        })
    }

    /// A build that has loaded nothing yet.
    pub(super) fn planned(inputs: Inputs, mut survey: Survey) -> Result<Self, BuildError> {
        let plan = Plan::new(&inputs, &mut survey, false)?;
        let frames = Frames::new(workers::pool_size());
        Ok(Self { inputs, survey, plan, frames, cache_inputs: None, snapshot: None })
    }

    pub(super) fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    pub(super) fn plan(&self) -> &Plan {
        &self.plan
    }

    /// A name that is in use, or else what the game has renamed it to.
    pub(super) fn current_name(&self, name: &str) -> Name {
        let name = normalize(name);
        let renamed = self.inputs.catalog().renamer.renamed(&name).filter(|_| self.plan.find(&name).is_none());
        renamed.map_or_else(|| name.into(), Name::from)
    }

    fn plan_again(&mut self, explain: bool) -> Result<(), BuildError> {
        (self.plan, self.snapshot) = (Plan::new(&self.inputs, &mut self.survey, explain)?, None);
        Ok(())
    }

    /// Makes the first half of the cache's key.
    fn start_key(&mut self) -> Digest {
        let snapshot = self.snapshot.insert(Snapshot::of(&self.plan, &self.survey, &self.inputs));
        *self.cache_inputs.insert(inputs_digest(snapshot, &self.plan, &self.inputs))
    }

    /// Loads the frames of the entries that `choose` picks. A file that fails to decode, or a mutation
    /// that fails on a mod's frames, changes the plan. What then takes its place is loaded too.
    pub(super) fn load_frames(&mut self, choose: impl Fn(&Plan, &Inputs) -> Vec<EntryId>) -> Result<(), BuildError> {
        loop {
            let wanted = self.frames_to_load(&choose(&self.plan, &self.inputs));
            if wanted.is_empty() {
                return Ok(());
            }
            let job = LoadJob {
                inputs: &self.inputs,
                recipes: &self.plan.recipes,
                store: &self.frames.store,
                wanted: &wanted,
            };
            let outputs = load(&job, self.survey.take_kept())?;
            self.cache_inputs.take_if(|_| outputs.is_unsettled);
            let broken = self.frames.add(outputs);
            let retried = self.frames.retry_without_mods(&self.plan, &self.inputs);
            if broken.is_empty() && retried.is_empty() {
                return Ok(());
            }
            self.inputs.without_mods.extend(retried);
            broken.into_iter().for_each(|(file, problem)| self.survey.condemn(file, problem));
            self.plan_again(false)?;
        }
    }

    fn frames_to_load(&self, entries: &[EntryId]) -> Vec<(RecipeId, Form)> {
        let mut wanted = self.frames.missing(&self.plan, entries);
        // With a cache, most sprites wait until it has missed. Those that share a file with what is
        // wanted now come along, so that no file is decoded twice.
        if self.cache_inputs.is_some() && !wanted.is_empty() {
            let families = self.plan.recipes.families();
            let started: HashSet<_> = wanted.iter().map(|&(recipe, _)| families[recipe]).collect();
            let waiting = self.frames.missing(&self.plan, &self.plan.packed());
            wanted.extend(waiting.into_iter().filter(|&(recipe, _)| started.contains(&families[recipe])));
        }
        wanted.sort_unstable();
        wanted.dedup();
        wanted
    }

    /// Fails each promise that was never kept, so that it shows the placeholder.
    pub(super) fn give_up(&mut self, promised: Vec<(String, Size)>) {
        let problem =
            Problem::new(ProblemCode::BakeFailed, "the game promised its pixels, but supplied none").in_mod(BASE);
        promised.iter().for_each(|(name, _)| self.supply(name, Err(problem.clone())));
    }

    pub(super) fn describe(&self, entries: &[EntryId]) -> Described {
        let _timer = self.inputs.progress().enter(Stage::Pack, 1);
        Described::new(entries, &self.plan, &self.frames, &self.inputs)
    }

    pub(super) fn into_pages(self, described: Described, for_cache: bool) -> Result<Resolved, BuildError> {
        // The pages are the peak of a build's memory, so all else goes first.
        let progress = self.inputs.progress().clone();
        let timer = progress.enter(Stage::Pack, 1);
        let (store, problems, mut inputs) = {
            let Self { inputs, plan, frames, survey: _survey, .. } = self;
            (frames.store, plan.problems, inputs)
        };
        inputs.reservations = Reservations::default();
        drop(timer);
        let resolved = resolve(described, store, problems, &inputs, for_cache)?;
        progress.reach(1.0);
        Ok(resolved)
    }
}

impl std::fmt::Debug for Loaded {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Loaded").field("frames", &self.frames.count()).finish_non_exhaustive()
    }
}
