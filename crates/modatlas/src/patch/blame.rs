//! Putting a step's fault into words.

use super::plan::Action;
use super::select::Fault;
use super::tree::{NodeId, ROOT, Shape, Tree};
use crate::common::name::{Speller, nearest};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

/// The member whose name is most like `name`, or that has more after a dot.
fn nearest_member(tree: &Tree, parent: NodeId, name: &str) -> Option<String> {
    let members = Some(tree.members_of(parent)).filter(|_| tree.shape(parent).has_keys())?;
    let names: Vec<_> = members.iter().map(|&member| tree.name(member)).collect();
    let names = || names.iter().map(|it| &**it);
    let with_dot = names().find(|other| other.strip_prefix(name).is_some_and(|rest| rest.starts_with('.')));
    let in_other_case = || names().find(|other| other.eq_ignore_ascii_case(name));
    with_dot
        .map(|other| format!("['{other}']"))
        .or_else(|| Some(in_other_case().or_else(|| nearest(name, names()))?.to_owned()))
}

pub(super) fn explain(fault: Fault, tree: &Tree, step: &str, speller: &Speller) -> Problem {
    let place = |at: NodeId| if at == ROOT { "the top level".to_owned() } else { format!("`{}`", tree.path_of(at)) };
    match fault {
        Fault::Unmatched { at, name: Some(name) } => {
            let message = format!("`{step}` matches nothing: {} has no `{name}`", place(at));
            let meant = speller.affords(&name, tree.members_of(at).len()).then(|| nearest_member(tree, at, &name));
            Problem::new(ProblemCode::PatchUnmatched, message).suggesting(meant.flatten().as_deref())
        }
        Fault::Unmatched { at, name: None } => {
            let problem =
                Problem::new(ProblemCode::PatchUnmatched, format!("`{step}` matches nothing in {}", place(at)));
            match tree.members_of(at).first().filter(|_| tree.shape(at) == Shape::Map && !step.contains("[?")) {
                Some(&first) => {
                    problem.with_hint(format!("it is a map, whose entries are called like `['{}']`", tree.name(first)))
                }
                None => problem,
            }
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
    // Short and numbered names are meant to be alike.
    let is_word = |name: &&str| (4..=64).contains(&name.len()) && !name.contains(char::is_numeric);
    let name = Some(key.trim_matches('"')).filter(is_word).filter(|_| tree.members_of(*parent).len() <= MOST_FIELDS)?;
    let is_slip = |meant: &String| strsim::osa_distance(&name.to_lowercase(), &meant.to_lowercase()) <= 1;
    let meant = nearest_member(tree, *parent, name).filter(is_slip)?;
    let code =
        if tree.shape(*parent) == Shape::Struct { ProblemCode::ValueDoubtful } else { ProblemCode::NameDoubtful };
    Some(Problem::new(code, format!("it adds `{name}`, beside `{meant}`")).suggesting(Some(&meant)))
}
