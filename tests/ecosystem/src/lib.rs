//! Scenes that other crates draw. Each is written as in a game without the plugin, and only the app differs.
#![cfg(test)]

#[path = "../../src/rendering/art.rs"]
#[allow(dead_code, reason = "the workspace's tests use the rest")]
mod art;
#[path = "../../src/rendering/rig.rs"]
#[allow(dead_code, reason = "the workspace's tests use the rest")]
mod rig;

mod animation;
mod compare;
mod ldtk;
mod lighting;
mod particles;
mod tilemap;
