//! Inflating and checksums, with no C: for the browser, and without the `libdeflate` feature.

use std::cell::RefCell;

pub(crate) use crc32fast::hash as crc32;
use flate2::{Decompress, FlushDecompress, Status};

/// The room that an inflater wants at the end of its output.
pub(crate) const SLACK: usize = 320;

/// Unpacks whole deflate streams.
pub(crate) struct Inflater(Decompress);

impl Inflater {
    /// Lends the inflater, and an empty buffer in which to gather a stream.
    pub fn with<T>(work: impl FnOnce(&mut Self, &mut Vec<u8>) -> T) -> T {
        thread_local!(static INFLATER: RefCell<Inflater> = Inflater(Decompress::new(false)).into());
        INFLATER.with_borrow_mut(|inflater| work(inflater, &mut Vec::new()))
    }

    /// Returns how much of `output` it filled. `None` if the stream is damaged or doesn't fit.
    pub fn inflate_zlib(&mut self, stream: &[u8], output: &mut [u8]) -> Option<usize> {
        self.inflate(stream, true, output)
    }

    /// The same without the Adler sum, which would add half again. The `png` crate ignores it too.
    pub fn inflate_png(&mut self, stream: &[u8], output: &mut [u8]) -> Option<usize> {
        let (&header, rest) = stream.split_first_chunk()?;
        let (header, deflated) = (u16::from_be_bytes(header), rest.split_last_chunk::<4>()?.0);
        // Deflate, with a window of at most 32 KiB and no dictionary.
        (header & 0x8f20 == 0x0800 && header.is_multiple_of(31)).then_some(())?;
        self.inflate(deflated, false, output)
    }

    fn inflate(&mut self, stream: &[u8], is_wrapped: bool, output: &mut [u8]) -> Option<usize> {
        self.0.reset(is_wrapped);
        let status = self.0.decompress(stream, output, FlushDecompress::Finish).ok()?;
        (status == Status::StreamEnd).then_some(self.0.total_out() as usize)
    }
}
