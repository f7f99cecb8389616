//! Each step, and each kind of path and value.

use modatlas::{Catalog, Game, Source};
use serde_json::{Value, json};

/// The text without its spaces, and the codes of the problems.
fn patched(path: &str, text: &str, steps: &str) -> (String, String) {
    let patch = format!("{{\"{path}\": [{steps}]}}");
    let game = Game::new(Source::files("assets", [(path, text.as_bytes())]));
    let catalog = Catalog::open(&game.with_mod(Source::files("m", [("a.patch.ron", patch.as_bytes())]))).unwrap();
    let text = catalog.stack().file(path).unwrap().read_text().unwrap();
    (text.split_whitespace().collect(), catalog.problems().iter().map(|problem| problem.code.as_str()).collect())
}

#[test]
fn ron_keeps_its_names_options_tuples_and_integers() {
    for (text, steps, expected) in [
        ("Unit(a: 1, b: Foot(2))", r#"Set("a", 3), Set("c", Horse)"#, "Unit(a:3,b:Foot(2),c:Horse)"),
        (
            "(a: Some(1), b: None, c: Some(2))",
            r#"Set("a", 2), Set("b", 3), Set("c", None)"#,
            "(a:Some(2),b:Some(3),c:None)",
        ),
        ("(a: Some((b: Cost(10))))", r#"Multiply("a.b", 1.15)"#, "(a:Some((b:Cost(12))))"),
        (
            "(a: 7, b: 0.1, c: 0xff, d: 1.0)",
            r#"Multiply("a", 0.5), Add("b", 0.2), Add("c", 1), Set("d", 2)"#,
            "(a:4,b:0.3,c:256,d:2.0)",
        ),
        ("(at: (1, 2))", r#"Set("at[1]", 5), Add("at[0]", -3)"#, "(at:(-2,5))"),
        ("(at: (1, 2))", r#"Set("at", [3, 4])"#, "(at:(3,4))"),
        ("(a: {}, b: {7: 1})", r#"Set("a['(2, 2)']", 1), Remove("b.*"), Set("b['8']", 1)"#, "(a:{(2,2):1},b:{8:1})"),
        ("[Some(2), None]", r#"Add("*", 2)"#, "[Some(4),None]"),
        ("(a: (Foot), b: Wrap(Foot))", r#"Set("a", Horse), Set("b", Wrap(Horse))"#, "(a:(Horse),b:Wrap(Horse))"),
        ("{Red: 1, Blue: 2}", r#"Set("Green", 3), Remove("Red")"#, "{Blue:2,Green:3}"),
        ("{(1, 2): 'a'}", r#"Merge("", {(3, 4): 'b'}), Set("['(1, 2)']", 'c')"#, "{(1,2):'c',(3,4):'b'}"),
        ("(a: U(b: 1, c: [1]))", r#"Merge("a", (b: 2, c: [3], d: true))"#, "(a:U(b:2,c:[3],d:true))"),
        ("(a: Foot(b: 1))", r#"Merge("a", Horse(c: 2))"#, "(a:Horse(c:2))"),
        ("[1, 2]", r#"Append("", 3), Insert("[0]", 0), Insert("[?@ == 3]", 9), Remove("[1]")"#, "[0,2,9,3]"),
        (
            "#![enable(implicit_some)] /* c */ (a: r#\"x\"y\"#, b: 1)",
            r#"Add("$.b", 1)"#,
            "#![enable(implicit_some)](a:r#\"x\"y\"#,b:2)",
        ),
        (
            "[(kind: Foot, a: 1), (kind: Horse, a: 1)]",
            r#"Add("[?@.kind == 'Horse'].a", 1)"#,
            "[(kind:Foot,a:1),(kind:Horse,a:2)]",
        ),
    ] {
        assert_eq!(patched("a.ron", text, steps), (expected.to_owned(), String::new()), "{steps}");
    }
}

#[test]
fn json_gets_what_serde_would_write_whatever_its_extension() {
    let steps = r#"Set("a", (b: None, c: Some(Red), d: (1, 'x'), e: Hit(2), f: Aim(g: 1.5))), Multiply("big", 1), Set("['x y']", "\u{e9}\n")"#;
    let (text, codes) = patched("map.ldtk", r#"{"z": 1e3, "big": 9007199254740993}"#, steps);
    let a = json!({"b": null, "c": "Red", "d": [1, "x"], "e": {"Hit": 2}, "f": {"Aim": {"g": 1.5}}});
    let expected = json!({"z": 1e3, "big": 9_007_199_254_740_993_u64, "a": a, "xy": "é\n"});
    assert_eq!((serde_json::from_str::<Value>(&text).unwrap(), &*codes), (expected, ""));
}

#[test]
fn paths_mean_what_the_library_finds_by_them() {
    use jsonpath_rust::JsonPath;
    let unit = |at: usize| json!({"name": format!("u{at}"), "kind": at % 3, "n": 0, "tags": vec!["t"; at % 4], "in": {"n": 0}});
    let rules = json!({"least": 1, "units": Vec::from_iter((0..40).map(unit)), "it's": {"n": 0}});
    for path in [
        "units[3].n",
        "units[-1,0].n",
        "units[1:9:3].n",
        "units[::-7].n",
        "units.*.in.n",
        "..n",
        "units[?@.name == 'u7'].n",
        "units[?@.kind == 2 && @.name != 'u5'].n",
        "units[?@.kind > $.least || !@.tags[0]].n",
        "units[?length(@.tags) >= 2]..n",
        "units[?count(@.tags.*) == 1].n",
        "units[?match(@.name, 'u[12]')].n",
        "units[?search(@.name, '3')].n",
    ] {
        let mut expected = rules.clone();
        for found in rules.query_only_path(&format!("$.{path}").replace("...", "..")).unwrap() {
            let pointer =
                found[1..].replace("['", "/").replace("']", "").replace('[', "/").replace(']', "").replace("\\'", "'");
            *expected.pointer_mut(&pointer).unwrap() = json!(1);
        }
        let (text, codes) = patched("a.json", &rules.to_string(), &format!("Add({path:?}, 1)"));
        assert_eq!((serde_json::from_str::<Value>(&text).unwrap(), &*codes), (expected, ""), "{path}");
    }
}

#[test]
fn a_step_that_fails_for_one_match_changes_none() {
    for (steps, code) in [
        (r#"Add("*", 1)"#, "patch-invalid"),
        (r#"Remove("c[0]")"#, "patch-invalid"),
        (r#"Multiply("a", 1e30)"#, "patch-invalid"),
        (r#"Set("a[", 1)"#, "patch-invalid"),
        (r#"Set("a")"#, "patch-invalid"),
        (r#"Set("x.y", 1)"#, "patch-unmatched"),
        (r#"Remove("[?@ == 5]")"#, "patch-unmatched"),
        (r#"Remove("[?((((((@))))))]")"#, "limit-exceeded"),
    ] {
        let text = r#"(a:1,b:"x",c:(1,2))"#;
        assert_eq!(patched("a.ron", text, steps), (text.to_owned(), code.to_owned()), "{steps}");
    }
}
