//! What a save or a match needs of the mods, and how an installation differs from that.

pub(crate) mod content;
pub(crate) mod difference;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use self::content::{Counter, RecordedMod};
use self::difference::{Difference, DifferenceKind};
use crate::common::glob::Globs;
use crate::common::name::{BASE, normalize};
use crate::common::problem::Problem;
use crate::stack::Stack;
use crate::stack::game::Game;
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

impl ModRecord {
    /// Reads the files that match one of the globs in `files`, in each loaded layer. Fails if one can't be read.
    pub fn new(stack: &Stack, files: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Box<Problem>> {
        let files: Vec<_> = files.into_iter().map(Into::into).collect();
        let counter = Counter { stack, globs: Globs::new(&files)? };
        let counting = counter.counting(loaded(stack));
        let mods = loaded(stack)
            .filter(|info| counting.contains(&*info.id))
            .map(|info| counter.record(info))
            .collect::<Result<_, _>>()?;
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
        let counting = counter.counting(loaded(stack));
        others
            .into_iter()
            .for_each(|info| note(&info.id, counting.contains(&*info.id).then_some(DifferenceKind::Extra)));
        if let Some((id, _)) = order.into_iter().zip(shared).find(|(id, info)| **id != info.id) {
            note(id, Some(DifferenceKind::Order));
        }
        found
    }

    /// Makes `game` load the record's mods and options, and what those require, without saving that. The mods of
    /// `stack` that have no files which count, such as the player's art packs, stay loaded if that changes no order.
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
        let counting = counter.counting(loaded(stack).chain(in_record.iter().filter_map(|id| called(id))));
        let (mut chosen, mut last) = (Vec::new(), Vec::<String>::new());
        for info in loaded(stack) {
            let manifest = stack.0.layer_called(&info.id).map(|layer| &stack.0.layers[layer].manifest);
            let follows = manifest
                .is_some_and(|it| it.predecessors().any(|id| in_record.contains(id) || last.iter().any(|it| it == id)));
            let leads = manifest.is_some_and(|it| it.before.iter().any(|id| in_record.contains(id)));
            if in_record.contains(&info.id) {
                chosen.extend(recorded.next());
            } else if !(counting.contains(&*info.id) || is_at_odds(info) || follows && leads)
                && info.requires.keys().all(|id| kept.contains(&**id))
            {
                kept.insert(&info.id);
                // Earlier in the list, it would pull the mods that it follows out of their order.
                if follows { &mut last } else { &mut chosen }.push(info.id.clone());
            }
        }
        chosen.extend(recorded.chain(last));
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

fn loaded(stack: &Stack) -> impl Iterator<Item = &ModInfo> {
    stack.mods().iter().filter(|info| info.state == ModState::Loaded)
}
