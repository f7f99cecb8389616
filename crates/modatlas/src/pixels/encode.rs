//! From RGBA to an image file's bytes, for a loader that goes by the file's extension.

use std::io::Cursor;

use image::codecs::gif::GifEncoder;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, RgbaImage};

use super::Pixmap;
use crate::common::size::Size;

/// What a loader makes of a file, but for its pixels.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FileForm {
    format: ImageFormat,
    size: Size,
    color: ColorType,
}

impl FileForm {
    pub fn png(size: Size) -> Self {
        Self { format: ImageFormat::Png, size, color: ColorType::Rgba8 }
    }

    /// For a file of this name, whatever it holds.
    pub fn by_extension(path: &str, size: Size) -> Self {
        Self { format: ImageFormat::from_path(path).unwrap_or(ImageFormat::Png), ..Self::png(size) }
    }

    pub fn of(bytes: &[u8], path: &str) -> Option<Self> {
        let reader = ImageReader::with_format(Cursor::new(bytes), ImageFormat::from_path(path).ok()?);
        let reader = reader.with_guessed_format().ok()?;
        let (format, decoder) = (reader.format()?, reader.into_decoder().ok()?);
        Some(Self { format, size: decoder.dimensions().into(), color: decoder.color_type() })
    }

    /// Whether a file of this form loses something if it is decoded and encoded again.
    pub fn is_lossy(self) -> bool {
        self.format == ImageFormat::Jpeg || self.color.bytes_per_pixel() > self.color.channel_count()
    }

    /// Whether `bytes` are a sound file of this form.
    pub fn is_form_of(self, bytes: &[u8], path: &str) -> bool {
        Self::of(bytes, path) == Some(self) && image::load_from_memory_with_format(bytes, self.format).is_ok()
    }

    /// It is decoded again at once, so speed counts and size doesn't.
    pub fn encode(self, image: Pixmap) -> ImageResult<Vec<u8>> {
        let (width, height, mut bytes) = (image.width(), image.height(), Cursor::new(Vec::new()));
        let rgba = RgbaImage::from_raw(width, height, image.as_bytes().to_vec()).expect("it has four bytes a pixel");
        drop(image);
        let image = DynamicImage::from(rgba);
        // A loader gives these texture formats of their own, and all others RGBA.
        let image = match self.color {
            ColorType::L16 => image.into_luma16().into(),
            ColorType::La16 => image.into_luma_alpha16().into(),
            ColorType::Rgb16 | ColorType::Rgba16 => image.into_rgba16().into(),
            _ => image,
        };
        match self.format {
            ImageFormat::Png => {
                let (compression, filter) = (CompressionType::Uncompressed, FilterType::NoFilter);
                image.write_with_encoder(PngEncoder::new_with_quality(&mut bytes, compression, filter))?;
            }
            ImageFormat::Jpeg => {
                image.into_rgb8().write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 100))?
            }
            ImageFormat::Gif => image.write_with_encoder(GifEncoder::new_with_speed(&mut bytes, 10))?,
            format => image.write_to(&mut bytes, format)?,
        }
        Ok(bytes.into_inner())
    }
}
