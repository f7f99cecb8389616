//! Definitions and imported sheets, through the public API.

mod composites;
mod edits;
mod errors;
mod frames;
mod from_rust;
mod guide;
mod guide_art;
mod hd;
mod layers;
mod limits;
mod reading;
mod sheets;
mod support;
mod templates;
