//! Finding what is visible of a frame, and giving the rest a harmless colour.

use super::Pixmap;
use crate::common::size::Size;
use crate::platform::pace::{pause_at, strides};
use crate::platform::simd::vectorized;

/// The least texel with any alpha.
const VISIBLE: u32 = 1 << 24;

/// The offset and size of the visible texels, with up to `margin` hidden ones around them.
/// A blank image gives its first texel.
pub(crate) fn visible_rect(image: &Pixmap, margin: u32) -> ([u32; 2], Size) {
    let bounds = vectorized(
        #[inline(always)]
        || visible_bounds(&image.texels, image.width() as usize),
    );
    let Some([left, top, right, bottom]) = bounds.map(|bounds| bounds.map(|at| at as u32)) else {
        return ([0, 0], [1, 1]);
    };
    let start = [left, top].map(|first| first.saturating_sub(margin));
    let end = [(right + 1 + margin).min(image.width()), (bottom + 1 + margin).min(image.height())];
    (start, [end[0] - start[0], end[1] - start[1]])
}

/// The first and last visible column and row. It reads only the hidden margins, from outside in.
#[inline(always)]
fn visible_bounds(texels: &[u32], width: usize) -> Option<[usize; 4]> {
    const RUN: usize = 64;
    let is_visible = |texel: &u32| *texel >= VISIBLE;
    let is_hidden = |run: &&[u32; RUN]| run.iter().fold(0, |any, texel| any | texel) < VISIBLE;
    let start = texels.as_chunks().0.iter().take_while(is_hidden).count() * RUN;
    let top = (start + texels[start..].iter().position(is_visible)?) / width;
    let end = texels.len() - texels.as_rchunks().1.iter().rev().take_while(is_hidden).count() * RUN;
    let bottom = texels[..end].iter().rposition(is_visible)? / width;

    let rows = &texels[top * width..(bottom + 1) * width];
    let [left, right] =
        if width < 16 { visible_columns::<1>(rows, width) } else { visible_columns::<16>(rows, width) }?;
    Some([left, top, right, bottom])
}

/// Goes down `N` columns at a time.
#[inline(always)]
fn visible_columns<const N: usize>(rows: &[u32], width: usize) -> Option<[usize; 2]> {
    let (mut left, mut right) = (None, None);
    for step in (0..width).step_by(N).map(|step| step.min(width - N)) {
        // A closure would not be compiled for the wider vectors.
        if left.is_none() {
            left = merged::<N>(rows, width, step).iter().position(|&any| any >= VISIBLE).map(|at| step + at);
        }
        if right.is_none() {
            let x = width - N - step;
            right = merged::<N>(rows, width, x).iter().rposition(|&any| any >= VISIBLE).map(|at| x + at);
        }
    }
    Some([left?, right?])
}

#[inline(always)]
fn merged<const N: usize>(rows: &[u32], width: usize, x: usize) -> [u32; N] {
    let mut columns = [0; N];
    for row in rows.chunks_exact(width) {
        columns.iter_mut().zip(&row[x..][..N]).for_each(|(column, texel)| *column |= texel);
    }
    columns
}

/// Copies a rect of `image` into `cell`, with hidden texels cleared so that equal art is equal.
pub(crate) async fn copy_visible(image: &Pixmap, [left, top]: [u32; 2], size: Size, cell: &mut Pixmap) {
    cell.make_room(size, 0).await;
    for rows in strides(size) {
        pause_at(&rows).await;
        vectorized(
            #[inline(always)]
            || {
                for y in rows {
                    for (to, &from) in cell.row_mut(y).iter_mut().zip(&image.row(top + y)[left as usize..]) {
                        *to = if from >= VISIBLE { from } else { 0 };
                    }
                }
            },
        );
    }
}

/// Gives each hidden texel, which must have been cleared, the colour of its most opaque neighbour,
/// since filtering mixes it in.
///
/// Works in place: a texel that has been given a colour is still below every visible one, and is
/// masked out when read.
pub(crate) async fn bleed(cell: &mut Pixmap, scratch: &mut Vec<u32>) {
    let (width, height) = (cell.width() as usize, cell.height());
    scratch.clear();
    scratch.resize(width + 2, 0);
    for rows in strides(cell.size()) {
        pause_at(&rows).await;
        vectorized(
            #[inline(always)]
            || {
                for y in rows {
                    if cell.row(y)[0] >= VISIBLE && cell.row(y).iter().copied().fold(u32::MAX, u32::min) >= VISIBLE {
                        continue;
                    }
                    let rows =
                        cell.row(y.saturating_sub(1)).iter().zip(cell.row(y)).zip(cell.row((y + 1).min(height - 1)));
                    for (column, ((&above, &here), &below)) in scratch[1..].iter_mut().zip(rows) {
                        *column = above.max(here).max(below);
                    }
                    let columns = scratch.iter().zip(&scratch[1..]).zip(&scratch[2..]);
                    for (texel, ((&left, &here), &right)) in cell.row_mut(y).iter_mut().zip(columns) {
                        let nearby = left.max(here).max(right);
                        let color = if nearby >= VISIBLE { nearby & (VISIBLE - 1) } else { 0 };
                        // A choice here would compile to a masked store, which is slow on AMD's processors.
                        *texel = color.max(*texel);
                    }
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rect_is_the_least_that_holds_every_visible_texel() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let (width, height) = (random.u32(1..70), random.u32(1..20));
            let dots: Vec<_> = (0..random.u32(1..4)).map(|_| [random.u32(..width), random.u32(..height)]).collect();
            let image = Pixmap::from_fn(width, height, |x, y| [255, 255, 255, dots.contains(&[x, y]).into()]);
            let first = [0, 1].map(|axis| dots.iter().map(|dot| dot[axis]).min().unwrap());
            let size = [0, 1].map(|axis| dots.iter().map(|dot| dot[axis]).max().unwrap() + 1 - first[axis]);
            assert_eq!(visible_rect(&image, 0), (first, size), "{dots:?} in {image:?}");
        }
    }
}
