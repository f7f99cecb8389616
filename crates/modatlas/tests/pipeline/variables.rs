//! Parts that follow the game's variables, and the base's own parts.

use std::time::Duration;

use modatlas::internal::Suspicion;
use modatlas::{Atlas, Cache, DifferenceKind, ModRecord, ProblemCode, Request, Severity, Stack};

use crate::support::*;

const VARIABLES: &str = r#"variables: {"season": ["summer", "winter", "autumn"], "lang": ["en", "pt-BR"]}"#;
const WINTER_PART: &str = r#"(parts: [(folder: "cold", when: {"season": "winter"})])"#;
const WHITE: Color = [255; 4];

/// Red grass, which is white in winter.
fn game() -> Fixture {
    let fixture = Fixture::new();
    with_parts(&fixture, r#"(folder: "Snow", when: {"season": "winter"})"#);
    fixture.dot("assets/images/grass.png", RED).dot("assets/Snow/images/grass.png", WHITE);
    fixture
}

fn with_parts(fixture: &Fixture, parts: &str) {
    fixture.write("assets/atlas.ron", format!("({VARIABLES}, parts: [{parts}])"));
}

fn set<'a>(fixture: &'a mut Fixture, name: &str, value: &str) -> &'a Fixture {
    fixture.game.variables.insert(name.into(), value.into());
    fixture
}

fn winter() -> Fixture {
    let mut fixture = game();
    set(&mut fixture, "season", "winter");
    fixture
}

#[track_caller]
fn without_warnings(atlas: Atlas) -> Atlas {
    assert!(atlas.problems.iter().all(|problem| problem.severity == Severity::Note), "{:#?}", atlas.problems);
    atlas
}

#[test]
fn a_part_of_the_base_loads_while_its_variable_has_that_value() {
    let mut fixture = game();
    fixture.write("assets/rules.txt", "warm").write("assets/Snow/Rules.txt", "cold");
    for (value, grass, rules) in [(None, RED, "warm"), (Some("Winter"), WHITE, "cold"), (Some("autumn"), RED, "warm")] {
        fixture.game.variables.extend(value.map(|value| ("SEASON".into(), value.into())));
        let (atlas, stack) = (fixture.build_clean(), fixture.stack());
        assert_eq!((names(&atlas), color(&atlas, "grass"), atlas.mods.len()), (vec!["grass"], grass, 0));
        assert_eq!(&*atlas.get("grass").unwrap().mod_id, "base");
        for file in [stack.file("rules.txt"), stack.file_in("base", "rules.txt")].map(Option::unwrap) {
            assert_eq!((file.mod_id(), &*file.read_text().unwrap()), ("base", rules));
        }
        assert_eq!(stack.list(""), ["atlas.ron", "images/grass.png", "rules.txt"]);
        assert_eq!(stack.variable("season"), Some(&*value.unwrap_or("summer").to_lowercase()));
        assert_eq!((stack.variable("lang"), stack.variable("tide")), (Some("en"), None));
    }
}

