//! The open sprite.

use serde_json::json;

use super::game_with_conflict;
use crate::browser::{DESKTOP, Flags, visit, visit_with};
use crate::support::*;

#[test]
#[ignore = "needs Chromium"]
fn every_frame_clip_and_facing_can_be_seen() {
    let game = Folder::game();
    // A frame's red is its number.
    game.drawing("assets/images/ship.png", [24, 4], |x, _| [(x / 4) as u8, 0, 0, 255]);
    let ship = r#"{"ship": (strip: Horizontal, facings: (count: 2, first: East), fps: 10,
        clips: {"idle": (start: 0), "sail": (start: 2, length: 2)})}"#;
    game.file("assets/sprites/a.ron", ship);
    let steps = r##"
        const numbers = async (selector) => (await colorsOf(`dialog ${selector} canvas`)).map(([red]) => red);
        await go("#sprites?sprite=ship");
        const seen = { sheet: await numbers("[name=frame]"), clips: texts("dialog a.thumbnail") };
        await follow("dialog a.thumbnail:last-child");
        seen.facings = texts("dialog [name=facing]");
        seen.east = await numbers("[name=frame]");
        one("dialog [name=facing][value='1']").click();
        seen.west = await numbers("[name=frame]");
        const played = new Set();
        while (played.size < 2) {
            played.add(...(await numbers(".stage")));
            await new Promise(requestAnimationFrame);
        }
        seen.played = [...played].sort();
        one("dialog [name=frame][value='1']").click();
        await reload();
        seen.held = [await numbers(".stage"), texts("dialog [aria-pressed=true]")];
        return seen;"##;
    let expected = json!({
        "sheet": [0, 1, 2, 3, 4, 5], "clips": ["idle", "sail"], "facings": ["E", "W"],
        "east": [2, 3], "west": [4, 5], "played": [4, 5], "held": [[5], ["1", "W"]],
    });
    assert_eq!(visit(&game, DESKTOP, steps), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn it_tells_how_the_sprite_came_to_be_with_edits_as_ron() {
    const EDIT: &str = "Resize(size: (4.0, 2.0), filter: Nearest)";
    let game = Folder::game();
    game.file("mods/small/sprites/a.ron", &format!(r#"{{"units/knight": (edits: [{EDIT}])}}"#));
    let seen = visit(&game, DESKTOP, r#"await follow("main .card"); return one("dialog").innerText;"#);
    let said = ["4 × 2", "base image images/units/knight.png", "small definition sprites/a.ron:1", EDIT];
    assert_says(seen.as_str().unwrap(), &said);
}

#[test]
#[ignore = "needs Chromium"]
fn under_reduced_motion_it_rests_until_play_is_pressed() {
    let steps = r##"
        await go("#sprites?sprite=flag");
        const seen = texts(".stage .controls");
        one(".stage button").click();
        for (const frame of ["0", "1", "0"]) await until(() => one(".stage canvas").dataset.frame === frame);
        return seen;"##;
    let flags = Flags { browser: &["--force-prefers-reduced-motion"], ..Flags::default() };
    assert_eq!(visit_with(&game_with_conflict(), DESKTOP, flags, steps), json!(["Frame 0 · 100 msPlay"]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_note_about_several_sprites_reaches_each() {
    let game = Folder::game();
    for number in 0..8 {
        game.image(&format!("mods/a/images/{number}.png"), [2, 2], RED);
        game.image(&format!("mods/b/images/{number}.png"), [2, 2], BLUE);
    }
    let steps = r##"
        await go("#sprites?sprite=7");
        const seen = texts("dialog .problem .badge");
        await go("#problems?q=7");
        return [seen, texts("main .problem a")];"##;
    let expected = json!([["note: override-conflict"], ["0", "1", "2", "3", "4", "5", "6", "7"]]);
    assert_eq!(visit(&game, DESKTOP, steps), expected);
}
