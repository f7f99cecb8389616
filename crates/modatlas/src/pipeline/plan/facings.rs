//! Putting a sprite's frames facing after facing, clockwise, with the mirrored ones filled in.
//!
//! Until a sprite is finished or used as a source, its frames stay as they were drawn. So a replacement,
//! a mask and a list of points all count as the artist did.

use glam::Vec2;

use super::draft::Draft;
use super::fault::Fault;
use super::maps::edited;
use super::sprite::PlannedSprite;
use super::sprite::points::Pose;
use crate::format::definition::facings::Layout;
use crate::pixels::edit::PixelEdit;

/// It changes nothing if it fails.
pub(super) fn arrange(sprite: &mut PlannedSprite, draft: &mut Draft) -> Result<(), Fault> {
    let Some(layout) = sprite.layout() else { return Ok(()) };
    let (layout, length) = (Layout { stride: None, ..layout.clone() }, sprite.length());
    draft.allow_frames(sprite, length * layout.sources.len())?;
    let mut poses = Vec::new();
    for (facing, &(drawn, is_mirrored)) in layout.sources.iter().enumerate() {
        let degrees = if is_mirrored { -layout.degrees(facing) } else { layout.degrees(facing) };
        let (facing, frame) = ((drawn, layout.drawn), |step| layout.frame(drawn, step, length));
        poses.extend((0..length).map(|step| Pose { frame: frame(step), step, facing, degrees, is_mirrored }));
    }

    // A mirror image turns about the anchor, so the frames grow until that is in their middle.
    let anchor = sprite.properties.anchor.unwrap_or_default();
    let lean = if poses.iter().any(|pose| pose.is_mirrored) && anchor.x.abs() <= 1.0 { anchor.x } else { 0.0 };
    let margin_for = |width: u32| (2.0 * lean.abs() * width as f32).round() as u32;
    let mut frames = Vec::new();
    for pose in &poses {
        let mut frame = sprite.frames[pose.frame].clone();
        let [width, height] = draft.recipes[frame.recipe].size;
        let margin = margin_for(width);
        let pixels = [width.saturating_add(margin), height];
        if margin > 0 {
            let corner = [if lean < 0.0 { -i64::from(margin) } else { 0 }, 0];
            frame = edited(&frame, PixelEdit::Window(corner), None, pixels, draft)?;
            frame.size.x *= pixels[0] as f32 / width as f32;
        }
        frames.push(if pose.is_mirrored { edited(&frame, PixelEdit::FlipX, None, pixels, draft)? } else { frame });
    }

    let width = draft.recipes[sprite.frames[0].recipe].size[0];
    let growth = margin_for(width) as f32 / width as f32;
    let widened = |place: Vec2| place.with_x((place.x + if lean < 0.0 { growth } else { 0.0 }) / (1.0 + growth));
    let properties = &mut sprite.properties;
    properties.points = properties.points.moved(widened).posed(&poses, sprite.frames.len());
    properties.facings = Some(layout.arranged().into());
    if lean != 0.0 {
        properties.anchor = Some(anchor.with_x(0.0));
    }
    (sprite.frames, sprite.place_in_sheet) = (frames, None);
    Ok(())
}
