//! Carrying a frame's maps along with its colour. What differs between the kinds of [`Map`] is all here.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::Draft;
use super::fault::Fault;
use super::recipes::{Op, RecipeId};
use super::sprite::{Map, PlannedFrame, PlannedSprite};
use crate::common::size::Size;
use crate::format::settings::Output;
use crate::pipeline::groups::GroupRules;
use crate::pixels::Filter;
use crate::pixels::color::Rgba;
use crate::pixels::edit::PixelEdit;
use crate::pixels::edit::blend::{Blend, Shape};

/// A frame after an edit that leaves it with so many `pixels`. Its logical size is left to the caller.
pub(super) fn edited(
    frame: &PlannedFrame,
    edit: PixelEdit,
    mask: Option<RecipeId>,
    pixels: Size,
    draft: &mut Draft,
) -> Result<PlannedFrame, Fault> {
    let inputs: Vec<_> = [frame.recipe].into_iter().chain(mask).collect();
    let mut result = PlannedFrame::new(draft.add(Op::Edit(edit), &inputs, pixels)?, frame.size);
    for (&map, &recipe) in &frame.maps {
        result.maps.insert(map, follow(map, recipe, result.recipe, draft)?);
    }
    Ok(result)
}

/// What becomes of a map's `recipe` when `step` is done to the colour.
pub(super) fn follow(map: Map, recipe: RecipeId, step: RecipeId, draft: &mut Draft) -> Result<RecipeId, Fault> {
    use PixelEdit::{FlipX, FlipY, Outline, Resize, Turn, Window};
    let Op::Edit(edit) = &draft.recipes[step].op else { return Ok(recipe) };
    let movement = match (map, edit) {
        (_, FlipX | FlipY | Turn(_) | Window(_) | Resize(_)) => edit.clone(),
        (_, &Outline { margin, .. }) => Window([-i64::from(margin); 2]),
        (Map::Team, _) => return Ok(recipe),
    };
    draft.edit(recipe, movement, draft.recipes[step].size)
}

pub(super) fn resized(
    frame: &PlannedFrame,
    pixels: Size,
    filter: Filter,
    draft: &mut Draft,
) -> Result<PlannedFrame, Fault> {
    if draft.recipes[frame.recipe].size == pixels {
        return Ok(frame.clone());
    }
    edited(frame, PixelEdit::Resize(filter), None, pixels, draft)
}

/// The maps of a composite, whose overlays lie at these `places`.
pub(super) fn of_composite(
    overlays: &[PlannedFrame],
    places: &[([i64; 2], Blend)],
    pixels: Size,
    draft: &mut Draft,
) -> Result<BTreeMap<Map, RecipeId>, Fault> {
    let mut maps = BTreeMap::new();
    for &map in overlays.iter().flat_map(|overlay| overlay.maps.keys()).collect::<BTreeSet<_>>() {
        // An overlay covers the maps below it with its own outline, in the colour that means nothing.
        let blank = match map {
            Map::Team => PixelEdit::Tint(Rgba::rgb(0, 0, 0)),
        };
        let (mut inputs, mut corners) = (Vec::new(), Vec::new());
        for (overlay, &(corner, blend)) in overlays.iter().zip(places) {
            if !inputs.is_empty() && blend == Blend::Normal {
                inputs.push(draft.edit(overlay.recipe, blank.clone(), draft.recipes[overlay.recipe].size)?);
            }
            inputs.extend(overlay.maps.get(&map));
            corners.resize(inputs.len(), (corner, Blend::Normal));
        }
        maps.insert(map, draft.add(Op::Composite(corners), &inputs, pixels)?);
    }
    Ok(maps)
}

/// Leaves each map on every frame or on none, and none that trims to more than its frame.
pub(super) fn prepare_for_pages(
    sprite: &mut PlannedSprite,
    rules: &GroupRules,
    draft: &mut Draft,
) -> Result<(), Fault> {
    // An array's slices are counted through, so it takes no others.
    if rules.output == Output::Array {
        sprite.frames.iter_mut().for_each(|frame| frame.maps.clear());
        sprite.ramp = None;
    }
    let has_mask = sprite.has_map(Map::Team);
    if has_mask {
        sprite.ramp = None;
    }
    // Where colours get mixed, a ramp is no longer found among them, and becomes a mask.
    let mixes_colors = rules.mip_levels > 1 || rules.blocks.is_some();
    for frame in &mut sprite.frames {
        let pixels = draft.recipes[frame.recipe].size;
        let mask = match (frame.maps.get(&Map::Team), &sprite.ramp) {
            (Some(&mask), _) => draft.add(Op::Edit(PixelEdit::KeepLit), &[mask, frame.recipe], pixels)?,
            (None, _) if has_mask => draft.add(Op::Shape(Shape::Circle, Rgba([0; 4])), &[], [1, 1])?,
            (None, Some(ramp)) if mixes_colors => {
                draft.edit(frame.recipe, PixelEdit::KeepColors(ramp.colors.clone()), pixels)?
            }
            _ => continue,
        };
        frame.maps.insert(Map::Team, mask);
    }
    Ok(())
}
