//! Globs over names.

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};

use super::name::normalize;
use super::problem::Problem;
use super::problem::code::ProblemCode;

/// Compiling a glob takes far more time and memory than its text.
const LONGEST_GLOB: usize = 1024;

/// Globs over normalized names, in which `*` stops at `/` and `**` does not.
#[derive(Clone, Debug, Default)]
pub struct Globs(GlobSet);

impl Globs {
    /// Compiles `patterns`. One that is malformed, or longer than 1,024 bytes, is an error.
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
    fn one_star_stops_at_a_slash_and_two_do_not() {
        let matches = |glob: &str, name| Globs::new([glob]).unwrap().matches(name);
        assert!(matches("Units/*", "units/a") && !matches("units/*", "units/a/b"));
        assert!(matches("units/**", "units/a/b"));
        assert!(matches("fx/fire**", "fx/fire_1") && matches("fx/fire**", "fx/fire/big/1"));
        assert!(matches("**_icon", "a/b_icon") && !matches("**_icon", "a/b"));
    }
}
