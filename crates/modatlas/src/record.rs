//! What a save or a match needs of the mods, and how an installation differs from that.

mod code;
pub(crate) mod content;
pub(crate) mod difference;
mod reading;
mod say;
mod scope;
mod sprites;
mod value;
mod variables;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use self::content::{Counter, Depth, RecordedMod, loaded};
use self::difference::{Difference, DifferenceKind};
use self::scope::{ANIMATIONS, Scope};
use crate::common::name::{BASE, normalize};
use crate::common::problem::Problem;
use crate::format::manifest::file_name::Naming;
use crate::platform::pace::block_on;
use crate::stack::Stack;
use crate::stack::game::Game;
use crate::stack::mods::{ModInfo, ModState};

/// The loaded mods that count for the game's rules, each with a hash of what counts: the files that the game names, and
/// the sprites' `data`.
///
/// It is the same for a zip and its folder, with any line endings, and on every system. Two players whose other mods
/// differ have equal records, and so have two whose [variables](Game::variables) differ. The hashes find accidents, and are no defence against cheating.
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
// Saves hold it in formats that don't name their fields, so no field may be added, here or in `RecordedMod`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ModRecord {
    /// Globs of the paths that count. Those of [`with_animations`](Self::with_animations) follow, each after
    /// `animations:`.
    pub files: Vec<String>,
    /// The base game, whose version is empty if it states none.
    pub base: RecordedMod,
    /// In load order.
    pub mods: Vec<RecordedMod>,
}

impl ModRecord {
    /// Records the sprites' `data`, and each loaded layer's files that match one of the globs in `files`. Fails if one
    /// of those can't be read.
    pub fn new(stack: &Stack, files: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Box<Problem>> {
        Self::with_animations(stack, files, [""; 0])
    }

    /// As [`new`](Self::new), and also records the events, points and timing of the sprites that match one of the globs
    /// in `sprites`, and of their clips.
    pub fn with_animations(
        stack: &Stack,
        files: impl IntoIterator<Item = impl Into<String>>,
        sprites: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, Box<Problem>> {
        let sprites = sprites.into_iter().map(|glob| format!("{ANIMATIONS}{}", glob.into()));
        let files: Vec<_> = files.into_iter().map(Into::into).chain(sprites).collect();
        let counter = block_on(Counter::new(stack, Scope::new(&files)?, Depth::Sprites));
        let mods = loaded(stack).filter(|info| counter.counts(&info.id)).map(|info| counter.record(info));
        Ok(Self { base: counter.record_base()?, mods: mods.collect::<Result<_, _>>()?, files })
    }

    async fn counter<'a>(&self, stack: &'a Stack, depth: Depth) -> Counter<'a> {
        let depth = if self.base.covers_sprites() { depth } else { Depth::Files };
        Counter::new(stack, Scope::new(&self.files).unwrap_or_default(), depth).await
    }

    /// What is missing or different in `stack`. It reads what counts.
    pub fn compare(&self, stack: &Stack) -> Vec<Difference> {
        block_on(self.with_local_ids(stack, Depth::Sprites)).compare_by_ids(stack)
    }

    fn compare_by_ids(&self, stack: &Stack) -> Vec<Difference> {
        let counter = block_on(self.counter(stack, Depth::Sprites));
        let mut found = Vec::new();
        let mut note =
            |id: &str, kind: Option<_>| found.extend(kind.map(|kind| Difference { mod_id: id.to_owned(), kind }));
        note(BASE, counter.compare_base(&self.base));
        let (mut order, mut with_other_outcomes) = (Vec::new(), Vec::new());
        for recorded in &self.mods {
            let Some((info, _)) = stack.0.mod_called(&normalize(&recorded.id)) else {
                note(&recorded.id, Some(DifferenceKind::Missing { recorded: recorded.version.clone() }));
                continue;
            };
            note(&info.id, counter.compare(recorded, info));
            if info.state != ModState::Loaded {
                note(&info.id, Some(DifferenceKind::NotLoaded));
                continue;
            }
            order.push(&info.id);
            if !counter.has_outcomes_of(recorded, &info.id) {
                with_other_outcomes.push(&*info.id);
            }
        }
        let recorded: HashSet<_> = order.iter().copied().collect();
        let (shared, others): (Vec<_>, Vec<_>) = loaded(stack).partition(|info| recorded.contains(&info.id));
        for info in others {
            note(&info.id, counter.counts(&info.id).then_some(DifferenceKind::Extra));
        }
        if let Some((id, _)) = order.into_iter().zip(shared).find(|(id, info)| **id != info.id) {
            note(id, Some(DifferenceKind::Order));
        }
        if !found.is_empty() {
            return found;
        }
        // One difference changes the outcomes of other layers too, so these are named only where nothing else is.
        if with_other_outcomes.is_empty() && !counter.has_outcomes_of(&self.base, BASE) {
            with_other_outcomes.push(BASE);
        }
        let difference = |id: &str| Difference { mod_id: id.to_owned(), kind: DifferenceKind::Content };
        with_other_outcomes.into_iter().map(difference).collect()
    }

    /// Makes `game` load the record's mods and options, and what those require, without saving that. The mods of
    /// `stack` that don't count, such as the player's art packs, stay loaded if that changes no order.
    pub fn choose(&self, stack: &Stack, game: &mut Game) {
        block_on(self.choose_async(stack, game));
    }

    /// As [`choose`](Self::choose), with pauses.
    #[doc(hidden)]
    pub async fn choose_async(&self, stack: &Stack, game: &mut Game) {
        self.with_local_ids(stack, Depth::Sprites).await.choose_by_ids(stack, Depth::Sprites, game).await;
    }

