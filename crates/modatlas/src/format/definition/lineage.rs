//! Where a definition's pixels start, which decides what it does to the definitions below it.

use super::{Definition, Reference};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lineage {
    /// It builds on what the definitions below have made: `(edits: [FlipX])`.
    SoFar,
    /// It cuts the name's own image afresh: `(strip: Vertical)`.
    OwnImage,
    /// It takes its pixels from elsewhere, and ignores the name's own image: `(from: "other")`.
    Foreign,
}

impl Lineage {
    pub fn of(definition: &Definition, name: &str) -> Self {
        if !definition.has_source() {
            return if definition.has_cut() { Self::OwnImage } else { Self::SoFar };
        }
        let is_itself = |reference: &Reference| [Reference::Itself, Reference::Source(name)].contains(reference);
        if definition.references().iter().any(is_itself) { Self::SoFar } else { Self::Foreign }
    }

    pub fn is_foreign(self) -> bool {
        self == Self::Foreign
    }
}
