//! One build, a phase at a time. All that takes time runs in the background.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::task::{Poll, ready};

use bevy::prelude::*;
use modatlas::internal::{Change, Demand, Earlier, Rebuild, tidy};
use modatlas::{BuildOptions, Catalog, Game, Problem, ProblemCode};

use super::budget::Budget;
use super::device::{self, RoomProbe};
use super::groups::GroupNames;
use super::order::JobOrder;
use super::prepare::{Prepared, Preparer};
use super::publish::{Freeing, Publishing};
use super::triggers::Kind;
use crate::bake::record::{BakeRecords, Unchanged};
#[cfg(feature = "render")]
use crate::bake::run::BakeRun;
use crate::bake::{self, Bake};
#[cfg(feature = "render")]
use crate::mods::reloads::{self, Reloads};
use crate::mods::{Mods, as_if_set};
use crate::platform;
use crate::platform::background::{Background, discard};
use crate::reserve::{LateSprites, Reservations, Reserve};
use crate::settings::ModAtlasSettings;
use crate::status::{AtlasFailed, AtlasStatus, Halt};

pub(super) struct Job {
    order: JobOrder,
    has_freed_old_pages: bool,
    has_left_a_mod_out: bool,
    is_held: bool,
    /// Whether it is ahead, and can go no further.
    is_held_back: bool,
    /// The changed files whose assets are still to be reloaded, or `None` for all.
    changed_assets: Option<Vec<PathBuf>>,
    options: BuildOptions,
    catalog: Option<Catalog>,
    late_revision: u64,
    bakes: BTreeMap<String, Bake>,
    bake_records: Arc<BakeRecords>,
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
        to_bake: Box<(Rebuild, Unchanged)>,
        since: Option<std::time::Duration>,
    },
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
    ToBake(Box<(Rebuild, Unchanged)>),
    Prepared {
        prepared: Box<Prepared>,
        bake_records: Arc<BakeRecords>,
        fits_beside_old: bool,
    },
}

pub(super) struct Finished {
    pub kind: Kind,
    pub budget: Budget,
    pub changed_assets: Option<Vec<PathBuf>>,
    pub prepared: Prepared,
    pub catalog: Catalog,
    pub passed_over: Vec<Problem>,
    pub late_revision: u64,
    pub bakes: Arc<BakeRecords>,
    pub groups: GroupNames,
}

impl Job {
    pub fn start(world: &mut World, order: JobOrder) -> Self {
        let mut options = device::build_options(world, order.default_filter);
        options.texture_budget = order.budget.bytes();
        let skips_pixels = world.resource::<ModAtlasSettings>().skips_pixels;
        options.demand = if skips_pixels { Demand::Nothing } else { Demand::Groups(order.groups.clone()) };
        let mut job = Self {
            has_freed_old_pages: false,
            has_left_a_mod_out: false,
            is_held: false,
            is_held_back: false,
            changed_assets: order.changed_since_swap.clone(),
            options,
            catalog: None,
            late_revision: order.late_revision,
            bakes: default(),
            bake_records: default(),
            phase: Phase::Reserving,
            download_fraction: None,
            upload_fraction: 0.0,
            order,
        };
        job.phase = Phase::Working(if job.kind() == Kind::Tidy { job.tidy(world) } else { job.open_catalog(world) });
        job
    }

    fn open_catalog(&mut self, world: &mut World) -> Background<Result<Handover, Halt>> {
        self.late_revision = world.resource::<LateSprites>().revision;
        if self.kind().is_awaited() {
            self.announce(world);
        }
        let is_being_played = world.resource::<AtlasStatus>().is_ready();
        let mods = world.resource::<Mods>();
        let (mut game, choices, record) = (mods.game.clone(), mods.choices_written(), mods.awaited_record().cloned());
        if is_being_played {
            game.threads = game.threads.or_else(platform::threads_beside_a_game);
        }
        self.options.threads = game.threads;
        self.order.assignment.iter().for_each(|assignment| assignment.apply(&mut game));
        let (order, progress) = (self.order.clone(), self.options.progress.clone());
        Background::start(async move || {
            choices.await;
            if let Some(record) = record
                && order.kind == Kind::Full
            {
                crate::mods::choose_from(&record, &mut game).await;
            }
            let (catalog, passed_over) = order.catalog(&game, &progress).await?;
            Ok(Handover::Catalog { catalog, passed_over })
        })
    }

    fn announce(&self, world: &mut World) {
        let mut status = world.resource_mut::<AtlasStatus>();
        (status.progress, status.failure) = (self.options.progress.clone(), None);
        if self.kind() == Kind::Full {
            let mut mods = world.resource_mut::<Mods>();
            let Mods { crash_guard, game, .. } = mods.bypass_change_detection();
            crash_guard.begin(game);
        }
    }

