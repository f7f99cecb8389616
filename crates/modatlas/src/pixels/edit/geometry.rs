//! Moving and resampling pixels.

use fast_image_resize::images::TypedImage;
use fast_image_resize::pixels::U16x4;
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};

use crate::common::size::{Size, area};
use crate::pixels::color::{from_premultiplied, to_premultiplied};
use crate::pixels::{Filter, Pixmap};

/// The window of `size` whose corner is at `left`, `top`. What lies outside `image` is transparent.
pub(crate) fn window(image: &Pixmap, [left, top]: [i64; 2], size: Size) -> Pixmap {
    let mut result = Pixmap::new(size[0], size[1]);
    paste(image, [-left, -top], &mut result);
    result
}

/// Replaces the texels of `canvas` that `image` covers with its corner at `left`, `top`, hidden ones too.
pub(crate) fn paste(image: &Pixmap, [left, top]: [i64; 2], canvas: &mut Pixmap) {
    let overlap = |start: i64, length: u32, limit: u32| start.max(0)..(start + i64::from(length)).min(limit.into());
    let columns = overlap(left, image.width(), canvas.width());
    for y in overlap(top, image.height(), canvas.height()).filter(|_| !columns.is_empty()) {
        let to = &mut canvas.row_mut(y as u32)[columns.start as usize..columns.end as usize];
        to.copy_from_slice(&image.row((y - top) as u32)[(columns.start - left) as usize..][..to.len()]);
    }
}

pub(crate) fn flipped_x(image: &Pixmap) -> Pixmap {
    Pixmap::from_fn(image.width(), image.height(), |x, y| image.get(image.width() - 1 - x, y))
}

pub(crate) fn flipped_y(image: &Pixmap) -> Pixmap {
    Pixmap::from_fn(image.width(), image.height(), |x, y| image.get(x, image.height() - 1 - y))
}

/// Turned clockwise by `quarters`, which is below 4.
pub(crate) fn turned(image: &Pixmap, quarters: u8) -> Pixmap {
    let [width, height] = image.size();
    match quarters {
        1 => Pixmap::from_fn(height, width, |x, y| image.get(y, height - 1 - x)),
        2 => Pixmap::from_fn(width, height, |x, y| image.get(width - 1 - x, height - 1 - y)),
        3 => Pixmap::from_fn(height, width, |x, y| image.get(width - 1 - y, x)),
        _ => image.clone(),
    }
}

/// The resizer's intermediate image has one side from each size. Where that would be large, this is a size to go by.
pub(crate) fn size_on_the_way(from: Size, to: Size) -> Option<Size> {
    let cross = area([to[0], from[1]]).max(area([from[0], to[1]]));
    (cross > 4 * area(from).max(area(to))).then(|| [0, 1].map(|axis| from[axis].min(to[axis])))
}

/// What `convert` makes of the pixels, resampled with each channel by itself.
pub(super) fn convolved<P: PixelTrait>(
    image: &Pixmap,
    convert: impl Fn(&[u8; 4]) -> P,
    [width, height]: Size,
    kernel: FilterType,
) -> TypedImage<'static, P> {
    let source = TypedImage::from_pixels(image.width(), image.height(), image.pixels().iter().map(convert).collect())
        .expect("a pixmap has a pixel for each place");
    let mut target = TypedImage::new(width, height);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(kernel)).use_alpha(false);
    Resizer::new()
        .resize_typed(&source, &mut target, &options)
        .expect("resizing fails only on a crop, and there is none");
    target
}

/// Resampled in linear light, weighted by alpha.
pub(crate) fn resized(image: &Pixmap, [width, height]: Size, filter: Filter) -> Pixmap {
    if filter == Filter::Nearest || image.size() == [width, height] {
        let nearest =
            |at: u32, to: u32, from: u32| ((u64::from(at) * 2 + 1) * u64::from(from) / (u64::from(to) * 2)) as u32;
        return Pixmap::from_fn(width, height, |x, y| {
            image.get(nearest(x, width, image.width()), nearest(y, height, image.height()))
        });
    }
    if let Some(between) = size_on_the_way(image.size(), [width, height]) {
        return resized(&resized(image, between, filter), [width, height], filter);
    }
    let widen = |pixel: &[u8; 4]| U16x4::new(to_premultiplied(*pixel).map(|channel| (channel * 65_535.0 + 0.5) as u16));
    let target = convolved(image, widen, [width, height], FilterType::Bilinear);
    let mut result = Pixmap::new(width, height);
    for (to, from) in result.pixels_mut().iter_mut().zip(target.pixels()) {
        *to = from_premultiplied(from.0.map(|channel| f32::from(channel) / 65_535.0));
    }
    result
}
