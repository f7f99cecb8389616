//! Telling what an earlier build has made already.

pub(crate) mod blueprint;
pub(crate) mod fingerprint;
pub(crate) mod key;
