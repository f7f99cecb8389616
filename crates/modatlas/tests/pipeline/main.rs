//! The pipeline through its public API, from files on disk to pages.

mod arrivals;
mod cache;
mod damage;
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
mod stack;
mod support;
mod warnings;
mod zips;
