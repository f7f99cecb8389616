//! The texture budget and the quality, in a running game.

use bevy::image::{CompressedImageFormatSupport, CompressedImageFormats as Formats};
use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use modatlas::Compression;

use super::harness::*;

fn with_map() -> GameFolder {
    let game = GameFolder::new();
    game.write("assets/images/map.png", png_of(256, 256, |_, _| GREEN));
    game
}

fn page_bytes(app: &App) -> u64 {
    app.atlas().summary().unwrap().page_bytes
}

#[test]
fn a_change_of_quality_or_budget_rebuilds_and_keeps_the_size_on_screen() {
    let game = with_map();
    let mut app = game.load();
    let map = app.spawn(AtlasSprite::new("map"));
    for (quality, budget, side) in
        [(Quality::Half, None, 128), (Quality::Quarter, None, 64), (Quality::Full, Some(100 << 10), 128)]
    {
        (app.settings().quality, app.settings().texture_budget) = (quality, budget);
        app.step(1);
        app.settle();
        let summary = app.atlas().summary().unwrap();
        assert_eq!(((summary.reduced[0].lowest_resolution * 256.0).round() as u32).ilog2(), u32::ilog2(side));
        assert!(summary.page_bytes <= budget.unwrap_or(u64::MAX));
        assert_eq!((app.drawn(map), app.component::<Sprite>(map).custom_size), (GREEN, Some(Vec2::splat(256.0))));
    }
}

#[test]
fn a_change_that_has_no_room_replaces_every_page() {
    const BUDGET: u64 = 320 << 10;
    let game = with_map();
    let mut app = loaded(game.plugin().with_hot_reload().configure(|it| it.texture_budget = Some(BUDGET)));
    let is_full_build = |app: &App| app.heard().ready.last().unwrap().is_full_build;
    game.write("assets/images/knight.png", png(BLUE));
    app.until_color("knight", BLUE);
    assert!(!is_full_build(&app) && page_bytes(&app) <= BUDGET);

    app.late().add_image("late", &square_image(256, RED), 1.0).unwrap();
    app.until(|app| {
        assert!(page_bytes(app) <= BUDGET);
        app.color("late") == Some(RED)
    });
    assert!(is_full_build(&app) && app.color("knight") == Some(BLUE));
}

#[test]
fn a_budget_that_is_too_small_fails_the_build_and_keeps_the_atlas() {
    let game = with_map();
    let mut app = game.load();
    app.settings().texture_budget = Some(16);
    app.until(|app| app.status().failure().is_some());
    assert!(app.status().failure().unwrap().reason.contains("texture budget") && app.color("map") == Some(GREEN));
}

#[test]
fn pages_are_in_the_best_format_that_the_device_has() {
    let game = with_map();
    for (supported, format) in [
        (Formats::BC | Formats::ASTC_LDR | Formats::ETC2, Some(Compression::Bc7)),
        (Formats::ASTC_LDR | Formats::ETC2, Some(Compression::Astc)),
        (Formats::ETC2, Some(Compression::Etc2)),
        (Formats::NONE, None),
    ] {
        let mut app = app(game.plugin().configure(|settings| settings.compress = true));
        app.insert_resource(CompressedImageFormatSupport(supported)).settle();
        assert_eq!(Vec::from_iter(app.atlas().pages().map(|page| page.compression)), [format]);
    }
}
