//! A browser's way to hand over files. Elsewhere they have paths, and Bevy tells of drops.

use std::io;

use modatlas::Source;

pub(crate) fn open_chooser() {}

pub(crate) fn configure(_accepts_drops: bool, _largest: u64) {}

pub(crate) fn is_hovering() -> bool {
    false
}

pub(crate) fn take() -> Vec<io::Result<Source>> {
    Vec::new()
}
