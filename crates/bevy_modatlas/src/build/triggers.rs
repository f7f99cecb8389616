//! When to build, and what kind of build. It is told what happens, and knows nothing of Bevy.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

/// More than this many changed files are quicker to build once than to patch and then fold in.
const SMALL_CHANGE: usize = 256;

/// Of two that are wanted at once, the greater is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// A full build that only takes patches into the packed pages, and gives way to any other.
    FoldIn,
    Patch,
    Full,
}

/// How long things must be quiet before a build.
#[derive(Clone, Copy)]
pub(super) struct Delays {
    /// After a file has changed.
    pub debounce: Duration,
    /// After a patch has gone into use.
    pub fold_in_after: Duration,
}

/// What a build that has gone into use leaves to be done.
#[derive(Clone, Copy, Default)]
pub(super) struct Remains {
    /// Some sprites lie on a patch's pages, or are gone from the full build's.
    pub has_overflow: bool,
    /// A file is half saved, so a full build would lose the art that is still shown for it.
    pub shows_old_art: bool,
}

/// Moments are times since any fixed start.
#[derive(Default)]
pub(super) struct Triggers {
    wanted: Option<Kind>,
    running: Option<Kind>,
    has_full_build: bool,
    changed_since_full_build: BTreeSet<PathBuf>,
    changed_since_swap: BTreeSet<PathBuf>,
    /// Since the last swap, files may have changed unseen.
    has_lost_track: bool,
    last_change: Option<Duration>,
    /// When a patch went into use, if it is to be folded in.
    patched_at: Option<Duration>,
    /// The `LateSprites` revision that the latest build includes.
    late_revision: u64,
}

impl Triggers {
    /// The game has asked for a build, or the device has been replaced.
    pub fn rebuild(&mut self) {
        self.interrupt(Kind::Full);
    }

    /// Any file may have changed.
    #[cfg_attr(not(feature = "watch"), allow(dead_code, reason = "only hot reload calls it"))]
    pub fn lose_track(&mut self) {
        self.has_lost_track = true;
        self.interrupt(Kind::Full);
    }

    /// Files have changed, the last of them at the moment `at`.
    #[cfg_attr(not(feature = "watch"), allow(dead_code, reason = "only hot reload calls it"))]
    pub fn files_changed(&mut self, paths: BTreeSet<PathBuf>, at: Duration) {
        self.last_change = Some(at);
        self.changed_since_swap.extend(paths.iter().cloned());
        self.changed_since_full_build.extend(paths);
        let is_small = self.changed_since_full_build.len() <= SMALL_CHANGE && !self.has_lost_track;
        self.interrupt(if is_small { Kind::Patch } else { Kind::Full });
    }

    /// The late sprites are at `revision` now.
    pub fn late_sprites_are(&mut self, revision: u64) {
        // They wait for any real build, or a steady trickle of them would let none finish.
        if revision != self.late_revision && matches!(self.running, None | Some(Kind::FoldIn)) {
            self.interrupt(Kind::Patch);
        }
    }

    /// The build under way holds the late sprites up to `revision`.
    pub fn late_sprites_taken(&mut self, revision: u64) {
        self.late_revision = revision;
    }

    /// Gives up the build under way. Its work goes into the next.
    fn interrupt(&mut self, kind: Kind) {
        // Folding in can wait for the next quiet moment.
        let given_up = self.running.take().map(|running| running.max(Kind::Patch));
        self.wanted = self.wanted.max(Some(kind)).max(given_up);
    }

    /// The build to start now, if any. It then counts as running.
    pub fn start(&mut self, now: Duration, delays: Delays) -> Option<Kind> {
        let has_passed = |since: Duration, delay: Duration| now.saturating_sub(since) >= delay;
        if !self.is_building() && self.patched_at.take_if(|at| has_passed(*at, delays.fold_in_after)).is_some() {
            self.wanted = Some(Kind::FoldIn);
        }
        let is_at_rest = self.last_change.is_none_or(|at| has_passed(at, delays.debounce));
        let kind = self.wanted.take_if(|_| is_at_rest)?;
        self.running = Some(if self.has_full_build { kind } else { Kind::Full });
        self.running
    }

    /// The running build has gone into use. Returns the files that have changed since the one
    /// before, or `None` if any may have.
    pub fn swapped(&mut self, now: Duration, remains: Remains) -> Option<Vec<PathBuf>> {
        if self.running.take() != Some(Kind::Patch) {
            self.has_full_build = true;
            self.changed_since_full_build.clear();
        }
        // Any file may have gone into a mutation or a bake, which only a full build runs again.
        let needs_full_build = remains.has_overflow || !self.changed_since_full_build.is_empty();
        self.patched_at = (needs_full_build && !remains.shows_old_art).then_some(now);
        let changed = std::mem::take(&mut self.changed_since_swap);
        (!std::mem::take(&mut self.has_lost_track)).then(|| changed.into_iter().collect())
    }

    /// The running build has failed. It is not tried again until something else happens.
    pub fn failed(&mut self) {
        self.running = None;
    }

    /// A build that was started must be cancelled once this is `false`.
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Whether a build is running, or waiting for the files to rest.
    pub fn is_building(&self) -> bool {
        self.running.is_some() || self.wanted.is_some()
    }

