//! Any number of changes to different mods, for the price of one listing and one list.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::check::{check, naming_the_zip};
use super::outcome::{Action, InstallError, Planned, at};
use super::zips::{copy, has_same_bytes, safe_name};
use crate::common::name::normalize;
use crate::format::manifest::file_name::Naming;
use crate::format::version::recency;
use crate::platform::disk::Lock;
use crate::platform::workers::in_pool;
use crate::stack::files::source::Source;
use crate::stack::game::Game;
use crate::stack::installed::Installed;
use crate::stack::mods::arrange::arrange;
use crate::stack::mods::choices::Choices;
use crate::stack::mods::depot::{self, Depot, InstalledMod, Zip};
use crate::stack::mods::found::Found;
use crate::stack::mods::namesakes::Namesakes;
use crate::stack::mods::{ModInfo, Origin};

/// The changes to one depot that go into one list. No other can be made meanwhile.
pub(super) struct Round<'a> {
    game: &'a Game,
    depot: Depot,
    lock: Lock,
    installed: Installed,
    /// By id, with the copy that counts first, and those that were rolled back from last.
    copies: HashMap<String, Vec<ModInfo>>,
    namesakes: Namesakes,
    /// By their place in the list.
    entries: BTreeMap<u64, InstalledMod>,
    places: HashMap<PathBuf, u64>,
    /// Of the list that it started from.
    number: u64,
    /// The numbers of the zips that have been copied and checked.
    arrivals: Vec<u64>,
    /// The ids that it has changed, of which `copies` is out of date.
    changed: HashSet<String>,
    /// The ids for which a task waits, so that no later one may get ahead of it.
    awaited: HashSet<String>,
    has_removed: bool,
}

/// Why a change is no part of a round.
pub(super) enum Refusal {
    Failed(InstallError),
    /// It waits for the next round, since this one has changed the mod with this id. Other tasks may go ahead.
    Busy(String),
    /// It and all after it need a new round, in this depot.
    Later(Depot),
}

impl From<InstallError> for Refusal {
    fn from(error: InstallError) -> Self {
        Self::Failed(error)
    }
}

impl<'a> Round<'a> {
    pub async fn begin(game: &'a Game, depot: Depot) -> Result<Self, InstallError> {
        let lock = depot.lock_for_writing().map_err(at(&depot.folder))?;
        _ = depot.tidy(&lock);
        let newest = depot.newest().map_err(at(&depot.folder))?;
        let installed = in_pool(game.threads, async || Installed::find(game).await).await?;
        let order = &installed.player.order;
        let mut copies: HashMap<String, Vec<ModInfo>> = HashMap::default();
        let choices = Choices::new(order, game, &installed.ids);
        let arranged = arrange(installed.mods.clone(), &choices, installed.version(), &[], &mut Vec::new());
        for Found { info, .. } in arranged.into_iter().chain(installed.undone.iter().cloned()) {
            copies.entry(info.id.clone()).or_default().push(info);
        }
        let entries: BTreeMap<_, _> = (0..).zip(newest.entries).collect();
        Ok(Self {
            places: entries.iter().map(|(&place, entry)| (depot.path(&entry.current), place)).collect(),
            namesakes: Namesakes::of(installed.mods.iter().chain(&installed.undone), order),
            number: newest.number,
            arrivals: Vec::new(),
            changed: HashSet::default(),
            awaited: HashSet::default(),
            has_removed: false,
            game,
            depot,
            lock,
            installed,
            copies,
            entries,
        })
    }

    /// Says whether a task for the mod with this id must wait, and if so keeps its turn.
    pub fn defers(&mut self, id: &str) -> bool {
        let is_busy = self.changed.contains(id) || self.awaited.contains(id);
        if is_busy {
            self.awaited.insert(id.to_owned());
        }
        is_busy
    }

    pub async fn install(&mut self, source: &Source, home: &Depot) -> Result<Planned, Refusal> {
        if self.depot != *home {
            return Err(Refusal::Later(home.clone()));
        }
        let folder = self.arrivals.last().unwrap_or(&self.number).saturating_add(1);
        let zip = Zip { folder, name: safe_name(&source.file_name()) };
        let planned = self.take_in(source, zip).await;
        if planned.is_err() {
            _ = depot::remove(&self.depot.folder_of(folder));
        }
        match planned {
            // It may need the room that a removal frees.
            Err(Refusal::Failed(InstallError::Io { .. })) if self.has_removed => Err(Refusal::Later(home.clone())),
            planned => planned,
        }
    }

