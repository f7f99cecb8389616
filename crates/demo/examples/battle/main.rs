//! 3,000 tanks of 8 teams, in one draw call for each camera: `cargo run --release --example battle`.
//!
//! Drag or use the arrow keys to move, scroll to zoom, and click to select a squad. The mod `heavy` adds a tank with
//! one PNG and one definition.

mod army;
mod driving;
mod field;
mod gunnery;
#[cfg(test)]
mod tests;
mod view;

use std::time::Duration;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

fn main() {
    let window = Window {
        title: "modatlas: battle".into(),
        resolution: (1440, 810).into(),
        fit_canvas_to_parent: true,
        ..default()
    };
    App::new()
        .add_plugins((DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }), battle))
        .run();
}

fn battle(app: &mut App) {
    // In a browser, the game's files lie beside its page.
    let root = if cfg!(target_family = "wasm") { "." } else { concat!(env!("CARGO_MANIFEST_DIR"), "/examples/battle") };
    let atlas = ModAtlasPlugin::default().with_root(root);
    // Small pages, to show that their number costs no draw call.
    let atlas = atlas.without_cache().configure(|settings| settings.page_size = Some(2048));
    // A slow machine gets slow motion, and misses no flash.
    app.insert_resource(Time::<Virtual>::from_max_delta(Duration::from_millis(50)));
    app.add_plugins((atlas, ModAtlasDiagnosticsPlugin::default())).add_plugins((
        field::plugin,
        army::plugin,
        driving::plugin,
        gunnery::plugin,
        view::plugin,
    ));
}
