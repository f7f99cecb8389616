//! The `assets` folder of a game's page, from one bundle to the next.
//!
//! A tab that is open goes on with the index that it has. So what that names stays for a few more bundles, a loose
//! file that has changed or gone as a piece.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use modatlas::internal::{BUNDLE_FOLDER, as_piece, resolve};
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// How many earlier bundles keep their pieces.
const KEPT_BUNDLES: u32 = 5;
const LEDGER_FILE: &str = "ledger.json";

/// Paths are below the asset root.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Ledger {
    /// The loose files that this command has put there, each with the piece that stands for its content. No other is
    /// ever deleted.
    copies: BTreeMap<String, String>,
    /// The pieces that the index doesn't name, each with how many bundles ago one did.
    outdated: BTreeMap<String, u32>,
}

pub struct Site {
    assets: PathBuf,
    /// The game's own `assets`, which may be the same.
    source: PathBuf,
    ledger: Ledger,
    written: BTreeSet<String>,
    has_changed: bool,
}

impl Site {
    pub fn open(assets: &Path, source: &Path) -> Self {
        let ledger = fs::read(assets.join(BUNDLE_FOLDER).join(LEDGER_FILE)).ok();
        let ledger = ledger.and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default();
        let (assets, source) = (assets.to_owned(), source.to_owned());
        Self { assets, source, ledger, written: BTreeSet::new(), has_changed: false }
    }

    /// An unchanged file is left alone, so that an upload by date skips it.
    pub fn write(&mut self, path: &str, content: &[u8]) -> io::Result<()> {
        self.written.insert(path.to_owned());
        let old = fs::read(self.assets.join(path)).ok();
        if old.as_deref() == Some(content) {
            return Ok(());
        }
        self.has_changed = true;
        if !Path::new(path).starts_with(BUNDLE_FOLDER) {
            match old {
                Some(old) => self.keep_as_piece(&old)?,
                None => self.make_way_for(path)?,
            }
            self.ledger.copies.insert(path.to_owned(), as_piece(content).0);
        }
        replace(&self.assets.join(path), content)
    }

    /// Removes what is too old, and returns how many files the bundle has.
    pub fn finish(mut self) -> Result<usize, Error> {
        self.retire_copies().and_then(|()| self.age_pieces()).map_err(Error::writing(&self.assets))?;
        let path = self.assets.join(BUNDLE_FOLDER).join(LEDGER_FILE);
        self.save_ledger(&path).map_err(Error::writing(&path))?;
        Ok(self.written.len())
    }

    fn keep_as_piece(&mut self, content: &[u8]) -> io::Result<()> {
        let (path, bytes) = as_piece(content);
        self.ledger.outdated.remove(&path);
        replace(&self.assets.join(path), &bytes)
    }

    /// The game may have turned a file into a folder, or a folder into a file.
    fn make_way_for(&mut self, path: &str) -> io::Result<()> {
        let (new, place) = (Path::new(path), self.assets.join(path));
        if !place.is_dir() && !new.ancestors().any(|folder| self.assets.join(folder).is_file()) {
            return Ok(());
        }
        let is_in_the_way = |old: &String, _: &mut String| new.starts_with(old) || Path::new(old).starts_with(new);
        let in_the_way: BTreeMap<_, _> = self.ledger.copies.extract_if(.., is_in_the_way).collect();
        let emptied: Vec<_> = in_the_way.keys().map(|old| self.assets.join(old)).collect();
        self.retire(in_the_way)?;
        let folders = emptied.iter().flat_map(|old| old.ancestors().take_while(|folder| folder.starts_with(&place)));
        folders.for_each(|folder| _ = fs::remove_dir(folder));
        Ok(())
    }

    fn retire_copies(&mut self) -> io::Result<()> {
        let (current, dropped) = std::mem::take(&mut self.ledger.copies)
            .into_iter()
            .partition::<BTreeMap<_, _>, _>(|(path, _)| self.written.contains(path));
        self.ledger.copies = current;
        self.retire(dropped)
    }

    /// Takes away the copies of what the game has dropped, unless someone has changed them since.
    fn retire(&mut self, dropped: BTreeMap<String, String>) -> io::Result<()> {
        if dropped.is_empty() {
            return Ok(());
        }
        // Where names have no case, a file that was only respelled is among these.
        let in_use: BTreeSet<_> =
            self.written.iter().filter_map(|path| resolve(&self.assets.join(path)).ok()).collect();
        for (path, piece) in dropped {
            let copy = self.assets.join(&path);
            let Ok(resolved) = resolve(&copy) else { continue };
            let is_confined = Path::new(&path).components().all(|part| matches!(part, Component::Normal(_)));
            let is_the_original = resolve(&self.source.join(&path)).is_ok_and(|original| original == resolved);
            if !is_confined || is_the_original || in_use.contains(&resolved) {
                continue;
            }
            if let Some(content) = fs::read(&copy).ok().filter(|content| as_piece(content).0 == piece) {
                self.keep_as_piece(&content)?;
                fs::remove_file(copy)?;
            }
        }
        Ok(())
    }

    fn age_pieces(&mut self) -> io::Result<()> {
        let is_hash = |stem: &str| stem.len() == 16 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
        let ages = std::mem::take(&mut self.ledger.outdated);
        for entry in fs::read_dir(self.assets.join(BUNDLE_FOLDER))? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let path = format!("{BUNDLE_FOLDER}/{name}");
            if !name.strip_suffix(".bin").is_some_and(is_hash) || self.written.contains(&path) {
                continue;
            }
            let age = ages.get(&path).map_or(1, |age| age.saturating_add(self.has_changed.into()));
            if age > KEPT_BUNDLES {
                fs::remove_file(self.assets.join(path))?;
            } else {
                self.ledger.outdated.insert(path, age);
            }
        }
        Ok(())
    }

    fn save_ledger(&self, path: &Path) -> io::Result<()> {
        let (text, old) = (serde_json::to_vec_pretty(&self.ledger)?, fs::read(path).ok());
        let is_needless = old.map_or(self.ledger == Ledger::default(), |old| old == text);
        if is_needless { Ok(()) } else { replace(path, &text) }
    }
}

/// In one step, since the folder may be served meanwhile.
fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let unfinished = path.with_file_name(".modatlas-unfinished");
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let result = fs::write(&unfinished, content).and_then(|()| fs::rename(&unfinished, path));
    result.inspect_err(|_| _ = fs::remove_file(&unfinished))
}
