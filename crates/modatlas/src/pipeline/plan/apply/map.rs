//! Giving a sprite a map, or the ramp that takes a team's colour in place of one.

use glam::Vec2;

use super::edit::mask_for;
use super::scope::Scope;
use crate::common::size::{as_floats, as_pixels};
use crate::format::definition::team::Team;
use crate::format::sheet::contents::Choice;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::maps::follow;
use crate::pipeline::plan::meter::Cost;
use crate::pipeline::plan::recipes::{Op, RecipeId, Recipes};
use crate::pipeline::plan::sprite::{Map, PlannedFrame, PlannedSprite, Ramp};
use crate::pixels::edit::{PixelEdit, recolor};

/// How many of a frame's edits are looked back over, for the image that it was cut from.
const MOST_STEPS_BACK: usize = 16;

pub(crate) fn set_team(
    sprite: &mut PlannedSprite,
    team: &Team,
    choice: Option<&Choice>,
    scope: Scope,
    draft: &mut Draft,
) -> Result<(), Fault> {
    if let Some(name) = &team.mask {
        sprite.ramp = None;
        return set_map(sprite, Map::Team, name, choice, scope, draft);
    }
    sprite.frames.iter_mut().for_each(|frame| _ = frame.maps.remove(&Map::Team));
    sprite.ramp = Some(Ramp { colors: team.ramp.clone(), brightest: recolor::brightest(&team.ramp) }.into());
    Ok(())
}

/// Makes the sprite `name` a map of each frame. It is stretched to fit.
pub(super) fn set_map(
    sprite: &mut PlannedSprite,
    map: Map,
    name: &str,
    choice: Option<&Choice>,
    scope: Scope,
    draft: &mut Draft,
) -> Result<(), Fault> {
    let shaper = sprite.layer;
    let art = mask_for(sprite, name, choice, scope, draft)?;
    let is_for_older_art = art.layer.max(scope.layer) < shaper;
    draft.charge(Cost::TRIAL.times(sprite.frames.len()))?;
    for (frame, picture) in sprite.frames.iter_mut().zip(art.frames.iter().cycle()) {
        let mut steps =
            if art.frames.len() == 1 { steps_back(frame, picture.size, &draft.recipes) } else { Vec::new() };
        let pixels = draft.recipes[steps.pop().unwrap_or(frame.recipe)].size;
        let own = as_pixels(picture.size * frame.scale(&draft.recipes));
        // A mod's sheet has more or fewer frames, and stretching would move the map off those that remain.
        let start = if is_for_older_art && (own[0] == pixels[0]) != (own[1] == pixels[1]) {
            let scaled = draft.resized(picture.recipe, own, scope.filter())?;
            draft.edit(scaled, PixelEdit::Window([0, 0]), pixels)?
        } else {
            draft.resized(picture.recipe, pixels, scope.filter())?
        };
        frame.maps.insert(map, steps.into_iter().try_rfold(start, |recipe, step| follow(map, recipe, step, draft))?);
    }
    Ok(())
}

/// A frame's recipe and those before it, back to the one that is nearest a logical `size`. So a map of a whole sheet is
/// cut as the sheet was.
fn steps_back(frame: &PlannedFrame, size: Vec2, recipes: &Recipes) -> Vec<RecipeId> {
    let before = |&step: &RecipeId| matches!(recipes[step].op, Op::Edit(_)).then(|| recipes[step].inputs[0]);
    let mut steps: Vec<_> = std::iter::successors(Some(frame.recipe), before).take(MOST_STEPS_BACK).collect();
    let distance = |at: &usize| {
        let ratio = as_floats(recipes[steps[*at]].size) / frame.scale(recipes) / size;
        ratio.max(ratio.recip()).element_product()
    };
    let nearest = (0..steps.len()).min_by(|one, other| distance(one).total_cmp(&distance(other)));
    steps.truncate(nearest.map_or(0, |at| at + 1));
    steps
}
