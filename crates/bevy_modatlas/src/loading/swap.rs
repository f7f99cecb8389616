//! Putting a finished build into use, or keeping the old one.

use std::sync::Arc;
use std::time::SystemTime;

use bevy::prelude::*;
use modatlas::{CacheWrite, Catalog, Problem, Severity};

use super::budget::Budget;
use super::job::Finished;
use super::last_full::LastFullBuild;
use super::triggers::Kind;
use crate::atlas::ModAtlas;
use crate::mods::icons::ModIcons;
use crate::mods::{Mods, reloads};
use crate::platform::background::{Background, discard};
use crate::reserve::LateSprites;
use crate::status::{AtlasFailed, AtlasStatus};

/// What the atlas on screen was built from.
#[derive(Default)]
pub(super) struct InUse {
    pub catalog: Option<Catalog>,
    pub last_full: Option<LastFullBuild>,
    pub budget: Option<Budget>,
    /// When the catalog's files were read, unless hot reload follows them.
    pub read_at: Option<SystemTime>,
    cache_write: Option<Background<()>>,
}

impl InUse {
    pub fn swap(&mut self, world: &mut World, finished: Finished) {
        let Finished { kind, budget, read_at, changed_assets, prepared, catalog, late_revision, bake_inputs } =
            finished;
        self.budget = Some(budget);
        let shown = world.resource::<ModAtlas>().clone();
        log_new_problems(&prepared.contents.summary.problems, shown.problems());
        if let Some(basis) = prepared.basis {
            let mut late = world.resource_mut::<LateSprites>();
            late.bypass_change_detection().revisions.retain(|_, revision| *revision > late_revision);
            let contents = prepared.contents.clone();
            discard(self.last_full.replace(LastFullBuild {
                contents,
                basis,
                late_revision,
                bake_inputs: Arc::new(bake_inputs),
            }));
        }
        self.read_at = read_at.or(self.read_at.filter(|_| kind != Kind::Full));
        if kind == Kind::Full {
            let mut mods = world.resource_mut::<Mods>();
            mods.lists_a_match = mods.game.chosen_mods.is_some();
            mods.installs.swapped();
            mods.crash_guard.loaded(catalog.stack());
        }
        if kind == Kind::Full || changed_assets.as_ref().is_none_or(|paths| !paths.is_empty()) {
            world.resource_mut::<ModIcons>().expire();
        }
        reloads::switch(world, catalog.stack(), changed_assets);
        world.insert_resource(ModAtlas(Some(prepared.contents)));
        world.write_message(prepared.message);
        discard((shown, self.catalog.replace(catalog)));
        // An entry for each save or late sprite would push out those that a next run can use.
        match prepared.cache_write {
            Some(entry) if kind == Kind::Full => self.write_to_cache(entry),
            unwanted => discard(unwanted),
        }
        let mut status = world.resource_mut::<AtlasStatus>();
        (status.has_atlas, status.is_loading, status.fraction, status.failure) = (true, false, 1.0, None);
    }

    fn write_to_cache(&mut self, entry: CacheWrite) {
        let earlier = self.cache_write.take();
        self.cache_write = Some(Background::start(async move || {
            earlier.map(Background::join);
            entry.write().unwrap_or_else(|error| info!("the atlas was not cached: {error}"));
        }));
    }

    pub fn fail(&self, world: &mut World, failure: AtlasFailed) {
        error!("the atlas was not built: {}", failure.reason);
        log_new_problems(&failure.problems, &[]);
        world.resource_mut::<Mods>().crash_guard.failed();
        // Before any atlas, the failed build's list is what a player needs to switch a mod off.
        if let Some(catalog) = &self.catalog {
            world.resource_mut::<Mods>().adopt(catalog.clone());
            reloads::switch(world, catalog.stack(), Some(Vec::new()));
        }
        world.resource_mut::<AtlasStatus>().failure = Some(failure.clone());
        world.write_message(failure);
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        // A game that quits at once still gets its cache.
        self.cache_write.take().map(Background::join);
    }
}

pub(super) fn log_new_problems(problems: &[Problem], known: &[Problem]) {
    const MOST: usize = 20;
    let mut new = problems
        .iter()
        .take_while(|problem| problem.severity != Severity::Note)
        .filter(|problem| known.binary_search(problem).is_err());
    new.by_ref().take(MOST).for_each(|problem| match (&problem.sprite, &problem.file) {
        // With no file to name, the sprite is all that tells where to look.
        (Some(name), None) => warn!("`{}`: {problem}", modatlas::printable(name)),
        _ => warn!("{problem}"),
    });
    if new.next().is_some() {
        warn!("there are more problems: see `ModAtlas::problems`, or run `modatlas check`");
    }
}
