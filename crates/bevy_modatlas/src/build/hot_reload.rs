//! Telling the triggers what the watcher has seen.

use std::collections::BTreeSet;
use std::path::PathBuf;

use bevy::prelude::*;

use super::triggers::Triggers;
use crate::mods::Mods;
use crate::mods::watch::Watcher;
use crate::platform::{self, discard};
use crate::settings::ModAtlasSettings;

/// Starts or ends the `watcher` as the settings say, and passes its news on.
pub(super) fn follow_files(world: &mut World, watcher: &mut Option<Watcher>, triggers: &mut Triggers, has_atlas: bool) {
    if !world.resource::<ModAtlasSettings>().hot_reload {
        watcher.take().into_iter().for_each(discard);
        return;
    }
    // It has just been switched on, so nobody has been watching.
    if watcher.is_none() && has_atlas {
        triggers.lose_track(platform::now());
    }
    let mut changes = watcher.get_or_insert_default().take_changes();
    let Some(at) = changes.latest else { return };
    let is_reordered = take_load_order(world.resource_mut(), &mut changes.paths);
    if changes.is_incomplete {
        triggers.lose_track(at);
    }
    if is_reordered {
        triggers.rebuild();
    }
    if changes.is_incomplete || is_reordered || !changes.paths.is_empty() {
        triggers.files_changed(changes.paths, at);
    }
}

/// Takes `load_order.ron` out of the `changed` paths, and says whether it asks for something new.
/// One that doesn't parse stays among them, to be reported like any half-written file.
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
