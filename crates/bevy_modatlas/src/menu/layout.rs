//! Fitting the menu to the screen.

use bevy::prelude::*;

use super::style::ModMenuStyle;

/// A lower or a narrower screen counts as a phone's. These are the device's logical pixels, whatever the game's `UiScale`.
const SMALLEST_DESKTOP: Vec2 = vec2(NARROWEST_FOR_TWO_PANES, 480.0);
const NARROWEST_FOR_TWO_PANES: f32 = 640.0;
const SMALLEST_FONT_ON_A_PHONE: f32 = 16.0;
/// The least side of what a finger must hit.
pub(super) const FINGER: f32 = 44.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layout {
    /// It then fills the screen, with large controls and whole names.
    pub is_phone: bool,
    /// It then shows either the list or the details.
    pub has_one_pane: bool,
    /// The UI's pixels for each of the menu's. On a phone it undoes the `UiScale`.
    pub unit: f32,
}

impl Layout {
    pub const DESKTOP: Self = Self { is_phone: false, has_one_pane: false, unit: 1.0 };

    pub fn on(screen: Vec2, ui_scale: f32) -> Self {
        if screen.cmpge(SMALLEST_DESKTOP).all() {
            return Self::DESKTOP;
        }
        Self { is_phone: true, has_one_pane: screen.x < NARROWEST_FOR_TWO_PANES, unit: ui_scale.max(0.1).recip() }
    }

    pub fn font_size(self, style: &ModMenuStyle) -> f32 {
        if self.is_phone { style.font_size.max(SMALLEST_FONT_ON_A_PHONE) } else { style.font_size }
    }
}
