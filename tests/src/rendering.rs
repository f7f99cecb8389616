//! Apps that render offscreen. Run them with `cargo test --workspace -- --ignored`.
//!
//! With `SAVE_SHOTS_IN` set to a folder, every picture that a test takes is kept there. With `RUST_LOG`
//! set, Bevy logs, which suits one test at a time.

mod art;
mod dice;
mod rig;
mod wgpu_log;

mod baking;
mod baking_failures;
mod batches;
mod by_handle;
mod by_path;
mod changing_scenes;
mod compression;
mod edges;
mod effects;
mod figures;
mod icons;
mod lighting;
mod lists;
mod live;
#[cfg(bevy_0_20)]
mod materials;
mod mod_assets;
mod pages;
mod picking;
mod quads;
mod random_layouts;
mod random_scenes;
mod slices;
#[cfg(target_os = "linux")]
mod small_device;
mod sprites;
mod teams;
mod trimming;
mod ui;
