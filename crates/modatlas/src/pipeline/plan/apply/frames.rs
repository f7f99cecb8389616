//! Which frames a definition has: cutting its source, and keeping some of the frames.

use std::sync::Arc;

use glam::Vec2;

use super::scope::Scope;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::facings::Layout;
use crate::format::definition::{Definition, Grid};
use crate::format::sheet::contents::Choice;
use crate::pipeline::plan::cut;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::names::row::Role;
use crate::pipeline::plan::sprite::PlannedSprite;
use crate::pipeline::plan::sprite::properties::Timing;

/// Cuts, chooses, and says which frames were chosen.
pub(super) fn find_frames(
    sprite: &mut PlannedSprite,
    definition: &Definition,
    scope: Scope,
    draft: &mut Draft,
) -> Result<Option<Arc<Choice>>, Fault> {
    if scope.role == Role::Inherited {
        return Ok(None);
    }
    let source = scope.stand_in.map_or(definition, |key| &definition.clips[key]);
    let cutter = if source.has_cut() { source } else { definition };
    if cutter.has_cut() {
        cut_into_frames(sprite, cutter, source.sequence.is_some() || source.pattern.is_some(), scope, draft)?;
    }

    let is_slice = scope.sheet_of(definition).is_some();
    let has_new_frames = definition.frames.is_some() || cutter.has_cut();
    if is_slice {
        (sprite.properties.events, sprite.properties.data, sprite.properties.is_sheet) = (None, None, false);
    } else if has_new_frames && (definition.has_source() || scope.stand_in.is_some()) {
        // These are other frames than its source's facings and events were for.
        (sprite.properties.facings, sprite.properties.is_sheet, sprite.properties.events) = (None, false, None);
    } else if let Some(layout) = sprite.layout()
        && definition.has_choice()
        && !has_new_frames
    {
        sprite.properties.facings = Some(Layout { stride: Some(sprite.length()), ..layout.clone() }.into());
    }
    if scope.role.is_declared() && !is_slice {
        start_like_its_sprite(sprite, definition, scope, draft)?;
    }

    let had_facings = sprite.properties.facings.is_some();
    sprite.properties.facings = definition.layout().map(Arc::new).or(sprite.properties.facings.take());
    // A clip that only builds on another starts at frame 0, if there is none.
    let takes_run = definition.start.is_some()
        || definition.length.is_some()
        || is_slice && !definition.has_source() && definition.frames.is_none();
    let choice = keep_frames(sprite, definition, takes_run, draft)?;
    sprite.properties.is_sheet |= !definition.clips.is_empty() && (definition.facings.is_some() || !had_facings);
    if choice.is_some() || cutter.has_cut() {
        sprite.place_in_sheet = if is_slice { choice.clone() } else { None };
    }
    Ok(choice)
}

/// With `runs_on`, the cut goes from one image to the next.
fn cut_into_frames(
    sprite: &mut PlannedSprite,
    definition: &Definition,
    runs_on: bool,
    scope: Scope,
    draft: &mut Draft,
) -> Result<(), Fault> {
    if sprite.frames.len() > 1 && !runs_on {
        let message = format!("only one image can be cut, but the source has {} frames", sprite.frames.len());
        return Err(Problem::new(ProblemCode::DefinitionInvalid, message).into());
    }
    let (count, mut frames) = (definition.grid.and_then(|grid| grid.count), Vec::new());
    for (number, image) in sprite.frames.iter().enumerate() {
        // `count` is of all the images together, of which only the last may be partly empty.
        let left = count.map(|count| count - frames.len());
        frames.extend(match (definition.grid, definition.strip) {
            _ if left == Some(0) => break,
            (Some(grid), _) => {
                let grid = Grid { count: if number + 1 == sprite.frames.len() { left } else { None }, ..grid };
                cut::grid(image, grid, sprite.unit(scope.layer), draft)?
            }
            (_, Some(strip)) => cut::strip(image, strip, draft)?,
            (None, None) => break,
        });
        frames.truncate(count.unwrap_or(usize::MAX));
        draft.limits.check_frames(frames.len() as u64)?;
    }
    sprite.frames = frames;
    Ok(())
}

