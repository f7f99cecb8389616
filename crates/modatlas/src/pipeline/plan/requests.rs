//! The game's own say in a plan: its definitions, requests and mutations.

use super::budget::Author;
use super::definition::source::{Context, Sources};
use super::definition::{apply, retouch};
use super::draft::Draft;
use super::facings::arrange;
use super::fault::Fault;
use super::names::row::Role;
use super::names::table::RowId;
use super::recipes::Op;
use super::sprite::PlannedSprite;
use super::view::ViewId;
use crate::common::layer_id::LayerId;
use crate::common::name::{BASE, Name};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::problem_list::ProblemList;
use crate::format::definition::file::Located;
use crate::format::definition::validate::{self, Position};
use crate::pipeline::reserve::{Request, Reservations};

/// The game's definitions, and its requests that make a new name, as definitions of the base.
pub(crate) fn code_definitions(reservations: &Reservations, problems: &mut ProblemList) -> Vec<Located> {
    let definitions = reservations.definitions();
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
    validate::check(&request.definition, Position::Top)
        .map_err(|fault| Problem::new(ProblemCode::DefinitionInvalid, fault))?;
    // The game's numbers are logical, whichever layers ship the image.
    let mut sprite = PlannedSprite { scale_by_layer: Vec::new(), ..sprite.clone() };
    if request.definition.has_choice() {
        let payer = sprite.payer;
        arrange(&mut sprite, payer, draft)?;
    }
    let context = Context::new(sources, view, row, Author::GAME, Some(&sprite));
    Ok(PlannedSprite { mutation: request.mutation.clone(), ..apply(&request.definition, context, draft)? })
}

/// Applies the game's request for the sprite `row` to one of its clips, unless it chooses frames.
pub(crate) fn request_for_clip(
    request: &Request,
    clip: &PlannedSprite,
    row: RowId,
    sources: Sources,
    draft: &mut Draft,
) -> Option<PlannedSprite> {
    validate::check(&request.definition, Position::Top)
        .ok()
        .filter(|()| !request.definition.has_choice() && !clip.is_promised)?;
    let clip = PlannedSprite { scale_by_layer: Vec::new(), ..clip.clone() };
    let context =
        Context { role: Role::Retouching, ..Context::new(sources, ViewId::WHOLE, row, Author::GAME, Some(&clip)) };
    let mutation = request.mutation.clone().or(clip.mutation.clone());
    Some(PlannedSprite { mutation, ..retouch(&request.definition, context, draft).ok()? })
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
