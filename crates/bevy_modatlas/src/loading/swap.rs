//! Putting a finished build into use, or keeping the old one.

use std::sync::Arc;

use bevy::prelude::*;
use modatlas::internal::normalize;
use modatlas::{CacheWrite, Catalog, Problem, Severity};

use super::budget::Budget;
use super::job::Finished;
use super::prepare::Shown;
use super::triggers::Kind;
use crate::atlas::ModAtlas;
use crate::bake::record::BakeRecords;
use crate::demand::SpriteGroups;
use crate::draw::by_handle::OldSprites;
use crate::mods::icons::ModIcons;
use crate::mods::{Mods, reloads};
use crate::platform::background::{Background, discard};
use crate::reserve::LateSprites;
use crate::status::{AtlasFailed, AtlasReady, AtlasStatus};

/// What the atlas on screen was built from.
#[derive(Default)]
pub(super) struct InUse {
    pub catalog: Option<Catalog>,
    pub shown: Option<Shown>,
    pub budget: Option<Budget>,
    pub bakes: Arc<BakeRecords>,
    /// Problems of files that are being saved, for which the catalog stands in.
    pub passed_over: Vec<Problem>,
    /// The `LateSprites` revision that it includes.
    pub late_revision: u64,
    pub keeps_pixels: bool,
    cache_write: Option<Background<()>>,
}

impl InUse {
    /// Whether another group may well not fit.
    pub fn is_room_short(&self) -> bool {
        let bytes = self.shown.as_ref().map_or(0, |shown| shown.contents.summary.page_bytes);
        self.budget.and_then(Budget::bytes).is_some_and(|budget| bytes > budget / 4)
    }

    pub fn swap(&mut self, world: &mut World, finished: Finished) {
        let Finished { kind, budget, changed_assets, prepared, catalog, late_revision, bakes, passed_over, groups } =
            finished;
        (self.budget, self.bakes, self.passed_over) = (Some(budget), bakes, passed_over);
        (self.late_revision, self.keeps_pixels) = (late_revision, prepared.keeps_pixels);
        let shown = world.resource::<ModAtlas>().clone();
        let mut known = [shown.problems(), world.resource::<AtlasStatus>().asset_problems()].concat();
        known.sort();
        log_new_problems(&prepared.atlas.contents.summary.problems, &known);
        let mut late = world.resource_mut::<LateSprites>();
        late.bypass_change_detection().revisions.retain(|_, revision| *revision > late_revision);
        let loaded_before = world.resource::<SpriteGroups>().loaded();
        let is_known = |name: &&String| {
            name.starts_with(':')
                || catalog.stack().settings().groups.iter().any(|group| normalize(&group.name) == **name)
        };
        for name in groups.difference(&loaded_before).filter(|name| !is_known(name)) {
            warn!("there is nothing to load for `{}`, since `atlas.ron` has no such group", modatlas::printable(name));
        }
        let has_new_group = !groups.is_subset(&loaded_before);
        world.resource::<SpriteGroups>().set_loaded(groups);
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
        world.insert_resource(ModAtlas(Some(prepared.atlas.contents.clone())));
        let AtlasReady { changed, removed, .. } = &prepared.message;
        let replaced = changed.iter().chain(removed).filter_map(|name| shown.0.as_ref()?.find(name));
        world.resource_mut::<OldSprites>().add(replaced);
        world.write_message(prepared.message);
        discard((shown, self.shown.replace(prepared.atlas), self.catalog.replace(catalog)));
        // An entry for each save or late sprite would push out those that a next run can use.
        match prepared.cache_write {
            Some(entry) if kind == Kind::Full || has_new_group => self.write_to_cache(entry),
            unwanted => discard(unwanted),
        }
        let mut status = world.resource_mut::<AtlasStatus>();
        status.uploaded_bytes += prepared.upload_bytes;
        if kind != Kind::Tidy {
            (status.has_atlas, status.is_loading, status.fraction, status.failure) = (true, false, 1.0, None);
        }
    }

    fn write_to_cache(&mut self, entry: CacheWrite) {
        let earlier = self.cache_write.take();
        self.cache_write = Some(Background::start(async move || {
            earlier.map(Background::join);
            entry.write().unwrap_or_else(|error| info!("the atlas was not cached: {error}"));
        }));
    }

    pub fn fail(&self, world: &mut World, failure: AtlasFailed) {
        error!("{failure}");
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
