//! The pipeline through its public API, from files on disk to pages.

mod arrivals;
mod as_saved;
#[path = "../support/aseprite.rs"]
mod aseprite;
mod cache;
mod damage;
mod downloads;
mod formats;
mod frames;
mod groups;
mod limits;
mod load_order;
mod manifests;
mod packing;
mod patches;
mod pinned;
mod promises;
mod reserving;
mod spellings;
mod stack;
mod support;
mod warnings;
mod zips;
