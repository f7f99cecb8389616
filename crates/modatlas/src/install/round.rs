//! Any number of changes to different mods, for the price of one listing and one list.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::check::{check, naming_the_zip};
use super::outcome::{Action, InstallError, Planned, at};
use super::zips::{copy, has_same_bytes, safe_name};
use crate::common::name::normalize;
use crate::format::version::recency;
use crate::platform::disk::Lock;
use crate::platform::workers::in_pool;
use crate::stack::files::source::Source;
use crate::stack::game::Game;
use crate::stack::installed::{Installed, Player};
use crate::stack::mods::arrange::arrange;
use crate::stack::mods::found::Found;
use crate::stack::mods::load_order::LoadOrder;
use crate::stack::mods::namesakes::Namesakes;
use crate::stack::mods::store::{self, Entry, Store, Zip};
use crate::stack::mods::{ModInfo, ModState, Origin};

/// The changes to one store that go into one list. No other can be made meanwhile.
pub(super) struct Round<'a> {
    game: &'a Game,
    store: Store,
    lock: Lock,
    installed: Installed,
    choices: LoadOrder,
    /// By id, with the copy that counts first.
    copies: HashMap<String, Vec<ModInfo>>,
    namesakes: Namesakes,
    /// By their place in the list.
    entries: BTreeMap<u64, Entry>,
    places: HashMap<PathBuf, u64>,
    /// Of the list that it started from.
    number: u64,
    /// The numbers of the zips that have been copied and checked.
    arrivals: Vec<u64>,
    /// The ids that it has changed, of which `copies` is out of date.
    changed: HashSet<String>,
    has_removed: bool,
}

/// Why a change is no part of a round.
pub(super) enum Refusal {
    Failed(InstallError),
    /// It needs a new round, in this store.
    Later(Store),
}

impl From<InstallError> for Refusal {
    fn from(error: InstallError) -> Self {
        Self::Failed(error)
    }
}

impl<'a> Round<'a> {
    pub async fn begin(game: &'a Game, store: Store) -> Result<Self, InstallError> {
        let lock = store.lock_for_writing().map_err(at(&store.folder))?;
        _ = store.tidy(&lock);
        let newest = store.newest().map_err(at(&store.folder))?;
        let installed = in_pool(game.threads, async || Installed::find(game).await).await?;
        let choices = Player::read(game).order;
        let mut copies: HashMap<String, Vec<ModInfo>> = HashMap::default();
        for Found { info, .. } in arranged(installed.mods.clone(), &installed, &choices, game) {
            copies.entry(info.id.clone()).or_default().push(info);
        }
        let entries: BTreeMap<_, _> = (0..).zip(newest.entries).collect();
        Ok(Self {
            places: entries.iter().map(|(&place, entry)| (store.path(&entry.current), place)).collect(),
            namesakes: Namesakes::of(&installed.mods),
            number: newest.number,
            arrivals: Vec::new(),
            changed: HashSet::default(),
            has_removed: false,
            game,
            store,
            lock,
            installed,
            choices,
            copies,
            entries,
        })
    }

    pub async fn install(&mut self, source: &Source, home: &Store) -> Result<Planned, Refusal> {
        // It may need the room that a removal frees.
        if self.store != *home || self.has_removed {
            return Err(Refusal::Later(home.clone()));
        }
        let folder = self.arrivals.last().unwrap_or(&self.number).saturating_add(1);
        let zip = Zip { folder, name: safe_name(&source.file_name()) };
        let planned = self.take_in(source, zip).await;
        if planned.is_err() {
            _ = store::remove(&self.store.folder_of(folder));
        }
        planned
    }

