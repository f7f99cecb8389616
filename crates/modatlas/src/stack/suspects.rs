//! Which mods to leave out when the game keeps dying while it loads: those that have changed since it last came up.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use index_vec::IndexSlice;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::files::{Files, read_path};
use super::game::Game;
use super::layer::Layer;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::platform::pace::pause;
use crate::platform::{disk, edition};

/// In the game's home. It holds none of the player's choices, and is safe to delete.
pub const SUSPECTS_FILE: &str = ".suspects.ron";

type Layers = IndexSlice<LayerId, [Layer]>;
/// For each mod's id, a number that changes with the mod's files, its options, and the game.
type Editions = BTreeMap<String, u64>;

/// Which mods to leave out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Suspicion {
    /// Those that are new or have changed since the game last came up with them.
    ChangedMods,
    /// Another order can be fatal too, or a new driver.
    AllMods,
}

/// What a game remembers of its earlier starts.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Suspects {
    /// The mods that it last came up with.
    trusted: Editions,
    /// These stay out until they change, or the player asks for them.
    left_out: Editions,
}

impl Suspects {
    pub fn read(game: &Game) -> Self {
        let bytes = path(game).and_then(|path| read_path(&path, game.limits.text_bytes).ok());
        bytes.and_then(|bytes| ron::de::from_bytes(&bytes).ok()).unwrap_or_default()
    }

    /// For the mods among `layers` that must stay out.
    pub async fn refusals(&self, layers: &Layers) -> Vec<Problem> {
        if self.left_out.is_empty() {
            return Vec::new();
        }
        let mut suspects = editions(layers).await;
        suspects.retain(|id, edition| self.left_out.get(id) == Some(edition));
        let message = "the game kept stopping while it loaded, and this mod may be why";
        suspects.keys().map(|id| Problem::new(ProblemCode::ModSuspected, message).in_mod(id)).collect()
    }

    /// The game has come up with `layers`. Any other mod that `is_wanted` stays trusted or left out, as it was.
    pub async fn trust(&mut self, layers: &Layers, is_wanted: impl Fn(&str) -> bool) {
        let mut loaded = editions(layers).await;
        self.left_out.retain(|id, _| is_wanted(id) && !loaded.contains_key(id));
        self.trusted.retain(|id, _| is_wanted(id));
        self.trusted.append(&mut loaded);
    }

    /// The game keeps dying with `layers`.
    pub async fn suspect(&mut self, layers: &Layers, which: Suspicion) {
        let mut suspects = editions(layers).await;
        if which == Suspicion::ChangedMods {
            suspects.retain(|id, edition| self.trusted.get(id) != Some(edition));
        }
        self.left_out.append(&mut suspects);
    }

    pub fn pardon(&mut self, id: &str) {
        self.left_out.remove(id);
    }

    /// A start like the last one writes nothing.
    pub fn save(&self, game: &Game) -> io::Result<()> {
        match path(game) {
            Some(path) if *self != Self::read(game) => {
                disk::replace(&path, ron::to_string(self).map_err(io::Error::other)?.as_bytes())
            }
            _ => Ok(()),
        }
    }
}

fn path(game: &Game) -> Option<PathBuf> {
    Some(game.home()?.join(SUSPECTS_FILE))
}

async fn editions(layers: &Layers) -> Editions {
    let Some((base, mods)) = layers.raw.split_first() else { return Editions::new() };
    // An update of the game can break a mod, and can mend one.
    let mut of_game = Xxh3::with_seed(edition::program_edition());
    base.files.all().iter().for_each(|file| of_game.update(file.key.as_bytes()));

    let mut editions = Editions::new();
    // A mod is the same in every season, so the parts that follow the variables count whether they are loaded or not.
    for layer in mods.iter().filter(|layer| layer.place.is_mod() && !layer.has_when) {
        let so_far = editions.entry(layer.id.to_string()).or_insert(of_game.digest());
        for files in [&layer.files].into_iter().chain(&layer.files_with_when) {
            *so_far = edition_of(layer, files, *so_far).await;
        }
    }
    editions
}

async fn edition_of(layer: &Layer, files: &Files, seed: u64) -> u64 {
    let mut hash = Xxh3::with_seed(seed);
    hash.update(format!("{} {:?}", layer.identity, layer.manifest.version()).as_bytes());
    let mut last_path = None;
    for file in files.all() {
        pause().await;
        hash.update(file.key.as_bytes());
        // A zip's entries are all one file.
        let path = files.disk_path(file);
        if path != last_path {
            hash.update(format!("{:?}", path.as_deref().and_then(edition::of_file)).as_bytes());
            last_path = path;
        }
    }
    hash.digest()
}
