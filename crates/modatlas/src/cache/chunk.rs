//! One band of a page, as it lies in the cache.

use xxhash_rust::xxh3::xxh3_64;

use crate::platform::codec;

/// One band, compressed.
pub(crate) struct Chunk {
    pub(super) bytes: Vec<u8>,
    hash: u64,
}

/// A chunk's length and hash.
pub(crate) type ChunkHeader = (usize, u64);

impl Chunk {
    pub fn new(band: &[u8]) -> Self {
        let bytes = codec::compress(band);
        Self { hash: xxh3_64(&bytes), bytes }
    }

    pub fn header(&self) -> ChunkHeader {
        (self.bytes.len(), self.hash)
    }

    /// `None` unless `bytes` have this hash, and fill the band.
    pub fn unpack(bytes: &[u8], hash: u64, band: &mut [u8]) -> Option<()> {
        if xxh3_64(bytes) == hash { codec::decompress(bytes, band) } else { None }
    }
}
