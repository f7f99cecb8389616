//! Sprites, Overrides, Conflicts, Mods and Problems.

use serde_json::json;

use super::{WHITE, game_with_conflict};
use crate::browser::{DESKTOP, Flags, PHONE, visit, visit_with};
use crate::support::*;

#[test]
#[ignore = "needs Chromium"]
fn a_long_gallery_grows_as_it_scrolls_and_can_be_searched() {
    let game = Folder::game();
    let aliases: String = (0..1000).map(|number| format!(r#""z/{number}": (from: "units/knight"),"#)).collect();
    game.file("assets/sprites/a.ron", &format!("{{{aliases}}}"));
    let steps = r#"
        const atFirst = cards().length;
        await until(() => (page().scrollTo(0, 1e6), one('.card[title="z/999"]')));
        const afterScrolling = cards().length;
        type("KNIGHT units");
        return [atFirst < 500, afterScrolling, cards(), await colorsOf("main canvas")];"#;
    assert_eq!(visit(&game, DESKTOP, steps), json!([true, 1001, ["units/knight"], [RED]]));
}

#[test]
#[ignore = "needs Chromium"]
fn text_from_mods_stays_text() {
    const MARKUP: &str = "</script><img src=x onerror=alert(1)><i>&amp;";
    let game = Folder::game();
    game.file("mods/a/mod.ron", &format!(r#"(name: "{MARKUP}", description: "{MARKUP}", authors: ["{MARKUP}"])"#));
    let definitions = format!(
        r#"{{"{MARKUP}": (from: "units/knight"), "__proto__": (from: "{MARKUP}"), "broken": (from: "{MARKUP}?")}}"#
    );
    game.file("mods/a/sprites/a.ron", &definitions);
    let steps = r##"
        const seen = [];
        for (const address of ["#mods", "#problems", "#sprites", "#sprites?sprite=__proto__"]) {
            await go(address);
            seen.push({ text: (one("dialog[open]") ?? one("main")).textContent, injected: all("i, img").length });
        }
        return seen;"##;
    let seen = visit(&game, DESKTOP, steps);
    assert_eq!(column(&seen, "injected"), json!([0, 0, 0, 0]));
    // A card shows a name's folder apart from the rest.
    seen.as_array().unwrap().iter().for_each(|view| assert_says(view["text"].as_str().unwrap(), &[&MARKUP[2..]]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_name_that_is_only_a_source_is_found_linked_and_fought_over() {
    let game = Folder::game();
    game.file("assets/atlas.ron", r#"(exclude: ["units/*"])"#);
    game.file("assets/sprites/a.ron", r#"{"hero": (from: "units/knight"), "old": (from: "base:units/knight")}"#);
    game.image("mods/a/images/units/knight.png", [8, 4], GREEN).image("mods/b/images/units/knight.png", [8, 4], BLUE);
    let steps = r##"
        type("knight");
        const seen = { found: cards(), tags: texts("main .tags .badge"), links: [] };
        await follow('nav a[href^="#conflicts"]');
        Object.assign(seen, { conflicts: cards(), colors: await colorsOf("main canvas") });
        for (const name of ["hero", "old"]) {
            await go(`#sprites?sprite=${name}`);
            await follow("dialog .step a");
            seen.links.push(openSprite());
        }
        return seen;"##;
    let expected = json!({
        "found": ["units/knight"], "tags": ["source", "b"], "conflicts": ["units/knight"],
        "colors": [RED, GREEN, BLUE, BLUE], "links": ["units/knight source", "units/knight source"],
    });
    assert_eq!(visit(&game, DESKTOP, steps), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_conflict_shows_every_mod_and_a_labelled_result() {
    let game = game_with_conflict();
    game.file("mods/torn/images/flag.png", "").file("mods/upside/sprites/a.ron", r#"{"flag": (edits: [FlipY])}"#);
    let steps = r##"
        await go("#conflicts");
        const seen = { titles: texts("figcaption b"), roles: texts("figcaption span"), animation: [] };
        seen.colors = (await colorsOf("main canvas")).slice(2);
        for (const frame of ["0", "1", "0"]) {
            await until(() => one("main canvas").dataset.frame === frame);
            seen.animation.push(await colorOf(one("main canvas")));
        }
        return seen;"##;
    let expected = json!({
        "titles": ["base", "torn", "upside", "winter", "zoo", "Result"],
        "roles": ["image + definition", "image, failed", "definition", "image", "definition", "from zoo"],
        "colors": [BLUE, WHITE, WHITE], "animation": [RED, GREEN, RED],
    });
    assert_eq!(visit(&game, DESKTOP, steps), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn each_count_in_mods_is_that_of_the_list_that_it_opens() {
    let game = game_with_conflict();
    game.file("assets/atlas.ron", r#"(exclude: ["units/*"])"#).file("mods/zoo/mod.ron", "(colour: 1)");
    for path in ["winter/images/units/knight.png", "winter/images/snow.png", "zoo/images/snow.png"] {
        game.image(&format!("mods/{path}"), [8, 4], BLUE);
    }
    let steps = r##"
        await go("#mods");
        const seen = {};
        for (const [at, link] of all("tbody a").entries()) {
            const cell = `${link.closest("tr").querySelector("b").textContent} ${link.parentNode.dataset.title}`;
            await navigating(() => all("tbody a")[at].click());
            seen[cell] = [+link.textContent, all("main .card, main .problem").length];
            await back();
        }
        return seen;"##;
    let expected = json!({
        "winter Sources": [1, 1], "winter Overrides": [2, 2], "winter Conflicts": [2, 2],
        "zoo Sprites": [2, 2], "zoo Overrides": [2, 2], "zoo Conflicts": [2, 2], "zoo Problems": [2, 2],
    });
    assert_eq!(visit(&game, DESKTOP, steps), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_problem_has_its_path_on_disk_and_is_found_by_its_mods_names() {
    let game = Folder::game();
    game.file("mods/Frost-1.2/mod.ron", r#"(id: "wnt", name: "Long Winter")"#);
    game.file("mods/Frost-1.2/Sprites/A.ron", "{\n\"a\": (from: \"nobody\")}");
    game.file("mods/torn.zip", "no zip").file("mods/needy-2/mod.ron", r#"(requires: {"gone": "1"})"#);
    let steps = r##"
        await go("#problems");
        const found = (words) => (type(words), texts(".path").map((path) => path.replaceAll("\\", "/")));
        return ["long winter", "wnt", "torn", "needy"].map(found);"##;
    let in_frost = ["mods/Frost-1.2/Sprites/A.ron:2"];
    assert_eq!(visit(&game, DESKTOP, steps), json!([in_frost, in_frost, ["mods/torn.zip"], ["mods/needy-2/mod.ron"]]));
}

#[test]
#[ignore = "needs Chromium"]
fn long_names_are_shown_whole() {
    let game = Folder::game();
    let (long, id) = ("x".repeat(40), "a_mod_with_a_very_long_id_indeed");
    for name in [format!("{long}/{long}1{long}"), format!("{long}/{long}2{long}")] {
        game.image(&format!("assets/images/{name}.png"), [2, 2], RED);
        game.image(&format!("mods/{id}/images/{name}.png"), [2, 2], BLUE);
    }
    let steps = r##"
        const seen = { names: texts(".card .name").slice(1), cut: overflowing(".card, .card > *") };
        await go("#overrides");
        seen.cut.push(...overflowing(".card, .card > *, figcaption > *"));
        return seen;"##;
    assert_eq!(
        visit(&game, PHONE, steps),
        json!({"names": [format!("{long}1{long}"), format!("{long}2{long}")], "cut": []})
    );
}

#[test]
#[ignore = "needs Chromium"]
fn on_a_phone_each_mod_is_a_card_with_labelled_counts() {
    let game = game_with_conflict();
    game.file("mods/zoo/mod.ron", &format!(r#"(description: "{}")"#, "Many animals. ".repeat(20)));
    let steps = r##"
        await go("#mods");
        const label = (link) => page().getComputedStyle(link.parentNode, "::before").content;
        return {
            isWide: all(".about").every((cell) => cell.clientWidth > 0.75 * page().innerWidth),
            labels: all("tbody tr:last-child a").map(label),
            cut: overflowing("html, td"),
        };"##;
    let labels = ["\"Sprites\"", "\"Overrides\"", "\"Conflicts\""];
    assert_eq!(visit(&game, PHONE, steps), json!({"isWide": true, "labels": labels, "cut": []}));
}

#[test]
#[ignore = "needs Chromium"]
fn reduced_sprites_are_marked_and_their_counts_lead_to_them() {
    let game = Folder::game();
    game.image("assets/images/sky.png", [256, 256], BLUE);
    game.image("mods/maps/images/map.png", [256, 256], GREEN).image("mods/maps/images/pin.png", [2, 2], GREEN);
    let steps = r##"
        await follow("#figures a");
        const seen = { all: cards(), marks: texts(".badge.reduced"), filter: one("#show").value };
        await go("#mods");
        await follow("tbody tr:last-child .about a");
        return { ...seen, ofMod: cards() };"##;
    let flags = Flags { report: &["--quality", "half"], ..Flags::default() };
    let marks = ["reduced to 50%"; 2];
    let expected = json!({"all": ["map", "sky"], "marks": marks, "filter": "reduced", "ofMod": ["map"]});
    assert_eq!(visit_with(&game, PHONE, flags, steps), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn conflicts_has_each_that_problems_has() {
    let game = Folder::game();
    game.image("mods/a/images/yeti.png", [2, 2], RED).file("mods/b/images/yeti.png", "torn");
    game.file("mods/a/sprites/a.ron", r#"{"units/knight": (data: 1)}"#);
    game.file("mods/b/sprites/a.ron", r#"{"units/knight": (data: 2)}"#);
    let steps = r##"
        await go("#problems?q=override-conflict");
        const noted = texts(".problem a");
        await go("#conflicts?mod=b");
        return [noted.sort(), cards(), texts("figcaption span").includes("image, failed")];"##;
    let names = ["units/knight", "yeti"];
    assert_eq!(visit(&game, DESKTOP, steps), json!([names, names, true]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_memory_in_mods_adds_up_to_that_of_the_pages() {
    let game = Folder::game();
    game.file("assets/atlas.ron", r#"(groups: [(name: "default", mip_levels: 2)])"#);
    game.image("mods/a/images/squire.png", [8, 4], RED).image("mods/a/images/yeti.png", [30, 30], BLUE);
    game.file("mods/b/images/torn.png", "");
    let steps = r##"
        await go("#mods");
        const inBytes = (words) => parseFloat(words.replace("−", "-")) * (words.includes("KiB") ? 1024 : 1);
        return texts("td:last-child").map(inBytes);"##;
    let mut rows: Vec<f64> = serde_json::from_value(visit(&game, DESKTOP, steps)).unwrap();
    let (total, page_bytes) = (rows.pop().unwrap(), game.json(&["pack"])["page_bytes"].as_f64().unwrap());
    assert_eq!((rows.len(), rows[3]), (5, -128.0));
    // Each figure above 1 KiB is rounded to a tenth.
    assert!((total - page_bytes).abs() < 52.0 && (rows.iter().sum::<f64>() - page_bytes).abs() < 156.0, "{rows:?}");
}

#[test]
#[ignore = "needs Chromium"]
fn a_path_is_found_however_it_is_printed() {
    let game = Folder::game();
    game.image("mods/Big Frost/images/Yeti.png", [2, 2], BLUE);
    game.file("mods/Big Frost/sprites/a.ron", "{\n\"yeti\": (from: \"nobody\")}")
        .file("mods/torn/mod.ron", "(name: Broken mod)");
    let steps = r##"
        const count = (words) => (type(words), all("main .problem").length);
        const found = (words) => (type(words), cards());
        const ofYeti = ["images/Yeti.png", "mods\\Big Frost\\images\\Yeti.png", "./mods/Big Frost/sprites/a.ron:2:1", "sprites/a.ron:2"];
        const seen = { sprites: ofYeti.map(found), plainWord: found("images") };
        await go("#problems");
        const printed = texts(".problem .path, .problem .badge, .problem p:first-of-type");
        return { ...seen, problems: [...printed, "/games/one/mods/torn/mod.ron:1:8"].map(count) };"##;
    let (sprites, problems) = ([["yeti"]; 4], [1; 7]);
    assert_eq!(visit(&game, DESKTOP, steps), json!({"sprites": sprites, "plainWord": [], "problems": problems}));
}