    async fn take_in(&mut self, source: &Source, zip: Zip) -> Result<Planned, Refusal> {
        let path = self.store.path(&zip);
        let named = |error| naming_the_zip(error, source);
        if self.arrivals.is_empty() {
            self.store.mark_unfinished(zip.folder, &self.lock).map_err(at(&path)).map_err(named)?;
        }
        copy(source, &path, self.game.limits.zip_bytes).map_err(named)?;
        let mut new = check(Source::Path(path.clone()), &self.installed, self.game).await.map_err(named)?;
        let replaced_id = self.namesakes.same_mod(&new).map(str::to_owned);
        // Such a one gets an id that no mod has, so nothing done so far has a bearing on it.
        let is_stranger = new.naming.is_some() && replaced_id.is_none();
        if replaced_id.iter().chain([&new.plain_id]).any(|id| self.changed.contains(id)) && !is_stranger {
            return Err(Refusal::Later(self.store.clone()));
        }
        let given_id = self.namesakes.id_for(&new, replaced_id.as_deref());
        new.rename(given_id.clone().unwrap_or_else(|| new.plain_id.clone()));
        self.namesakes.add(&new);

        let copies = replaced_id.as_ref().and_then(|id| self.copies.get(id)).cloned().unwrap_or_default();
        let replaced = self.take_entries(&copies);
        let (place, previous) = match replaced.into_iter().next() {
            Some((place, old, info)) => {
                // Neither the same download once more nor a broken one may push the earlier version out.
                let is_same = has_same_bytes(&self.store.path(&old.current), &path).unwrap_or(false);
                let is_broken = old.previous.is_some() && check(info.source, &self.installed, self.game).await.is_err();
                (place, if is_same || is_broken { old.previous } else { Some(old.current) })
            }
            None => ((self.places.len() + self.arrivals.len()) as u64, None),
        };
        self.arrivals.push(zip.folder);
        self.entries.insert(place, Entry { current: zip, previous, id: given_id });
        self.changed.extend(replaced_id.into_iter().chain([new.info.id.clone()]));
        Ok(Planned { id: new.info.id, before: copies.into_iter().next(), action: Action::Install(path) })
    }

    pub async fn roll_back(&mut self, id: &str) -> Result<Planned, Refusal> {
        // Whether the earlier copy would load depends on all other mods.
        if !self.changed.is_empty() {
            return Err(Refusal::Later(self.store.clone()));
        }
        let copies = self.copies_here(id)?;
        let used = &copies[0];
        let no_earlier = || InstallError::NoEarlierCopy(used.id.clone());
        let (place, dropped) =
            copies.iter().find_map(|copy| Some((self.place_of(copy)?, copy))).ok_or_else(no_earlier)?;
        let entry = self.entries[&place].clone();
        let mut mods = self.installed.mods.clone();
        mods.retain(|other| other.info.source.path() != dropped.source.path());
        if let Some(zip) = entry.earlier() {
            let source = Source::Path(self.store.path(zip));
            let checked = check(source.clone(), &self.installed, self.game).await;
            let mut earlier = checked.map_err(|error| naming_the_zip(error, &source))?;
            earlier.rename(used.id.clone());
            earlier.manifest.respell_others(|id| self.installed.ids.resolve(id).to_owned());
            mods.push(earlier);
        }

        // The dropped copy is deleted, so the one that takes over must be no worse.
        let mut mods = arranged(mods, &self.installed, &self.choices, self.game).into_iter();
        let next = mods.find(|other| other.info.id == used.id).ok_or_else(no_earlier)?.info;
        let named = |error| naming_the_zip(error, &next.source);
        if entry.earlier().is_none() {
            if recency(&next.version) > recency(&dropped.version) {
                return Err(no_earlier().into());
            }
            check(next.source.clone(), &self.installed, self.game).await.map_err(named)?;
        }
        if let (ModState::LeftOut(problem), ModState::Loaded) = (&next.state, &used.state) {
            return Err(named(InstallError::Refused(problem.clone())).into());
        }

        let restored = entry.earlier().cloned();
        let wanted = restored.as_ref().map(|zip| self.store.path(zip));
        match restored {
            Some(current) => _ = self.entries.insert(place, Entry { current, previous: None, id: entry.id.clone() }),
            None => _ = self.entries.remove(&place),
        }
        let later = if wanted.is_none() { entry.previous } else { None };
        let zips = later.into_iter().chain([entry.current]).collect();
        Ok(self.plan_removal(used.clone(), zips, wanted))
    }

