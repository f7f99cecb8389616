//! Keeping some of a sprite's frames.

use crate::build::plan::fault::Fault;
use crate::build::plan::properties::Timing;
use crate::build::plan::sprite::PlannedSprite;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

pub(super) fn choose_frames(sprite: &mut PlannedSprite, chosen: &[usize]) -> Result<(), Fault> {
    let total = sprite.frames.len();
    if let Some(wrong) = chosen.iter().find(|&&frame| frame >= total) {
        return Err(Problem::new(
            ProblemCode::FrameOutOfRange,
            format!("there is no frame {wrong}: the last is {}", total - 1),
        )
        .into());
    }
    sprite.frames = chosen.iter().map(|&frame| sprite.frames[frame]).collect();
    let timing = &mut sprite.properties.timing;
    *timing = timing
        .as_ref()
        .map(|timing| Timing::List(chosen.iter().map(|&frame| timing.duration_ms(frame, total)).collect()));
    Ok(())
}