    /// Whether it is ahead for a value that `game` has now.
    pub fn is_ahead_for(&self, game: &Game) -> bool {
        self.order.assignment.as_ref().is_some_and(|assignment| assignment.holds_in(game))
    }

    /// Makes a build that is ahead the game's own.
    pub fn take_up(&mut self, world: &mut World) {
        (self.order.kind, self.order.assignment, self.is_held_back) = (Kind::Full, None, false);
        self.announce(world);
        self.show_catalog(world);
    }

    pub fn is_held_back(&self) -> bool {
        self.is_held_back
    }

    fn tidy(&mut self, world: &World) -> Background<Result<Handover, Halt>> {
        self.catalog.clone_from(&self.order.in_use);
        let (preparer, device) = (self.preparer(world), RoomProbe::new(world));
        let (records, budget, has_pages) =
            (self.order.bakes.clone(), self.options.texture_budget, self.order.has_pages);
        Background::start(async move || {
            let pinned = preparer.pinned();
            let shown = preparer.shown.as_ref().filter(|_| has_pages).ok_or(Halt::NoRoom)?;
            let change = tidy(&shown.inventory, budget, |place| pinned.contains(&place)).await;
            let from_cache = shown.contents.summary.from_cache;
            hand_over(change.map(|change| Change { from_cache, ..change }), preparer, device, records).await
        })
    }

    pub fn kind(&self) -> Kind {
        self.order.kind
    }

    /// Whether the game has held it in `Reserve`.
    pub fn is_held(&self) -> bool {
        self.is_held
    }

    pub fn has_freed_old_pages(&self) -> bool {
        self.has_freed_old_pages
    }

    pub fn has_left_a_mod_out(&self) -> bool {
        self.has_left_a_mod_out && self.kind().is_awaited()
    }

    pub fn fraction(&self) -> f32 {
        let building = 0.9 * self.options.progress.fraction() + 0.1 * self.upload_fraction;
        self.download_fraction.map_or(building, |downloading| downloading.midpoint(building))
    }

    /// The `LateSprites` revision that it includes.
    pub fn late_revision(&self) -> u64 {
        self.late_revision
    }

    /// What it returns finishes when the build's threads have ended, and its memory is free.
    #[cfg_attr(not(feature = "render"), expect(unused_variables, reason = "only bakes are in the world"))]
    pub fn cancel(mut self, world: &mut World) -> Background<()> {
        self.options.progress.cancel();
        match &mut self.phase {
            #[cfg(feature = "render")]
            Phase::Baking(run) => run.clear(world),
            // The next build may be given the same room.
            Phase::Publishing(publishing) => publishing.stop(),
            _ => {}
        }
        Background::start(async move || {
            if let Phase::Working(thread) = std::mem::replace(&mut self.phase, Phase::Reserving) {
                drop(thread.join());
            }
        })
    }

    /// Does this frame's share.
    pub fn advance(&mut self, world: &mut World) -> Poll<Result<Box<Finished>, AtlasFailed>> {
        let fail = |reason: &str| Poll::Ready(Err(AtlasFailed::new(reason.to_owned())));
        match ready!(self.try_advance(world)) {
            Ok(finished) => Poll::Ready(Ok(finished)),
            Err(Halt::Failed(failure)) => Poll::Ready(Err(failure)),
            Err(Halt::StartAgain(catalog)) => {
                self.has_left_a_mod_out = true;
                self.adopt(world, catalog);
                Poll::Pending
            }
            Err(_) if !self.kind().is_awaited() => fail("there is no room beside them"),
            Err(Halt::NoRoom) => {
                self.order.has_pages = false;
                self.start_again_within(self.order.budget)
            }
            Err(Halt::DeviceRefuses { bytes }) => {
                warn!("the graphics device has no room for {} MiB of pages, so sprites lose pixels", bytes >> 20);
                self.order.has_pages = false;
                self.start_again_within(Budget::after_refusal_of(bytes))
            }
            Err(Halt::BaseNeeds { bytes, failure }) => match self.order.budget {
                Budget::OfDevice(budget) => self.start_again_within(Budget::OfDevice(budget.saturating_add(bytes))),
                Budget::AfterRefusal(_) => {
                    fail("the graphics device has no room for the game's own art, however far it is reduced")
                }
                Budget::Unlimited | Budget::OfGame(_) => Poll::Ready(Err(failure)),
            },
        }
    }

    fn start_again_within<T>(&mut self, budget: Budget) -> Poll<T> {
        (self.order.budget, self.options.texture_budget) = (budget, budget.bytes());
        discard(std::mem::replace(&mut self.phase, Phase::Reserving));
        Poll::Pending
    }

