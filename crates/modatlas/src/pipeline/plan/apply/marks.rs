//! What a definition tells the game about its frames: events, points, and an anchor in pixels.

use std::sync::Arc;

use glam::Vec2;

use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::Definition;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::names::row::Role;
use crate::pipeline::plan::sprite::PlannedSprite;
use crate::pipeline::plan::sprite::points::{PlannedPoint, Points};

pub(crate) fn events_of(definition: &Definition) -> Option<Arc<[(usize, Name)]>> {
    Some(definition.events.as_ref()?.iter().map(|(frame, name)| (*frame, name.as_str().into())).collect())
}

/// The points of a definition of `layer`, measured on the sprite's frames as they are now.
pub(crate) fn points_of(
    sprite: &PlannedSprite,
    definition: &Definition,
    layer: LayerId,
    role: Role,
    draft: &mut Draft,
) -> Result<Points, Fault> {
    if definition.points.is_empty() {
        return Ok(Points::default());
    }
    // They are about to be merged with those that it has.
    draft.allow_frames(sprite, 0)?;
    let size = sprite.size() * sprite.unit(layer);
    let length = Some(sprite.length()).filter(|&length| length < sprite.frames.len());
    let counting = definition.points.iter().filter(|(_, point)| role != Role::Inherited || point.fits_any_frames());
    Ok(counting.map(|(name, point)| (name.as_str().into(), PlannedPoint::new(point, size, length))).collect())
}

/// Its `anchor_px`, as a share of the sprite's frames as they are now, y down.
pub(crate) fn anchor_place(sprite: &PlannedSprite, definition: &Definition, layer: LayerId) -> Option<Vec2> {
    definition.anchor_px.map(|place| Vec2::from(place) / (sprite.size() * sprite.unit(layer)))
}

/// Checks the definition's lists against frames that they were written for. On a higher layer's they
/// make do.
pub(super) fn check_counts(sprite: &PlannedSprite, definition: &Definition, layer: LayerId) -> Result<(), Fault> {
    let (total, length) = (sprite.frames.len(), sprite.length());
    let invalid = |message: String| Err(Problem::new(ProblemCode::DefinitionInvalid, message).into());
    let fits = |entries: usize| sprite.layer != layer || entries == total || entries == length;
    if let Some(durations) = definition.durations_ms.as_ref().filter(|list| list.is_empty() || !fits(list.len())) {
        return invalid(format!("`durations_ms` has {} entries, but there are {length} frames", durations.len()));
    }
    if sprite.layer != layer {
        return Ok(());
    }
    if let Some((frame, name)) = definition.events.iter().flatten().find(|(frame, _)| **frame >= length) {
        let message = format!("the event `{name}` is on frame {frame}, but the last is {}", length - 1);
        return Err(Problem::new(ProblemCode::FrameOutOfRange, message).into());
    }
    let facings = sprite.properties.facings.as_ref().map(|layout| layout.drawn);
    for (name, point) in &definition.points {
        let (by_frame, by_facing) = (point.frames.len(), point.facings.len());
        if by_frame > 0 && !fits(by_frame) {
            return invalid(format!("the point `{name}` has {by_frame} `frames`, but there are {length}"));
        }
        if let Some(drawn) = facings.filter(|&drawn| by_facing > 0 && by_facing != drawn) {
            return invalid(format!("the point `{name}` has {by_facing} `facings`, but {drawn} are drawn"));
        }
    }
    Ok(())
}
