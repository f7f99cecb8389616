//! The demo's command line, on a copy of its game.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;
use walkdir::WalkDir;

/// Without the choices of whoever has played in this checkout.
fn copy_of_the_game() -> TempDir {
    let (root, copy) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), TempDir::new().unwrap());
    for entry in ["assets", "mods"].into_iter().flat_map(|folder| WalkDir::new(root.join(folder))) {
        let entry = entry.unwrap();
        let target = copy.path().join(entry.path().strip_prefix(&root).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir(target).unwrap();
        } else if entry.file_name() != "load_order.ron" {
            fs::copy(entry.path(), target).unwrap();
        }
    }
    copy
}

fn run_in(game: &Path, arguments: &[&str]) -> Output {
    let mut demo = Command::new(env!("CARGO_BIN_EXE_demo"));
    for display in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
        demo.env_remove(display);
    }
    demo.current_dir(game).env("BEVY_ASSET_ROOT", game).args(arguments).output().unwrap()
}

fn summary(game: &Path, arguments: &[&str]) -> Value {
    let output = run_in(game, &[arguments, &["--json"]].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_game_and_its_four_mods_load_onto_one_page_with_no_error_or_warning() {
    let summary = summary(copy_of_the_game().path(), &["--headless"]);
    assert_eq!(summary["mods"], json!(["art_hd", "autumn", "dragons", "gilded"]));
    assert_eq!(summary["page_count"], 1);
    // That the reskin wins over the HD pack.
    let problems = summary["problems"].as_array().unwrap();
    let problems: Vec<_> = problems.iter().map(|problem| [&problem["severity"], &problem["mod"]]).collect();
    assert_eq!(problems, [["note", "autumn"]]);
}

#[test]
fn a_headless_run_uses_a_cache_only_when_it_is_given_one() {
    let game = copy_of_the_game();
    let from_cache = |arguments: &[&str]| summary(game.path(), arguments)["from_cache"] == true;
    let (plain, cached) = (&["--headless"][..], &["--headless", "--cache", "cache"][..]);
    assert_eq!([plain, cached, cached, plain].map(from_cache), [false, false, true, false]);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_it_loads_without_a_window_and_says_so() {
    let game = copy_of_the_game();
    let output = run_in(game.path(), &[]);
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("no display"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("4 mods on 1 page"));
}

#[test]
fn no_such_game_exits_with_2_and_names_the_folder() {
    let output = run_in(TempDir::new().unwrap().path(), &["--headless", "--game", "nowhere"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("nowhere"));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_crowd_takes_one_draw_call_from_the_atlas_and_hundreds_from_loose_images_that_bevy_draws() {
    let game = copy_of_the_game();
    let draw_calls = |arguments: &[&str]| summary(game.path(), arguments)["draw_calls"].as_u64().unwrap();
    assert_eq!(draw_calls(&["--offscreen", "--sprites", "500"]), 1);
    // Its 27 textures fit one batch.
    assert_eq!(draw_calls(&["--offscreen", "--sprites", "500", "--loose"]), 1);
    assert!(draw_calls(&["--offscreen", "--sprites", "500", "--loose", "--no-batching"]) > 400);
}

#[test]
fn winter_brings_no_error_or_warning() {
    let game = copy_of_the_game();
    let settings = game.path().join("assets/atlas.ron");
    let text = fs::read_to_string(&settings).unwrap();
    assert!(text.contains(r#"["summer", "winter"]"#));
    fs::write(&settings, text.replace(r#"["summer", "winter"]"#, r#"["winter"]"#)).unwrap();
    let summary = summary(game.path(), &["--headless"]);
    assert!(summary["problems"].as_array().unwrap().iter().all(|problem| problem["severity"] == "note"), "{summary}");
}
