//! Compression, by the C libraries that are fastest at it.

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
    pub fn inflate(&mut self, stream: &[u8], output: &mut [u8]) -> Option<usize> {
        self.0.deflate_decompress(stream, output).ok()
    }

    /// The same for a stream with zlib's header and checksum.
    pub fn inflate_zlib(&mut self, stream: &[u8], output: &mut [u8]) -> Option<usize> {
        self.0.zlib_decompress(stream, output).ok()
    }
}

/// One LZ4 block, of at most a few MiB.
pub(crate) fn compress(bytes: &[u8]) -> Vec<u8> {
    thread_local!(static SCRATCH: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.resize(scratch.len().max(lz4::block::compress_bound(bytes.len()).expect("a block is small")), 0);
        let length = lz4::block::compress_to_buffer(bytes, None, false, scratch)
            .expect("the buffer has the most that it can need");
        scratch[..length].to_vec()
    })
}

/// `None` unless the block fills `output` exactly.
pub(crate) fn decompress(block: &[u8], output: &mut [u8]) -> Option<()> {
    let length = output.len();
    (lz4::block::decompress_to_buffer(block, Some(length as i32), output).ok()? == length).then_some(())
}

pub(crate) fn crc32(bytes: &[u8]) -> u32 {
    libdeflater::crc32(bytes)
}
