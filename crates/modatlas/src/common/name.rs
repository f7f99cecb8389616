//! Sprite names: their one spelling, and near misses.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::Arc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::path::{file_name, resolve_relative, strip_image_extension};

/// A normalized name.
pub(crate) type Name = Arc<str>;

/// The id of the lowest layer.
pub const BASE: &str = "base";

/// The name of the one white texel that every atlas has. No sprite's name holds a `:`, so no mod can
/// take it.
pub const WHITE: &str = ":white";

/// The name of what stands in for a missing or broken sprite.
pub const PLACEHOLDER: &str = ":placeholder";

/// The spelling under which a name, id or path is known: `/`-separated, NFC and lower case.
/// It doesn't allocate for a name that is already spelled so.
///
/// ```
/// assert_eq!(modatlas::internal::normalize(r"Units\Knight"), "units/knight");
/// ```
pub fn normalize(name: &str) -> Cow<'_, str> {
    if name.is_ascii() {
        if !name.bytes().any(|byte| byte.is_ascii_uppercase() || byte == b'\\') {
            return Cow::Borrowed(name);
        }
    } else if name.chars().all(|c| c != '\\' && c.to_lowercase().eq([c])) && is_nfc(name) {
        return Cow::Borrowed(name);
    }
    // A final sigma has a lower case of its own, which an extension after it must not change.
    let lower: String = name.replace('\\', "/").split_inclusive('.').map(str::to_lowercase).collect();
    Cow::Owned(if lower.is_ascii() { lower } else { lower.nfc().collect() })
}

/// The normalized path by which a file is found, unless `path` leads out of its layer.
pub fn key_of(path: &str) -> Option<String> {
    resolve_relative("", &normalize(path))
}

/// The candidate that `name` is most likely a slip for, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing takes quadratic time, and nobody types a name this long.
    if name.len() > 256 {
        return None;
    }
    let name = strip_image_extension(name).unwrap_or(name);
    let tolerance = (name.len() / 3).clamp(1, 6);
    let score = |candidate: &str| {
        let distance = (candidate.len().abs_diff(name.len()) <= tolerance)
            .then(|| strsim::osa_distance(name, candidate))
            .filter(|&distance| distance <= tolerance);
        let in_other_folder = (file_name(candidate) == file_name(name)).then_some(2);
        distance.into_iter().chain(in_other_folder).min()
    };
    let scored = candidates.into_iter().filter_map(|candidate| Some((score(candidate)?, candidate)));
    scored.min().map(|(_, candidate)| candidate)
}

/// Splits `layer:name`.
pub(crate) fn split_layer(reference: &str) -> (Option<&str>, &str) {
    reference.split_once(':').map_or((None, reference), |(layer, name)| (Some(layer), name))
}

/// Finds what is [`nearest`] for the first slips only, since each search reads every candidate.
#[derive(Clone)]
pub(crate) struct Speller {
    /// Pairs of letters that may still be compared.
    comparisons_left: Cell<u64>,
}

impl Speller {
    pub fn new() -> Self {
        Self { comparisons_left: Cell::new(1 << 28) }
    }

    /// The nearest candidate other than `name` itself.
    pub fn suggest<'a>(&self, name: &str, candidates: impl ExactSizeIterator<Item = &'a str>) -> Option<&'a str> {
        self.affords(name, candidates.len()).then(|| nearest(name, candidates.filter(|other| *other != name)))?
    }

    /// Pays for a search among so many `candidates`, if it can.
    pub fn affords(&self, name: &str, candidates: usize) -> bool {
        let comparisons = candidates as u64 * (name.len() as u64 + 16).pow(2);
        self.comparisons_left.get().checked_sub(comparisons).map(|left| self.comparisons_left.set(left)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn composed_and_decomposed_names_are_one() {
        assert_eq!(normalize("Cafe\u{301}/ÄB"), "caf\u{e9}/äb");
        assert!(matches!(normalize("caf\u{e9}/騎士"), Cow::Borrowed(_)));
    }

    #[test]
    fn nearest_finds_slips_and_nothing_else() {
        let names = ["terrain/grass", "units/knight"];
        assert_eq!(nearest("units/kinght", names), Some("units/knight"));
        assert_eq!(nearest("grass.png", names), Some("terrain/grass"));
        assert_eq!(nearest("music/theme", names), None);
    }
}
