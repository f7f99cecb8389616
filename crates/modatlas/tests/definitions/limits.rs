//! Short files that ask for a great deal. Each of these would never finish if its limit failed.

use crate::support::*;

fn entries(count: usize, entry: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| entry(number) + ",\n").collect()
}

fn with_mod(entries: &str) -> Built {
    build([base().image("s0", &art(4, 4)), layer("m").define(entries)])
}

#[track_caller]
fn assert_left_out(built: &Built) {
    assert_eq!(built.fault(ProblemCode::LimitExceeded).mod_id.as_deref(), Some("m"));
    assert!(built.0.mods.is_empty());
    assert_eq!(built.image("s0"), art(4, 4));
}

#[test]
fn one_oversized_definition_is_refused_alone() {
    for definition in [
        "(shape: Circle, size: (70000, 1))",
        "(canvas: (20000, 20000), layers: [(shape: Circle)])",
        r#"(from: "s0", edits: [Resize(size: (1e9, 1e9))])"#,
        r##"(from: "s0", edits: [Outline(color: "#000000", width: 1e9)])"##,
        r#"(from: "s0", grid: (frame: (0.001, 0.001)))"#,
        r#"(canvas: (9, 9), layers: [(from: "s0", scale: 1e9)])"#,
        &format!("(layers: [{}])", "(),".repeat(70_000)),
    ] {
        let built = with_mod(&format!(r#""big": {definition}, "fine": (from: "s0")"#));
        assert_eq!(built.messages(ProblemCode::LimitExceeded).len(), 1);
        assert!(built.faults().iter().all(|fault| fault.sprite.as_deref() == Some("big")));
        assert_eq!(built.names(), ["fine", "s0"]);
    }
}

#[test]
fn doubling_sequences_stop_at_the_limit_of_frames() {
    let doubling = entries(60, |n| format!(r#""s{n}": (sequence: ["s{0}", "s{0}"], pack: false)"#, n - 1));
    assert_eq!(with_mod(&doubling).fault(ProblemCode::LimitExceeded).sprite.as_deref(), Some("s17"));
}

#[test]
fn shared_inputs_are_computed_once() {
    let doubling =
        entries(60, |n| format!(r#""s{n}": (layers: [(from: "s{0}"), (from: "s{0}", edits: [FlipX])])"#, n - 1));
    let built = with_mod(&doubling).clean();
    assert_eq!((built.image("s59"), built.image("s60")), (imageops::flip_horizontal(&art(4, 4)), art(4, 4)));
}

#[test]
fn many_large_frames_leave_the_mod_out_before_any_is_drawn() {
    assert_left_out(&with_mod(&entries(100, |n| format!(r#""s{n}": (shape: Circle, size: (16000, {}))"#, 16000 - n))));
    let edits = "FlipX,".repeat(1000);
    assert_left_out(&with_mod(&format!(
        r#""a": (shape: Circle, size: (9000, 9000), edits: [{edits} Crop(size: (1, 1))])"#
    )));
}

#[test]
fn many_tiny_frames_leave_the_mod_out() {
    let doubling = entries(16, |n| format!(r#""s{n}": (sequence: ["s{0}", "s{0}"])"#, n - 1));
    assert_left_out(&with_mod(&(doubling + &entries(2000, |n| format!(r#""copy{n}": (from: "s16")"#)))));
}

#[test]
fn templates_times_names_leave_the_mod_out() {
    let names = entries(3000, |n| format!(r#""s{n}": (from: "s0")"#));
    assert_left_out(&with_mod(&(names + &entries(3000, |n| format!(r#""t{n}/{{name}}": (from: "{{name}}")"#)))));
}

#[test]
fn a_long_chain_is_cut_at_the_limit_of_depth() {
    let built = with_mod(&entries(20_000, |n| format!(r#""s{n}": (from: "s{}")"#, n - 1)));
    assert_eq!(built.fault(ProblemCode::LimitExceeded).sprite.as_deref(), Some("s65"));
    assert_eq!((built.names().len(), built.image("s64")), (65, art(4, 4)));
}

#[test]
fn a_long_cycle_is_one_error() {
    let built = with_mod(&entries(20_000, |n| format!(r#""s{n}": (from: "s{}")"#, n % 20_000 + 1)));
    assert_eq!(built.fault(ProblemCode::DefinitionCycle).message.matches('→').count(), 20_000);
}

#[test]
fn deep_nesting_is_refused_and_overflows_no_stack() {
    let nested = |depth| format!(r#""a": {}(from: "s0"){}"#, "(layers: [".repeat(depth), "])".repeat(depth));
    assert_eq!(with_mod(&nested(10)).clean().image("a"), art(4, 4));
    assert!(with_mod(&nested(50_000)).fault(ProblemCode::DefinitionsUnreadable).message.contains("recursion"));
}

#[test]
fn an_endless_name_is_refused_and_not_repeated() {
    let name = "é".repeat(100_000);
    for entry in [format!(r#""x{name}": (from: "s0")"#), format!(r#""a": (from: "{name}")"#)] {
        let built = with_mod(&entry);
        let problem = built.fault(ProblemCode::DefinitionInvalid);
        assert!(problem.message.contains("past the limit of 1024") && format!("{problem:?}").len() < 2000);
    }
}

#[test]
fn layers_and_pages_count_toward_a_mods_definitions() {
    let layers = format!(r#""a": (layers: [{}])"#, r#"(from: "s0"),"#.repeat(30));
    let pages =
        layer("m").file("images/a.atlas", "s0.png\n\n".repeat(15)).file("images/b.atlas", "s0.png\n\n".repeat(15));
    for large in [layer("m").define(&layers), layer("m").define(&entries(30, |n| format!(r#""s{n}": ()"#))), pages] {
        let mut game = game([base().image("s0", &art(4, 4)), large]);
        game.limits.entries = 20;
        assert_left_out(&build_game(&game, |_| {}));
    }
}
