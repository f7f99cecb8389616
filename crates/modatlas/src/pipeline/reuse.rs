//! Using an earlier build's work again: from the cache, or in a patch.

pub(crate) mod basis;
pub(crate) mod blueprint;
pub(crate) mod fingerprint;
pub(crate) mod key;
pub(crate) mod patch;
