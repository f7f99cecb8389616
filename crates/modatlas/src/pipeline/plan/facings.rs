//! Putting a sprite's frames facing after facing, clockwise, with the mirrored ones filled in.
//!
//! Until a sprite is finished or used as a source, its frames stay as they were drawn. So a replacement,
//! a mask and a list of points all count as the artist did.

use super::cost::Cost;
use super::draft::Draft;
use super::fault::Fault;
use super::points::Pose;
use super::recipes::Op;
use super::sprite::{PlannedFrame, PlannedSprite};
use super::team::mask_after;
use crate::common::layer_id::LayerId;
use crate::common::size::Size;
use crate::format::definition::facings::Layout;
use crate::pixels::edit::PixelEdit;

/// It changes nothing if it fails.
pub(super) fn arrange(sprite: &mut PlannedSprite, payer: LayerId, draft: &mut Draft) -> Result<(), Fault> {
    let Some(layout) = sprite.layout() else { return Ok(()) };
    let layout = &Layout { stride: None, ..layout.clone() };
    let (length, total) = (sprite.length(), sprite.length() * layout.sources.len());
    draft.limits.check_frames(total as u64)?;
    draft.budget.charge(payer, Cost::FRAME.times(4 * total) + sprite.properties.points.changing(total))?;
    let poses_of = |(facing, &(drawn, is_mirrored)): (usize, &(usize, bool))| {
        let degrees = if is_mirrored { -layout.degrees(facing) } else { layout.degrees(facing) };
        let facing = (drawn, layout.drawn);
        (0..length).map(move |step| Pose {
            frame: layout.frame(drawn, step, length),
            step,
            facing,
            degrees,
            is_mirrored,
        })
    };
    let poses: Vec<_> = layout.sources.iter().enumerate().flat_map(poses_of).collect();

    // A mirror image turns about the anchor, so the frames grow until that is in their middle.
    let [lean, height] = sprite.properties.anchor.unwrap_or_default();
    let lean = if poses.iter().any(|pose| pose.is_mirrored) && lean.abs() <= 1.0 { lean } else { 0.0 };
    let mut posed = |pose: &Pose| {
        let mut frame = sprite.frames[pose.frame];
        let [width, height] = draft.recipes[frame.recipe].size;
        let margin = (2.0 * lean.abs() * width as f32).round() as u32;
        let size = [width.saturating_add(margin), height];
        if margin > 0 {
            let corner = [if lean < 0.0 { -i64::from(margin) } else { 0 }, 0];
            frame = edited(frame, PixelEdit::Window(corner), size, payer, draft)?;
            frame.size[0] *= size[0] as f32 / width as f32;
        }
        if pose.is_mirrored { edited(frame, PixelEdit::FlipX, size, payer, draft) } else { Ok(frame) }
    };
    let frames = poses.iter().map(&mut posed).collect::<Result<_, _>>()?;

    let (properties, layout) = (&sprite.properties, layout.arranged());
    let width = draft.recipes[sprite.frames[0].recipe].size[0] as f32;
    let growth = (2.0 * lean.abs() * width).round() / width;
    let widened = |[x, y]: [f32; 2]| [(x + if lean < 0.0 { growth } else { 0.0 }) / (1.0 + growth), y];
    let points = properties.points.moved(widened).posed(&poses, sprite.frames.len());
    (sprite.frames, sprite.properties.points, sprite.properties.facings) = (frames, points, Some(layout.into()));
    sprite.properties.anchor = if lean == 0.0 { sprite.properties.anchor } else { Some([0.0, height]) };
    sprite.place_in_sheet = None;
    Ok(())
}

fn edited(
    frame: PlannedFrame,
    edit: PixelEdit,
    size: Size,
    payer: LayerId,
    draft: &mut Draft,
) -> Result<PlannedFrame, Fault> {
    let recipe = draft.add(Op::Edit(edit), &[frame.recipe], size, payer)?;
    Ok(PlannedFrame { recipe, mask: mask_after(recipe, frame.mask, payer, draft)?, ..frame })
}
