//! Running builds. The first load, a mod switch, a reload, a late sprite and a lost device all start
//! the one build of [`job`], and swap its result in.

mod budget;
mod device;
mod fold_in;
mod half_written;
#[cfg(feature = "watch")]
mod hot_reload;
mod job;
mod last_full;
mod order;
mod prepare;
mod publish;
mod swap;
mod triggers;

use std::task::Poll;

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use modatlas::{Filter, Stack};

use self::budget::Budget;
use self::device::Appetite;
use self::fold_in::FoldInGuard;
use self::job::Job;
use self::order::JobOrder;
use self::swap::{InUse, log_new_problems};
use self::triggers::{Delays, Kind, Triggers};
use crate::atlas::ModAtlas;
use crate::mods::Mods;
use crate::mods::reloads::Reloads;
use crate::mods::served::Served;
use crate::platform;
use crate::platform::background::Background;
use crate::reserve::LateSprites;
use crate::settings::ModAtlasSettings;
use crate::status::AtlasStatus;

#[derive(Resource, Default)]
pub(crate) struct Driver {
    /// From the first request on.
    is_started: bool,
    pub is_in_loading_state: bool,
    default_filter: Filter,
    triggers: Triggers,
    job: Option<Job>,
    in_use: InUse,
    early_stack: Option<Background<()>>,
    #[cfg(feature = "watch")]
    watcher: Option<crate::mods::watch::Watcher>,
    #[cfg(feature = "render")]
    devices_lost: u32,
    /// The threshold of the pages' masks for picking, if all have one.
    masked_at: Option<u8>,
    /// As the latest build read it.
    appetite: Option<Appetite>,
}

/// The loading state has been entered.
pub(crate) fn start_loading(world: &mut World) {
    world.resource_mut::<Driver>().is_started = true;
    world.resource_mut::<Mods>().rebuild();
    let mut status = world.resource_mut::<AtlasStatus>();
    (status.is_loading, status.is_building, status.fraction, status.failure) = (true, true, 0.0, None);
}

pub(crate) fn drive(world: &mut World) {
    world.resource_scope(|world, mut driver: Mut<Driver>| {
        driver.serve_assets(world);
        if driver.is_started {
            driver.gather_requests(world);
            driver.cancel_or_start(world);
            driver.advance(world);
            let is_building = driver.triggers.is_building();
            world.resource_mut::<AtlasStatus>().map_unchanged(|status| &mut status.is_building).set_if_neq(is_building);
        }
        driver.open_early_stack(world);
        if !driver.is_in_loading_state {
            world.resource_mut::<Mods>().bypass_change_detection().crash_guard.advance();
        }
    });
}

impl Driver {
    pub fn new(default_filter: Filter) -> Self {
        Self { default_filter, ..default() }
    }

    fn gather_requests(&mut self, world: &mut World) {
        if world.resource::<Mods>().wants_rebuild.take() {
            self.triggers.rebuild();
        }
        #[cfg(feature = "render")]
        if std::mem::replace(&mut self.devices_lost, crate::render::devices_lost(world)) != self.devices_lost {
            self.triggers.lose_pages();
        }
        let appetite = Appetite::of(world.resource());
        if self.appetite.replace(appetite).is_some_and(|before| before != appetite) {
            self.triggers.rebuild();
        }
        let threshold = device::alpha_threshold(world);
        if threshold.is_some() && std::mem::replace(&mut self.masked_at, threshold) != threshold {
            self.triggers.lose_pages();
        }
        #[cfg(feature = "watch")]
        hot_reload::follow_files(world, &mut self.watcher, &mut self.triggers, self.in_use.catalog.is_some());
        self.triggers.late_sprites_are(world.resource::<LateSprites>().revision);
    }

