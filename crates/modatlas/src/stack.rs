//! The base and the loaded mods, as one stack of files.

pub(crate) mod base;
mod downloads;
mod file_check;
pub(crate) mod files;
pub(crate) mod game;
pub(crate) mod game_id;
pub(crate) mod image_paths;
pub(crate) mod installed;
pub(crate) mod layer;
pub(crate) mod layer_file;
mod layering;
pub(crate) mod mods;
pub(crate) mod patches;
pub(crate) mod seen;
pub(crate) mod suspects;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use index_vec::IndexVec;

use self::base::{MissingBase, doubt_variables};
use self::files::Files;
use self::game::{Game, WhenHolds};
use self::image_paths::ImagePaths;
use self::installed::{Installed, Player};
use self::layer::Layer;
use self::layer_file::LayerFile;
use self::mods::choices::Choices;
use self::mods::ids::Ids;
use self::mods::load_order::LoadOrder;
use self::mods::parts::PartInfo;
use self::mods::{ModInfo, ModState, arrange};
use self::patches::Patched;
use self::patches::history::FileHistory;
use self::patches::layers::Layers;
use self::seen::Seen;
use self::suspects::{Suspects, Suspicion};
use crate::common::layer_id::LayerId;
use crate::common::name::{BASE, key_of, normalize};
use crate::common::papers::is_paper;
use crate::common::problem::Problem;
use crate::format::renames::Renames;
use crate::format::settings::Settings;
use crate::platform::pace::{block_on, pause_before_pass};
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
    pub seen: Arc<Seen>,
    player: Player,
    pub layers: IndexVec<LayerId, Layer>,
    base_parts: Vec<PartInfo>,
    /// The `only` in force, by id: the player's, or that of a match.
    pub only: BTreeMap<String, Vec<String>>,
    layer_ids: HashMap<Arc<str>, LayerId>,
    /// Why earlier attempts at this build left mods out. They stay out.
    refused: Vec<Problem>,
    pub problems: Vec<Problem>,
    mods: Vec<ModInfo>,
    /// By id, the place among those of the copy that counts.
    places: HashMap<String, usize>,
    /// All the files of each, unless it can't be opened.
    files: Vec<Option<Arc<Files>>>,
    fallbacks: Vec<String>,
    patched: OnceLock<Patched>,
}

impl StackInner {
    pub fn ids(&self) -> &Ids {
        &self.installed.ids
    }

    pub fn image_paths(&self) -> &ImagePaths {
        &self.installed.base_folders.paths
    }

    /// Whether a normalized path lies in the folder of definitions.
    pub fn is_among_definitions(&self, key: &str) -> bool {
        self.installed.settings.is_among_definitions(key)
    }

    pub fn is_in_own_format(&self, key: &str) -> bool {
        self.installed.is_in_own_format(key)
    }

    fn for_patches(&self) -> Layers<'_> {
        Layers { layers: &self.layers, game: &self.game, installed: &self.installed }
    }

    /// With those of all its parts.
    pub fn base_files(&self) -> &Files {
        &self.installed.base
    }

    /// By any normalized id that it goes by.
    pub fn layer_called(&self, id: &str) -> Option<LayerId> {
        self.layer_ids.get(id).or_else(|| self.layer_ids.get(self.installed.ids.resolve(id))).copied()
    }

    /// Each of the mods' copies, with all its files unless it can't be opened.
    pub fn copies(&self) -> impl Iterator<Item = (&ModInfo, Option<&Files>)> {
        self.mods.iter().zip(self.files.iter().map(Option::as_deref))
    }

    /// Whether the copy of this mod that is used is so because the player has switched a later one off.
    pub fn is_fallback(&self, id: &str) -> bool {
        self.fallbacks.iter().any(|other| other == id)
    }

    /// By any id that it goes by, whatever its state.
    pub fn mod_called(&self, id: &str) -> Option<(&ModInfo, Option<&Files>)> {
        let place = *self.places.get(self.installed.ids.resolve(id))?;
        Some((&self.mods[place], self.files[place].as_deref()))
    }

    /// The mods that state no id, by what their files' names call them.
    pub fn namesakes(&self) -> HashMap<&str, Vec<&ModInfo>> {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        for found in self.installed.mods.iter().filter(|found| found.naming.is_some()) {
            by_name.entry(&*found.plain_id).or_default().extend(self.mod_called(&found.info.id).map(|(info, _)| info));
        }
        by_name
    }
}

