//! Inflating and checksums, with no C.

pub(crate) use crc32fast::hash as crc32;

/// Unpacks whole deflate streams.
pub(crate) struct Inflater;

impl Inflater {
    /// Lends an inflater, and an empty buffer in which to gather a stream.
    pub fn with<T>(work: impl FnOnce(&mut Self, &mut Vec<u8>) -> T) -> T {
        work(&mut Self, &mut Vec::new())
    }

    /// Returns how much of `output` it filled. `None` if the stream is damaged or doesn't fit.
    pub fn inflate_zlib(&mut self, stream: &[u8], output: &mut [u8]) -> Option<usize> {
        let mut inflater = fdeflate::Decompressor::new();
        let (_, filled) = inflater.read(stream, output, 0, true).ok()?;
        inflater.is_done().then_some(filled)
    }
}
