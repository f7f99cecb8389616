//! How much memory a page can have.

/// A browser doesn't tell. Of at most 4 GiB, this leaves room for the downloads, the installed mods, the atlas in use
/// and the game, and for the gaps of a heap that never shrinks.
pub(crate) fn for_a_build() -> u64 {
    1280 << 20
}

/// The same program runs on phones and desktops.
pub const IS_PHONE: bool = false;

/// A browser doesn't tell.
pub fn machine_memory() -> Option<u64> {
    None
}