impl Stack {
    /// Lists the base and the mods, reads their manifests, and puts them in order.
    pub fn open(game: &Game) -> Result<Self, MissingBase> {
        block_on(Self::open_async(game))
    }

    /// As [`open`](Self::open), with pauses.
    #[doc(hidden)]
    pub async fn open_async(game: &Game) -> Result<Self, MissingBase> {
        in_pool(game.threads, async || Self::open_in_this_pool(game).await).await
    }

    pub(crate) async fn open_in_this_pool(game: &Game) -> Result<Self, MissingBase> {
        let mut stack = Self::listed(game).await?;
        let suspected = Suspects::read(game).refusals(&stack.0.layers).await;
        if !suspected.is_empty() {
            stack = stack.without(suspected);
        }
        let mods = stack.0.copies().filter_map(|(info, files)| Some((info, files?)));
        let refusals = downloads::fetch(game, &stack.0.installed, stack.base_parts(), mods).await?;
        Ok(if refusals.is_empty() { stack } else { stack.without(refusals) })
    }

    /// Of a bundle, it downloads only the index.
    pub(crate) async fn listed(game: &Game) -> Result<Self, MissingBase> {
        let installed = Arc::new(Installed::find(game).await?);
        pause_before_pass(installed.base.all().len()).await;
        let player = installed.player.clone();
        Ok(Self::arranged(game, installed, Arc::default(), player, Vec::new()))
    }

    /// The same stack, less the mods that the `refusals` name and those that require them.
    pub(crate) fn without(&self, refusals: Vec<Problem>) -> Self {
        let StackInner { game, installed, seen, player, refused, .. } = &*self.0;
        Self::arranged(game, installed.clone(), seen.clone(), player.clone(), [refused.clone(), refusals].concat())
    }

    /// The same stack, but with all the sprites of these mods.
    pub(crate) fn unrestricted(&self, ids: &[String]) -> Self {
        let (mut game, mut order) = (self.0.game.clone(), self.load_order().clone());
        game.chosen_only.clear();
        order.only.clone_from(&self.0.only);
        ids.iter().for_each(|id| _ = order.only.remove(id));
        self.rearranged(&game, order)
    }

    /// The same stack, whatever the variables are.
    pub(crate) fn where_when_holds(&self, when_holds: WhenHolds) -> Self {
        let mut game = self.0.game.clone();
        game.when_holds = when_holds;
        self.rearranged(&game, self.load_order().clone())
    }

    /// The same mods under other choices. It reads no file, so `game` must have the same folders.
    #[doc(hidden)]
    pub fn rearranged(&self, game: &Game, order: LoadOrder) -> Self {
        let StackInner { installed, seen, refused, .. } = &*self.0;
        Self::arranged(game, installed.clone(), seen.clone(), Player { order, problems: Vec::new() }, refused.clone())
    }

    fn arranged(
        game: &Game,
        installed: Arc<Installed>,
        seen: Arc<Seen>,
        mut player: Player,
        refused: Vec<Problem>,
    ) -> Self {
        player.order.know(&installed.ids);
        let mut problems = [&installed.problems[..], &player.problems].concat();
        let choices = Choices::new(&player.order, game, &installed.ids);
        let found = installed.mods.iter().filter(|found| !(game.skips_installed && found.info.is_installed()));
        let mut found =
            arrange::arrange(found.cloned().collect(), &choices, installed.version(), &refused, &mut problems);
        layering::switch_parts(&mut found, &choices, &mut problems);
        let restrictions = layering::restrictions(&choices.only, &installed.renames, &mut problems);
        let mut base_parts = PartInfo::list(&installed.base_manifest.parts);
        let layers = layering::layers(game, &installed, &mut base_parts, &mut found, &restrictions);
        problems.extend(doubt_variables(game, &installed.settings));

        let fallbacks = found.iter().filter(|found| found.is_fallback).map(|found| found.info.id.clone()).collect();
        let (mut mods, mut files) = (Vec::new(), Vec::new());
        for found in found {
            match &found.info.state {
                ModState::LeftOut(problem) => problems.push((**problem).clone()),
                ModState::Loaded => problems.extend(found.problems),
                _ => {}
            }
            files.push(found.files);
            mods.push(found.info);
        }
        let own_layers = layers.iter_enumerated().filter(|(_, layer): &(LayerId, &Layer)| layer.part_of.is_none());
        let layer_ids = own_layers.map(|(id, layer)| (layer.id.clone(), id)).collect();
        let places = mods.iter().enumerate().rev().map(|(place, info)| (info.id.clone(), place)).collect();
        Self(Arc::new(StackInner {
            game: game.clone(),
            installed,
            seen,
            player,
            layers,
            base_parts,
            only: choices.only,
            layer_ids,
            refused,
            problems,
            mods,
            places,
            files,
            fallbacks,
            patched: OnceLock::new(),
        }))
    }

