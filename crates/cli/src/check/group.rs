//! Saying once what many notes say.

use std::collections::HashMap;

use modatlas::internal::unlisted_count;
use modatlas::{Problem, ProblemCode, Severity};

use crate::diagnostic::{Diagnostic, true_count};

/// Up to so many notes of one mod and code are shown one by one.
const MOST_APART: usize = 3;
const MOST_NAMED: usize = 4;

/// The first of a mod's many notes with one code stands for all. Errors and warnings each need their own fix, so
/// they stay apart.
pub fn like_notes(problems: &[Problem]) -> Vec<Diagnostic<'_>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for note in problems.iter().filter(|problem| problem.severity == Severity::Note) {
        groups.entry(mod_and_code(note)).or_default().push(note);
    }
    groups.retain(|_, notes| notes.len() > MOST_APART);
    // The one that only counts the unlisted would be a poor example.
    groups.values_mut().for_each(|notes| notes.sort_by_key(|note| unlisted_count(note).is_some()));
    let diagnostic = |problem| match groups.get(&mod_and_code(problem)) {
        None => Some(Diagnostic::from(problem)),
        Some(notes) => std::ptr::eq(notes[0], problem).then(|| Diagnostic { problem, others: Some(describe(notes)) }),
    };
    problems.iter().filter_map(diagnostic).collect()
}

fn mod_and_code(problem: &Problem) -> (&Option<String>, ProblemCode) {
    (&problem.mod_id, problem.code)
}

fn describe(notes: &[&Problem]) -> String {
    let mut names = Vec::new();
    for name in notes.iter().filter_map(|note| note.sprite.as_ref().or(note.file.as_ref())) {
        if names.len() < MOST_NAMED && !names.contains(&name) {
            names.push(name);
        }
    }
    let names: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
    let examples = if names.is_empty() { String::new() } else { format!(", starting with {}", names.join(", ")) };
    format!("{} notes like this{examples}; `--all` shows them one by one", true_count(notes.iter().copied()))
}
