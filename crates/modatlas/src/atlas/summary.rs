//! An atlas in a few numbers.

use std::fmt;

use serde::Serialize;

use crate::common::problem::Problem;
use crate::common::problem::code::Severity;
use crate::common::problem_list::unlisted_count;

/// What `modatlas pack --json` prints. Its keys never change.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The loaded mods' ids, in order, without `base`.
    pub mods: Vec<String>,
    /// Without the placeholder and the white texel.
    pub sprite_count: usize,
    /// Textures of every kind.
    pub page_count: usize,
    /// Their texture memory.
    pub page_bytes: u64,
    /// Whether the pages were read from the cache.
    pub from_cache: bool,
    /// Errors first.
    pub problems: Vec<Problem>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let (sprites, mods, pages) =
            (counted(self.sprite_count, "sprite"), counted(self.mods.len(), "mod"), counted(self.page_count, "page"));
        let (unit, unit_bytes) = if self.page_bytes < 1 << 20 { ("KiB", 1 << 10) } else { ("MiB", 1 << 20) };
        let memory = self.page_bytes as f64 / f64::from(unit_bytes);
        write!(f, "{sprites} from the base and {mods} on {pages}, {memory:.1} {unit}")?;
        if self.from_cache {
            f.write_str(", from the cache")?;
        }
        for severity in [Severity::Error, Severity::Warning, Severity::Note] {
            let listed = self.problems.iter().filter(|problem| problem.severity == severity);
            let count = listed.map(|problem| unlisted_count(problem).unwrap_or(1)).sum();
            if count > 0 {
                write!(f, "; {}", counted(count, &severity.to_string()))?;
            }
        }
        Ok(())
    }
}
