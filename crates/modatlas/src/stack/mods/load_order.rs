//! `load_order.ron`: the player's choices.

mod by_id;
pub(super) mod journal;
mod lookup;
mod text;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use self::journal::{Change, Included, Journal};
use self::lookup::Lookup;
use super::ids::Ids;
use super::{ModInfo, ModState};
use crate::common::limits::Limits;
use crate::common::name::{key_of, normalize};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::ron::{fields_of, parse_file};
use crate::format::text::decode_verbatim;
use crate::platform::disk::{self, Lock};
use crate::stack::files::read_path;
use crate::stack::game::{Game, LOAD_ORDER_FILE, Options};

/// Which mods the player has switched off, the order that they asked for, and what they take of each.
///
/// Saving makes the changes since it was read to the file as it is by then. So edits by hand, comments, unknown fields,
/// another game's changes and the entries of mods that aren't installed today are all kept.
///
/// ```no_run
/// # fn main() -> Result<(), modatlas::LoadOrderError> {
/// let mut order = modatlas::LoadOrder::read("mods/load_order.ron")?;
/// order.disable("night");
/// order.write("mods/load_order.ron")?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LoadOrder {
    order: Vec<String>,
    disabled: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "by_id::options")]
    pub(crate) options: Options,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "by_id::globs")]
    pub(crate) only: BTreeMap<String, Vec<String>>,
    /// Which folder or zip a choice was made for, where that states no id and isn't simply called by it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) files: BTreeMap<String, String>,
    #[serde(skip)]
    pub(super) journal: Journal,
    /// The installed mods, once they are known.
    #[serde(skip)]
    pub(super) ids: Option<Arc<Ids>>,
    /// Made for the first change.
    #[serde(skip)]
    lookup: Option<Lookup>,
}

impl PartialEq for LoadOrder {
    fn eq(&self, other: &Self) -> bool {
        (&self.order, &self.disabled, &self.options, &self.only)
            == (&other.order, &other.disabled, &other.options, &other.only)
    }
}

impl Eq for LoadOrder {}

/// Where a load order is written. A path and a `&Game` both convert to it.
pub struct Destination(Game);

impl<P: AsRef<Path>> From<P> for Destination {
    fn from(path: P) -> Self {
        let mut game = Game::new("");
        game.load_order_path = Some(path.as_ref().to_owned());
        Self(game)
    }
}

impl From<&Game> for Destination {
    fn from(game: &Game) -> Self {
        Self(game.clone())
    }
}

/// What has been done to a load order, and is still to be done to its file.
#[derive(Clone, Debug)]
pub struct LoadOrderChanges {
    pub(super) ids: Option<Arc<Ids>>,
    pub(super) list: Vec<Change>,
}

impl LoadOrderChanges {
    /// Makes them to the file of `game`, one after another, and returns what that holds then.
    pub fn save_all(all: &[Self], game: &Game) -> Result<LoadOrder, LoadOrderError> {
        rewrite(game, false, |order| all.iter().for_each(|changes| order.replay(changes.ids.as_ref(), &changes.list)))
    }
}

/// Why the player's choices could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadOrderError {
    /// The file doesn't parse. It is left as it is.
    #[error(transparent)]
    Invalid(Box<Problem>),
    /// The game has no [`load_order_path`](crate::Game::load_order_path).
    #[error("the game has no `load_order_path`, so the player's choices can't be saved")]
    NoPath,
    /// The system refused.
    #[error("can't use {path:?}: {source}")]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
}

