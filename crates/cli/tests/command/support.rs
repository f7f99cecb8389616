//! A game in a temporary folder, and the command run in it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use image::{Rgba, RgbaImage};
use serde_json::Value;
use tempfile::TempDir;

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A base with one red sprite, `units/knight`.
    pub fn game() -> Self {
        let game = Self::empty();
        game.image("assets/images/units/knight.png", [8, 4], RED);
        game
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    fn new_path(&self, relative: &str) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn file(&self, relative: &str, content: &str) -> &Self {
        fs::write(self.new_path(relative), content).unwrap();
        self
    }

    pub fn image(&self, relative: &str, size: [u32; 2], color: [u8; 4]) -> &Self {
        self.drawing(relative, size, |_, _| color)
    }

    pub fn drawing(&self, relative: &str, [width, height]: [u32; 2], color: impl Fn(u32, u32) -> [u8; 4]) -> &Self {
        RgbaImage::from_fn(width, height, |x, y| Rgba(color(x, y))).save(self.new_path(relative)).unwrap();
        self
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn read_image(&self, relative: &str) -> RgbaImage {
        image::open(self.path(relative)).unwrap().into_rgba8()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_modatlas"));
        command.args(arguments).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE").env_remove("CI");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn text(&self, arguments: &[&str]) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.code, Some(0), "{outcome:#?}");
        outcome.stdout
    }

    /// Runs a command that must succeed, with `--json`.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        parse(&self.text(&[arguments, &["--json"]].concat()))
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }
}

pub fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

/// One key of each object in a list.
pub fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

pub fn numbers<const N: usize>(list: &Value) -> [u32; N] {
    std::array::from_fn(|at| list[at].as_u64().unwrap() as u32)
}

/// Ignores how much space lies between words, and which way paths' slashes lean.
#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    let words = text.replace('\\', "/").split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in phrases {
        assert!(words.contains(phrase), "`{phrase}` is not in:\n{text}");
    }
}
