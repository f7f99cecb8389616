//! A large record, which is read only when it is needed.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use super::cache_file::{CacheFile, ChunkPlace, checksum};
use crate::platform::memory::SharedBytes;

/// A whole number of words.
pub(crate) enum Chunk {
    New(SharedBytes),
    Cached(Arc<CacheFile>, ChunkPlace),
}

impl Chunk {
    /// `None` if it is damaged. The shelf then no longer offers anything of its file. `buffer` is for one that must be read.
    pub fn words<'a>(&'a self, buffer: &'a mut Vec<u32>) -> Option<&'a [u32]> {
        match self {
            Self::New(shared) => Some(bytemuck::cast_slice(shared.bytes())),
            Self::Cached(cache_file, place) => {
                let length = place.length as usize / 4;
                buffer.resize(buffer.len().max(length), 0);
                let words = &mut buffer[..length];
                cache_file.read_checked(*place, bytemuck::cast_slice_mut(words)).then_some(words)
            }
        }
    }

    /// `None` if the cache has it.
    pub fn new_bytes(&self) -> Option<&[u8]> {
        if let Self::New(shared) = self { Some(shared.bytes()) } else { None }
    }

    pub(super) fn length(&self) -> usize {
        match self {
            Self::New(shared) => shared.bytes().len(),
            Self::Cached(_, place) => place.length as usize,
        }
    }

    /// With its checksum. Damage is copied too, and shows when the copy is checked.
    pub(super) fn to_copy(&self) -> io::Result<(Cow<'_, [u8]>, u64)> {
        match self {
            Self::New(shared) => Ok((shared.bytes().into(), checksum(shared.bytes()))),
            Self::Cached(cache_file, place) => {
                let mut bytes = vec![0; place.length as usize];
                cache_file.read(*place, &mut bytes)?;
                Ok((bytes.into(), place.hash))
            }
        }
    }
}
