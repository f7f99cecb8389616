//! A game that a script plays. It does what is pushed onto the global `orders`, and tells of itself in `probe`.

mod orders;
mod timing;

use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use js_sys::{JSON, Reflect};
use serde_json::{Value, json};

use self::orders::Screen;

fn main() {
    let window = Window { fit_canvas_to_parent: true, ..default() };
    let mut app = App::new();
    // It starts the download at once, which the benchmark must see.
    if !Reflect::has(&js_sys::global(), &"withoutSource".into()).unwrap() {
        app.add_plugins(ModSourcePlugin::behind_default_source("assets", ["**"]));
    }
    app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .init_state::<Screen>()
        .add_plugins((ModAtlasPlugin::during(Screen::Loading), ModAtlasDiagnosticsPlugin::default(), timing::plugin))
        .insert_resource(ClearColor(Color::BLACK))
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn((Camera2d, Msaa::Off)))
        .add_systems(Update, orders::follow.pipe(tell_answers))
        .add_systems(Last, tell_state)
        .run();
}

fn tell(name: &str, value: &Value) {
    _ = JSON::parse(&value.to_string()).map(|value| Reflect::set(&js_sys::global(), &name.into(), &value));
}

fn tell_answers(In(answers): In<Vec<Value>>) {
    if !answers.is_empty() {
        tell("answers", &answers.into());
    }
}

fn tell_state(status: Res<AtlasStatus>, atlas: Res<ModAtlas>, mods: Res<Mods>, diagnostics: Res<DiagnosticsStore>) {
    let errors: Vec<_> = atlas.problems().iter().take_while(|problem| problem.is_error()).collect();
    let state = json!({
        "isSettled": status.is_ready() && !status.is_building() && !mods.is_installing(),
        "failure": status.failure().map(|failure| &failure.reason),
        "fraction": status.fraction(),
        "mods": atlas.summary().map(|summary| &summary.mods),
        "listed": mods.list().iter().map(|info| &info.id).collect::<Vec<_>>(),
        "storageFailure": mods.storage_failure(),
        "errors": errors,
        "pages": atlas.pages().len(),
        "compressions": atlas.pages().map(|page| page.compression).collect::<Vec<_>>(),
        "pageBytes": atlas.summary().map(|summary| summary.page_bytes),
        "drawCalls": diagnostics.get_measurement(&ModAtlasDiagnosticsPlugin::DRAW_CALLS).map(|it| it.value),
    });
    tell("probe", &state);
}
