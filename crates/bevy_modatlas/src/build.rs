//! When to build. The first load, a mod switch, a reload, a late sprite and a lost device all
//! start the one build of [`job`], and swap its result in.

mod half_written;
mod job;
mod prepare;
mod publish;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use bevy::prelude::*;
use modatlas::internal::Basis;
use modatlas::{Catalog, Filter, Problem, Severity, Stack};

use self::job::{Finished, Job, Kind};
use crate::atlas::{Contents, ModAtlas};
use crate::mods::Mods;
use crate::mods::asset_source::Served;
use crate::platform::{Background, discard};
use crate::reserve::LateSprites;
use crate::settings::ModAtlasSettings;
use crate::status::{AtlasFailed, AtlasStatus};

/// The last full build, which patches are laid over.
#[derive(Clone)]
struct Foundation {
    contents: Arc<Contents>,
    basis: Basis,
    late_revision: u64,
    /// The sprites that each bake drew.
    bake_inputs: Arc<BTreeMap<String, Vec<String>>>,
}

#[derive(Resource, Default)]
pub(crate) struct Driver {
    /// From the first request on.
    is_started: bool,
    wanted: Option<Kind>,
    job: Option<Job>,
    foundation: Option<Foundation>,
    /// That of the atlas in use.
    catalog: Option<Catalog>,
    /// Since the foundation.
    changed: BTreeSet<PathBuf>,
    /// Since the atlas in use. `None` if anything may have changed.
    news: Option<BTreeSet<PathBuf>>,
    last_change: Option<Instant>,
    /// When a patch went into use, if it is to be folded in.
    patched_at: Option<Instant>,
    late_revision: u64,
    default_filter: Filter,
    cache_write: Option<Background<()>>,
    early_stack: Option<Background<()>>,
    #[cfg(feature = "watch")]
    watcher: Option<crate::mods::watch::Watcher>,
    #[cfg(feature = "render")]
    devices_lost: u32,
}

impl Driver {
    pub fn new(default_filter: Filter) -> Self {
        let mut driver = Self::default();
        (driver.default_filter, driver.news) = (default_filter, Some(default()));
        driver
    }

    fn want(&mut self, kind: Kind) {
        self.wanted = self.wanted.max(Some(kind));
    }

    /// Ends the build under way, whose place a newer request takes.
    fn interrupt(&mut self, world: &mut World, kind: Kind) {
        self.want(kind);
        if let Some(job) = self.job.take() {
            // Folding in can wait for the next quiet moment.
            self.want(if job.kind == Kind::FoldIn { Kind::Patch } else { job.kind });
            job.cancel(world);
        }
    }

    fn gather_requests(&mut self, world: &mut World) {
        if world.resource::<Mods>().wants_rebuild {
            world.resource_mut::<Mods>().wants_rebuild = false;
            self.interrupt(world, Kind::Full);
        }
        #[cfg(feature = "render")]
        if let Some(lost) = world
            .get_resource::<crate::render::RenderLink>()
            .map(|link| link.devices_lost())
            .filter(|&lost| lost != self.devices_lost)
        {
            self.devices_lost = lost;
            self.interrupt(world, Kind::Full);
        }
        #[cfg(feature = "watch")]
        self.gather_file_changes(world);
        if world.resource::<LateSprites>().revision != self.late_revision {
            // It waits for any other build, or a steady trickle of them would let none finish.
            match self.job.as_ref().map(|job| job.kind) {
                None | Some(Kind::FoldIn) => self.interrupt(world, Kind::Patch),
                Some(_) => {}
            }
        }
        let quiet = world.resource::<ModAtlasSettings>().fold_in_after;
        if self.job.is_none() && self.wanted.is_none() && self.patched_at.take_if(|at| at.elapsed() >= quiet).is_some()
        {
            self.want(Kind::FoldIn);
        }
    }

    #[cfg(feature = "watch")]
    fn gather_file_changes(&mut self, world: &mut World) {
        /// More than this many changes are quicker to build once than twice.
        const SMALL_CHANGE: usize = 256;
        if !world.resource::<ModAtlasSettings>().hot_reload {
            self.watcher.take().into_iter().for_each(discard);
            return;
        }
        if self.watcher.is_none() && self.catalog.is_some() {
            // Nobody has been watching.
            self.news = None;
            self.interrupt(world, Kind::Full);
        }
        let mut changes = self.watcher.get_or_insert_default().take_changes();
        let is_reordered = changes.latest.is_some() && take_load_order(world.resource_mut(), &mut changes.paths);
        if changes.paths.is_empty() && !changes.is_incomplete && !is_reordered {
            return;
        }
        self.last_change = changes.latest;
        self.news = self.news.take().filter(|_| !changes.is_incomplete);
        self.news.iter_mut().for_each(|news| news.extend(changes.paths.iter().cloned()));
        self.changed.append(&mut changes.paths);
        let is_small = self.changed.len() <= SMALL_CHANGE && self.news.is_some() && !is_reordered;
        self.interrupt(world, if is_small { Kind::Patch } else { Kind::Full });
    }

