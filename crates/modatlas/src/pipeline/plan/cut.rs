//! Cutting an image into frames.

use glam::Vec2;

use super::draft::Draft;
use super::fault::Fault;
use super::maps::edited;
use super::sprite::PlannedFrame;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{as_floats, as_pixels, show_size};
use crate::format::definition::{Definition, Grid, Strip};
use crate::pixels::edit::PixelEdit;

/// The size of the frames that `definition` cuts from an `image`, of which `density` make one of its units.
pub(super) fn frame_size(definition: &Definition, image: Vec2, density: Vec2) -> Vec2 {
    match (definition.grid, definition.strip) {
        (Some(grid), _) => Vec2::from(grid.frame) * density,
        (_, Some(_)) => Vec2::splat(image.min_element()),
        _ => image,
    }
}

/// `unit` is how many of the grid's units make a logical one.
pub(super) fn grid(
    image: &PlannedFrame,
    grid: Grid,
    unit: Vec2,
    draft: &mut Draft,
) -> Result<Vec<PlannedFrame>, Fault> {
    /// Absorbs the rounding of sizes that have been scaled there and back.
    const SLACK: f32 = 0.02;
    let (whole, frame) = (image.size * unit, Vec2::from(grid.frame));
    let step = frame + grid.spacing;
    let fitting = |margins: f32| ((whole - margins * grid.margin + grid.spacing + SLACK) / step).floor();
    let leaves_more = |cells: Vec2| (whole - grid.margin - cells * step).cmpgt(Vec2::splat(grid.margin + SLACK));
    // Sheets come with and without a margin after their last frame.
    let has_one_margin = fitting(2.0).cmplt(Vec2::ONE) | leaves_more(fitting(2.0));
    let cells = Vec2::select(has_one_margin, fitting(1.0).max(Vec2::ZERO), fitting(2.0));

    let (columns, room) = (cells.x as u64, (cells.x as u64).saturating_mul(cells.y as u64));
    let count = grid.count.map_or(room, |count| count as u64);
    let mismatch = |why: &str| {
        let (frame, whole) = (show_size(frame), show_size(whole));
        let message = format!("a grid of {frame} frames doesn't fit an image of {whole}: {why}");
        Problem::new(ProblemCode::GridMismatch, message)
    };
    if room == 0 || count > room {
        return Err(mismatch(&format!("there is room for {room}, not {}", count.max(1))).into());
    }
    if grid.count.is_none() && leaves_more(cells).any() {
        let hint = "check `frame`, `margin` and `spacing`, or give `count` to ignore the rest";
        return Err(mismatch("a part is left over").with_hint(hint).into());
    }
    draft.limits.check_frames(count)?;

    let density = as_floats(draft.recipes[image.recipe].size) / whole;
    let cell = |number: u64| {
        let start = grid.margin + Vec2::new((number % columns) as f32, (number / columns) as f32) * step;
        let [from, to] = [start, start + frame].map(|corner| (corner * density).round());
        let window = PixelEdit::Window(from.to_array().map(|at| at as i64));
        Ok(PlannedFrame { size: frame / unit, ..edited(image, window, None, as_pixels(to - from), draft)? })
    };
    (0..count).map(cell).collect()
}

pub(super) fn strip(image: &PlannedFrame, strip: Strip, draft: &mut Draft) -> Result<Vec<PlannedFrame>, Fault> {
    let [width, height] = draft.recipes[image.recipe].size;
    let (side, length) = if strip == Strip::Vertical { (width, height) } else { (height, width) };
    if length % side != 0 {
        let message = format!("an image of {width}×{height} is not a {strip:?} strip of {side}×{side} frames");
        return Err(Problem::new(ProblemCode::GridMismatch, message).into());
    }
    draft.limits.check_frames((length / side).into())?;
    let size = side as f32 / image.scale(&draft.recipes);
    let square = |start: u32| {
        let corner = if strip == Strip::Vertical { [0, start.into()] } else { [start.into(), 0] };
        Ok(PlannedFrame { size, ..edited(image, PixelEdit::Window(corner), None, [side; 2], draft)? })
    };
    (0..length).step_by(side as usize).map(square).collect()
}
