//! Sizes in pixels, and in logical units.

/// Width and height, in pixels.
pub(crate) type Size = [u32; 2];

pub(crate) fn area([width, height]: Size) -> u64 {
    u64::from(width) * u64::from(height)
}

pub(crate) fn times(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0] * b[0], a[1] * b[1]]
}

pub(crate) fn over(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0] / b[0], a[1] / b[1]]
}

pub(crate) fn as_floats(size: [u32; 2]) -> [f32; 2] {
    size.map(|side| side as f32)
}

/// At least one pixel a side.
pub(crate) fn as_pixels(size: [f32; 2]) -> [u32; 2] {
    size.map(|side| (side.round() as u32).max(1))
}

/// A size, for a message.
pub(crate) fn show_size(size: [f32; 2]) -> String {
    let [width, height] = size.map(|side| (side * 100.0).round() / 100.0);
    format!("{width}×{height}")
}
