//! Cutting one region from a sheet's image, and setting it upright.

use glam::{Vec2, Vec2Swizzles};

use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{as_floats, as_pixels, show_size};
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
    sheet_image: &PlannedFrame,
    measured_on: Vec2,
    is_premultiplied: bool,
    draft: &mut Draft,
) -> Result<PlannedFrame, Fault> {
    let (at, mut repaint) = (as_floats(region.at), sheet_image.size / measured_on);
    let window = |corner: Vec2| PixelEdit::Window(corner.round().as_i64vec2().into());
    if region.is_blank() {
        let (size, beside) = (as_floats(region.source_size).max(Vec2::ONE), window(sheet_image.size.with_y(0.0)));
        return Ok(PlannedFrame::new(draft.edit(sheet_image.recipe, beside, as_pixels(size * repaint))?, size));
    }
    if region.source_size.contains(&0) || !(at + as_floats(region.size)).cmple(measured_on).all() {
        let (Region { at: [x, y], size: [width, height], .. }, page) = (region, show_size(measured_on));
        let message = format!("a region of {width}×{height} at {x}, {y} doesn't fit its page of {page}");
        return Err(Problem::new(ProblemCode::SheetInvalid, message).into());
    }
    let mut size = as_pixels(as_floats(region.size) * repaint);
    let mut recipe = draft.edit(sheet_image.recipe, window(at * repaint), size)?;
    if let Some(mesh) = &region.mesh {
        let on_region = |corner: [f32; 2]| ((Vec2::from(corner) - at) * repaint).into();
        let mesh = mesh.iter().map(|triangle| triangle.map(on_region)).collect();
        recipe = draft.edit(recipe, PixelEdit::KeepWithin(mesh), size)?;
    }
    if is_premultiplied {
        recipe = draft.edit(recipe, PixelEdit::Unpremultiply, size)?;
    }
    if region.turns % 2 == 1 {
        size.reverse();
        repaint = repaint.yx();
    }
    if region.turns != 0 {
        recipe = draft.edit(recipe, PixelEdit::Turn(region.turns), size)?;
    }
    let untrimmed = as_pixels(as_floats(region.source_size) * repaint);
    if region.offset != [0, 0] || untrimmed != size {
        let corner = Vec2::from(region.offset.map(|offset| -offset as f32));
        recipe = draft.edit(recipe, window(corner * repaint), untrimmed)?;
    }
    for (flip, _) in [PixelEdit::FlipX, PixelEdit::FlipY].into_iter().zip(region.flips).filter(|(_, is_on)| *is_on) {
        recipe = draft.edit(recipe, flip, untrimmed)?;
    }
    Ok(PlannedFrame::new(recipe, as_floats(region.source_size)))
}

/// Draws one of an Aseprite frame's layers over those `below` it.
pub(super) fn cover(
    below: &mut PlannedFrame,
    above: &PlannedFrame,
    blend: LayerBlend,
    draft: &mut Draft,
) -> Result<(), Fault> {
    let size = draft.recipes[below.recipe].size;
    if draft.recipes[above.recipe].size != size {
        return Err(Problem::new(ProblemCode::SheetInvalid, "the layers of one frame differ in size").into());
    }
    below.recipe = draft.add(Op::Edit(PixelEdit::Cover(blend)), &[below.recipe, above.recipe], size)?;
    Ok(())
}
