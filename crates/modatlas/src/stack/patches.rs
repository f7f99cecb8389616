//! The files that the game reads, after the layers' patches and the game's checks.

mod gather;
pub(crate) mod history;
pub(super) mod layers;
pub(crate) mod remarks;
mod target;

use std::collections::{BTreeMap, BTreeSet};

use self::gather::Gathered;
pub(crate) use self::gather::spell_steps_for;
use self::history::FileHistory;
use self::layers::Layers;
use self::target::{PatchedFile, Target, targets};
use crate::common::name::Speller;
use crate::common::problem_list::ProblemList;
use crate::platform::workers;

pub(crate) struct Patched {
    /// By their normalized paths, those that a patch or a check has looked at.
    pub(super) files: BTreeMap<Box<str>, PatchedFile>,
    pub problems: ProblemList,
}

impl Patched {
    pub(super) async fn of(stack: Layers<'_>) -> Self {
        let gathered = Gathered::from(stack).await;
        let mut patched = Self { files: BTreeMap::new(), problems: gathered.problems.clone() };
        let speller = Speller::new();
        let targets = targets(&gathered, stack);
        let (found, missing): (Vec<_>, Vec<_>) = targets.into_iter().partition(|target| !target.copies.is_empty());
        missing.iter().for_each(|target| patched.problems.extend(target.why_missing(&speller)));
        for (key, outcome) in workers::map_async(found, async |it: Target| (it.key, it.settle(false).await)).await {
            patched.problems.extend(outcome.problems);
            patched.files.insert(key.into(), outcome.file);
        }
        patched
    }

    /// Does it again for the files that are `wanted`, and notes each change. Some that no patch names may be among them.
    pub(super) async fn histories(stack: Layers<'_>, is_wanted: impl Fn(&str) -> bool) -> Vec<FileHistory> {
        let gathered = Gathered::from(stack).await;
        let mut targets = targets(&gathered, stack);
        let untouched =
            BTreeSet::from_iter(stack.layers.iter().flat_map(|layer| layer.files.all()).map(|file| &*file.key))
                .into_iter()
                .filter(|key| is_wanted(key) && stack.may_be_patched(key));
        let untouched: Vec<_> =
            untouched.filter(|key| targets.binary_search_by_key(key, |it| it.key).is_err()).collect();
        targets.extend(untouched.into_iter().map(|key| Target::new(stack, key, Vec::new())));
        targets.retain(|target| is_wanted(target.key) && !target.copies.is_empty());
        targets.sort_by_key(|target| target.key);
        workers::map_async(targets, async |target| FileHistory::of(&target, target.settle(true).await)).await
    }
}
