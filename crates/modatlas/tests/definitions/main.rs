//! Definitions and imported sheets, through the public API.

mod budget;
mod careless;
mod composites;
mod edits;
mod errors;
mod frames;
mod from_rust;
mod growth;
mod guide;
mod guide_art;
mod hd;
mod isolation;
mod layers;
mod limits;
mod random;
mod random_stacks;
mod reading;
mod sheets;
mod support;
mod teams;
mod templates;
