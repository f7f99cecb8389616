//! The same definitions, built by the game.

use modatlas::{Blend, Definition, Edit, Grid, Pixmap, Play, Request, Rgba, Shape};

use crate::support::*;

#[test]
fn a_definition_built_in_rust_equals_the_one_in_ron() {
    let game = game([base().image("sheet", &art(11, 6)).define(
        r##""ron": (canvas: (8, 8), fps: 4, play: Once, anchor: (0.0, 0.5), layers: [
            (shape: Ring(width: 2), color: "#ff0000"),
            (from: "sheet", grid: (frame: (4, 4), margin: 1, spacing: 1), edits: [FlipY], at: (1, 0), blend: Add),
        ])"##,
    )]);
    let built = build_game(&game, |reservations| {
        let sheet = Definition::from_sprite("Sheet").with_grid(Grid::new([4.0, 4.0]).with_gaps(1.0, 1.0));
        let definition = Definition::composite([
            Definition::shape(Shape::ring(2.0), Rgba(RED)),
            sheet.with_edit(Edit::FlipY).with_at([1.0, 0.0]).with_blend(Blend::Add),
        ]);
        let definition = definition.with_canvas([8.0, 8.0]).with_fps(4.0).with_play(Play::Once);
        reservations.define("rust", definition.with_anchor([0.0, 0.5]));
    })
    .clean();
    assert_eq!(built.sprite("rust"), built.sprite("ron"));
    assert_eq!(built.durations("rust"), [250.0; 2]);
}

#[test]
fn mods_redraw_edit_and_replace_the_games_portraits() {
    let low = base().image("icons/iron", &row(&[RED])).image("icons/wood", &row(&[RED]));
    let high = layer("m").image("icons/iron", &row(&[GREEN])).image("portraits/wood", &art(3, 1));
    let built = build_game(&game([low, high.define(r#""portraits/iron": (edits: [Turn(1)])"#)]), |reservations| {
        for resource in ["iron", "wood"] {
            let layers =
                [Definition::shape(Shape::rect(0.0), Rgba(BLUE)), Definition::from_sprite(format!("icons/{resource}"))];
            reservations
                .define(&format!("portraits/{resource}"), Definition::composite(layers).with_canvas([3.0, 1.0]));
        }
    })
    .clean();
    assert_eq!(built.image("portraits/iron"), imageops::rotate90(&row(&[BLUE, GREEN, BLUE])));
    assert_eq!(built.image("portraits/wood"), art(3, 1));
    assert_eq!(built.0.pages.len(), 1);
}

#[test]
fn the_game_can_define_a_template_and_is_told_of_its_mistakes() {
    let built = build_game(&game([base(), layer("m").image("u/a", &art(2, 1))]), |reservations| {
        reservations.define("left/{name}", Definition::from_sprite("u/{name}").with_edit(Edit::FlipX));
        reservations.define("bad", Definition::from_sprite("u/a").with_fps(f32::NAN));
    });
    assert_eq!(built.image("left/a"), imageops::flip_horizontal(&art(2, 1)));
    assert_eq!(built.fault(ProblemCode::DefinitionInvalid).sprite.as_deref(), Some("bad"));
}

#[test]
fn an_added_image_is_a_source_like_any_of_the_bases() {
    let high = layer("m").image("dot", &row(&[BLUE])).define(r#""old": (from: "base:dot"), "new": (from: "dot")"#);
    let built = build_game(&game([base(), high]), |reservations| {
        reservations.add_pixmap("dot", Pixmap::from_fn(1, 1, |_, _| RED), 1.0);
    })
    .clean();
    assert_eq!((built.image("old"), built.image("new")), (row(&[RED]), row(&[BLUE])));
}

#[test]
fn what_code_mutates_or_bakes_is_never_a_source() {
    let paint = |source| Request::new(source).mutate(|frame, _| frame.pixels_mut().fill(GREEN));
    let low = base().image("a", &row(&[RED])).define(r#""b": (from: "a"), "c": (from: "painted")"#);
    let built = build_game(&game([low]), |reservations| {
        reservations.add("a", paint("a")).add("painted", paint("b"));
    });
    assert_eq!(built.fault(ProblemCode::MadeByCode).sprite.as_deref(), Some("c"));
    assert_eq!(["a", "b", "painted"].map(|name| built.image(name)[(0, 0)].0), [GREEN, RED, GREEN]);

    let built = build_game(&game([base().define(r#""c": (from: "baked")"#)]), |reservations| {
        reservations.promise("baked", [2.0, 2.0], 1.0);
    });
    assert!(built.faults().iter().any(|problem| problem.code == ProblemCode::MadeByCode));
    assert_eq!(built.names(), ["baked"]);
}

#[test]
fn a_requests_mask_is_found_in_any_spelling() {
    let game = game([base().image("a", &row(&[RED, RED])).image("ui/mask", &row(&[WHITE, CLEAR]))]);
    let built = build_game(&game, |reservations| {
        reservations.add("a", Request::new("A").edit(Edit::Mask("UI/Mask".into())));
    });
    assert_eq!(built.clean().image("a"), row(&[RED, CLEAR]));
}

#[test]
fn each_constructor_makes_the_edit_that_ron_does() {
    let (red, blue) = (Rgba(RED), Rgba(BLUE));
    for (edit, text) in [
        (Edit::crop([1.0, 2.0], [3.0, 4.0]), "Crop(at: (1, 2), size: (3, 4))"),
        (Edit::resize([3.0, 4.0], None), "Resize(size: (3, 4))"),
        (Edit::outline(red, 2.0), r##"Outline(color: "#ff0000", width: 2)"##),
        (Edit::team_color_by_mask(red, "m"), r##"TeamColor(color: "#ff0000", mask: Some("m"))"##),
        (Edit::team_color_by_ramp(red, [blue]), r##"TeamColor(color: "#ff0000", ramp: ["#0000ff"])"##),
    ] {
        assert_eq!(edit, ron::from_str(text).unwrap());
    }
}
