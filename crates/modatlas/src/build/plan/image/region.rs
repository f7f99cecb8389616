//! Cutting one region from a sheet's image, and setting it upright.

use crate::build::plan::draft::Draft;
use crate::build::plan::fault::Fault;
use crate::build::plan::recipes::Op;
use crate::build::plan::sprite::PlannedFrame;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{Size, as_floats, as_pixels, over, times};
use crate::format::sheet::contents::Region;
use crate::pixels::edit::PixelEdit;

/// `measured_on` is the size that the sheet's numbers refer to. A repaint has another.
pub(super) fn cut_region(
    region: &Region,
    sheet_image: PlannedFrame,
    measured_on: [f32; 2],
    is_premultiplied: bool,
    payer: LayerId,
    draft: &mut Draft,
) -> Result<PlannedFrame, Fault> {
    let Region { at: [x, y], size: [width, height], .. } = *region;
    let fits = |axis: usize| {
        region.size[axis] > 0
            && region.source_size[axis] > 0
            && region.at[axis] as f32 + region.size[axis] as f32 <= measured_on[axis]
    };
    if !(fits(0) && fits(1)) {
        let message = format!(
            "a region of {width}×{height} at {x}, {y} doesn't fit its page of {}×{}",
            measured_on[0], measured_on[1]
        );
        return Err(Problem::new(ProblemCode::SheetInvalid, message).into());
    }
    let mut repaint = over(sheet_image.size, measured_on);
    let corner = |at: [f32; 2], repaint| times(at, repaint).map(|at| at.round() as i64);
    let mut size: Size = as_pixels(times(as_floats(region.size), repaint));
    let mut recipe = draft.add(
        Op::Edit(PixelEdit::Window(corner(as_floats(region.at), repaint))),
        &[sheet_image.recipe],
        size,
        payer,
    )?;
    if is_premultiplied {
        recipe = draft.add(Op::Edit(PixelEdit::Unpremultiply), &[recipe], size, payer)?;
    }
    if region.turns % 2 == 1 {
        size.reverse();
        repaint.reverse();
    }
    if region.turns != 0 {
        recipe = draft.add(Op::Edit(PixelEdit::Turn(region.turns)), &[recipe], size, payer)?;
    }
    let untrimmed = as_pixels(times(as_floats(region.source_size), repaint));
    if region.offset != [0, 0] || untrimmed != size {
        recipe = draft.add(
            Op::Edit(PixelEdit::Window(corner(region.offset.map(|offset| -offset as f32), repaint))),
            &[recipe],
            untrimmed,
            payer,
        )?;
    }
    Ok(PlannedFrame::new(recipe, as_floats(region.source_size)))
}
