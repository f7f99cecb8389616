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

use self::samples::Samples;
use crate::pixels::Pixmap;
use crate::platform::codec::{Inflater, SLACK};

/// Decodes into `image`, whose size is the file's. After `None` its texels are arbitrary.
pub(crate) fn decode(file: &[u8], image: &mut Pixmap) -> Option<()> {
    let length = image.texels.len();
    let decoded = Inflater::with(|inflater, stream| {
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
        (inflater.inflate_png(stream, filtered)? == filtered_length).then_some(())?;
        match samples {
            Samples::Rgba => unfilter_in_place(image),
            _ => unfilter_and_expand(image, start, row_length, &samples),
        }
    });
    image.texels.truncate(length);
    decoded
}

pub(super) fn expand_rgb(row: &[u8], texels: &mut [u32]) {
    Samples::Rgb { key: None }.expand(row, texels);
}

/// Moves each RGBA row to its place, over the filters' numbers, and undoes its filter there.
fn unfilter_in_place(image: &mut Pixmap) -> Option<()> {
    let (row_length, height) = (image.width() as usize * 4, image.height() as usize);
    let (bytes, blank) = (bytemuck::cast_slice_mut::<_, u8>(&mut image.texels), vec![0; row_length]);
    for y in 0..height {
        let start = y * (row_length + 1);
        let filter = bytes[start];
        bytes.copy_within(start + 1..start + 1 + row_length, y * row_length);

        let (done, rest) = bytes.split_at_mut(y * row_length);
        let above = if y == 0 { &blank } else { &done[(y - 1) * row_length..] };
        filters::undo::<4>(filter, &mut rest[..row_length], above)?;
    }
    Some(())
}

/// Turns the rows that lie from byte `start` of the image's memory, each after its filter's number, into texels.
fn unfilter_and_expand(image: &mut Pixmap, start: usize, row_length: usize, samples: &Samples) -> Option<()> {
    let undo = match samples.bits() {
        24 => filters::undo::<3>,
        16 => filters::undo::<2>,
        _ => filters::undo::<1>,
    };
    let mut rows = vec![0; row_length * 2];
    let (mut row, mut above) = rows.split_at_mut(row_length);
    for y in 0..image.height() {
        let (&filter, filtered) = image.as_bytes()[start + y as usize * (row_length + 1)..].split_first()?;
        row.copy_from_slice(&filtered[..row_length]);
        undo(filter, row, above)?;
        samples.expand(row, image.row_mut(y))?;
        std::mem::swap(&mut row, &mut above);
    }
    Some(())
}
