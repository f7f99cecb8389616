//! The `parts` of a manifest, or of the game's settings.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::loose;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

/// For each variable, the values of which it must have one.
pub(crate) type When = BTreeMap<String, Vec<String>>;

/// A folder that is laid out like a mod, and lies over its owner's own files where it loads.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct Part {
    pub folder: String,
    /// The mods that must all be loaded.
    #[serde(deserialize_with = "loose::list")]
    pub with: Vec<String>,
    #[serde(deserialize_with = "loose::lists_by_name")]
    pub when: When,
    /// What to call the player's switch for it.
    #[serde(deserialize_with = "loose::optional_text")]
    pub option: Option<String>,
    /// What to call it among the parts that share its `option`, of which the player has one.
    #[serde(deserialize_with = "loose::optional_text")]
    pub choice: Option<String>,
    /// Whether that switch starts on.
    pub default: Option<bool>,
}

impl Part {
    /// The option that it is one choice of.
    pub fn choice_of(&self) -> Option<&str> {
        self.choice.as_ref().and(self.option.as_deref())
    }

    /// Whether the two are choices of one option.
    fn is_rival_of(&self, other: &Self) -> bool {
        self.choice_of().is_some() && self.choice_of() == other.choice_of()
    }

    /// Whether it is the choice that a player starts with: the first that says so, or else the first of all.
    pub fn is_default_choice(&self, parts: &[Self]) -> bool {
        let rivals = parts.iter().filter(|other| other.is_rival_of(self));
        rivals.min_by_key(|part| part.default != Some(true)).is_some_and(|first| std::ptr::eq(first, self))
    }

    /// What is amiss with its `choice`, among all of its owner's `parts`.
    pub fn doubt_choice(&self, parts: &[Self]) -> Option<Problem> {
        let (fault, hint) = if self.choice.is_none() {
            return None;
        } else if self.option.is_none() {
            ("has a `choice` but no `option`, so it is on", "give it the `option` that its other choices have")
        } else if parts.iter().filter(|other| other.is_rival_of(self)).count() == 1 {
            ("is its option's only choice, so it is on", "spell each choice's `option` alike, or remove `choice`")
        } else if self.default == Some(true) && !self.is_default_choice(parts) {
            ("is its option's second default, and the first counts", "remove one `default`")
        } else {
            return None;
        };
        Some(Problem::new(ProblemCode::ValueDoubtful, format!("the part `{}` {fault}", self.folder)).with_hint(hint))
    }
}
