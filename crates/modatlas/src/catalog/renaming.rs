//! Giving what an old mod holds the names that the game has today.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::common::name::{Name, split_layer};
use crate::common::path::join;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::Definition;
use crate::format::renames::Renames;

#[derive(Default)]
pub(crate) struct Renamer {
    renames: Renames,
    /// What the base still has is not out of date. Empty if nothing was renamed.
    in_base: HashSet<Name>,
}

impl Renamer {
    pub(super) fn new(renames: &Renames, in_base: impl Iterator<Item = Name>) -> Self {
        Self {
            renames: renames.clone(),
            in_base: if renames.is_empty() { HashSet::default() } else { in_base.collect() },
        }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.renames.is_empty()
    }

    /// `None` if the name is up to date.
    pub fn renamed(&self, name: &str) -> Option<String> {
        self.renames.follow(name, |name| self.in_base.contains(name))
    }

    pub fn current<'a>(&self, name: &'a str) -> Cow<'a, str> {
        self.renamed(name).map_or(name.into(), Into::into)
    }

    /// Likewise for what may be `layer:name`.
    pub fn renamed_reference(&self, reference: &str) -> Option<String> {
        let (_, name) = split_layer(reference);
        Some([&reference[..reference.len() - name.len()], &self.renamed(name)?].concat())
    }

    /// Renames the clips that a definition of `old`, which is now `new`, declares. Returns the first, with its new name.
    pub(super) fn rename_clips(&self, old: &str, new: &str, definition: &mut Definition) -> Option<(String, String)> {
        let mut first = None;
        for key in definition.clips.keys().cloned().collect::<Vec<_>>() {
            let (name, Some(renamed)) = (join(old, &key), self.renamed(&join(old, &key))) else { continue };
            let new_key = renamed.strip_prefix(new).and_then(|rest| rest.strip_prefix('/'));
            if let Some(new_key) = new_key.filter(|it| !it.contains('/') && !definition.clips.contains_key(*it)) {
                let clip = definition.clips.remove(&key);
                definition.clips.extend(clip.map(|clip| (new_key.to_owned(), clip)));
                first.get_or_insert((name, renamed));
            }
        }
        first
    }

    /// Returns the first source that was renamed, with its new name.
    pub fn rename_sources(&self, definition: &mut Definition) -> Option<(String, String)> {
        let renamed = |reference: &str| self.renamed_reference(reference);
        let references = if self.renames.is_empty() { Vec::new() } else { definition.all_references() };
        let first = references.into_iter().find_map(|it| Some((it.text().to_owned(), renamed(it.text())?)))?;
        definition.rewrite_references(&|reference| renamed(reference).unwrap_or_else(|| reference.to_owned()));
        Some(first)
    }
}

pub(super) fn note(old: &str, new: &str) -> Problem {
    Problem::new(ProblemCode::NameRenamed, format!("`{old}` is now called `{new}`")).for_sprite(new)
}
