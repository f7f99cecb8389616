//! Checking the parts that aren't loaded today.

use std::collections::{BTreeMap, HashMap, HashSet};

use modatlas::internal::normalize;
use modatlas::{BASE, Game, ModState, PartInfo, Problem, ProblemCode, Reservations, Stack};

use crate::error::Error;
use crate::game;

/// What can't be judged without the mods that a part is `with`.
const NEED_COMPANY: [ProblemCode; 6] = [
    ProblemCode::PatchUnmatched,
    ProblemCode::UnknownSource,
    ProblemCode::TemplateUnused,
    ProblemCode::TemplateSkipped,
    ProblemCode::MisplacedOverride,
    ProblemCode::NameDoubtful,
];

/// Adds those of the parts that are off to a build's `problems`.
pub fn add_problems(problems: &mut Vec<Problem>, game: &Game, stack: &Stack) -> Result<(), Error> {
    let known: HashSet<_> = problems.iter().collect();
    let mut of_parts = problems_when_on(game, stack)?;
    of_parts.retain(|problem| !known.contains(problem));
    problems.extend(of_parts);
    problems.sort_by_key(|problem| problem.severity);
    Ok(())
}

/// The problems in their files, each as it would be if it alone of its owner's were switched on, with the variables
/// that it asks for.
fn problems_when_on(game: &Game, stack: &Stack) -> Result<Vec<Problem>, Error> {
    let loaded = stack.mods().iter().filter(|info| info.state == ModState::Loaded);
    let owners = loaded.map(|info| (&*info.id, &info.parts[..])).chain([(BASE, stack.base_parts())]);
    let ids: HashSet<_> = owners.clone().map(|(id, _)| id).collect();
    let mut rounds: BTreeMap<_, HashMap<&str, &PartInfo>> = BTreeMap::new();
    for (id, parts) in owners {
        for (number, part) in parts.iter().enumerate().filter(|(_, part)| !part.is_loaded) {
            let variables = stack.settings().declared().to_meet(&part.when, &game.variables);
            rounds.entry((number, variables)).or_default().insert(id, part);
        }
    }
    let (mut game, mut found) = (game.clone(), Vec::new());
    for ((number, variables), parts) in rounds {
        (game.forced_part, game.variables) = (Some(number), variables);
        let is_of_a_part = |problem: &Problem| {
            let part = parts.get(problem.mod_id.as_deref()?)?;
            normalize(problem.file.as_ref()?).strip_prefix(&part.folder)?.strip_prefix('/')?;
            Some(part.with.iter().all(|id| ids.contains(&**id)) || !NEED_COMPANY.contains(&problem.code))
        };
        let problems = game::build(&game, &game::options(), &Reservations::new())?.atlas.problems;
        found.extend(problems.into_iter().filter(|problem| is_of_a_part(problem) == Some(true)));
    }
    Ok(found)
}
