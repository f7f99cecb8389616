//! One build, a step in each frame. All that takes time runs on other threads.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use bevy::prelude::*;
use modatlas::internal::Patch;
use modatlas::{BuildError, BuildOptions, Catalog, Loaded, Problem, Progress};

use super::half_written::newly_broken;
use super::prepare::{Prepared, Preparer};
use super::publish::Publishing;
use super::{Driver, Foundation};
use crate::atlas::ModAtlas;
use crate::bake::{self, Bake};
use crate::mods::Mods;
use crate::platform::{Background, discard};
use crate::reserve::{LateSprites, Reservations, Reserve};
use crate::settings::ModAtlasSettings;
use crate::status::{AtlasFailed, AtlasStatus};

/// Of two that are wanted at once, the greater is built.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// A full build that only tidies up, and gives way to any other.
    FoldIn,
    Patch,
    Full,
}

pub(super) struct Job {
    pub kind: Kind,
    options: BuildOptions,
    /// For a patch.
    foundation: Option<Foundation>,
    /// Problems of files that are being saved, for which the last good catalog stands in.
    passed_over: Vec<Problem>,
    catalog: Option<Catalog>,
    late_revision: u64,
    bakes: BTreeMap<String, Bake>,
    bake_inputs: BTreeMap<String, Vec<String>>,
    step: Step,
    upload_fraction: f32,
}

enum Step {
    Working(Background<Result<Handover, BuildError>>),
    Reserving,
    #[cfg(feature = "render")]
    Baking(Box<bake::run::Oven>),
    Publishing(Box<Publishing>),
}

/// What a thread hands back to the main one.
enum Handover {
    Catalog(Catalog, Vec<Problem>),
    #[cfg_attr(not(feature = "render"), expect(dead_code, reason = "only a renderer bakes"))]
    ToBake(Box<Loaded>),
    Prepared(Box<Prepared>),
}

pub(super) struct Finished {
    pub prepared: Prepared,
    pub catalog: Catalog,
    pub late_revision: u64,
    pub bake_inputs: BTreeMap<String, Vec<String>>,
    /// `false` while a full build would lose the last good art.
    pub may_fold_in: bool,
}

impl Job {
    pub fn start(world: &mut World, driver: &Driver, kind: Kind) -> Self {
        let foundation = driver.foundation.clone().filter(|_| kind == Kind::Patch);
        let kind = if kind == Kind::Patch && foundation.is_none() { Kind::Full } else { kind };
        let mut options = options(world, driver);
        options.patch = foundation
            .as_ref()
            .map(|foundation| Patch::new(foundation.basis.clone(), driver.changed.iter().cloned().collect()));
        // A modder's every save would push the players' entries out.
        options.cache.take_if(|_| !driver.changed.is_empty());
        let mut status = world.resource_mut::<AtlasStatus>();
        (status.progress, status.failure) = (options.progress.clone(), None);

        let mut game = world.resource::<Mods>().game.clone();
        if kind != Kind::Patch && world.resource::<AtlasStatus>().is_ready() && game.threads.is_none() {
            // The game is being played, and keeps a core to itself.
            game.threads = std::thread::available_parallelism()
                .ok()
                .map(|cores| NonZeroUsize::new(cores.get() - 1).unwrap_or(cores));
        }
        let last_good = driver.catalog.clone().filter(|_| kind == Kind::Patch);
        let is_up_to_date = driver.changed.is_empty();
        #[cfg(feature = "watch")]
        let watcher = driver.watcher.clone();
        let open = move || {
            if let Some(catalog) = last_good.clone().filter(|_| is_up_to_date) {
                return Ok(Handover::Catalog(catalog, Vec::new()));
            }
            #[cfg(feature = "watch")]
            let catalog = watcher.map_or_else(|| Catalog::open(&game), |watcher| watcher.open(&game))?;
            #[cfg(not(feature = "watch"))]
            let catalog = Catalog::open(&game)?;
            let broken = last_good.as_ref().map(|last_good| newly_broken(&catalog, last_good)).unwrap_or_default();
            Ok(Handover::Catalog(last_good.filter(|_| !broken.is_empty()).unwrap_or(catalog), broken))
        };
        let step = Step::Working(Background::start(open));
        Self {
            kind,
            options,
            foundation,
            passed_over: Vec::new(),
            catalog: None,
            late_revision: 0,
            bakes: default(),
            bake_inputs: default(),
            step,
            upload_fraction: 0.0,
        }
    }

