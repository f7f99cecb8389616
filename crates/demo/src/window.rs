//! The demo in a window.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use crate::arguments::Arguments;
use crate::loading::Screen;
use crate::{camera, gallery, game, interface, loading, page_viewer};

#[cfg(not(target_family = "wasm"))]
pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
}

#[cfg(not(target_family = "wasm"))]
pub fn run(arguments: &Arguments) -> Result<(), String> {
    if app(arguments).run().is_success() { Ok(()) } else { Err("the demo has stopped, for the reason above".into()) }
}

pub fn app(arguments: &Arguments) -> App {
    let window =
        Window { title: "modatlas".into(), resolution: (1440, 810).into(), fit_canvas_to_parent: true, ..default() };
    let atlas = ModAtlasPlugin::during(Screen::Loading).then(Screen::Playing).with_hot_reload();
    let atlas = if arguments.game.is_some() { atlas } else { atlas.configure_game(game::check_rules) };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .init_state::<Screen>()
        .add_plugins((arguments.apply_to(atlas), ModAtlasDiagnosticsPlugin::default()))
        .add_plugins((loading::plugin, camera::plugin, interface::plugin, page_viewer::plugin));
    match arguments.game {
        Some(_) => app.add_plugins(gallery::plugin),
        None => app.add_plugins(game::plugin),
    };
    app
}