impl LoadOrder {
    /// Reads the file. One that doesn't exist is empty.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, LoadOrderError> {
        let path = path.as_ref();
        Self::parse(&bytes_at(path, Limits::default().text_bytes)?.unwrap_or_default(), path, &mut Vec::new())
    }

    #[doc(hidden)]
    pub fn parses(bytes: &[u8]) -> bool {
        Self::parse(bytes, LOAD_ORDER_FILE.as_ref(), &mut Vec::new()).is_ok()
    }

    /// The player's file. The one in the game's package counts until there is one, and after that for the mods that it
    /// switches off and that the player's doesn't know.
    #[doc(hidden)]
    pub fn in_force(game: &Game, problems: &mut Vec<Problem>) -> Result<Self, LoadOrderError> {
        Ok(Self::in_force_with_bytes(game, problems)?.0)
    }

    fn in_force_with_bytes(game: &Game, problems: &mut Vec<Problem>) -> Result<(Self, Vec<u8>), LoadOrderError> {
        let (limit, path) = (game.limits.text_bytes, game.load_order_file());
        let of_player = path.as_ref().map(|path| bytes_at(path, limit)).transpose()?.flatten();
        let path = path.unwrap_or(LOAD_ORDER_FILE.into());
        let packaged = game.package.as_ref().and_then(|package| package.load_order(limit));
        let Some(bytes) = of_player else {
            let bytes = packaged.map(|read| unless_absent(read, &path)).transpose()?.flatten().unwrap_or_default();
            return Ok((Self::parse(&bytes, &path, problems)?, bytes));
        };
        let mut order = Self::parse(&bytes, &path, problems)?;
        if let Some(Ok(packaged)) = packaged {
            let packaged = Self::parse(&packaged, &path, &mut Vec::new()).unwrap_or_default();
            let known: HashSet<_> = order.order.iter().chain(&order.disabled).cloned().collect();
            order.disabled.extend(packaged.disabled.into_iter().filter(|id| !known.contains(id)));
        }
        Ok((order, bytes))
    }

    fn parse(bytes: &[u8], path: &Path, problems: &mut Vec<Problem>) -> Result<Self, LoadOrderError> {
        let in_file = |problem: Problem| problem.in_file(&path.file_name().unwrap_or_default().to_string_lossy());
        let mut warnings = Vec::new();
        let mut read: Self = parse_file(bytes, ProblemCode::LoadOrderInvalid, &[fields_of::<Self>], &mut warnings)
            .map_err(|problem| LoadOrderError::Invalid(in_file(*problem).into()))?;
        problems.extend(warnings.into_iter().map(in_file));
        for id in read.order.iter_mut().chain(&mut read.disabled) {
            *id = normalize(id).into_owned();
        }
        read.journal.open().file = Some(path.to_owned());
        Ok(read)
    }

    /// Makes its changes to the file, atomically. If it was not read from there, the file gets all of its choices.
    /// One that doesn't parse is left as it is.
    ///
    /// `to` is a path, or a `&Game` for wherever that keeps the file, which may be its [home](Game::with_home).
    pub fn write(&self, to: impl Into<Destination>) -> Result<(), LoadOrderError> {
        self.save(&to.into().0, false)
    }

    /// As [`write`](Self::write), but replaces whatever the file holds now. Ask the player first.
    pub fn overwrite(&self, to: impl Into<Destination>) -> Result<(), LoadOrderError> {
        self.save(&to.into().0, true)
    }

    fn save(&self, game: &Game, is_forced: bool) -> Result<(), LoadOrderError> {
        let path = game.load_order_file().ok_or(LoadOrderError::NoPath)?;
        let mut unsaved = self.journal.open();
        let is_own_file =
            |file: &PathBuf| game.keeps_load_order_at(file) || disk::real_path(file) == disk::real_path(&path);
        let was_read_there = unsaved.file.as_ref().is_some_and(is_own_file);
        rewrite(game, is_forced, |order| {
            if was_read_there && !is_forced {
                order.replay(self.ids.as_ref(), &unsaved.changes);
            } else {
                order.copy_choices(self);
            }
        })?;
        // After a copy to another file, its own still lacks the changes.
        if was_read_there || unsaved.file.is_none() {
            unsaved.file.get_or_insert(path);
            unsaved.changes.clear();
        }
        Ok(())
    }

    fn copy_choices(&mut self, other: &Self) {
        (self.order, self.disabled) = (other.order.clone(), other.disabled.clone());
        (self.options, self.only, self.lookup) = (other.options.clone(), other.only.clone(), None);
        self.files.clone_from(&other.files);
    }

    /// The text of a file that holds these choices, and as much as can stay of one that holds `old`.
    fn text_over(&self, old: &[u8]) -> io::Result<String> {
        fn pretty(value: &impl Serialize) -> io::Result<String> {
            ron::ser::to_string_pretty(value, ron::ser::PrettyConfig::new().new_line("\n")).map_err(io::Error::other)
        }
        let parse = |bytes: &[u8]| Self::parse(bytes, Path::new(LOAD_ORDER_FILE), &mut Vec::new()).ok();
        let (before, is_new) = (parse(old).unwrap_or_default(), old.is_empty());
        let fields = [
            ("order", is_new || self.order != before.order, pretty(&self.order)?),
            ("disabled", is_new || self.disabled != before.disabled, pretty(&self.disabled)?),
            ("options", self.options != before.options, pretty(&self.options)?),
            ("only", self.only != before.only, pretty(&self.only)?),
            ("files", self.files != before.files, pretty(&self.files)?),
        ];
        let changed = fields.into_iter().filter(|(_, differs, _)| *differs).map(|(name, _, value)| (name, value));
        match text::with_fields(&decode_verbatim(old).0, &Vec::from_iter(changed)) {
            Some(text) if parse(text.as_bytes()).as_ref() == Some(self) => Ok(text),
            _ => Ok(pretty(self)? + "\n"),
        }
    }

    /// Whether it was read from the file of `game`. It looks at no disk.
    #[doc(hidden)]
    pub fn is_of(&self, game: &Game) -> bool {
        self.journal.open().file.as_ref().is_some_and(|file| game.keeps_load_order_at(file))
    }

    /// The ids that the player has placed, earliest first.
    pub fn order(&self) -> &[String] {
        &self.order
    }

    /// The ids that the player has switched off.
    pub fn disabled(&self) -> &[String] {
        &self.disabled
    }

    /// The ids of which the player takes nothing, or has chosen what to take.
    pub(super) fn restricted(&self) -> impl Iterator<Item = &String> {
        self.disabled.iter().chain(self.options.keys()).chain(self.only.keys())
    }

    /// Switches a mod on. One that has no place yet goes after those that have.
    pub fn enable(&mut self, id: &str) {
        self.change(Change::Enable(normalize(id).into_owned()));
    }

    /// Switches a mod off. It keeps its place.
    pub fn disable(&mut self, id: &str) {
        self.change(Change::Disable(normalize(id).into_owned()));
    }

    /// Whether the player has switched the part in `folder` on or off. `None` leaves it at its default.
    pub fn option(&self, id: &str, folder: &str) -> Option<bool> {
        self.options.get(&*normalize(id))?.get(&key_of(folder)?).copied()
    }

    /// Switches a mod's optional [part](crate::PartInfo) on or off. For one choice among several, use
    /// [`set_choice`](Self::set_choice).
    pub fn set_option(&mut self, id: &str, folder: &str, is_on: bool) {
        let folder = key_of(folder).unwrap_or_else(|| folder.to_owned());
        self.change(Change::SetOption { id: normalize(id).into_owned(), folder, is_on: Some(is_on) });
    }

    /// Switches on the part of this mod that is in `folder`, and switches off the other
    /// [choices](crate::PartInfo::choice) of its option.
    pub fn set_choice(&mut self, info: &ModInfo, folder: &str) {
        let chosen = key_of(folder).and_then(|folder| info.parts.iter().find(|part| part.folder == folder));
        for rival in info.parts.iter().filter(|part| chosen.is_some_and(|chosen| chosen.is_rival_of(part))) {
            self.set_option(&info.id, &rival.folder, false);
        }
        self.set_option(&info.id, folder, true);
    }

    /// Globs of the only sprites that the player takes from a mod. `None` takes all.
    pub fn only(&self, id: &str) -> Option<&[String]> {
        self.only.get(&*normalize(id)).map(Vec::as_slice)
    }

    /// Sets [`only`](Self::only).
    pub fn set_only(&mut self, id: &str, globs: Option<Vec<String>>) {
        self.change(Change::SetOnly { id: normalize(id).into_owned(), globs });
    }

    /// Gives each of `mods` that has no place yet the one that it has now, without switching it
    /// on or off. Call it with [`Stack::mods`](crate::Stack::mods) before a change that should
    /// move nothing else. It also learns from them which mod a long id, such as `winter_v2`, means.
    pub fn include(&mut self, mods: &[ModInfo]) {
        if let Some(ids) = mods.first().and_then(|info| info.ids.as_ref()) {
            self.know(ids);
        }
        let (lookup, mut seen) = (self.take_lookup(), HashSet::default());
        let included = |info: &ModInfo| Included {
            id: info.id.clone(),
            needs_place: !lookup.placed.contains(&info.id),
            needs_disabling: info.state == ModState::Disabled && !lookup.disabled.contains(&info.id),
        };
        let mods: Vec<_> = mods.iter().filter(|info| seen.insert(&info.id)).map(included).collect();
        self.lookup = Some(lookup);
        if mods.iter().any(|included| included.needs_place) {
            self.change(Change::Include(mods));
        }
    }

    /// Places `id` just before `other`, so that `other` wins.
    pub fn move_before(&mut self, id: &str, other: &str) {
        self.change(Change::Move { id: normalize(id).into(), other: normalize(other).into(), is_after: false });
    }

    /// Places `id` just after `other`, so that `id` wins.
    pub fn move_after(&mut self, id: &str, other: &str) {
        self.change(Change::Move { id: normalize(id).into(), other: normalize(other).into(), is_after: true });
    }

    pub(crate) fn know(&mut self, ids: &Arc<Ids>) {
        if !self.ids.as_ref().is_some_and(|known| Arc::ptr_eq(known, ids)) {
            (self.ids, self.lookup) = (Some(ids.clone()), None);
        }
    }

    pub(super) fn change(&mut self, change: Change) {
        self.apply(&change);
        self.journal.open().changes.push(change);
    }

    pub(super) fn replay(&mut self, ids: Option<&Arc<Ids>>, changes: &[Change]) {
        ids.into_iter().for_each(|ids| self.know(ids));
        changes.iter().for_each(|change| self.apply(change));
    }

    fn take_lookup(&mut self) -> Lookup {
        self.lookup.take().unwrap_or_else(|| {
            let mut lookup = Lookup::default();
            lookup.placed.extend(self.order.iter().cloned());
            lookup.disabled.extend(self.disabled.iter().cloned());
            let written = self.order.iter().chain(&self.disabled).chain(self.only.keys());
            written.for_each(|id| lookup.learn(id, self.ids.as_deref()));
            lookup
        })
    }

    fn apply(&mut self, change: &Change) {
        if let Change::Disable(id) | Change::SetOption { id, .. } | Change::SetOnly { id, .. } = change {
            self.note_file_of(id);
        }
        let mut lookup = self.take_lookup();
        match change {
            Change::Enable(id) => {
                for written in lookup.long_ids(id).iter().chain([id]) {
                    if lookup.disabled.remove(written) {
                        self.disabled.retain(|other| other != written);
                    }
                }
                self.place(id, &mut lookup);
            }
            Change::Disable(id) => self.add_disabled(id, &mut lookup),
            Change::SetOption { id, folder, is_on: Some(is_on) } => {
                self.options.entry(id.clone()).or_default().insert(folder.clone(), *is_on);
            }
            Change::SetOption { id, folder, is_on: None } => {
                self.options.entry(id.clone()).or_default().remove(folder);
                self.options.retain(|_, folders| !folders.is_empty());
            }
            Change::SetOnly { id, globs } => {
                lookup.long_ids(id).iter().chain([id]).for_each(|written| _ = self.only.remove(written));
                lookup.learn(id, self.ids.as_deref());
                self.only.extend(globs.clone().map(|globs| (id.clone(), globs)));
            }
            Change::Move { id, other, .. } if id == other => {}
            Change::Move { id, other, is_after } => {
                self.place(id, &mut lookup);
                self.place(other, &mut lookup);
                self.order.retain(|placed| placed != id);
                let at = self.order.iter().position(|placed| placed == other).expect("it has been placed");
                self.order.insert(at + usize::from(*is_after), id.clone());
            }
            Change::Include(mods) => self.place_all(mods, &mut lookup),
            Change::Splice { old, new } => {
                let stretch: HashSet<_> = old.iter().chain(new).collect();
                let at = self.order.iter().position(|id| stretch.contains(id)).unwrap_or(self.order.len());
                self.order.retain(|id| !stretch.contains(id));
                self.order.splice(at..at, new.iter().cloned());
                return;
            }
        }
        self.lookup = Some(lookup);
    }

    /// So that the choice stays with that file when a namesake arrives. A folder that is called `id` has it anyway.
    fn note_file_of(&mut self, id: &str) {
        let Some(file) = self.ids.as_ref().and_then(|ids| ids.files.get(id)) else { return };
        if normalize(file) == id {
            self.files.remove(id);
        } else {
            self.files.insert(id.to_owned(), file.clone());
        }
    }

    /// It takes the place that it had under a long id, or else the last.
    fn place(&mut self, id: &str, lookup: &mut Lookup) {
        if lookup.placed.insert(id.to_owned()) {
            let long_ids = lookup.long_ids(id);
            let at = if long_ids.is_empty() { None } else { self.order.iter().position(|it| long_ids.contains(it)) };
            self.order.insert(at.unwrap_or(self.order.len()), id.to_owned());
            lookup.learn(id, self.ids.as_deref());
        }
    }

    fn add_disabled(&mut self, id: &str, lookup: &mut Lookup) {
        if lookup.disabled.insert(id.to_owned()) {
            self.disabled.push(id.to_owned());
            lookup.learn(id, self.ids.as_deref());
        }
    }

    /// Each run of new ids goes just before the placed mod that follows it.
    fn place_all(&mut self, mods: &[Included], lookup: &mut Lookup) {
        let (mut runs, mut run) = (HashMap::default(), Vec::new());
        for Included { id, needs_place, needs_disabling } in mods {
            if lookup.placed.contains(id) {
                runs.insert(id, std::mem::take(&mut run));
            } else if *needs_place {
                lookup.placed.insert(id.clone());
                run.push(id.clone());
                if *needs_disabling {
                    self.add_disabled(id, lookup);
                }
            }
        }
        let with_run = |id: String| runs.remove(&id).into_iter().flatten().chain([id]);
        self.order = std::mem::take(&mut self.order).into_iter().flat_map(with_run).chain(run).collect();
    }
}

