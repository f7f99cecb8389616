//! Giving a sprite its maps, or the ramp that takes a team's colour in place of one.

use std::collections::BTreeMap;

use glam::Vec2;

use super::edit::{mask_following, mask_for};
use super::scope::Scope;
use crate::common::layer_id::LayerId;
use crate::common::path::join;
use crate::common::size::{as_floats, as_pixels};
use crate::format::definition::map::MapSource;
use crate::format::definition::team::Team;
use crate::format::sheet::contents::Choice;
use crate::pipeline::groups::NamedMap;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::maps::{follow, stretched};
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
        let (shaper, art) = (sprite.layer, mask_for(sprite, name, choice, scope, draft)?);
        return set_map(sprite, Map::Team, &art, shaper, scope, draft);
    }
    sprite.frames.iter_mut().for_each(|frame| _ = frame.maps.remove(&Map::Team));
    sprite.ramp = Some(Ramp { colors: team.ramp.clone(), brightest: recolor::brightest(&team.ramp) }.into());
    Ok(())
}

/// Gives it those of a definition's `maps` that `is_wanted` picks, by their names and their art.
pub(crate) fn set_maps(
    sprite: &mut PlannedSprite,
    maps: &BTreeMap<String, MapSource>,
    target: Target,
    is_wanted: impl Fn(&str, &PlannedSprite) -> bool,
    scope: Scope,
    draft: &mut Draft,
) -> Result<(), Fault> {
    if sprite.is_promised {
        return Ok(());
    }
    for (name, source) in maps {
        let (own, choice) = match target {
            Target::Frames(choice) => (None, choice),
            Target::Clip(key, choice) => (scope.highest_image(&join(&source.from, key), draft), choice),
        };
        let art = match (own, target) {
            (Some(own), _) => Ok(own),
            (None, Target::Clip(_, None)) => continue,
            _ => mask_following(&source.from, choice, scope, draft),
        };
        let art = match art {
            // A broken image has been reported, and the sprite is whole without it.
            Err(Fault::Unreadable(_)) => continue,
            Err(fault) if source.is_per_name && fault.is_lack_of_source() => continue,
            Ok(art) if !is_wanted(name, &art) => continue,
            Ok(art) if is_for_another_layout(&art, sprite, scope.layer, &draft.recipes) => continue,
            other => other?,
        };
        let (shaper, old) = (sprite.layer, sprite.named_map(name).cloned());
        let kind = source.kind.or(old.as_ref().map(|old| old.kind)).unwrap_or_default();
        if let Some(old) = old.map(Map::Named) {
            sprite.frames.iter_mut().for_each(|frame| _ = frame.maps.remove(&old));
        }
        sprite.absorb(&art);
        set_map(sprite, Map::Named(NamedMap { name: name.as_str().into(), kind }), &art, shaper, scope, draft)?;
    }
    Ok(())
}

/// Whether a higher layer has since laid the sprite's image out anew. A map that would then light the wrong places is worse than
/// none. A sheet that is only longer or shorter keeps it.
fn is_for_another_layout(art: &PlannedSprite, sprite: &PlannedSprite, layer: LayerId, recipes: &Recipes) -> bool {
    let (frame, size) = (&sprite.frames[0], art.frames[0].size);
    let steps = if art.frames.len() == 1 { steps_back(frame, size, recipes) } else { Vec::new() };
    let ratio = as_floats(recipes[steps.last().copied().unwrap_or(frame.recipe)].size) / frame.scale(recipes) / size;
    let is_near = |one: f32, other: f32| (one / other - 1.0).abs() < 0.05;
    let fits = is_near(ratio.x, ratio.y) || is_near(ratio.x, 1.0) || is_near(ratio.y, 1.0);
    !fits && sprite.scale_by_layer.last().is_some_and(|&(painter, _)| painter > art.layer.max(layer))
}

/// What gets maps, with the frames that it has kept of those for which they were drawn.
#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    Frames(Option<&'a Choice>),
    /// A clip, by its key, of the sprite that they were drawn for. Art of its own has the map's image `<from>/<clip>`.
    Clip(&'a str, Option<&'a Choice>),
}

/// Stretches `art` over the frames. `shaper` is the sprite's layer without it.
fn set_map(
    sprite: &mut PlannedSprite,
    map: Map,
    art: &PlannedSprite,
    shaper: LayerId,
    scope: Scope,
    draft: &mut Draft,
) -> Result<(), Fault> {
    let is_for_older_art = art.layer.max(scope.layer) < shaper;
    draft.charge(Cost::TRIAL.times(sprite.frames.len()))?;
    for (frame, picture) in sprite.frames.iter_mut().zip(art.frames.iter().cycle()) {
        let mut steps =
            if art.frames.len() == 1 { steps_back(frame, picture.size, &draft.recipes) } else { Vec::new() };
        let pixels = draft.recipes[steps.pop().unwrap_or(frame.recipe)].size;
        let own = as_pixels(picture.size * frame.scale(&draft.recipes));
        // A mod's sheet has more or fewer frames, and stretching would move the map off those that remain.
        let start = if is_for_older_art && (own[0] == pixels[0]) != (own[1] == pixels[1]) {
            let scaled = stretched(&map, picture.recipe, own, scope.filter(), draft)?;
            draft.edit(scaled, PixelEdit::Window([0, 0]), pixels)?
        } else {
            stretched(&map, picture.recipe, pixels, scope.filter(), draft)?
        };
        let recipe = steps.into_iter().try_rfold(start, |recipe, step| follow(&map, recipe, step, draft))?;
        frame.maps.insert(map.clone(), recipe);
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
