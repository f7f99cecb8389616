//! Phrases that several subcommands print.

use clap::builder::styling::Style;
use modatlas::internal::StepStatus;
use modatlas::{ModState, Problem, Severity, Stack};

use crate::diagnostic::true_count;

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `1 error, 3 notes`, unless there are none.
pub fn by_severity(problems: &[Problem]) -> Option<String> {
    let count = |severity: Severity| {
        let count = true_count(problems.iter().filter(|problem| problem.severity == severity));
        (count > 0).then(|| counted(count, &severity.to_string()))
    };
    let counts: Vec<_> = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(count).collect();
    (!counts.is_empty()).then(|| counts.join(", "))
}

/// Ends a hint about a name that wasn't found.
pub fn unless_all_mods_load(stack: &Stack) -> &'static str {
    let is_missing = stack.mods().iter().any(|info| matches!(info.state, ModState::Disabled | ModState::LeftOut(_)));
    let mut parts = stack.mods().iter().flat_map(|info| &info.parts).chain(stack.base_parts());
    if is_missing {
        " (not every mod is loaded: see `modatlas mods`)"
    } else if parts.any(|part| !part.is_loaded && !part.when.is_empty()) {
        " (some parts load only with `--set`: see `modatlas mods`)"
    } else {
        ""
    }
}

pub fn status(status: StepStatus) -> (&'static str, Style) {
    match status {
        StepStatus::Applied => ("applied", Style::new()),
        StepStatus::Replaced => ("replaced", crate::terminal::DIM),
        StepStatus::Cancelled => ("cancelled", crate::terminal::DIM),
        _ => ("failed", crate::terminal::DIM),
    }
}