    async fn take_in(&mut self, source: &Source, zip: Zip) -> Result<Planned, Refusal> {
        let path = self.depot.path(&zip);
        let named = |error| naming_the_zip(error, source);
        if self.arrivals.is_empty() {
            self.depot.mark_unfinished(zip.folder, &self.lock).map_err(at(&path)).map_err(named)?;
        }
        copy(source, &path, self.game.limits.zip_bytes).map_err(named)?;
        let mut new = check(Source::Path(path.clone()), &self.installed, self.game).await.map_err(named)?;
        let replaced_id = self.namesakes.same_mod(&new).map(str::to_owned);
        // Such a one gets an id that no mod has, so nothing done so far has a bearing on it.
        let is_stranger = new.naming.is_some() && replaced_id.is_none();
        let can_go_ahead = is_stranger && !self.has_removed && !self.awaited.contains(&new.plain_id);
        if !can_go_ahead && let Some(id) = replaced_id.iter().chain([&new.plain_id]).find(|id| self.defers(id)) {
            return Err(Refusal::Busy(id.clone()));
        }
        let given_id = self.namesakes.id_for(&new, replaced_id.as_deref());
        if let Some(id) = &given_id {
            self.depot.note_id(&zip, id, &self.lock).map_err(at(&path)).map_err(named)?;
        }
        new.rename(given_id.clone().unwrap_or_else(|| new.plain_id.clone()));
        new.info.origin = Origin::Installed;
        self.namesakes.add(&new);

        let copies = replaced_id.as_ref().and_then(|id| self.copies.get(id)).cloned().unwrap_or_default();
        let (mut place, mut earlier) = (None, Vec::new());
        // Only an id, or a version in its own name, shows that a zip was no other mod of that name.
        let may_go = |zip: &Zip| new.naming.is_none() || Naming::of(&zip.name).has_version();
        let mut is_repeat = false;
        for (old_place, old, info) in self.take_entries(&copies) {
            let is_same = has_same_bytes(&self.depot.path(&old.current), &path).unwrap_or(false);
            if self.depot.is_undone(&old.current) {
                if !is_same && (is_repeat || !may_go(&old.current)) {
                    self.entries.insert(old_place, old);
                }
                continue;
            }
            // Neither the same download once more nor a broken one may push the earlier version out.
            let is_broken = old.previous.is_some() && check(info.source, &self.installed, self.game).await.is_err();
            let mut zips: Vec<_> = old.zips().collect();
            if is_same || is_broken {
                zips.pop();
            }
            earlier.splice(..0, zips);
            is_repeat |= is_same;
            place.get_or_insert(old_place);
        }
        let previous = earlier.pop();
        earlier.retain(|zip| !may_go(zip));
        let place = place.unwrap_or((self.places.len() + self.arrivals.len()) as u64);
        self.arrivals.push(zip.folder);
        self.entries.insert(place, InstalledMod { current: zip, previous, older: earlier, id: given_id });
        self.changed.extend(replaced_id.into_iter().chain([new.info.id.clone()]));
        Ok(Planned { id: new.info.id, before: copies.into_iter().next(), action: Action::Install(path) })
    }

