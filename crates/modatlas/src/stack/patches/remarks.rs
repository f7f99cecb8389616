//! Putting what a run of patches has logged into the terms of mods.

use index_vec::IndexVec;

use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::{list_some, printable};
use crate::patch::batch::Place;
use crate::patch::log::Log;
use crate::patch::tree::Author;
use crate::stack::layer::Layer;

/// A mod and its parts are one.
pub(crate) fn author_of(layer: &Layer) -> Author {
    layer.owner().index() as Author + 1
}

/// What has been patched.
pub(crate) struct Subject<'a> {
    pub layers: &'a IndexVec<LayerId, Layer>,
    /// As it stands in a sentence.
    pub name: &'a str,
    /// Whose text the patches were applied to.
    pub writer: &'a Layer,
}

impl<'a> Subject<'a> {
    fn layer_called(&self, author: Author) -> &'a Layer {
        (author as usize).checked_sub(1).map_or(self.writer, |index| &self.layers.raw[index])
    }

    /// The problems name no mod or file yet. `layer_of` gives a batch's.
    pub fn explain(&self, log: &Log, layer_of: impl Fn(usize) -> &'a Layer) -> Vec<(Place, Problem)> {
        let (name, mut problems) = (self.name, Vec::new());
        for remark in &log.remarks {
            let (own, cause) = (layer_of(remark.place.0), &remark.problem.message);
            let other =
                remark.thwarted_by.map(|it| self.layer_called(it)).filter(|it| it.id != own.id && it.place.is_mod());
            let message = match other {
                Some(other) => format!("`{}` has changed {name}, so {cause}", other.id),
                None => format!("in {name}, {cause}"),
            };
            // The step is right for all that its author knows of.
            let problem = match other.filter(|other| !own.knows(other)) {
                Some(_) => Problem::new(ProblemCode::OverrideConflict, message),
                None => Problem { message: printable(&message), ..remark.problem.clone() },
            };
            problems.push((remark.place, problem));
        }
        for (&(lower, _), overrides) in &log.overrides {
            let (lower, upper) = (self.layer_called(lower), layer_of(overrides.first.0));
            if upper.is_rival_of(lower) {
                let more = Some(overrides.count - overrides.fields.len()).filter(|&more| more > 0);
                let fields =
                    list_some(&overrides.fields) + &more.map(|more| format!(" and {more} more")).unwrap_or_default();
                let message = format!("`{}` also changes {fields} in {name}, {}", lower.id, upper.outcome_with(upper));
                problems.push((overrides.first, Problem::new(ProblemCode::OverrideConflict, message)));
            }
        }
        problems
    }
}
