//! Keeping some of a sprite's frames.

use std::sync::Arc;

use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::Definition;
use crate::format::definition::facings::Layout;
use crate::format::sheet::contents::Choice;
use crate::pipeline::plan::cost::Cost;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::properties::Timing;
use crate::pipeline::plan::sprite::PlannedSprite;

/// Applies `frames`, and then `start` and `length`.
pub(super) fn keep_frames(
    sprite: &mut PlannedSprite,
    definition: &Definition,
    draft: &mut Draft,
) -> Result<Option<Arc<Choice>>, Fault> {
    let (out_of, mut all) = (sprite.frames.len(), definition.frames.clone());
    if let Some(chosen) = &all {
        pay_for(sprite, chosen.len(), draft)?;
        choose_frames(sprite, chosen)?;
    }
    if definition.start.is_some() || definition.length.is_some() {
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
    pay_for(sprite, length.saturating_mul(facings), draft)?;
    let chosen: Vec<_> = (0..facings * length).map(|number| frame(number / length, number % length)).collect();
    // A rate or a cycle is meant for any run.
    let timing = sprite.properties.timing.take_if(|timing| !matches!(timing, Timing::List(_)));
    choose_frames(sprite, &chosen)?;
    let properties = &mut sprite.properties;
    properties.timing = timing.or(properties.timing.take());
    properties.facings =
        layout.map(|layout| Layout { is_interleaved: false, stride: None, ..Layout::clone(&layout) }.into());
    properties.is_sheet = false;
    Ok(chosen)
}

pub(crate) fn pay_for(sprite: &PlannedSprite, frames: usize, draft: &mut Draft) -> Result<(), Fault> {
    draft.limits.check_frames(frames as u64)?;
    Ok(draft.budget.charge(sprite.payer, Cost::FRAME.times(2 * frames) + sprite.properties.points.changing(frames))?)
}

pub(super) fn choose_frames(sprite: &mut PlannedSprite, chosen: &[usize]) -> Result<(), Fault> {
    let (total, length) = (sprite.frames.len(), sprite.length());
    if let Some(wrong) = chosen.iter().find(|&&frame| frame >= total) {
        return Err(Problem::new(
            ProblemCode::FrameOutOfRange,
            format!("there is no frame {wrong}: the last is {}", total - 1),
        )
        .into());
    }
    sprite.frames = chosen.iter().map(|&frame| sprite.frames[frame]).collect();
    let properties = &mut sprite.properties;
    properties.timing = properties
        .timing
        .as_ref()
        .map(|timing| Timing::List(chosen.iter().map(|&frame| timing.duration_ms(frame, length)).collect()));
    properties.points = properties.points.of_frames(chosen);
    Ok(())
}
