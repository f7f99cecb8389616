//! From an image file's bytes to RGBA.

pub(crate) mod aseprite;
mod bmp;
pub(crate) mod error;
pub(crate) mod plain_png;
mod tga;

use std::io::Cursor;

use image::codecs::gif::GifDecoder;
use image::codecs::webp::WebPDecoder;
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use png::{BitDepth, ColorType, Transformations};
use serde::{Deserialize, Serialize};

use self::aseprite::document::Document;
use self::aseprite::draw::{self, Drawing};
use self::error::{CUT_SHORT, DecodeError, guarded};
use self::plain_png::PngTools;
use super::Pixmap;
use super::edit::geometry;
use crate::common::lfs::refuse_pointer;
use crate::common::limits::Limits;
use crate::common::path::is_aseprite_file;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{Size, area};

/// How a whole PNG ends.
pub(crate) const PNG_END: &[u8] = b"IEND\xae\x42\x60\x82";

/// What a modder should know of a file that has been decoded.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Remark {
    /// It has frames after the one that was decoded.
    Animated,
    /// It says that it has no alpha, but what stands in that place varies.
    AlphaIgnored,
}

/// What decoding a file takes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Coding {
    Png,
    Aseprite(Drawing),
    /// More time and memory than a PNG.
    Other,
}

