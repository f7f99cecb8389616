//! A manifest is not lost over its spelling.

use modatlas::{ModInfo, ProblemCode};

use crate::support::*;

#[track_caller]
fn read(manifest: &str) -> ModInfo {
    let fixture = Fixture::new();
    fixture.manifest("m", manifest).build_clean();
    fixture.stack().mods()[0].clone()
}

/// The order of `a`, which has the manifest, and `lib`.
fn loaded(manifest: &str, version: &str) -> String {
    Fixture::new().manifest("a", manifest).manifest("lib", &format!("(version: \"{version}\")")).build().mods.join(" ")
}

#[test]
fn a_version_may_be_a_number_or_free_text() {
    for (typed, wanted) in [
        ("2", "2.0.0"),
        ("1.10", "1.10.0"),
        ("1.2.3", "1.2.3"),
        ("v1.2.3-beta", "1.2.3-beta"),
        ("Some(\"1.2\")", "1.2.0"),
        ("\"2.0.5.b\"", "2.0.5+b"),
        ("\"Release 3,1\"", "3.1.0"),
        ("\"Version 1.0 beta 02\"", "1.0.0-beta.2"),
    ] {
        assert_eq!(read(&format!("(name: \"version: 9.9.9\", version: {typed})")).version.to_string(), wanted);
    }
    let atlas = Fixture::new().manifest("m", "(\nversion: \"final\")").build();
    assert_eq!((only_problem(&atlas, ProblemCode::ValueDoubtful).line, &atlas.mods.concat()[..]), (Some(2), "m"));
}

#[test]
fn text_and_lists_stand_for_each_other() {
    let info = read(r#"(id: 42, name: 2048, authors: "Ann", description: ["One.", "Two."])"#);
    assert_eq!([info.id, info.name, info.authors.join("+"), info.description], ["42", "2048", "Ann", "One.\nTwo."]);
    assert_eq!(read(r#"(authors: ("Ann", "Bo"))"#).authors, ["Ann", "Bo"]);
    for after in [r#""lib""#, r#"("lib")"#, r#"{"lib": "*"}"#] {
        assert_eq!(loaded(&format!("(after: {after})"), "1"), "lib a", "{after}");
    }
}

#[test]
fn requirements_may_be_listed_or_be_numbers() {
    for requires in
        [r#""lib""#, r#"["lib"]"#, r#"["lib >= 1.10"]"#, r#"["lib 1.10"]"#, r#"{"lib": 1.10}"#, r#"{"lib": "1.10+"}"#]
    {
        assert_eq!(loaded(&format!("(requires: {requires})"), "1.10"), "lib a", "{requires}");
        let is_any = !requires.contains('1');
        assert_eq!(
            loaded(&format!("(requires: {requires})"), "1.9"),
            if is_any { "lib a" } else { "lib" },
            "{requires}"
        );
    }
}

#[test]
fn a_range_holds_the_pre_releases_of_what_it_holds() {
    for (wanted, version, is_met) in [
        (">=1.1", "1.4.0-beta", true),
        (">=1.1 <2", "1.4.0-beta", true),
        ("^1.1", "1.4.0-rc.1", true),
        ("*", "0.1.0-alpha", true),
        ("1.0 - 1.4", "1.4.2-beta", true),
        ("1.0 - 1.4", "1.5.0", false),
        (">=1.1", "1.1.0-beta", false),
        ("1.1", "1.1.0-beta", false),
        (">=1.1, <2", "2.0.0-beta", false),
    ] {
        let order = loaded(&format!(r#"(requires: {{"lib": "{wanted}"}})"#), version);
        assert_eq!(order == "lib a", is_met, "{version} for {wanted}");
    }
}

#[test]
fn a_scale_may_be_written_as_packs_are_called() {
    for scale in ["2", "\"2\"", "\"2x\""] {
        let atlas =
            Fixture::new().manifest("m", &format!("(scale: {scale})")).dot("mods/m/images/a.png", RED).build_clean();
        assert_eq!(atlas.get("a").unwrap().size, [2.0, 2.0]);
    }
}

#[test]
fn a_value_that_does_nothing_gets_a_warning() {
    for manifest in [r#"(after: ["lib >= 1"])"#, r#"(conflicts: "a, b")"#, r#"(icon: "nope.png")"#] {
        only_problem(&Fixture::new().manifest("m", manifest).build(), ProblemCode::ValueDoubtful);
    }
}