    /// From now on, leaves these mods out.
    #[doc(hidden)]
    pub async fn suspect(game: &Game, which: Suspicion) -> io::Result<()> {
        let stack = Self::listed(game).await.map_err(io::Error::other)?;
        let mut suspects = Suspects::read(game);
        suspects.suspect(&stack.0.layers, which).await;
        suspects.save(game)
    }

    /// Notes that the game has come up with the loaded mods.
    #[doc(hidden)]
    pub async fn trust_mods(&self) -> io::Result<()> {
        let mut suspects = Suspects::read(&self.0.game);
        let is_for_a_match = self.0.game.chosen_mods.is_some();
        let is_on = |id: &str| self.0.mod_called(id).is_some_and(|(info, _)| info.state != ModState::Disabled);
        suspects.trust(&self.0.layers, |id| is_for_a_match || is_on(id)).await;
        suspects.save(&self.0.game)
    }

    /// Lets a suspected mod load again.
    #[doc(hidden)]
    pub fn pardon(game: &Game, id: &str) -> io::Result<()> {
        let mut suspects = Suspects::read(game);
        suspects.pardon(&normalize(id));
        suspects.save(game)
    }

    /// Gives `game` the mods and options of the match that this stack was opened for.
    #[doc(hidden)]
    pub fn pass_choice_to(&self, game: &mut Game) {
        game.chosen_mods.clone_from(&self.0.game.chosen_mods);
        game.chosen_options.clone_from(&self.0.game.chosen_options);
        game.chosen_only.clone_from(&self.0.game.chosen_only);
    }

    /// The player's choices, as they were when the stack was opened.
    pub fn load_order(&self) -> &LoadOrder {
        &self.0.player.order
    }

    /// For looking up sprites by their old names.
    #[doc(hidden)]
    pub fn renames(&self) -> &Renames {
        &self.0.installed.renames
    }

    /// Every installed mod with its state, in load order. Superseded copies come last.
    pub fn mods(&self) -> &[ModInfo] {
        &self.0.mods
    }

    /// In the order of `atlas.ron`.
    #[doc(hidden)]
    pub fn base_parts(&self) -> &[PartInfo] {
        &self.0.base_parts
    }

    /// The normalized paths of the base's files, with those in its parts' folders.
    #[doc(hidden)]
    pub fn base_paths(&self) -> impl Iterator<Item = &str> {
        self.0.base_files().all().iter().map(|file| &*file.key)
    }

