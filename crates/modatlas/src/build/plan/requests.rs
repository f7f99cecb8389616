//! The game's own say in a plan: its definitions, requests and mutations.

use super::definition::apply;
use super::definition::source::{Context, Sources};
use super::draft::Draft;
use super::entry::Outcome;
use super::fault::Reporter;
use super::names::row::Row;
use super::names::table::RowId;
use super::recipes::{Op, Recipes};
use super::sprite::PlannedSprite;
use crate::build::reserve::{Reservation, Reservations};
use crate::common::layer_id::LayerId;
use crate::common::name::{BASE, Name};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::file::Located;
use crate::format::definition::validate;

/// The game's definitions, and its requests that make a new name, as definitions of the base.
pub(crate) fn code_definitions(reservations: &Reservations, problems: &mut Vec<Problem>) -> Vec<Located> {
    let definitions = reservations.explicit.iter().filter_map(|(name, reservation)| match reservation {
        Reservation::Definition(definition) => Some((name, definition)),
        Reservation::Request(request) if !request.is_for(name) => Some((name, &request.definition)),
        _ => None,
    });
    let located = definitions.map(|(name, definition)| Located::new(name, definition.clone(), LayerId::BASE, None));
    located.filter_map(|located| located.map_err(|problem| problems.push(problem.in_mod(BASE))).ok()).collect()
}

/// Applies a request for the name itself, which comes after every layer. `None` if there is none,
/// or if it fails.
pub(crate) fn apply_final_request(
    row: RowId,
    sources: &Sources,
    reporter: &mut Reporter,
    draft: &mut Draft,
) -> Option<PlannedSprite> {
    let Row { name, reservation: Some(Reservation::Request(request)), .. } = &sources.table.rows[row] else {
        return None;
    };
    let Some(Outcome::Sprite(sprite)) = sources.outcomes[row].as_ref().filter(|_| request.is_for(name)) else {
        return None;
    };
    // The game's numbers are logical, whichever layers ship the image.
    let sprite = PlannedSprite { scale_by_layer: Vec::new(), ..sprite.clone() };
    draft.budget.payer = sprite.layer;
    let context = Context { sources, row, layer: LayerId::BASE, so_far: Some(&sprite), canvas: None };
    let applied = match validate::check(&request.definition, false) {
        Ok(()) => apply(&request.definition, context, draft),
        Err(fault) => Err(Problem::new(ProblemCode::DefinitionInvalid, fault).into()),
    };
    match applied {
        Ok(sprite) => Some(PlannedSprite { mutation: request.mutation.clone(), ..sprite }),
        Err(fault) => {
            draft.problems.push(reporter.problem(fault)?.in_mod(sources.inputs.mod_id(sprite.layer)).for_sprite(name));
            None
        }
    }
}

/// Makes the game's mutation each frame's last step, and says whether there is one.
pub(crate) fn add_mutation(name: &Name, sprite: &mut PlannedSprite, recipes: &mut Recipes) -> bool {
    let Some(mutation) = sprite.mutation.take() else { return false };
    let total = sprite.frames.len();
    for (index, frame) in sprite.frames.iter_mut().enumerate() {
        let op =
            Op::Mutate { name: name.clone(), mutation: mutation.clone(), index, total, scale: frame.scale(recipes)[0] };
        frame.recipe = recipes.insert(op, &[frame.recipe], recipes[frame.recipe].size);
    }
    true
}
