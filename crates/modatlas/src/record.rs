//! What a save or a match needs of the mods, and how an installation differs from that.

use std::collections::BTreeMap;
use std::fmt;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::common::digest::hash_content;
use crate::common::glob::Globs;
use crate::common::name::{BASE, normalize};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::printable;
use crate::platform::workers::{self, in_pool};
use crate::stack::Stack;
use crate::stack::files::Files;
use crate::stack::files::error::read_problem;
use crate::stack::files::file::File;
use crate::stack::game::Game;
use crate::stack::mods::parts::PartInfo;
use crate::stack::mods::{ModInfo, ModState};

/// The loaded mods that have files which count for the game's rules, with a hash of those files.
///
/// It is the same for a zip and its folder, on every system and in every release. Two players whose other mods differ
/// have equal records. The hashes find accidents, and are no defence against cheating.
///
/// ```
/// # use modatlas::{Game, ModRecord, Source, Stack};
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let mut game = Game::new(Source::files("assets", [("rules/units.ron", *b"()")]));
/// let stack = Stack::open(&game)?;
/// let saved = ModRecord::new(&stack, ["rules/**"])?;
///
/// // When the save is opened:
/// saved.choose(&stack, &mut game);
/// assert!(saved.compare(&Stack::open(&game)?).is_empty());
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ModRecord {
    /// Globs of the paths that count.
    pub files: Vec<String>,
    /// The base game, whose version is empty if it states none.
    pub base: RecordedMod,
    /// In load order.
    pub mods: Vec<RecordedMod>,
}

/// One layer of a [`ModRecord`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RecordedMod {
    /// Normalized.
    pub id: String,
    /// Its version, as text.
    pub version: String,
    /// For the folder of each part that has files which count, whether it is loaded.
    pub options: BTreeMap<String, bool>,
    /// A hash of the paths and bytes of the files that count, with those of all its parts.
    pub content: String,
}

/// One way in which a [`Stack`] is not what a [`ModRecord`] says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The mod's id, or `base`.
    pub mod_id: String,
    /// What differs.
    pub kind: DifferenceKind,
}

/// What a [`Difference`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DifferenceKind {
    /// It is not installed.
    #[non_exhaustive]
    Missing {
        /// The version in the record.
        recorded: String,
    },
    /// Another version is installed.
    #[non_exhaustive]
    Version {
        /// The version in the record.
        recorded: String,
        /// The version here.
        installed: String,
    },
    /// The version is the same, but the files that count are not, or can't be read.
    Content,
    /// It is installed, but is disabled or left out.
    NotLoaded,
    /// It is loaded and has files that count, but is not in the record.
    Extra,
    /// Other parts of it are loaded.
    Options,
    /// It is the first mod that loads in another place.
    Order,
}

impl ModRecord {
    /// Reads the files that match one of the globs in `files`, in each loaded layer. Fails if one can't be read.
    pub fn new(stack: &Stack, files: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Box<Problem>> {
        let files: Vec<_> = files.into_iter().map(Into::into).collect();
        let counter = Counter { stack, globs: Globs::new(&files)? };
        let counting = loaded(stack).filter(|info| counter.counts(info));
        let mods = counting.map(|info| counter.record(info)).collect::<Result<_, _>>()?;
        Ok(Self { base: counter.record_base()?, mods, files })
    }

    /// What is missing or different in `stack`. It reads the files that count.
    pub fn compare(&self, stack: &Stack) -> Vec<Difference> {
        let counter = Counter { stack, globs: Globs::new(&self.files).unwrap_or_default() };
        let mut found = Vec::new();
        let mut note =
            |id: &str, kind: Option<_>| found.extend(kind.map(|kind| Difference { mod_id: id.to_owned(), kind }));
        note(BASE, self.base.compare(counter.record_base().ok().as_ref()));
        let mut order = Vec::new();
        for recorded in &self.mods {
            let Some((info, _)) = stack.0.mod_called(&normalize(&recorded.id)) else {
                note(&recorded.id, Some(DifferenceKind::Missing { recorded: recorded.version.clone() }));
                continue;
            };
            let (here, is_loaded) = (counter.record(info).ok(), info.state == ModState::Loaded);
            note(&info.id, recorded.compare(here.as_ref()));
            let has_other_parts =
                here.is_some_and(|here| here.content == recorded.content && here.options != recorded.options);
            note(
                &info.id,
                if is_loaded {
                    has_other_parts.then_some(DifferenceKind::Options)
                } else {
                    Some(DifferenceKind::NotLoaded)
                },
            );
            order.extend(is_loaded.then_some(&info.id));
        }
        let recorded: HashSet<_> = order.iter().copied().collect();
        let (shared, others): (Vec<_>, Vec<_>) = loaded(stack).partition(|info| recorded.contains(&info.id));
        others.into_iter().for_each(|info| note(&info.id, counter.counts(info).then_some(DifferenceKind::Extra)));
        if let Some((id, _)) = order.into_iter().zip(shared).find(|(id, info)| **id != info.id) {
            note(id, Some(DifferenceKind::Order));
        }
        found
    }

    /// Makes `game` load the record's mods and options, and what those require, without saving that. The mods of
    /// `stack` that have no files which count, such as the player's art packs, stay loaded in their places.
    pub fn choose(&self, stack: &Stack, game: &mut Game) {
        let counter = Counter { stack, globs: Globs::new(&self.files).unwrap_or_default() };
        let called = |id: &str| stack.0.mod_called(&normalize(id)).map(|(info, _)| info);
        let id_of = |recorded: &RecordedMod| called(&recorded.id).map_or(recorded.id.clone(), |info| info.id.clone());
        let mut recorded = self.mods.iter().map(id_of);
        let in_record: HashSet<_> = recorded.clone().collect();
        let is_at_odds = |info: &ModInfo| {
            info.conflicts.iter().any(|id| in_record.contains(id))
                || in_record.iter().filter_map(|id| called(id)).any(|other| other.conflicts.contains(&info.id))
        };
        // One that needs a mod which counts would bring that mod along.
        let mut kept: HashSet<&str> = in_record.iter().map(String::as_str).chain([BASE]).collect();
        let mut chosen = Vec::new();
        for info in loaded(stack) {
            if in_record.contains(&info.id) {
                chosen.extend(recorded.next());
            } else if !counter.counts(info) && !is_at_odds(info) && info.requires.keys().all(|id| kept.contains(&**id))
            {
                kept.insert(&info.id);
                chosen.push(info.id.clone());
            }
        }
        chosen.extend(recorded);
        let (mut listed, mut next): (HashSet<_>, _) = (chosen.iter().cloned().chain([BASE.to_owned()]).collect(), 0);
        while let Some(id) = chosen.get(next) {
            let required = called(id).into_iter().flat_map(|info| info.requires.keys());
            chosen.extend(required.filter(|id| listed.insert((*id).clone())).cloned().collect::<Vec<_>>());
            next += 1;
        }
        game.chosen_mods = Some(chosen);
        game.chosen_options = self.mods.iter().map(|recorded| (id_of(recorded), recorded.options.clone())).collect();
    }
}

impl RecordedMod {
    /// `here` is `None` if it can't be read.
    fn compare(&self, here: Option<&Self>) -> Option<DifferenceKind> {
        match here {
            Some(here) if here.version != self.version => {
                Some(DifferenceKind::Version { recorded: self.version.clone(), installed: here.version.clone() })
            }
            Some(here) if here.content == self.content => None,
            _ => Some(DifferenceKind::Content),
        }
    }
}

fn loaded(stack: &Stack) -> impl Iterator<Item = &ModInfo> {
    stack.mods().iter().filter(|info| info.state == ModState::Loaded)
}

/// Finds and hashes the files that count.
struct Counter<'a> {
    stack: &'a Stack,
    globs: Globs,
}

