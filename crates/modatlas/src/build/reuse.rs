//! Using an earlier build's work again: from the cache, or in a patch.

pub(crate) mod basis;
pub(crate) mod cached;
pub(crate) mod fingerprint;
pub(crate) mod patch;
