//! One build, a phase at a time. All that takes time runs in the background.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::task::{Poll, ready};
use std::time::SystemTime;

use bevy::prelude::*;
use modatlas::internal::{Changes, Rebuild};
use modatlas::{BuildError, BuildOptions, Catalog, Problem, ProblemCode};

use super::budget::Budget;
use super::device::{self, RoomProbe};
use super::fold_in::FoldInGuard;
use super::last_full::{BakeInputs, LastFullBuild};
use super::order::JobOrder;
use super::prepare::{Prepared, Preparer};
use super::publish::Publishing;
use super::triggers::Kind;
use crate::atlas::ModAtlas;
#[cfg(feature = "render")]
use crate::bake::run::BakeRun;
use crate::bake::{self, Bake};
use crate::mods::Mods;
#[cfg(feature = "render")]
use crate::mods::reloads::{self, Reloads};
use crate::platform;
use crate::platform::background::{Background, discard};
use crate::reserve::{LateSprites, Reservations, Reserve};
use crate::settings::ModAtlasSettings;
use crate::status::{AtlasFailed, AtlasStatus, Halt};

pub(super) struct Job {
    kind: Kind,
    budget: Budget,
    has_freed_old_pages: bool,
    guard: Option<FoldInGuard>,
    is_held: bool,
    /// For later fold-ins.
    read_at: Option<SystemTime>,
    /// The changed files whose assets are still to be reloaded, or `None` for all.
    changed_assets: Option<Vec<PathBuf>>,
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
    /// If it has had to download anything.
    download_fraction: Option<f32>,
    upload_fraction: f32,
}

enum Phase {
    Working(Background<Result<Handover, Halt>>),
    Reserving,
    /// Bakes may draw the mods' other assets, so those are reloaded first.
    #[cfg(feature = "render")]
    Reloading {
        loaded: Box<Rebuild>,
        since: std::time::Duration,
    },
    #[cfg(feature = "render")]
    Baking(Box<BakeRun>),
    Publishing(Box<Publishing>),
    /// A patch that is past the texture budget, or that the device refuses.
    NoRoom,
}

/// What a thread hands back to the main one.
enum Handover {
    Catalog {
        catalog: Catalog,
        passed_over: Vec<Problem>,
    },
    #[cfg(feature = "render")]
    ToBake(Box<Rebuild>),
    Prepared {
        prepared: Box<Prepared>,
        fits_beside_old: bool,
    },
    NoRoom,
}

pub(super) struct Finished {
    pub kind: Kind,
    pub budget: Budget,
    pub read_at: Option<SystemTime>,
    pub changed_assets: Option<Vec<PathBuf>>,
    pub prepared: Prepared,
    pub catalog: Catalog,
    pub late_revision: u64,
    pub bake_inputs: BakeInputs,
}

