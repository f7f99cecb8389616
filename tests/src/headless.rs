//! Apps with no renderer.

pub mod harness;
mod heap;

mod asset_source;
mod budget;
mod by_path;
mod cache;
mod changes;
mod clips;
mod crashes;
mod disabled;
mod failure;
mod geometry;
mod home;
mod hot_reload;
mod icons;
mod installing;
mod late_sprites;
mod loading;
mod memory;
mod menu;
mod mods;
mod old_names;
mod on_demand;
mod options;
mod play_once;
mod playback;
mod quads;
mod random_edits;
mod saving;
mod states;
mod switching;
mod tiling;
mod type_paths;
mod variables;
mod warnings;
mod watched_folders;
