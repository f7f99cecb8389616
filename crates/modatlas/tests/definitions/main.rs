//! Definitions and imported sheets, through the public API.

#[path = "../support/aseprite.rs"]
mod aseprite;
mod aseprite_exports;
mod aseprite_files;
mod budget;
mod careless;
mod clips;
mod composites;
mod doubts;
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
mod maps;
mod packers;
mod pastes;
mod points;
mod random;
mod random_stacks;
mod reading;
mod sheets;
mod support;
mod teams;
mod templates;
