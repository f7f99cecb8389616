//! The game's own say in a plan: its definitions, requests and mutations.

use super::budget::Author;
use super::definition::apply;
use super::definition::source::{Context, Sources};
use super::draft::Draft;
use super::fault::Fault;
use super::names::table::RowId;
use super::recipes::Op;
use super::sprite::PlannedSprite;
use super::view::ViewId;
use crate::build::reserve::{Request, Reservation, Reservations};
use crate::common::layer_id::LayerId;
use crate::common::name::{BASE, Name};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::problem_list::ProblemList;
use crate::format::definition::file::Located;
use crate::format::definition::validate;

/// The game's definitions, and its requests that make a new name, as definitions of the base.
pub(crate) fn code_definitions(reservations: &Reservations, problems: &mut ProblemList) -> Vec<Located> {
    let definitions = reservations.explicit.iter().filter_map(|(name, reservation)| match reservation {
        Reservation::Definition(definition) => Some((name, definition)),
        Reservation::Request(request) if !request.is_for(name) => Some((name, &request.definition)),
        _ => None,
    });
    let located = definitions.map(|(name, definition)| Located::new(name, definition.clone(), LayerId::BASE, None));
    located.filter_map(|located| located.map_err(|problem| problems.push(problem.in_mod(BASE))).ok()).collect()
}

/// Applies the game's request for a name itself to what the layers have made of it in a view.
pub(crate) fn apply_request(
    request: &Request,
    sprite: &PlannedSprite,
    row: RowId,
    view: ViewId,
    sources: Sources,
    draft: &mut Draft,
) -> Result<PlannedSprite, Fault> {
    validate::check(&request.definition, false).map_err(|fault| Problem::new(ProblemCode::DefinitionInvalid, fault))?;
    // The game's numbers are logical, whichever layers ship the image.
    let sprite = PlannedSprite { scale_by_layer: Vec::new(), ..sprite.clone() };
    let context = Context { sources, view, row, author: Author::GAME, so_far: Some(&sprite), canvas: None };
    Ok(PlannedSprite { mutation: request.mutation.clone(), ..apply(&request.definition, context, draft)? })
}

/// Makes the game's mutation each frame's last step, and says whether there is one.
pub(crate) fn add_mutation(name: &Name, sprite: &mut PlannedSprite, draft: &mut Draft) -> bool {
    let Some(mutation) = sprite.mutation.take() else { return false };
    let total = sprite.frames.len();
    for (index, frame) in sprite.frames.iter_mut().enumerate() {
        let op = Op::Mutate {
            name: name.clone(),
            mutation: mutation.clone(),
            index,
            total,
            scale: frame.scale(&draft.recipes)[0],
        };
        frame.recipe = draft.insert(op, &[frame.recipe], draft.recipes[frame.recipe].size, sprite.supplier.layer);
    }
    true
}
