//! What is valid in a definition, but can hardly be what its author meant.

use super::edit::Edit;
use super::{Definition, Reference, template};
use crate::common::path::strip_image_extension;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

/// A definition's first few, which are enough to show a misunderstanding.
pub(super) fn of(key: &str, definition: &Definition) -> Vec<Problem> {
    const MOST: usize = 8;
    let references = definition.all_references();
    let placeholders = references.iter().filter_map(|it| placeholder(it.text(), matches!(it, Reference::Pattern(_))));
    let mut doubts: Vec<_> = of_key(key, definition).into_iter().chain(placeholders).take(MOST).collect();
    let mut waiting = vec![definition];
    while let Some(definition) = waiting.pop().filter(|_| doubts.len() < MOST) {
        doubts.extend(of_fields(definition).chain(definition.edits.iter().filter_map(of_edit)).take(MOST));
        waiting.extend(definition.layers.iter().flatten().chain(definition.clips.values()));
    }
    doubts
}

fn doubt(message: String, hint: impl AsRef<str>) -> Problem {
    Problem::new(ProblemCode::ValueDoubtful, message).with_hint(hint)
}

/// A key without a source names a sprite that exists, or else is an error already.
fn of_key(key: &str, definition: &Definition) -> Option<Problem> {
    let with_extension = || {
        let name = strip_image_extension(key).filter(|_| definition.has_source())?;
        Some(doubt(format!("it makes a new sprite `{key}`, and leaves `{name}` as it is"), "a name has no extension"))
    };
    placeholder(key, false).or_else(with_extension)
}

/// A pattern has its own use for `*`, and for braces with a comma.
fn placeholder(text: &str, is_pattern: bool) -> Option<Problem> {
    let text = template::fill(text, "");
    let braced = || {
        let start = text.find('{')?;
        Some(&text[start..=start + text[start..].find('}')?]).filter(|braced| !(is_pattern && braced.contains(',')))
    };
    let others = ["$name", "<name>", "%s", "%d", "*"].into_iter().filter(|other| !is_pattern || *other != "*");
    let found = braced().or_else(|| others.into_iter().find(|other| text.contains(other)))?;
    Some(doubt(format!("`{found}` is no placeholder, and so is part of the name"), "the only placeholder is `{name}`"))
}

fn of_fields(definition: &Definition) -> impl Iterator<Item = Problem> {
    let anchor = definition.anchor.filter(|anchor| anchor.iter().any(|number| number.abs() > 2.0)).map(|[x, y]| {
        let hint = format!("its edges are at ±0.5; for pixels, write `anchor_px: ({x}, {y})`");
        doubt(format!("`anchor: ({x}, {y})` lies far outside the sprite"), hint)
    });
    let fps = definition.fps.filter(|&fps| fps > 240.0).map(|fps| {
        doubt(
            format!("`fps: {fps}` is faster than a screen"),
            format!("for milliseconds, write `durations_ms: [{fps}]`"),
        )
    });
    let longest = definition.durations_ms.iter().flatten().copied().chain(definition.duration_ms).reduce(f32::max);
    let duration = longest.filter(|&milliseconds| milliseconds < 4.0).map(|milliseconds| {
        doubt(format!("{milliseconds} milliseconds is too short to see"), "a second is 1000 milliseconds")
    });
    let scale = definition.scale.filter(|&scale| scale >= 50.0).map(|scale| {
        doubt(
            format!("`scale: {scale}` draws it at 1/{scale} of its size"),
            "it counts pixels for each unit; `size` sets the size",
        )
    });
    [anchor, fps, duration, scale].into_iter().flatten()
}

fn of_edit(edit: &Edit) -> Option<Problem> {
    Some(match *edit {
        Edit::Turn(quarters) if quarters.unsigned_abs() > 4 => {
            doubt(format!("`Turn({quarters})` makes {quarters} quarter turns"), "90 degrees clockwise is `Turn(1)`")
        }
        Edit::Opacity(factor) if factor > 4.0 => {
            doubt(format!("`Opacity({factor})` multiplies alpha by {factor}"), "half is `Opacity(0.5)`")
        }
        Edit::Hue(degrees) if degrees != 0.0 && degrees.abs() < 1.0 => {
            doubt(format!("`Hue({degrees})` turns the hue by less than a degree"), "half a turn is `Hue(180)`")
        }
        Edit::Tint(color) if color.0[3] == 0 => {
            doubt("its `Tint` has an alpha of 0, which hides the sprite".to_owned(), "alpha comes last: \"#rrggbbaa\"")
        }
        _ => return None,
    })
}
