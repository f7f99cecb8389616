//! What a record says of one layer.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::difference::DifferenceKind;
use crate::common::digest::hash_content;
use crate::common::glob::Globs;
use crate::common::name::BASE;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::platform::pace::block_on;
use crate::platform::workers::{self, in_pool};
use crate::stack::Stack;
use crate::stack::files::Files;
use crate::stack::files::error::read_problem;
use crate::stack::files::file::File;
use crate::stack::mods::ModInfo;
use crate::stack::mods::parts::PartInfo;

/// One layer of a [`ModRecord`](crate::ModRecord).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RecordedMod {
    /// Normalized.
    pub id: String,
    /// Its version, as text. Empty if it counts only since a part is `with` it.
    pub version: String,
    /// For the folder of each part that has files which count, whether it is loaded.
    pub options: BTreeMap<String, bool>,
    /// A hash of the paths and bytes of the files that count, with those of all its parts.
    pub content: String,
}

impl RecordedMod {
    /// `here` is `None` if it can't be read.
    pub(super) fn compare(&self, here: Option<&Self>) -> Option<DifferenceKind> {
        match here {
            Some(here) if here.version != self.version => {
                Some(DifferenceKind::Version { recorded: self.version.clone(), installed: here.version.clone() })
            }
            Some(here) if here.content == self.content => None,
            _ => Some(DifferenceKind::Content),
        }
    }
}

/// Finds and hashes the files that count.
pub(super) struct Counter<'a> {
    pub stack: &'a Stack,
    pub globs: Globs,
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

    /// The ids of those of `mods` that have such files, and of the mods that decide whether and where those load.
    pub fn counting<'a>(&'a self, mods: impl Iterator<Item = &'a ModInfo>) -> HashSet<&'a str> {
        let mut ids = HashSet::default();
        for (info, files) in mods.filter_map(|info| Some((info, self.files_of(info)?))) {
            for (_, part) in self.counted(files, &info.parts).filter(|(_, part)| part.is_none_or(|part| part.is_on)) {
                ids.extend(part.into_iter().flat_map(|part| &part.with).chain([&info.id]).map(String::as_str));
            }
        }
        ids
    }

    pub fn record(&self, info: &ModInfo) -> Result<RecordedMod, Box<Problem>> {
        let unreadable = || Problem::new(ProblemCode::ModUnreadable, "it can't be opened").in_mod(&info.id);
        let files = self.files_of(info).ok_or_else(unreadable)?;
        // Of one that only a part names, any version will do.
        let version = self.counted(files, &info.parts).next().map(|_| info.version.to_string());
        self.record_layer(&info.id, version.unwrap_or_default(), files, &info.parts)
    }

    pub fn record_base(&self) -> Result<RecordedMod, Box<Problem>> {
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
        let content = |file: &File| match file.span().and_then(|span| span.hash) {
            Some(known) => Ok(known),
            None => files.read(file, game.limits.file_bytes).map(|bytes| hash_content(&bytes)),
        };
        let hash = |(file, _): (&File, _)| match content(file) {
            Ok(content) => Ok([hash_content(file.key.as_bytes()), content]),
            Err(error) => {
                Err(Box::new(read_problem(&error, ProblemCode::FileUnreadable).in_mod(id).in_file(file.path())))
            }
        };
        let hashes = block_on(in_pool(game.threads, async || workers::map(counted, hash).await));
        let hashes = hashes.into_iter().collect::<Result<Vec<_>, _>>()?;
        let content = format!("{:032x}", u128::from_le_bytes(hash_content(hashes.as_flattened().as_flattened())));
        Ok(RecordedMod { id: id.to_owned(), version, options, content })
    }
}
