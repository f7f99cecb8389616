//! A faster way for the PNG that most sprites are: 8-bit RGBA, not interlaced, not animated.
//!
//! It inflates the whole image in one call, into the memory that the pixels end up in, which takes
//! about two thirds of the `png` crate's time. It reports no errors: whatever is unusual or wrong
//! is left to that crate.

use crate::pixels::Pixmap;
use crate::platform::codec::{Inflater, crc32};

/// Near the end of either buffer, libdeflate copies a byte at a time. The last few bytes of a
/// sprite's stream stand for all its empty rows, so both buffers get this much to spare.
const SLACK: usize = 320;

/// Decodes into `image`, whose size is the file's. After `None` its texels are arbitrary.
pub(crate) fn decode(file: &[u8], image: &mut Pixmap) -> Option<()> {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let inflated =
        Inflater::with(|inflater, stream| gather_stream(file, stream).and_then(|()| inflate(inflater, stream, image)));
    let decoded = inflated.and_then(|()| unfilter(&mut image.texels, width, height));
    image.texels.truncate(width * height);
    decoded
}

/// Appends the image data of a whole, plain file whose checksums hold.
fn gather_stream(file: &[u8], stream: &mut Vec<u8>) -> Option<()> {
    const RGBA_8_NOT_INTERLACED: [u8; 5] = [8, 6, 0, 0, 0];
    const HARMLESS: [&[u8; 4]; 12] =
        [b"bKGD", b"cHRM", b"eXIf", b"gAMA", b"iCCP", b"iTXt", b"pHYs", b"sBIT", b"sRGB", b"tEXt", b"tIME", b"zTXt"];
    let mut rest = file.get(8..).filter(|_| file.get(24..29) == Some(&RGBA_8_NOT_INTERLACED))?;
    stream.reserve_exact(file.len() + SLACK);
    for number in 0.. {
        let (length, after_length) = rest.split_first_chunk()?;
        let (checked, after_data) =
            after_length.split_at_checked((u32::from_be_bytes(*length) as usize).checked_add(4)?)?;
        let ((kind, data), (checksum, next)) = (checked.split_first_chunk()?, after_data.split_first_chunk()?);
        let is_intact = || crc32(checked) == u32::from_be_bytes(*checksum);
        match kind {
            b"IHDR" if number == 0 && is_intact() => {}
            b"IDAT" if is_intact() => stream.extend_from_slice(data),
            b"IEND" => break,
            _ if HARMLESS.contains(&kind) => {}
            _ => return None,
        }
        rest = next;
    }
    Some(())
}

/// Fills the image's memory with its rows, each after its filter's number.
fn inflate(inflater: &mut Inflater, stream: &mut Vec<u8>, image: &mut Pixmap) -> Option<()> {
    let &[method, flags] = stream.first_chunk()?;
    let is_plain_zlib =
        method & 0x0f == 8 && method >> 4 <= 7 && flags & 0x20 == 0 && u16::from_be_bytes([method, flags]) % 31 == 0;
    let filtered_length = (image.width() as usize * 4 + 1) * image.height() as usize;
    // Deflate packs at most about 1,000 to 1, so a file that lies gets no memory here.
    if !is_plain_zlib || filtered_length / 1100 > stream.len() {
        return None;
    }
    stream.resize(stream.len() + SLACK, 0);
    let room = (filtered_length + SLACK).div_ceil(4);
    image.texels.reserve_exact(room - image.texels.len());
    image.texels.resize(room, 0);
    let length = inflater.inflate(&stream[2..], bytemuck::cast_slice_mut(&mut image.texels))?;
    (length == filtered_length).then_some(())
}

/// Moves each row to its place, over the filters' numbers, and undoes its filter there.
fn unfilter(texels: &mut [u32], width: usize, height: usize) -> Option<()> {
    let (bytes, blank) = (bytemuck::cast_slice_mut::<_, u8>(texels), vec![[0; 4]; width]);
    for y in 0..height {
        let start = y * (width * 4 + 1);
        let filter = bytes[start];
        bytes.copy_within(start + 1..start + 1 + width * 4, y * width * 4);

        let (done, rest) = bytes.as_chunks_mut().0.split_at_mut(y * width);
        let (above, row) = (if y == 0 { &blank } else { &done[(y - 1) * width..] }, &mut rest[..width]);
        match filter {
            0 => {}
            1 => undo_sub(row),
            2 => undo_up(row.as_flattened_mut(), above.as_flattened()),
            3 => undo_average(row, above),
            4 => undo_paeth(row, above),
            _ => return None,
        }
    }
    Some(())
}

