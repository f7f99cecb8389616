//! The menu's look.

use bevy::prelude::*;
use bevy::text::FontSource;

/// The mod menu's colours, font and sizes. An open menu follows a change. Lengths are in logical pixels.
///
/// On a phone the menu fills the screen, and its text has at least 16 pixels.
#[derive(Resource, Clone, Debug)]
#[non_exhaustive]
pub struct ModMenuStyle {
    /// Letters that it lacks are shown as in any [`ReadableText`](crate::ReadableText).
    pub font: FontSource,
    /// Of ordinary text. Titles and small print are scaled from it.
    pub font_size: f32,
    /// Of the panel, which never exceeds the window.
    pub width: Val,
    /// Likewise.
    pub height: Val,
    /// Of one mod in the list.
    pub row_height: f32,
    /// Of rows and buttons. The panel's is twice this.
    pub corner_radius: f32,
    /// The menu's `GlobalZIndex`.
    pub z_index: i32,
    /// Laid over the game.
    pub backdrop: Color,
    /// Behind everything in the menu.
    pub panel: Color,
    /// Behind a row, and behind the details.
    pub card: Color,
    /// Of buttons, and of the selected row.
    pub control: Color,
    /// Of what is under the pointer.
    pub hovered: Color,
    /// Of ordinary text.
    pub text: Color,
    /// Of text that matters less.
    pub dim: Color,
    /// Of the keyboard's focus, and of warnings.
    pub accent: Color,
    /// Of what is on, or has worked.
    pub good: Color,
    /// Of errors.
    pub bad: Color,
}

impl Default for ModMenuStyle {
    fn default() -> Self {
        Self {
            font: default(),
            font_size: 14.0,
            width: px(980),
            height: px(640),
            row_height: 52.0,
            corner_radius: 6.0,
            z_index: 100,
            backdrop: Color::srgba(0.0, 0.0, 0.0, 0.6),
            panel: Color::srgb_u8(0x17, 0x20, 0x33),
            card: Color::srgb_u8(0x22, 0x2e, 0x47),
            control: Color::srgb_u8(0x35, 0x48, 0x6b),
            hovered: Color::srgb_u8(0x42, 0x59, 0x84),
            text: Color::srgb_u8(0xf2, 0xf4, 0xf8),
            dim: Color::srgb_u8(0xa4, 0xb1, 0xc8),
            accent: Color::srgb_u8(0xff, 0xd0, 0x60),
            good: Color::srgb_u8(0x7f, 0xdd, 0x9a),
            bad: Color::srgb_u8(0xff, 0x8f, 0x85),
        }
    }
}

/// Which of the style's colours a text has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tone {
    Plain,
    Dim,
    Warning,
    Good,
    Bad,
}

impl ModMenuStyle {
    pub(super) fn color(&self, tone: Tone) -> Color {
        match tone {
            Tone::Plain => self.text,
            Tone::Dim => self.dim,
            Tone::Warning => self.accent,
            Tone::Good => self.good,
            Tone::Bad => self.bad,
        }
    }
}
