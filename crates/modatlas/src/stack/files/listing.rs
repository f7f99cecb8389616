//! Which paths are listed, by the same rules for every kind of source.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;

use super::file::File;
use crate::common::limits::Limits;
use crate::common::name::normalize;
use crate::common::path::{is_art_file, resolve_relative};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::platform::workers;

/// Whether a file or folder is an operating system's or a tool's, and so passed over in silence.
pub(crate) fn is_litter(name: &str) -> bool {
    name.starts_with('.')
        || ["__MACOSX", "Thumbs.db", "desktop.ini"].iter().any(|litter| name.eq_ignore_ascii_case(litter))
}

/// Only the game's own files may be linked from outside their folder, or be past counting.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Trust {
    Game,
    Mod,
}

/// A listing in the making.
pub(super) struct Listing<'a> {
    pub files: Vec<File>,
    /// The files and folders that links lead to.
    pub link_targets: HashSet<String>,
    seen: AtomicUsize,
    pub trust: Trust,
    pub limits: &'a Limits,
    pub problems: &'a mut Vec<Problem>,
}

impl<'a> Listing<'a> {
    pub fn new(trust: Trust, limits: &'a Limits, problems: &'a mut Vec<Problem>) -> Self {
        Self { files: Vec::new(), link_targets: HashSet::default(), seen: 0.into(), trust, limits, problems }
    }

    pub fn count(&self) -> Result<(), Box<Problem>> {
        if self.trust == Trust::Game || self.seen.fetch_add(1, Relaxed) < self.limits.entries {
            return Ok(());
        }
        let message = format!("it holds more than the limit of {} files and folders", self.limits.entries);
        Err(Problem::new(ProblemCode::LimitExceeded, message).into())
    }

    pub fn refuse(&mut self, path: &str, why: &str) {
        self.problems.push(Problem::new(ProblemCode::PathUnsafe, format!("{why}, so it is not read")).in_file(path));
    }

    /// For a file whose name is in an encoding that can only be guessed.
    pub fn warn_of_encoding(&mut self, path: &str, remedy: &str) {
        if is_art_file(&normalize(path)) {
            let warning =
                Problem::new(ProblemCode::NotUtf8, "its name is not UTF-8, and so may not be the one that was meant");
            self.problems.push(warning.with_hint(remedy).in_file(path));
        }
    }

    pub fn refuse_depth(&mut self, path: &str) {
        let message = format!("folders are nested past the limit of {}", self.limits.depth);
        self.problems.push(Problem::new(ProblemCode::LimitExceeded, message).in_file(path));
    }

    /// The plain spelling of a path that an archive claims, if it is one to list.
    pub fn confine(&mut self, claimed: &str) -> Option<String> {
        let path = claimed.replace('\\', "/");
        let has_drive = matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
        let climbs = path.split('/').any(|part| part == "..");
        let Some(path) = resolve_relative("", &path).filter(|_| !has_drive && !climbs) else {
            self.refuse(claimed, "the path is absolute or holds `..`");
            return None;
        };
        if path.is_empty() || path.split('/').any(is_litter) {
            return None;
        }
        self.is_shallow(&path).then_some(path)
    }

    /// Refuses a path that lies too deep.
    pub fn is_shallow(&mut self, path: &str) -> bool {
        let is_shallow = path.matches('/').count() <= self.limits.depth;
        if !is_shallow {
            self.refuse_depth(path);
        }
        is_shallow
    }

    pub async fn finish(mut self) -> Vec<File> {
        // Of paths with one key, the later comes first, and stays.
        workers::sort_by(&mut self.files, |a, b| a.key.cmp(&b.key).then_with(|| b.path().cmp(a.path()))).await;
        self.files.dedup_by(|lost, kept| {
            let same = lost.key == kept.key;
            if same {
                let message = format!("`{}` has the same name but for its spelling, and is used instead", kept.path());
                self.problems.push(Problem::new(ProblemCode::NameCase, message).in_file(lost.path()));
            }
            same
        });
        for file in self.files.iter_mut().filter(|_| !self.link_targets.is_empty()) {
            let ends = file.path().match_indices('/').map(|(at, _)| at).chain([file.path().len()]);
            file.is_linked = ends.into_iter().any(|end| self.link_targets.contains(&file.path()[..end]));
        }
        self.files.shrink_to_fit();
        self.files
    }
}
