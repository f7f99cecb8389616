//! One build, a phase at a time. All that takes time runs on other threads.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::task::{Poll, ready};

use bevy::prelude::*;
use modatlas::internal::{Changes, Rebuild};
use modatlas::{BuildError, BuildOptions, Catalog, Filter, Game, MissingBase, Problem};

use super::device;
use super::half_written::newly_broken;
use super::last_full::{BakeInputs, LastFullBuild};
use super::prepare::{Prepared, Preparer};
use super::publish::Publishing;
use crate::atlas::ModAtlas;
#[cfg(feature = "render")]
use crate::bake::run::BakeRun;
use crate::bake::{self, Bake};
use crate::mods::Mods;
use crate::platform::{self, Background, discard};
use crate::reserve::{LateSprites, Reservations, Reserve};
use crate::settings::ModAtlasSettings;
use crate::status::{AtlasFailed, AtlasStatus, Halt};

/// What to build.
pub(super) struct JobOrder {
    /// For a patch: the build to lay it over, and the catalog of the atlas in use.
    pub patch_on: Option<(LastFullBuild, Catalog)>,
    /// The files that have changed since the last full build.
    pub changed: Vec<PathBuf>,
    pub default_filter: Filter,
    #[cfg(feature = "watch")]
    pub watcher: Option<crate::mods::watch::Watcher>,
}

pub(super) struct Job {
    options: BuildOptions,
    /// For a patch.
    last_full: Option<LastFullBuild>,
    changed: Vec<PathBuf>,
    /// Problems of files that are being saved, for which the last good catalog stands in.
    passed_over: Vec<Problem>,
    catalog: Option<Catalog>,
    late_revision: u64,
    bakes: BTreeMap<String, Bake>,
    bake_inputs: BakeInputs,
    phase: Phase,
    upload_fraction: f32,
}

enum Phase {
    Working(Background<Result<Handover, BuildError>>),
    Reserving,
    #[cfg(feature = "render")]
    Baking(Box<BakeRun>),
    Publishing(Box<Publishing>),
}

/// What a thread hands back to the main one.
enum Handover {
    Catalog {
        catalog: Catalog,
        passed_over: Vec<Problem>,
    },
    #[cfg(feature = "render")]
    ToBake(Box<Rebuild>),
    Prepared(Box<Prepared>),
}

pub(super) struct Finished {
    pub prepared: Prepared,
    pub catalog: Catalog,
    pub late_revision: u64,
    pub bake_inputs: BakeInputs,
}

impl JobOrder {
    /// A patch keeps the last good catalog if no file has changed, or while one is half saved.
    fn catalog(&self, game: &Game) -> Result<Handover, BuildError> {
        let Some((_, last_good)) = &self.patch_on else {
            return Ok(Handover::Catalog { catalog: self.open(game)?, passed_over: Vec::new() });
        };
        let catalog = if self.changed.is_empty() { None } else { Some(self.open(game)?) };
        let passed_over = catalog.as_ref().map(|catalog| newly_broken(catalog, last_good)).unwrap_or_default();
        let catalog = catalog.filter(|_| passed_over.is_empty()).unwrap_or_else(|| last_good.clone());
        Ok(Handover::Catalog { catalog, passed_over })
    }

    fn open(&self, game: &Game) -> Result<Catalog, MissingBase> {
        #[cfg(feature = "watch")]
        if let Some(watcher) = &self.watcher {
            return watcher.open(game);
        }
        Catalog::open(game)
    }
}

impl Job {
    pub fn start(world: &mut World, order: JobOrder) -> Self {
        let mut options = device::build_options(world, order.default_filter);
        // A modder's every save would push the players' entries out.
        options.cache.take_if(|_| !order.changed.is_empty());
        let mut status = world.resource_mut::<AtlasStatus>();
        (status.progress, status.failure) = (options.progress.clone(), None);

        let is_being_played = status.is_ready();
        let mut game = world.resource::<Mods>().game.clone();
        if is_being_played && order.patch_on.is_none() {
            game.threads = game.threads.or_else(platform::all_cores_but_one);
        }
        Self {
            options,
            last_full: order.patch_on.as_ref().map(|(last_full, _)| last_full.clone()),
            changed: order.changed.clone(),
            passed_over: Vec::new(),
            catalog: None,
            late_revision: world.resource::<LateSprites>().revision,
            bakes: default(),
            bake_inputs: default(),
            phase: Phase::Working(Background::start(move || order.catalog(&game))),
            upload_fraction: 0.0,
        }
    }

    pub fn fraction(&self) -> f32 {
        0.9 * self.options.progress.fraction() + 0.1 * self.upload_fraction
    }

    /// The `LateSprites` revision that it includes.
    pub fn late_revision(&self) -> u64 {
        self.late_revision
    }

    #[cfg_attr(not(feature = "render"), expect(unused_variables, unused_mut, reason = "only bakes are in the world"))]
    pub fn cancel(mut self, world: &mut World) {
        self.options.progress.cancel();
        #[cfg(feature = "render")]
        if let Phase::Baking(run) = &mut self.phase {
            run.clear(world);
        }
        discard(self);
    }

