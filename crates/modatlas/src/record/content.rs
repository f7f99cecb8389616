//! What a record says of one layer.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::difference::DifferenceKind;
use super::say::{Say, Says};
use super::scope::Scope;
use super::sprites::part_has_say;
use super::variables;
use crate::common::digest::{Digester, hash_content};
use crate::common::name::BASE;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::patch::step::is_patch_file;
use crate::platform::pace::block_on;
use crate::platform::workers::{self, in_pool};
use crate::stack::Stack;
use crate::stack::files::Files;
use crate::stack::files::content_hash::ContentHash;
use crate::stack::files::error::read_problem;
use crate::stack::files::file::File;
use crate::stack::mods::parts::{PartInfo, part_at};
use crate::stack::mods::{ModInfo, ModState};
use crate::stack::patches::spell_steps_for;

/// Marks a glob of `only` among a mod's `options`.
const ONLY: &str = "only:";

/// The hashes in a layer's `content`, which `-` parts. A stored record may have only the first.
#[derive(Clone, Copy)]
enum Hash {
    Files,
    Stated,
    Outcomes,
}

/// One layer of a [`ModRecord`](crate::ModRecord).
#[derive(Clone, Debug, Default, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RecordedMod {
    /// Normalized.
    pub id: String,
    /// Its version, as text. Empty if it counts only since a part is `with` it.
    pub version: String,
    /// For the folder of each part that counts, whether it is loaded while its `when` holds. If the player's `only` keeps out something that
    /// counts, each of its globs is here too, after `only:`.
    pub options: BTreeMap<String, bool>,
    /// Hashes of the files that count, with those of all its parts, and of what it does to the sprites.
    pub content: String,
}

impl PartialEq for RecordedMod {
    /// One that has only the files' hash equals one that also says that no sprite counts. The number in `download (2)` is
    /// one machine's own.
    fn eq(&self, other: &Self) -> bool {
        (without_number(&self.id), &self.version, &self.options)
            == (without_number(&other.id), &other.version, &other.options)
            && self.content.trim_end_matches('-') == other.content.trim_end_matches('-')
    }
}

impl RecordedMod {
    fn hash(&self, which: Hash) -> Option<&str> {
        self.content.split('-').nth(which as usize)
    }

    pub(super) fn covers_sprites(&self) -> bool {
        self.hash(Hash::Stated).is_some()
    }

    /// The globs that it was restricted to, if any. `None` if its sprites don't count, so that any will do.
    pub(super) fn only(&self) -> Option<Vec<String>> {
        let only: Vec<_> = self.options.keys().filter_map(|key| Some(key.strip_prefix(ONLY)?.to_owned())).collect();
        let has_say = !self.hash(Hash::Stated)?.is_empty() || !self.hash(Hash::Outcomes)?.is_empty();
        (has_say || !only.is_empty()).then_some(only)
    }
}

/// `download` for `download (2)`.
fn without_number(id: &str) -> &str {
    let numbered = id.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
    match numbered {
        Some((name, number)) if number.parse::<u32>().is_ok() => name,
        _ => id,
    }
}

fn hash_list<T: Serialize>(list: &[T]) -> String {
    if list.is_empty() { String::new() } else { format!("{:032x}", Digester::default().of(&list)) }
}

/// Of the paths' hashes and the contents', in the form that `pick` takes.
fn hash_files(files: &[([u8; 16], ContentHash)], pick: fn(&ContentHash) -> [u8; 16]) -> String {
    let hashes: Vec<_> = files.iter().flat_map(|(path, content)| [*path, pick(content)]).collect();
    format!("{:032x}", u128::from_le_bytes(hash_content(hashes.as_flattened())))
}

pub(super) fn loaded(stack: &Stack) -> impl Iterator<Item = &ModInfo> {
    stack.mods().iter().filter(|info| info.state == ModState::Loaded)
}

/// How far a [`Counter`] looks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    Files,
    /// It takes a few plans.
    Sprites,
}

/// Finds and hashes what counts in one stack.
pub(super) struct Counter<'a> {
    stack: &'a Stack,
    scope: Scope,
    covers_sprites: bool,
    says: Says,
    /// By id, the parts that count, on or off.
    parts: HashMap<&'a str, Vec<&'a PartInfo>>,
    /// The mods that have something which counts, and those that decide whether and where that loads.
    counting: HashSet<String>,
}

