//! Thousands of mods that each say the same thing give the right result, and a report that grows no faster.

use crate::support::*;

const MODS: usize = 1500;

fn many(each: impl Fn(Layer, usize) -> Layer) -> impl Iterator<Item = Layer> {
    let mods: Vec<_> = (0..MODS).map(|number| each(layer(&format!("m{number}")), number)).collect();
    [base().image("a", &row(&[RED, BLUE]))].into_iter().chain(mods)
}

#[track_caller]
fn assert_all_left_out(built: &Built) {
    assert_eq!((built.0.mods.len(), built.faults().len(), built.image("a")), (0, MODS, row(&[RED, BLUE])));
    let said: usize = built.faults().iter().map(|fault| fault.to_string().len()).sum();
    assert!(said < 1000 * MODS, "{said} bytes");
}

#[test]
fn each_lacks_the_same_mod() {
    assert_all_left_out(&build(many(|it, _| it.file("mod.ron", r#"(requires: {"library": "*"})"#))));
}

#[test]
fn all_lie_on_one_cycle() {
    let link = |it: Layer, number| it.file("mod.ron", format!(r#"(requires: {{"m{}": "*"}})"#, (number + 1) % MODS));
    assert_all_left_out(&build(many(link)));
}

#[test]
fn each_is_too_large() {
    let huge =
        |number, part| format!(r#""x{number}_{part}": (shape: Circle, size: ({}, {})),"#, 16000 - number, 16000 - part);
    let all = |it: Layer, number| it.define(&(0..12).map(|part| huge(number, part)).collect::<String>());
    assert_all_left_out(&build(many(all)));
}

#[test]
fn each_redraws_and_edits_one_name() {
    let flip = |it: Layer, number| {
        it.image("a", &row(&[GREEN, WHITE])).define(if number == 0 { "" } else { r#""a": (edits: [FlipX])"# })
    };
    assert_eq!(clean(many(flip)).image("a"), row(&[WHITE, GREEN]));
}

#[test]
fn one_names_thousands_of_layers_that_are_not_there() {
    let wrong: String = (0..MODS).map(|number| format!("\"d{number}\": (from: \"mx{number}:a\"),\n")).collect();
    let built = build(many(|it, _| it.file("mod.ron", "")).chain([layer("z").define(&wrong)]));
    assert_eq!((built.0.mods.len(), built.faults().len()), (MODS + 1, 101));
    assert!(built.faults().iter().all(|fault| fault.mod_id.as_deref() == Some("z")));
}

#[test]
fn each_has_a_damaged_image_of_one_name() {
    let damaged = |it: Layer, _| {
        let mut it = it.image("a", &art(64, 8));
        let bytes = &mut it.files[0].1;
        bytes.truncate(bytes.len() - 30);
        it
    };
    let built = build(many(damaged));
    assert_eq!((built.messages(ProblemCode::ImageUnreadable).len(), built.image("a")), (MODS, row(&[RED, BLUE])));
}
