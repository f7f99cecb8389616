//! Bringing the loaded assets in line with a new stack, and knowing when they are.

use std::path::PathBuf;

use bevy::asset::{AssetPath, LoadedFolder};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{IoTaskPool, Task};
use modatlas::Stack;

use super::folders::load_again;
use super::served::{Served, Stale};
use crate::platform::background::Background;

/// Bevy takes a loaded asset in at the start of a frame, before or after we look.
const FRAMES_TO_ARRIVE: u8 = 3;

/// What is under way. It exists only with `ModSourcePlugin`.
#[derive(Resource, Default)]
pub(crate) struct Reloads {
    searches: Vec<Background<Stale>>,
    /// With whether each had failed before.
    assets: HashMap<AssetPath<'static>, bool>,
    folders: HashMap<AssetId<LoadedFolder>, Task<LoadedFolder>>,
    frames_left: u8,
}

/// Serves `stack` from now on, and reloads each asset that it or the `changed` paths affect.
/// `None` means that any file may have changed.
pub(crate) fn switch(world: &mut World, stack: &Stack, changed: Option<Vec<PathBuf>>) {
    let Some(served) = world.get_resource::<Served>().cloned() else { return };
    if served.serves(stack) && changed.as_ref().is_some_and(Vec::is_empty) {
        return;
    }
    let before = served.switch(stack.clone());
    world.resource_mut::<Reloads>().searches.push(Background::start(async move || {
        drop(before);
        served.find_stale(changed.as_deref())
    }));
}

impl Reloads {
    /// Whether all that a switch has reloaded is in `Assets`.
    #[cfg_attr(not(feature = "render"), expect(dead_code, reason = "only bakes wait for it"))]
    pub fn is_done(&self) -> bool {
        self.searches.is_empty() && self.frames_left == 0
    }

    /// Does this frame's share.
    pub fn advance(&mut self, world: &mut World, served: &Served) {
        let server = world.resource::<AssetServer>().clone();
        let has_failed =
            |asset: &AssetPath| server.get_path_ids(asset).into_iter().any(|id| server.load_state(id).is_failed());
        for stale in self.searches.extract_if(.., |search| search.is_finished()).flat_map(Background::join) {
            served.forget(&stale);
            for asset in stale.assets {
                let had_failed = has_failed(&asset);
                server.reload(&asset);
                self.assets.insert(asset, had_failed);
            }
            for folder in stale.folders {
                if let Some(handle) = server.get_handle::<LoadedFolder>(&folder) {
                    self.folders.insert(handle.id(), IoTaskPool::get().spawn(load_again(server.clone(), folder)));
                }
            }
        }
        let is_busy = !(self.assets.is_empty() && self.folders.is_empty());
        self.frames_left = if is_busy { FRAMES_TO_ARRIVE } else { self.frames_left.saturating_sub(1) };
        // One that is dropped, or whose settings don't parse, is never read.
        self.assets.retain(|asset, had_failed| {
            !(served.has_loaded(asset) || server.get_path_ids(asset).is_empty() || !*had_failed && has_failed(asset))
        });
        self.folders.retain(|id, task| {
            let Some(folder) = check_ready(task) else { return true };
            // It fails only if the game has dropped the folder.
            _ = world.resource_mut::<Assets<LoadedFolder>>().insert(*id, folder);
            false
        });
    }
}