impl<'a> Counter<'a> {
    pub async fn new(stack: &'a Stack, scope: Scope, depth: Depth) -> Self {
        let covers_sprites = depth == Depth::Sprites;
        let (says, parts, counting) = Default::default();
        let mut counter = Self { stack, scope, covers_sprites, says, parts, counting };
        counter.add_owner(BASE, stack.0.base_files(), stack.base_parts());
        counter.add(loaded(stack));
        if covers_sprites {
            let find = async || variables::says(stack, &counter.scope, &counter.counting).await;
            counter.says = in_pool(stack.0.game.threads, find).await;
            counter.counting.extend(counter.says.keys().cloned());
            counter.state_conditions();
        }
        counter
    }

    /// Looks at the files and the parts of these mods.
    pub fn add(&mut self, mods: impl Iterator<Item = &'a ModInfo>) {
        for info in mods {
            if let Some(files) = self.files_of(info) {
                self.add_owner(&info.id, files, &info.parts);
            }
        }
    }

    fn add_owner(&mut self, id: &'a str, files: &'a Files, parts: &'a [PartInfo]) {
        let with_files: HashSet<_> =
            self.counted(files, parts).map(|(_, part)| part.map(|part| &part.folder)).collect();
        let counts = |part: &&PartInfo| {
            with_files.contains(&Some(&part.folder))
                || self.covers_sprites && part_has_say(self.stack, id, files, part, &self.scope)
        };
        let parts: Vec<_> = parts.iter().filter(counts).collect();
        if with_files.contains(&None) {
            self.counting.insert(id.to_owned());
        }
        for part in parts.iter().filter(|part| part.is_on) {
            self.counting.extend(part.with.iter().cloned().chain([id.to_owned()]));
        }
        self.parts.insert(id, parts);
    }

    /// When a part that counts loads is one of its owner's statements.
    fn state_conditions(&mut self) {
        for (&id, parts) in &self.parts {
            for part in parts.iter().filter(|part| part.is_wanted && !part.when.is_empty()) {
                let statement = (part.folder.as_str().into(), Digester::default().of(&part.when));
                self.says.entry(id.to_owned()).or_default().stated.push(statement);
            }
        }
    }

    pub fn counts(&self, id: &str) -> bool {
        self.counting.contains(id)
    }