    fn swap(&mut self, world: &mut World, finished: Finished) {
        let Finished { prepared, catalog, late_revision, bake_inputs, may_fold_in } = finished;
        let shown = world.resource::<ModAtlas>().clone();
        log_new_problems(&prepared.contents.summary.problems, shown.problems());
        let is_full = prepared.message.is_full_build;
        if is_full {
            self.changed.clear();
            let mut late = world.resource_mut::<LateSprites>();
            late.bypass_change_detection().revisions.retain(|_, revision| *revision > late_revision);
            let foundation = Foundation {
                contents: prepared.contents.clone(),
                basis: prepared.basis,
                late_revision,
                bake_inputs: Arc::new(bake_inputs),
            };
            discard(self.foundation.replace(foundation));
            let mut mods = world.resource_mut::<Mods>();
            mods.lists_a_match = mods.game.chosen_mods.is_some();
        }
        // Any file may have gone into a mutation or a bake, which only a full build runs again.
        let needs_full_build = prepared.has_overflow || !self.changed.is_empty();
        self.patched_at = (needs_full_build && may_fold_in).then(Instant::now);
        let news: Option<Vec<_>> = self.news.replace(default()).map(|news| news.into_iter().collect());
        if let Some(served) = world.get_resource::<Served>() {
            let reloaded = served.switch(catalog.stack(), news.as_deref(), world.resource::<AssetServer>());
            world.resource_mut::<AtlasStatus>().asset_problems.retain(|problem| {
                problem.file.as_deref().is_none_or(|file| !reloaded.contains(&*modatlas::normalize(file)))
            });
        }
        world.insert_resource(ModAtlas(Some(prepared.contents)));
        world.write_message(prepared.message);
        discard((shown, self.catalog.replace(catalog)));
        if let Some(entry) = prepared.cache_write {
            let earlier = self.cache_write.take();
            self.cache_write = Some(Background::start(move || {
                earlier.map(Background::join);
                entry.write().unwrap_or_else(|error| info!("the atlas was not cached: {error}"));
            }));
        }
        let mut status = world.resource_mut::<AtlasStatus>();
        (status.has_atlas, status.is_loading, status.fraction, status.failure) = (true, false, 1.0, None);
    }

    fn fail(&mut self, world: &mut World, failure: AtlasFailed) {
        error!("the atlas was not built: {}", failure.reason);
        log_new_problems(&failure.problems, &[]);
        // Before any atlas, the failed build's list is what a player needs to switch a mod off.
        if self.catalog.is_some() {
            world.resource_mut::<Mods>().catalog.clone_from(&self.catalog);
        }
        world.resource_mut::<AtlasStatus>().failure = Some(failure.clone());
        world.write_message(failure);
    }

    /// Assets can be asked for before the loading state, so they get a stack of their own.
    fn serve_assets(&mut self, world: &mut World) {
        let Some(served) = world.get_resource::<Served>().cloned() else { return };
        let mut problems = served.take_problems();
        if !served.is_known() && self.early_stack.is_none() {
            let game = world.resource::<Mods>().game.clone();
            self.early_stack = Some(Background::start(move || served.start(Stack::open(&game).ok())));
        }
        let mut status = world.resource_mut::<AtlasStatus>();
        problems.retain(|problem| !status.asset_problems.contains(problem));
        problems.dedup();
        if !problems.is_empty() {
            log_new_problems(&problems, &[]);
            status.asset_problems.append(&mut problems);
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.job.iter().for_each(|job| job.progress().cancel());
        // A game that quits at once still gets its cache.
        self.cache_write.take().map(Background::join);
    }
}

/// The loading state has been entered.
pub(crate) fn start_loading(world: &mut World) {
    world.resource_mut::<Driver>().is_started = true;
    world.resource_mut::<Mods>().rebuild();
    let mut status = world.resource_mut::<AtlasStatus>();
    (status.is_loading, status.is_building, status.fraction, status.failure) = (true, true, 0.0, None);
}

pub(crate) fn drive(world: &mut World) {
    world.resource_scope(|world, driver: Mut<Driver>| {
        let driver = driver.into_inner();
        driver.serve_assets(world);
        if !driver.is_started {
            return;
        }
        driver.gather_requests(world);
        let is_at_rest =
            driver.last_change.is_none_or(|at| at.elapsed() >= world.resource::<ModAtlasSettings>().debounce);
        if let Some(kind) = driver.wanted.take_if(|_| is_at_rest) {
            driver.late_revision = world.resource::<LateSprites>().revision;
            driver.job = Some(Job::start(world, driver, kind));
        }
        if let Some(mut job) = driver.job.take() {
            let outcome = job.advance(world, &mut driver.late_revision);
            world.resource_mut::<AtlasStatus>().fraction = job.fraction();
            match outcome {
                None => driver.job = Some(job),
                Some(Ok(finished)) => driver.swap(world, finished),
                Some(Err(failure)) => {
                    job.cancel(world);
                    driver.fail(world, failure);
                }
            }
        }
        let is_building = driver.job.is_some() || driver.wanted.is_some();
        world.resource_mut::<AtlasStatus>().map_unchanged(|status| &mut status.is_building).set_if_neq(is_building);
    });
}

/// Takes `load_order.ron` out of the `changed` paths, and says whether it asks for something new.
/// One that doesn't parse stays among them, to be reported like any half-written file.
#[cfg(feature = "watch")]
fn take_load_order(mut mods: Mut<Mods>, changed: &mut BTreeSet<PathBuf>) -> bool {
    let path = mods.game.load_order_path.as_deref().and_then(crate::mods::watch::resolved);
    let Some(path) = path.filter(|path| changed.contains(path)) else { return false };
    let order = modatlas::LoadOrder::read(&path).ok();
    let is_new = order.is_some() && order != mods.known_order;
    if order.is_some() {
        changed.remove(&path);
    }
    mods.bypass_change_detection().known_order = order;
    is_new
}

fn log_new_problems(problems: &[Problem], known: &[Problem]) {
    const MOST: usize = 20;
    let mut new = problems
        .iter()
        .take_while(|problem| problem.severity != Severity::Note)
        .filter(|problem| known.binary_search(problem).is_err());
    new.by_ref().take(MOST).for_each(|problem| warn!("{problem}"));
    if new.next().is_some() {
        warn!("there are more problems: see `ModAtlas::problems`, or run `modatlas check`");
    }
}
