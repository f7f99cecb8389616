//! An atlas in a few numbers.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::sprite::Sprite;
use crate::common::problem::Problem;
use crate::common::problem::code::Severity;
use crate::common::problem_list::unlisted_count;
use crate::common::text::{list_some, printable};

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
    /// See [`Atlas::from_cache`](crate::Atlas::from_cache).
    pub from_cache: bool,
    /// Errors first.
    pub problems: Vec<Problem>,
    /// The layers whose sprites have lost pixels to the quality or the texture budget, those with the most first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reduced: Vec<Reduction>,
}

/// How far one layer's sprites were reduced.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reduction {
    /// A mod's id, or `base`.
    #[serde(rename = "mod")]
    pub mod_id: String,
    /// How many of its sprites were.
    pub sprite_count: usize,
    /// The lowest [`resolution`](Sprite::resolution) among them.
    pub lowest_resolution: f32,
}

impl Reduction {
    pub(crate) fn of_each_layer<'a>(sprites: impl Iterator<Item = &'a Sprite>) -> Vec<Self> {
        let mut layers = BTreeMap::new();
        for sprite in sprites.filter(|sprite| sprite.resolution < 1.0) {
            let (count, lowest) = layers.entry(&*sprite.mod_id).or_insert((0, 1.0));
            (*count, *lowest) = (*count + 1, sprite.resolution.min(*lowest));
        }
        let reduction = |(id, (sprite_count, lowest_resolution)): (&str, _)| Self {
            mod_id: id.into(),
            sprite_count,
            lowest_resolution,
        };
        let mut reductions: Vec<_> = layers.into_iter().map(reduction).collect();
        reductions.sort_by_key(|reduction| std::cmp::Reverse(reduction.sprite_count));
        reductions
    }
}

/// Such as "12 sprites reduced, down to 50%".
impl fmt::Display for Reduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = (self.lowest_resolution * 100.0).round().clamp(1.0, 99.0);
        write!(f, "{} reduced, down to {percent}%", counted(self.sprite_count, "sprite"))
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sprites, mods, pages) =
            (counted(self.sprite_count, "sprite"), counted(self.mods.len(), "mod"), counted(self.page_count, "page"));
        let (unit, unit_bytes) = if self.page_bytes < 1 << 20 { ("KiB", 1 << 10) } else { ("MiB", 1 << 20) };
        let memory = self.page_bytes as f64 / f64::from(unit_bytes);
        write!(f, "{sprites} from the base and {mods} on {pages}, {memory:.1} {unit}")?;
        if self.from_cache {
            f.write_str(", from the cache")?;
        }
        if !self.reduced.is_empty() {
            let count = counted(self.reduced.iter().map(|layer| layer.sprite_count).sum(), "sprite");
            write!(
                f,
                "; {count} reduced, of {}",
                list_some(self.reduced.iter().map(|layer| printable(&layer.mod_id)))
            )?;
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