// The filters are not inlined, or the compiler would forget that the rows don't overlap.

#[inline(never)]
fn undo_sub(row: &mut [[u8; 4]]) {
    let mut left = [0u8; 4];
    for pixel in row {
        for channel in 0..4 {
            pixel[channel] = pixel[channel].wrapping_add(left[channel]);
            left[channel] = pixel[channel];
        }
    }
}

#[inline(never)]
fn undo_up(row: &mut [u8], above: &[u8]) {
    row.iter_mut().zip(above).for_each(|(byte, &up)| *byte = byte.wrapping_add(up));
}

#[inline(never)]
fn undo_average(row: &mut [[u8; 4]], above: &[[u8; 4]]) {
    let mut left = [0u16; 4];
    for (pixel, up) in row.iter_mut().zip(above) {
        for channel in 0..4 {
            pixel[channel] = pixel[channel].wrapping_add(((left[channel] + u16::from(up[channel])) / 2) as u8);
            left[channel] = pixel[channel].into();
        }
    }
}

/// Predicts each channel by the neighbour that is nearest to left + up − corner. That is the corner
/// if the threshold lies between the other two, and else the one of them farther from it.
#[inline(never)]
fn undo_paeth(row: &mut [[u8; 4]], above: &[[u8; 4]]) {
    let (mut left, mut corner) = ([0i16; 4], [0i16; 4]);
    for (pixel, up) in row.iter_mut().zip(above) {
        for channel in 0..4 {
            let up = i16::from(up[channel]);
            let threshold = 3 * corner[channel] - left[channel] - up;
            let (low, high) = (left[channel].min(up), left[channel].max(up));
            let unless_high = if high <= threshold { low } else { corner[channel] };
            let predicted = if threshold <= low { high } else { unless_high };
            pixel[channel] = pixel[channel].wrapping_add(predicted as u8);
            (left[channel], corner[channel]) = (pixel[channel].into(), up);
        }
    }
}

#[cfg(test)]
mod tests {
    use png::Filter;

    use super::*;

    fn encode(image: &Pixmap, filter: Filter) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, image.width(), image.height());
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_filter(filter);
        let mut writer = encoder.write_header().unwrap();
        // Small chunks, so that most files have several.
        let mut stream = writer.stream_writer_with_size(256).unwrap();
        std::io::Write::write_all(&mut stream, image.as_bytes()).unwrap();
        stream.finish().unwrap();
        writer.finish().unwrap();
        file
    }

    #[test]
    fn every_filter_gives_back_what_was_encoded() {
        let mut random = fastrand::Rng::with_seed(7);
        for filter in [Filter::NoFilter, Filter::Sub, Filter::Up, Filter::Avg, Filter::Paeth, Filter::Adaptive] {
            // Few values make ties and flat areas.
            for values in [2, 5, 256].into_iter().cycle().take(30) {
                let (width, height) = (random.u32(1..24), random.u32(1..24));
                let image = Pixmap::from_fn(width, height, |_, _| {
                    std::array::from_fn(|_| (random.u32(..values) * 255 / (values - 1)) as u8)
                });
                let mut decoded = Pixmap::new(width, height);
                assert_eq!(decode(&encode(&image, filter), &mut decoded), Some(()));
                assert!(decoded == image, "{filter:?} at {width}×{height}");
            }
        }
    }

    #[test]
    fn a_cut_or_flipped_file_is_left_to_the_library() {
        let image = Pixmap::from_fn(9, 7, |x, y| [x as u8, y as u8, 3, 255]);
        let file = encode(&image, Filter::Paeth);
        // The signature is the caller's to check, and the last checksum covers no pixel.
        for at in 8..file.len() - 4 {
            let mut flipped = file.clone();
            flipped[at] ^= 0x10;
            let mut decoded = Pixmap::new(9, 7);
            assert_eq!([decode(&file[..at], &mut decoded), decode(&flipped, &mut decoded)], [None; 2], "at {at}");
            assert_eq!(decoded.texels.len(), 9 * 7);
        }
    }
}
