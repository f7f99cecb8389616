//! What a fold-in must not change. It only saves draw calls, so it is given up at any doubt.

use std::path::Path;
use std::time::SystemTime;

use bevy::platform::collections::HashSet;
use modatlas::{Problem, ProblemCode, Stack};

use crate::atlas::ModAtlas;
use crate::platform;
use crate::status::{AtlasFailed, Halt};

/// The atlas on screen, and what it was made from.
#[derive(Clone)]
pub(super) struct FoldInGuard {
    pub shown: ModAtlas,
    pub stack: Stack,
    /// When the stack's files were read. With hot reload there is none, since changes are welcome.
    pub read_at: Option<SystemTime>,
}

impl FoldInGuard {
    pub fn check_files(&self) -> Result<(), Halt> {
        if self.read_at.is_some_and(|start| has_changed_since(&self.stack, start)) {
            return Err(Halt::Failed(AtlasFailed::new("files have changed since they were loaded".to_owned())));
        }
        Ok(())
    }

    /// Checks a finished fold-in that has these `problems`.
    pub fn check_result(&self, problems: &[Problem]) -> Result<(), Halt> {
        let known: HashSet<_> = self.shown.problems().iter().map(subject).collect();
        let costs_art = |problem: &&Problem| {
            problem.is_error() || [ProblemCode::ImageDownscaled, ProblemCode::BakeFailed].contains(&problem.code)
        };
        match problems.iter().filter(costs_art).find(|problem| !known.contains(&subject(problem))) {
            Some(problem) => Err(Halt::Failed(AtlasFailed::new(problem.to_string()))),
            None => self.check_files(),
        }
    }
}

fn subject(problem: &Problem) -> (ProblemCode, [Option<&str>; 3]) {
    (problem.code, [&problem.mod_id, &problem.file, &problem.sprite].map(Option::as_deref))
}

/// Whether a file that the layers list has been written to, replaced or deleted. It belongs off the main thread.
fn has_changed_since(stack: &Stack, start: SystemTime) -> bool {
    // A time in the future comes from another machine's clock.
    let since = start..=platform::wall_time().unwrap_or(start);
    let is_untouched =
        |path: &Path| path.metadata().is_ok_and(|file| platform::times_of(&file).all(|time| !since.contains(&time)));
    let mut paths: Vec<_> = stack.every_file_below("").filter_map(|file| file.disk_path()).collect();
    // A zip's entries are all one file.
    paths.dedup();
    !paths.iter().all(|path| is_untouched(path))
}
