//! Sharing a large buffer.

use std::ops::Range;
use std::sync::Arc;

use super::mapping::Mapped;

/// A range of mapped memory, which returns to the system when no range of it is left.
#[derive(Clone)]
pub(crate) struct SharedBytes {
    slab: Arc<Mapped>,
    bytes: Range<usize>,
}

impl SharedBytes {
    pub fn new(slab: &Arc<Mapped>, bytes: Range<usize>) -> Self {
        Self { slab: slab.clone(), bytes }
    }

    /// `bytes`, and zeros up to a whole word.
    pub fn padded(bytes: &[u8]) -> Self {
        let mut slab = Mapped::new(bytes.len().max(1).next_multiple_of(4));
        slab[..bytes.len()].copy_from_slice(bytes);
        Self { bytes: 0..slab.len(), slab: Arc::new(slab) }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.slab[self.bytes.clone()]
    }
}
