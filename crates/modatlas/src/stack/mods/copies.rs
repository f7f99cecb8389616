//! Which of a mod's several copies is used.

use std::collections::BTreeMap;

use super::ModState;
use super::choices::Choices;
use super::found::Found;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::file_name::Naming;
use crate::format::version::recency;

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
                (release, uploaded, words, copy.info.is_installed()),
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
