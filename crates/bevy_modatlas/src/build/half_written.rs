//! Telling a file that is being saved from one that was broken all along.

use modatlas::{Catalog, Problem, ProblemCode};

/// The files of loaded layers that no longer parse, as they don't in the middle of a save.
pub(super) fn newly_broken(catalog: &Catalog, last_good: &Catalog) -> Vec<Problem> {
    use ProblemCode::*;
    let was_loaded = |id: &str| {
        id == modatlas::BASE
            || last_good.stack().mods().iter().any(|info| info.id == id && info.state == modatlas::ModState::Loaded)
    };
    // A mod whose manifest is broken goes by its folder's name, so it is known by its place.
    let by_place = |id: &str| {
        let mut now = catalog.stack().mods().iter().filter(|info| info.id == id);
        now.any(|now| {
            last_good
                .stack()
                .mods()
                .iter()
                .any(|before| before.source.path() == now.source.path() && was_loaded(&before.id))
        })
    };
    let is_news = |problem: &&Problem| {
        matches!(
            problem.code,
            DefinitionsUnreadable | LoadOrderInvalid | ManifestInvalid | ModUnreadable | SettingsInvalid | SheetInvalid
        ) && !last_good
            .problems()
            .iter()
            .any(|known| (&known.mod_id, &known.file, known.code) == (&problem.mod_id, &problem.file, problem.code))
            && problem.mod_id.as_deref().is_none_or(|id| id == modatlas::BASE || by_place(id))
    };
    catalog.problems().iter().filter(is_news).cloned().collect()
}
