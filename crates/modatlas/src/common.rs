//! The words that every stage uses.

pub(crate) mod digest;
pub(crate) mod limits;
pub(crate) mod name;
pub(crate) mod problem;
