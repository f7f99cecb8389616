//! Collecting problems, of which one careless line can cause millions.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::problem::Problem;
use super::problem::code::ProblemCode;

/// For each mod and code.
const MOST_LISTED: usize = 100;

/// The words before and after the number of those that are left out.
const UNLISTED: [&str; 2] = ["it has ", " more like these, which are not listed"];

/// How many were left out, if `problem` is the one that says so.
pub fn unlisted_count(problem: &Problem) -> Option<usize> {
    problem.message.strip_prefix(UNLISTED[0])?.strip_suffix(UNLISTED[1])?.parse().ok()
}

/// Keeps the first few problems of each mod and code, and counts the rest. Equal problems count once,
/// and the order in which they come doesn't matter.
#[derive(Clone, Default)]
pub(crate) struct ProblemList(BTreeMap<(Option<String>, ProblemCode), ProblemKind>);

#[derive(Clone, Default)]
struct ProblemKind {
    listed: BTreeSet<Problem>,
    /// The hash of each, listed or not.
    seen: HashSet<u64>,
}

impl ProblemList {
    pub fn push(&mut self, problem: Problem) {
        let kind = self.0.entry((problem.mod_id.clone(), problem.code)).or_default();
        kind.seen.insert(FixedState::default().hash_one(&problem));
        kind.listed.insert(problem);
        if kind.listed.len() > MOST_LISTED {
            kind.listed.pop_last();
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (key, ProblemKind { listed, seen }) in other.0 {
            self.0.entry(key).or_default().seen.extend(seen);
            self.extend(listed);
        }
    }

    /// Errors first. Where some were left out, one more of that mod and code says how many.
    pub fn to_vec(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for ((mod_id, code), kind) in &self.0 {
            problems.extend(kind.listed.iter().cloned());
            let more = kind.seen.len().saturating_sub(kind.listed.len());
            if more > 0 {
                let count = Problem::new(*code, UNLISTED.join(&more.to_string()));
                problems.push(Problem { mod_id: mod_id.clone(), ..count });
            }
        }
        problems.sort();
        problems
    }
}

impl Extend<Problem> for ProblemList {
    fn extend<T: IntoIterator<Item = Problem>>(&mut self, problems: T) {
        problems.into_iter().for_each(|problem| self.push(problem));
    }
}
