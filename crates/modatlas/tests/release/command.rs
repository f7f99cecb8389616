//! Asking the release's command.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::generator::{Item, assemble};
use crate::outcome::{Fault, Outcome};
use crate::support::Layer;

pub struct Release {
    command: PathBuf,
    /// Its answers so far, by the hash of each stack's files.
    answers: PathBuf,
}

impl Release {
    pub fn new(command: PathBuf) -> Self {
        let program = fs::read(&command).expect("MODATLAS_RELEASE should be the path of the release's command");
        let name = format!("modatlas-release-{:x}-{:x}", xxh3_64(&program), xxh3_64(include_bytes!("outcome.rs")));
        let answers = std::env::temp_dir().join(name);
        fs::create_dir_all(&answers).unwrap();
        Self { command, answers }
    }

    pub fn pack_folder(&self, game: &Path, arguments: &[&str]) -> Outcome {
        let out = tempfile::tempdir().unwrap();
        let mut command = Command::new(&self.command);
        let output = command.arg("pack").arg(game).arg("--out").arg(out.path()).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Outcome::of_packed(out.path())
    }

    /// The mods load by their ids. A stack with an error or a warning is not compared, so its sprites are left out.
    pub fn pack(&self, stack: &[Layer]) -> Outcome {
        let files: Vec<_> = stack.iter().map(|layer| (&layer.id, &layer.files)).collect();
        let answer = self.answers.join(format!("{:032x}", xxh3_128(&postcard::to_stdvec(&files).unwrap())));
        if let Some(outcome) = fs::read(&answer).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok()) {
            return outcome;
        }
        let game = tempfile::tempdir().unwrap();
        for layer in stack {
            let root =
                game.path().join(if layer.id == "base" { "assets".into() } else { format!("mods/{}", layer.id) });
            fs::create_dir_all(&root).unwrap();
            for (path, content) in &layer.files {
                fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
                fs::write(root.join(path), content).unwrap();
            }
        }
        let mut outcome = self.pack_folder(game.path(), &["--threads", "1"]);
        if !outcome.faults.is_empty() {
            outcome.sprites.clear();
        }
        fs::write(answer, postcard::to_stdvec(&outcome).unwrap()).unwrap();
        outcome
    }

    /// Leaves items out until the release has no error or warning, and returns their numbers.
    pub fn weed(&self, items: &[Item]) -> (Vec<usize>, Outcome) {
        let mut kept: Vec<_> = (0..items.len()).collect();
        loop {
            let outcome = self.pack(&assemble(kept.iter().map(|&number| &items[number])));
            // Those of higher layers may only follow from these.
            let Some(lowest) = outcome.faults.iter().map(|fault| &fault.layer).min() else {
                return ((0..items.len()).filter(|number| !kept.contains(number)).collect(), outcome);
            };
            let faults = outcome.faults.iter().filter(|fault| fault.layer == *lowest);
            let culprits: Vec<_> = faults.map(|fault| culprit(fault, items, &kept)).collect();
            kept.retain(|number| !culprits.contains(number));
        }
    }
}

/// The item that a fault names, or else the last of its layer, or else the last of all.
fn culprit(fault: &Fault, items: &[Item], kept: &[usize]) -> usize {
    let in_layer = kept.iter().filter(|&&number| fault.layer.as_deref() == Some(items[number].layer));
    let in_file = in_layer.clone().filter(|&&number| fault.file.as_ref() == Some(&items[number].path));
    let on_line = fault.line.and_then(|line| in_file.clone().nth(line as usize - 1));
    *on_line.or(in_file.clone().next_back()).or(in_layer.clone().next_back()).or(kept.last()).unwrap()
}
