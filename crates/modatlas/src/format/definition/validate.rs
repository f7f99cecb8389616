//! What makes a definition wrong, whatever its images.

use super::Definition;
use super::edit::Edit;
use crate::pixels::edit::blend::Shape;

impl Definition {
    /// Checks all that can be checked without an image.
    pub(crate) fn validate(&self, is_layer: bool) -> Result<(), String> {
        let timings = [self.fps.is_some(), self.duration_ms.is_some(), self.durations_ms.is_some()];
        let is_empty = self.sequence.as_ref().is_some_and(Vec::is_empty)
            || self.layers.as_ref().is_some_and(Vec::is_empty)
            || self.frames.as_ref().is_some_and(Vec::is_empty)
            || self.grid.is_some_and(|grid| grid.count == Some(0));
        let faults = [
            (self.sources_given() > 1, "use only one of `from`, `sequence`, `pattern`, `layers` and `shape`"),
            (self.grid.is_some() && self.strip.is_some(), "use only one of `grid` and `strip`"),
            (
                timings.into_iter().filter(|&given| given).count() > 1,
                "use only one of `fps`, `duration_ms` and `durations_ms`",
            ),
            (self.canvas.is_some() && self.layers.is_none(), "`canvas` needs `layers`"),
            (
                self.color.is_some() && self.shape.is_none(),
                "`color` needs `shape`; to colour a sprite, use the edit `Tint`",
            ),
            (!is_layer && (self.at.is_some() || self.blend.is_some()), "`at` and `blend` belong in one of `layers`"),
            (is_empty, "`sequence`, `layers`, `frames` and `count` need at least one entry"),
        ];
        if let Some((_, fault)) = faults.iter().find(|(found, _)| *found) {
            return Err((*fault).to_owned());
        }
        Range::Positive.check("canvas", self.canvas.into_iter().flatten())?;
        Range::Positive.check("size", self.size.into_iter().flatten())?;
        Range::Positive.check("scale", self.scale)?;
        Range::Positive.check("fps", self.fps)?;
        Range::Positive.check("duration_ms", self.duration_ms)?;
        Range::Positive.check("durations_ms", self.durations_ms.iter().flatten().copied())?;
        Range::Positive.check("frame", self.grid.iter().flat_map(|grid| grid.frame))?;
        Range::NotNegative.check("margin", self.grid.map(|grid| grid.margin))?;
        Range::NotNegative.check("spacing", self.grid.map(|grid| grid.spacing))?;
        Range::NotNegative.check(
            "nine_slice",
            self.nine_slice.iter().flat_map(|slice| [slice.left, slice.right, slice.top, slice.bottom]),
        )?;
        Range::Any.check("anchor", self.anchor.into_iter().flatten())?;
        Range::Any.check("at", self.at.into_iter().flatten())?;
        match self.shape {
            Some(Shape::Ring { width }) => Range::Positive.check("width", [width])?,
            Some(Shape::Rect { radius }) => Range::NotNegative.check("radius", [radius])?,
            _ => {}
        }
        self.edits.iter().try_for_each(Edit::validate)?;
        self.layers.iter().flatten().try_for_each(|layer| layer.validate(true))
    }
}

/// What a number may be. The bounds keep every sum and product of a few of them finite.
#[derive(Clone, Copy)]
pub(crate) enum Range {
    Positive,
    NotNegative,
    Any,
}

impl Range {
    pub fn check(self, field: &str, numbers: impl IntoIterator<Item = f32>) -> Result<(), String> {
        let (least, words) = match self {
            Self::Positive => (1e-4, "above 0"),
            Self::NotNegative => (0.0, "from 0"),
            Self::Any => (-1e9, "from -1e9"),
        };
        match numbers.into_iter().find(|number| !(least..=1e9).contains(number)) {
            Some(wrong) => Err(format!("`{field}` is {wrong}, but must be a finite number {words} and up to 1e9")),
            None => Ok(()),
        }
    }
}
