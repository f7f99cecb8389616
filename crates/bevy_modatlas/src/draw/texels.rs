//! From the logical units in which the game cuts, slices and tiles, to the texels in which Bevy does.

use bevy::prelude::*;

use crate::atlas::handles::FrameHandles;

/// What the entity shows in place of its page.
#[derive(Component, Clone, Default)]
pub(crate) struct Copied(pub Option<FrameCopy>);

/// An image into which the device has drawn one frame.
#[derive(Clone)]
pub(crate) struct FrameCopy {
    pub image: Handle<Image>,
    /// The untrimmed frame fills it.
    pub size: UVec2,
    /// Whose colour is drawn into it.
    #[cfg(feature = "render")]
    pub team: Option<Color>,
}

/// The part of a frame that the game has asked for, in texels of its page or its copy.
pub(super) struct Texels {
    /// It may reach past what is kept of the frame.
    window: Rect,
    /// What is kept of the window.
    pub visible: Rect,
    /// Texels for each logical unit.
    scale: Vec2,
    /// The same on the page, which a copy may have been enlarged from.
    page_scale: Vec2,
}

impl Texels {
    /// `window` is in logical units, and by default the whole frame.
    pub fn new(frame: &FrameHandles, Copied(copy): &Copied, window: Option<Rect>) -> Self {
        let (kept, offset, whole) = match copy {
            None => (frame.rect, frame.offset, frame.source_size),
            Some(FrameCopy { size, .. }) => (URect { min: UVec2::ZERO, max: *size }, UVec2::ZERO, *size),
        };
        let (kept, whole) = (kept.as_rect(), whole.as_vec2());
        let origin = kept.min - offset.as_vec2();
        let in_texels = |point: Vec2| origin + point * whole / frame.size;
        let window = match window {
            Some(window) => Rect { min: in_texels(window.min), max: in_texels(window.max) },
            None => Rect { min: origin, max: origin + whole },
        };
        let page_scale = frame.source_size.as_vec2() / frame.size;
        Self { window, visible: window.intersect(kept), scale: whole / frame.size, page_scale }
    }

    /// Where the visible part lies, as shares of the window, y down. `None` if there is none.
    pub fn shares(&self, flip: BVec2) -> Option<Rect> {
        let size = self.visible.size() / self.window.size();
        let corner = (self.visible.min - self.window.min) / self.window.size();
        let min = Vec2::select(flip, 1.0 - corner - size, corner);
        let is_visible = !self.visible.is_empty() && size.recip().is_finite();
        is_visible.then_some(Rect { min, max: min + size })
    }

    /// The mode with which Bevy draws these texels as it would draw art at its logical size with `mode`.
    pub fn convert(&self, mode: SpriteImageMode) -> SpriteImageMode {
        let convert_tiles = |mode| match mode {
            SliceScaleMode::Tile { stretch_value } => {
                SliceScaleMode::Tile { stretch_value: stretch_value / self.scale.x }
            }
            SliceScaleMode::Stretch => mode,
        };
        match mode {
            SpriteImageMode::Tiled { tile_x, tile_y, stretch_value } => {
                SpriteImageMode::Tiled { tile_x, tile_y, stretch_value: stretch_value / self.scale.x }
            }
            SpriteImageMode::Sliced(slicer) => SpriteImageMode::Sliced(TextureSlicer {
                border: self.convert_edges(self.edges_of(&slicer)),
                center_scale_mode: convert_tiles(slicer.center_scale_mode),
                sides_scale_mode: convert_tiles(slicer.sides_scale_mode),
                max_corner_scale: slicer.max_corner_scale / self.scale.x,
            }),
            other => other,
        }
    }

    /// At a lower resolution an edge may end within a texel. That then goes to the edge, or it would stretch into a band.
    fn edges_of(&self, slicer: &TextureSlicer) -> BorderRect {
        let is_stretched = [slicer.center_scale_mode, slicer.sides_scale_mode] == [SliceScaleMode::Stretch; 2];
        if !is_stretched || self.page_scale.max_element() >= 1.0 {
            return slicer.border;
        }
        let widen = |inset: Vec2| (inset * self.page_scale - 0.05).ceil() / self.page_scale;
        BorderRect { min_inset: widen(slicer.border.min_inset), max_inset: widen(slicer.border.max_inset) }
    }

    fn convert_edges(&self, BorderRect { min_inset, max_inset }: BorderRect) -> BorderRect {
        // Bevy refuses edges that leave no centre.
        let room = (self.visible.size() - 0.01).max(Vec2::ZERO);
        let scale = self.scale.min(room / (min_inset + max_inset).max(Vec2::splat(f32::EPSILON)));
        BorderRect { min_inset: min_inset * scale, max_inset: max_inset * scale }
    }
}