    /// A quick first [choice](Self::choose), which plans no sprite. It takes any mod without files that count for art.
    #[doc(hidden)]
    pub fn choose_by_files(&self, stack: &Stack, game: &mut Game) {
        let local = block_on(self.with_local_ids(stack, Depth::Files));
        block_on(local.choose_by_ids(stack, Depth::Files, game));
    }

    async fn choose_by_ids(&self, stack: &Stack, depth: Depth, game: &mut Game) {
        /// Each takes a few plans.
        const MOST_TRIES: usize = 4;
        let mut counter = self.counter(stack, depth).await;
        counter.add(self.mods.iter().filter_map(|recorded| Some(stack.0.mod_called(&normalize(&recorded.id))?.0)));
        let mut art: HashSet<&str> = loaded(stack).map(|info| &*info.id).filter(|id| !counter.counts(id)).collect();
        // An art pack may come to count beside the record's mods.
        let mut trial = stack.0.game.clone();
        for tries in 1.. {
            self.choose_with(&art, stack, &mut trial);
            if art.is_empty() || depth == Depth::Files || !self.base.covers_sprites() {
                break;
            }
            let chosen = stack.rearranged(&trial, stack.load_order().clone());
            let (counter, before) = (self.counter(&chosen, depth).await, art.len());
            art.retain(|id| !counter.counts(id));
            if art.len() == before {
                break;
            }
            if tries == MOST_TRIES {
                art.clear();
            }
        }
        self.choose_with(&art, stack, game);
    }

    /// Keeps what it can of the `art`.
    fn choose_with(&self, art: &HashSet<&str>, stack: &Stack, game: &mut Game) {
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
        let (mut chosen, mut last) = (Vec::new(), Vec::<String>::new());
        for info in loaded(stack) {
            let manifest = stack.0.layer_called(&info.id).map(|layer| &stack.0.layers[layer].manifest);
            let follows = manifest
                .is_some_and(|it| it.predecessors().any(|id| in_record.contains(id) || last.iter().any(|it| it == id)));
            let leads = manifest.is_some_and(|it| it.before.iter().any(|id| in_record.contains(id)));
            if in_record.contains(&info.id) {
                chosen.extend(recorded.next());
            } else if art.contains(&*info.id)
                && !(is_at_odds(info) || follows && leads)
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
        game.choose(Some(chosen));
        for recorded in &self.mods {
            game.chosen_options.insert(id_of(recorded), recorded.options.clone());
            if let Some(only) = recorded.only() {
                game.chosen_only.insert(id_of(recorded), (!only.is_empty()).then_some(only));
            }
        }
    }

    /// The record with the ids that `stack` has for its mods, since each machine numbers namesakes in its own way.
    /// One that no namesake is the same as keeps its id.
    async fn with_local_ids(&self, stack: &Stack, depth: Depth) -> Self {
        /// For one recorded mod. Each takes a few plans.
        const MOST_TRIALS: usize = 16;
        let by_files = self.counter(stack, Depth::Files).await;
        let namesakes = stack.0.namesakes();
        let (mut local, mut taken) = (self.clone(), HashSet::default());
        for (at, recorded) in self.mods.iter().enumerate() {
            let id = normalize(&recorded.id);
            let own = stack.0.mod_called(&id).map(|(info, _)| info);
            let is_own = |info: &ModInfo| own.is_some_and(|own| own.id == info.id);
            let mut candidates =
                namesakes.get(&*id).or_else(|| namesakes.get(&*Naming::of(&id).id)).cloned().unwrap_or_default();
            // One without a version counts only by its id.
            if recorded.version.is_empty() || candidates.iter().all(|info| is_own(info)) {
                continue;
            }
            candidates.extend(own);
            candidates.sort_by_key(|&info| (info.state != ModState::Loaded, !is_own(info), &info.id));
            candidates.dedup_by_key(|&mut info| &info.id);
            candidates.retain(|info| !taken.contains(&info.id) && by_files.has_version_and_files_of(recorded, info));
            let mut best = None;
            for info in candidates.into_iter().take(MOST_TRIALS) {
                let renamed = local.with_id(at, &info.id);
                let (has_statements, has_outcomes) = match depth {
                    Depth::Sprites if self.base.covers_sprites() => renamed.try_out(at, stack).await,
                    _ => (true, true),
                };
                if has_statements && (has_outcomes || best.is_none()) {
                    best = Some((&info.id, renamed));
                }
                if has_statements && has_outcomes {
                    break;
                }
            }
            if let Some((id, renamed)) = best {
                taken.insert(id);
                local = renamed;
            }
        }
        local
    }

    /// A mod of the record that has this id already gets the other's.
    fn with_id(&self, at: usize, id: &str) -> Self {
        let mut renamed = self.clone();
        if let Some(other) = renamed.mods.iter_mut().find(|other| other.id == id) {
            other.id.clone_from(&self.mods[at].id);
        }
        renamed.mods[at].id = id.to_owned();
        renamed
    }

    /// With the record's mods loaded: whether this one has the recorded statements, and whether it has the outcomes.
    async fn try_out(&self, at: usize, stack: &Stack) -> (bool, bool) {
        let mut game = stack.0.game.clone();
        self.choose_with(&HashSet::default(), stack, &mut game);
        let chosen = stack.rearranged(&game, stack.load_order().clone());
        let (counter, recorded) = (self.counter(&chosen, Depth::Sprites).await, &self.mods[at]);
        (counter.has_statements_of(recorded, &recorded.id), counter.has_outcomes_of(recorded, &recorded.id))
    }
}
