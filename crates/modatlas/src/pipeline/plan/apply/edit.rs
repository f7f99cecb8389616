//! Edits, on each of a sprite's frames, and on all that marks a place in them.

use glam::{Vec2, Vec2Swizzles};

use super::frames::choose_frames;
use super::marks::anchor_place;
use super::scope::Scope;
use crate::common::size::as_floats;
use crate::format::definition::edit::Edit;
use crate::format::definition::{Definition, NineSlice};
use crate::format::sheet::contents::Choice;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::maps::edited;
use crate::pipeline::plan::meter::Cost;
use crate::pipeline::plan::sprite::{PlannedFrame, PlannedSprite, Ramp};
use crate::pixels::Pixmap;
use crate::pixels::color::Rgba;
use crate::pixels::edit::{PixelEdit, recolor};

/// `choice` is the frames that were kept.
pub(super) fn apply_edits(
    sprite: &mut PlannedSprite,
    definition: &Definition,
    choice: Option<&Choice>,
    scope: Scope,
    draft: &mut Draft,
) -> Result<(), Fault> {
    // An `anchor_px` marks a place in the art, and so moves with the edits.
    let mut anchor = anchor_place(sprite, definition, scope.layer);
    for edit in &definition.edits {
        let mask = edit.mask().map(|name| mask_for(sprite, name, choice, scope, draft)).transpose()?;
        let (unit, before) = (sprite.unit(scope.layer), sprite.size());
        draft.allow_frames(sprite, 0)?;
        for (number, frame) in sprite.frames.iter_mut().enumerate() {
            let mask = mask.as_ref().map(|mask| &mask.frames[number % mask.frames.len()]);
            *frame = edit_frame(frame, edit, mask, unit, scope, draft)?;
        }
        if let (&Edit::Tint(color), Some(ramp)) = (edit, &mut sprite.ramp) {
            draft.charge(Cost::copying(8 * ramp.colors.len() as u64))?;
            *ramp = tinted(ramp, color).into();
        }
        let (after, properties) = (sprite.size(), &mut sprite.properties);
        let moved = |place| place_after(edit, place, before * unit, after * unit);
        properties.nine_slice = properties.nine_slice.and_then(|edges| edges_after(edit, edges, before, after));
        (properties.points, anchor) = (properties.points.moved(moved), anchor.map(moved));
    }
    anchor.into_iter().for_each(|place| sprite.properties.set_anchor_place(place));
    Ok(())
}

/// `unit` is how many of the edit's units make a logical one.
fn edit_frame(
    frame: &PlannedFrame,
    edit: &Edit,
    mask: Option<&PlannedFrame>,
    unit: Vec2,
    scope: Scope,
    draft: &mut Draft,
) -> Result<PlannedFrame, Fault> {
    let (before, scale) = (draft.recipes[frame.recipe].size, frame.scale(&draft.recipes));
    let (work, pixels) = edit.in_pixels(before, (scale / unit).into(), scope.filter())?;
    let mask = mask.map(|mask| draft.resized(mask.recipe, before, scope.filter())).transpose()?;
    let size = match (edit, &work) {
        (&(Edit::Crop { size, .. } | Edit::Resize { size, .. }), _) => Vec2::from(size) / unit,
        (_, PixelEdit::Turn(quarters)) => as_floats(pixels) / if quarters % 2 == 1 { scale.yx() } else { scale },
        _ if pixels == before => frame.size,
        _ => as_floats(pixels) / scale,
    };
    Ok(PlannedFrame { size, ..edited(frame, work, mask, pixels, draft)? })
}

pub(super) fn mask_for(
    sprite: &mut PlannedSprite,
    name: &str,
    choice: Option<&Choice>,
    scope: Scope,
    draft: &mut Draft,
) -> Result<PlannedSprite, Fault> {
    let mask = mask_following(name, choice, scope, draft)?;
    sprite.absorb(&mask);
    Ok(mask)
}

pub(super) fn mask_following(
    name: &str,
    choice: Option<&Choice>,
    scope: Scope,
    draft: &mut Draft,
) -> Result<PlannedSprite, Fault> {
    let mut mask = scope.input(name, draft)?;
    // A mask with a frame for each of the source's follows the same choice.
    if let Some(choice) = choice.filter(|choice| choice.out_of == mask.frames.len()) {
        choose_frames(&mut mask, &choice.chosen, draft)?;
    }
    Ok(mask)
}

/// Where the edit takes a place, which is a share of the frame. The sizes are in the edit's units.
fn place_after(edit: &Edit, place: Vec2, before: Vec2, after: Vec2) -> Vec2 {
    let seen_from = |corner: Vec2| (place * before - corner) / after;
    match *edit {
        Edit::FlipX => place.with_x(1.0 - place.x),
        Edit::FlipY => place.with_y(1.0 - place.y),
        Edit::Turn(quarters) => (0..quarters.rem_euclid(4)).fold(place, |place, _| Vec2::new(1.0 - place.y, place.x)),
        Edit::Crop { at, .. } => seen_from(at.into()),
        Edit::Outline { .. } => seen_from((before - after) / 2.0),
        _ => place,
    }
}

/// Moves a nine-slice with the edit.
fn edges_after(edit: &Edit, edges: NineSlice, before: Vec2, after: Vec2) -> Option<NineSlice> {
    let NineSlice { left, right, top, bottom } = edges;
    let turn = |it: NineSlice| NineSlice { left: it.bottom, top: it.left, right: it.top, bottom: it.right };
    Some(match edit {
        Edit::FlipX => NineSlice { left: right, right: left, ..edges },
        Edit::FlipY => NineSlice { top: bottom, bottom: top, ..edges },
        Edit::Turn(quarters) => (0..quarters.rem_euclid(4)).fold(edges, |edges, _| turn(edges)),
        Edit::Resize { .. } => edges.scaled(after / before),
        Edit::Outline { .. } => {
            let Vec2 { x, y } = (after - before) / 2.0;
            NineSlice { left: left + x, right: right + x, top: top + y, bottom: bottom + y }
        }
        Edit::Crop { .. } => return None,
        _ => edges,
    })
}

/// The colours as the edit `Tint` leaves them. The team's colour darkens with them.
fn tinted(ramp: &Ramp, tint: Rgba) -> Ramp {
    let mut colors = Pixmap::from_fn(ramp.colors.len() as u32, 1, |x, _| {
        let [red, green, blue, _] = ramp.colors[x as usize].0;
        [red, green, blue, 255]
    });
    recolor::tint(&mut colors, tint);
    Ramp { colors: colors.pixels().iter().copied().map(Rgba).collect(), brightest: ramp.brightest }
}
