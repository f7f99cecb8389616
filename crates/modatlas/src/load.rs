//! Following the recipes: decoding, editing, trimming and storing, on all cores.

pub(crate) mod cell;
mod run;
mod schedule;

pub(crate) use self::run::{Failure, Job, run};
