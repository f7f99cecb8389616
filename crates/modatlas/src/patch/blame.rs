//! Putting a step's fault into words.

use super::plan::Action;
use super::select::{Fault, VISIT};
use super::tree::{NodeId, ROOT, Shape, Tree};
use crate::common::name::nearest;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

/// The member whose name is most like `name`, if the author can afford the search.
fn nearest_member(tree: &Tree, parent: NodeId, name: &str, work_left: &mut u64) -> Option<String> {
    let members = Some(tree.members_of(parent)).filter(|_| tree.shape(parent).has_keys())?;
    // It may take only a little of what is left, which the author's other steps need.
    let cost = members.len() as u64 * (VISIT + 2 * name.len().pow(2) as u64);
    *work_left -= Some(cost).filter(|&cost| cost <= *work_left / 64)?;
    let names: Vec<_> = members.iter().map(|&member| tree.name(member)).collect();
    let in_other_case = names.iter().map(|it| &**it).find(|other| other.eq_ignore_ascii_case(name));
    in_other_case.or_else(|| nearest(name, names.iter().map(|it| &**it))).map(str::to_owned)
}

pub(super) fn explain(fault: Fault, tree: &Tree, step: &str, work_left: &mut u64) -> Problem {
    let place = |at: NodeId| if at == ROOT { "the top level".to_owned() } else { format!("`{}`", tree.path_of(at)) };
    match fault {
        Fault::Unmatched { at, name: Some(name) } => {
            let problem = Problem::new(
                ProblemCode::PatchUnmatched,
                format!("`{step}` matches nothing: {} has no `{name}`", place(at)),
            );
            problem.suggesting(nearest_member(tree, at, &name, work_left).as_deref())
        }
        Fault::Unmatched { at, name: None } => {
            Problem::new(ProblemCode::PatchUnmatched, format!("`{step}` matches nothing in {}", place(at)))
        }
        Fault::Unfit { at, cause } => {
            Problem::new(ProblemCode::PatchInvalid, format!("`{step}` can't be done: {} {cause}", place(at)))
        }
        Fault::PastLimit(what) => {
            Problem::new(ProblemCode::LimitExceeded, format!("`{step}` is past the mod's limit of {what}"))
        }
    }
}

/// A slip in the last name of a `Set` adds a field, which the game most likely passes over.
pub(super) fn doubt_new_name(action: &Action, tree: &Tree) -> Option<Problem> {
    const MOST_FIELDS: usize = 64;
    let Action::Add { parent, key, .. } = action else { return None };
    let name =
        Some(key.trim_matches('"')).filter(|name| name.len() > 3 && tree.members_of(*parent).len() <= MOST_FIELDS)?;
    // Short and numbered names are meant to be alike.
    let is_slip = |meant: &String| {
        strsim::osa_distance(&name.to_lowercase(), &meant.to_lowercase()) <= 1 && !name.ends_with(char::is_numeric)
    };
    let meant = nearest_member(tree, *parent, name, &mut (u64::MAX / 2)).filter(is_slip)?;
    let code =
        if tree.shape(*parent) == Shape::Struct { ProblemCode::ValueDoubtful } else { ProblemCode::NameDoubtful };
    Some(Problem::new(code, format!("it adds `{name}`, beside `{meant}`")).suggesting(Some(&meant)))
}