    fn files_of(&self, info: &ModInfo) -> Option<&'a Files> {
        self.stack.0.mod_called(&info.id)?.1
    }

    /// Each with the part that it belongs to.
    fn counted(
        &self,
        files: &'a Files,
        parts: &'a [PartInfo],
    ) -> impl Iterator<Item = (&'a File, Option<&'a PartInfo>)> {
        files.all().iter().filter_map(|file| {
            let (part, path) = part_at(parts, &file.key);
            // One that can't be read may hold anything.
            let patches_one = || is_patch_file(path) && self.steps_in(files, file).as_deref() != Ok("");
            (self.scope.files.matches(path) || patches_one()).then_some((file, part))
        })
    }

    /// Those of a patch that change the files which count.
    fn steps_in(&self, files: &Files, file: &File) -> Result<String, Box<Problem>> {
        spell_steps_for(&self.stack.0.game, files, file, |key| self.scope.files.matches(key))
    }

    pub fn record(&self, info: &'a ModInfo) -> Result<RecordedMod, Box<Problem>> {
        let unreadable = || Problem::new(ProblemCode::ModUnreadable, "it can't be opened").in_mod(&info.id);
        let files = self.read(&info.id, self.files_of(info).ok_or_else(unreadable)?, &info.parts)?;
        let options = self.options(&info.id);
        // Of one that only a part names, any version will do.
        let has_own = !files.is_empty() || !options.is_empty() || self.says.contains_key(&info.id);
        let version = if has_own { info.version.to_string() } else { String::new() };
        Ok(RecordedMod { id: info.id.clone(), version, options, content: self.content(&info.id, &files) })
    }

    pub fn record_base(&self) -> Result<RecordedMod, Box<Problem>> {
        let content = self.content(BASE, &self.read(BASE, self.stack.0.base_files(), self.stack.base_parts())?);
        Ok(RecordedMod { id: BASE.to_owned(), version: self.base_version(), options: BTreeMap::new(), content })
    }

    /// Of a mod that isn't loaded, only the version and the files are known.
    pub fn compare(&self, recorded: &RecordedMod, info: &'a ModInfo) -> Option<DifferenceKind> {
        let Some(files) = self.files_of(info) else { return Some(DifferenceKind::Content) };
        let installed = info.version.to_string();
        if !recorded.version.is_empty() && recorded.version != installed {
            Some(DifferenceKind::Version { recorded: recorded.version.clone(), installed })
        } else if !self.has_files_of(recorded, files, &info.parts) {
            Some(DifferenceKind::Content)
        } else if info.state != ModState::Loaded {
            None
        } else if self.options(&info.id) != recorded.options {
            Some(DifferenceKind::Options)
        } else {
            (!self.has_statements_of(recorded, &info.id)).then_some(DifferenceKind::Content)
        }
    }

    pub fn has_version_and_files_of(&self, recorded: &RecordedMod, info: &'a ModInfo) -> bool {
        let has_version = recorded.version.is_empty() || recorded.version == info.version.to_string();
        has_version && self.files_of(info).is_some_and(|files| self.has_files_of(recorded, files, &info.parts))
    }

    pub fn compare_base(&self, recorded: &RecordedMod) -> Option<DifferenceKind> {
        let installed = self.base_version();
        if recorded.version != installed {
            return Some(DifferenceKind::Version { recorded: recorded.version.clone(), installed });
        }
        let has_files = self.has_files_of(recorded, self.stack.0.base_files(), self.stack.base_parts());
        let is_same = has_files && self.has_statements_of(recorded, BASE);
        (!is_same).then_some(DifferenceKind::Content)
    }

    /// A stored record that has only this hash took the files with the line endings that they had.
    fn has_files_of(&self, recorded: &RecordedMod, files: &'a Files, parts: &'a [PartInfo]) -> bool {
        let Ok(files) = self.read(&recorded.id, files, parts) else { return false };
        let forms: [fn(&ContentHash) -> _; 3] = [|it| it.with_lf, |it| it.with_crlf, |it| it.exact];
        forms.into_iter().any(|form| recorded.hash(Hash::Files) == Some(&hash_files(&files, form)))
    }

    pub fn has_statements_of(&self, recorded: &RecordedMod, id: &str) -> bool {
        recorded.hash(Hash::Stated).is_none_or(|hash| hash == hash_list(&self.say(id).stated))
    }

    pub fn has_outcomes_of(&self, recorded: &RecordedMod, id: &str) -> bool {
        recorded.hash(Hash::Outcomes).is_none_or(|hash| hash == hash_list(&self.say(id).outcomes))
    }

    fn say(&self, id: &str) -> &Say {
        static NOTHING: Say = Say { stated: Vec::new(), outcomes: Vec::new(), only: Vec::new() };
        self.says.get(id).unwrap_or(&NOTHING)
    }

    fn base_version(&self) -> String {
        self.stack.settings().version.clone().unwrap_or_default()
    }

    fn options(&self, id: &str) -> BTreeMap<String, bool> {
        // A choice stays chosen without the mods that it is `with`, and so keeps the others off.
        let switch = |part: &PartInfo| if part.choice.is_some() { part.is_on } else { part.is_wanted };
        let parts = self.parts.get(id).into_iter().flatten().map(|part| (part.folder.clone(), switch(part)));
        parts.chain(self.say(id).only.iter().map(|glob| (format!("{ONLY}{glob}"), true))).collect()
    }

    fn content(&self, id: &str, files: &[([u8; 16], ContentHash)]) -> String {
        let say = self.say(id);
        [hash_files(files, |it| it.with_lf), hash_list(&say.stated), hash_list(&say.outcomes)].join("-")
    }

    /// The hashes of the path and of the content, for each file that counts.
    fn read(
        &self,
        id: &str,
        files: &'a Files,
        parts: &'a [PartInfo],
    ) -> Result<Vec<([u8; 16], ContentHash)>, Box<Problem>> {
        let (counted, game): (Vec<_>, _) = (self.counted(files, parts).collect(), &self.stack.0.game);
        if counted.is_empty() {
            return Ok(Vec::new());
        }
        let content = |file: &File| match file.span().and_then(|span| span.hash) {
            _ if !self.scope.files.matches(part_at(parts, &file.key).1) => {
                self.steps_in(files, file).map(|steps| ContentHash::of("", steps.as_bytes()))
            }
            Some(known) => Ok(known),
            None => match files.read(file, game.limits.file_bytes) {
                Ok(bytes) => Ok(ContentHash::of(&file.key, &bytes)),
                Err(error) => Err(read_problem(&error, ProblemCode::FileUnreadable).into()),
            },
        };
        let hash = |(file, _): (&File, _)| match content(file) {
            Ok(content) => Ok((hash_content(file.key.as_bytes()), content)),
            Err(problem) => Err(Box::new(problem.in_mod(id).in_file(file.path()))),
        };
        block_on(in_pool(game.threads, async || workers::map(counted, hash).await)).into_iter().collect()
    }
}
