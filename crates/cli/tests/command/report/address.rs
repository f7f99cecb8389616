//! Reloading, and going back and forward.

use serde_json::json;

use super::game_with_conflict;
use crate::browser::{DESKTOP, visit};
use crate::support::*;

#[test]
#[ignore = "needs Chromium"]
fn the_open_sprite_survives_a_reload_and_follows_the_history() {
    const ODD: &str = "odd/a b+c&q=d#e%2f?é騎";
    let game = Folder::game();
    game.file("assets/sprites/a.ron", &format!(r#"{{"{ODD}": (from: "units/knight")}}"#));
    let steps = r##"
        const seen = [];
        const look = () => seen.push([openSprite(), one("#search").value]);
        type("c&q=d#e%2f?");
        await follow("main .card"); look();
        await reload(); look();
        await follow("dialog .step a"); look();
        await back(); look();
        await back(); look();
        await forward(); look();
        await follow("dialog .heading button");
        await reload(); look();
        return seen;"##;
    let open = [Some(ODD), Some(ODD), Some("units/knight"), Some(ODD), None, Some(ODD), None];
    assert_eq!(visit(&game, DESKTOP, steps), json!(open.map(|name| (name, "c&q=d#e%2f?"))));
}

#[test]
#[ignore = "needs Chromium"]
fn closing_a_sprite_leaves_the_list_where_it_was() {
    let game = Folder::game();
    let aliases: String = (0..200).map(|number| format!(r#""z/{number}": (from: "units/knight"),"#)).collect();
    game.file("assets/sprites/a.ron", &format!("{{{aliases}}}"));
    let steps = r##"
        page().scrollTo(0, 1500);
        await navigating(() => all("main .card")[70].click());
        // As the Escape key does.
        await navigating(() => one("dialog").close());
        return [page().scrollY, page().location.hash];"##;
    assert_eq!(visit(&game, DESKTOP, steps), json!([1500, "#sprites"]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_survives_a_reload_and_follows_the_history() {
    let game = Folder::game();
    game.image("assets/images/tree.png", [2, 2], GREEN);
    game.file("assets/atlas.ron", r#"(groups: [(name: "trees", sprites: ["tree"])])"#);
    let steps = r##"
        const shown = () => [one("#page").value, one(".sheet img").getAttribute("src")];
        await go("#pages");
        one("#page").value = 1;
        await navigating(() => one("#page").dispatchEvent(new Event("change")));
        await reload();
        const reloaded = shown();
        await back();
        return [reloaded, shown()];"##;
    assert_eq!(visit(&game, DESKTOP, steps), json!([["1", "overview-1.png"], ["0", "overview-0.png"]]));
}

#[test]
#[ignore = "needs Chromium"]
fn an_address_from_an_older_report_does_no_harm() {
    let steps = r##"
        await go("#pages?page=9&mark=gone&sprite=gone%");
        const seen = [one("#page").value, one("dialog .empty").textContent];
        await go("#nowhere?mod=gone&sprite=units/knight&facing=7&frame=-1");
        return [...seen, await colorOf(one("dialog canvas")), one("main a").textContent];"##;
    let expected = json!(["0", "This report has no such name.", RED, "Clear the filters"]);
    assert_eq!(visit(&Folder::game(), DESKTOP, steps), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn going_back_and_forward_returns_to_where_each_view_was_scrolled() {
    let game = Folder::game();
    game.image("assets/images/sky.png", [3000, 1500], BLUE);
    let aliases: String = (0..900).map(|number| format!(r#""z/{number}": (from: "units/knight"),"#)).collect();
    game.file("assets/sprites/a.ron", &format!("{{{aliases}}}"));
    let steps = r##"
        await until(() => (page().scrollTo(0, 12000), page().scrollY === 12000));
        await go("#pages?zoom=actual");
        const seen = [page().scrollY];
        one(".viewer").scrollTo(700, 300);
        await back();
        seen.push(page().scrollY);
        await forward();
        return [...seen, one(".viewer").scrollLeft, one(".viewer").scrollTop];"##;
    assert_eq!(visit(&game, DESKTOP, steps), json!([0, 12000, 700, 300]));
}

#[test]
#[ignore = "needs Chromium"]
fn each_filter_is_one_step_back() {
    let steps = r##"
        choose("#layer", "zoo");
        choose("#show", "packed");
        ["f", "fl", "fla"].forEach(type);
        const seen = [page().location.hash];
        for (let step = 0; step < 3; step++) {
            await back();
            seen.push(page().location.hash);
        }
        return [seen, one("#layer").value, cards()];"##;
    let addresses = ["#sprites?q=fla&mod=zoo&show=packed", "#sprites?mod=zoo&show=packed", "#sprites?mod=zoo", ""];
    assert_eq!(visit(&game_with_conflict(), DESKTOP, steps), json!([addresses, "", ["flag", "units/knight"]]));
}
