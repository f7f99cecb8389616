//! Putting a frame into Bevy's `Sprite`.

use bevy::prelude::*;
use bevy::sprite::Anchor;

use super::playback::Playback;
use crate::atlas::handles::{FrameHandles, SpriteHandles};

/// How the entity's frame was last placed.
#[derive(Component, Default)]
pub(super) struct Written {
    pub stretch: Vec2,
    pub anchor: Vec2,
    /// The quad's size as last written. If the `Sprite` has another, the game has replaced it.
    pub size: Vec2,
    pub flip: BVec2,
    frame: u32,
}

impl Written {
    /// Where a point of the frame is, in the entity's own space.
    pub fn point(&self, handles: &SpriteHandles, name: &str, flip: BVec2) -> Option<Vec2> {
        let place = handles.point_as_anchor(name, self.frame as usize)?;
        Some((Vec2::select(flip, -place, place) - self.anchor) * handles.size * self.stretch)
    }

    /// The same of the untrimmed frame's middle, about which it flips.
    pub fn center(&self, handles: &SpriteHandles) -> Option<Vec2> {
        Some(-self.anchor * handles.frames.get(self.frame as usize)?.size * self.stretch)
    }

    pub fn is_behind(&self, handles: &SpriteHandles, name: &str) -> Option<bool> {
        handles.is_behind(name, self.frame as usize)
    }
}

/// Shows another frame of the same sprite, and returns its anchor.
#[inline(always)]
pub(super) fn show(playback: &Playback, handles: &SpriteHandles, written: &mut Written, sprite: &mut Sprite) -> Anchor {
    let frame = &handles.frames[playback.frame()];
    match &mut sprite.texture_atlas {
        Some(atlas) if handles.is_on_one_page => atlas.index = frame.texture_atlas.index,
        _ => select(frame, sprite),
    }
    place(frame, written, sprite)
}

pub(super) fn select(frame: &FrameHandles, sprite: &mut Sprite) {
    match &mut sprite.texture_atlas {
        Some(atlas) if atlas.layout == frame.texture_atlas.layout && sprite.image == frame.image => {
            atlas.index = frame.texture_atlas.index
        }
        other => (*other, sprite.image) = (Some(frame.texture_atlas.clone()), frame.image.clone()),
    }
}

/// Sizes the quad, and returns its anchor.
#[inline]
pub(super) fn place(frame: &FrameHandles, written: &mut Written, sprite: &mut Sprite) -> Anchor {
    let (size, quad_anchor) = frame.quad(frame.size * written.stretch, written.anchor, written.flip);
    (sprite.custom_size, written.size, written.frame) = (Some(size), size, frame.texture_atlas.index as u32);
    Anchor(quad_anchor)
}
