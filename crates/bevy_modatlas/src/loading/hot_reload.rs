//! Telling the triggers what the watcher has seen.

use std::collections::BTreeSet;
use std::path::PathBuf;

use bevy::prelude::*;

use super::triggers::Triggers;
use crate::mods::Mods;
use crate::mods::watch::{Watcher, resolved};
use crate::platform;
use crate::platform::background::discard;
use crate::settings::ModAtlasSettings;

/// Starts or ends the `watcher` as the settings say, and passes its news on.
pub(super) fn follow_files(world: &mut World, watcher: &mut Option<Watcher>, triggers: &mut Triggers, has_atlas: bool) {
    if platform::IS_BROWSER || !world.resource::<ModAtlasSettings>().hot_reload {
        watcher.take().into_iter().for_each(discard);
        return;
    }
    // It has just been switched on, so nobody has been watching.
    if watcher.is_none() && has_atlas {
        triggers.lose_track(platform::now());
    }
    let mut changes = watcher.get_or_insert_default().take_changes();
    let Some(at) = changes.latest else { return };
    let is_reordered = take_load_order(world.resource(), &mut changes.paths);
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
fn take_load_order(mods: &Mods, changed: &mut BTreeSet<PathBuf>) -> bool {
    let Some(path_in_use) = mods.game.load_order_file().as_deref().and_then(resolved) else { return false };
    // The game's own file no longer counts once its home has one, and counts again when that is deleted.
    let resolve = |path: Option<PathBuf>| path.as_deref().and_then(resolved).filter(|other| *other != path_in_use);
    if let Some(unused) = resolve(mods.game.load_order_path.clone()) {
        changed.remove(&unused);
    }
    let at_home = resolve(mods.game.home().map(|home| home.join("load_order.ron")));
    if !at_home.is_some_and(|deleted| changed.remove(&deleted)) && !changed.contains(&path_in_use) {
        return false;
    }
    // Whatever it holds is about to be changed, and a build has been asked for with that.
    if mods.saves.is_writing() {
        changed.remove(&path_in_use);
        return false;
    }
    let order = modatlas::LoadOrder::read(&path_in_use).ok();
    if order.is_some() {
        changed.remove(&path_in_use);
    }
    mods.saves.is_news(order)
}