    /// The value that a [variable](Game::variables) has in this stack. `None` if the game declares no such variable.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.settings().declared().value(name, &self.0.game.variables)
    }

    /// The settings in force: `atlas.ron`, and then the game's changes.
    pub fn settings(&self) -> &Settings {
        &self.0.installed.settings
    }

    /// Whether the game may load an image by this path, and a layer has one there.
    #[doc(hidden)]
    pub fn serves_image(&self, path: &str) -> bool {
        key_of(path).is_some_and(|key| self.0.image_paths().holds(&key)) && self.every_file(path).next().is_some()
    }

    /// Whether the game may read the file at this normalized path, as it doesn't read a mod's README.
    #[doc(hidden)]
    pub fn is_for_the_game(&self, key: &str) -> bool {
        self.0.base_files().get(key).is_some() || !is_paper(key)
    }

    /// Whether a mod's file at this normalized path only stands for an image that the game has in another format.
    #[doc(hidden)]
    pub fn is_other_format_of_an_image(&self, key: &str) -> bool {
        self.0.image_paths().name_replaced_by(key).is_some() && self.0.base_files().get(key).is_none()
    }

    /// The winning copy of a file, with the patches of its layer and of those above.
    ///
    /// The first call applies all patches, unless a build has.
    pub fn file(&self, path: &str) -> Option<LayerFile<'_>> {
        let key = key_of(path)?;
        let layer = self.layer_with(&key)?;
        let patched = self.patched().files.get(&*key).and_then(|it| it.text.as_deref());
        Some(LayerFile { patched, ..self.find(&layer.id, &layer.files, &key)? })
    }

    /// The one whose copy of a file counts.
    pub(crate) fn layer_with(&self, key: &str) -> Option<&Layer> {
        match self.patched().files.get(key) {
            Some(patched) => Some(&self.0.layers[patched.layer?]),
            None => self.0.layers.iter().rfind(|layer| layer.files.get(key).is_some()),
        }
    }

    /// After this, [`file`](Self::file) doesn't block.
    #[doc(hidden)]
    pub async fn patch(&self) {
        in_pool(self.0.game.threads, async || _ = self.patch_in_this_pool().await).await;
    }

    fn patched(&self) -> &Patched {
        self.0
            .patched
            .get()
            .unwrap_or_else(|| block_on(in_pool(self.0.game.threads, async || self.patch_in_this_pool().await)))
    }

    pub(crate) async fn patch_in_this_pool(&self) -> &Patched {
        if let Some(patched) = self.0.patched.get() {
            return patched;
        }
        let patched = Patched::of(self.0.for_patches()).await;
        self.0.patched.get_or_init(|| patched)
    }

    /// Of all patches, and of the files that the game checks.
    #[doc(hidden)]
    pub fn patch_problems(&self) -> Vec<Problem> {
        self.patched().problems.to_vec()
    }

    /// The making of each file whose normalized path is `wanted`, but for images and this crate's own formats.
    #[doc(hidden)]
    pub fn file_histories(&self, is_wanted: impl Fn(&str) -> bool + Send) -> Vec<FileHistory> {
        block_on(in_pool(self.0.game.threads, async || Patched::histories(self.0.for_patches(), is_wanted).await))
    }

    /// Every layer's copy of a file as it is, lowest first.
    pub fn every_file(&self, path: &str) -> impl DoubleEndedIterator<Item = LayerFile<'_>> + use<'_> {
        let key = key_of(path);
        self.0.layers.iter().filter_map(move |layer| self.find(&layer.id, &layer.files, key.as_deref()?))
    }

    /// One layer's copy of a file, even if that mod is disabled or left out. A loaded part's copy lies over its owner's.
    pub fn file_in(&self, mod_id: &str, path: &str) -> Option<LayerFile<'_>> {
        let (mod_id, key) = (normalize(mod_id), key_of(path)?);
        let (id, files, parts) = match self.0.mod_called(&mod_id) {
            _ if mod_id == BASE => (BASE, Some(&*self.0.installed.base), &self.0.base_parts),
            Some((info, files)) => (&*info.id, files, &info.parts),
            None => return None,
        };
        let layers = self.0.layers.iter().filter(|layer| layer.part_of.is_some() && *layer.id == *id);
        let mut parts = layers.rev().take(parts.iter().filter(|part| part.is_loaded).count());
        parts.find_map(|part| self.find(id, &part.files, &key)).or_else(|| self.find(id, files?, &key))
    }

    /// The normalized paths of all layers' files at any depth below `folder` that [`file`](Self::file) finds, sorted.
    pub fn list(&self, folder: &str) -> Vec<&str> {
        let Some(folder) = key_of(folder) else { return Vec::new() };
        let paths: BTreeSet<_> =
            self.0.layers.iter().flat_map(|layer| layer.files.below(&folder)).map(|file| &*file.key).collect();
        paths.into_iter().filter(|key| self.0.game.checks.is_empty() || self.layer_with(key).is_some()).collect()
    }

    /// Every layer's copy of each file at any depth below `folder`, the lowest layer's first.
    #[doc(hidden)]
    pub fn every_file_below(&self, folder: &str) -> impl Iterator<Item = LayerFile<'_>> + use<'_> {
        let folder = key_of(folder);
        self.0.layers.iter().flat_map(move |layer| {
            let below = folder.as_deref().map_or(&[][..], |folder| layer.files.below(folder));
            below.iter().map(|file| LayerFile::new(layer, file, &self.0.game))
        })
    }

    fn find<'a>(&'a self, mod_id: &'a str, files: &'a Files, key: &str) -> Option<LayerFile<'a>> {
        Some(LayerFile { mod_id, files, file: files.get(key)?, game: &self.0.game, patched: None })
    }
}

impl std::fmt::Debug for Stack {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.0.layers.iter().map(|layer| &layer.id)).finish()
    }
}