    pub fn progress(&self) -> &Progress {
        &self.options.progress
    }

    pub fn fraction(&self) -> f32 {
        0.9 * self.progress().fraction() + 0.1 * self.upload_fraction
    }

    #[cfg_attr(not(feature = "render"), expect(unused_variables, unused_mut, reason = "only bakes are in the world"))]
    pub fn cancel(mut self, world: &mut World) {
        self.progress().cancel();
        #[cfg(feature = "render")]
        if let Step::Baking(oven) = &mut self.step {
            oven.clear(world);
        }
        discard(self);
    }

    /// `None` while there is more to do. `late_revision` is set to that of the late sprites in it.
    pub fn advance(&mut self, world: &mut World, late_revision: &mut u64) -> Option<Result<Finished, AtlasFailed>> {
        if let Step::Working(thread) = &self.step
            && thread.is_finished()
            && let Step::Working(thread) = std::mem::replace(&mut self.step, Step::Reserving)
            && let Err(failure) = self.take_over(world, thread.join())
        {
            return Some(Err(failure));
        }
        match &mut self.step {
            Step::Working(_) => {}
            Step::Reserving => {
                self.reserve(world);
                *late_revision = self.late_revision;
            }
            #[cfg(feature = "render")]
            Step::Baking(oven) => {
                let baked = oven.advance(world)?;
                oven.clear(world);
                match baked {
                    Ok(Ok(mut baked)) => {
                        self.bake_inputs = std::mem::take(&mut baked.inputs);
                        let preparer = self.preparer(world);
                        self.step = Step::Working(Background::start(move || {
                            preparer.finish(baked.supply()).map(Handover::Prepared)
                        }));
                    }
                    Ok(Err(error)) => return self.take_over(world, Ok(Err(error))).err().map(Err),
                    Err(panic) => return Some(Err(AtlasFailed::new(panic))),
                }
            }
            Step::Publishing(publishing) => {
                let prepared = publishing
                    .advance(world)
                    .map_err(|fraction| self.upload_fraction = self.upload_fraction.max(fraction))
                    .ok()?;
                let may_fold_in = self.passed_over.is_empty() && !prepared.holds_old_art;
                let bake_inputs = std::mem::take(&mut self.bake_inputs);
                return Some(Ok(Finished {
                    prepared,
                    catalog: self.catalog.take()?,
                    late_revision: self.late_revision,
                    bake_inputs,
                    may_fold_in,
                }));
            }
        }
        None
    }

    fn take_over(
        &mut self,
        world: &mut World,
        result: Result<Result<Handover, BuildError>, String>,
    ) -> Result<(), AtlasFailed> {
        match result.map_err(AtlasFailed::new)? {
            Ok(Handover::Catalog(catalog, passed_over)) => {
                self.passed_over = passed_over;
                self.adopt(world, catalog);
            }
            Err(BuildError::StartAgain(catalog)) => self.adopt(world, catalog),
            Err(error) => return Err(AtlasFailed::new(error.to_string())),
            #[cfg(feature = "render")]
            Ok(Handover::ToBake(loaded)) => {
                self.step = Step::Baking(Box::new(bake::run::Oven::start(world, *loaded, &self.bakes)))
            }
            #[cfg(not(feature = "render"))]
            Ok(Handover::ToBake(_)) => unreachable!("only a renderer bakes"),
            Ok(Handover::Prepared(prepared)) => {
                let problems = &prepared.contents.summary.problems;
                if let Some(error) = problems
                    .iter()
                    .find(|problem| problem.is_error())
                    .filter(|_| world.resource::<ModAtlasSettings>().fail_on_error)
                {
                    let failure = AtlasFailed { reason: error.to_string(), problems: problems.clone() };
                    discard(prepared);
                    return Err(failure);
                }
                self.step = Step::Publishing(Box::new(Publishing::new(*prepared)));
            }
        }
        Ok(())
    }

