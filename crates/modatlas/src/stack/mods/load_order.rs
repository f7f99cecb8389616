//! `load_order.ron`: the player's choices.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{io, iter};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Deserializer, Serialize};

use super::ids::is_long_form;
use super::{ModInfo, ModState};
use crate::common::limits::Limits;
use crate::common::name::{key_of, normalize};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::ron::{fields_of, parse_file};
use crate::platform::disk;
use crate::stack::files::read_path;
use crate::stack::game::{Game, LOAD_ORDER_FILE, Options};

/// Which mods the player has switched off, the order that they asked for, and what they take of each.
///
/// Entries of mods that aren't installed today are kept.
///
/// ```no_run
/// # fn main() -> Result<(), modatlas::LoadOrderError> {
/// let mut order = modatlas::LoadOrder::read("mods/load_order.ron")?;
/// order.disable("night");
/// order.write("mods/load_order.ron")?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LoadOrder {
    order: Vec<String>,
    disabled: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) options: Options,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "globs_by_id")]
    pub(crate) only: BTreeMap<String, Vec<String>>,
}

/// One glob needs no list, since an error would cost all of the player's choices.
fn globs_by_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, Vec<String>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of globs")]
    enum Written {
        One(String),
        List(Vec<String>),
    }
    let listed = |(id, written)| match written {
        Written::One(glob) => (id, vec![glob]),
        Written::List(globs) => (id, globs),
    };
    Ok(BTreeMap::<String, Written>::deserialize(deserializer)?.into_iter().map(listed).collect())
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
        Self::parse(read_path(path, Limits::default().text_bytes), path, &mut Vec::new())
    }

    #[doc(hidden)]
    pub fn parses(bytes: &[u8]) -> bool {
        Self::parse(Ok(bytes.to_vec()), LOAD_ORDER_FILE.as_ref(), &mut Vec::new()).is_ok()
    }

    /// The player's file. The one in the game's package counts until there is one, and after that for the mods that it
    /// switches off and that the player's doesn't know.
    #[doc(hidden)]
    pub fn in_force(game: &Game, problems: &mut Vec<Problem>) -> Result<Self, LoadOrderError> {
        let (limit, path) = (game.limits.text_bytes, game.load_order_file());
        let of_player = path.as_ref().map_or(Err(io::ErrorKind::NotFound.into()), |path| read_path(path, limit));
        let path = path.unwrap_or(LOAD_ORDER_FILE.into());
        let Some(packaged) = game.package.as_ref().and_then(|package| package.load_order(limit)) else {
            return Self::parse(of_player, &path, problems);
        };
        if of_player.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
            return Self::parse(packaged, &path, problems);
        }
        let mut order = Self::parse(of_player, &path, problems)?;
        let packaged = Self::parse(packaged, &path, &mut Vec::new()).unwrap_or_default();
        let known: HashSet<_> = order.order.iter().chain(&order.disabled).cloned().collect();
        order.disabled.extend(packaged.disabled.into_iter().filter(|id| !known.contains(id)));
        Ok(order)
    }

    fn parse(bytes: io::Result<Vec<u8>>, path: &Path, problems: &mut Vec<Problem>) -> Result<Self, LoadOrderError> {
        let bytes = match bytes {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            read => read.map_err(|source| LoadOrderError::Io { path: path.to_owned(), source })?,
        };
        let in_file = |problem: Problem| problem.in_file(&path.file_name().unwrap_or_default().to_string_lossy());
        let mut warnings = Vec::new();
        let mut read: Self = parse_file(&bytes, ProblemCode::LoadOrderInvalid, &[fields_of::<Self>], &mut warnings)
            .map_err(|problem| LoadOrderError::Invalid(in_file(*problem).into()))?;
        problems.extend(warnings.into_iter().map(in_file));
        for id in read.order.iter_mut().chain(&mut read.disabled) {
            *id = normalize(id).into_owned();
        }
        for (id, options) in std::mem::take(&mut read.options) {
            options.into_iter().for_each(|(folder, is_on)| read.set_option(&id, &folder, is_on));
        }
        read.only = read.only.into_iter().map(|(id, globs)| (normalize(&id).into_owned(), globs)).collect();
        Ok(read)
    }

    /// Writes the file atomically, unless that would replace one that doesn't parse.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), LoadOrderError> {
        Self::read(&path)?;
        self.overwrite(path)
    }

    /// Writes it where `game` keeps it, which may be its [home](Game::with_home), unless the file that is in use doesn't parse.
    pub fn save(&self, game: &Game) -> Result<(), LoadOrderError> {
        game.load_order_file().map(Self::read).transpose()?;
        self.overwrite(game.load_order_destination().ok_or(LoadOrderError::NoPath)?)
    }

    /// Writes the file atomically, whatever it holds now. Ask the player first.
    pub fn overwrite(&self, path: impl AsRef<Path>) -> Result<(), LoadOrderError> {
        // Through a link, to the file that it stands for.
        let path = disk::resolve(path.as_ref()).unwrap_or_else(|_| path.as_ref().to_owned());
        self.replace(&path).map_err(|source| LoadOrderError::Io { path, source })
    }

    fn replace(&self, path: &Path) -> io::Result<()> {
        let text = ron::ser::to_string_pretty(self, ron::ser::PrettyConfig::new()).map_err(io::Error::other)?;
        disk::replace(path, format!("{text}\n").as_bytes())
    }

    /// The ids that the player has placed, earliest first.
    pub fn order(&self) -> &[String] {
        &self.order
    }

    /// The ids that the player has switched off.
    pub fn disabled(&self) -> &[String] {
        &self.disabled
    }

    /// Switches a mod on. One that has no place yet goes after those that have.
    pub fn enable(&mut self, id: &str) {
        let id = normalize(id);
        self.disabled.retain(|other| *other != id && !is_long_form(other, &id));
        add_once(&mut self.order, &id);
    }

    /// Switches a mod off. It keeps its place.
    pub fn disable(&mut self, id: &str) {
        add_once(&mut self.disabled, &normalize(id));
    }

    /// Whether the player has switched the part in `folder` on or off. `None` leaves it at its default.
    pub fn option(&self, id: &str, folder: &str) -> Option<bool> {
        self.options.get(&*normalize(id))?.get(&key_of(folder)?).copied()
    }

    /// Switches a mod's optional [part](crate::PartInfo) on or off.
    pub fn set_option(&mut self, id: &str, folder: &str, is_on: bool) {
        let folder = key_of(folder).unwrap_or_else(|| folder.to_owned());
        self.options.entry(normalize(id).into_owned()).or_default().insert(folder, is_on);
    }

    /// Globs of the only sprites that the player takes from a mod. `None` takes all.
    pub fn only(&self, id: &str) -> Option<&[String]> {
        self.only.get(&*normalize(id)).map(Vec::as_slice)
    }

    /// Sets [`only`](Self::only).
    pub fn set_only(&mut self, id: &str, globs: Option<Vec<String>>) {
        let id = normalize(id);
        self.only.retain(|other, _| *other != id && !is_long_form(other, &id));
        self.only.extend(globs.map(|globs| (id.into_owned(), globs)));
    }

    /// Gives each of `mods` that has no place yet the one that it has now, without switching it
    /// on or off. Call it with [`Stack::mods`](crate::Stack::mods) before a change that should
    /// move nothing else.
    pub fn include(&mut self, mods: &[ModInfo]) {
        let placed: HashSet<_> = self.order.iter().cloned().collect();
        let mut is_disabled: HashSet<_> = self.disabled.iter().cloned().collect();
        // Each run of new ids goes just before the placed mod that follows it.
        let (mut runs, mut run, mut seen) = (HashMap::default(), Vec::new(), HashSet::default());
        for info in mods.iter().filter(|info| seen.insert(&info.id)) {
            if placed.contains(&info.id) {
                runs.insert(&info.id, std::mem::take(&mut run));
                continue;
            }
            run.push(info.id.clone());
            if info.state == ModState::Disabled && is_disabled.insert(info.id.clone()) {
                self.disabled.push(info.id.clone());
            }
        }
        let with_run = |id: String| runs.remove(&id).into_iter().flatten().chain([id]);
        self.order = std::mem::take(&mut self.order).into_iter().flat_map(with_run).chain(run).collect();
    }

    /// Places `id` just before `other`, so that `other` wins.
    pub fn move_before(&mut self, id: &str, other: &str) {
        self.move_beside(id, other, 0);
    }

    /// Places `id` just after `other`, so that `id` wins.
    pub fn move_after(&mut self, id: &str, other: &str) {
        self.move_beside(id, other, 1);
    }

    fn move_beside(&mut self, id: &str, other: &str, offset: usize) {
        let (id, other) = (normalize(id), normalize(other));
        if id != other {
            self.order.retain(|placed| *placed != id);
            let at = add_once(&mut self.order, &other) + offset;
            self.order.splice(at..at, iter::once(id.into_owned()));
        }
    }
}

/// Returns where `id` is. It takes the place that it had under a long id.
fn add_once(ids: &mut Vec<String>, id: &str) -> usize {
    ids.iter().position(|other| other == id).unwrap_or_else(|| {
        let at = ids.iter().position(|other| is_long_form(other, id)).unwrap_or(ids.len());
        ids.insert(at, id.to_owned());
        at
    })
}