    pub fn changed_since_full_build(&self) -> Vec<PathBuf> {
        self.changed_since_full_build.iter().cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DELAYS: Delays = Delays { debounce: ms(50), fold_in_after: ms(2000) };
    const OVERFLOW: Remains = Remains { has_overflow: true, shows_old_art: false };

    const fn ms(milliseconds: u64) -> Duration {
        Duration::from_millis(milliseconds)
    }

    fn paths<const N: usize>(names: [&str; N]) -> BTreeSet<PathBuf> {
        names.map(PathBuf::from).into()
    }

    /// The first load went into use at 0.
    fn loaded() -> Triggers {
        let mut triggers = Triggers::default();
        triggers.rebuild();
        assert_eq!(triggers.start(ms(0), DELAYS), Some(Kind::Full));
        triggers.swapped(ms(0), Remains::default());
        triggers
    }

    /// A patch for `a` went into use at 100.
    fn patched(remains: Remains) -> Triggers {
        let mut triggers = loaded();
        triggers.files_changed(paths(["a"]), ms(0));
        assert_eq!(triggers.start(ms(50), DELAYS), Some(Kind::Patch));
        triggers.swapped(ms(100), remains);
        triggers
    }

    #[test]
    fn nothing_is_built_until_something_happens() {
        let mut triggers = loaded();
        triggers.late_sprites_are(0);
        assert_eq!((triggers.start(ms(60_000), DELAYS), triggers.is_building()), (None, false));
    }

    #[test]
    fn each_change_restarts_the_wait_and_all_go_into_one_patch() {
        let mut triggers = loaded();
        triggers.files_changed(paths(["a"]), ms(100));
        triggers.files_changed(paths(["b"]), ms(140));
        assert_eq!((triggers.start(ms(189), DELAYS), triggers.is_building()), (None, true));
        assert_eq!(triggers.start(ms(190), DELAYS), Some(Kind::Patch));
        assert_eq!(triggers.changed_since_full_build(), Vec::from_iter(paths(["a", "b"])));
    }

    #[test]
    fn with_no_full_build_to_patch_a_change_starts_one() {
        let mut triggers = Triggers::default();
        triggers.files_changed(paths(["a"]), ms(0));
        assert_eq!(triggers.start(ms(50), DELAYS), Some(Kind::Full));
    }

    #[test]
    fn many_changes_start_a_full_build() {
        for (count, kind) in [(SMALL_CHANGE, Kind::Patch), (SMALL_CHANGE + 1, Kind::Full)] {
            let mut triggers = loaded();
            triggers.files_changed((0..count).map(|number| number.to_string().into()).collect(), ms(0));
            assert_eq!(triggers.start(ms(50), DELAYS), Some(kind));
        }
    }

    #[test]
    fn a_request_cancels_the_running_build_and_the_greater_kind_follows() {
        let mut triggers = loaded();
        triggers.files_changed(paths(["a"]), ms(0));
        triggers.start(ms(50), DELAYS);
        triggers.rebuild();
        assert!(!triggers.is_running());
        assert_eq!(triggers.start(ms(60), DELAYS), Some(Kind::Full));
    }

    #[test]
    fn a_patch_is_folded_in_once_after_a_quiet_moment() {
        let mut triggers = patched(OVERFLOW);
        assert_eq!((triggers.start(ms(2099), DELAYS), triggers.is_building()), (None, false));
        assert_eq!(triggers.start(ms(2100), DELAYS), Some(Kind::FoldIn));
        triggers.swapped(ms(2200), Remains::default());
        assert_eq!((triggers.start(ms(60_000), DELAYS), triggers.changed_since_full_build()), (None, vec![]));
    }

    #[test]
    fn a_patch_that_shows_old_art_is_not_folded_in() {
        assert_eq!(patched(Remains { shows_old_art: true, ..OVERFLOW }).start(ms(60_000), DELAYS), None);
    }

    #[test]
    fn late_sprites_cancel_a_fold_in_but_wait_for_other_builds() {
        let mut triggers = patched(OVERFLOW);
        triggers.start(ms(2100), DELAYS);
        triggers.late_sprites_are(1);
        assert_eq!(triggers.start(ms(2110), DELAYS), Some(Kind::Patch));
        triggers.late_sprites_taken(1);

        triggers.late_sprites_are(2);
        assert_eq!((triggers.start(ms(2120), DELAYS), triggers.is_running()), (None, true));
        triggers.swapped(ms(2130), OVERFLOW);
        triggers.late_sprites_are(2);
        assert_eq!(triggers.start(ms(2140), DELAYS), Some(Kind::Patch));
    }

    #[test]
    fn a_swap_tells_only_of_the_changes_since_the_last() {
        let mut triggers = patched(OVERFLOW);
        triggers.files_changed(paths(["b"]), ms(200));
        triggers.start(ms(250), DELAYS);
        assert_eq!(triggers.swapped(ms(300), OVERFLOW), Some(vec!["b".into()]));
    }

    #[test]
    fn after_lost_events_even_a_failed_build_is_followed_by_a_full_one() {
        let mut triggers = loaded();
        triggers.lose_track();
        assert_eq!(triggers.start(ms(0), DELAYS), Some(Kind::Full));
        triggers.failed();
        assert_eq!(triggers.start(ms(1000), DELAYS), None);
        triggers.files_changed(paths(["a"]), ms(1000));
        assert_eq!(triggers.start(ms(1050), DELAYS), Some(Kind::Full));
        assert_eq!(triggers.swapped(ms(1100), Remains::default()), None);
    }
}
