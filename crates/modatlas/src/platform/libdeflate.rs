//! The form of `codec.rs` that uses the C library which is fastest at inflating.

use libdeflater::Decompressor;

/// Near the end of either buffer, libdeflate copies a byte at a time. The last few bytes of a
/// sprite's stream stand for all its empty rows, so both buffers get this much to spare.
pub(crate) const SLACK: usize = 320;

/// Unpacks whole deflate streams.
#[derive(Default)]
pub(crate) struct Inflater(Decompressor);

impl Inflater {
    /// Returns how much of `output` it filled. `None` if the stream is damaged or doesn't fit.
    pub fn inflate_zlib(&mut self, stream: &[u8], output: &mut [u8]) -> Option<usize> {
        self.0.zlib_decompress(stream, output).ok()
    }

    /// The same, and faster, for a stream that has been gathered from a PNG.
    pub async fn inflate_png(&mut self, stream: &mut Vec<u8>, output: &mut [u8]) -> Option<usize> {
        // Only the checksum tells a stream that is cut short from one that goes on in these zeros.
        stream.resize(stream.len() + SLACK, 0);
        self.inflate_zlib(stream, output)
    }
}

pub(crate) fn crc32(bytes: &[u8]) -> u32 {
    libdeflater::crc32(bytes)
}
