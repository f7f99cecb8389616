//! Drawing a part of a frame: the game's `Sprite::rect`, or as much of a tile as its box holds.
//!
//! Bevy doesn't know of trimming, so it is given another `rect`. The game's own is put back once the frame
//! has been drawn and picked, before the game's systems run.

use bevy::prelude::*;
use bevy::sprite::Anchor;

use crate::atlas::handles::FrameHandles;

/// Marks a sprite that may be cropped, so that others cost nothing.
#[derive(Component, Clone, Default)]
pub(super) struct Crop(Option<Replaced>);

#[derive(Clone)]
struct Replaced {
    asked: Option<Rect>,
    written: Rect,
    texture_atlas: Option<TextureAtlas>,
}

impl Crop {
    /// The game's `rect`, whether or not it has been put back.
    #[cfg(feature = "picking")]
    pub fn asked(&self, sprite: &Sprite) -> Option<Rect> {
        self.0.as_ref().map_or(sprite.rect, |replaced| replaced.asked)
    }

    pub fn restore(&mut self, sprite: &mut Sprite) {
        let Some(Replaced { asked, written, texture_atlas }) = self.0.take() else { return };
        sprite.texture_atlas = sprite.texture_atlas.take().or(texture_atlas);
        if sprite.rect == Some(written) {
            sprite.rect = asked;
        }
    }

    /// Draws these texels of the page. Bevy's slices heed `rect` only where there is no atlas.
    fn show(&mut self, sprite: &mut Sprite, written: Rect) {
        self.restore(sprite);
        self.0 =
            Some(Replaced { asked: sprite.rect.replace(written), written, texture_atlas: sprite.texture_atlas.take() });
    }
}

pub(super) fn restore_rects(mut sprites: Query<(&mut Crop, &mut Sprite)>) {
    sprites.iter_mut().for_each(|(mut crop, mut sprite)| crop.restore(sprite.bypass_change_detection()));
}

/// Puts what is visible of the game's `rect` in its place within `bounds`, and returns the quad's anchor.
pub(super) fn crop(state: &mut Crop, sprite: &mut Sprite, frame: &FrameHandles, bounds: Rect) -> Anchor {
    let (whole, offset) = (frame.source_size.as_vec2(), frame.offset.as_vec2());
    let in_texels = |rect: Rect| Rect { min: rect.min * whole / frame.size, max: rect.max * whole / frame.size };
    let window = sprite.rect.map_or(Rect { min: Vec2::ZERO, max: whole }, in_texels);
    let visible = window.intersect(Rect { min: offset, max: offset + frame.rect.size().as_vec2() });
    let size = bounds.size() * visible.size() / window.size();
    if visible.is_empty() || !size.recip().is_finite() || !size.is_finite() {
        sprite.custom_size = Some(Vec2::ZERO);
        return Anchor::CENTER;
    }
    if sprite.rect.is_some() {
        let to_page = frame.rect.min.as_vec2() - offset;
        state.show(sprite, Rect { min: visible.min + to_page, max: visible.max + to_page });
    }
    let direction = Vec2::select(BVec2::new(sprite.flip_x, !sprite.flip_y), Vec2::NEG_ONE, Vec2::ONE);
    let center = bounds.center() + direction * bounds.size() * (visible.center() - window.center()) / window.size();
    sprite.custom_size = Some(size);
    Anchor(-center / size)
}

/// Bevy would squash a tile that is larger than its box.
pub(super) fn cut_large_tiles(mut sprites: Query<(&mut Crop, &mut Sprite)>, layouts: Res<Assets<TextureAtlasLayout>>) {
    for (mut crop, mut sprite) in &mut sprites {
        let SpriteImageMode::Tiled { tile_x, tile_y, stretch_value } = sprite.image_mode else { continue };
        let Some((texels, size)) = shown_texels(&sprite, &layouts).zip(sprite.custom_size) else { continue };
        let room = Vec2::select(BVec2::new(tile_x, tile_y), size / stretch_value, Vec2::INFINITY);
        if room.cmplt(texels.size()).any() && room.min_element() > 0.0 {
            crop.show(sprite.bypass_change_detection(), Rect { max: texels.max.min(texels.min + room), ..texels });
        }
    }
}

/// What Bevy's slices are cut from.
pub(super) fn shown_texels(sprite: &Sprite, layouts: &Assets<TextureAtlasLayout>) -> Option<Rect> {
    sprite.texture_atlas.as_ref().map_or(sprite.rect, |atlas| Some(atlas.texture_rect(layouts)?.as_rect()))
}
