//! Keys that hold `{name}`.

use super::{Definition, HOLE, Reference};
use crate::common::glob::Globs;

pub(crate) fn is_template(text: &str) -> bool {
    text.contains(HOLE)
}

pub(crate) fn fill(text: &str, capture: &str) -> String {
    text.replace(HOLE, capture)
}

/// Finds what `{name}` stands for in a name. It may span folders.
pub(crate) struct Matcher<'a> {
    pub prefix: &'a str,
    suffix: &'a str,
    /// Where the suffix is the rest of a `pattern`.
    suffix_glob: Option<Globs>,
}

impl<'a> Matcher<'a> {
    pub fn new(reference: Reference<'a>) -> Option<Self> {
        let text = reference.text();
        let (prefix, suffix) = text.split_once(':').map_or(text, |(_, name)| name).split_once(HOLE)?;
        let suffix_glob = matches!(reference, Reference::Pattern(_)).then(|| Globs::new([suffix]).unwrap_or_default());
        Some(Self { prefix, suffix, suffix_glob })
    }

    pub fn capture<'n>(&self, name: &'n str) -> Option<&'n str> {
        let rest = name.strip_prefix(self.prefix)?;
        let capture = match &self.suffix_glob {
            Some(glob) => {
                rest.char_indices().rev().find(|&(at, _)| glob.matches(&rest[at..])).map(|(at, _)| &rest[..at])
            }
            None => rest.strip_suffix(self.suffix),
        };
        capture.filter(|capture| !capture.is_empty())
    }
}

/// Checks that a key and its sources agree on `{name}`.
pub(crate) fn validate(key: &str, definition: &Definition) -> Result<(), String> {
    let references = definition.all_references();
    let holes = |text: &str| text.matches(HOLE).count();
    let fault = if holes(key) > 1 || references.iter().any(|reference| holes(reference.text()) > 1) {
        "a name can hold `{name}` only once"
    } else if !is_template(key) && references.iter().any(|reference| is_template(reference.text())) {
        "a source holds `{name}`, but the key doesn't"
    } else if is_template(key) && definition.has_source() && driving_source(key, definition).is_none() {
        "the key holds `{name}`, but no source does that isn't optional"
    } else {
        return Ok(());
    };
    Err(fault.to_owned())
}

/// The source whose matches decide which sprites a template makes.
pub(crate) fn driving_source<'a>(key: &'a str, definition: &'a Definition) -> Option<Reference<'a>> {
    definition.required_references().into_iter().find_map(|reference| match reference {
        Reference::Itself => Some(Reference::Source(key)),
        Reference::Mask(_) => None,
        _ => is_template(reference.text()).then_some(reference),
    })
}
