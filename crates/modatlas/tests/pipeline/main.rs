//! The pipeline through its public API, from files on disk to pages.

mod apks;
mod arrivals;
mod as_saved;
#[path = "../support/aseprite.rs"]
mod aseprite;
mod budget;
mod bundles;
mod by_path;
mod cache;
mod changes;
mod choices;
#[cfg(feature = "compress")]
mod compression;
mod conflicts;
mod damage;
mod downloads;
mod forced_parts;
mod formats;
mod frames;
mod game_updates;
mod groups;
mod installing;
mod limits;
mod load_order;
mod manifests;
mod mutants;
mod only;
mod packing;
mod parts;
mod patches;
mod pinned;
mod promises;
mod records;
mod reserving;
#[path = "../support/seeds.rs"]
mod seeds;
mod spellings;
mod stack;
mod steps;
mod support;
mod variables;
mod warnings;
mod zips;
