//! Bevy 0.19.

#[cfg(feature = "render")]
pub(crate) mod render;

/// Whether a UI node is extracted only when it has changed.
#[cfg(feature = "ui")]
pub(crate) const KEEPS_EXTRACTED_NODES: bool = false;

/// For an observer that is given its component by id.
pub(crate) type Removal = bevy::prelude::Remove;

#[cfg(feature = "menu")]
pub(crate) fn button() -> impl bevy::prelude::Bundle {
    bevy::prelude::Button
}
