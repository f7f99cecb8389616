//! Keeping only what lies within a mesh.

use crate::pixels::Pixmap;

pub(crate) type Triangle = [[f32; 2]; 3];

/// Hides each pixel whose centre is in none of the `triangles`.
pub(crate) fn keep_within(image: &mut Pixmap, triangles: &[Triangle]) {
    let width = image.width() as usize;
    // At each column, how many triangles begin less how many have ended. So overlaps cost nothing.
    let mut changes = vec![0_i32; width + 1];
    for y in 0..image.height() {
        changes.fill(0);
        for (left, right) in triangles.iter().filter_map(|triangle| span(triangle, y as f32 + 0.5)) {
            let [first, end] = [(left - 0.5).ceil(), (right + 0.5).floor()].map(|x| (x as usize).min(width));
            changes[first] += 1;
            changes[end.max(first)] -= 1;
        }
        let mut depth = 0;
        for (texel, change) in image.row_mut(y).iter_mut().zip(&changes) {
            depth += change;
            *texel = if depth > 0 { *texel } else { 0 };
        }
    }
}

/// Where the line at `y` enters and leaves a triangle.
fn span(&[a, b, c]: &Triangle, y: f32) -> Option<(f32, f32)> {
    let crossing = |([x0, y0], [x1, y1]): ([f32; 2], [f32; 2])| {
        (y0 != y1 && y0.min(y1) <= y && y <= y0.max(y1)).then(|| x0 + (x1 - x0) * (y - y0) / (y1 - y0))
    };
    let crossings = [(a, b), (b, c), (c, a)].into_iter().filter_map(crossing);
    crossings.map(|x| (x, x)).reduce(|(left, right), (x, _)| (left.min(x), right.max(x)))
}