impl Job {
    pub fn start(world: &mut World, order: JobOrder) -> Self {
        let mut options = device::build_options(world, order.default_filter);
        options.texture_budget = order.budget.bytes();
        // A patch's pages come on top of those in use.
        if let Some(shown) = world.resource::<ModAtlas>().summary().filter(|_| order.patch_on.is_some()) {
            options.texture_budget = options.texture_budget.map(|budget| budget.saturating_sub(shown.page_bytes));
        }
        let mut status = world.resource_mut::<AtlasStatus>();
        (status.progress, status.failure) = (options.progress.clone(), None);

        let is_being_played = status.is_ready();
        let mut game = world.resource::<Mods>().game.clone();
        let choices = world.resource::<Mods>().choices_written();
        let record = world.resource::<Mods>().awaited_record().cloned();
        // A patch is small, and somebody is waiting for it.
        if is_being_played && matches!(order.kind, Kind::Full | Kind::FoldIn) {
            game.threads = game.threads.or_else(platform::all_cores_but_one);
        }
        options.threads = game.threads;
        Self {
            kind: order.kind,
            budget: order.budget,
            has_freed_old_pages: false,
            guard: order.guard.clone(),
            is_held: false,
            read_at: (order.kind == Kind::Full && !order.is_watched()).then(platform::wall_time).flatten(),
            changed_assets: order.changed_since_swap.clone(),
            options,
            last_full: order.patch_on.clone(),
            changed: order.changed.clone(),
            passed_over: Vec::new(),
            catalog: None,
            late_revision: world.resource::<LateSprites>().revision,
            bakes: default(),
            bake_inputs: default(),
            phase: Phase::Working(Background::start(async move || {
                choices.await;
                if let Some(record) = record
                    && order.kind == Kind::Full
                {
                    crate::mods::choose_from(&record, &mut game).await;
                }
                order.guard.iter().try_for_each(FoldInGuard::check_files)?;
                let (catalog, passed_over) = order.catalog(&game).await.map_err(BuildError::from)?;
                Ok(Handover::Catalog { catalog, passed_over })
            })),
            download_fraction: None,
            upload_fraction: 0.0,
        }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether the game has held it in `Reserve`.
    pub fn is_held(&self) -> bool {
        self.is_held
    }

    /// Whether it is a patch that must give way to a full build.
    pub fn has_no_room(&self) -> bool {
        matches!(self.phase, Phase::NoRoom)
    }

    pub fn has_freed_old_pages(&self) -> bool {
        self.has_freed_old_pages
    }

    pub fn fraction(&self) -> f32 {
        let building = 0.9 * self.options.progress.fraction() + 0.1 * self.upload_fraction;
        self.download_fraction.map_or(building, |downloading| downloading.midpoint(building))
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
            Err(Halt::StartAgain(catalog)) if self.kind == Kind::FoldIn => {
                discard(catalog);
                Poll::Ready(Err(AtlasFailed::new("a mod would have to be left out".to_owned())))
            }
            Err(Halt::StartAgain(catalog)) => {
                self.adopt(world, catalog);
                Poll::Pending
            }
            Err(Halt::DeviceRefuses { bytes }) => {
                warn!("the graphics device has no room for {} MiB of pages, so sprites lose pixels", bytes >> 20);
                self.start_again_within(Budget::after_refusal_of(bytes))
            }
            Err(Halt::BaseNeeds { bytes, failure }) => match self.budget {
                Budget::OfDevice(budget) => self.start_again_within(Budget::OfDevice(budget.saturating_add(bytes))),
                Budget::AfterRefusal(_) => {
                    let reason = "the graphics device has no room for the game's own art, however far it is reduced";
                    Poll::Ready(Err(AtlasFailed::new(reason.to_owned())))
                }
                Budget::Unlimited | Budget::OfGame(_) => Poll::Ready(Err(failure)),
            },
        }
    }

    fn start_again_within<T>(&mut self, budget: Budget) -> Poll<T> {
        (self.budget, self.options.texture_budget, self.phase) = (budget, budget.bytes(), Phase::Reserving);
        Poll::Pending
    }

