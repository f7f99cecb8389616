//! A layer's place in the stack.

index_vec::define_index_type! {
    /// The base is first, and a greater one wins.
    pub(crate) struct LayerId = u32;
}

impl LayerId {
    pub const BASE: Self = Self::from_raw_unchecked(0);

    pub fn is_mod(self) -> bool {
        self != Self::BASE
    }
}
