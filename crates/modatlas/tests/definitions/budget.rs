//! Cost is charged to whoever causes it.

use crate::support::*;

#[track_caller]
fn assert_refused(built: &Built, others: &[&str]) {
    assert_eq!(built.fault(ProblemCode::LimitExceeded).mod_id.as_deref(), Some("m"));
    assert_eq!(built.0.mods, others);
}

#[test]
fn a_mod_with_endless_edits_is_refused_for_its_work() {
    let edits = r##"Outline(color: "#000000", width: 0.001),"##.repeat(2000);
    let endless = layer("m").define(&format!(r#""x": (shape: Circle, size: (1000, 1000), edits: [{edits}])"#));
    let built = build([base(), layer("good").image("a", &art(2, 2)), endless]);
    assert_refused(&built, &["good"]);
    assert!(built.faults()[0].message.contains("work"));
}

#[test]
fn a_huge_image_is_refused_and_not_the_mod_that_tints_it() {
    let tints: String = (0..32).map(|n| format!(r##""t{n}": (from: "a", edits: [Tint("#ff00{n:02x}")]),"##)).collect();
    let huge = layer("m").define(r#""a": (shape: Circle, size: (8192, 8192))"#);
    let mut game = game([base().image("a", &art(4, 4)), huge, layer("teams").define(&tints)]);
    game.limits.memory_bytes = Some(1 << 30);
    assert_refused(&build_game(&game, |_| {}), &["teams"]);
}

#[test]
fn problems_are_capped_for_each_mod_and_code_with_a_count_of_the_rest() {
    let broken: String = (0..130).map(|n| format!("\"s{n}\": (from: \"a\", frames: [9]),\n")).collect();
    let built = build([base().image("a", &art(2, 2)), layer("m").define(&broken)]);
    assert_eq!(built.faults().len(), 101);
    assert!(built.faults().iter().any(|fault| fault.message.contains("30 more")), "{:#?}", built.faults());
}

#[test]
fn a_template_that_inflates_another_mods_art_pays_for_all_that_is_made_of_it() {
    let tints: String =
        (0..4).map(|n| format!(r##""t{n}/{{name}}": (from: "u/{{name}}", edits: [Tint("#ff00{n:02x}")]),"##)).collect();
    let army = (0..60).fold(layer("army"), |army, n| army.image(&format!("u/{n}"), &solid(64, 64, [n, 0, 0, 255])));
    for (own, careless, says) in [
        (&*tints, "(edits: [Resize(size: (1024, 1024))])", "1024×1024"),
        (&tints, r##"(edits: [Outline(color: "#000000", width: 400)])"##, "864×864"),
        (r#""u/{name}": (team: (mask: "mask"))"#, "(grid: (frame: (1, 1)))", "4096 frames of 1×1"),
    ] {
        let careless = layer("m").define(&format!(r#""u/{{name}}": {careless}"#));
        let mut game = game([base().image("mask", &art(4, 4)), army.clone().define(own), careless]);
        game.limits.memory_bytes = Some(1 << 29);
        let built = build_game(&game, |_| {});
        assert_refused(&built, &["army"]);
        assert!(built.faults()[0].message.contains(says), "{}", built.faults()[0]);
    }
}

#[test]
fn what_the_bases_template_makes_of_a_mods_names_is_that_mods_cost() {
    let low = base().image("units/u_1", &art(4, 4)).define(r#""anim/{name}": (pattern: "units/{name}_*", fps: 8)"#);
    let names: String =
        (0..3000).map(|n| format!(r#""units/{}_{n}": (from: "units/u_1"),"#, "a_".repeat(490))).collect();
    let built = build([low, layer("m").define(&names)]);
    assert_refused(&built, &[]);
    assert_eq!(built.image("anim/u"), art(4, 4));
}

#[test]
fn lists_that_are_copied_and_an_edits_scratch_count_as_memory() {
    let names: String = (0..3000).map(|n| format!(r#""x{n}": (from: "a"),"#)).collect();
    let long_list = format!(r#""x{{name}}": (durations_ms: [{}]), {names}"#, "1,".repeat(60_000));
    for careless in [&*long_list, r##""a": (edits: [Outline(color: "#000000", width: 3000)])"##] {
        let mut game = game([base().image("a", &art(4, 4)), layer("m").define(careless)]);
        game.limits.memory_bytes = Some(1 << 28);
        let built = build_game(&game, |_| {});
        assert_refused(&built, &[]);
        assert_eq!(built.image("a"), art(4, 4));
    }
}
