//! A layer's place in the stack.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Add;

use index_vec::Idx;

/// The base is first, and a greater one wins.
///
/// A part of the base may lie above mods, so the lowest bit tells it from theirs. An id that is made from a mere index,
/// as by `IndexVec::indices`, lacks that bit: ask [`is_mod`](Self::is_mod) of the layer's `place`, or of its owner.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LayerId(u32);

impl LayerId {
    pub const BASE: Self = Self(0);

    /// The same place, for a part of the base.
    pub fn of_base(self) -> Self {
        Self(self.0 & !1)
    }

    /// Whether it is neither the base nor a part of that.
    pub fn is_mod(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn index(self) -> usize {
        (self.0 >> 1) as usize
    }
}

impl Idx for LayerId {
    fn from_usize(index: usize) -> Self {
        Self(u32::try_from(2 * index + usize::from(index > 0)).expect("no stack has so many layers"))
    }

    fn index(self) -> usize {
        self.index()
    }
}

/// A later place, such as that of one of its own parts.
impl Add<usize> for LayerId {
    type Output = Self;

    fn add(self, places: usize) -> Self {
        let later = Self::from_usize(self.index() + places);
        if self.is_mod() { later } else { later.of_base() }
    }
}

impl PartialEq for LayerId {
    fn eq(&self, other: &Self) -> bool {
        self.index() == other.index()
    }
}

impl Eq for LayerId {}

impl PartialOrd for LayerId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for LayerId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.index().cmp(&other.index())
    }
}

impl Hash for LayerId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index().hash(state);
    }
}
