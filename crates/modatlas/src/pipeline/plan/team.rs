//! What takes a team's colour: a ramp of the sprite, or a mask that goes wherever its frame's pixels go.

use super::cost::Cost;
use super::draft::Draft;
use super::fault::Fault;
use super::recipes::{Op, RecipeId, Recipes};
use super::sprite::{PlannedFrame, PlannedSprite, Ramp};
use crate::common::layer_id::LayerId;
use crate::common::size::{Size, as_floats, as_pixels, over, times};
use crate::format::settings::Output;
use crate::pipeline::groups::GroupRules;
use crate::pixels::color::Rgba;
use crate::pixels::edit::blend::{Blend, Shape};
use crate::pixels::edit::{PixelEdit, recolor};
use crate::pixels::{Filter, Pixmap};

/// How many of a frame's edits are looked back over, for the image that it was cut from.
const MOST_STEPS_BACK: usize = 16;

pub(crate) fn set_ramp(sprite: &mut PlannedSprite, colors: &[Rgba], draft: &mut Draft) -> Result<(), Fault> {
    draft.budget.charge(sprite.payer, Cost::copying(8 * colors.len() as u64))?;
    sprite.frames.iter_mut().for_each(|frame| frame.mask = None);
    sprite.ramp = Some(Ramp { colors: colors.to_vec(), brightest: recolor::brightest(colors) }.into());
    Ok(())
}

/// The colours as the edit `Tint` leaves them. The team's colour darkens with them.
pub(super) fn tinted(ramp: &Ramp, tint: Rgba) -> Ramp {
    let mut colors = Pixmap::from_fn(ramp.colors.len() as u32, 1, |x, _| {
        let [red, green, blue, _] = ramp.colors[x as usize].0;
        [red, green, blue, 255]
    });
    recolor::tint(&mut colors, tint);
    Ramp { colors: colors.pixels().iter().copied().map(Rgba).collect(), brightest: ramp.brightest }
}

pub(super) fn set_mask(
    sprite: &mut PlannedSprite,
    mask: &PlannedSprite,
    is_for_older_art: bool,
    filter: Filter,
    draft: &mut Draft,
) -> Result<(), Fault> {
    sprite.ramp = None;
    for (frame, mask_frame) in sprite.frames.iter_mut().zip(mask.frames.iter().cycle()) {
        draft.budget.charge(sprite.payer, Cost::TRIAL)?;
        let mut steps = if mask.frames.len() == 1 {
            steps_back(*frame, mask_frame.size, &draft.recipes)
        } else {
            vec![frame.recipe]
        };
        let size = draft.recipes[steps.pop().unwrap_or(frame.recipe)].size;
        let own = as_pixels(times(mask_frame.size, frame.scale(&draft.recipes)));
        // A mod's sheet has more or fewer frames, and stretching would move the mask off those that remain.
        let start = Some(if is_for_older_art && (own[0] == size[0]) != (own[1] == size[1]) {
            let scaled = draft.resized(mask_frame.recipe, own, filter, sprite.payer)?;
            draft.add(Op::Edit(PixelEdit::Window([0, 0])), &[scaled], size, sprite.payer)?
        } else {
            draft.resized(mask_frame.recipe, size, filter, sprite.payer)?
        });
        frame.mask = steps.into_iter().try_rfold(start, |mask, step| mask_after(step, mask, sprite.payer, draft))?;
    }
    Ok(())
}

/// A frame's recipe and those before it, back to the one that is nearest a logical `size`. So a mask of
/// a whole sheet is cut as the sheet was.
fn steps_back(frame: PlannedFrame, size: [f32; 2], recipes: &Recipes) -> Vec<RecipeId> {
    let before = |&step: &RecipeId| matches!(recipes[step].op, Op::Edit(_)).then(|| recipes[step].inputs[0]);
    let mut steps: Vec<_> = std::iter::successors(Some(frame.recipe), before).take(MOST_STEPS_BACK).collect();
    let misfit = |at: &usize| -> f32 {
        let logical = over(as_floats(recipes[steps[*at]].size), frame.scale(recipes));
        over(logical, size).map(|ratio| ratio.max(ratio.recip())).into_iter().product()
    };
    let nearest = (0..steps.len()).min_by(|one, other| misfit(one).total_cmp(&misfit(other)));
    steps.truncate(nearest.map_or(0, |at| at + 1));
    steps
}

