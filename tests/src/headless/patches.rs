//! Patched files, as the game's own loaders get them.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::asset_source::{load, serving, until_it_is};
use super::harness::*;

#[test]
fn a_patched_file_follows_saves_and_switches_through_every_source() {
    let game = GameFolder::new();
    let patch = |steps: &str| _ = game.write("mods/cheap/a.patch.ron", format!("{{\"rules/a.ogg\": [{steps}"));
    game.write("assets/rules/a.ogg", "[10]").write("mods/whole/rules/a.ogg", "[\"no number\"]");
    patch(r#"Add("[0]", 1)]}"#);
    let source = ModSourcePlugin::behind_default_source(game.path("assets").to_str().unwrap(), ["rules/**"]);
    let plugin = game.plugin().with_hot_reload().configure_game(|game| _ = game.check_file::<Vec<u8>>("rules/**"));
    let mut app = serving(source, plugin);
    let assets = ["rules/a.ogg", "mods://rules/a.ogg"].map(|path| load(&app, path));
    let until_all_are = |app: &mut App, text: &str| {
        assets.iter().for_each(|asset| until_it_is(app, asset, text));
        app.settle();
        assert_eq!(app.mods().file("rules/a.ogg").unwrap().read_text().unwrap(), text);
    };
    until_all_are(&mut app, "[11]\n");
    patch(r#"Add("[0]", 2)]}"#);
    until_all_are(&mut app, "[12]\n");

    // Half saved.
    patch("Add(");
    app.until(|app| app.atlas().problems().iter().any(|it| it.code == modatlas::ProblemCode::PatchUnreadable));
    until_all_are(&mut app, "[12]\n");
    app.mods().disable("cheap").unwrap();
    until_all_are(&mut app, "[10]");
}
