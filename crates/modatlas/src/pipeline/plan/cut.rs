//! Cutting an image into frames.

use super::draft::Draft;
use super::fault::Fault;
use super::recipes::Op;
use super::sprite::PlannedFrame;
use super::team::mask_after;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{as_floats, as_pixels, over, show_size, times};
use crate::format::definition::{Definition, Grid, Strip};
use crate::pixels::edit::PixelEdit;

/// The size in pixels of the frames that `definition` cuts from `image`, with `density` pixels
/// for each of its units.
pub(crate) fn frame_pixels(definition: &Definition, image: [f32; 2], density: [f32; 2]) -> [f32; 2] {
    match (definition.grid, definition.strip) {
        (Some(grid), _) => times(grid.frame, density),
        (_, Some(_)) => [image[0].min(image[1]); 2],
        _ => image,
    }
}

/// `unit` is how many of the grid's units make a logical one.
pub(crate) fn grid(
    draft: &mut Draft,
    image: PlannedFrame,
    grid: Grid,
    unit: [f32; 2],
    payer: LayerId,
) -> Result<Vec<PlannedFrame>, Fault> {
    /// Absorbs the rounding of sizes that have been scaled there and back.
    const SLACK: f32 = 0.02;
    let whole = times(image.size, unit);
    let fitting = |axis: usize, margins: f32| {
        ((whole[axis] - margins * grid.margin + grid.spacing + SLACK) / (grid.frame[axis] + grid.spacing)).floor()
    };
    let left_over = |axis: usize, cells: f32| whole[axis] - grid.margin - cells * (grid.frame[axis] + grid.spacing);
    // Sheets come with and without a margin after their last frame.
    let [columns, rows] = [0, 1].map(|axis| {
        let between_margins = fitting(axis, 2.0);
        if between_margins >= 1.0 && left_over(axis, between_margins) <= grid.margin + SLACK {
            between_margins
        } else {
            fitting(axis, 1.0).max(0.0)
        }
    });
    let room = (columns as u64).saturating_mul(rows as u64);
    let count = grid.count.map_or(room, |count| count as u64);
    let mismatch = |why: String| {
        Problem::new(
            ProblemCode::GridMismatch,
            format!("a grid of {} frames doesn't fit an image of {}: {why}", show_size(grid.frame), show_size(whole)),
        )
    };
    if room == 0 || count > room {
        return Err(mismatch(format!("there is room for {room}, not {}", count.max(1))).into());
    }
    if grid.count.is_none() && (left_over(0, columns).max(left_over(1, rows)) > grid.margin + SLACK) {
        return Err(mismatch("a part is left over".to_owned())
            .with_hint("check `frame`, `margin` and `spacing`, or give `count` to ignore the rest")
            .into());
    }
    draft.limits.check_frames(count)?;

    let density = over(as_floats(draft.recipes[image.recipe].size), whole);
    let cell = |number: u64| {
        let place = [number % columns as u64, number / columns as u64];
        let start = [0, 1].map(|axis| grid.margin + place[axis] as f32 * (grid.frame[axis] + grid.spacing));
        let [from, to] = [start, [start[0] + grid.frame[0], start[1] + grid.frame[1]]]
            .map(|corner| times(corner, density).map(f32::round));
        let recipe = draft.add(
            Op::Edit(PixelEdit::Window(from.map(|at| at as i64))),
            &[image.recipe],
            as_pixels([to[0] - from[0], to[1] - from[1]]),
            payer,
        )?;
        Ok(PlannedFrame { recipe, size: over(grid.frame, unit), mask: mask_after(recipe, image.mask, payer, draft)? })
    };
    (0..count).map(cell).collect()
}

pub(crate) fn strip(
    draft: &mut Draft,
    image: PlannedFrame,
    strip: Strip,
    payer: LayerId,
) -> Result<Vec<PlannedFrame>, Fault> {
    let [width, height] = draft.recipes[image.recipe].size;
    let (side, length) = if strip == Strip::Vertical { (width, height) } else { (height, width) };
    if length % side != 0 {
        let message = format!("an image of {width}×{height} is not a {strip:?} strip of {side}×{side} frames");
        return Err(Problem::new(ProblemCode::GridMismatch, message).into());
    }
    draft.limits.check_frames((length / side).into())?;
    let size = over([side as f32; 2], image.scale(&draft.recipes));
    let square = |start: u32| {
        let corner = if strip == Strip::Vertical { [0, start.into()] } else { [start.into(), 0] };
        let recipe = draft.add(Op::Edit(PixelEdit::Window(corner)), &[image.recipe], [side; 2], payer)?;
        Ok(PlannedFrame { recipe, size, mask: mask_after(recipe, image.mask, payer, draft)? })
    };
    (0..length).step_by(side as usize).map(square).collect()
}
