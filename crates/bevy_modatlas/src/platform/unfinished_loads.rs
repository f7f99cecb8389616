//! A count that outlasts the process: a file in the game's home, which is there only while a load is unfinished.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};

use modatlas::Game;
use modatlas::internal::program_edition;

/// How many loads in a row have begun and not ended. Only one process has it at a time.
#[derive(Debug)]
pub(crate) struct UnfinishedLoads {
    path: PathBuf,
    file: File,
}

impl UnfinishedLoads {
    /// `None` for a game that has no mods, or while another of its processes is loading, and so hasn't died.
    pub fn open(game: &Game) -> Option<Self> {
        if game.extra_mods.is_empty() && !game.mod_directories.iter().map(PathBuf::as_path).any(Path::is_dir) {
            return None;
        }
        fs::create_dir_all(game.home()?).ok()?;
        let path = game.home()?.join(".loading");
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path).ok()?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => None,
            _ => Some(Self { path, file }),
        }
    }

    /// Those of another build of the game don't count.
    pub fn count(&self) -> u32 {
        let mut text = String::new();
        _ = (&self.file).rewind().and_then(|()| (&self.file).take(64).read_to_string(&mut text));
        text.strip_prefix(&program()).and_then(|count| count.parse().ok()).unwrap_or(0)
    }

    pub fn set(&self, count: u32) {
        _ = self.file.set_len(0).and_then(|()| (&self.file).rewind());
        _ = (&self.file).write_all(format!("{}{count}", program()).as_bytes());
    }

    pub fn clear(self) {
        _ = fs::remove_file(self.path);
    }
}

fn program() -> String {
    format!("{:016x} ", program_edition())
}
