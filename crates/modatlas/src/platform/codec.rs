//! Inflating and checksums, with no C: for the browser, and without the `libdeflate` feature.

pub(crate) use crc32fast::hash as crc32;
use flate2::{Decompress, FlushDecompress, Status};

use super::pace::{block_on, pause};

/// The room that an inflater wants at the end of its output.
pub(crate) const SLACK: usize = 320;

/// Unpacks whole deflate streams.
pub(crate) struct Inflater(Decompress);

impl Default for Inflater {
    fn default() -> Self {
        Self(Decompress::new(false))
    }
}

impl Inflater {
    /// Returns how much of `output` it filled. `None` if the stream is damaged or doesn't fit.
    pub fn inflate_zlib(&mut self, stream: &[u8], output: &mut [u8]) -> Option<usize> {
        block_on(self.inflate(stream, true, output))
    }

    /// The same without the Adler sum, which would add half again. The `png` crate ignores it too.
    pub async fn inflate_png(&mut self, stream: &[u8], output: &mut [u8]) -> Option<usize> {
        let (&header, rest) = stream.split_first_chunk()?;
        let (header, deflated) = (u16::from_be_bytes(header), rest.split_last_chunk::<4>()?.0);
        // Deflate, with a window of at most 32 KiB and no dictionary.
        (header & 0x8f20 == 0x0800 && header.is_multiple_of(31)).then_some(())?;
        self.inflate(deflated, false, output).await
    }

    async fn inflate(&mut self, stream: &[u8], is_wrapped: bool, output: &mut [u8]) -> Option<usize> {
        /// Between two pauses.
        const STRIDE: usize = 512 << 10;
        self.0.reset(is_wrapped);
        let status = loop {
            let (read, start) = (self.0.total_in() as usize, self.0.total_out() as usize);
            let (end, is_last) = (output.len().min(start + STRIDE), output.len() - start <= STRIDE);
            let flush = if is_last { FlushDecompress::Finish } else { FlushDecompress::None };
            let status = self.0.decompress(&stream[read..], &mut output[start..end], flush).ok()?;
            if is_last || status != Status::Ok || self.0.total_out() < end as u64 {
                break status;
            }
            pause().await;
        };
        (status == Status::StreamEnd).then_some(self.0.total_out() as usize)
    }
}
