//! The Pages section.

use serde_json::json;

use super::game_with_conflict;
use crate::browser::{DESKTOP, PHONE, visit};
use crate::support::*;

#[test]
#[ignore = "needs Chromium"]
fn pointing_names_a_sprite_and_its_link_marks_it() {
    let steps = r##"
        await go("#pages");
        atSprite("flag", "pointermove");
        const pointedAt = texts(".status");
        await go("#sprites?sprite=units/knight");
        await follow('dialog a[href^="#pages"]');
        return [...pointedAt, ...texts(".status"), one(".marker").hidden];"##;
    let expected = json!(["flag, from zoo", "units/knight, from base", false]);
    assert_eq!(visit(&game_with_conflict(), DESKTOP, steps), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_tap_with_no_movement_before_it_opens_the_sprite() {
    let steps = r##"
        await go("#pages");
        const opened = [];
        for (const name of ["flag", "units/knight"]) {
            await navigating(() => atSprite(name, "click"));
            opened.push(openSprite());
            await back();
        }
        return opened;"##;
    assert_eq!(visit(&game_with_conflict(), PHONE, steps), json!(["flag", "units/knight"]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_large_page_is_a_small_picture_first_and_then_only_the_tiles_in_sight() {
    let game = Folder::game();
    game.image("assets/images/sky.png", [8000, 500], BLUE);
    let steps = r##"
        const pixels = (image) => image.naturalWidth * image.naturalHeight;
        await go("#pages");
        await one(".sheet img").decode();
        const seen = { atFirst: all(".sheet img").map((image) => pixels(image) < 2e6) };
        await follow("#zoom");
        const [first, last] = [all(".sheet img")[0], all(".sheet img").at(-1)];
        await until(() => pixels(first) > 0);
        seen.isActualSize = first.clientWidth === first.naturalWidth;
        seen.lastBeforeScrolling = pixels(last);
        last.scrollIntoView();
        await until(() => pixels(last) > 0);
        return seen;"##;
    assert_eq!(
        visit(&game, DESKTOP, steps),
        json!({"atFirst": [true], "isActualSize": true, "lastBeforeScrolling": 0})
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_tap_that_moves_opens_the_sprite_under_the_finger_however_long_its_name_is() {
    let game = Folder::game();
    let names: Vec<_> = (0..40).map(|number| format!("{number:02}{}", "x".repeat(number * 5))).collect();
    for (number, name) in names.iter().enumerate() {
        game.image(&format!("assets/images/{name}.png"), [4, 4], [number as u8, 0, 0, 255]);
    }
    let steps = r##"
        await go("#pages");
        const opened = [];
        for (const { name } of REPORT.sprites.slice(0, 40)) {
            await navigating(() => atSprite(name, "pointermove", "click"));
            opened.push(openSprite());
            await back();
        }
        return opened;"##;
    assert_eq!(visit(&game, PHONE, steps), json!(names));
}

#[test]
#[ignore = "needs Chromium"]
fn masks_and_the_built_in_pictures_have_their_own_names() {
    let game = Folder::game();
    game.image("assets/images/mask.png", [8, 4], [128, 128, 128, 255]);
    game.file("assets/sprites/a.ron", r#"{"mask": (pack: false), "units/knight": (team: (mask: "mask"))}"#);
    let steps = r##"
        await go("#pages");
        const [mask] = spriteCalled("units/knight").masks;
        const names = [mask, ...REPORT.placeholder, ...REPORT.white].flatMap((place) => (atPlace(place, "pointermove"), texts(".status")));
        await navigating(() => atPlace(mask, "click"));
        return [...names, openSprite()];"##;
    let expected = json!([
        "the team mask of units/knight, from base",
        "the placeholder for what is broken",
        "the white texel for plain colours",
        "units/knight"
    ]);
    assert_eq!(visit(&game, DESKTOP, steps), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_shared_picture_has_all_its_names() {
    let game = Folder::game();
    game.image("mods/twins/images/squire.png", [8, 4], RED);
    let steps = r##"
        await go("#pages");
        await navigating(() => atSprite("units/knight", "click"));
        const seen = [...texts(".status"), openSprite()];
        await follow("dialog .sharers a");
        return [...seen, openSprite()];"##;
    let expected = json!(["Shared by 2: squire, from twins · units/knight, from base", "squire", "units/knight"]);
    assert_eq!(visit(&game, DESKTOP, steps), expected);
}
