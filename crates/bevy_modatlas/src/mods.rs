//! The player's mods, as a game sees and switches them.

pub(crate) mod asset_source;
mod folders;
#[cfg(any(feature = "render", feature = "ui"))]
mod fonts;
pub(crate) mod reloads;
pub(crate) mod served;
pub(crate) mod stamp;
#[cfg(feature = "watch")]
pub(crate) mod watch;

use bevy::prelude::*;
use modatlas::{Catalog, Game, LayerFile, LoadOrder, LoadOrderError, ModInfo, Stack};

/// The installed mods and their files.
///
/// It knows them from [`Reserve`](crate::Reserve) of the first build on. Each change starts a new
/// build in the background, and the old atlas draws until that is ready.
#[derive(Resource, Debug)]
pub struct Mods {
    pub(crate) game: Game,
    pub(crate) catalog: Option<Catalog>,
    pub(crate) wants_rebuild: bool,
    /// What this game last wrote or saw saved, so that hot reload doesn't take it for news.
    #[cfg_attr(not(feature = "watch"), allow(dead_code, reason = "only hot reload reads it"))]
    pub(crate) known_order: Option<LoadOrder>,
    /// Whether `catalog` may have been opened with `chosen_mods`, and not with the player's load order.
    pub(crate) lists_a_match: bool,
}

impl Mods {
    pub(crate) fn new(game: Game) -> Self {
        Self { game, catalog: None, wants_rebuild: false, known_order: None, lists_a_match: false }
    }

    /// Every installed mod with its state, in load order.
    pub fn list(&self) -> &[ModInfo] {
        self.stack().map_or(&[], Stack::mods)
    }

    /// The winning copy of a file, such as `rules/units.ron`.
    pub fn file(&self, path: &str) -> Option<LayerFile<'_>> {
        self.stack()?.file(path)
    }

    /// Every layer's copy of a file, the base's first.
    pub fn every_file(&self, path: &str) -> impl DoubleEndedIterator<Item = LayerFile<'_>> + use<'_> {
        self.stack().map(|stack| stack.every_file(path)).into_iter().flatten()
    }

    /// The layers' files, and their fingerprint for a save.
    pub fn stack(&self) -> Option<&Stack> {
        self.catalog().map(Catalog::stack)
    }

    /// Who provides each image.
    pub fn catalog(&self) -> Option<&Catalog> {
        self.catalog.as_ref()
    }

    /// Switches a mod on, and saves that.
    pub fn enable(&mut self, id: &str) -> Result<(), LoadOrderError> {
        self.edit_load_order(|order| order.enable(id))
    }

    /// Switches a mod off, and saves that.
    pub fn disable(&mut self, id: &str) -> Result<(), LoadOrderError> {
        self.edit_load_order(|order| order.disable(id))
    }

    /// Loads `id` just before `other`, so that `other` wins, and saves that.
    pub fn move_before(&mut self, id: &str, other: &str) -> Result<(), LoadOrderError> {
        self.edit_load_order(|order| order.move_before(id, other))
    }

    /// Loads `id` just after `other`, so that `id` wins, and saves that.
    pub fn move_after(&mut self, id: &str, other: &str) -> Result<(), LoadOrderError> {
        self.edit_load_order(|order| order.move_after(id, other))
    }

    /// Changes `load_order.ron`. One that doesn't parse is left as it is.
    pub fn edit_load_order(&mut self, change: impl FnOnce(&mut LoadOrder)) -> Result<(), LoadOrderError> {
        let path = self.game.load_order_path.as_ref().ok_or(LoadOrderError::NoPath)?;
        let mut order = LoadOrder::read(path)?;
        // A mod that one match leaves out is not one that the player has switched off.
        if self.game.chosen_mods.is_none() && !self.lists_a_match {
            order.include(self.list());
        }
        change(&mut order);
        order.write(path)?;
        self.known_order = Some(order);
        self.rebuild();
        Ok(())
    }

    /// Loads exactly these mods, in this order, without saving that: for one match.
    pub fn choose(&mut self, ids: impl IntoIterator<Item = impl Into<String>>) {
        self.game_mut().chosen_mods = Some(ids.into_iter().map(Into::into).collect());
    }

    /// Goes back from [`choose`](Self::choose) to the player's own choice.
    pub fn use_players_choice(&mut self) {
        self.game_mut().chosen_mods = None;
    }

    /// Where the layers come from.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Changes where the layers come from.
    pub fn game_mut(&mut self) -> &mut Game {
        self.rebuild();
        &mut self.game
    }

    /// Reads the folders again, and builds again. Before the loading state, it only takes note.
    pub fn rebuild(&mut self) {
        self.wants_rebuild = true;
    }
}
