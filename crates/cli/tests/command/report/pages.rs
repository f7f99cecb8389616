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