    fn cancel_or_start(&mut self, world: &mut World) {
        if self.job.as_ref().is_some_and(Job::is_held) {
            self.triggers.held();
        }
        if self.job.as_ref().is_some_and(Job::has_no_room) {
            self.triggers.rebuild();
        }
        if let Some(job) = self.job.take_if(|_| !self.triggers.is_running()) {
            job.cancel(world);
        }
        let &ModAtlasSettings { debounce, fold_in_after, .. } = world.resource();
        let Some(kind) = self.triggers.start(platform::now(), Delays { debounce, fold_in_after }) else { return };
        let guard = self.in_use.catalog.as_ref().filter(|_| kind == Kind::FoldIn).map(|catalog| FoldInGuard {
            shown: world.resource::<ModAtlas>().clone(),
            stack: catalog.stack().clone(),
            read_at: self.in_use.read_at,
        });
        if kind == Kind::Full {
            let mut mods = world.resource_mut::<Mods>();
            let Mods { crash_guard, game, .. } = mods.bypass_change_detection();
            crash_guard.begin(game);
        }
        let budget = match self.in_use.budget {
            // Only another choice of mods or settings is worth another refusal.
            Some(budget) if kind != Kind::Full => budget,
            _ => Budget::new(world.resource::<ModAtlasSettings>().texture_budget, device::default_budget(world)),
        };
        let order = JobOrder {
            kind,
            budget,
            in_use: self.in_use.catalog.clone(),
            patch_on: self.in_use.last_full.clone().filter(|_| kind == Kind::Patch),
            guard,
            changed_since_swap: self.triggers.changed_since_swap(),
            changed: self.triggers.changed_since_full_build(),
            default_filter: self.default_filter,
            #[cfg(feature = "watch")]
            watcher: self.watcher.clone(),
        };
        self.masked_at = device::alpha_threshold(world);
        self.job = Some(Job::start(world, order));
    }

    fn advance(&mut self, world: &mut World) {
        let Some(mut job) = self.job.take() else { return };
        let result = job.advance(world);
        self.triggers.late_sprites_taken(job.late_revision());
        if job.has_freed_old_pages() {
            self.triggers.pages_freed();
        }
        world.resource_mut::<AtlasStatus>().fraction = job.fraction();
        if result.is_ready() {
            let late = world.resource_mut::<LateSprites>();
            late.map_unchanged(|late| &mut late.settled).set_if_neq(job.late_revision());
        }
        match result {
            Poll::Pending => self.job = Some(job),
            Poll::Ready(Ok(finished)) => {
                self.triggers.swapped(platform::now(), finished.prepared.remains);
                self.in_use.swap(world, finished);
            }
            Poll::Ready(Err(failure)) if job.kind() == Kind::FoldIn => {
                info!("the overflow pages stay, and are not folded in: {}", failure.reason);
                job.cancel(world);
                self.triggers.failed();
                world.resource_mut::<AtlasStatus>().fraction = 1.0;
            }
            Poll::Ready(Err(failure)) => {
                job.cancel(world);
                self.triggers.failed();
                self.in_use.fail(world, failure);
            }
        }
    }

    /// Assets can be asked for before the loading state, so they get a stack of their own.
    fn open_early_stack(&mut self, world: &World) {
        let Some(served) = world.get_resource::<Served>() else { return };
        if !served.is_known() && self.early_stack.is_none() {
            let mods = world.resource::<Mods>();
            let (served, game, choices) = (served.clone(), mods.game.clone(), mods.choices_written());
            self.early_stack = Some(Background::start(async move || {
                choices.await;
                served.start(Stack::open_async(&game).await.ok());
            }));
        }
    }

    fn serve_assets(&mut self, world: &mut World) {
        let Some(served) = world.get_resource::<Served>().cloned() else { return };
        let mut problems = served.take_problems();
        let reloaded = world.resource_scope(|world, mut reloads: Mut<Reloads>| reloads.advance(world, &served));
        let mut status = world.resource_mut::<AtlasStatus>();
        if !problems.is_empty() {
            let mut known: HashSet<_> = status.asset_problems.iter().cloned().collect();
            problems.retain(|problem| known.insert(problem.clone()));
            log_new_problems(&problems, &[]);
            status.asset_problems.append(&mut problems);
        }
        if !reloaded.is_empty() {
            status.asset_problems.retain(|problem| {
                problem.file.as_deref().is_none_or(|file| !reloaded.contains(&*modatlas::internal::normalize(file)))
            });
        }
    }
}
