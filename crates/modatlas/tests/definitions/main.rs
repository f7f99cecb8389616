//! Definitions and imported sheets, through the public API.

mod budget;
mod careless;
mod clips;
mod composites;
mod edits;
mod errors;
mod facings;
mod frames;
mod from_rust;
mod growth;
mod guide;
mod guide_art;
mod hd;
mod isolation;
mod layers;
mod limits;
mod points;
mod random;
mod random_stacks;
mod reading;
mod sheets;
mod support;
mod teams;
mod templates;
