//! Cutting one region from a sheet's image, and setting it upright.

use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{Size, as_floats, as_pixels, over, times};
use crate::format::sheet::region::Region;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::recipes::Op;
use crate::pipeline::plan::sprite::PlannedFrame;
use crate::pixels::edit::PixelEdit;
use crate::pixels::edit::layer_blend::LayerBlend;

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
        region.source_size[axis] > 0 && region.at[axis] as f32 + region.size[axis] as f32 <= measured_on[axis]
    };
    let mut repaint = over(sheet_image.size, measured_on);
    if region.is_blank() {
        let size = as_floats(region.source_size.map(|side| side.max(1)));
        let beside = Op::Edit(PixelEdit::Window([sheet_image.size[0] as i64, 0]));
        return Ok(PlannedFrame::new(
            draft.add(beside, &[sheet_image.recipe], as_pixels(times(size, repaint)), payer)?,
            size,
        ));
    }
    if !(fits(0) && fits(1)) {
        let message = format!(
            "a region of {width}×{height} at {x}, {y} doesn't fit its page of {}×{}",
            measured_on[0], measured_on[1]
        );
        return Err(Problem::new(ProblemCode::SheetInvalid, message).into());
    }
    let corner = |at: [f32; 2], repaint| times(at, repaint).map(|at| at.round() as i64);
    let mut size: Size = as_pixels(times(as_floats(region.size), repaint));
    let mut recipe = draft.add(
        Op::Edit(PixelEdit::Window(corner(as_floats(region.at), repaint))),
        &[sheet_image.recipe],
        size,
        payer,
    )?;
    if let Some(mesh) = &region.mesh {
        let on_region = |[u, v]: [f32; 2]| times([u - x as f32, v - y as f32], repaint);
        let mesh = mesh.iter().map(|triangle| triangle.map(on_region)).collect();
        recipe = draft.add(Op::Edit(PixelEdit::KeepWithin(mesh)), &[recipe], size, payer)?;
    }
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
    for (flip, _) in [PixelEdit::FlipX, PixelEdit::FlipY].into_iter().zip(region.flips).filter(|(_, is_on)| *is_on) {
        recipe = draft.add(Op::Edit(flip), &[recipe], untrimmed, payer)?;
    }
    Ok(PlannedFrame::new(recipe, as_floats(region.source_size)))
}

/// Draws one layer of a frame over those `below` it.
pub(super) fn cover(
    below: &mut PlannedFrame,
    above: PlannedFrame,
    blend: LayerBlend,
    payer: LayerId,
    draft: &mut Draft,
) -> Result<(), Fault> {
    let size = draft.recipes[below.recipe].size;
    if draft.recipes[above.recipe].size != size {
        return Err(Problem::new(ProblemCode::SheetInvalid, "the layers of one frame differ in size").into());
    }
    below.recipe = draft.add(Op::Edit(PixelEdit::Cover(blend)), &[below.recipe, above.recipe], size, payer)?;
    Ok(())
}
