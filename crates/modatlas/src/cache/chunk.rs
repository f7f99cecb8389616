//! A large record, which is read only when it is needed.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use super::entry::{Entry, Place, checksum};
use crate::platform::memory::Piece;

/// A whole number of words.
pub(crate) enum Chunk {
    New(Piece),
    Cached(Arc<Entry>, Place),
}

impl Chunk {
    /// `None` if it is damaged. The shelf then no longer offers anything of its entry.
    pub fn words(&self) -> Option<Cow<'_, [u32]>> {
        match self {
            Self::New(piece) => Some(bytemuck::cast_slice(piece.bytes()).into()),
            Self::Cached(entry, place) => {
                let mut words = vec![0; place.length as usize / 4];
                entry.read_checked(*place, bytemuck::cast_slice_mut(&mut words)).then_some(words.into())
            }
        }
    }

    pub(super) fn length_and_hash(&self) -> (usize, u64) {
        match self {
            Self::New(piece) => (piece.bytes().len(), checksum(piece.bytes())),
            Self::Cached(_, place) => (place.length as usize, place.hash),
        }
    }

    /// Damage is copied too, and shows when the copy is checked.
    pub(super) fn copy_to(&self, writer: &mut impl Write) -> io::Result<()> {
        match self {
            Self::New(piece) => writer.write_all(piece.bytes()),
            Self::Cached(entry, place) => {
                let mut bytes = vec![0; place.length as usize];
                entry.read(*place, &mut bytes)?;
                writer.write_all(&bytes)
            }
        }
    }
}
