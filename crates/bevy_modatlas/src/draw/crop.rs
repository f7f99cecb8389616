//! Drawing a sprite that is cut, sliced or tiled.
//!
//! Bevy knows of neither trimming nor logical units, so it is given another `rect` and `image_mode`. The game's own are
//! put back once the frame has been drawn and picked, before the game's systems run.

use bevy::prelude::*;
use bevy::sprite::Anchor;

use super::loan::Loan;
use super::texels::{Copied, Texels};
use crate::atlas::handles::FrameHandles;

/// Marks a sprite that is cut, sliced or tiled, so that others cost nothing.
#[derive(Component, Clone, Default)]
#[require(Copied)]
pub(super) struct Crop {
    pub rect: Loan<Option<Rect>>,
    pub image_mode: Loan<SpriteImageMode>,
    image: Loan<Handle<Image>>,
    texture_atlas: Loan<Option<TextureAtlas>>,
    /// Bevy keeps an entity's last slices when it goes back to `Auto`, so from then on it gets one whole slice.
    was_sliced: bool,
    /// What Bevy was given for the last frame.
    given: (AssetId<Image>, Option<Rect>, SpriteImageMode, Option<Vec2>),
}

impl Crop {
    pub fn restore(&mut self, sprite: &mut Sprite) {
        self.rect.restore(&mut sprite.rect);
        self.image_mode.restore(&mut sprite.image_mode);
        self.image.restore(&mut sprite.image);
        self.texture_atlas.restore(&mut sprite.texture_atlas);
    }

    /// Whether Bevy was given the sprite as the game has it.
    pub fn is_idle(&self) -> bool {
        matches!(self.given, (_, None, SpriteImageMode::Auto, _))
    }

    /// Puts what is visible of the game's `rect` in its place within `bounds`, and returns the quad's anchor.
    pub fn show(
        &mut self,
        sprite: &mut Sprite,
        frame: &FrameHandles,
        copied: &Copied,
        image_mode: SpriteImageMode,
        bounds: Rect,
    ) -> Anchor {
        let texels = Texels::new(frame, copied, sprite.rect);
        let shares = texels.shares(BVec2::new(sprite.flip_x, !sprite.flip_y)).unwrap_or_default();
        let size = bounds.size() * shares.size();
        if !size.recip().is_finite() || !size.is_finite() {
            self.hide(sprite);
            return Anchor::CENTER;
        }
        if let Some(copy) = &copied.0 {
            self.image.write(&mut sprite.image, copy.image.clone());
        }
        if copied.0.is_some() || sprite.rect.is_some() {
            self.select(sprite, texels.visible);
        }
        self.set_mode(sprite, texels.convert(image_mode));
        sprite.custom_size = Some(size);
        Anchor(-(bounds.min + bounds.size() * shares.center()) / size)
    }

    /// Bevy would log an error for edges that don't fit whatever image the sprite has.
    pub fn hide(&mut self, sprite: &mut Sprite) {
        self.set_mode(sprite, SpriteImageMode::Auto);
        sprite.custom_size = Some(Vec2::ZERO);
    }

    /// Bevy's slices heed `rect` only where there is no atlas.
    fn select(&mut self, sprite: &mut Sprite, texels: Rect) {
        self.rect.write(&mut sprite.rect, Some(texels));
        self.texture_atlas.write(&mut sprite.texture_atlas, None);
    }

    fn set_mode(&mut self, sprite: &mut Sprite, mode: SpriteImageMode) {
        self.was_sliced |= mode.uses_slices();
        let mode = match mode {
            SpriteImageMode::Auto if self.was_sliced => SpriteImageMode::Sliced(default()),
            other => other,
        };
        self.image_mode.write(&mut sprite.image_mode, mode);
    }

    /// Bevy would squash a tile that is larger than its box.
    pub fn cut_large_tile(&mut self, sprite: &mut Sprite, texels: Rect) {
        let SpriteImageMode::Tiled { tile_x, tile_y, stretch_value } = sprite.image_mode else { return };
        let Some(size) = sprite.custom_size else { return };
        let room = Vec2::select(BVec2::new(tile_x, tile_y), size / stretch_value, Vec2::INFINITY);
        if room.cmplt(texels.size()).any() && room.min_element() > 0.0 {
            self.select(sprite, Rect { max: texels.max.min(texels.min + room), ..texels });
        }
    }

    /// Notes what Bevy is given, and says whether that is new.
    pub fn give(&mut self, sprite: &Sprite) -> bool {
        let given = (sprite.image.id(), sprite.rect, sprite.image_mode.clone(), sprite.custom_size);
        let is_new = self.given != given;
        self.given = given;
        is_new
    }
}

pub(super) fn restore_sprites(mut sprites: Query<(&mut Crop, &mut Sprite)>) {
    sprites.iter_mut().for_each(|(mut crop, mut sprite)| crop.restore(sprite.bypass_change_detection()));
}
