//! The base and the loaded mods, as one stack of files.

pub(crate) mod base;
pub(crate) mod files;
pub(crate) mod game;
mod installed;
pub(crate) mod layer;
pub(crate) mod layer_file;
pub(crate) mod mods;

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use index_vec::{IndexVec, index_vec};
use xxhash_rust::xxh3::xxh3_64;

use self::base::MissingBase;
use self::files::Files;
use self::game::Game;
use self::installed::Installed;
use self::layer::Layer;
use self::layer_file::LayerFile;
use self::mods::{ModInfo, ModState, arrange};
use crate::common::layer_id::LayerId;
use crate::common::name::{BASE, key_of, normalize};
use crate::common::problem::Problem;
use crate::format::manifest::Manifest;
use crate::format::settings::Settings;
use crate::platform::workers::in_pool;

/// The base and the loaded mods, lowest first. Clones are cheap.
///
/// Paths are relative to a layer's root, and are found in any letter case. The listing is from
/// when the stack was opened; the content is read when asked for.
#[derive(Clone)]
pub struct Stack(pub(crate) Arc<StackInner>);

pub(crate) struct StackInner {
    pub game: Game,
    installed: Arc<Installed>,
    pub layers: IndexVec<LayerId, Layer>,
    layer_ids: HashMap<Arc<str>, LayerId>,
    /// Why earlier attempts at this build left mods out. They stay out.
    refused: Vec<Problem>,
    pub problems: Vec<Problem>,
    mods: Vec<ModInfo>,
    /// Mods that aren't loaded, whose icons and manifests can still be shown.
    unloaded: Vec<(String, Arc<Files>)>,
    fingerprint: u64,
}

impl StackInner {
    /// By any normalized id that it goes by.
    pub fn layer_called(&self, id: &str) -> Option<LayerId> {
        self.layer_ids.get(id).or_else(|| self.layer_ids.get(self.installed.ids.resolve(id))).copied()
    }
}

impl Stack {
    /// Lists the base and the mods, reads their manifests, and puts them in order.
    pub fn open(game: &Game) -> Result<Self, MissingBase> {
        in_pool(game.threads, || Self::open_in_this_pool(game))
    }

    pub(crate) fn open_in_this_pool(game: &Game) -> Result<Self, MissingBase> {
        Ok(Self::arranged(game, Arc::new(Installed::find(game)?), Vec::new()))
    }

    /// The same stack, less the mods that the `refusals` name and those that require them.
    pub(crate) fn without(&self, refusals: Vec<Problem>) -> Self {
        Self::arranged(&self.0.game, self.0.installed.clone(), [self.0.refused.clone(), refusals].concat())
    }

    fn arranged(game: &Game, installed: Arc<Installed>, refused: Vec<Problem>) -> Self {
        let mut problems = installed.problems.clone();
        let (base, folders) = (installed.base.clone(), installed.base_folders.clone());
        let mut layers = index_vec![Layer::new(BASE, &game.base, base, Manifest::default(), folders)];
        let (mut mods, mut unloaded, mut stored) = (Vec::new(), Vec::new(), String::new());
        let Installed { ids, player, .. } = &*installed;
        for found in arrange::arrange(installed.mods.clone(), ids, player, game, &refused, &mut problems) {
            if let ModState::LeftOut(problem) = &found.info.state {
                problems.push((**problem).clone());
            }
            match found.files {
                Some(files) if found.info.state == ModState::Loaded => {
                    problems.extend(found.problems);
                    stored.extend([&found.stored_as, "\n"]);
                    layers.push(Layer::new(
                        &found.info.id,
                        &found.info.source,
                        files,
                        found.manifest,
                        found.image_folders,
                    ));
                }
                files => unloaded.extend(files.map(|files| (found.info.id.clone(), files))),
            }
            mods.push(found.info);
        }
        let layer_ids = layers.iter_enumerated().map(|(id, layer): (LayerId, &Layer)| (layer.id.clone(), id)).collect();
        Self(Arc::new(StackInner {
            game: game.clone(),
            installed,
            layers,
            layer_ids,
            refused,
            problems,
            mods,
            unloaded,
            fingerprint: xxh3_64(stored.as_bytes()),
        }))
    }

    /// Every installed mod with its state, in load order. Superseded copies come last.
    pub fn mods(&self) -> &[ModInfo] {
        &self.0.mods
    }

    /// The settings in force: `atlas.ron`, and then the game's changes.
    pub fn settings(&self) -> &Settings {
        &self.0.installed.settings
    }

    /// A hash of the loaded mods' ids, versions and order, for a save to remember. It is the same
    /// on every system and in every release.
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    /// The winning copy of a file.
    pub fn file(&self, path: &str) -> Option<LayerFile<'_>> {
        self.every_file(path).next_back()
    }

    /// Every layer's copy of a file, lowest first.
    pub fn every_file(&self, path: &str) -> impl DoubleEndedIterator<Item = LayerFile<'_>> + use<'_> {
        let key = key_of(path);
        self.0.layers.iter().filter_map(move |layer| self.find(&layer.id, &layer.files, key.as_deref()?))
    }

    /// One layer's copy of a file, even if that mod is disabled or left out.
    pub fn file_in(&self, mod_id: &str, path: &str) -> Option<LayerFile<'_>> {
        let mod_id = normalize(mod_id);
        let mod_id = self.0.installed.ids.resolve(&mod_id);
        let loaded = self.0.layer_called(mod_id).map(|id| &self.0.layers[id]);
        let layers = loaded.into_iter().map(|layer| (&*layer.id, &layer.files));
        let (id, files) = layers
            .chain(self.0.unloaded.iter().map(|(id, files)| (id.as_str(), files)))
            .find(|(id, _)| *id == mod_id)?;
        self.find(id, files, &key_of(path)?)
    }

    /// The normalized paths of all layers' files at any depth below `folder`, sorted.
    pub fn list(&self, folder: &str) -> Vec<&str> {
        let Some(folder) = key_of(folder) else { return Vec::new() };
        let paths: BTreeSet<_> =
            self.0.layers.iter().flat_map(|layer| layer.files.below(&folder)).map(|file| &*file.key).collect();
        paths.into_iter().collect()
    }

    /// Every layer's copy of each file at any depth below `folder`, the lowest layer's first.
    pub fn every_file_below(&self, folder: &str) -> impl Iterator<Item = LayerFile<'_>> + use<'_> {
        let folder = key_of(folder);
        self.0.layers.iter().flat_map(move |layer| {
            let below = folder.as_deref().map_or(&[][..], |folder| layer.files.below(folder));
            below.iter().map(|file| LayerFile { mod_id: &layer.id, files: &layer.files, file, game: &self.0.game })
        })
    }

    fn find<'a>(&'a self, mod_id: &'a str, files: &'a Files, key: &str) -> Option<LayerFile<'a>> {
        Some(LayerFile { mod_id, files, file: files.get(key)?, game: &self.0.game })
    }
}

impl std::fmt::Debug for Stack {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.0.layers.iter().map(|layer| &layer.id)).finish()
    }
}
