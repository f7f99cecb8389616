//! Following files as they are saved.

use std::time::Duration;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use modatlas::ProblemCode;

use super::harness::*;

const KNIGHT: &str = "assets/images/knight.png";
const DEFINITIONS: &str = "assets/sprites/all.ron";
const LOAD_ORDER: &str = "mods/load_order.ron";

#[test]
fn saving_an_image_changes_only_what_derives_from_it() {
    let game = GameFolder::new();
    game.write(DEFINITIONS, r#"{ "mirrored": (from: "knight", edits: [FlipX]) }"#);
    let mut app = game.watch();
    let mirrored = app.spawn(AtlasSprite::new("mirrored"));
    let grass = app.atlas().get("grass").unwrap().frames()[0].texture_atlas.clone();
    for color in [BLUE, WHITE] {
        game.write(KNIGHT, png(color));
        app.until(|app| app.drawn(mirrored) == color);
        let ready = app.heard().ready.last().unwrap();
        assert!(!ready.is_full_build);
        assert_eq!(ready.changed, ["knight", "mirrored"].map(Into::into));
        assert!(app.atlas().pages().len() <= 2);
    }
    assert_eq!(app.atlas().get("grass").unwrap().frames()[0].texture_atlas, grass);
    assert_eq!(app.color("grass"), Some(GREEN));
}

#[test]
fn images_can_be_added_renamed_and_deleted() {
    let game = GameFolder::with_winter();
    let mut app = game.watch();
    game.write("mods/winter/images/new/deep/ice.png", png(BLUE));
    app.until_color("new/deep/ice", BLUE);
    game.rename("mods/winter/images/new", "mods/winter/images/old");
    app.until(|app| app.color("new/deep/ice").is_none() && app.color("old/deep/ice") == Some(BLUE));
    game.write("mods/winter/images/old/deep/ice.png", png(RED));
    app.until_color("old/deep/ice", RED);
    game.rename("mods/winter/images/snow.png", "mods/winter/images/knight.png");
    app.until(|app| app.color("snow").is_none() && app.color("knight") == Some(WHITE));
    game.remove("mods/winter/images/knight.png");
    app.until_color("knight", RED);
}

#[test]
fn definitions_and_manifests_are_followed() {
    let game = GameFolder::with_winter();
    let mut app = game.watch();
    for (source, color) in [("grass", GREEN), ("snow", WHITE)] {
        game.write(DEFINITIONS, format!(r#"{{ "alias": (from: "{source}") }}"#));
        app.until_color("alias", color);
    }
    game.remove(DEFINITIONS);
    app.until_color("alias", None);
    game.write("mods/winter/mod.ron", "(scale: 2)");
    app.until(|app| app.atlas().get("snow").unwrap().size() == vec2(2.0, 2.0));
    game.write("mods/winter/mod.ron", r#"(requires: {"absent": "1"})"#);
    app.until(|app| app.color("knight") == Some(RED) && app.has_problem(ProblemCode::RequirementUnmet));
}

#[test]
fn whole_mods_and_zips_can_come_change_and_go() {
    let game = GameFolder::with_winter();
    let mut app = game.watch();
    for color in [GREEN, WHITE] {
        game.write("mods/zombies.zip", zip(&[("images/knight.png", &png(color))]));
        app.until_color("knight", color);
    }
    game.rename("mods/zombies.zip", "mods/autumn.zip");
    app.until_color("knight", BLUE);
    game.rename("mods/winter", "winter");
    app.until_color("knight", WHITE);
    game.remove("mods/autumn.zip");
    app.until_color("knight", RED);
    game.rename("winter", "mods/winter");
    app.until_color("knight", BLUE);
}

#[test]
fn an_editor_can_save_through_a_temporary_file() {
    let game = GameFolder::new();
    let mut app = game.watch();
    for (temporary, color) in [("assets/images/.knight.swp", BLUE), ("assets/images/knight.png~", WHITE)] {
        game.write(temporary, png(color)).rename(temporary, KNIGHT);
        app.until_color("knight", color);
    }
    assert_eq!((app.atlas().iter().len(), app.atlas().problems()), (2, &[][..]));
}

#[test]
fn a_half_written_file_keeps_the_last_good_art_and_is_reported_until_the_next_save() {
    let definitions = |source| format!(r#"{{ "knight": (from: "{source}") }}"#).into_bytes();
    let archive = |color| zip(&[("images/knight.png", &png(color))]);
    let manifest = |text: &str| text.as_bytes().to_vec();
    for (path, good, code, next, colors) in [
        ("mods/winter/images/knight.png", png(WHITE), ProblemCode::ImageUnreadable, png(GREEN), [WHITE, GREEN]),
        (
            "mods/winter/sprites/all.ron",
            definitions("snow"),
            ProblemCode::DefinitionsUnreadable,
            definitions("grass"),
            [WHITE, GREEN],
        ),
        ("mods/zombies.zip", archive(WHITE), ProblemCode::ModUnreadable, archive(GREEN), [WHITE, GREEN]),
        (
            "mods/winter/mod.ron",
            manifest(r#"(id: "frost")"#),
            ProblemCode::ManifestInvalid,
            manifest(r#"(requires: {"absent": "1"})"#),
            [BLUE, RED],
        ),
        (LOAD_ORDER, manifest(r#"(disabled: ["winter"])"#), ProblemCode::LoadOrderInvalid, manifest("()"), [RED, BLUE]),
    ] {
        let game = GameFolder::with_winter();
        game.write(path, good);
        let mut app = game.watch();
        app.settings().fold_in_after = Duration::ZERO;
        // In one step, so that no build sees an empty file, which some of these may be.
        game.write("half", &next[..next.len() / 2]).rename("half", path);
        app.until(|app| app.has_problem(code));
        game.write("assets/images/grass.png", png_of(8, 8, |_, _| GREEN));
        app.until(|app| app.atlas().get("grass").unwrap().size().x == 8.0);
        app.settle();
        assert_eq!((app.color("knight"), app.has_problem(code)), (Some(colors[0]), true), "{path}");
        game.write(path, next);
        app.until(|app| app.color("knight") == Some(colors[1]) && !app.has_problem(code));
    }
}

#[test]
fn saving_an_aseprite_file_is_enough() {
    const IMP: &str = "assets/images/imp.aseprite";
    let [first, second]: [&[u8]; 2] = [
        include_bytes!("../../fuzz/seeds/aseprite/rgba.aseprite"),
        include_bytes!("../../fuzz/seeds/aseprite/indexed.aseprite"),
    ];
    let game = GameFolder::new();
    let mut app = game.watch();
    game.write(IMP, first);
    app.until(|app| app.color("imp/t").is_some());
    let before = app.color("imp/t");
    game.write(IMP, &second[..200]);
    app.until(|app| app.has_problem(ProblemCode::SheetInvalid));
    assert_eq!(app.color("imp/t"), before);
    game.write(IMP, second);
    app.until(|app| app.color("imp/t").is_some_and(|color| Some(color) != before));
}

#[test]
fn a_half_written_image_keeps_art_that_was_itself_reloaded() {
    let game = GameFolder::new();
    let mut app = game.watch();
    game.write(KNIGHT, png(BLUE));
    app.until_color("knight", BLUE);
    game.write(KNIGHT, &png(WHITE)[..40]);
    app.until(|app| app.has_problem(ProblemCode::ImageUnreadable));
    app.step(5);
    assert_eq!((app.color("knight"), app.atlas().pages().len()), (Some(BLUE), 2));
}

#[test]
fn a_burst_of_a_thousand_changes_is_one_swap_after_the_last() {
    let game = GameFolder::new();
    let mut app = game.watch();
    // However slow the machine, no gap in the burst is a rest.
    app.settings().debounce = NEVER;
    let image = png(BLUE);
    for number in 0..1000 {
        game.write(&format!("assets/images/tile_{number}.png"), &image);
        app.step(usize::from(number % 20 == 0));
    }
    app.until(|app| app.status().is_building());
    assert_eq!(app.heard().reserves, 1);
    app.settings().debounce = Duration::from_millis(200);
    app.until(|app| app.heard().ready.len() > 1);
    assert_eq!(app.heard().ready[1].changed.iter().filter(|name| name.starts_with("tile_")).count(), 1000);
}

#[test]
fn the_load_order_is_followed_even_back_to_what_the_game_wrote() {
    let game = GameFolder::with_winter();
    let mut app = game.watch();
    app.mods().disable("winter").unwrap();
    app.until_color("knight", RED);
    let written = std::fs::read(game.path(LOAD_ORDER)).unwrap();
    game.write(LOAD_ORDER, "()");
    app.until_color("knight", BLUE);
    game.write(LOAD_ORDER, written);
    app.until_color("knight", RED);
}

#[test]
fn a_mutation_follows_the_data_file_that_it_was_made_from() {
    let game = GameFolder::new();
    game.write("assets/team.rgba", BLUE);
    let mut app = app(game.plugin().with_hot_reload().configure(|settings| settings.fold_in_after = Duration::ZERO));
    app.add_systems(Reserve, |mods: Res<Mods>, mut reservations: ResMut<Reservations>| {
        let color: Texel = mods.file("team.rgba").unwrap().read().unwrap().try_into().unwrap_or_default();
        reservations.add("team", Request::new("knight").mutate(move |frame, _| frame.pixels_mut().fill(color)));
    });
    app.until_color("team", BLUE);
    game.write("assets/team.rgba", WHITE);
    app.until_color("team", WHITE);
}

#[test]
fn files_are_followed_from_when_the_game_asks_for_it() {
    let game = GameFolder::new();
    let mut app = game.load();
    game.write(KNIGHT, png(BLUE));
    app.late().add("team", Request::new("grass"));
    app.settle();
    assert_eq!(app.color("knight"), Some(RED));
    app.settings().hot_reload = true;
    app.until_color("knight", BLUE);
    game.write(KNIGHT, png(WHITE));
    app.until_color("knight", WHITE);
}

#[test]
fn a_download_that_never_rests_holds_up_no_load_switch_or_save() {
    let game = GameFolder::with_winter();
    let mut app = app(game.plugin().with_hot_reload());
    let (download, mut length) = (game.path("mods/huge.zip"), 0);
    app.add_systems(First, move || {
        length += 1;
        std::fs::write(&download, vec![0; length]).unwrap();
    });
    app.until(|app| app.status().is_ready());
    app.mods().disable("winter").unwrap();
    app.until_color("knight", RED);
    game.write(KNIGHT, png(WHITE));
    app.until_color("knight", WHITE);
}