    /// Does this frame's share.
    pub fn advance(&mut self, world: &mut World) -> Poll<Result<Finished, AtlasFailed>> {
        match ready!(self.try_advance(world)) {
            Ok(finished) => Poll::Ready(Ok(finished)),
            Err(Halt::Failed(failure)) => Poll::Ready(Err(failure)),
            Err(Halt::StartAgain(catalog)) => {
                self.adopt(world, catalog);
                Poll::Pending
            }
        }
    }

    fn try_advance(&mut self, world: &mut World) -> Poll<Result<Finished, Halt>> {
        if matches!(&self.phase, Phase::Working(thread) if thread.is_finished())
            && let Phase::Working(thread) = std::mem::replace(&mut self.phase, Phase::Reserving)
        {
            self.take_over(world, thread.join().map_err(Halt::from)??)?;
        }
        match &mut self.phase {
            Phase::Working(_) => {}
            Phase::Reserving => self.reserve(world),
            #[cfg(feature = "render")]
            Phase::Baking(run) => {
                let baked = ready!(run.advance(world));
                run.clear(world);
                let (mut baked, preparer) = (baked?, self.preparer(world));
                self.bake_inputs = std::mem::take(&mut baked.inputs);
                self.phase =
                    Phase::Working(Background::start(move || preparer.finish(baked.supply()).map(Handover::Prepared)));
            }
            Phase::Publishing(publishing) => {
                let published = publishing.advance(world);
                self.upload_fraction = self.upload_fraction.max(publishing.fraction());
                if let Some((prepared, catalog)) = published.zip(self.catalog.clone()) {
                    let bake_inputs = std::mem::take(&mut self.bake_inputs);
                    return Poll::Ready(Ok(Finished {
                        prepared,
                        catalog,
                        late_revision: self.late_revision,
                        bake_inputs,
                    }));
                }
            }
        }
        Poll::Pending
    }

    fn take_over(&mut self, world: &mut World, handover: Handover) -> Result<(), Halt> {
        match handover {
            Handover::Catalog { catalog, passed_over } => {
                self.passed_over = passed_over;
                self.adopt(world, catalog);
            }
            #[cfg(feature = "render")]
            Handover::ToBake(loaded) => {
                self.phase = Phase::Baking(Box::new(BakeRun::start(world, *loaded, &self.bakes)))
            }
            Handover::Prepared(prepared) => {
                let problems = &prepared.contents.summary.problems;
                if world.resource::<ModAtlasSettings>().fail_on_error
                    && let Some(error) = problems.iter().find(|problem| problem.is_error())
                {
                    let failure = AtlasFailed { reason: error.to_string(), problems: problems.clone() };
                    discard(prepared);
                    return Err(Halt::Failed(failure));
                }
                self.phase = Phase::Publishing(Box::new(Publishing::new(*prepared)));
            }
        }
        Ok(())
    }

    fn adopt(&mut self, world: &mut World, catalog: Catalog) {
        let mut mods = world.resource_mut::<Mods>();
        mods.lists_a_match |= mods.game.chosen_mods.is_some();
        discard(mods.catalog.replace(catalog.clone()));
        (self.catalog, self.phase) = (Some(catalog), Phase::Reserving);
    }

    fn reserve(&mut self, world: &mut World) {
        world.insert_resource(Reservations::default());
        world.run_schedule(Reserve);
        let Reservations { mut sprites, mut bakes, is_held } = world.remove_resource().unwrap_or_default();
        let late = world.resource::<LateSprites>();
        self.late_revision = late.revision;
        let Some(catalog) = self.catalog.clone().filter(|_| !is_held) else { return };
        sprites.extend(&late.reservations.sprites);
        bakes.extend(late.reservations.bakes.clone());
        self.bakes = bakes;

        let (mut changes, mut kept_bakes) = (None, Vec::new());
        if let Some(last_full) = &self.last_full {
            let redrawn = late.changed_since(last_full.late_revision);
            kept_bakes.extend(
                BakeInputs::clone(&last_full.bake_inputs).into_iter().filter(|(name, _)| !redrawn.contains(name)),
            );
            changes = Some(Changes { basis: last_full.basis.clone(), paths: self.changed.clone(), redrawn });
        }
        let (options, preparer, can_bake) = (self.options.clone(), self.preparer(world), device::has_renderer(world));
        self.phase = Phase::Working(Background::start(move || {
            let mut loaded = Rebuild::load(&catalog, sprites, &options, changes)?;
            kept_bakes.iter().for_each(|(name, inputs)| _ = loaded.keep_supplied(name, inputs));
            let promised = loaded.promised();
            if can_bake && !promised.is_empty() {
                #[cfg(feature = "render")]
                return Ok(Handover::ToBake(Box::new(loaded)));
            }
            promised.iter().for_each(|(name, _)| loaded.supply(name, Err(bake::failure("the game has no renderer"))));
            preparer.finish(loaded).map(Handover::Prepared)
        }));
    }

    fn preparer(&self, world: &World) -> Preparer {
        Preparer {
            images: world.resource::<Assets<Image>>().get_handle_provider(),
            layouts: world.resource::<Assets<TextureAtlasLayout>>().get_handle_provider(),
            last_full: self.last_full.as_ref().map(|last_full| last_full.contents.clone()),
            shown: world.resource::<ModAtlas>().0.clone(),
            passed_over: self.passed_over.clone(),
        }
    }
}

impl Drop for Job {
    /// Stops its threads when the game quits.
    fn drop(&mut self) {
        self.options.progress.cancel();
    }
}
