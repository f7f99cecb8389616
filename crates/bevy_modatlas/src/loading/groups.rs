//! Choosing which of the groups that are loaded on demand the next build has.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

pub(super) type GroupNames = BTreeSet<String>;

#[derive(Default)]
pub(super) struct GroupChoice {
    /// For the next build.
    pub next: GroupNames,
    /// What the latest build was given, whatever has become of it.
    pub asked: GroupNames,
    /// For those that are held, or were a moment ago.
    last_held: BTreeMap<String, Duration>,
}

impl GroupChoice {
    /// Where room is short, idle groups go before another comes, in a build of their own. So the budget never has to hold both.
    pub fn follow(
        &mut self,
        held: &GroupNames,
        loaded: &GroupNames,
        is_room_short: bool,
        now: Duration,
        quiet: Duration,
    ) {
        let lacks_one = !held.is_subset(loaded);
        self.last_held.retain(|group, at| {
            let has_room =
                if loaded.contains(group) { !(is_room_short && lacks_one) } else { !is_room_short && !lacks_one };
            has_room && now.saturating_sub(*at) < quiet
        });
        self.last_held.extend(held.iter().map(|group| (group.clone(), now)));
        self.next = self.last_held.keys().cloned().collect();
        if is_room_short && !loaded.is_subset(&self.next) {
            self.next.retain(|group| loaded.contains(group));
        }
    }

    /// Whether the latest build loads a group that is no longer wanted.
    pub fn loads_in_vain(&self, loaded: &GroupNames) -> bool {
        self.asked.difference(loaded).any(|group| !self.last_held.contains_key(group))
    }

    /// Whether it frees one that the game holds again.
    pub fn frees_too_much(&self, loaded: &GroupNames) -> bool {
        loaded.difference(&self.asked).any(|group| self.last_held.contains_key(group))
    }
}
