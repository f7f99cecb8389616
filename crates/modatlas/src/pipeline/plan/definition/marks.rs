//! What a definition tells the game about its frames: facings, events, points, and an anchor in pixels.

use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{over, times};
use crate::format::definition::Definition;
use crate::pipeline::plan::cost::Cost;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::points::{PlannedPoint, Points};
use crate::pipeline::plan::sprite::PlannedSprite;

pub(crate) fn set_facings(sprite: &mut PlannedSprite, definition: &Definition) {
    if let Some(layout) = definition.facings.as_ref().and_then(|facings| facings.layout().ok()) {
        sprite.properties.facings = Some(layout.into());
    }
}

pub(crate) fn set_events(sprite: &mut PlannedSprite, definition: &Definition, draft: &mut Draft) -> Result<(), Fault> {
    if let Some(events) = &definition.events {
        draft.budget.charge(sprite.payer, Cost::copying(events.values().map(|name| 64 + name.len() as u64).sum()))?;
        sprite.properties.events = Some(events.iter().map(|(frame, name)| (*frame, name.as_str().into())).collect());
    }
    Ok(())
}

/// The points of a definition of `layer`, measured on the sprite's frames as they are now.
pub(crate) fn points_of(
    sprite: &PlannedSprite,
    definition: &Definition,
    layer: LayerId,
    draft: &mut Draft,
) -> Result<Points, Fault> {
    if definition.points.is_empty() {
        return Ok(Points::default());
    }
    let size = times(sprite.size(), sprite.unit(layer));
    let length = Some(sprite.length()).filter(|&length| length < sprite.frames.len());
    let points: Points = definition
        .points
        .iter()
        .map(|(name, point)| (name.as_str().into(), PlannedPoint::new(point, size, length)))
        .collect();
    let names = Cost::copying(definition.points.keys().map(|name| name.len() as u64).sum());
    draft.budget.charge(sprite.payer, names + points.changing(0) + sprite.properties.points.changing(0))?;
    Ok(points)
}

/// Its `anchor_px`, as a share of the sprite's frames as they are now, y down.
pub(crate) fn anchor_place(sprite: &PlannedSprite, definition: &Definition, layer: LayerId) -> Option<[f32; 2]> {
    definition.anchor_px.map(|place| over(place, times(sprite.size(), sprite.unit(layer))))
}

pub(crate) fn as_anchor([x, y]: [f32; 2]) -> [f32; 2] {
    [x - 0.5, 0.5 - y].map(|share| share.clamp(-1e9, 1e9))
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
