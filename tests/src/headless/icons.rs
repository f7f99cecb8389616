//! The mods' icons.

use bevy::prelude::*;
use bevy_modatlas::ModIcons;
use bevy_modatlas::prelude::*;

use super::harness::*;

/// The size and the first texel.
fn icon(app: &App, id: &str) -> Option<(UVec2, Texel)> {
    let info = app.resource::<Mods>().list().iter().find(|info| info.id == id)?;
    let image = app.resource::<Assets<Image>>().get(&app.resource::<ModIcons>().get(info)?)?;
    Some((image.size(), *image.data.as_ref()?.first_chunk()?))
}

#[test]
fn an_icon_is_decoded_only_when_asked_for_even_for_a_disabled_mod_and_follows_its_file() {
    let game = GameFolder::with_winter();
    game.write("mods/winter/icon.png", png_of(512, 256, |_, _| BLUE))
        .write("mods/broken/icon.png", "no image")
        .write("mods/other/icon.png", png(RED))
        .write("mods/load_order.ron", r#"(disabled: ["winter"])"#);
    let mut app = game.load();
    assert_eq!((icon(&app, "broken"), icon(&app, "winter"), app.asset_counts().0), (None, None, 1));
    app.until(|app| icon(app, "winter") == Some((uvec2(128, 64), BLUE)));
    assert_eq!((icon(&app, "broken"), app.asset_counts().0), (None, 2));

    game.write("mods/winter/icon.png", png(GREEN));
    app.mods().rebuild();
    app.until(|app| icon(app, "winter").expect("the old one stays meanwhile").1 == GREEN);
}

#[test]
fn only_the_icons_that_were_asked_for_last_are_kept() {
    let game = GameFolder::new();
    let ids: Vec<_> = (0..300).map(|number| format!("mod_{number}")).collect();
    ids.iter().for_each(|id| _ = game.write(&format!("mods/{id}/icon.png"), png(RED)));
    let mut app = game.load();
    for page in ids.chunks(20) {
        app.until(|app| page.iter().filter_map(|id| icon(app, id)).count() == page.len());
    }
    // With the atlas's one page.
    app.until(|app| app.asset_counts().0 == 256 + 1);
}
