//! What is worth telling of a run.

use std::collections::BTreeMap;

use serde::Serialize;

use super::batch::Place;
use super::tree::Author;
use crate::common::problem::Problem;

/// What a step has done to one value.
#[derive(Clone, Debug, Serialize)]
pub struct FieldChange {
    /// As a patch would write it.
    pub field: String,
    /// On one short line. `None` if it is new.
    pub before: Option<String>,
    /// Likewise. `None` if it is removed.
    pub after: Option<String>,
}

/// Where one author has undone what another did.
#[derive(Clone)]
pub(crate) struct Overrides {
    pub first: Place,
    /// The first few.
    pub fields: Vec<String>,
    pub count: usize,
}

/// A step that does nothing, or perhaps not what was meant.
#[derive(Clone)]
pub(crate) struct Remark {
    pub place: Place,
    /// It names no mod or file yet.
    pub problem: Problem,
    /// If it would have worked on the original: whoever has changed what it needs.
    pub thwarted_by: Option<Author>,
}

#[derive(Clone, Default)]
pub(crate) struct Log {
    pub remarks: Vec<Remark>,
    /// By the earlier author and the later one.
    pub overrides: BTreeMap<(Author, Author), Overrides>,
    /// Only if asked for: for each step that has worked, its first few changes and their number.
    pub changes: BTreeMap<Place, (Vec<FieldChange>, usize)>,
}
