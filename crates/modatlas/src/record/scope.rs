//! What a record covers.

use crate::common::glob::Globs;
use crate::common::problem::Problem;

/// Marks a glob of sprites' names among a record's `files`.
pub(super) const ANIMATIONS: &str = "animations:";

#[derive(Default)]
pub(super) struct Scope {
    pub files: Globs,
    /// The sprites whose events, points and timing count.
    pub animations: Globs,
    pub animation_patterns: Vec<String>,
}

impl Scope {
    /// From a record's `files`.
    pub fn new(listed: &[String]) -> Result<Self, Box<Problem>> {
        let files = Globs::new(listed.iter().filter(|glob| !glob.starts_with(ANIMATIONS)))?;
        let animation_patterns = listed.iter().filter_map(|glob| glob.strip_prefix(ANIMATIONS));
        let animation_patterns: Vec<_> = animation_patterns.map(str::to_owned).collect();
        Ok(Self { files, animations: Globs::new(&animation_patterns)?, animation_patterns })
    }
}
