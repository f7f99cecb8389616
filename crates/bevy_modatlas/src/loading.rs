//! Running builds. The first load, a mod switch, a reload, a late sprite, a level and a lost device all start the one
//! build of [`job`], which changes only what differs, and swap its result in.

mod budget;
mod device;
mod groups;
mod half_written;
#[cfg(feature = "watch")]
mod hot_reload;
mod job;
mod order;
mod prepare;
mod publish;
mod swap;
mod triggers;

use std::sync::Arc;
use std::task::Poll;

use bevy::prelude::*;
use modatlas::{Filter, Stack};

use self::budget::Budget;
use self::device::Appetite;
use self::groups::{GroupChoice, GroupNames};
use self::job::Job;
use self::order::{JobOrder, Paths};
use self::swap::{InUse, log_new_problems};
use self::triggers::{Delays, Kind, Triggers};
use crate::atlas::ModAtlas;
#[cfg(feature = "render")]
use crate::by_path::PathImages;
use crate::demand::SpriteGroups;
use crate::mods::Mods;
use crate::mods::reloads::Reloads;
use crate::mods::served::Served;
use crate::mods::variables::Assignment;
use crate::platform;
use crate::platform::background::Background;
use crate::reserve::LateSprites;
use crate::settings::ModAtlasSettings;
use crate::status::AtlasStatus;

#[derive(Resource, Default)]
pub(crate) struct Driver {
    /// From the first request on.
    pub is_started: bool,
    pub is_in_loading_state: bool,
    default_filter: Filter,
    triggers: Triggers,
    job: Option<Job>,
    /// The threads of cancelled builds, until they have ended.
    winding_down: Vec<Background<()>>,
    groups: GroupChoice,
    /// Those that the game wants, and those that the latest build was given.
    paths: (Paths, Paths),
    ahead: Option<Assignment>,
    /// The groups that were loaded when a request failed or a mod was left out. It gets another try once one is freed.
    groups_in_the_way: GroupNames,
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
            let fraction = driver.job.as_ref().map_or(0.0, Job::fraction);
            world.resource::<SpriteGroups>().report(&driver.groups.asked, fraction);
            let is_prepared = driver.job.as_ref().is_some_and(Job::is_held_back) || driver.triggers.has_failed_ahead();
            world.resource_mut::<Mods>().bypass_change_detection().ahead.is_done = is_prepared;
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

    fn follow_mods(&mut self, world: &mut World) {
        let mut mods = world.resource_mut::<Mods>();
        let Mods { wants_rebuild, ahead, .. } = mods.bypass_change_detection();
        let (is_asked_for, assignment) = (std::mem::take(&mut ahead.is_asked_for), ahead.assignment.clone());
        if wants_rebuild.take() {
            let prepared = self.job.as_mut().filter(|job| is_asked_for && job.is_ahead_for(&mods.game));
            match prepared.filter(|_| self.triggers.take_up_ahead()) {
                Some(job) => job.take_up(world),
                None => self.triggers.rebuild(),
            }
        }
        if self.ahead != assignment {
            self.triggers.build_ahead(assignment.is_some());
            self.ahead = assignment;
        }
    }

    fn gather_requests(&mut self, world: &mut World) {
        self.follow_mods(world);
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
        self.follow_groups(world);
        #[cfg(feature = "render")]
        if let Some(images) = world.get_resource::<PathImages>() {
            self.paths.0 = images.wanted.clone();
        }
        let (wanted, asked) = &self.paths;
        if !Arc::ptr_eq(wanted, asked) && wanted.len() + asked.len() > 0 {
            self.triggers.update();
        }
    }

    fn follow_groups(&mut self, world: &World) {
        let (groups, quiet) = (world.resource::<SpriteGroups>(), world.resource::<ModAtlasSettings>().fold_in_after);
        let (held, loaded) = (groups.held(), groups.loaded());
        let is_room_short = self.in_use.is_room_short() || !self.groups_in_the_way.is_empty();
        self.groups.follow(&held, &loaded, is_room_short, platform::now(), quiet);
        let is_update = self.job.as_ref().is_some_and(|job| job.kind() == Kind::Update);
        if self.groups.frees_too_much(&loaded) || is_update && self.groups.loads_in_vain(&loaded) {
            self.triggers.cancel();
        }
        if !self.groups_in_the_way.is_subset(&self.groups.next) {
            self.groups_in_the_way.clear();
            self.triggers.rebuild();
        }
        if self.groups.next != self.groups.asked {
            self.triggers.update();
        }
    }

