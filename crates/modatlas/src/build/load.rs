//! Following the recipes: decoding, editing, trimming and storing, on all cores.

pub(crate) mod cell;
mod schedule;
pub(crate) mod worker;

pub(crate) use self::worker::run;
