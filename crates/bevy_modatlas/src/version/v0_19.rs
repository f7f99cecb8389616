//! Bevy 0.19.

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
pub(crate) const KEEPS_EXTRACTED_NODES: bool = false;

/// For an observer that is given its component by id.
pub(crate) type Removal = bevy::prelude::Remove;

#[cfg(feature = "menu")]
pub(crate) fn button() -> impl bevy::prelude::Bundle {
    bevy::prelude::Button
}

/// `None` until the font has loaded.
#[cfg(feature = "menu")]
pub(crate) fn font_family<'a>(
    font: &'a bevy::text::TextFont,
    fonts: &'a bevy::asset::Assets<bevy::text::Font>,
) -> Option<parley::FontFamily<'a>> {
    bevy::text::resolve_font_source(font, fonts).ok()
}
