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