/// A clip with art of its own has its sprite's timing and facings, and is cut like it.
fn start_like_its_sprite(
    clip: &mut PlannedSprite,
    definition: &Definition,
    scope: Scope,
    draft: &mut Draft,
) -> Result<(), Fault> {
    let Some(folded) = scope.sprite_of_clip() else { return Ok(()) };
    let Some(sprite) = folded.outcome.sprite() else { return Ok(()) };
    let (own, usual) = (&mut clip.properties, &sprite.properties);
    own.timing = own.timing.take().or(usual.timing.clone().filter(Timing::fits_any_frames));
    (own.play, own.trim) = (own.play.or(usual.play), own.trim.or(usual.trim));
    // An Aseprite tag has its frames already, and takes the facings only if they fit.
    if own.facings.is_none() && clip.place_in_sheet.is_none() {
        own.facings = usual.facings.as_deref().map(|layout| Layout { stride: None, ..layout.clone() }.into());
    }

    // One image that can't hold the clip is a sheet like the sprite's.
    let facings = definition.layout().map(|layout| layout.drawn).or(own.facings.as_ref().map(|layout| layout.drawn));
    let needs_more =
        facings > Some(1) || definition.length > Some(1) || definition.start > Some(0) || definition.frames.is_some();
    if let [image] = &clip.frames[..]
        && needs_more
        && !definition.has_cut()
        && let Some(frame) = folded.frame_as_cut_for(scope.layer)
    {
        clip.frames = cut::grid(image, Grid::new(frame.to_array()), Vec2::ONE, draft)?;
    }
    Ok(())
}

/// Applies `frames`, and then `start` and `length`.
fn keep_frames(
    sprite: &mut PlannedSprite,
    definition: &Definition,
    takes_run: bool,
    draft: &mut Draft,
) -> Result<Option<Arc<Choice>>, Fault> {
    let (out_of, mut all) = (sprite.frames.len(), definition.frames.clone());
    if let Some(chosen) = &all {
        choose_frames(sprite, chosen, draft)?;
    }
    if takes_run {
        let taken = take_run(sprite, definition.start.unwrap_or(0), definition.length.unwrap_or(1), draft)?;
        all = Some(taken.into_iter().map(|frame| all.as_ref().map_or(frame, |all| all[frame])).collect());
    }
    Ok(all.map(|chosen| Choice { chosen, out_of }.into()))
}

/// Keeps `length` frames for each facing, and returns which. They then run facing after facing.
fn take_run(sprite: &mut PlannedSprite, start: usize, length: usize, draft: &mut Draft) -> Result<Vec<usize>, Fault> {
    let layout = sprite.properties.facings.clone();
    let facings = layout.as_ref().map_or(1, |layout| layout.drawn);
    let frame =
        |facing, step| start.saturating_add(layout.as_ref().map_or(step, |layout| layout.frame(facing, step, length)));
    let (last, total) = (frame(facings - 1, length - 1), sprite.frames.len());
    if last >= total {
        let each = if facings > 1 { format!(" for each of {facings} facings") } else { String::new() };
        let message =
            format!("a length of {length}{each} runs from frame {start} to {last}, but the last is {}", total - 1);
        return Err(Problem::new(ProblemCode::FrameOutOfRange, message).into());
    }
    draft.limits.check_frames(length.saturating_mul(facings) as u64)?;
    let chosen: Vec<_> = (0..facings * length).map(|number| frame(number / length, number % length)).collect();
    let timing = sprite.properties.timing.take_if(|timing| timing.fits_any_frames());
    choose_frames(sprite, &chosen, draft)?;
    let properties = &mut sprite.properties;
    properties.timing = timing.or(properties.timing.take());
    properties.facings =
        layout.map(|layout| Layout { is_interleaved: false, stride: None, ..Layout::clone(&layout) }.into());
    properties.is_sheet = false;
    Ok(chosen)
}

pub(super) fn choose_frames(sprite: &mut PlannedSprite, chosen: &[usize], draft: &mut Draft) -> Result<(), Fault> {
    draft.allow_frames(sprite, chosen.len())?;
    let (total, length) = (sprite.frames.len(), sprite.length());
    if let Some(wrong) = chosen.iter().find(|&&frame| frame >= total) {
        let message = format!("there is no frame {wrong}: the last is {}", total - 1);
        return Err(Problem::new(ProblemCode::FrameOutOfRange, message).into());
    }
    sprite.frames = chosen.iter().map(|&frame| sprite.frames[frame].clone()).collect();
    let properties = &mut sprite.properties;
    if let Some(timing) = &mut properties.timing {
        *timing = Timing::List(chosen.iter().map(|&frame| timing.duration_ms(frame, length)).collect());
    }
    properties.points = properties.points.of_frames(chosen);
    Ok(())
}
