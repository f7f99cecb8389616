//! A game written for release 0.1.0, with its files in `tests/released`. Every later release must
//! compile and pass it as it is, so never edit it: add new tests elsewhere.
//!
//! Types are spelled out, because `cargo-semver-checks` doesn't compare them.
#![allow(warnings, reason = "a later lint or deprecation can't be answered with an edit")]

/// Asserts an expression's type, and its value if one is given.
macro_rules! is {
    ($type:ty, $found:expr $(, $expected:expr)?) => {{
        let found: &$type = &$found;
        $(assert_eq!(*found, $expected, stringify!($found));)?
        let _ = found;
    }};
}

mod app;
mod building;
mod definitions;
mod files;
mod mods;
mod problems;
mod scene;

use std::fs;
use std::path::Path;

use modatlas::{Atlas, BuildError, BuildOptions, Catalog, Game, Pixmap, Problem, ProblemCode, Reservations};
use serde_json::Value;
use tempfile::TempDir;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const YELLOW: [u8; 4] = [255, 255, 0, 255];
const WHITE: [u8; 4] = [255; 4];

/// A copy of the stored game, which a test may write to.
fn game_folder() -> TempDir {
    fn copy(from: &Path, to: &Path) {
        if from.is_dir() {
            fs::create_dir_all(to).unwrap();
            fs::read_dir(from).unwrap().flatten().for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
        } else {
            fs::copy(from, to).unwrap();
        }
    }
    let folder = tempfile::tempdir().unwrap();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("released/game"), folder.path());
    folder
}

#[track_caller]
fn build(game: &Game, reserve: impl Fn(&mut Reservations)) -> Atlas {
    let built: Result<Atlas, BuildError> =
        modatlas::build(game, &BuildOptions::default(), |_: &Catalog, all: &mut Reservations| reserve(all));
    let atlas = built.unwrap();
    assert_understood(&atlas.problems);
    atlas
}

/// A later release may have more to say about the game, but must read and load all of it.
#[track_caller]
fn assert_understood(problems: &[Problem]) {
    let is_fault = |problem: &Problem| problem.is_error() || problem.code == ProblemCode::UnknownField;
    assert!(!problems.iter().any(is_fault), "{problems:#?}");
}

fn pixel(atlas: &Atlas, name: &str, frame: usize, [x, y]: [u32; 2]) -> [u8; 4] {
    let image: Pixmap = atlas.frame_image(&atlas.get(name).expect(name).frames[frame]);
    image.get(x, y)
}

/// Asserts that `found` has the keys and values of `expected`. Its objects may have more keys.
#[track_caller]
fn assert_json(found: &impl serde::Serialize, expected: Value) {
    fn has(found: &Value, expected: &Value) -> bool {
        match (found, expected) {
            (Value::Object(found), Value::Object(expected)) => {
                expected.iter().all(|(key, value)| found.get(key).is_some_and(|found| has(found, value)))
            }
            (Value::Array(found), Value::Array(expected)) => {
                found.len() == expected.len() && found.iter().zip(expected).all(|(found, value)| has(found, value))
            }
            _ => found == expected,
        }
    }
    let found = serde_json::to_value(found).unwrap();
    assert!(has(&found, &expected), "{found}\nlacks some of\n{expected}");
}
