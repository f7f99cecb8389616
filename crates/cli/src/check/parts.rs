//! Checking the parts of mods that aren't loaded today.

use std::collections::HashSet;

use modatlas::{Game, ModState, PartInfo, Problem, ProblemCode, Reservations, Stack, normalize};

use crate::error::Error;
use crate::game;

/// What can't be judged without the mods that a part is `with`.
const NEED_COMPANY: [ProblemCode; 5] = [
    ProblemCode::UnknownSource,
    ProblemCode::TemplateUnused,
    ProblemCode::TemplateSkipped,
    ProblemCode::MisplacedOverride,
    ProblemCode::NameDoubtful,
];

/// Builds again with every part on, and returns the problems in the files of those that were off.
pub fn problems_when_on(game: &Game, stack: &Stack) -> Result<Vec<Problem>, Error> {
    let loaded = || stack.mods().iter().filter(|info| info.state == ModState::Loaded);
    let ids: HashSet<_> = loaded().map(|info| &*info.id).chain([modatlas::BASE]).collect();
    let parts = loaded().flat_map(|info| info.parts.iter().map(move |part| (&*info.id, part)));
    let off: Vec<_> = parts.filter(|(_, part)| !part.is_loaded).collect();
    if off.is_empty() {
        return Ok(Vec::new());
    }
    let mut game = game.clone();
    game.loads_every_part = true;
    let mut problems = game::build(&game, &game::options(), &Reservations::new())?.atlas.problems;
    problems.retain(|problem| {
        let file = problem.file.as_deref().map(normalize);
        let is_its_own = |(id, part): &&(&str, &PartInfo)| {
            let is_within = |file: &str| file.strip_prefix(&part.folder).is_some_and(|rest| rest.starts_with('/'));
            problem.mod_id.as_deref() == Some(id) && file.as_deref().is_some_and(is_within)
        };
        off.iter().find(is_its_own).is_some_and(|(_, part)| {
            part.with.iter().all(|id| ids.contains(&**id)) || !NEED_COMPANY.contains(&problem.code)
        })
    });
    Ok(problems)
}
