//! A large record, which is read only when it is needed.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use super::cache_file::{CacheFile, ChunkPlace, checksum};
use crate::platform::memory::SharedBytes;

/// A whole number of words.
pub(crate) enum Chunk {
    New(SharedBytes),
    Cached(Arc<CacheFile>, ChunkPlace),
}

impl Chunk {
    /// `None` if it is damaged. The shelf then no longer offers anything of its file.
    pub fn words(&self) -> Option<Cow<'_, [u32]>> {
        match self {
            Self::New(shared) => Some(bytemuck::cast_slice(shared.bytes()).into()),
            Self::Cached(cache_file, place) => {
                let mut words = vec![0; place.length as usize / 4];
                cache_file.read_checked(*place, bytemuck::cast_slice_mut(&mut words)).then_some(words.into())
            }
        }
    }

    pub(super) fn length_and_hash(&self) -> (usize, u64) {
        match self {
            Self::New(shared) => (shared.bytes().len(), checksum(shared.bytes())),
            Self::Cached(_, place) => (place.length as usize, place.hash),
        }
    }

    /// Damage is copied too, and shows when the copy is checked.
    pub(super) fn copy_to(&self, writer: &mut impl Write) -> io::Result<()> {
        match self {
            Self::New(shared) => writer.write_all(shared.bytes()),
            Self::Cached(cache_file, place) => {
                let mut bytes = vec![0; place.length as usize];
                cache_file.read(*place, &mut bytes)?;
                writer.write_all(&bytes)
            }
        }
    }
}
