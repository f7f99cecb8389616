//! Bevy 0.19.

#[cfg(feature = "render")]
pub(crate) mod render;

/// For an observer that is given its component by id.
pub(crate) type Removal = bevy::prelude::Remove;

#[cfg(feature = "menu")]
pub(crate) fn button() -> impl bevy::prelude::Bundle {
    bevy::prelude::Button
}
