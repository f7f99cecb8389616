//! Which of a mod's several copies is used.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::ModState;
use super::found::Found;
use super::ids::Ids;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::file_name::Naming;
use crate::format::version::recency;

/// A list of mods and those that are switched off, in which a long id names one download of a mod.
pub(super) struct Choices<'a> {
    /// By the installed mods' ids.
    pub places: HashMap<&'a str, usize>,
    disabled: HashSet<&'a str>,
    /// These two as they were written.
    listed_as: HashSet<&'a str>,
    disabled_as: HashSet<&'a str>,
}

impl<'a> Choices<'a> {
    pub fn new(order: &'a [String], disabled: &'a [String], ids: &'a Ids) -> Self {
        // A mod's first entry counts, and one under its own id counts before any other.
        let entries = || order.iter().enumerate().rev().map(|(place, id)| (ids.resolve(id), id, place));
        let (own, others) = (entries().filter(|(id, as_written, _)| id == as_written), entries());
        Self {
            places: others.chain(own).map(|(id, _, place)| (id, place)).collect(),
            disabled: disabled.iter().map(|id| ids.resolve(id)).collect(),
            listed_as: order.iter().map(String::as_str).collect(),
            disabled_as: disabled.iter().map(String::as_str).collect(),
        }
    }

    fn disables_download(&self, copy: &Found) -> bool {
        copy.long_id().is_some_and(|id| self.disabled_as.contains(id))
    }

    fn lists_download(&self, copy: &Found) -> bool {
        copy.long_id().is_some_and(|id| self.listed_as.contains(id))
    }

    /// An update takes over the state of the download before it, unless the player has given it one of its own.
    pub fn disables(&self, copy: &Found) -> bool {
        let id = copy.info.id.as_str();
        let has_own_state = self.lists_download(copy) || copy.is_fallback;
        self.disabled_as.contains(id) || self.disables_download(copy) || self.disabled.contains(id) && !has_own_state
    }
}

/// One copy of each id, sorted by id, and the other copies.
pub(super) fn pick_copies(
    found: Vec<Found>,
    choices: &Choices,
    problems: &mut Vec<Problem>,
) -> (Vec<Found>, Vec<Found>) {
    let mut copies: BTreeMap<String, Vec<Found>> = BTreeMap::new();
    for found in found {
        copies.entry(found.info.id.clone()).or_default().push(found);
    }
    let (mut picked, mut others) = (Vec::new(), Vec::new());
    for mut copies in copies.into_values() {
        // A broken download doesn't displace the copy that works.
        copies.sort_by_cached_key(|copy| {
            let is_folder = copy.files.as_ref().is_some_and(|files| !files.is_zip());
            let (release, words) = recency(&copy.info.version);
            let uploaded = copy.naming.as_ref().and_then(|naming| naming.uploaded);
            (
                copy.directory.is_none(),
                copy.is_loaded(),
                (release, uploaded, words, copy.info.is_managed),
                copy.directory,
                is_folder,
                age(copy),
            )
        });
        // The player may have switched an update off, to stay with the download before it.
        let wanted = copies.iter().rposition(|copy| copy.is_loaded() && !choices.disables_download(copy));
        let wanted = wanted.filter(|_| copies.last().is_some_and(|best| choices.disables_download(best)));
        let mut best = copies.remove(wanted.unwrap_or(copies.len() - 1));
        best.is_fallback = wanted.is_some();
        for mut copy in copies {
            if copy.is_loaded() {
                let message =
                    format!("`{}` (version {}) is used instead", best.info.source.file_name(), best.info.version);
                problems.push(
                    Problem::new(ProblemCode::ModSuperseded, message)
                        .in_mod(&copy.info.id)
                        .in_file(&copy.info.source.file_name()),
                );
                copy.info.state = ModState::Superseded;
            }
            others.push(copy);
        }
        picked.push(best);
    }
    (picked, others)
}

/// Orders copies of one version, the newest last. What is the same on every machine counts first.
fn age(copy: &Found) -> impl Ord + use<> {
    let newest_entry = copy.files.as_ref().and_then(|files| files.newest_entry());
    let downloaded = copy
        .info
        .source
        .path()
        .filter(|_| copy.long_id().is_some())
        .and_then(|path| path.metadata().ok()?.modified().ok());
    (newest_entry, Naming::of(&copy.info.source.file_name()).copy, downloaded)
}
