//! The demo in a web page.

use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use js_sys::{JSON, Reflect};
use serde_json::json;
use wasm_bindgen::JsValue;

use crate::camera::MainCamera;
use crate::interface::Caption;

/// The address's query as a command line: `?budget=2&no-batching`.
pub fn arguments() -> Vec<String> {
    let property = |of: JsValue, name: &str| Reflect::get(&of, &name.into());
    let query = ["location", "search"].into_iter().try_fold(js_sys::global().into(), property);
    let query = query.ok().and_then(|query| query.as_string()).unwrap_or_default();
    let flags = query.split(['?', '&']).filter(|flag| !flag.is_empty()).map(|flag| format!("--{flag}"));
    ["demo".to_owned()].into_iter().chain(flags).collect()
}

pub fn plugin(app: &mut App) {
    app.add_systems(Last, tell_page);
}

/// A canvas tells a script nothing, so what it shows is also the global `demo`.
fn tell_page(
    (status, atlas, mods, menu): (Res<AtlasStatus>, Res<ModAtlas>, Res<Mods>, Res<ModMenu>),
    (caption, diagnostics): (Res<Caption>, Res<DiagnosticsStore>),
    camera: Single<&Transform, With<MainCamera>>,
    texts: Query<(&Text, &UiGlobalTransform, &ComputedNode)>,
) {
    let place = |(text, at, node): (&Text, &UiGlobalTransform, &ComputedNode)| {
        (node.size.x > 0.0).then(|| json!({"text": text.0, "at": at.translation.to_array()}))
    };
    let measured = |path| diagnostics.get_measurement(&path).map(|measurement| measurement.value);
    let state = json!({
        "isSettled": status.is_ready() && !status.is_building() && !mods.is_installing(),
        "mods": atlas.summary().map(|summary| &summary.mods),
        "problems": atlas.problems(),
        "isMenuOpen": menu.is_open,
        "caption": caption.0,
        "sceneDraws": measured(ModAtlasDiagnosticsPlugin::WORLD_DRAW_CALLS),
        "draws": measured(ModAtlasDiagnosticsPlugin::DRAW_CALLS),
        "camera": [camera.translation.x, camera.translation.y, camera.scale.x],
        "texts": texts.iter().filter_map(place).collect::<Vec<_>>(),
    });
    _ = JSON::parse(&state.to_string()).map(|state| Reflect::set(&js_sys::global(), &"demo".into(), &state));
}
