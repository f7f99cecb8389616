//! Options that are one choice among several.

use modatlas::{DifferenceKind, LoadOrder, ModRecord, ProblemCode};

use crate::support::*;

/// The default has no folder, and so is the mod as it is.
fn game() -> Fixture {
    let fixture = Fixture::new();
    let parts = r#"(parts: [
        (folder: "green", option: "Panels", choice: "Green"),
        (folder: "plain", option: "Panels", choice: "Plain", default: true),
        (folder: "blue", option: "Panels", choice: "Blue"),
        (folder: "extra", option: "Extra", default: true),
    ])"#;
    fixture.manifest("m", parts).dot("mods/m/images/panel.png", RED).dot("mods/m/extra/images/a.png", RED);
    fixture.dot("mods/m/green/images/panel.png", GREEN).dot("mods/m/blue/images/panel.png", BLUE);
    fixture
}

fn loaded(fixture: &Fixture) -> String {
    let parts = fixture.stack().mods()[0].parts.clone();
    Vec::from_iter(parts.into_iter().filter(|part| part.is_loaded).map(|part| part.folder)).join(" ")
}

fn choose(fixture: &Fixture, folder: &str) {
    let mut order = LoadOrder::read(fixture.path("mods/load_order.ron")).unwrap();
    order.set_choice(&fixture.stack().mods()[0], folder);
    order.write(&fixture.game).unwrap();
}

#[test]
fn a_choice_is_saved_and_switches_only_its_rivals_off() {
    let fixture = game();
    assert_eq!((color(&fixture.build_clean(), "panel"), &*loaded(&fixture)), (RED, "plain extra"));
    for (folder, panel) in [("green", GREEN), ("Blue", BLUE), ("plain", RED)] {
        choose(&fixture, folder);
        assert_eq!(color(&fixture.build_clean(), "panel"), panel);
        assert_eq!(loaded(&fixture), format!("{} extra", folder.to_lowercase()));
    }
}

#[test]
fn exactly_one_choice_is_on_whatever_the_file_says() {
    let fixture = game();
    for (written, expected) in [
        (r#""blue": true"#, "blue extra"),
        (r#""blue": true, "green": true"#, "green extra"),
        (r#""plain": false"#, "green extra"),
        (r#""plain": false, "green": false, "blue": false"#, "plain extra"),
        (r#""gone": true, "plain": false, "green": false, "blue": false"#, "plain extra"),
    ] {
        assert_eq!(
            loaded(fixture.write("mods/load_order.ron", format!(r#"(options: {{"m": {{{written}}}}})"#))),
            expected
        );
    }
}

#[test]
fn a_choice_that_can_not_be_meant_gets_a_warning() {
    for (parts, words) in [
        (r#"(folder: "a", choice: "A")"#, "no `option`"),
        (r#"(folder: "a", option: "O", choice: "A")"#, "only choice"),
        (
            r#"(folder: "a", option: "O", choice: "A", default: true), (folder: "b", option: "O", choice: "B", default: true)"#,
            "second default",
        ),
    ] {
        let fixture = Fixture::new();
        fixture.manifest("m", &format!("(parts: [{parts}])")).dot("mods/m/a/images/a.png", RED);
        let atlas = fixture.write("mods/m/b/notes.txt", "").build();
        let problem = only_problem(&atlas, ProblemCode::ValueDoubtful);
        assert_eq!((blamed(problem), names(&atlas)), (("m", "mod.ron"), vec!["a"]));
        assert_says(&problem.message, &[words]);
    }
}

#[test]
fn a_record_holds_a_choice_that_counts_and_leaves_the_others_to_the_player() {
    let mut fixture = game();
    fixture.write("mods/m/rules/a.txt", "easy").write("mods/m/blue/rules/a.txt", "hard");
    let [plain, green, blue] = ["plain", "green", "blue"].map(|folder| {
        choose(&fixture, folder);
        ModRecord::new(&fixture.stack(), ["rules/**"]).unwrap()
    });
    assert_eq!(plain, green);
    assert_eq!(plain.compare(&fixture.stack())[0].kind, DifferenceKind::Options);
    for (players, record, expected) in [("blue", &plain, "plain"), ("green", &plain, "green"), ("green", &blue, "blue")]
    {
        choose(&fixture, players);
        record.choose(&fixture.stack(), &mut fixture.game);
        assert_eq!((loaded(&fixture), record.compare(&fixture.stack())), (format!("{expected} extra"), vec![]));
    }
}