/// A PNG's size as it is stored.
fn png_dimensions(start: &[u8]) -> Option<Size> {
    let (numbers, _) = start.strip_prefix(b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR")?.as_chunks();
    Some([u32::from_be_bytes(*numbers.first()?), u32::from_be_bytes(*numbers.get(1)?)])
}

/// `None` if `start` ends before the pixels begin.
fn png_orientation(start: &[u8]) -> Option<Orientation> {
    let mut rest = start.get(8..)?;
    loop {
        let (length, chunk) = rest.split_first_chunk()?;
        let (length, (kind, data)) = (u32::from_be_bytes(*length) as usize, chunk.split_first_chunk()?);
        match kind {
            b"IDAT" => return Some(Orientation::NoTransforms),
            b"eXIf" => return Orientation::from_exif_chunk(data.get(..length)?).or(Some(Orientation::NoTransforms)),
            _ => rest = data.get(length..)?.get(4..)?,
        }
    }
}

/// A PNG's upright size, if the `start` of its file tells.
pub(crate) fn png_size(start: &[u8]) -> Option<Size> {
    Some(upright_size(png_dimensions(start)?, png_orientation(start)?))
}

/// The clockwise quarter turns that set an image upright, and whether it is mirrored after them.
fn turns_and_flip(orientation: Orientation) -> (u8, bool) {
    match orientation {
        Orientation::NoTransforms => (0, false),
        Orientation::Rotate90 => (1, false),
        Orientation::Rotate180 => (2, false),
        Orientation::Rotate270 => (3, false),
        Orientation::FlipHorizontal => (0, true),
        Orientation::Rotate90FlipH => (1, true),
        Orientation::FlipVertical => (2, true),
        Orientation::Rotate270FlipH => (3, true),
    }
}

fn upright_size([width, height]: Size, orientation: Orientation) -> Size {
    if turns_and_flip(orientation).0 % 2 == 1 { [height, width] } else { [width, height] }
}

/// The size at which a file is stored, and how it is to be turned. `path` decides the format where the
/// content doesn't.
fn stored_form(bytes: &[u8], path: &str) -> Result<(Size, Orientation), DecodeError> {
    if bytes.is_empty() {
        return Err("the file is empty".into());
    }
    let (size, orientation) = match png_dimensions(bytes) {
        Some(size) => (size, png_orientation(bytes)),
        None => {
            let mut decoder = reader(bytes, path, 0)?.into_decoder()?;
            (decoder.dimensions().into(), decoder.orientation().ok())
        }
    };
    if area(size) == 0 {
        return Err("the image has no pixels".into());
    }
    Ok((size, orientation.unwrap_or(Orientation::NoTransforms)))
}

/// The upright size that a file claims, and what decoding it takes. Sizes past the `limits` are refused.
pub(crate) fn survey(bytes: &[u8], path: &str, limits: &Limits) -> Result<(Size, Coding), Box<Problem>> {
    refuse_pointer(bytes, ProblemCode::ImageUnreadable)?;
    let (size, coding) = if is_aseprite_file(path) {
        let measure = |document: Document| Ok((document.size(), draw::measure(&document)?));
        let (size, (drawing, largest_cel)) = guarded(|| aseprite::parse(bytes).and_then(measure))?;
        limits.check_image(largest_cel)?;
        (size, Coding::Aseprite(drawing))
    } else {
        let (size, orientation) = guarded(|| stored_form(bytes, path))?;
        (upright_size(size, orientation), if png_dimensions(bytes).is_some() { Coding::Png } else { Coding::Other })
    };
    limits.check_image(size)?;
    Ok((size, coding))
}

/// Decodes the first frame into `image`, whose size must be the one that [`survey`] gave.
pub(crate) async fn decode(
    bytes: &[u8],
    path: &str,
    image: &mut Pixmap,
    tools: &mut PngTools,
) -> Result<Option<Remark>, DecodeError> {
    const CHANGED: &str = "the file changed while it was being loaded";
    if is_aseprite_file(path) {
        let document = Some(aseprite::parse(bytes)?).filter(|document| document.size() == image.size());
        return draw::draw(&document.ok_or(CHANGED)?, image).map(|()| None);
    }
    let (size, orientation) = stored_form(bytes, path)?;
    if upright_size(size, orientation) != image.size() {
        return Err(CHANGED.into());
    }
    image.reshape(size);
    let remark = match png_dimensions(bytes) {
        Some(_) if plain_png::decode(bytes, image, tools).await.is_some() => None,
        Some(_) => decode_png(bytes, image)?,
        None => decode_other(bytes, path, image)?,
    };
    let (turns, is_flipped) = turns_and_flip(orientation);
    if turns > 0 {
        *image = geometry::turned(image, turns);
    }
    if is_flipped {
        *image = geometry::flipped_x(image);
    }
    Ok(remark)
}

fn decode_other(bytes: &[u8], path: &str, image: &mut Pixmap) -> Result<Option<Remark>, DecodeError> {
    let reader = reader(bytes, path, area(image.size()))?;
    let format = reader.format();
    if format == Some(ImageFormat::Jpeg) && !has_jpeg_end(bytes) {
        return Err(CUT_SHORT.into());
    }
    let decoder = reader.into_decoder()?;
    if decoder.dimensions() != (image.width(), image.height()) {
        return Err("its frame is not of the size in its header".into());
    }
    read_pixels(decoder, image)?;
    if format == Some(ImageFormat::Bmp) {
        bmp::take_alpha(bytes, image);
    }
    let is_animated = match format {
        Some(ImageFormat::Gif) => {
            let mut gif = GifDecoder::new(Cursor::new(bytes))?;
            gif.set_limits(allowance(area(image.size())))?;
            gif.into_frames().nth(1).is_some()
        }
        Some(ImageFormat::WebP) => WebPDecoder::new(Cursor::new(bytes))?.has_animation(),
        Some(ImageFormat::Tga) => return Ok(tga::settle_alpha(bytes, image).then_some(Remark::AlphaIgnored)),
        _ => false,
    };
    Ok(is_animated.then_some(Remark::Animated))
}

/// Samples of 8 bits go straight into `image`.
fn read_pixels(decoder: impl ImageDecoder, image: &mut Pixmap) -> Result<(), DecodeError> {
    let (width, count) = (image.width() as usize, image.texels.len());
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut image.texels);
    match decoder.color_type() {
        image::ColorType::Rgba8 => decoder.read_image(bytes)?,
        color @ (image::ColorType::L8 | image::ColorType::La8 | image::ColorType::Rgb8) => {
            // At the end, so that no row is overwritten before it is read.
            let each = usize::from(color.bytes_per_pixel());
            let (start, mut row) = ((4 - each) * count, vec![0; each * width]);
            decoder.read_image(&mut bytes[start..])?;
            for y in 0..image.height() {
                row.copy_from_slice(&image.as_bytes()[start + each * width * y as usize..][..each * width]);
                plain_png::expand(&row, each, image.row_mut(y));
            }
        }
        _ => bytes.copy_from_slice(&DynamicImage::from_decoder(decoder)?.into_rgba8()),
    }
    Ok(())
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
fn decode_png(bytes: &[u8], image: &mut Pixmap) -> Result<Option<Remark>, DecodeError> {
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
    Ok((frames > 1).then_some(Remark::Animated))
}
