//! One order from several, as stretches of each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::sorted::{Entry, Sorted, take_leading};
use crate::draw::list::settled::Revision;

/// Equal runs have equal addresses.
#[derive(PartialEq)]
pub(super) struct Run {
    source: usize,
    revision: Revision,
    pub entries: Range<usize>,
}

impl Run {
    #[inline]
    pub fn within<'a>(&self, sources: &[&'a Sorted]) -> &'a [Entry] {
        &sources[self.source].entries[self.entries.clone()]
    }
}

/// At an equal depth, the earlier source comes first.
pub(super) fn merge(sources: &[&Sorted]) -> Vec<Run> {
    let mut rests: Vec<_> = sources.iter().map(|sorted| &sorted.entries[..]).collect();
    let first_of = |source: usize, rest: &[Entry]| Some(Reverse((rest.first()?.depth, source)));
    let mut firsts: BinaryHeap<_> = (0..).zip(&rests).filter_map(|(source, rest)| first_of(source, rest)).collect();
    let mut runs = Vec::new();
    while let Some(Reverse((_, source))) = firsts.pop() {
        let (rest, limit) = (&mut rests[source], firsts.peek().map(|next| next.0));
        let start = sources[source].entries.len() - rest.len();
        let count = take_leading(rest, |entry| limit.is_none_or(|limit| (entry.depth, source) < limit)).len();
        runs.push(Run { source, revision: sources[source].revision, entries: start..start + count });
        firsts.extend(first_of(source, rest));
    }
    runs
}