#[test]
fn all_conditions_must_hold_and_a_list_takes_any_of_its_values() {
    let mut fixture = game();
    let when = r#"{"season": ["winter", "autumn"], "lang": "pt-br"}"#;
    fixture.manifest("m", &format!(r#"(parts: [(folder: "p", when: {when}, option: "P", default: true)])"#));
    fixture.dot("mods/m/p/images/sign.png", BLUE);
    for (season, lang, is_loaded) in [("autumn", "en", false), ("summer", "pt-BR", false), ("autumn", "pt-BR", true)] {
        set(&mut fixture, "season", season);
        assert_eq!(set(&mut fixture, "lang", lang).build_clean().get("sign").is_some(), is_loaded);
    }
    fixture.write("mods/load_order.ron", r#"(options: {"m": {"p": false}})"#);
    assert!(fixture.build_clean().get("sign").is_none());
}

#[test]
fn parts_with_a_when_lie_above_every_skin_in_their_owners_order() {
    let mut fixture = game();
    fixture.dot("mods/zebra/images/grass.png", BLUE).write("mods/zebra/rules.txt", "zebra");
    fixture.write("assets/Snow/rules.txt", "snow");
    assert_eq!(color(&fixture.build_clean(), "grass"), BLUE);
    let atlas = set(&mut fixture, "season", "winter").build_clean();
    assert_eq!((color(&atlas, "grass"), &*atlas.get("grass").unwrap().mod_id), (WHITE, "base"));
    assert_eq!(fixture.stack().file("rules.txt").unwrap().read_text().unwrap(), "snow");

    let atlas = fixture.manifest("a", WINTER_PART).dot("mods/a/cold/images/grass.png", GREEN).build_clean();
    assert_eq!((color(&atlas, "grass"), atlas.mods.join(" ")), (GREEN, "a zebra".into()));
    fixture.manifest("b", WINTER_PART).dot("mods/b/cold/images/grass.png", RED);
    assert_eq!(color(&without_warnings(fixture.build()), "grass"), RED);
}

#[test]
fn mods_conflict_only_where_their_order_decides() {
    let mut fixture = game();
    fixture.dot("mods/x/images/grass.png", BLUE).dot("mods/y/images/grass.png", GREEN);
    only_problem(&fixture.build(), ProblemCode::OverrideConflict);
    set(&mut fixture, "season", "winter").build_clean();
    fixture.manifest("a", WINTER_PART).dot("mods/a/cold/images/grass.png", RED).build_clean();
    let atlas = fixture.manifest("b", WINTER_PART).dot("mods/b/cold/images/grass.png", RED).build();
    assert_says(&only_problem(&atlas, ProblemCode::OverrideConflict).message, &["`a` also has", "`b` loads later"]);
}

#[test]
fn a_season_that_states_its_cut_is_safe_from_a_skins() {
    let fixture = winter();
    let cut = r#"{"grass": (strip: Horizontal)}"#;
    fixture.write("assets/sprites/a.ron", cut).write("assets/Snow/sprites/a.ron", cut);
    fixture.image("mods/skin/images/grass.png", &solid(24, 4, BLUE));
    fixture.write("mods/skin/sprites/a.ron", r#"{"grass": (strip: Horizontal, frames: [4, 5])}"#);
    let atlas = without_warnings(fixture.build());
    assert_eq!((color(&atlas, "grass"), atlas.get("grass").unwrap().frames.len()), (WHITE, 1));
}

#[test]
fn a_part_of_the_base_without_a_when_lies_below_the_mods_unless_it_is_with_one() {
    let fixture = game();
    with_parts(&fixture, r#"(folder: "snow"), (folder: "fix", with: ["Skin"])"#);
    fixture.dot("assets/fix/images/tree.png", GREEN);
    let atlas = fixture.build_clean();
    assert_eq!((names(&atlas), color(&atlas, "grass")), (vec!["grass"], WHITE));
    let atlas = fixture.dot("mods/skin/images/grass.png", BLUE).dot("mods/skin/images/tree.png", BLUE).build_clean();
    assert_eq!(["grass", "tree"].map(|name| color(&atlas, name)), [BLUE, GREEN]);
}

#[test]
fn a_seasons_image_keeps_the_size_the_frames_and_the_mods_edits_over_an_hd_pack() {
    let fixture = winter();
    fixture.write("assets/sprites/a.ron", r#"{"grass": (grid: (frame: (4, 4)))}"#);
    fixture.image("assets/images/grass.png", &solid(8, 4, RED));
    fixture.image("assets/Snow/images/grass.png", &solid(16, 8, GREEN));
    fixture.manifest("hd", "(scale: 4)").image("mods/hd/images/grass.png", &solid(32, 16, BLUE));
    fixture.write("mods/night/sprites/a.ron", r#"{"grass": (edits: [Grayscale])}"#);
    let atlas = without_warnings(fixture.build());
    let (sprite, [red, green, ..]) = (atlas.get("grass").unwrap(), color(&atlas, "grass"));
    assert_eq!((sprite.size, sprite.frames.len(), frame(&atlas, "grass", 0).width()), ([4.0; 2], 2, 8));
    assert_eq!(red, green);
}

#[test]
fn the_bases_own_image_is_the_seasons_whatever_lies_between() {
    let fixture = winter();
    fixture.manifest("big", "(scale: 1)").image("mods/big/images/grass.png", &solid(16, 16, BLUE));
    fixture.write("mods/big/sprites/a.ron", r#"{"lawn": (from: "base:grass")}"#);
    let atlas = without_warnings(fixture.build_with(|reservations| _ = reservations.include_after("base", "grass")));
    for name in ["lawn", "base:grass"] {
        assert_eq!((color(&atlas, name), atlas.get(name).unwrap().size), (WHITE, [4.0; 2]));
    }
}

#[test]
fn a_mod_gives_way_to_a_definition_in_a_part_of_the_base() {
    let fixture = winter();
    fixture.image("assets/images/walk.png", &solid(16, 4, RED)).image("mods/m/images/walk.png", &solid(4, 4, BLUE));
    fixture.write("assets/sprites/a.ron", r#"{"walk": (strip: Horizontal)}"#);
    let atlas = fixture.write("assets/Snow/sprites/a.ron", r#"{"walk": (frames: [3])}"#).build();
    let errors: Vec<_> = atlas.problems.iter().filter(|problem| problem.is_error()).map(blamed).collect();
    assert_eq!((errors, color(&atlas, "walk")), (vec![("m", "images/walk.png")], RED));
}

#[test]
fn a_mutation_that_fails_on_a_mods_art_is_tried_again_on_the_base_with_its_parts() {
    let fixture = winter();
    fixture.dot("assets/images/tree.png", RED).dot("mods/m/images/tree.png", BLUE);
    fixture.write("assets/Snow/sprites/a.ron", r#"{"tree": (size: (9, 9))}"#);
    let request = || Request::new("tree").mutate(|image, _| assert_ne!(image.get(0, 0), BLUE));
    let atlas = fixture.build_with(|reservations| _ = reservations.add("tree", request()));
    assert_eq!((color(&atlas, "tree"), atlas.get("tree").unwrap().size), (RED, [9.0; 2]));
    assert_eq!(blamed(&atlas.problems[0]).0, "m");
}

#[test]
fn a_part_of_the_base_is_blamed_as_the_base_and_has_no_mods_limits() {
    let mut fixture = winter();
    (fixture.game.limits.work, fixture.game.limits.entries) = (1_000_000, 40);
    for seed in 0..24 {
        fixture.image(&format!("assets/Snow/images/{seed}.png"), &noise(seed, 256, 256));
    }
    let copies: String = (0..50).map(|number| format!(r#""copy{number}": (from: "grass"),"#)).collect();
    fixture.write("assets/Snow/sprites/a.ron", format!(r#"{{{copies} "x": (from: "nobody")}}"#));
    let atlas = fixture.dot("mods/m/images/a.png", RED).build();
    assert_eq!(blamed(only_problem(&atlas, ProblemCode::UnknownSource)), ("base", "Snow/sprites/a.ron"));
    assert_eq!((atlas.sprites.len(), atlas.mods.join(" ")), (76, "m".into()));
}

#[test]
fn a_parts_folder_is_not_read_as_the_bases_images_and_may_hold_other_pictures() {
    let mut fixture = Fixture::new();
    let parts = r#"parts: [(folder: "snow", when: {"season": "winter"}), (folder: "pt", when: {"lang": "pt-BR"})]"#;
    fixture.write("assets/atlas.ron", format!(r#"(image_folders: {{"**/art": ""}}, {VARIABLES}, {parts})"#));
    fixture.dot("assets/snow/art/ice.png", WHITE).dot("assets/ui/title.png", RED).dot("assets/pt/ui/title.png", BLUE);
    assert_eq!(names(&set(&mut fixture, "lang", "pt-BR").build_clean()), [""; 0]);
    assert_eq!(names(&set(&mut fixture, "season", "winter").build_clean()), ["ice"]);
}

#[test]
fn only_restricts_a_mods_seasons_and_never_the_bases() {
    let fixture = winter();
    fixture.manifest("m", WINTER_PART).dot("mods/m/cold/images/grass.png", BLUE).dot("mods/m/cold/images/a.png", BLUE);
    let atlas = fixture.write("mods/load_order.ron", r#"(only: {"m": ["a"], "base": ["a"]})"#).build();
    assert_eq!(["grass", "a"].map(|name| color(&atlas, name)), [WHITE, BLUE]);
}

#[test]
fn an_old_name_in_a_mods_season_is_renamed_and_one_that_the_bases_part_has_is_not() {
    let fixture = winter();
    let renamed = r#"renamed: {"lawn": "grass", "ice": "water"}"#;
    let parts = r#"parts: [(folder: "snow", when: {"season": "winter"})]"#;
    fixture.write("assets/atlas.ron", format!("({VARIABLES}, {renamed}, {parts})"));
    fixture.dot("assets/images/water.png", BLUE).dot("assets/Snow/images/ice.png", WHITE);
    let atlas = fixture.manifest("m", WINTER_PART).dot("mods/m/cold/images/lawn.png", GREEN).build();
    assert_eq!(["grass", "ice", "water"].map(|name| color(&atlas, name)), [GREEN, WHITE, BLUE]);
}

#[test]
fn a_mods_season_repaints_the_sheet_of_the_bases() {
    let fixture = winter();
    let sheet = "ui.png\nsize: 4, 4\nbutton\nbounds: 0, 0, 4, 4\n";
    fixture.write("assets/images/ui.atlas", sheet).dot("assets/images/ui.png", RED);
    fixture.write("assets/Snow/images/ui.atlas", sheet).dot("assets/Snow/images/ui.png", WHITE);
    assert_eq!(color(&fixture.dot("mods/skin/images/ui.png", BLUE).build(), "button"), WHITE);
    fixture.manifest("m", WINTER_PART).dot("mods/m/cold/images/ui.png", GREEN);
    assert_eq!(color(&fixture.build(), "button"), GREEN);
}

#[test]
fn a_slip_in_a_when_is_a_warning_with_the_nearest_word_and_costs_only_that_part() {
    for (when, message, hint) in [
        (r#"{"saeson": "winter"}"#, "no variable `saeson`", "did you mean `season`?"),
        (r#"{"season": "wintre"}"#, "`season` has no value `wintre`", "did you mean `winter`?"),
        (r#"{"season": "monsoon"}"#, "no value `monsoon`", "`summer`, `winter`, `autumn`"),
        (r#"{"season": []}"#, "needs a variable and a value", "write it as"),
        (r#""winter""#, "needs a variable and a value", "write it as"),
    ] {
        let fixture = winter();
        fixture.manifest("m", &format!(r#"(parts: [(folder: "p", when: {when})])"#));
        let atlas = fixture.dot("mods/m/p/images/a.png", RED).dot("mods/m/images/b.png", RED).build();
        let problem = only_problem(&atlas, ProblemCode::ValueDoubtful);
        assert_eq!((blamed(problem), names(&atlas)), (("m", "mod.ron"), vec!["b", "grass"]));
        assert_says(&problem.message, &["`p`", message]);
        assert_says(&problem.hint, &[hint]);
    }
}

#[test]
fn what_the_game_gets_wrong_is_blamed_on_its_settings() {
    let atlas = set(&mut game(), "season", "wintr").build();
    let problem = only_problem(&atlas, ProblemCode::ValueDoubtful);
    assert_eq!((&*problem.hint, color(&atlas, "grass")), ("did you mean `winter`?", RED));

    let many = |count, entry: &str| (0..count).map(|n| entry.replace('#', &format!("{n}"))).collect::<String>();
    for (settings, code) in [
        (r#"parts: [(folder: "snow", when: {"season": "winter"})]"#.to_owned(), ProblemCode::ValueDoubtful),
        (r#"parts: [(folder: "snow", option: "Snow")]"#.into(), ProblemCode::ValueDoubtful),
        (r#"parts: [(folder: "../mods")]"#.into(), ProblemCode::ValueDoubtful),
        (r#"variables: {"season": []}"#.into(), ProblemCode::SettingsInvalid),
        (r#"variables: {"a": ["x"], "A": ["y"]}"#.into(), ProblemCode::SettingsInvalid),
        (format!("parts: [{}]", many(65, "(),")), ProblemCode::LimitExceeded),
        (format!("variables: {{{}}}", many(65, r#""v#": ["a"],"#)), ProblemCode::LimitExceeded),
        (format!(r#"variables: {{"v": [{}]}}"#, many(257, r#""a#","#)), ProblemCode::LimitExceeded),
    ] {
        let atlas = game().write("assets/atlas.ron", format!("({settings})")).build();
        assert_eq!((blamed(only_problem(&atlas, code)), color(&atlas, "grass")), (("base", "atlas.ron"), RED));
    }
    let fixture = game();
    fixture.manifest("m", &format!(r#"(parts: [(folder: "p", when: {{{}}})])"#, many(65, r#""v#": "a","#)));
    assert_says(&verdict(&fixture.stack(), "m").message, &["more than 64 variables"]);
}

#[test]
fn the_cache_keeps_the_seasons_apart() {
    let mut fixture = game();
    fixture.options.cache = Some(Cache::new(fixture.path("cache")));
    for (season, grass) in [("summer", RED), ("winter", WHITE)].repeat(2) {
        assert_eq!(color(&keep(set(&mut fixture, "season", season).build_clean()), "grass"), grass);
    }
}

#[test]
fn a_suspected_mod_stays_out_in_another_season() {
    let mut fixture = winter();
    fixture.manifest("m", WINTER_PART).dot("mods/m/cold/images/grass.png", BLUE);
    in_steps(Duration::from_secs(60), Stack::suspect(&fixture.game, Suspicion::AllMods), || {}).unwrap();
    for season in ["winter", "summer"] {
        let atlas = set(&mut fixture, "season", season).build();
        assert_eq!(blamed(only_problem(&atlas, ProblemCode::ModSuspected)).0, "m");
    }
}

fn record(fixture: &Fixture) -> ModRecord {
    ModRecord::with_animations(&fixture.stack(), ["rules/**"], ["**"]).unwrap()
}

fn differences(record: &ModRecord, fixture: &Fixture) -> Vec<(String, DifferenceKind)> {
    record.compare(&fixture.stack()).into_iter().map(|it| (it.mod_id, it.kind)).collect()
}

#[test]
fn players_in_other_seasons_and_with_other_seasonal_art_have_equal_records() {
    let mut fixture = game();
    fixture.write("assets/Snow/sprites/a.ron", r#"{"grass": (data: 1)}"#).write("assets/Snow/rules/a.txt", "cold");
    fixture.manifest("m", WINTER_PART).write("mods/m/cold/sprites/a.ron", r#"{"grass": (data: 2)}"#);
    let in_summer = record(fixture.write("mods/m/cold/rules/a.txt", "colder"));
    assert_eq!(in_summer.mods.len(), 1);
    fixture.manifest("art", WINTER_PART).dot("mods/art/cold/images/grass.png", BLUE);
    set(&mut fixture, "season", "winter").build_clean();
    assert_eq!((record(&fixture), differences(&in_summer, &fixture)), (in_summer.clone(), vec![]));

    in_summer.choose(&fixture.stack(), &mut fixture.game);
    assert_eq!((color(&fixture.build(), "grass"), fixture.stack().variable("season")), (BLUE, Some("winter")));
}

#[test]
fn what_a_part_would_change_in_another_season_counts() {
    let data = |value: u32| format!(r#"{{"grass": (data: {value})}}"#);
    for (path, before, after, id) in [
        ("mods/m/cold/sprites/a.ron", data(1), data(2), "m"),
        ("mods/m/cold/rules/a.txt", "1".into(), "2".into(), "m"),
        ("mods/m/mod.ron", WINTER_PART.into(), WINTER_PART.replace("winter", "autumn"), "m"),
        ("assets/Snow/sprites/a.ron", data(1), data(2), "base"),
        ("assets/Snow/rules/a.txt", "1".into(), "2".into(), "base"),
    ] {
        let fixture = game();
        fixture.manifest("m", WINTER_PART).write("mods/m/cold/rules/b.txt", "b");
        let recorded = record(fixture.write(path, before));
        assert_eq!(differences(&recorded, fixture.write(path, after)), [(id.to_owned(), DifferenceKind::Content)]);
    }
}

#[test]
fn a_mod_counts_for_frames_that_only_one_season_shows() {
    for folder in ["", "cold/"] {
        let fixture = winter();
        let recorded = record(fixture.write("assets/sprites/a.ron", r#"{"grass": (strip: Horizontal, fps: 4)}"#));
        fixture.manifest("m", WINTER_PART).write("mods/m/cold/readme.txt", "");
        fixture.image(&format!("mods/m/{folder}images/grass.png"), &solid(12, 4, BLUE));
        assert_eq!(differences(&recorded, &fixture), [("m".to_owned(), DifferenceKind::Extra)]);
    }
}
