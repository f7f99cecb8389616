//! Undoing the filters of four rows at once.
//!
//! A pixel waits for the one to its left, so one row leaves most of a vector idle. Here each row runs a pixel behind the one
//! above it, which is over twice as fast where there is no blank stretch to skip.

use super::filters::{AVERAGE, PAETH, RUN, SUB, UP, paeth};
use crate::platform::simd::vectorized;

pub(super) const ROWS: usize = 4;
const LANES: usize = 4 * ROWS;

/// Each with its filter.
type Rows<'a, const N: usize> = [(u8, &'a mut [[u8; N]]); ROWS];

/// Undoes the filters of `rows`, each of which starts with its own, if that is faster so. Says whether it has.
pub(super) fn undo<const N: usize>(rows: &mut [u8], above: &[u8]) -> bool {
    let mut rows = rows.chunks_exact_mut(above.len() + 1).filter_map(|row| row.split_first_mut());
    let [Some(a), Some(b), Some(c), Some(d)] = [(); ROWS].map(|()| rows.next()) else { return false };
    let rows: Rows<N> = [a, b, c, d].map(|(filter, row)| (*filter, row.as_chunks_mut().0));
    let above = above.as_chunks().0;
    let slow_runs = |(filter, row): &(u8, &mut [[u8; N]])| match *filter {
        PAETH => row.as_chunks::<RUN>().0.iter().filter(|run| **run != [[0; N]; RUN]).count(),
        AVERAGE => row.len() / RUN / 2,
        _ => 0,
    };
    let is_faster = above.len() >= 4 * RUN
        && rows.iter().all(|(filter, _)| *filter <= PAETH)
        && 5 * rows.iter().map(slow_runs).sum::<usize>() > 3 * ROWS * above.len() / RUN;
    if is_faster {
        undo_all(rows, above);
    }
    is_faster
}

#[inline(never)]
fn undo_all<const N: usize>(mut rows: Rows<N>, above: &[[u8; N]]) {
    let (width, lead) = (above.len(), ROWS - 1);
    (0..ROWS).for_each(|y| (0..lead - y).for_each(|x| undo_pixel(&mut rows, above, x, y)));
    let word_at = |row: &[[u8; N]], y: usize| (lead - y).checked_sub(1).map_or(0, |x| word(&row[x]));
    let mut left: [u32; ROWS] = std::array::from_fn(|y| word_at(rows[y].1, y));
    let mut corner = lanes(std::array::from_fn(|y| word_at(if y == 0 { above } else { rows[y - 1].1 }, y)));
    let is = |filter: u8| -> [i16; LANES] { std::array::from_fn(|lane| -i16::from(rows[lane / 4].0 == filter)) };
    let [is_sub, is_up, is_average, is_paeth] = [SUB, UP, AVERAGE, PAETH].map(is);

    let [(_, a), (_, b), (_, c), (_, d)] = &mut rows;
    let columns = above[3..].iter().zip(&mut a[3..]).zip(&mut b[2..]).zip(&mut c[1..]).zip(&mut **d);
    vectorized(
        #[inline(always)]
        || {
            for ((((top, a), b), c), d) in columns {
                let (up, before) = (lanes([word(top), left[0], left[1], left[2]]), lanes(left));
                let mut own: [u8; LANES] = bytemuck::cast([word(a), word(b), word(c), word(d)]);
                for lane in 0..LANES {
                    let (left, up) = (before[lane], up[lane]);
                    let simple = left & is_sub[lane] | up & is_up[lane] | ((left + up) >> 1) & is_average[lane];
                    own[lane] = own[lane].wrapping_add((simple | paeth(left, up, corner[lane]) & is_paeth[lane]) as u8);
                }
                (left, corner) = (bytemuck::cast(own), up);
                for (pixel, word) in [a, b, c, d].into_iter().zip(left) {
                    pixel.copy_from_slice(&word.to_le_bytes()[..N]);
                }
            }
        },
    );
    (0..ROWS).for_each(|y| (width - y..width).for_each(|x| undo_pixel(&mut rows, above, x, y)));
}

#[inline(always)]
fn word<const N: usize>(pixel: &[u8; N]) -> u32 {
    let mut bytes = [0; 4];
    bytes[..N].copy_from_slice(pixel);
    u32::from_le_bytes(bytes)
}

#[inline(always)]
fn lanes(words: [u32; ROWS]) -> [i16; LANES] {
    let (bytes, mut lanes) = (bytemuck::cast::<_, [u8; LANES]>(words), [0; LANES]);
    for lane in 0..LANES {
        lanes[lane] = bytes[lane].into();
    }
    lanes
}

/// For the ends of the rows, where not all four run.
fn undo_pixel<const N: usize>(rows: &mut Rows<N>, above: &[[u8; N]], x: usize, y: usize) {
    let above = if y == 0 { above } else { &*rows[y - 1].1 };
    let before = |row: &[[u8; N]]| x.checked_sub(1).map_or([0; N], |x| row[x]);
    let [left, up, corner] = [before(rows[y].1), above[x], before(above)].map(|pixel| pixel.map(i16::from));
    let (filter, row) = &mut rows[y];
    for (channel, own) in row[x].iter_mut().enumerate() {
        let predicted = match *filter {
            SUB => left[channel],
            UP => up[channel],
            AVERAGE => (left[channel] + up[channel]) >> 1,
            PAETH => paeth(left[channel], up[channel], corner[channel]),
            _ => 0,
        };
        *own = own.wrapping_add(predicted as u8);
    }
}

#[cfg(test)]
mod tests {
    use super::super::filters;
    use super::*;

    fn agrees_with_one_row_at_a_time<const N: usize>() {
        let (mut random, mut done) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..500 {
            let length = N * random.usize(1..80);
            let above: Vec<_> = (0..length).map(|_| random.u8(..)).collect();
            let mut rows: Vec<_> = (0..ROWS * (length + 1)).map(|_| random.u8(..)).collect();
            rows.iter_mut().step_by(length + 1).for_each(|filter| *filter = random.u8(..10).min(PAETH));
            let (mut expected, mut last) = (rows.clone(), above.clone());
            for row in expected.chunks_mut(length + 1) {
                filters::undo::<N>(row[0], &mut row[1..], &last).unwrap();
                last = row[1..].to_vec();
            }
            if undo::<N>(&mut rows, &above) {
                assert_eq!(rows, expected);
                done += 1;
            }
        }
        assert!(done > 100, "{done}");
    }

    #[test]
    fn four_rows_at_once_give_what_each_alone_does() {
        agrees_with_one_row_at_a_time::<3>();
        agrees_with_one_row_at_a_time::<4>();
    }
}
