//! Inflating and checksums, by the C library that is fastest at them.

use std::cell::RefCell;

use libdeflater::Decompressor;

/// The most that a thread keeps of its buffer for the next stream.
const KEPT_STREAM: usize = 1 << 18;

/// Unpacks whole deflate streams.
#[derive(Default)]
pub(crate) struct Inflater(Decompressor);

impl Inflater {
    /// Lends this thread's inflater, and an empty buffer in which to gather a stream.
    pub fn with<T>(work: impl FnOnce(&mut Self, &mut Vec<u8>) -> T) -> T {
        thread_local!(static TOOLS: RefCell<(Inflater, Vec<u8>)> = RefCell::default());
        TOOLS.with_borrow_mut(|(inflater, stream)| {
            let result = work(inflater, stream);
            stream.clear();
            stream.shrink_to(KEPT_STREAM);
            result
        })
    }

    /// Returns how much of `output` it filled. `None` if the stream is damaged or doesn't fit.
    pub fn inflate_zlib(&mut self, stream: &[u8], output: &mut [u8]) -> Option<usize> {
        self.0.zlib_decompress(stream, output).ok()
    }
}

pub(crate) fn crc32(bytes: &[u8]) -> u32 {
    libdeflater::crc32(bytes)
}
