//! How the layers' images and definitions combine.

use modatlas::internal::{StepKind, StepStatus};
use modatlas::{BuildOptions, Catalog, Reservations};

use crate::support::*;

fn walker() -> Layer {
    base().image("a", &art(8, 4)).define(r#""a": (grid: (frame: (4, 4)), fps: 5, anchor: (0.0, -0.5))"#)
}

#[test]
fn the_highest_readable_image_wins() {
    let built = build([
        base().image("a", &row(&[RED])),
        layer("good").image("a", &row(&[GREEN])),
        layer("bad").file("images/a.png", "no picture"),
    ]);
    assert_eq!(built.fault(ProblemCode::ImageUnreadable).mod_id.as_deref(), Some("bad"));
    assert_eq!((built.image("a"), &*built.sprite("a").mod_id), (row(&[GREEN]), "good"));
}

#[test]
fn replacing_an_input_changes_every_sprite_derived_from_it() {
    let low = base().image("a", &row(&[RED, RED])).define(
        r#""b": (from: "a", edits: [FlipX]), "c": (layers: [(from: "b")]), "d": (sequence: ["c", "a"]),
           "original": (from: "base:a")"#,
    );
    let built = clean([low, layer("new").image("a", &row(&[GREEN, BLUE]))]);
    assert_eq!(built.frames("d"), [row(&[BLUE, GREEN]), row(&[GREEN, BLUE])]);
    assert_eq!(&*built.sprite("d").mod_id, "new");
    assert_eq!(built.image("original"), row(&[RED, RED]));
}

#[test]
fn replacing_only_a_sheets_image_keeps_its_grid_and_timing() {
    for (sheet, count) in [(imageops::flip_vertical(&art(8, 4)), 2), (art(12, 4), 3)] {
        let built = clean([walker(), layer("new").image("a", &sheet)]);
        assert_eq!(built.frames("a"), columns(&sheet, count));
        assert_eq!((built.durations("a"), built.sprite("a").anchor), (vec![200.0; count as usize], [0.0, -0.5]));
    }
}

#[test]
fn two_mods_edit_a_sprite_that_a_third_redraws_in_any_order() {
    let flip = layer("flip").define(r#""a": (edits: [FlipX])"#);
    let turn = layer("turn").define(r#""a": (edits: [Turn(1)])"#);
    let sheet = imageops::rotate180(&art(8, 4));
    let expected: Vec<_> =
        columns(&sheet, 2).iter().map(|frame| imageops::rotate90(&imageops::flip_horizontal(frame))).collect();
    for place in 1..=3 {
        let mut layers = vec![walker(), flip.clone(), turn.clone()];
        layers.insert(place, layer("redraw").image("a", &sheet));
        let built = clean(layers);
        assert_eq!((built.frames("a"), built.durations("a")), (expected.clone(), vec![200.0; 2]));
    }
}

#[test]
fn a_source_or_a_cut_starts_afresh() {
    let edited = [walker(), layer("flip").define(r#""a": (edits: [FlipX])"#)];
    let built = clean(edited.clone().into_iter().chain([layer("cut").define(r#""a": (grid: (frame: (2, 4)))"#)]));
    assert_eq!((built.frames("a"), built.durations("a")), (columns(&art(8, 4), 4), vec![]));
    let built = clean(edited.into_iter().chain([layer("own").image("b", &art(3, 3)).define(r#""a": (from: "b")"#)]));
    assert_eq!((built.image("a"), built.sprite("a").anchor), (art(3, 3), [0.0, 0.0]));
}

#[test]
fn a_mod_puts_a_badge_on_whatever_lies_below_or_comes_later() {
    let sheet = imageops::rotate180(&art(8, 4));
    let expected: Vec<_> = columns(&sheet, 2).into_iter().map(|frame| pasted(frame, &row(&[RED]), 3, 0)).collect();
    for itself in ["()", r#"(from: "a")"#] {
        let entry = format!(r#""a": (layers: [{itself}, (from: "badge", at: (3, 0))])"#);
        for place in 1..=2 {
            let mut layers = vec![walker(), layer("badges").image("badge", &row(&[RED])).define(&entry)];
            layers.insert(place, layer("redraw").image("a", &sheet));
            let built = clean(layers);
            assert_eq!(built.frames("a"), expected);
            assert_eq!((built.durations("a"), built.sprite("a").anchor), (vec![200.0; 2], [0.0, -0.5]));
        }
    }
}

#[test]
fn a_sequence_that_holds_its_own_name_keeps_the_timing() {
    let built = clean([walker(), layer("more").image("b", &art(4, 4)).define(r#""a": (sequence: ["b", "a"])"#)]);
    assert_eq!(built.frames("a")[1..], columns(&art(8, 4), 2));
    assert_eq!((built.durations("a"), built.sprite("a").anchor), (vec![200.0; 3], [0.0, -0.5]));
}

#[test]
fn of_two_definitions_in_a_layer_the_later_path_wins_with_a_warning() {
    let built = build([base()
        .image("a", &art(3, 2))
        .file("sprites/z/late.ron", r#"{"A": (edits: [FlipY])}"#)
        .file("sprites/early.ron", r#"{"a": (edits: [FlipX])}"#)]);
    assert_eq!(built.fault(ProblemCode::NameDuplicate).file.as_deref(), Some("sprites/early.ron"));
    assert_eq!(built.image("a"), imageops::flip_vertical(&art(3, 2)));
}

#[test]
fn a_drawn_portrait_cancels_a_composed_one_and_the_edits_on_it() {
    let built = clean([
        base().define(r#""a": (canvas: (4, 4), layers: [(shape: Circle)], anchor: (0.5, 0.5))"#),
        layer("gray").define(r#""a": (edits: [Grayscale])"#),
        layer("drawn").image("a", &art(4, 4)),
        layer("flip").define(r#""a": (edits: [FlipX])"#),
    ]);
    assert_eq!((built.image("a"), built.sprite("a").anchor), (imageops::flip_horizontal(&art(4, 4)), [0.5, 0.5]));
}

#[test]
fn an_image_that_replaces_an_animation_is_cut_at_its_frame_size_where_that_divides_it() {
    let low = base().image("f1", &art(4, 4)).image("f2", &art(4, 4)).define(r#""a": (pattern: "f?", fps: 5)"#);
    let built = clean([low.clone(), layer("sheet").image("a", &art(12, 4))]);
    assert_eq!((built.frames("a"), built.durations("a")), (columns(&art(12, 4), 3), vec![200.0; 3]));
    let built = clean([low, layer("still").image("a", &art(10, 4))]);
    assert_eq!((built.image("a"), built.size("a")), (art(10, 4), [10.0, 4.0]));
}

#[test]
fn a_definition_in_error_leaves_what_the_rest_provides() {
    let built = build([
        walker(),
        layer("bad").define(r#""a": (from: "nowhere", fps: 1)"#),
        layer("flip").define(r#""a": (frames: [1, 0])"#),
    ]);
    assert_eq!(built.fault(ProblemCode::UnknownSource).mod_id.as_deref(), Some("bad"));
    assert_eq!(built.frames("a"), [4, 0].map(|x| part(&art(8, 4), x, 0, 4, 4)));
    assert_eq!(built.durations("a"), [200.0; 2]);
}

#[test]
fn a_sheet_that_misfits_an_inherited_grid_gives_way_unless_it_brings_its_own() {
    let odd = layer("odd").image("a", &art(9, 3));
    let built = build([walker(), odd.clone()]);
    let problem = built.fault(ProblemCode::GridMismatch);
    assert_eq!((problem.mod_id.as_deref(), problem.file.as_deref()), (Some("odd"), Some("images/a.png")));
    assert!(problem.message.contains("`a` of `base` (sprites/all.ron:1)"), "{problem}");
    assert_eq!(built.frames("a"), clean([walker()]).frames("a"));
    let built = clean([walker(), odd.define(r#""a": (grid: (frame: (3, 3)))"#)]);
    assert_eq!((built.frames("a"), built.size("a")), (columns(&art(9, 3), 3), [4.0, 4.0]));
}

#[test]
fn a_superseded_definition_closes_no_cycle() {
    for (made, drawn) in [("left", "right"), ("right", "left")] {
        let mirror = |to: &str, from: &str| format!(r#""{to}": (from: "{from}", edits: [FlipX])"#);
        let low = base().image(drawn, &row(&[RED, RED])).define(&mirror(made, drawn));
        let redrawn = layer("new").image(made, &row(&[GREEN, BLUE])).define(&mirror(drawn, made));
        let both = format!(r#"{}, "{made}": (from: "own")"#, mirror(drawn, made));
        for high in [redrawn, layer("new").image("own", &row(&[GREEN, BLUE])).define(&both)] {
            let built = clean([low.clone(), high]);
            assert_eq!((built.image(made), built.image(drawn)), (row(&[GREEN, BLUE]), row(&[BLUE, GREEN])));
        }
    }
}

#[test]
fn explain_gives_each_image_definition_and_edit_and_whose_it_is() {
    use StepKind::{Definition, Image, Template};
    use StepStatus::{Applied, Cancelled, Failed, Replaced};

    let game = game([
        base()
            .image("u/a", &art(2, 2))
            .define(r#""red/{name}": (from: "u/{name}", edits: [FlipX]), "p": (from: "u/a")"#),
        layer("new").image("u/a", &art(2, 2)).image("p", &art(2, 2)),
        layer("top").define("\n\"red/a\": (edits: [Turn(1), Grayscale]),\n\"u/a\": (frames: [3])"),
    ]);
    let mut loaded = Catalog::open(&game).unwrap().load(Reservations::new(), &BuildOptions::default()).unwrap();
    let all = loaded.explain().unwrap();
    let place = |name| all.iter().position(|explanation| explanation.name == name).unwrap();
    let steps = |name| all[place(name)].steps.iter().map(|step| (&*step.mod_id, step.kind, step.status));
    assert!(place("u/a") < place("red/a"));
    assert!(steps("u/a").eq([("base", Image, Replaced), ("new", Image, Applied), ("top", Definition, Failed)]));
    assert!(steps("red/a").eq([("base", Template, Applied), ("top", Definition, Applied)]));
    assert!(steps("p").eq([("base", Definition, Cancelled), ("new", Image, Applied)]));
    let [made, edited] = &all[place("red/a")].steps[..] else { unreachable!() };
    assert_eq!([&made.sources, &made.edits], [&["u/a"], &["FlipX"]]);
    assert_eq!(edited.edits, ["Turn(1)", "Grayscale"]);
    assert_eq!((edited.file.as_deref(), edited.line), (Some("sprites/all.ron"), Some(2)));
}
