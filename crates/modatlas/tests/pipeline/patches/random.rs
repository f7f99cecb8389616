//! Whatever one mod's patch or file holds, the game reads its rules, the others' steps hold, and only it is blamed.

use std::collections::BTreeMap;

use fastrand::Rng;
use modatlas::{Catalog, Game, Problem, Source};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
struct Unit {
    name: String,
    cost: u16,
    tags: Vec<String>,
    range: Option<u8>,
}

type Rules = BTreeMap<String, Vec<Unit>>;

/// The careless mod means to change only those under `theirs`.
fn rules() -> Rules {
    let unit = |at: u16| Unit {
        name: format!("u{at}"),
        cost: at,
        tags: vec!["a".into()],
        range: at.is_multiple_of(2).then_some(1),
    };
    ["ours", "theirs"].map(|side| (side.to_owned(), (0..30).map(unit).collect())).into()
}

/// It does the same to `expected`.
fn sound_step(dice: &mut Rng, expected: &mut [Unit]) -> String {
    let at = dice.usize(..expected.len());
    let (unit, number) = (&mut expected[at], dice.u8(..));
    let path = if dice.bool() { format!("ours[{at}]") } else { format!("ours[?@.name == '{}']", unit.name) };
    match dice.u8(..4) {
        0 => {
            unit.cost += u16::from(number);
            format!("Add(\"{path}.cost\", {number})")
        }
        1 => {
            unit.tags.push(number.to_string());
            format!("Append(\"{path}.tags\", \"{number}\")")
        }
        2 => {
            unit.range = Some(number);
            format!("Merge(\"{path}\", (range: {number}))")
        }
        _ => {
            unit.name = format!("n{at}_{number}");
            format!("Set(\"{path}.name\", {:?})", unit.name)
        }
    }
}

fn careless_step(dice: &mut Rng) -> String {
    let verbs = ["Set", "Set", "Merge", "Remove", "Append", "Insert", "Add", "Multiply", "Put"];
    let units = ["[0]", "[99]", ".*", "[?@.cost > 3]", "[?@.name == 'u2']", "[::2]", "[?match(@.name, '(')]", "[", ""];
    let fields = [".cost", ".name", ".tags", ".tags[0]", ".range", ".cots", "..*", ""];
    let values = [
        "1",
        "-1",
        "1e99",
        "0.5",
        "\"x\"",
        "None",
        "Some(Some(1))",
        "[]",
        "[[1]]",
        "()",
        "(cost: 2)",
        "{1: 2}",
        "A(b: 'c')",
    ];
    let [verb, unit, field, value] = [&verbs[..], &units, &fields, &values].map(|all| *dice.choice(all).unwrap());
    let value = if verb == "Remove" { String::new() } else { format!(", {value}") };
    format!("{verb}(\"theirs{unit}{field}\"{value})")
}

#[test]
fn a_careless_patch_or_file_costs_only_itself() {
    let mut blamed = 0;
    for seed in 0..300 {
        let (mut dice, mut expected) = (Rng::with_seed(seed), rules().remove("ours").unwrap());
        let (path, text) = match dice.bool() {
            true => ("rules.json", serde_json::to_string(&rules()).unwrap()),
            false => ("rules.ron", ron::to_string(&rules()).unwrap()),
        };
        let patch_of = |steps: Vec<String>| format!("{{\"{path}\": [{}]}}", steps.join(",\n")).into_bytes();
        let [before, after] = ["before", "after"].map(|id| {
            Source::files(
                id,
                [("a.patch.ron", patch_of((0..8).map(|_| sound_step(&mut dice, &mut expected)).collect()))],
            )
        });
        let mut careless =
            vec![("a.patch.ron", patch_of((0..dice.usize(1..8)).map(|_| careless_step(&mut dice)).collect()))];
        match dice.u8(..6) {
            0 => careless.push((path, text[..dice.usize(..text.len())].into())),
            1 => careless[0].1.retain(|_| dice.u8(..40) > 0),
            _ => {}
        }
        let game = Game::new(Source::files("assets", [(path, text.as_bytes())]));
        let mut game = game.with_mod(before).with_mod(Source::files("careless", careless)).with_mod(after);
        game.choose(Some(["before", "careless", "after"].map(String::from).into()));
        let catalog = Catalog::open(game.check_file::<Rules>(path)).unwrap();

        let text = catalog.stack().file(path).unwrap().read_text().unwrap();
        let read: Rules =
            if path == "rules.ron" { ron::from_str(&text).unwrap() } else { serde_json::from_str(&text).unwrap() };
        assert_eq!(read["ours"], expected, "seed {seed}");
        let errors: Vec<&Problem> = catalog.problems().iter().filter(|problem| problem.is_error()).collect();
        assert!(
            errors.iter().all(|it| it.mod_id.as_deref() == Some("careless") && it.file.is_some()),
            "seed {seed}: {errors:#?}"
        );
        blamed += usize::from(!errors.is_empty());
    }
    assert!(blamed > 200, "{blamed}");
}
