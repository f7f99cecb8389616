//! Apps with no renderer.

mod harness;
mod heap;

mod asset_source;
mod cache;
mod clips;
mod disabled;
mod failure;
mod fold_in;
mod geometry;
mod hot_reload;
mod late_sprites;
mod loading;
mod memory;
mod mods;
mod play_once;
mod playback;
mod quads;
mod random_edits;
mod states;
mod switching;
mod tiling;
mod type_paths;
mod watched_folders;
