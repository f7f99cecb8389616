//! A page can't read the machine's fonts.

use std::sync::Arc;

pub(crate) type FontFile = Arc<dyn AsRef<[u8]> + Send + Sync>;

pub(crate) fn find(_letters: Vec<char>) -> Vec<(usize, FontFile)> {
    Vec::new()
}
