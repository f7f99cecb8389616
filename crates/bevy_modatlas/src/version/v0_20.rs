//! Bevy 0.20.

#[cfg(feature = "render")]
mod materials;
#[cfg(feature = "render")]
pub(crate) mod render;
#[cfg(feature = "render")]
mod slices;
#[cfg(feature = "render")]
mod takeover;
#[cfg(feature = "ui_render")]
pub(crate) mod ui;

/// Whether a UI node is extracted only when it has changed.
#[cfg(feature = "ui")]
pub(crate) const KEEPS_EXTRACTED_NODES: bool = true;

/// For an observer that is given its component by id.
pub(crate) type Removal = bevy::ecs::lifecycle::RemoveEvent;

/// `bevy_ui_widgets` has the `Button` now, which a game need not have.
#[cfg(feature = "menu")]
#[expect(deprecated, reason = "what replaces `Interaction` needs picking")]
pub(crate) fn button() -> impl bevy::prelude::Bundle {
    (bevy::ui::Interaction::None, bevy::ui::FocusPolicy::Block)
}

/// `None` until the font has loaded.
#[cfg(feature = "menu")]
pub(crate) fn font_family<'a>(
    font: &'a bevy::text::TextFont,
    fonts: &'a bevy::asset::Assets<bevy::text::Font>,
) -> Option<parley::FontFamily<'a>> {
    font.font.resolve_font_family(fonts).ok()
}
