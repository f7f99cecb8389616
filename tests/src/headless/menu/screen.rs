//! The menu laid out in a window that nothing draws, and worked by real messages of a mouse and of fingers.

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::input::ButtonState;
use bevy::input::mouse::MouseButtonInput;
use bevy::input::touch::TouchPhase;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::winit::WinitPlugin;
use bevy_modatlas::{ModMenu, ModMenuPlugin};

use crate::headless::harness::*;

pub fn on_screen(game: &GameFolder, size: (u32, u32)) -> App {
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(Window { resolution: size.into(), ..default() }), ..default() })
        .set(RenderPlugin { render_creation: WgpuSettings { backends: None, ..default() }.into(), ..default() })
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, game.plugin(), ModMenuPlugin::default()));
    app.finish();
    app.cleanup();
    app.spawn(Camera2d);
    app.world_mut().resource_mut::<ModMenu>().is_open = true;
    app.settle();
    app.step(3);
    app
}

pub fn area(app: &App, node: Entity) -> Rect {
    let center = app.component::<UiGlobalTransform>(node).translation;
    Rect::from_center_size(center, app.component::<ComputedNode>(node).size)
}

/// The leftmost text that begins with these words.
#[track_caller]
pub fn text(app: &App, words: &str) -> Entity {
    let mut texts = app.world().try_query::<(Entity, &Text)>().unwrap();
    let found = texts.iter(app.world()).filter(|(_, text)| text.starts_with(words)).map(|(entity, _)| entity);
    found.min_by_key(|&text| area(app, text).min.x as i32).expect(words)
}

#[track_caller]
pub fn place(app: &App, words: &str) -> Vec2 {
    area(app, text(app, words)).center()
}

fn window(app: &mut App) -> Entity {
    app.world_mut().query_filtered::<Entity, With<Window>>().single(app.world()).unwrap()
}

pub fn finger(app: &mut App, id: u64, phase: TouchPhase, position: Vec2) {
    let window = window(app);
    app.world_mut().write_message(TouchInput { phase, position, window, force: None, id });
}

pub fn point_at(app: &mut App, position: Vec2) {
    let window = window(app);
    app.world_mut().get_mut::<Window>(window).unwrap().set_cursor_position(Some(position));
}

pub fn mouse(app: &mut App, state: ButtonState) {
    let window = window(app);
    app.world_mut().write_message(MouseButtonInput { button: MouseButton::Left, state, window });
}