    pub fn remove(&mut self, id: &str) -> Result<Planned, Refusal> {
        let copies = self.copies_here(id)?;
        let entries = self.take_entries(&copies);
        let used = copies[0].clone();
        if entries.is_empty() {
            return Err(Refusal::Failed(match used.origin {
                Origin::Shipped => InstallError::ComesWithGame(used.id),
                _ => InstallError::PlacedByHand(used.source.path().unwrap_or(Path::new(id)).to_owned()),
            }));
        }
        let zips = entries.into_iter().flat_map(|(_, entry, _)| entry.previous.into_iter().chain([entry.current]));
        Ok(self.plan_removal(used, zips.collect(), None))
    }

    fn plan_removal(&mut self, used: ModInfo, zips: Vec<Zip>, restored: Option<PathBuf>) -> Planned {
        self.changed.insert(used.id.clone());
        self.has_removed = true;
        let zips = zips.iter().map(|zip| self.store.path(zip)).collect();
        Planned { id: used.id.clone(), before: Some(used), action: Action::Remove { zips, restored } }
    }

    /// The copies of a mod, unless it has changed, or was installed when the game had another home.
    fn copies_here(&self, id: &str) -> Result<Vec<ModInfo>, Refusal> {
        let written = normalize(id);
        let meant = self.installed.ids.resolve(&written);
        let copies = self.copies.get(meant);
        if self.changed.contains(meant) || copies.is_none() && !self.arrivals.is_empty() {
            return Err(Refusal::Later(self.store.clone()));
        }
        let copies = copies.ok_or_else(|| InstallError::NotInstalled(id.to_owned()))?;
        let paths = || copies.iter().filter(|copy| copy.is_managed).filter_map(|copy| copy.source.path());
        let mut stores = self.game.mod_directories.iter().rev().map(|directory| Store::in_directory(directory));
        match stores.find(|store| paths().any(|path| path.starts_with(&store.folder))) {
            Some(holder) if holder != self.store => Err(Refusal::Later(holder)),
            _ => Ok(copies.clone()),
        }
    }

    fn place_of(&self, copy: &ModInfo) -> Option<u64> {
        self.places.get(copy.source.path()?).copied()
    }

    /// Takes those of `copies` that are on the list off it.
    fn take_entries(&mut self, copies: &[ModInfo]) -> Vec<(u64, Entry, ModInfo)> {
        let take = |copy: &ModInfo| {
            let place = self.place_of(copy)?;
            Some((place, self.entries.remove(&place)?, copy.clone()))
        };
        copies.iter().filter_map(take).collect()
    }

    /// Puts the changes into force. Those that fail become errors.
    pub fn commit(self, outcomes: &mut [Result<Planned, InstallError>]) {
        let Self { store, lock, installed, entries, number, arrivals, changed, .. } = self;
        // It holds the old list.
        drop(installed);
        let number = arrivals.last().copied().unwrap_or(number.saturating_add(1));
        if !changed.is_empty()
            && let Err(cause) = store.commit(number, entries.into_values().collect(), &lock)
        {
            for outcome in outcomes {
                if let Ok(planned) = outcome
                    && let Err(error) = do_without_list(&planned.action, &cause)
                {
                    *outcome = Err(error);
                }
            }
        }
        _ = store.tidy(&lock);
    }
}

/// A full disk has no room for a new list, but a zip that is gone counts as removed.
fn do_without_list(action: &Action, cause: &io::Error) -> Result<(), InstallError> {
    match action {
        Action::Install(zip) => {
            let name = Path::new(zip.file_name().unwrap_or_default());
            Err(at(name)(io::Error::new(cause.kind(), cause.to_string())))
        }
        Action::Remove { zips, .. } => zips.iter().try_for_each(|zip| store::remove(zip).map_err(at(zip))),
    }
}

fn arranged(mods: Vec<Found>, installed: &Installed, choices: &LoadOrder, game: &Game) -> Vec<Found> {
    arrange(mods, &installed.ids, choices, game, installed.version(), &[], &mut Vec::new())
}
