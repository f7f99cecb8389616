//! Carrying a frame's maps along with its colour. What differs between the kinds of [`Map`] is all here.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::draft::Draft;
use super::fault::Fault;
use super::recipes::{Op, RecipeId};
use super::sprite::{Map, PlannedFrame, PlannedSprite};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::Size;
use crate::format::definition::map::MOST_MAPS;
use crate::format::settings::Output;
use crate::pipeline::groups::{GroupRules, NamedMap};
use crate::pixels::color::Rgba;
use crate::pixels::edit::PixelEdit;
use crate::pixels::edit::blend::{Blend, Shape};
use crate::pixels::{Filter, TexelKind};

/// What a frame has in place of a map that it lacks.
const BLANK: Op = Op::Shape(Shape::Circle, Rgba([0; 4]));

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
    for (map, &recipe) in &frame.maps {
        result.maps.insert(map.clone(), follow(map, recipe, result.recipe, draft)?);
    }
    Ok(result)
}

/// What becomes of a map's `recipe` when `step` is done to the colour.
pub(super) fn follow(map: &Map, recipe: RecipeId, step: RecipeId, draft: &mut Draft) -> Result<RecipeId, Fault> {
    use PixelEdit::{Colorize, Grayscale, Hue, Mask, MaskCircle, Opacity, Remap, Tint, TintThroughMask};
    use PixelEdit::{FlipX, FlipY, Outline, Resize, Turn, TurnNormals, Window};
    let (Op::Edit(edit), pixels) = (&draft.recipes[step].op, draft.recipes[step].size) else { return Ok(recipe) };
    let (is_mirrored, quarters) = match *edit {
        FlipX => (true, 0),
        FlipY => (true, 2),
        Turn(quarters) => (false, quarters),
        Window(corner) => return draft.edit(recipe, Window(corner), pixels),
        Outline { margin, .. } => return draft.edit(recipe, Window([-i64::from(margin); 2]), pixels),
        Resize(filter) => return stretched(map, recipe, pixels, filter, draft),
        Tint(_) | Opacity(_) | Grayscale | Remap(_) | TintThroughMask(_) | Mask | MaskCircle | Colorize(_) | Hue(_)
            if matches!(map, Map::Named(NamedMap { kind: TexelKind::Color, .. })) =>
        {
            let inputs = [&[recipe], &draft.recipes[step].inputs[1..]].concat();
            return draft.add(Op::Edit(edit.clone()), &inputs, pixels);
        }
        _ => return Ok(recipe),
    };
    let moved = draft.edit(recipe, edit.clone(), pixels)?;
    if map.kind() == TexelKind::Normal {
        draft.edit(moved, TurnNormals { is_mirrored, quarters }, pixels)
    } else {
        Ok(moved)
    }
}