    /// It deletes nothing, so the earlier copy needs no more checks than a new one.
    pub async fn roll_back(&mut self, id: &str) -> Result<Planned, Refusal> {
        let mut copies = self.copies_here(id)?;
        let used = copies[0].clone();
        let no_earlier = || InstallError::NoEarlierCopy(used.id.clone());
        let entry_of = |copy: &ModInfo| self.entries.get(&self.place_of(copy)?);
        copies.retain(|copy| entry_of(copy).is_none_or(|entry| !self.depot.is_undone(&entry.current)));
        let (entry, dropped) = copies.iter().find_map(|copy| Some((entry_of(copy)?, copy))).ok_or_else(no_earlier)?;
        let restored = entry.earlier().map(|zip| self.depot.path(zip));
        let earlier = match &restored {
            Some(path) => Source::Path(path.clone()),
            None => {
                let next = copies.iter().find(|copy| copy.source.path() != dropped.source.path());
                let next = next.filter(|next| recency(&next.version) <= recency(&dropped.version));
                // A stored list's later zip would take over.
                if entry.previous.is_some() {
                    return Err(no_earlier().into());
                }
                next.ok_or_else(no_earlier)?.source.clone()
            }
        };
        check(earlier.clone(), &self.installed, self.game).await.map_err(|error| naming_the_zip(error, &earlier))?;
        self.depot.mark_undone(&entry.current, &self.lock).map_err(at(&self.depot.folder))?;
        self.changed.insert(used.id.clone());
        Ok(Planned { id: used.id.clone(), before: Some(used), action: Action::RollBack(restored) })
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
        let zips = entries.into_iter().rev().flat_map(|(_, entry, _)| entry.zips());
        let zips = zips.map(|zip| self.depot.path(&zip)).collect();
        self.changed.insert(used.id.clone());
        self.has_removed = true;
        Ok(Planned { id: used.id.clone(), before: Some(used), action: Action::Remove(zips) })
    }

    /// The copies of a mod, unless it has changed, or was installed when the game had another home.
    fn copies_here(&mut self, id: &str) -> Result<Vec<ModInfo>, Refusal> {
        let written = normalize(id);
        let meant = self.installed.ids.resolve(&written).to_owned();
        if self.defers(&meant) {
            return Err(Refusal::Busy(meant));
        }
        let copies = self.copies.get(&meant);
        // It may be a long id of a mod that has just come, or that is still to come.
        if copies.is_none() && !(self.arrivals.is_empty() && self.awaited.is_empty()) {
            return Err(Refusal::Later(self.depot.clone()));
        }
        let copies = copies.ok_or_else(|| InstallError::NotInstalled(id.to_owned()))?;
        let paths = || copies.iter().filter(|copy| copy.is_installed()).filter_map(|copy| copy.source.path());
        let mut depots = self.game.mod_directories.iter().rev().map(|directory| Depot::in_directory(directory));
        match depots.find(|depot| paths().any(|path| path.starts_with(&depot.folder))) {
            Some(holder) if holder != self.depot => Err(Refusal::Later(holder)),
            _ => Ok(copies.clone()),
        }
    }

    fn place_of(&self, copy: &ModInfo) -> Option<u64> {
        self.places.get(copy.source.path()?).copied()
    }

    /// Takes those of `copies` that are on the list off it.
    fn take_entries(&mut self, copies: &[ModInfo]) -> Vec<(u64, InstalledMod, ModInfo)> {
        let take = |copy: &ModInfo| {
            let place = self.place_of(copy)?;
            Some((place, self.entries.remove(&place)?, copy.clone()))
        };
        copies.iter().filter_map(take).collect()
    }

    /// Puts the changes into force. Those that fail become errors.
    pub fn commit(self, outcomes: &mut [Result<Planned, InstallError>]) {
        let Self { depot, lock, installed, entries, number, arrivals, changed, .. } = self;
        // It holds the old list.
        drop(installed);
        let number = arrivals.last().copied().unwrap_or(number.saturating_add(1));
        if !changed.is_empty()
            && let Err(cause) = depot.commit(number, entries.into_values().collect(), &lock)
        {
            for outcome in outcomes {
                if let Ok(planned) = outcome
                    && let Err(error) = do_without_list(&planned.action, &cause)
                {
                    *outcome = Err(error);
                }
            }
        }
        _ = depot.tidy(&lock);
    }
}

/// A full disk has no room for a new list, but a zip that is gone counts as removed.
fn do_without_list(action: &Action, cause: &io::Error) -> Result<(), InstallError> {
    match action {
        Action::Install(zip) => {
            let name = Path::new(zip.file_name().unwrap_or_default());
            Err(at(name)(io::Error::new(cause.kind(), cause.to_string())))
        }
        Action::RollBack(_) => Ok(()),
        Action::Remove(zips) => zips.iter().try_for_each(|zip| depot::remove(zip).map_err(at(zip))),
    }
}
