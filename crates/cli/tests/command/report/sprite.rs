//! The open sprite.

use serde_json::json;

use crate::browser::{DESKTOP, visit};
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
