//! Checking the parts of mods that aren't loaded today.

use std::collections::{BTreeMap, HashMap, HashSet};

use modatlas::internal::normalize;
use modatlas::{Game, ModState, PartInfo, Problem, ProblemCode, Reservations, Stack};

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

/// Adds those of the parts that are off to a build's `problems`.
pub fn add_problems(problems: &mut Vec<Problem>, game: &Game, stack: &Stack) -> Result<(), Error> {
    let known: HashSet<_> = problems.iter().collect();
    let mut of_parts = problems_when_on(game, stack)?;
    of_parts.retain(|problem| !known.contains(problem));
    problems.extend(of_parts);
    problems.sort_by_key(|problem| problem.severity);
    Ok(())
}

/// The problems in their files, each as it would be if it alone of its mod's were switched on.
fn problems_when_on(game: &Game, stack: &Stack) -> Result<Vec<Problem>, Error> {
    let loaded = || stack.mods().iter().filter(|info| info.state == ModState::Loaded);
    let ids: HashSet<_> = loaded().map(|info| &*info.id).chain([modatlas::BASE]).collect();
    let mut rounds: BTreeMap<usize, HashMap<&str, &PartInfo>> = BTreeMap::new();
    for info in loaded() {
        for (number, part) in info.parts.iter().enumerate().filter(|(_, part)| !part.is_loaded) {
            rounds.entry(number).or_default().insert(&info.id, part);
        }
    }
    let (mut game, mut found) = (game.clone(), Vec::new());
    for (number, parts) in rounds {
        game.forced_part = Some(number);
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
