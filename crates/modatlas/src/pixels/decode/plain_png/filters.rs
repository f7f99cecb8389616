//! Undoing the filters of a PNG's rows.

/// How many pixels are checked at once for needing no work.
pub(super) const RUN: usize = 8;

pub(super) const SUB: u8 = 1;
pub(super) const UP: u8 = 2;
pub(super) const AVERAGE: u8 = 3;
pub(super) const PAETH: u8 = 4;

/// Undoes a `filter` on pixels of `N` bytes. `None` if there is no such filter.
pub(super) fn undo<const N: usize>(filter: u8, row: &mut [u8], above: &[u8]) -> Option<()> {
    match filter {
        0 => {}
        SUB => undo_sub::<N>(row.as_chunks_mut().0),
        UP => undo_up(row, above),
        AVERAGE => undo_average::<N>(row.as_chunks_mut().0, above.as_chunks().0),
        PAETH => undo_paeth::<N>(row.as_chunks_mut().0, above.as_chunks().0),
        _ => return None,
    }
    Some(())
}

// The filters are not inlined, or the compiler would forget that the rows don't overlap.

#[inline(never)]
fn undo_sub<const N: usize>(row: &mut [[u8; N]]) {
    let mut left = [0u8; N];
    for pixel in row {
        for channel in 0..N {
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
fn undo_average<const N: usize>(row: &mut [[u8; N]], above: &[[u8; N]]) {
    let mut left = [0u16; N];
    for (pixel, up) in row.iter_mut().zip(above) {
        for channel in 0..N {
            pixel[channel] = pixel[channel].wrapping_add(((left[channel] + u16::from(up[channel])) / 2) as u8);
            left[channel] = pixel[channel].into();
        }
    }
}

#[inline(never)]
fn undo_paeth<const N: usize>(row: &mut [[u8; N]], above: &[[u8; N]]) {
    let (mut left, mut corner) = ([0i16; N], [0i16; N]);
    let ((runs, rest), (runs_above, rest_above)) = (row.as_chunks_mut::<RUN>(), above.as_chunks::<RUN>());
    for (run, above) in runs.iter_mut().zip(runs_above) {
        // While left equals the corner, up is predicted. So blank and repeated stretches are only copied.
        if *run == [[0; N]; RUN] && left == corner {
            *run = *above;
            left = above[RUN - 1].map(i16::from);
            corner = left;
        } else {
            undo_paeth_run(run, above, &mut left, &mut corner);
        }
    }
    undo_paeth_run(rest, rest_above, &mut left, &mut corner);
}

#[inline(always)]
fn undo_paeth_run<const N: usize>(row: &mut [[u8; N]], above: &[[u8; N]], left: &mut [i16; N], corner: &mut [i16; N]) {
    for (pixel, up) in row.iter_mut().zip(above) {
        for channel in 0..N {
            let up = i16::from(up[channel]);
            let predicted = paeth(left[channel], up, corner[channel]);
            pixel[channel] = pixel[channel].wrapping_add(predicted as u8);
            (left[channel], corner[channel]) = (pixel[channel].into(), up);
        }
    }
}

/// The neighbour that is nearest to left + up − corner. That is the corner if the threshold lies between the other two, and
/// else the one of them farther from it.
#[inline(always)]
pub(super) fn paeth(left: i16, up: i16, corner: i16) -> i16 {
    let (threshold, low, high) = (3 * corner - left - up, left.min(up), left.max(up));
    let unless_high = if high <= threshold { low } else { corner };
    if threshold <= low { high } else { unless_high }
}
