//! Using an earlier build's work again: from the cache, or in a patch.

pub(crate) mod cached;
mod fingerprint;
