//! One edit, on each of a sprite's frames.

use super::frames::choose_frames;
use super::source::Context;
use crate::common::size::{area, as_floats, over, times};
use crate::format::definition::NineSlice;
use crate::format::definition::edit::Edit;
use crate::format::sheet::contents::Choice;
use crate::pipeline::plan::cost::Cost;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::recipes::Op;
use crate::pipeline::plan::sprite::{PlannedFrame, PlannedSprite};
use crate::pipeline::plan::team::{mask_after, tinted};
use crate::pixels::edit::PixelEdit;

/// `choice` is the frames that were kept, and `place` one more point to move.
pub(super) fn apply_edit(
    sprite: &mut PlannedSprite,
    edit: &Edit,
    choice: Option<&Choice>,
    place: &mut Option<[f32; 2]>,
    context: Context,
    draft: &mut Draft,
) -> Result<(), Fault> {
    let mask = edit.mask().map(|name| mask_for(sprite, name, choice, context, draft)).transpose()?;
    let (unit, filter, before) = (sprite.unit(context.author.layer), context.filter(), sprite.size());
    for (number, frame) in sprite.frames.iter_mut().enumerate() {
        let (pixels, mut scale) = (draft.recipes[frame.recipe].size, frame.scale(&draft.recipes));
        let (work, size) = edit.in_pixels(pixels, over(scale, unit), filter)?;
        // Whoever makes a frame much larger pays for it from there on.
        if context.author.layer.is_mod() && area(size) > 2 * area(pixels) {
            sprite.payer = context.author.layer;
        }
        let mut inputs = vec![frame.recipe];
        if let Some(mask) = &mask {
            inputs.push(draft.resized(mask.frames[number % mask.frames.len()].recipe, pixels, filter, sprite.payer)?);
        }
        if matches!(work, PixelEdit::Turn(1 | 3)) {
            scale.reverse();
        }
        let logical = match *edit {
            Edit::Crop { size, .. } | Edit::Resize { size, .. } => over(size, unit),
            _ if size == pixels && !matches!(work, PixelEdit::Turn(_)) => frame.size,
            _ => over(as_floats(size), scale),
        };
        let recipe = draft.add(Op::Edit(work), &inputs, size, sprite.payer)?;
        *frame = PlannedFrame { recipe, size: logical, mask: mask_after(recipe, frame.mask, sprite.payer, draft)? };
    }
    if let (&Edit::Tint(color), Some(ramp)) = (edit, &mut sprite.ramp) {
        draft.budget.charge(sprite.payer, Cost::copying(8 * ramp.colors.len() as u64))?;
        *ramp = tinted(ramp, color).into();
    }
    sprite.properties.nine_slice =
        sprite.properties.nine_slice.and_then(|slice| slices_after(edit, slice, before, sprite.size()));
    let after = sprite.size();
    let moved = |place| place_after(edit, place, times(before, unit), times(after, unit));
    draft.budget.charge(sprite.payer, sprite.properties.points.changing(0))?;
    (sprite.properties.points, *place) = (sprite.properties.points.moved(moved), place.map(moved));
    Ok(())
}

pub(super) fn mask_for(
    sprite: &mut PlannedSprite,
    name: &str,
    choice: Option<&Choice>,
    context: Context,
    draft: &mut Draft,
) -> Result<PlannedSprite, Fault> {
    let mut mask = context.input(name, draft)?;
    // A mask with a frame for each of the source's follows the same choice.
    if let Some(choice) = choice.filter(|choice| choice.out_of == mask.frames.len()) {
        choose_frames(&mut mask, &choice.chosen)?;
    }
    sprite.absorb(&mask);
    Ok(mask)
}

/// Where the edit takes a place, which is a share of the frame. The sizes are in the edit's units.
fn place_after(edit: &Edit, place: [f32; 2], before: [f32; 2], after: [f32; 2]) -> [f32; 2] {
    let seen_from = |corner: [f32; 2]| [0, 1].map(|axis| (place[axis] * before[axis] - corner[axis]) / after[axis]);
    match *edit {
        Edit::FlipX => [1.0 - place[0], place[1]],
        Edit::FlipY => [place[0], 1.0 - place[1]],
        Edit::Turn(quarters) => (0..quarters.rem_euclid(4)).fold(place, |[x, y], _| [1.0 - y, x]),
        Edit::Crop { at, .. } => seen_from(at),
        Edit::Outline { .. } => seen_from([0, 1].map(|axis| (before[axis] - after[axis]) / 2.0)),
        _ => place,
    }
}

/// Moves the nine-slice edges with the edit.
fn slices_after(edit: &Edit, slice: NineSlice, before: [f32; 2], after: [f32; 2]) -> Option<NineSlice> {
    let NineSlice { left, right, top, bottom } = slice;
    let turn =
        |slice: NineSlice| NineSlice { left: slice.bottom, top: slice.left, right: slice.top, bottom: slice.right };
    Some(match edit {
        Edit::FlipX => NineSlice { left: right, right: left, ..slice },
        Edit::FlipY => NineSlice { top: bottom, bottom: top, ..slice },
        Edit::Turn(quarters) => (0..quarters.rem_euclid(4)).fold(slice, |slice, _| turn(slice)),
        Edit::Resize { .. } => slice.scaled(over(after, before)),
        Edit::Outline { .. } => {
            let [x, y] = [0, 1].map(|axis| (after[axis] - before[axis]) / 2.0);
            NineSlice { left: left + x, right: right + x, top: top + y, bottom: bottom + y }
        }
        Edit::Crop { .. } => return None,
        _ => slice,
    })
}
