//! Apps that render offscreen. Run them with `cargo test --workspace -- --ignored`.
//!
//! With `SAVE_SHOTS_IN` set to a folder, every picture that a test takes is kept there.

mod art;
mod rig;

mod baking;
mod baking_failures;
mod edges;
mod live;
mod mod_assets;
mod pages;
mod picking;
mod sprites;
mod ui;