    fn adopt(&mut self, world: &mut World, catalog: Catalog) {
        let mut mods = world.resource_mut::<Mods>();
        mods.lists_a_match |= mods.game.chosen_mods.is_some();
        discard(mods.catalog.replace(catalog.clone()));
        (self.catalog, self.step) = (Some(catalog), Step::Reserving);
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

        let mut kept_bakes = Vec::new();
        if let Some((patch, foundation)) = self.options.patch.as_mut().zip(self.foundation.as_ref()) {
            patch.redrawn = late
                .revisions
                .iter()
                .filter(|(_, revision)| **revision > foundation.late_revision)
                .map(|(name, _)| name.clone())
                .collect();
            kept_bakes.extend(
                foundation
                    .bake_inputs
                    .iter()
                    .filter(|(name, _)| !patch.redrawn.contains(name))
                    .map(|(name, inputs)| (name.clone(), inputs.clone())),
            );
        }
        let (options, preparer) = (self.options.clone(), self.preparer(world));
        let can_bake = preparer.has_renderer;
        let load = move || {
            let mut loaded = catalog.load(sprites, &options)?;
            kept_bakes.iter().for_each(|(name, inputs)| _ = loaded.keep_supplied(name, inputs));
            let promised = loaded.promised();
            if can_bake && !promised.is_empty() {
                return Ok(Handover::ToBake(Box::new(loaded)));
            }
            promised.iter().for_each(|(name, _)| loaded.supply(name, Err(bake::failure("the game has no renderer"))));
            preparer.finish(loaded).map(Handover::Prepared)
        };
        self.step = Step::Working(Background::start(load));
    }

    fn preparer(&self, world: &World) -> Preparer {
        Preparer {
            images: world.resource::<Assets<Image>>().get_handle_provider(),
            layouts: world.resource::<Assets<TextureAtlasLayout>>().get_handle_provider(),
            foundation: self.foundation.as_ref().map(|foundation| foundation.contents.clone()),
            shown: world.resource::<ModAtlas>().0.clone(),
            passed_over: self.passed_over.clone(),
            has_renderer: has_renderer(world),
        }
    }
}

#[cfg(feature = "render")]
pub(super) fn has_renderer(world: &World) -> bool {
    world.contains_resource::<crate::render::RenderLink>()
        && world.contains_resource::<bevy::render::renderer::RenderDevice>()
}

#[cfg(not(feature = "render"))]
pub(super) fn has_renderer(_: &World) -> bool {
    false
}

fn options(world: &World, driver: &Driver) -> BuildOptions {
    let settings = world.resource::<ModAtlasSettings>();
    let mut options = BuildOptions::default();
    (options.page_size, options.trim, options.cache) = (settings.page_size, settings.trim, settings.cache.clone());
    options.filter = settings.filter.unwrap_or(driver.default_filter);
    #[cfg(feature = "render")]
    if let Some(limits) = world.get_resource::<bevy::render::renderer::RenderDevice>().map(|device| device.limits()) {
        (options.max_texture_size, options.max_array_layers) =
            (Some(limits.max_texture_dimension_2d), limits.max_texture_array_layers);
    }
    #[cfg(feature = "picking")]
    if !settings.keep_cpu_copy {
        options.alpha_mask = crate::draw::picking::threshold(world);
    }
    options
}