/// Reads, changes and writes while no other thread or process does. If it `is_forced`, it starts from an empty file.
fn rewrite(game: &Game, is_forced: bool, change: impl FnOnce(&mut LoadOrder)) -> Result<LoadOrder, LoadOrderError> {
    let path = game.load_order_destination().ok_or(LoadOrderError::NoPath)?;
    // Through a link, to the file that it stands for.
    let path = disk::resolve(&path).unwrap_or(path);
    let failed = |source| LoadOrderError::Io { path: path.clone(), source };
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let _lock = disk::create_dir_all(folder).and_then(|()| Lock::on_folder(folder)).map_err(failed)?;
    let (mut order, bytes) =
        if is_forced { Default::default() } else { LoadOrder::in_force_with_bytes(game, &mut Vec::new())? };
    change(&mut order);
    order.text_over(&bytes).and_then(|text| disk::replace(&path, text.as_bytes())).map_err(failed)?;
    Ok(order)
}

fn bytes_at(path: &Path, limit: u64) -> Result<Option<Vec<u8>>, LoadOrderError> {
    unless_absent(read_path(path, limit), path)
}

fn unless_absent(read: io::Result<Vec<u8>>, path: &Path) -> Result<Option<Vec<u8>>, LoadOrderError> {
    match read {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|source| LoadOrderError::Io { path: path.to_owned(), source }),
    }
}