    fn cancel_or_start(&mut self, world: &mut World) {
        if self.job.as_ref().is_some_and(Job::is_held) {
            self.triggers.held();
        }
        if let Some(job) = self.job.take_if(|_| !self.triggers.is_running()) {
            self.winding_down.push(job.cancel(world));
        }
        // A step that can't be cut short holds up no build, but a stream of requests doesn't pile them up either.
        self.winding_down.retain(|thread| !thread.is_finished());
        if self.winding_down.len() > 1 {
            return;
        }
        let &ModAtlasSettings { debounce, fold_in_after: quiet, keep_cpu_copy, .. } = world.resource();
        let Some(kind) = self.triggers.start(platform::now(), Delays { debounce, quiet }) else { return };
        self.groups.asked.clone_from(&self.groups.next);
        self.paths.1 = self.paths.0.clone();
        let budget = match self.in_use.budget {
            // Only another choice of mods or settings is worth another refusal.
            Some(budget) if kind != Kind::Full => budget,
            _ => Budget::new(world.resource::<ModAtlasSettings>().texture_budget, device::default_budget(world)),
        };
        let order = JobOrder {
            kind,
            assignment: self.ahead.clone().filter(|_| kind == Kind::Ahead),
            budget,
            in_use: self.in_use.catalog.clone(),
            passed_over: self.in_use.passed_over.clone(),
            shown: self.in_use.shown.clone(),
            has_pages: self.triggers.has_pages()
                && device::can_write_pages(world)
                && self.in_use.keeps_pixels == keep_cpu_copy,
            keeps_pixels: keep_cpu_copy,
            bakes: self.in_use.bakes.clone(),
            late_revision: self.in_use.late_revision,
            groups: if kind == Kind::Tidy {
                world.resource::<SpriteGroups>().loaded()
            } else {
                self.groups.next.clone()
            },
            paths: self.paths.0.clone(),
            changed_since_swap: self.triggers.changed_since_swap(),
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
        if job.kind().is_awaited() {
            self.triggers.late_sprites_taken(job.late_revision());
            world.resource_mut::<AtlasStatus>().fraction = job.fraction();
        }
        if job.has_freed_old_pages() {
            self.triggers.pages_freed();
        }
        if result.is_ready() && job.kind().is_awaited() {
            let late = world.resource_mut::<LateSprites>();
            late.map_unchanged(|late| &mut late.settled).set_if_neq(job.late_revision());
        }
        match &result {
            Poll::Ready(Ok(_)) if job.has_left_a_mod_out() => self.groups_in_the_way.clone_from(&self.groups.asked),
            Poll::Ready(Err(_)) if job.kind() == Kind::Full => self.groups_in_the_way.clone_from(&self.groups.asked),
            Poll::Ready(Ok(_)) if job.kind() == Kind::Full => self.groups_in_the_way.clear(),
            _ => {}
        }
        match result {
            Poll::Pending => self.job = Some(job),
            Poll::Ready(Ok(finished)) => {
                self.triggers.swapped(platform::now(), finished.prepared.atlas.inventory.is_untidy());
                self.in_use.swap(world, *finished);
            }
            Poll::Ready(Err(failure)) => {
                if job.kind().is_awaited() {
                    self.in_use.fail(world, failure);
                } else {
                    debug!("the pages stay as they are: {}", failure.reason);
                }
                job.cancel(world);
                self.triggers.failed();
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
                let stack = Stack::open_async(&game).await.ok();
                if let Some(stack) = &stack {
                    stack.patch().await;
                }
                served.start(stack);
            }));
        }
    }

    fn serve_assets(&mut self, world: &mut World) {
        let Some(served) = world.get_resource::<Served>().cloned() else { return };
        world.resource_scope(|world, mut reloads: Mut<Reloads>| reloads.advance(world, &served));
        if let Some(problems) = served.problems_if_changed() {
            let mut known =
                [world.resource::<ModAtlas>().problems(), world.resource::<AtlasStatus>().asset_problems()].concat();
            known.sort();
            log_new_problems(&problems, &known);
            world.resource_mut::<AtlasStatus>().asset_problems = problems;
        }
        #[cfg(feature = "render")]
        if let Some((mut images, in_use)) = world.get_resource_mut::<PathImages>().zip(self.in_use.catalog.as_ref()) {
            images.is_ahead = !served.serves(in_use.stack());
        }
    }
}