    fn try_advance(&mut self, world: &mut World) -> Poll<Result<Box<Finished>, Halt>> {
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
            Phase::Working(_) => {}
            #[cfg(feature = "render")]
            Phase::Reloading { .. } if self.order.kind == Kind::Ahead => self.is_held_back = true,
            #[cfg(feature = "render")]
            Phase::Reloading { since, .. } => {
                if let (None, Some(catalog)) = (*since, &self.catalog) {
                    reloads::switch(world, catalog.stack(), self.changed_assets.replace(Vec::new()));
                }
                let since = *since.get_or_insert_with(platform::now);
                let is_late = platform::now() - since > world.resource::<ModAtlasSettings>().bake_timeout;
                if (is_late || world.get_resource::<Reloads>().is_none_or(Reloads::is_done))
                    && let Phase::Reloading { to_bake, .. } = std::mem::replace(&mut self.phase, Phase::Reserving)
                {
                    let (loaded, unchanged) = *to_bake;
                    self.phase = Phase::Baking(Box::new(BakeRun::start(world, loaded, &self.bakes, unchanged)));
                }
            }
            Phase::Reserving => self.reserve(world),
            #[cfg(feature = "render")]
            Phase::Baking(run) => {
                let baked = ready!(run.advance(world));
                run.clear(world);
                let (baked, finish) = (baked?, self.finisher(world));
                self.phase = Phase::Working(Background::start(async move || {
                    let (loaded, records) = baked.supply().await;
                    finish(loaded, records).await
                }));
            }
            Phase::Publishing(publishing) if self.order.kind == Kind::Ahead => {
                self.is_held_back = publishing.freeing != Freeing::Afterwards || publishing.advance(world)?;
            }
            Phase::Publishing(publishing) => {
                let is_published = publishing.advance(world);
                self.has_freed_old_pages |= publishing.has_freed_old_pages;
                self.upload_fraction = self.upload_fraction.max(publishing.fraction());
                if is_published?
                    && let Some(catalog) = self.catalog.clone()
                    && let Phase::Publishing(publishing) = std::mem::replace(&mut self.phase, Phase::Reserving)
                {
                    return Poll::Ready(Ok(Box::new(Finished {
                        kind: self.kind(),
                        budget: self.order.budget,
                        changed_assets: self.changed_assets.take(),
                        prepared: *publishing.prepared,
                        catalog,
                        passed_over: self.order.passed_over.clone(),
                        late_revision: self.late_revision,
                        bakes: self.bake_records.clone(),
                        groups: self.order.groups.clone(),
                    })));
                }
            }
        }
        Poll::Pending
    }

    fn take_over(&mut self, world: &mut World, handover: Handover) -> Result<(), Halt> {
        match handover {
            Handover::Catalog { catalog, passed_over } => {
                self.order.passed_over = passed_over;
                self.adopt(world, catalog);
            }
            #[cfg(feature = "render")]
            Handover::ToBake(to_bake) => self.phase = Phase::Reloading { to_bake, since: None },
            Handover::Prepared { prepared, bake_records, fits_beside_old } => {
                let problems = &prepared.atlas.contents.summary.problems;
                // Tidying changes no sprite, and after a lost device there is no earlier atlas to keep.
                if world.resource::<ModAtlasSettings>().fail_on_error
                    && !matches!(self.kind(), Kind::Tidy | Kind::Restore)
                    && let Some(error) =
                        problems.iter().find(|it| it.is_error() && it.code != ProblemCode::ModSuspected)
                {
                    let failure = AtlasFailed { reason: error.to_string(), problems: problems.clone() };
                    discard(prepared);
                    return Err(Halt::Failed(failure));
                }
                let publishing = Publishing::new(prepared, fits_beside_old, self.options.texture_budget, world);
                (self.phase, self.bake_records) = (Phase::Publishing(Box::new(publishing)), bake_records);
            }
        }
        Ok(())
    }

    fn adopt(&mut self, world: &mut World, catalog: Catalog) {
        self.download_fraction = self.download_fraction.and(Some(1.0));
        (self.catalog, self.phase) = (Some(catalog), Phase::Reserving);
        if self.kind().is_awaited() {
            self.show_catalog(world);
        }
    }

    fn show_catalog(&self, world: &mut World) {
        let (Some(catalog), mut mods) = (&self.catalog, world.resource_mut::<Mods>()) else { return };
        if self.kind() == Kind::Full {
            mods.keep_choice_of(catalog);
        }
        mods.lists_a_match |= mods.game.chosen_mods.is_some();
        mods.adopt(catalog.clone());
    }

    fn reserve(&mut self, world: &mut World) {
        world.insert_resource(Reservations::default());
        match self.order.assignment.as_ref().zip(self.catalog.as_ref()) {
            Some((assignment, catalog)) => as_if_set(world, assignment, catalog, |world| world.run_schedule(Reserve)),
            None => world.run_schedule(Reserve),
        }
        let Reservations { mut sprites, mut bakes, is_held } = world.remove_resource().unwrap_or_default();
        let late = world.resource::<LateSprites>();
        (self.late_revision, self.is_held) = (late.revision, is_held);
        let Some(catalog) = self.catalog.clone().filter(|_| !is_held) else { return };
        sprites.extend(&late.reservations.sprites);
        self.order.paths.iter().for_each(|(path, &filter)| _ = sprites.include_path(path, filter));
        bakes.extend(late.reservations.bakes.clone());
        self.bakes = bakes;

        let JobOrder { has_pages, bakes: ref records, ref shown, .. } = self.order;
        let (redrawn, changed_paths) = (late.changed_since(self.order.late_revision), self.order.changed_images());
        let reads_files = changed_paths.as_ref().is_none_or(|paths| !paths.is_empty());
        let is_frugal = world.resource::<ModAtlasSettings>().free_before_upload;
        let earlier = shown.as_ref().map(|shown| shown.inventory.clone()).map(|inventory| Earlier {
            inventory,
            has_pages,
            is_frugal,
            changed_paths,
            redrawn: redrawn.clone(),
        });
        let still_baked = records.iter().filter(|(name, _)| self.bakes.contains_key(*name));
        let sources: Vec<_> = still_baked.flat_map(|(_, record)| record.sources.iter().cloned()).collect();
        let (options, records, finish) = (self.options.clone(), records.clone(), self.finisher(world));
        let can_bake = device::has_renderer(world);
        self.phase = Phase::Working(Background::start(async move || {
            let mut loaded = Rebuild::load(&catalog, sprites, &options, earlier, &sources).await?;
            let may_differ = |name: &String| reads_files || redrawn.binary_search(name).is_ok();
            let unchanged = Unchanged::find(&mut loaded, &records, may_differ);
            let promised = loaded.promised();
            if can_bake && !promised.is_empty() {
                #[cfg(feature = "render")]
                return Ok(Handover::ToBake(Box::new((loaded, unchanged))));
            }
            promised.iter().for_each(|(name, _)| loaded.supply(name, Err(bake::without_renderer())));
            finish(loaded, unchanged.kept).await
        }));
    }

    fn preparer(&self, world: &World) -> Preparer {
        let stack = self.catalog.as_ref().map(Catalog::stack);
        Preparer {
            images: world.resource::<Assets<Image>>().get_handle_provider(),
            layouts: world.resource::<Assets<TextureAtlasLayout>>().get_handle_provider(),
            shown: self.order.shown.clone(),
            passed_over: self.order.passed_over.clone(),
            keeps_pixels: self.order.keeps_pixels,
            copies_blocks: !device::is_gl(world),
            renames: stack.filter(|stack| !stack.settings().renamed.is_empty()).map(|stack| stack.renames().clone()),
        }
    }

    /// The last step that runs off the main thread.
    fn finisher(&self, world: &World) -> impl AsyncFnOnce(Rebuild, BakeRecords) -> Result<Handover, Halt> + use<> {
        let (preparer, device) = (self.preparer(world), RoomProbe::new(world));
        // Elsewhere all cores compose, and the system takes the pages' memory back.
        let composes_late = platform::IS_BROWSER && device::has_renderer(world) && !self.order.keeps_pixels;
        async move |mut loaded, records| {
            if composes_late {
                loaded.compose_late();
            }
            let pinned = preparer.pinned();
            let change = loaded.resolve(|place| pinned.contains(&place)).await?;
            hand_over(change, preparer, device, records.into()).await
        }
    }
}

async fn hand_over(
    change: Option<Change>,
    preparer: Preparer,
    device: Option<RoomProbe>,
    bake_records: Arc<BakeRecords>,
) -> Result<Handover, Halt> {
    let copies_blocks = preparer.copies_blocks;
    let prepared = preparer.prepare(change.ok_or(Halt::NoRoom)?).await;
    let fits_beside_old = prepared.fits(device.as_ref());
    if !fits_beside_old && !prepared.is_fresh || prepared.copies_blocks() && !copies_blocks {
        return Err(Halt::NoRoom);
    }
    Ok(Handover::Prepared { prepared, bake_records, fits_beside_old })
}

impl Drop for Job {
    /// Stops its threads when the game quits.
    fn drop(&mut self) {
        self.options.progress.cancel();
    }
}
