//! Choosing which of the groups that are loaded on demand the next build has.

use std::collections::BTreeSet;
use std::time::Duration;

pub(super) type GroupNames = BTreeSet<String>;

#[derive(Default)]
pub(super) struct GroupChoice {
    /// For the next build.
    pub next: GroupNames,
    /// What the latest build was given, whatever has become of it.
    pub asked: GroupNames,
    /// Since when a group has been loaded that nothing holds.
    idle_since: Option<Duration>,
}

impl GroupChoice {
    /// Idle groups go in a build of their own, so that the budget never has to hold both them and their successors.
    pub fn follow(&mut self, held: &GroupNames, loaded: &GroupNames, now: Duration, quiet: Duration) {
        self.idle_since = if loaded.is_subset(held) { None } else { self.idle_since.or(Some(now)) };
        self.next = match self.idle_since {
            None => held.clone(),
            Some(since) if held.is_subset(loaded) && now.saturating_sub(since) < quiet => loaded.clone(),
            Some(_) => loaded & held,
        };
    }

    /// Whether the latest build loads a group that the game has let go of, or frees one that it holds again.
    pub fn is_in_vain(&self, held: &GroupNames, loaded: &GroupNames) -> bool {
        self.asked.difference(loaded).any(|group| !held.contains(group))
            || loaded.difference(&self.asked).any(|group| held.contains(group))
    }
}
