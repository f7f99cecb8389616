//! How much memory a page can have.

/// A browser doesn't tell. Of at most 4 GiB, this leaves room for the downloads, the installed mods, the atlas in use
/// and the game, and for the gaps of a heap that never shrinks.
pub(crate) fn for_a_build() -> u64 {
    1280 << 20
}
