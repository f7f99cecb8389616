//! What the player or a match has chosen, by the ids that the installed mods have today.
//!
//! A stored choice may call a mod by a long id, such as `winter_v2`. This is where those are read, so that what
//! arranges the mods knows only one id for each. The file keeps them, since what they mean follows what is installed.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::found::Found;
use super::ids::Ids;
use super::load_order::LoadOrder;
use crate::common::name::normalize;
use crate::stack::game::{Game, Options};

pub(crate) struct Choices {
    /// The only mods that load, if a match or a save has chosen them.
    pub of_match: Option<Vec<String>>,
    /// The player's switches of parts.
    pub options: Options,
    /// Those of a match, which count before them.
    options_of_match: Options,
    /// Globs of the only sprites that are taken from a mod.
    pub only: BTreeMap<String, Vec<String>>,
    enables_new_mods: bool,
    places: HashMap<String, usize>,
    disabled: HashSet<String>,
    /// These two as they were written, since a long id also tells one download of a mod from the others.
    listed_as: HashSet<String>,
    disabled_as: HashSet<String>,
}

impl Choices {
    pub fn new(player: &LoadOrder, game: &Game, ids: &Ids) -> Self {
        let current = |id: &String| ids.resolve(id).to_owned();
        let mut only: BTreeMap<_, _> =
            migrated(player.only.iter().rev(), ids).map(|(id, globs)| (id, globs.clone())).collect();
        let (order, disabled, options_of_match) = match &game.chosen_mods {
            None => (player.order().to_vec(), player.disabled(), Options::new()),
            Some(chosen) => {
                only.retain(|id, _| !game.chosen_only.contains_key(id));
                only.extend(game.chosen_only.iter().filter_map(|(id, globs)| Some((id.clone(), globs.clone()?))));
                let order = chosen.iter().map(|id| normalize(id).into_owned()).collect();
                (order, &[][..], migrated_options(&game.chosen_options, ids))
            }
        };
        // Of a mod's entries the first counts, so it goes in last.
        let places = order.iter().enumerate().rev().map(|(place, id)| (id, place));
        Self {
            of_match: game.chosen_mods.is_some().then(|| order.iter().map(current).collect()),
            options: migrated_options(&player.options, ids),
            options_of_match,
            only,
            enables_new_mods: game.enable_new_mods,
            places: migrated(places, ids).collect(),
            disabled: disabled.iter().map(current).collect(),
            disabled_as: disabled.iter().cloned().collect(),
            listed_as: order.into_iter().collect(),
        }
    }

    /// `None` for a mod that has no place in the order.
    pub fn place(&self, id: &str) -> Option<usize> {
        self.places.get(id).copied()
    }

    /// `None` leaves the part in `folder` at its default.
    pub fn option(&self, id: &str, folder: &str) -> Option<bool> {
        [&self.options_of_match, &self.options].into_iter().find_map(|options| options.get(id)?.get(folder).copied())
    }

    /// How much speaks for the part in `folder` as its option's one choice. The greatest wins.
    pub fn rank_of_choice(&self, id: &str, folder: &str) -> [u8; 2] {
        [&self.options_of_match, &self.options].map(|options| match options.get(id).and_then(|it| it.get(folder)) {
            Some(false) => 0,
            None => 1,
            Some(true) => 2,
        })
    }

    /// Whether the mod is switched on, if this is the copy of it that is used.
    pub fn enables(&self, copy: &Found) -> bool {
        let is_listed = self.places.contains_key(&copy.info.id);
        if self.of_match.is_some() {
            return is_listed;
        }
        !self.disables(copy) && (is_listed || self.enables_new_mods || copy.directory.is_none())
    }

    /// Whether this very download is switched off, and not its mod as a whole.
    pub fn disables_download(&self, copy: &Found) -> bool {
        copy.long_id().is_some_and(|id| self.disabled_as.contains(id))
    }

    /// An update takes over the state of the download before it, unless the player has given it one of its own.
    fn disables(&self, copy: &Found) -> bool {
        let id = &copy.info.id;
        let has_own_state = copy.long_id().is_some_and(|id| self.listed_as.contains(id)) || copy.is_fallback;
        self.disabled_as.contains(id) || self.disables_download(copy) || self.disabled.contains(id) && !has_own_state
    }
}

/// Each entry under its mod's id of today. Those that had that id already come last, and so count for most.
fn migrated<'a, T>(entries: impl Iterator<Item = (&'a String, T)>, ids: &Ids) -> impl Iterator<Item = (String, T)> {
    let (own, long): (Vec<_>, Vec<_>) = entries.partition(|(id, _)| ids.resolve(id) == *id);
    long.into_iter().chain(own).map(|(id, entry)| (ids.resolve(id).to_owned(), entry))
}

fn migrated_options(written: &Options, ids: &Ids) -> Options {
    let mut options = Options::new();
    for (id, folders) in migrated(written.iter().rev(), ids) {
        options.entry(id).or_default().extend(folders.clone());
    }
    options
}
