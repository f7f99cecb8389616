//! What makes a definition wrong, whatever its images.

use super::Definition;
use super::edit::Edit;
use super::team::Team;
use crate::format::range::Range;
use crate::pixels::edit::blend::Shape;

/// `is_part` says that it is one of a composite's `layers`.
pub(crate) fn check(definition: &Definition, is_part: bool) -> Result<(), String> {
    let timings = [definition.fps.is_some(), definition.duration_ms.is_some(), definition.durations_ms.is_some()];
    let is_empty = definition.sequence.as_ref().is_some_and(Vec::is_empty)
        || definition.layers.as_ref().is_some_and(Vec::is_empty)
        || definition.frames.as_ref().is_some_and(Vec::is_empty)
        || definition.grid.is_some_and(|grid| grid.count == Some(0));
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
            !is_part && (definition.at.is_some() || definition.blend.is_some()),
            "`at` and `blend` belong in one of `layers`",
        ),
        (is_empty, "`sequence`, `layers`, `frames` and `count` need at least one entry"),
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
    Range::Any.check("at", definition.at.into_iter().flatten())?;
    match definition.shape {
        Some(Shape::Ring { width }) => Range::Positive.check("width", [width])?,
        Some(Shape::Rect { radius }) => Range::NotNegative.check("radius", [radius])?,
        _ => {}
    }
    definition.team.iter().try_for_each(Team::validate)?;
    definition.edits.iter().try_for_each(Edit::validate)?;
    definition.layers.iter().flatten().try_for_each(|part| check(part, true))
}
