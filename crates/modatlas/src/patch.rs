//! Changing a part of a RON or JSON text. It knows nothing of layers, files or pixels.
//!
//! `tree` holds a text's values as they were spelled, and `select` finds those that a path means. `plan` works out all
//! that one `step` would do before `edit` does any of it, so a wrong step leaves no trace. `run` applies many, and finds
//! those that make the text unreadable to the game.

pub(crate) mod batch;
mod blame;
mod edit;
mod index;
pub(crate) mod log;
pub(crate) mod parse;
mod plan;
mod progress;
pub(crate) mod run;
pub(crate) mod scalar;
mod select;
pub(crate) mod step;
pub(crate) mod tree;
mod write;
