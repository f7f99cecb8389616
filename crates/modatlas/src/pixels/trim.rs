//! Finding what is visible of a frame, and giving the rest a harmless colour.

use super::{Pixmap, Size, vectorized};

/// The least texel with any alpha.
const VISIBLE: u32 = 1 << 24;

/// The offset and size of the visible texels, with up to `margin` hidden ones around them.
/// A blank image gives its first texel.
pub(crate) fn visible_rect(image: &Pixmap, margin: u32, columns: &mut Vec<u32>) -> ([u32; 2], Size) {
    columns.clear();
    columns.resize(image.width() as usize, 0);
    let (mut top, mut bottom) = (u32::MAX, 0);
    vectorized(
        #[inline(always)]
        || {
            for y in 0..image.height() {
                let mut any = 0;
                for (column, texel) in columns.iter_mut().zip(image.row(y)) {
                    *column |= texel;
                    any |= texel;
                }
                if any >= VISIBLE {
                    (top, bottom) = (top.min(y), y);
                }
            }
        },
    );
    let is_visible = |column: &u32| *column >= VISIBLE;
    let (Some(left), Some(right)) = (columns.iter().position(is_visible), columns.iter().rposition(is_visible)) else {
        return ([0, 0], [1, 1]);
    };
    let start = [left as u32, top].map(|first| first.saturating_sub(margin));
    let end = [(right as u32 + 1 + margin).min(image.width()), (bottom + 1 + margin).min(image.height())];
    (start, [end[0] - start[0], end[1] - start[1]])
}

/// Copies a rect of `image` into `cell`, with hidden texels cleared so that equal art is equal.
pub(crate) fn copy_visible(image: &Pixmap, [left, top]: [u32; 2], size: Size, cell: &mut Pixmap) {
    cell.reshape(size);
    vectorized(
        #[inline(always)]
        || {
            for y in 0..size[1] {
                for (to, &from) in cell.row_mut(y).iter_mut().zip(&image.row(top + y)[left as usize..]) {
                    *to = if from >= VISIBLE { from } else { 0 };
                }
            }
        },
    );
}

/// Gives each cleared texel the colour of its most opaque neighbour, since filtering mixes it in.
///
/// Works in place: a texel that has been given a colour is still below every visible one, and is
/// masked out when read.
pub(crate) fn bleed(cell: &mut Pixmap, scratch: &mut Vec<u32>) {
    let (width, height) = (cell.width() as usize, cell.height());
    scratch.clear();
    scratch.resize(width + 2, 0);
    vectorized(
        #[inline(always)]
        || {
            for y in 0..height {
                let rows = cell.row(y.saturating_sub(1)).iter().zip(cell.row(y)).zip(cell.row((y + 1).min(height - 1)));
                for (column, ((&above, &here), &below)) in scratch[1..].iter_mut().zip(rows) {
                    *column = above.max(here).max(below);
                }
                let columns = scratch.iter().zip(&scratch[1..]).zip(&scratch[2..]);
                for (texel, ((&left, &here), &right)) in cell.row_mut(y).iter_mut().zip(columns) {
                    let nearby = left.max(here).max(right);
                    let color = if nearby >= VISIBLE { nearby & (VISIBLE - 1) } else { 0 };
                    *texel = if *texel >= VISIBLE { *texel } else { color };
                }
            }
        },
    );
}
