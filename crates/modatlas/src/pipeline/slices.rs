//! Numbering an array's slices, so that a number stands for the same tile from one build of a running game to the next.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::common::name::Name;

/// By group, the slices that each name has had. A sprite that outgrows its run gets another, and keeps the old one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SliceNumbers(BTreeMap<String, BTreeMap<Name, Vec<Range<u32>>>>);

/// One group's numbers.
pub(crate) struct Numbering<'a> {
    runs: &'a BTreeMap<Name, Vec<Range<u32>>>,
    /// With those of the names that have gone, which stay blank.
    pub count: u32,
    /// Whether the earlier numbers were given up, since the device has no array that long.
    pub has_started_afresh: bool,
}

impl SliceNumbers {
    /// Gives each of the `sprites` a run for its number of frames, if it lacks one.
    pub fn assign<'a>(
        &mut self,
        group: &str,
        sprites: impl Iterator<Item = (&'a Name, u32)> + Clone,
        most: u32,
    ) -> Numbering<'_> {
        let runs = self.0.entry(group.to_owned()).or_default();
        let before = runs.clone();
        let mut count = extend(runs, sprites.clone());
        if count > most {
            runs.clear();
            count = extend(runs, sprites);
        }
        let has_moved =
            |(name, old): (&Name, &Vec<Range<u32>>)| runs.get(name).is_some_and(|new| new[0].start != old[0].start);
        let has_started_afresh = before.iter().any(has_moved);
        Numbering { runs, count, has_started_afresh }
    }
}

/// Returns how many slices there are then.
fn extend<'a>(runs: &mut BTreeMap<Name, Vec<Range<u32>>>, sprites: impl Iterator<Item = (&'a Name, u32)>) -> u32 {
    let mut count = runs.values().flatten().map(|run| run.end).max().unwrap_or(0);
    for (name, frames) in sprites {
        let own = runs.entry(name.clone()).or_default();
        if own.iter().all(|run| run.len() < frames as usize) {
            own.push(count..count + frames);
            count += frames;
        }
    }
    count
}

impl Numbering<'_> {
    /// Each of the name's slices, with the frame that it shows. The frames' own come first, in their order.
    pub fn slices_of(&self, name: &str, frames: usize) -> impl Iterator<Item = (u32, usize)> {
        let mut runs = self.runs[name].clone();
        runs.sort_by_key(|run| run.len() < frames);
        runs.into_iter().flat_map(move |run| run.zip((0..frames).cycle()))
    }
}
