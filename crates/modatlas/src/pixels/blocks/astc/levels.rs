//! How ASTC stores the ends of its lines: in as many levels as the rest of the block leaves room for.

use std::array::from_fn;
use std::sync::LazyLock;

use crate::pixels::blocks::tile::Bits;

#[derive(Clone, Copy)]
pub(super) enum Levels {
    Of16,
    /// A code is a digit of base 3 above four bits.
    Of48,
    /// The same above six.
    Of192,
}

/// For each kind of levels and each value: the nearest code, and what that stands for.
static NEAREST: LazyLock<[[(u8, u8); 256]; 3]> = LazyLock::new(|| {
    [(Levels::Of16, 16), (Levels::Of48, 48), (Levels::Of192, 192)].map(|(levels, count)| {
        let codes = || (0..count).map(|code| (code, levels.widen(code)));
        from_fn(|value| codes().min_by_key(|(_, wide)| wide.abs_diff(value as u8)).expect("there are codes"))
    })
});

impl Levels {
    /// What gives the nearest value that can be stored.
    #[inline(always)]
    pub fn snapper(self) -> impl Fn(u8) -> u8 + Copy {
        let nearest = &NEAREST[self as usize];
        |value| nearest[usize::from(value)].1
    }

    /// The specification's "color unquantization".
    fn widen(self, code: u8) -> u8 {
        let scaled = match (self, u16::from(code)) {
            (Self::Of16, _) => return code * 17,
            (Self::Of48, code) => (code >> 4) * 22 + (code >> 1 & 7) * 65,
            (Self::Of192, code) => (code >> 6) * 5 + ((code >> 1 & 31) << 4 | code >> 5 & 1),
        };
        if code & 1 == 0 { (scaled >> 2) as u8 } else { !(scaled >> 2) as u8 }
    }

    pub fn push(self, values: &[u8], bits: &mut Bits) {
        let code = |value: &u8| NEAREST[self as usize][usize::from(*value)].0;
        let low_bits = match self {
            Self::Of16 => return values.iter().for_each(|value| bits.push(code(value), 4)),
            Self::Of48 => 4,
            Self::Of192 => 6,
        };
        for group in values.chunks(5) {
            // Five digits share a byte, which is spread between their codes' bits.
            let mut digits = join_digits(from_fn(|at| group.get(at).map_or(0, |value| code(value) >> low_bits)));
            for (value, length) in group.iter().zip([2, 2, 1, 2, 1]) {
                bits.push(code(value) & ((1 << low_bits) - 1), low_bits);
                bits.push(digits & ((1 << length) - 1), length);
                digits >>= length;
            }
        }
    }
}

/// The inverse of the specification's decoding of five "trits".
fn join_digits([a, b, c, d, e]: [u8; 5]) -> u8 {
    let low = match (b, c) {
        (2, 2) => 0b1100 | a,
        (_, 2) => b << 4 | a << 2 | 0b11,
        _ => c << 4 | b << 2 | a,
    };
    match (d, e) {
        (2, 2) => (low >> 2) << 5 | 0b11100 | low & 0b11,
        (_, 2) => d << 7 | 0b11 << 5 | low,
        _ => e << 7 | d << 5 | low,
    }
}
