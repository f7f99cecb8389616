//! A faster way for the PNGs that most sprites are: up to 8 bits a sample, not interlaced, not animated.
//!
//! It inflates the whole image in one call, into the memory that the pixels end up in. It reports no
//! errors: whatever is unusual or wrong is left to the `png` crate.
//!
//! On Wesnoth's sprites it takes a third less time than that crate with libdeflate, and a sixth less without.

mod chunks;
mod filters;
mod samples;
#[cfg(test)]
mod tests;
mod wave;

use self::samples::Samples;
use crate::common::size::Size;
use crate::pixels::Pixmap;
use crate::platform::codec::{Inflater, SLACK};
use crate::platform::pace::{pause_at, pause_before, strides};

/// What is reused from one file to the next.
#[derive(Default)]
pub(crate) struct PngTools {
    inflater: Inflater,
    stream: Vec<u8>,
}

/// How many texels beyond its own an image needs room for, or else it is moved.
pub(crate) fn spare_texels([_, height]: Size) -> usize {
    (height as usize + SLACK).div_ceil(4)
}

/// Decodes into `image`, whose size is the file's. After `None` its texels are arbitrary.
pub(super) async fn decode(file: &[u8], image: &mut Pixmap, tools: &mut PngTools) -> Option<()> {
    const KEPT_STREAM: usize = 1 << 18;
    let (length, PngTools { inflater, stream }) = (image.texels.len(), tools);
    pause_before(file.len() as u64).await;
    let decoded = async {
        // A decode that was dropped at a pause has left its bytes here.
        stream.clear();
        stream.reserve_exact(file.len() + SLACK);
        let chunks = chunks::read(file, image.size(), stream)?;
        let samples = Samples::of(&chunks)?;
        let row_length = usize::try_from((u64::from(image.width()) * samples.bits()).div_ceil(8)).ok()?;
        let filtered_length = (row_length + 1).checked_mul(image.height() as usize)?;
        // Deflate packs at most about 1,000 to 1, so a file that lies gets no memory here.
        if length == 0 || filtered_length / 1100 > stream.len() {
            return None;
        }
        // Rows that are to grow lie at the end, so that none is overwritten before it is read.
        let start = (length * 4).saturating_sub(filtered_length);
        let room = (start + filtered_length + SLACK).div_ceil(4);
        image.texels.reserve_exact(room - length);
        image.texels.resize(room, 0);
        let filtered = &mut bytemuck::cast_slice_mut(&mut image.texels)[start..];
        (inflater.inflate_png(stream, filtered).await? == filtered_length).then_some(())?;
        unfilter_and_expand(image, start, row_length, &samples).await
    }
    .await;
    stream.clear();
    stream.shrink_to(KEPT_STREAM);
    image.texels.truncate(length);
    decoded
}

/// A row with so many bytes for each pixel: gray, gray and alpha, or RGB.
pub(super) fn expand(row: &[u8], bytes: usize, texels: &mut [u32]) {
    let samples = match bytes {
        1 => Samples::Gray { key: None },
        2 => Samples::GrayAlpha,
        _ => Samples::Rgb { key: None },
    };
    samples.expand(row, texels);
}

/// Turns the rows that lie from byte `start` of the image's memory, each after its filter's number, into texels.
async fn unfilter_and_expand(image: &mut Pixmap, start: usize, row_length: usize, samples: &Samples) -> Option<()> {
    type AtOnce = fn(&mut [u8], &[u8]) -> bool;
    type Alone = fn(u8, &mut [u8], &[u8]) -> Option<()>;
    let (undo_at_once, undo): (AtOnce, Alone) = match samples.bits() {
        32 => (wave::undo::<4>, filters::undo::<4>),
        24 => (wave::undo::<3>, filters::undo::<3>),
        16 => (|_, _| false, filters::undo::<2>),
        _ => (|_, _| false, filters::undo::<1>),
    };
    let (stride, height, mut above) = (row_length + 1, image.height() as usize, vec![0; row_length]);
    for rows in strides(image.size()) {
        pause_at(&rows).await;
        for top in (rows.start as usize..rows.end as usize).step_by(wave::ROWS) {
            let end = height.min(top + wave::ROWS);
            let rows = &mut bytemuck::cast_slice_mut(&mut image.texels)[start + top * stride..start + end * stride];
            if !undo_at_once(rows, &above) {
                let mut last = &above[..];
                for (&mut filter, row) in rows.chunks_exact_mut(stride).filter_map(<[u8]>::split_first_mut) {
                    undo(filter, row, last)?;
                    last = row;
                }
            }
            for y in top..end {
                let row = start + y * stride + 1..start + (y + 1) * stride;
                // A row may lie where its own texels go.
                if y + 1 == end || !matches!(samples, Samples::Rgba) {
                    above.copy_from_slice(&image.as_bytes()[row.clone()]);
                }
                match samples {
                    Samples::Rgba => {
                        bytemuck::cast_slice_mut::<_, u8>(&mut image.texels).copy_within(row, y * row_length)
                    }
                    _ => samples.expand(&above, image.row_mut(y as u32))?,
                }
            }
        }
    }
    Some(())
}