/// What becomes of a frame's mask when `step` is done to the frame.
pub(super) fn mask_after(
    step: RecipeId,
    mask: Option<RecipeId>,
    payer: LayerId,
    draft: &mut Draft,
) -> Result<Option<RecipeId>, Fault> {
    use PixelEdit::{FlipX, FlipY, Outline, Resize, Turn, Window};
    let (Some(mask), Op::Edit(edit)) = (mask, &draft.recipes[step].op) else { return Ok(mask) };
    let movement = match *edit {
        FlipX | FlipY | Turn(_) | Window(_) | Resize(_) => edit.clone(),
        Outline { margin, .. } => Window([-i64::from(margin); 2]),
        _ => return Ok(Some(mask)),
    };
    draft.add(Op::Edit(movement), &[mask], draft.recipes[step].size, payer).map(Some)
}

/// The masks of a composite's parts, each covered by the parts above it.
pub(super) fn composite_mask(
    parts: &[RecipeId],
    masks: &[Option<RecipeId>],
    places: &[([i64; 2], Blend)],
    size: Size,
    payer: LayerId,
    draft: &mut Draft,
) -> Result<Option<RecipeId>, Fault> {
    let (mut inputs, mut corners) = (Vec::new(), Vec::new());
    for ((&part, &mask), &(corner, blend)) in parts.iter().zip(masks).zip(places) {
        if !inputs.is_empty() && blend == Blend::Normal {
            let black = Op::Edit(PixelEdit::Tint(Rgba::rgb(0, 0, 0)));
            inputs.push(draft.add(black, &[part], draft.recipes[part].size, payer)?);
        }
        inputs.extend(mask);
        corners.resize(inputs.len(), (corner, Blend::Normal));
    }
    (!inputs.is_empty()).then(|| draft.add(Op::Composite(corners), &inputs, size, payer)).transpose()
}

/// Leaves a mask on every frame or on none, and none that trims to more than its frame.
pub(super) fn prepare_for_pages(sprite: &mut PlannedSprite, rules: &GroupRules, draft: &mut Draft) {
    let has_masks = sprite.frames.iter().any(|frame| frame.mask.is_some());
    // An array's slices are counted through, so it takes no others.
    let is_kept = rules.output != Output::Array;
    sprite.ramp.take_if(|_| has_masks || !is_kept);
    let mixing_ramp = sprite.ramp.as_ref().filter(|_| rules.mip_levels > 1 || rules.blocks.is_some());
    for frame in &mut sprite.frames {
        let size = draft.recipes[frame.recipe].size;
        let (op, inputs, size) = match (frame.mask.take(), mixing_ramp) {
            (Some(mask), _) if is_kept => (Op::Edit(PixelEdit::KeepLit), vec![mask, frame.recipe], size),
            (None, _) if has_masks && is_kept => (Op::Shape(Shape::Circle, Rgba([0; 4])), Vec::new(), [1, 1]),
            (_, Some(ramp)) => (Op::Edit(PixelEdit::KeepColors(ramp.colors.clone())), vec![frame.recipe], size),
            _ => continue,
        };
        let table = mixing_ramp.map_or(0, |ramp| 4 * ramp.colors.len() as u64);
        // Running out shows in the budget, and leaves the payer out.
        if draft.budget.charge(sprite.payer, Cost::RECIPE + Cost::copying(table)).is_err() {
            sprite.frames.iter_mut().for_each(|frame| frame.mask = None);
            sprite.ramp = None;
            return;
        }
        frame.mask = Some(draft.insert(op, &inputs, size, sprite.payer));
    }
}