    fn try_advance(&mut self, world: &mut World) -> Poll<Result<Finished, Halt>> {
        if self.catalog.is_none()
            && let Some(latest) = world.resource::<Mods>().game.download_fraction()
        {
            self.download_fraction = Some(latest.max(self.download_fraction.unwrap_or(0.0)));
        }
        if matches!(&self.phase, Phase::Working(thread) if thread.is_finished())
            && let Phase::Working(thread) = std::mem::replace(&mut self.phase, Phase::Reserving)
        {
            self.take_over(world, thread.join().map_err(Halt::from)??)?;
        }
        match &mut self.phase {
            Phase::Working(_) | Phase::NoRoom => {}
            #[cfg(feature = "render")]
            Phase::Reloading { since, .. } => {
                let is_late = platform::now() - *since > world.resource::<ModAtlasSettings>().bake_timeout;
                if (is_late || world.get_resource::<Reloads>().is_none_or(Reloads::is_done))
                    && let Phase::Reloading { loaded, .. } = std::mem::replace(&mut self.phase, Phase::Reserving)
                {
                    self.phase = Phase::Baking(Box::new(BakeRun::start(world, *loaded, &self.bakes)));
                }
            }
            Phase::Reserving => self.reserve(world),
            #[cfg(feature = "render")]
            Phase::Baking(run) => {
                let baked = ready!(run.advance(world));
                run.clear(world);
                let (mut baked, finish) = (baked?, self.finisher(world));
                self.bake_inputs = std::mem::take(&mut baked.inputs);
                self.phase = Phase::Working(Background::start(async move || finish(baked.supply().await).await));
            }
            Phase::Publishing(publishing) => {
                let published = publishing.advance(world)?;
                self.upload_fraction = self.upload_fraction.max(publishing.fraction());
                if let Some((prepared, catalog)) = published.zip(self.catalog.clone()) {
                    let bake_inputs = std::mem::take(&mut self.bake_inputs);
                    return Poll::Ready(Ok(Finished {
                        kind: self.kind,
                        budget: self.budget,
                        read_at: self.read_at,
                        changed_assets: self.changed_assets.take(),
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
                if let Some(catalog) = &self.catalog {
                    reloads::switch(world, catalog.stack(), self.changed_assets.replace(Vec::new()));
                }
                self.phase = Phase::Reloading { loaded, since: platform::now() };
            }
            Handover::Prepared { prepared, fits_beside_old } => {
                let problems = &prepared.contents.summary.problems;
                // After a lost device there is no earlier atlas to keep.
                if world.resource::<ModAtlasSettings>().fail_on_error
                    && self.kind != Kind::Restore
                    && let Some(error) =
                        problems.iter().find(|it| it.is_error() && it.code != ProblemCode::ModSuspected)
                {
                    let failure = AtlasFailed { reason: error.to_string(), problems: problems.clone() };
                    discard(prepared);
                    return Err(Halt::Failed(failure));
                }
                let publishing = Publishing::new(*prepared, fits_beside_old, world);
                self.has_freed_old_pages |= publishing.has_freed_old_pages;
                self.phase = Phase::Publishing(Box::new(publishing));
            }
            Handover::NoRoom => self.phase = Phase::NoRoom,
        }
        Ok(())
    }

    fn adopt(&mut self, world: &mut World, catalog: Catalog) {
        let mut mods = world.resource_mut::<Mods>();
        if self.kind == Kind::Full {
            mods.keep_choice_of(&catalog);
        }
        mods.lists_a_match |= mods.game.chosen_mods.is_some();
        mods.adopt(catalog.clone());
        self.download_fraction = self.download_fraction.and(Some(1.0));
        (self.catalog, self.phase) = (Some(catalog), Phase::Reserving);
    }

    fn reserve(&mut self, world: &mut World) {
        world.insert_resource(Reservations::default());
        world.run_schedule(Reserve);
        let Reservations { mut sprites, mut bakes, is_held } = world.remove_resource().unwrap_or_default();
        let late = world.resource::<LateSprites>();
        (self.late_revision, self.is_held) = (late.revision, is_held);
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
        let (options, finish, can_bake) = (self.options.clone(), self.finisher(world), device::has_renderer(world));
        self.phase = Phase::Working(Background::start(async move || {
            let mut loaded = Rebuild::load(&catalog, sprites, &options, changes).await?;
            kept_bakes.iter().for_each(|(name, inputs)| _ = loaded.keep_supplied(name, inputs));
            let promised = loaded.promised();
            if can_bake && !promised.is_empty() {
                #[cfg(feature = "render")]
                return Ok(Handover::ToBake(Box::new(loaded)));
            }
            promised.iter().for_each(|(name, _)| loaded.supply(name, Err(bake::without_renderer())));
            finish(loaded).await
        }));
    }

    /// The last step that runs off the main thread.
    fn finisher(&self, world: &World) -> impl AsyncFnOnce(Rebuild) -> Result<Handover, Halt> + use<> {
        let (guard, kind, device) = (self.guard.clone(), self.kind, RoomProbe::new(world));
        let stack = self.catalog.as_ref().map(Catalog::stack);
        let preparer = Preparer {
            images: world.resource::<Assets<Image>>().get_handle_provider(),
            layouts: world.resource::<Assets<TextureAtlasLayout>>().get_handle_provider(),
            last_full: self.last_full.as_ref().map(|last_full| last_full.contents.clone()),
            shown: world.resource::<ModAtlas>().0.clone(),
            passed_over: self.passed_over.clone(),
            keeps_pixels: world.resource::<ModAtlasSettings>().keep_cpu_copy,
            renames: stack.filter(|stack| !stack.settings().renamed.is_empty()).map(|stack| stack.renames().clone()),
        };
        async move |loaded| {
            let Some(prepared) = preparer.finish(loaded).await? else { return Ok(Handover::NoRoom) };
            guard.iter().try_for_each(|guard| guard.check_result(&prepared.contents.summary.problems))?;
            match (prepared.fits(device.as_ref()), kind) {
                (false, Kind::Patch) => Ok(Handover::NoRoom),
                (false, Kind::FoldIn) => Err(Halt::Failed(AtlasFailed::new("the device has no room".to_owned()))),
                (fits_beside_old, _) => Ok(Handover::Prepared { prepared, fits_beside_old }),
            }
        }
    }
}

impl Drop for Job {
    /// Stops its threads when the game quits.
    fn drop(&mut self) {
        self.options.progress.cancel();
    }
}
