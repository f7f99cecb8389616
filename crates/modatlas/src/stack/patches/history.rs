//! Who has done what to a file, for people to read.

use serde::Serialize;

use super::target::{Outcome, Target};
use crate::common::problem::Problem;
use crate::common::step_status::StepStatus;
use crate::patch::log::FieldChange;

/// The making of one file.
#[derive(Debug, Serialize)]
pub struct FileHistory {
    /// As the lowest layer spells it.
    pub path: String,
    /// Whose copy counts, unless the game can read none.
    #[serde(rename = "mod")]
    pub mod_id: Option<String>,
    /// The copies and the patches' steps, in load order.
    pub steps: Vec<FileStep>,
    /// Of these copies and steps.
    pub problems: Vec<Problem>,
}

/// A layer's whole copy of a file, or one step of a patch.
#[derive(Debug, Serialize)]
pub struct FileStep {
    /// A mod's id, or `base`.
    #[serde(rename = "mod")]
    pub mod_id: String,
    /// The copy, or the patch.
    pub file: String,
    /// `None` for a copy, as `text` is.
    pub line: Option<u32>,
    /// On one short line.
    pub text: Option<String>,
    /// What became of it.
    pub status: StepStatus,
    /// The first few.
    pub changes: Vec<FieldChange>,
    /// Of all.
    pub change_count: usize,
}

impl FileHistory {
    pub(super) fn of(target: &Target, Outcome { file: settled, mut problems, first_entry, mut log }: Outcome) -> Self {
        let mut steps = Vec::new();
        for &(layer, file) in &target.copies {
            let status = match Some(layer.place).cmp(&settled.layer) {
                std::cmp::Ordering::Less => StepStatus::Replaced,
                std::cmp::Ordering::Equal => StepStatus::Applied,
                std::cmp::Ordering::Greater => StepStatus::Failed,
            };
            let (mod_id, file) = (layer.id.to_string(), file.path().to_owned());
            steps.push((
                layer.place,
                FileStep { mod_id, file, line: None, text: None, status, changes: Vec::new(), change_count: 0 },
            ));
        }
        for (number, entry) in target.entries.iter().enumerate() {
            let source = entry.source;
            let is_here = |problem: &&Problem| {
                problem.line.is_some_and(|line| (entry.target.line..=entry.target.last_line).contains(&line))
            };
            problems.extend(source.problems.iter().filter(is_here).cloned());
            for (place, step) in entry.steps().iter().enumerate() {
                let done = number.checked_sub(first_entry).and_then(|batch| log.changes.remove(&(batch, place)));
                let status = match done {
                    Some(_) => StepStatus::Applied,
                    None if Some(source.layer.place) < settled.layer => StepStatus::Replaced,
                    None => StepStatus::Failed,
                };
                let (mod_id, file) = (source.layer.id.to_string(), source.file.path().to_owned());
                let (line, text, (changes, change_count)) =
                    (Some(step.line), Some(source.patch.show(step)), done.unwrap_or_default());
                steps.push((source.layer.place, FileStep { mod_id, file, line, text, status, changes, change_count }));
            }
        }
        problems.sort();
        problems.dedup();
        steps.sort_by_key(|(layer, _)| *layer);
        let (lowest, file) = target.copies[0];
        Self {
            path: lowest.files.spelling(file).to_owned(),
            mod_id: settled.layer.map(|layer| target.stack.layers[layer].id.to_string()),
            steps: steps.into_iter().map(|(_, step)| step).collect(),
            problems,
        }
    }
}
