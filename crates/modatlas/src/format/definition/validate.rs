//! What makes a definition wrong, whatever its images.

use super::edit::Edit;
use super::team::Team;
use super::{Definition, map, template};
use crate::format::range::Range;
use crate::pixels::edit::blend::Shape;

/// Where a definition stands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Position {
    Top,
    Overlay,
    Clip,
}

pub(crate) fn check(definition: &Definition, position: Position) -> Result<(), String> {
    let is_overlay = position == Position::Overlay;
    let timings = [definition.fps.is_some(), definition.duration_ms.is_some(), definition.durations_ms.is_some()];
    let is_empty = definition.sequence.as_ref().is_some_and(Vec::is_empty)
        || definition.layers.as_ref().is_some_and(Vec::is_empty)
        || definition.frames.as_ref().is_some_and(Vec::is_empty)
        || definition.grid.is_some_and(|grid| grid.count == Some(0));
    let is_bad_name = |name: &String| name.is_empty() || name.contains(':') || template::is_template(name);
    let faults = [
        (definition.sources_given() > 1, "use only one of `from`, `sequence`, `pattern`, `layers` and `shape`"),
        (definition.grid.is_some() && definition.strip.is_some(), "use only one of `grid` and `strip`"),
        (
            timings.into_iter().filter(|&given| given).count() > 1,
            "use only one of `fps`, `duration_ms` and `durations_ms`",
        ),
        (definition.canvas.is_some() && definition.layers.is_none(), "`canvas` needs `layers`"),
        (
            definition.color.is_some() && definition.shape.is_none(),
            "`color` needs `shape`; to colour a sprite, use the edit `Tint`",
        ),
        (
            !is_overlay && (definition.at.is_some() || definition.blend.is_some()),
            "`at` and `blend` belong in one of `layers`",
        ),
        (is_empty, "`sequence`, `layers`, `frames` and `count` need at least one entry"),
        (definition.events.as_ref().is_some_and(|events| events.len() > 64), "`events` has at most 64 entries"),
        (definition.length == Some(0), "`length` is at least 1"),
        (definition.anchor.is_some() && definition.anchor_px.is_some(), "use only one of `anchor` and `anchor_px`"),
        (definition.grow.is_some() && definition.layers.is_none(), "`grow` needs `layers`"),
        (
            position == Position::Top && definition.optional.is_some(),
            "`optional` belongs in one of `layers` or `clips`",
        ),
        (position != Position::Top && !definition.clips.is_empty(), "an overlay or a clip has no `clips`"),
        (is_overlay && definition.has_data(), "an overlay has no `data` and no `patch`"),
        (position != Position::Top && !definition.paste.is_empty(), "an overlay or a clip has no `paste`"),
        (definition.clips.keys().any(is_bad_name), "a clip's name is not empty, and holds no `:` and no `{name}`"),
    ];
    if let Some((_, fault)) = faults.iter().find(|(found, _)| *found) {
        return Err((*fault).to_owned());
    }
    Range::Positive.check("canvas", definition.canvas.into_iter().flatten())?;
    Range::Positive.check("size", definition.size.into_iter().flatten())?;
    Range::Positive.check("scale", definition.scale)?;
    Range::Positive.check("fps", definition.fps)?;
    Range::Positive.check("duration_ms", definition.duration_ms)?;
    Range::Positive.check("durations_ms", definition.durations_ms.iter().flatten().copied())?;
    Range::Positive.check("frame", definition.grid.iter().flat_map(|grid| grid.frame))?;
    Range::NotNegative.check("margin", definition.grid.map(|grid| grid.margin))?;
    Range::NotNegative.check("spacing", definition.grid.map(|grid| grid.spacing))?;
    Range::NotNegative.check(
        "nine_slice",
        definition.nine_slice.iter().flat_map(|slice| [slice.left, slice.right, slice.top, slice.bottom]),
    )?;
    Range::Any.check("anchor", definition.anchor.into_iter().flatten())?;
    Range::Any.check("anchor_px", definition.anchor_px.into_iter().flatten())?;
    Range::Any.check("at", definition.at.into_iter().flatten())?;
    Range::NotNegative.check("at", definition.paste.iter().flat_map(|paste| paste.at))?;
    match definition.shape {
        Some(Shape::Ring { width }) => Range::Positive.check("width", [width])?,
        Some(Shape::Rect { radius }) => Range::NotNegative.check("radius", [radius])?,
        _ => {}
    }
    definition.team.iter().try_for_each(Team::validate)?;
    map::validate(&definition.maps)?;
    definition.edits.iter().try_for_each(Edit::validate)?;
    definition.facings.iter().try_for_each(|facings| facings.layout().map(drop))?;
    definition.points.iter().try_for_each(|(name, point)| point.validate(name))?;
    for (name, clip) in &definition.clips {
        check(clip, Position::Clip).map_err(|fault| format!("in the clip `{name}`: {fault}"))?;
    }
    definition.layers.iter().flatten().try_for_each(|overlay| check(overlay, Position::Overlay))
}
