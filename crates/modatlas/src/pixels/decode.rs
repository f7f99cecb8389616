//! From an image file's bytes to RGBA.

mod plain_png;

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use image::codecs::gif::GifDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, ImageFormat, ImageReader};
use png::{BitDepth, ColorType, Transformations};

use super::Pixmap;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{Size, area};

pub(crate) type DecodeError = Box<dyn std::error::Error>;

/// How a whole PNG ends.
pub(crate) const PNG_END: &[u8] = b"IEND\xae\x42\x60\x82";

/// Whether a file has frames after the one that was decoded.
#[derive(PartialEq)]
pub(crate) enum Motion {
    Still,
    Animated,
}

pub(crate) fn png_dimensions(start: &[u8]) -> Option<Size> {
    let (numbers, _) = start.strip_prefix(b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR")?.as_chunks();
    Some([u32::from_be_bytes(*numbers.first()?), u32::from_be_bytes(*numbers.get(1)?)])
}

/// The size that a file claims. `path` decides the format where the content doesn't.
pub(crate) fn dimensions(bytes: &[u8], path: &str) -> Result<Size, DecodeError> {
    if bytes.is_empty() {
        return Err("the file is empty".into());
    }
    let size = match png_dimensions(bytes) {
        Some(size) => size,
        None => reader(bytes, path, 0)?.into_dimensions()?.into(),
    };
    if area(size) == 0 { Err("the image has no pixels".into()) } else { Ok(size) }
}

/// Decodes the first frame into `image`, whose size must be the file's.
pub(crate) fn decode(bytes: &[u8], path: &str, image: &mut Pixmap) -> Result<Motion, DecodeError> {
    if dimensions(bytes, path)? != image.size() {
        return Err("the file changed while it was being loaded".into());
    }
    if png_dimensions(bytes).is_some() {
        return plain_png::decode(bytes, image).map_or_else(|| decode_png(bytes, image), |()| Ok(Motion::Still));
    }
    let reader = reader(bytes, path, area(image.size()))?;
    let format = reader.format();
    if format == Some(ImageFormat::Jpeg) && !has_jpeg_end(bytes) {
        return Err("the file is cut short".into());
    }
    let decoded = reader.decode()?.into_rgba8();
    *image = Pixmap::from_rgba(image.width(), image.height(), &decoded)
        .ok_or("its frame is not of the size in its header")?;
    let is_animated = match format {
        Some(ImageFormat::Gif) => {
            let mut gif = GifDecoder::new(Cursor::new(bytes))?;
            image::ImageDecoder::set_limits(&mut gif, allowance(area(image.size())))?;
            gif.into_frames().nth(1).is_some()
        }
        Some(ImageFormat::WebP) => WebPDecoder::new(Cursor::new(bytes))?.has_animation(),
        _ => false,
    };
    Ok(if is_animated { Motion::Animated } else { Motion::Still })
}

/// The decoder fills what a JPEG lacks with gray, and says nothing.
fn has_jpeg_end(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    // The segments before the scan are passed over, since a thumbnail in one has an end of its own.
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let &[0xff, marker, high, low, ..] = rest
        && marker != START_OF_SCAN
    {
        let length = if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}

fn reader<'a>(bytes: &'a [u8], path: &str, pixels: u64) -> Result<ImageReader<Cursor<&'a [u8]>>, DecodeError> {
    let mut reader = ImageReader::new(Cursor::new(bytes));
    reader.set_format(ImageFormat::from_path(path)?);
    reader.limits(allowance(pixels));
    Ok(reader.with_guessed_format()?)
}

/// Room for a decoder's working copies of an image whose size has passed the limits.
fn allowance(pixels: u64) -> image::Limits {
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some((64 << 20) + pixels * 16);
    limits
}

/// Uses `png` directly, to decode into memory that is reused, and to skip the metadata.
fn decode_png(bytes: &[u8], image: &mut Pixmap) -> Result<Motion, DecodeError> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
    let mut reader = decoder.read_info()?;
    let output: &mut [u8] = bytemuck::cast_slice_mut(&mut image.texels);
    let frame = reader.next_frame(output)?;
    match (frame.color_type, frame.bit_depth) {
        _ if u64::from(frame.width) * u64::from(frame.height) * 4 != output.len() as u64 => {
            return Err("its first frame is not of the size in its header".into());
        }
        (ColorType::Rgba, BitDepth::Eight) => {}
        (ColorType::GrayscaleAlpha, BitDepth::Eight) => {
            // Backwards, so that no pair is overwritten before it is read.
            for at in (0..output.len() / 4).rev() {
                let (gray, alpha) = (output[at * 2], output[at * 2 + 1]);
                output[at * 4..][..4].copy_from_slice(&[gray, gray, gray, alpha]);
            }
        }
        other => return Err(format!("unexpected pixel format {other:?}").into()),
    }
    let frames = reader.info().animation_control.map_or(1, |animation| animation.num_frames);
    Ok(if frames > 1 { Motion::Animated } else { Motion::Still })
}

/// Runs a decoder, whose fault on a strange file should cost only that file.
pub(crate) fn guarded<T>(decode: impl FnOnce() -> Result<T, DecodeError>) -> Result<T, Box<Problem>> {
    let result = catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err("the decoder gave up".into()));
    result.map_err(|error| {
        let code = match error.downcast_ref() {
            Some(image::ImageError::Limits(_)) => ProblemCode::LimitExceeded,
            _ => ProblemCode::ImageUnreadable,
        };
        Problem::new(code, format!("can't decode the image: {error}")).into()
    })
}
