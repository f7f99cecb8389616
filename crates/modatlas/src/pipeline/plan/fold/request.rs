//! The game's request for a name, which comes after every layer.

use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::step_status::StepStatus;
use crate::format::definition::validate::{self, Position};
use crate::pipeline::plan::apply::scope::Scope;
use crate::pipeline::plan::apply::{apply, retouch};
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::facings::arrange;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::known::Known;
use crate::pipeline::plan::link::{Folded, Link};
use crate::pipeline::plan::names::row::Role;
use crate::pipeline::plan::names::table::RowId;
use crate::pipeline::plan::sprite::PlannedSprite;
use crate::pipeline::plan::view::ViewId;
use crate::pipeline::reserve::Reservation;

/// A clip without a request of its own takes its sprite's, if that fits and chooses no frames.
pub(super) fn apply_request<'a>(
    folded: &mut Folded<'a>,
    own: Option<Link<'a>>,
    row: RowId,
    view: ViewId,
    known: &Known<'a>,
    draft: &mut Draft,
) {
    let Some(sprite) = folded.outcome.sprite() else { return };
    if let Some(mut link) = own {
        match requested(sprite, &link, row, known, draft) {
            Ok(sprite) => (link.status, folded.requested) = (StepStatus::Applied, Some(sprite.into())),
            Err(fault) => (link.status, link.fault) = (StepStatus::Failed, Some(fault)),
        }
        folded.links.push(link);
    } else if let Some(its_sprite) = known.table.sprite_of(row)
        && let Some(request) = &known.table.rows[its_sprite].request
        && !(request.definition().has_choice() || sprite.is_promised)
    {
        let link = Link { view, ..Link::new(request, Role::Retouch) };
        folded.requested = requested(sprite, &link, its_sprite, known, draft).ok().map(Box::new);
    }
}

/// `row` is the name that the request is for.
fn requested<'a>(
    sprite: &PlannedSprite,
    link: &Link<'a>,
    row: RowId,
    known: &Known<'a>,
    draft: &mut Draft,
) -> Result<PlannedSprite, Fault> {
    let invalid = |message| Problem::new(ProblemCode::DefinitionInvalid, message);
    validate::check(link.definition, Position::Top).map_err(invalid)?;
    draft.begin(LayerId::BASE, LayerId::BASE);
    // The game's numbers are logical, whichever layers ship the image.
    let mut before = PlannedSprite { scale_by_layer: Vec::new(), ..draft.copy(sprite)? };
    if link.definition.has_choice() {
        arrange(&mut before, draft)?;
    }
    let step = if link.role == Role::Request { apply } else { retouch };
    let mut after = step(link.definition, Scope::new(known, row, link, Some(&before)), draft)?;
    after.payer = draft.payer();
    if let Some(Reservation::Request(request)) = known.table.rows[row].reservation {
        after.mutation = request.mutation.clone().or(before.mutation);
    }
    Ok(after)
}
