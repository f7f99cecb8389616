//! How an installation differs from a record.

use std::fmt;

use crate::common::name::BASE;
use crate::common::text::printable;

/// One way in which a [`Stack`](crate::Stack) is not what a [`ModRecord`](crate::ModRecord) says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The mod's id, or `base`.
    pub mod_id: String,
    /// What differs.
    pub kind: DifferenceKind,
}

/// What a [`Difference`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DifferenceKind {
    /// It is not installed.
    #[non_exhaustive]
    Missing {
        /// The version in the record.
        recorded: String,
    },
    /// Another version is installed.
    #[non_exhaustive]
    Version {
        /// The version in the record.
        recorded: String,
        /// The version here.
        installed: String,
    },
    /// The version is the same, but what counts of its files and sprites is not, or can't be read.
    Content,
    /// It is installed, but is disabled or left out.
    NotLoaded,
    /// It is loaded and counts, but is not in the record.
    Extra,
    /// Other parts of it are loaded, or `only` takes other sprites that count.
    Options,
    /// It is the first mod that loads in another place.
    Order,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let who = if self.mod_id == BASE { "the game".to_owned() } else { format!("`{}`", self.mod_id) };
        let what = match &self.kind {
            DifferenceKind::Missing { recorded } => &format!("{recorded} is not installed"),
            DifferenceKind::Version { recorded, installed } => &format!("is {installed} here, and not {recorded}"),
            DifferenceKind::Content => "has other files here",
            DifferenceKind::NotLoaded => "is installed, but not loaded",
            DifferenceKind::Extra => "is loaded only here",
            DifferenceKind::Options => "has other options here",
            DifferenceKind::Order => "loads in another order here",
        };
        f.write_str(&printable(&format!("{who} {what}")))
    }
}