/// A map's `recipe` with so many `pixels`.
pub(super) fn stretched(
    map: &Map,
    recipe: RecipeId,
    pixels: Size,
    filter: Filter,
    draft: &mut Draft,
) -> Result<RecipeId, Fault> {
    match map.kind() {
        kind if kind != TexelKind::Color && draft.recipes[recipe].size != pixels => {
            draft.edit(recipe, PixelEdit::ResizePlain(filter, kind), pixels)
        }
        _ => draft.resized(recipe, pixels, filter),
    }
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

/// Those that any of the frames has, if they can share a sprite.
pub(super) fn named_maps(frames: &[PlannedFrame]) -> Result<Vec<NamedMap>, Fault> {
    let all: BTreeSet<_> = frames.iter().flat_map(PlannedFrame::named_maps).collect();
    let all: Vec<_> = all.into_iter().cloned().collect();
    if let Some([one, other]) = all.array_windows().find(|[one, other]| one.name == other.name) {
        let message =
            format!("its sources disagree on the map `{}`: it is {:?} and {:?}", one.name, one.kind, other.kind);
        return Err(Problem::new(ProblemCode::DefinitionInvalid, message).with_hint("give both one `kind`").into());
    }
    if all.len() > MOST_MAPS {
        let message = format!("the sprite would have {} maps, past the limit of {MOST_MAPS}", all.len());
        return Err(Problem::new(ProblemCode::LimitExceeded, message).with_hint("give it fewer").into());
    }
    Ok(all)
}

/// The maps of a composite, whose overlays lie at these `places`.
pub(super) fn of_composite(
    overlays: &[PlannedFrame],
    places: &[([i64; 2], Blend)],
    pixels: Size,
    draft: &mut Draft,
) -> Result<BTreeMap<Map, RecipeId>, Fault> {
    let team = overlays.iter().any(|overlay| overlay.maps.contains_key(&Map::Team)).then_some(Map::Team);
    let mut maps = BTreeMap::new();
    for map in team.into_iter().chain(named_maps(overlays)?.into_iter().map(Map::Named)) {
        let (mut inputs, mut corners) = (Vec::new(), Vec::new());
        for (overlay, &(corner, blend)) in overlays.iter().zip(places) {
            let own = overlay.maps.get(&map).copied();
            if map.kind() != TexelKind::Color {
                inputs.extend([overlay.recipe, own.map_or_else(|| draft.add(BLANK, &[], [1, 1]), Ok)?]);
                continue;
            }
            // An overlay covers the maps below it with its own outline, in the colour that means nothing.
            if !inputs.is_empty() && blend == Blend::Normal {
                let black = PixelEdit::Tint(Rgba::rgb(0, 0, 0));
                inputs.push(draft.edit(overlay.recipe, black, draft.recipes[overlay.recipe].size)?);
            }
            inputs.extend(own);
            corners.resize(inputs.len(), (corner, if map == Map::Team { Blend::Normal } else { blend }));
        }
        let op = match map.kind() {
            TexelKind::Color => Op::Composite(corners),
            kind => Op::CompositePlain(places.to_vec(), kind),
        };
        maps.insert(map, draft.add(op, &inputs, pixels)?);
    }
    Ok(maps)
}

/// Leaves each map on every frame or on none, and no team's mask that trims to more than its frame.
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
    let (has_mask, named) = (sprite.has_map(&Map::Team), named_maps(&sprite.frames)?);
    if has_mask {
        sprite.ramp = None;
    }
    // Where colours get mixed, a ramp is no longer found among them, and becomes a mask.
    let mixes_colors = rules.mip_levels > 1 || rules.blocks.is_some();
    for frame in &mut sprite.frames {
        for map in named.iter().cloned().map(Map::Named) {
            if let Entry::Vacant(lacking) = frame.maps.entry(map) {
                lacking.insert(draft.add(BLANK, &[], [1, 1])?);
            }
        }
        let pixels = draft.recipes[frame.recipe].size;
        let mask = match (frame.maps.get(&Map::Team), &sprite.ramp) {
            (Some(&mask), _) => draft.add(Op::Edit(PixelEdit::KeepLit), &[mask, frame.recipe], pixels)?,
            (None, _) if has_mask => draft.add(BLANK, &[], [1, 1])?,
            (None, Some(ramp)) if mixes_colors => {
                draft.edit(frame.recipe, PixelEdit::KeepColors(ramp.colors.clone()), pixels)?
            }
            _ => continue,
        };
        frame.maps.insert(Map::Team, mask);
    }
    Ok(())
}

/// The last step of a prepared sprite: each frame's named maps join its colour, to be stored as one cell.
pub(super) fn join_to_colors(sprite: &mut PlannedSprite, draft: &mut Draft) {
    for frame in sprite.frames.iter_mut().filter(|frame| frame.named_maps().next().is_some()) {
        let named = frame.maps.iter().filter(|(map, _)| **map != Map::Team).map(|(_, &recipe)| recipe);
        let inputs: Vec<_> = [frame.recipe].into_iter().chain(named).collect();
        let payer = inputs.iter().map(|&input| draft.payers[input]).fold(draft.payers[frame.recipe], Ord::max);
        let op = Op::WithMaps(frame.named_maps().map(|map| map.kind).collect());
        frame.recipe = draft.insert(op, &inputs, draft.recipes[frame.recipe].size, payer);
    }
}
