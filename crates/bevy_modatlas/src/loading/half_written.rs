//! Telling a file that is being saved from one that was broken all along.

use bevy::platform::collections::HashSet;
use modatlas::{BASE, Catalog, ModState, Problem, ProblemCode};

/// The files of loaded layers that no longer parse, as they don't in the middle of a save.
pub(super) fn newly_broken(catalog: &Catalog, last_good: &Catalog) -> Vec<Problem> {
    use ProblemCode::*;
    let (before, now) = (last_good.stack().mods().iter(), catalog.stack().mods().iter());
    // A mod whose manifest is broken goes by its folder's name, so it is known by its place.
    let places: HashSet<_> =
        before.filter(|info| info.state == ModState::Loaded).map(|info| info.source.path()).collect();
    let were_loaded: HashSet<_> =
        now.filter(|info| places.contains(&info.source.path())).map(|info| &*info.id).collect();
    let known: HashSet<_> = last_good.problems().iter().map(|known| (&known.mod_id, &known.file, known.code)).collect();
    let is_news = |problem: &&Problem| {
        matches!(
            problem.code,
            DefinitionsUnreadable
                | LoadOrderInvalid
                | ManifestInvalid
                | ModUnreadable
                | PatchUnreadable
                | SettingsInvalid
                | SheetInvalid
        ) && !known.contains(&(&problem.mod_id, &problem.file, problem.code))
            && problem.mod_id.as_deref().is_none_or(|id| id == BASE || were_loaded.contains(id))
    };
    catalog.problems().iter().filter(is_news).cloned().collect()
}
