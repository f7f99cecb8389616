//! What changes one entity's look, with no copy of its frames.

use bevy::prelude::*;

/// Effects on a `Sprite`, an [`AtlasSprite`](crate::AtlasSprite), a `Text2d`, or a node's image or text. They break no batch.
///
/// They apply in this order: team, the sprite's own colour, its material, greyscale, flash, outline. A node's own colour
/// comes last.
///
/// They need [`batching`](crate::ModAtlasSettings::batching). Their shader is compiled while the game loads, and until it
/// is ready all is drawn without them.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_modatlas::{AtlasSprite, SpriteEffects};
///
/// let selected = SpriteEffects::team(Color::srgb(0.9, 0.1, 0.1)).with_outline(Color::WHITE, 1.0);
/// World::new().spawn((AtlasSprite::new("units/knight"), selected));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::draw::effects"]
#[non_exhaustive]
pub struct SpriteEffects {
    /// The colour of the part that its definition's `team` names. It needs an `AtlasSprite` or an `AtlasNode`.
    ///
    /// It looks as the edit `TeamColor` would. In smaller mip levels it is close to that, but not equal.
    pub team: Option<Color>,
    /// Its colours move towards this one, as far as this one is opaque.
    pub flash: Color,
    /// From 0, which changes nothing, to 1, which keeps only the brightness.
    pub grayscale: f32,
    /// Of the rim behind what is at least half opaque.
    pub outline_color: Color,
    /// In the units of the sprite's size, or in the UI's pixels. It is at most 32 logical units of the art. 0 draws none,
    /// and neither do text, nine-slices and tiles.
    ///
    /// An outline is ragged past 8 texels. It shows through what is translucent, and it isn't picked.
    pub outline_width: f32,
    /// Adds its light to what is behind it. Where nothing is behind it in a bake, it becomes as
    /// opaque as it is bright.
    pub additive: bool,
}

impl Default for SpriteEffects {
    fn default() -> Self {
        Self {
            team: None,
            flash: Color::NONE,
            grayscale: 0.0,
            outline_color: Color::WHITE,
            outline_width: 0.0,
            additive: false,
        }
    }
}

impl SpriteEffects {
    /// Only a [`team`](Self#structfield.team) colour.
    pub fn team(color: impl Into<Color>) -> Self {
        Self { team: Some(color.into()), ..default() }
    }

    /// Sets [`flash`](Self::flash), with an `amount` from 0 to 1 as its alpha.
    pub fn with_flash(self, color: impl Into<Color>, amount: f32) -> Self {
        Self { flash: color.into().with_alpha(amount), ..self }
    }

    /// Sets [`grayscale`](Self::grayscale).
    pub fn with_grayscale(self, grayscale: f32) -> Self {
        Self { grayscale, ..self }
    }

    /// Sets [`outline_color`](Self::outline_color) and [`outline_width`](Self::outline_width).
    pub fn with_outline(self, color: impl Into<Color>, width: f32) -> Self {
        Self { outline_color: color.into(), outline_width: width, ..self }
    }

    /// Sets [`additive`](Self::additive).
    pub fn with_additive(self, additive: bool) -> Self {
        Self { additive, ..self }
    }
}
