//! Depths as whole numbers, which sort as Bevy's `FloatOrd` does.

#[inline]
pub(super) fn depth(z: f32) -> u32 {
    let bits = (z + 0.0).to_bits();
    match z {
        _ if z.is_nan() => 0,
        ..0.0 => !bits,
        _ => bits | 1 << 31,
    }
}

pub(super) fn sorted_depths(all: impl Iterator<Item = f32>) -> Vec<u32> {
    let mut depths: Vec<_> = all.map(depth).collect();
    depths.sort_unstable();
    depths
}

pub(super) fn z_of(depth: u32) -> f32 {
    f32::from_bits(if depth >> 31 == 0 { !depth } else { depth & !(1 << 31) })
}

#[cfg(test)]
mod tests {
    use bevy::math::FloatOrd;

    use super::*;

    #[test]
    fn depths_sort_as_bevy_sorts_them() {
        let values = [f32::NAN, -f32::NAN, f32::NEG_INFINITY, -1.0, -1e-40, -0.0, 0.0, 1e-40, 2.0, f32::INFINITY];
        for (one, other) in values.into_iter().flat_map(|one| values.map(|other| (one, other))) {
            assert_eq!(depth(one).cmp(&depth(other)), FloatOrd(one).cmp(&FloatOrd(other)), "{one} and {other}");
            assert_eq!(FloatOrd(z_of(depth(one))), FloatOrd(one));
        }
    }
}
