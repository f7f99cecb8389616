//! Builds the examples of `docs/modding.md` from the page itself, and compares its pictures with
//! the results. `MODATLAS_REWRITE_PICTURES=1` writes the pictures instead.

use std::path::Path;

use crate::guide_art as art;
use crate::support::*;

const PAGE: &str = include_str!("../../../../docs/modding.md");

/// Each RON example's layer, path and text.
fn examples() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    PAGE.split("```ron").skip(1).map(|rest| {
        let text = rest.split("```").next().unwrap().trim_start();
        let path = text.lines().next().unwrap().strip_prefix("// ").unwrap();
        let (id, path) = path.trim_start_matches("mods/").split_once('/').unwrap();
        (id, path, text)
    })
}

/// A folder of the guide's game, with its art and its examples.
fn folder(id: &str) -> Layer {
    let images = match id {
        "assets" => vec![
            ("terrain/grass", art::ground([96, 176, 72])),
            ("terrain/lava", art::lava()),
            ("units/knight", art::knight()),
            ("army/guard", art::guard()),
            ("icons/iron", art::iron()),
            ("icons/star", art::star()),
            ("fx/spark_1", art::spark(2)),
            ("fx/spark_2", art::spark(5)),
            ("fx/spark_10", art::spark(8)),
        ],
        "winter" => vec![("terrain/grass", art::ground([226, 238, 250]))],
        "slimes" => vec![("units/slime", art::slime())],
        "gold" => vec![("units/knight", art::golden_knight())],
        "hd" => {
            vec![("units/knight", art::redrawn_in_hd(&art::knight())), ("icons/iron", art::redrawn_in_hd(&art::iron()))]
        }
        "hd_slimes" => vec![("units/slime", pasted(solid(128, 64, CLEAR), &art::redrawn_in_hd(&art::slime()), 0, 0))],
        _ => Vec::new(),
    };
    let files = images.iter().fold(layer(id), |files, (name, image)| files.image(name, image));
    examples().filter(|(owner, ..)| *owner == id).fold(files, |files, (_, path, text)| files.file(path, text))
}

fn with_mods(ids: &[&str]) -> Built {
    build(["assets"].iter().chain(ids).map(|id| folder(id)))
}

/// Each frame with its logical width.
fn shown(built: &Built, name: &str) -> Vec<(RgbaImage, f32)> {
    built.frames(name).into_iter().map(|frame| (frame, built.size(name)[0])).collect()
}

fn first(built: &Built, name: &str) -> (RgbaImage, f32) {
    shown(built, name).remove(0)
}

#[track_caller]
fn assert_pictured(name: &str, frames: &[(RgbaImage, f32)]) {
    let link = format!("images/modding/{name}.png");
    assert!(PAGE.contains(&format!("]({link})")), "the page doesn't show {link}");
    let (path, figure) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(&link), art::figure(frames));
    if std::env::var_os("MODATLAS_REWRITE_PICTURES").is_some() {
        figure.save(&path).unwrap();
    }
    let saved = image::open(&path).unwrap().into_rgba8();
    // Platforms round the last bit of a power differently.
    let is_alike =
        saved.dimensions() == figure.dimensions() && saved.iter().zip(&*figure).all(|(a, b)| a.abs_diff(*b) <= 2);
    assert!(is_alike, "{link} is out of date: run this test with MODATLAS_REWRITE_PICTURES=1");
}

#[test]
fn every_example_builds_but_the_typo_which_gives_the_message_shown() {
    for (id, ..) in examples().filter(|(id, ..)| !["assets", "typo"].contains(id)) {
        assert_eq!(with_mods(&[id]).clean().0.mods, [id]);
    }
    let message = with_mods(&["typo"]).fault(ProblemCode::UnknownSource).to_string();
    assert!(PAGE.contains(&message), "{message}");
}

#[test]
fn replacing_and_cutting_look_as_pictured() {
    let game = with_mods(&[]).clean();
    assert_pictured("replace", &[&game, &with_mods(&["winter"]).clean()].map(|built| first(built, "terrain/grass")));
    assert_pictured("grid", &[vec![(art::knight(), 64.0)], shown(&game, "units/knight")].concat());
    assert_pictured("strip", &[shown(&game, "terrain/lava"), shown(&game, "fx/spark")].concat());
    assert_eq!(game.durations("poses/knight_stride"), [250.0; 2]);
}

#[test]
fn a_unit_looks_as_pictured() {
    assert_pictured("unit", &shown(&with_mods(&[]).clean(), "army/guard/move"));
    let drilled = with_mods(&["drill"]).clean();
    assert_eq!((drilled.frames("army/guard/spin").len(), drilled.durations("army/guard/move")[0].round()), (4, 83.0));
    assert_eq!(drilled.sprite("army/guard/idle").points["hand"], [[13.0, 9.0], [10.0, 9.0], [3.0, 9.0], [6.0, 9.0]]);
}

#[test]
fn edits_templates_and_layers_look_as_pictured() {
    let built = with_mods(&["variants", "slimes"]).clean();
    let variants = ["left", "fallen", "statue", "ghost", "chosen", "face"];
    assert_pictured("edits", &variants.map(|name| first(&built, &format!("variants/{name}"))));
    let teams = ["units/knight", "red/knight", "blue/knight", "units/slime", "red/slime", "blue/slime"];
    assert_pictured("teams", &teams.map(|name| first(&built, name)));
    assert_eq!(built.sprite("red/slime").anchor, [0.0, -0.5]);
    assert_pictured("portrait", &["icons/iron", "icons/star", "portraits/iron"].map(|name| first(&built, name)));
}

#[test]
fn stacked_mods_look_as_pictured() {
    let choices: [&[&str]; 5] = [&[], &["frost"], &["veterans"], &["gold"], &["frost", "veterans", "gold"]];
    let builds = choices.map(|ids| with_mods(ids).clean());
    assert_pictured("stack", &builds.each_ref().map(|built| first(built, "units/knight")));
    assert_eq!(builds[4].durations("units/knight"), [125.0; 4]);
}

#[test]
fn hd_packs_look_as_pictured() {
    let builds = [with_mods(&[]).clean(), with_mods(&["hd"]).clean()];
    let pairs = ["red/knight", "portraits/iron"].map(|name| builds.each_ref().map(|built| first(built, name)));
    assert_pictured("hd", pairs.as_flattened());
    let slimes = with_mods(&["hd_slimes"]).clean();
    assert_eq!((slimes.frames("units/slime").len(), slimes.size("units/slime")), (2, [16.0, 16.0]));
}
