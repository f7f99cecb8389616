//! Sprite names: their one spelling, globs over them, and near misses.

use std::borrow::Cow;
use std::sync::Arc;

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::problem::{Problem, ProblemCode};

/// A normalized name.
pub(crate) type Name = Arc<str>;

/// The id of the lowest layer.
pub const BASE: &str = "base";

/// Compiling a glob takes far more time and memory than its text.
const LONGEST_GLOB: usize = 1024;

const IMAGE_EXTENSIONS: [&str; 8] = ["png", "jpg", "jpeg", "gif", "bmp", "tga", "webp", "qoi"];

/// The spelling under which a name, id or path is known: `/`-separated, NFC and lower case.
/// It doesn't allocate for a name that is already spelled so.
///
/// ```
/// assert_eq!(modatlas::normalize(r"Units\Knight"), "units/knight");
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

pub(crate) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(crate) fn join(folder: &str, rest: &str) -> String {
    if folder.is_empty() || rest.is_empty() { [folder, rest].concat() } else { [folder, "/", rest].concat() }
}

/// `relative` as seen from `folder`, or `None` if it is absolute or climbs out of the root.
pub(crate) fn resolve_relative(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// A normalized path without its extension, if that is an image's.
pub(crate) fn strip_image_extension(path: &str) -> Option<&str> {
    let (stem, extension) = path.rsplit_once('.')?;
    IMAGE_EXTENSIONS.contains(&extension).then_some(stem)
}

/// Globs over normalized names, in which `*` stops at `/` and `**` does not.
#[derive(Clone, Debug, Default)]
pub struct Globs(GlobSet);

impl Globs {
    /// Compiles `patterns`.
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Box<Problem>> {
        let invalid = |error: globset::Error| Box::new(Problem::new(ProblemCode::SettingsInvalid, error.to_string()));
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            if pattern.as_ref().len() > LONGEST_GLOB {
                let message = format!("a glob is longer than {LONGEST_GLOB} bytes");
                return Err(Problem::new(ProblemCode::SettingsInvalid, message).into());
            }
            for spelling in spell_out_stars(&normalize(pattern.as_ref())) {
                set.add(glob(&spelling).map_err(invalid)?);
            }
        }
        set.build().map(Self).map_err(invalid)
    }

    /// Whether any of the globs matches the normalized `name`.
    pub fn matches(&self, name: &str) -> bool {
        !self.0.is_empty() && self.0.is_match(name)
    }
}

fn glob(pattern: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(pattern).literal_separator(true).backslash_escape(false).build()
}

/// `globset` lets `**` cross folders only when it is a whole path component. This spells the
/// first two that aren't as both of the things that they mean.
fn spell_out_stars(pattern: &str) -> Vec<String> {
    let mut spellings = vec![pattern.to_owned()];
    let inside_component = |&(at, _): &(usize, &str)| {
        let (before, after) = (&pattern[..at], &pattern[at + 2..]);
        !((before.is_empty() || before.ends_with('/')) && (after.is_empty() || after.starts_with('/')))
    };
    let places: Vec<_> = pattern.match_indices("**").filter(inside_component).take(2).collect();
    for (at, _) in places.into_iter().rev() {
        let spell = |text: &String| ["*", "*/**/*"].map(|stars| [&text[..at], stars, &text[at + 2..]].concat());
        spellings = spellings.iter().flat_map(spell).collect();
    }
    spellings
}

/// The start of a glob that can only match itself.
pub(crate) fn literal_prefix(pattern: &str) -> &str {
    &pattern[..pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len())]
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
    fn one_star_stops_at_a_slash_and_two_do_not() {
        let matches = |glob: &str, name| Globs::new([glob]).unwrap().matches(name);
        assert!(matches("Units/*", "units/a") && !matches("units/*", "units/a/b"));
        assert!(matches("units/**", "units/a/b"));
        assert!(matches("fx/fire**", "fx/fire_1") && matches("fx/fire**", "fx/fire/big/1"));
        assert!(matches("**_icon", "a/b_icon") && !matches("**_icon", "a/b"));
    }

    #[test]
    fn nearest_finds_slips_and_nothing_else() {
        let names = ["terrain/grass", "units/knight"];
        assert_eq!(nearest("units/kinght", names), Some("units/knight"));
        assert_eq!(nearest("grass.png", names), Some("terrain/grass"));
        assert_eq!(nearest("music/theme", names), None);
    }
}