impl Counter<'_> {
    fn files_of(&self, info: &ModInfo) -> Option<&Files> {
        self.stack.0.mod_called(&info.id)?.1
    }

    /// Each with the part that it belongs to.
    fn counted<'a>(
        &'a self,
        files: &'a Files,
        parts: &'a [PartInfo],
    ) -> impl Iterator<Item = (&'a File, Option<&'a PartInfo>)> {
        files.all().iter().filter_map(|file| {
            let within = |part: &'a PartInfo| Some((file.key.strip_prefix(&part.folder)?.strip_prefix('/')?, part));
            let (path, part) = parts.iter().filter_map(within).min_by_key(|(path, _)| path.len()).unzip();
            self.globs.matches(path.unwrap_or(&file.key)).then_some((file, part))
        })
    }

    fn counts(&self, info: &ModInfo) -> bool {
        self.files_of(info).is_some_and(|files| self.counted(files, &info.parts).next().is_some())
    }

    fn record(&self, info: &ModInfo) -> Result<RecordedMod, Box<Problem>> {
        let unreadable = || Problem::new(ProblemCode::ModUnreadable, "it can't be opened").in_mod(&info.id);
        self.record_layer(&info.id, info.version.to_string(), self.files_of(info).ok_or_else(unreadable)?, &info.parts)
    }

    fn record_base(&self) -> Result<RecordedMod, Box<Problem>> {
        let version = self.stack.settings().version.clone().unwrap_or_default();
        self.record_layer(BASE, version, &self.stack.0.layers.raw[0].files, &[])
    }

    fn record_layer(
        &self,
        id: &str,
        version: String,
        files: &Files,
        parts: &[PartInfo],
    ) -> Result<RecordedMod, Box<Problem>> {
        let (counted, game): (Vec<_>, _) = (self.counted(files, parts).collect(), &self.stack.0.game);
        let options =
            counted.iter().filter_map(|(_, part)| *part).map(|part| (part.folder.clone(), part.is_loaded)).collect();
        let hash = |(file, _): (&File, _)| match files.read(file, game.limits.file_bytes) {
            Ok(bytes) => Ok([hash_content(file.key.as_bytes()), hash_content(&bytes)]),
            Err(error) => {
                Err(Box::new(read_problem(&error, ProblemCode::FileUnreadable).in_mod(id).in_file(file.path())))
            }
        };
        let hashes =
            in_pool(game.threads, || workers::map(counted, hash)).into_iter().collect::<Result<Vec<_>, _>>()?;
        let content = format!("{:032x}", u128::from_le_bytes(hash_content(hashes.as_flattened().as_flattened())));
        Ok(RecordedMod { id: id.to_owned(), version, options, content })
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let who = if self.mod_id == BASE { "the game".to_owned() } else { format!("`{}`", self.mod_id) };
        let what = match &self.kind {
            DifferenceKind::Missing { recorded } => &format!("{recorded} is not installed"),
            DifferenceKind::Version { recorded, installed } => &format!("is {installed} here, and not {recorded}"),
            DifferenceKind::Content => "has other files here",
            DifferenceKind::NotLoaded => "is installed, but not loaded",
            DifferenceKind::Extra => "is loaded only here",
            DifferenceKind::Options => "has other options here",
            DifferenceKind::Order => "loads in another order here",
        };
        f.write_str(&printable(&format!("{who} {what}")))
    }
}
