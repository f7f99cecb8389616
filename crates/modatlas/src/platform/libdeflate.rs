//! The form of `codec.rs` that uses the C library which is fastest at inflating.

use std::cell::RefCell;

use libdeflater::Decompressor;

/// Near the end of either buffer, libdeflate copies a byte at a time. The last few bytes of a
/// sprite's stream stand for all its empty rows, so both buffers get this much to spare.
pub(crate) const SLACK: usize = 320;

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

    /// The same, and faster, for a stream that has been gathered from a PNG.
    pub fn inflate_png(&mut self, stream: &mut Vec<u8>, output: &mut [u8]) -> Option<usize> {
        // Only the checksum tells a stream that is cut short from one that goes on in these zeros.
        stream.resize(stream.len() + SLACK, 0);
        self.inflate_zlib(stream, output)
    }
}

pub(crate) fn crc32(bytes: &[u8]) -> u32 {
    libdeflater::crc32(bytes)
}
