//! When to build, and what kind of build. It is told what happens, and knows nothing of Bevy.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

/// More than this many changed files are quicker to build once than to patch and then fold in.
const SMALL_CHANGE: usize = 256;

/// Files that never rest, as in a download, hold a build up for this many times `debounce`.
const MOST_DEBOUNCES: u32 = 20;
/// Patches that never stop hold a fold-in up for this many times `fold_in_after`.
const MOST_QUIET_MOMENTS: u32 = 5;

/// Of two that are wanted at once, the greater is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// A full build of the catalog in use, which only takes patches into the packed pages.
    FoldIn,
    /// A full build of the catalog in use, for a new device or new masks.
    Restore,
    Patch,
    Full,
}

impl Kind {
    /// Whether it takes up the files that have changed.
    pub fn follows_files(self) -> bool {
        self >= Self::Patch
    }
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

/// Changes to files that no build has taken up yet.
struct Unbuilt {
    paths: BTreeSet<PathBuf>,
    /// Others may have changed unseen.
    has_lost_track: bool,
    first_at: Duration,
    last_at: Duration,
}

/// Moments are times since any fixed start.
#[derive(Default)]
pub(super) struct Triggers {
    wanted: Option<Kind>,
    running: Option<Kind>,
    /// The running build is a fold-in that has waited too long to give way to files.
    is_overdue: bool,
    has_full_build: bool,
    has_lost_pages: bool,
    unbuilt: Option<Unbuilt>,
    changed_since_full_build: BTreeSet<PathBuf>,
    changed_since_swap: BTreeSet<PathBuf>,
    /// Since the last swap, files may have changed unseen.
    has_lost_track: bool,
    /// When the latest patch went into use, if it is to be folded in.
    patched_at: Option<Duration>,
    /// The same for the first patch of a row.
    first_patched_at: Option<Duration>,
    /// The `LateSprites` revision that the latest build includes.
    late_revision: u64,
}

impl Triggers {
    /// The game has asked for a build.
    pub fn rebuild(&mut self) {
        self.cancel();
        self.want(Kind::Full);
    }

    /// The pages must be made again: the device has been replaced, or picking needs other masks.
    pub fn lose_pages(&mut self) {
        self.cancel();
        self.has_lost_pages = self.has_full_build;
    }

    /// The running build has freed the pages in use. Unless it ends in a swap, they must be made again.
    pub fn pages_freed(&mut self) {
        self.has_lost_pages = self.has_full_build;
    }

    /// Any file may have changed, up to the moment `at`.
    #[cfg_attr(not(feature = "watch"), allow(dead_code, reason = "only hot reload calls it"))]
    pub fn lose_track(&mut self, at: Duration) {
        self.note_change(at).has_lost_track = true;
        self.want(Kind::Full);
    }

    /// Files have changed, the last of them at the moment `at`.
    #[cfg_attr(not(feature = "watch"), allow(dead_code, reason = "only hot reload calls it"))]
    pub fn files_changed(&mut self, paths: BTreeSet<PathBuf>, at: Duration) {
        self.note_change(at).paths.extend(paths);
        self.want(Kind::Patch);
    }

    /// Changes wait for any real build, or a steady stream of them would let none finish.
    fn note_change(&mut self, at: Duration) -> &mut Unbuilt {
        if self.running == Some(Kind::FoldIn) && !self.is_overdue {
            self.cancel();
        }
        let first = || Unbuilt { paths: BTreeSet::new(), has_lost_track: false, first_at: at, last_at: at };
        let unbuilt = self.unbuilt.get_or_insert_with(first);
        unbuilt.last_at = at;
        unbuilt
    }

    /// The game holds the running build in `Reserve`. It has done no work yet, and may be waiting
    /// for a file, so it starts again if any has changed.
    pub fn held(&mut self) {
        if self.unbuilt.is_some() && self.running != Some(Kind::Restore) {
            self.cancel();
        }
    }

    /// The late sprites are at `revision` now.
    pub fn late_sprites_are(&mut self, revision: u64) {
        // They wait for any real build too.
        if revision != self.late_revision && matches!(self.running, None | Some(Kind::FoldIn)) {
            self.cancel();
            self.want(Kind::Patch);
        }
    }

    /// The build under way holds the late sprites up to `revision`.
    pub fn late_sprites_taken(&mut self, revision: u64) {
        self.late_revision = revision;
    }

    fn want(&mut self, kind: Kind) {
        self.wanted = self.wanted.max(Some(kind));
    }

    /// Gives up the build under way. Its work goes into the next.
    fn cancel(&mut self) {
        self.wanted = self.wanted.max(self.running.take().filter(|kind| kind.follows_files()));
    }

    /// The build to start now, if any. It then counts as running.
    pub fn start(&mut self, now: Duration, delays: Delays) -> Option<Kind> {
        if self.is_running() {
            return None;
        }
        let has_passed = |since: Duration, delay: Duration| now.saturating_sub(since) >= delay;
        let is_quiet = self.wanted.is_none() && self.patched_at.is_some_and(|at| has_passed(at, delays.fold_in_after));
        let longest = delays.fold_in_after.saturating_mul(MOST_QUIET_MOMENTS);
        self.is_overdue = self.first_patched_at.is_some_and(|at| has_passed(at, longest));
        let may_take_files = self.unbuilt.as_ref().is_none_or(|files| {
            has_passed(files.last_at, delays.debounce)
                || has_passed(files.first_at, delays.debounce.saturating_mul(MOST_DEBOUNCES))
        });
        let may_wait = self.wanted != Some(Kind::Full);
        self.running = if may_wait && self.has_lost_pages {
            Some(Kind::Restore)
        } else if may_wait && (is_quiet || self.is_overdue) {
            (self.patched_at, self.first_patched_at) = (None, self.first_patched_at.filter(|_| !self.is_overdue));
            Some(Kind::FoldIn)
        } else {
            let wanted = self.wanted.take_if(|_| may_take_files)?;
            Some(self.take_files().max(wanted))
        };
        self.running
    }

    /// Takes up the files that have changed, and says what kind of build that needs.
    fn take_files(&mut self) -> Kind {
        if let Some(Unbuilt { paths, has_lost_track, .. }) = self.unbuilt.take() {
            self.changed_since_swap.extend(paths.iter().cloned());
            self.changed_since_full_build.extend(paths);
            self.has_lost_track |= has_lost_track;
        }
        let is_small = self.changed_since_full_build.len() <= SMALL_CHANGE && !self.has_lost_track;
        if is_small && self.has_full_build { Kind::Patch } else { Kind::Full }
    }

    /// The running build has gone into use.
    pub fn swapped(&mut self, now: Duration, remains: Remains) {
        let kind = self.running.take();
        if kind.is_some_and(Kind::follows_files) {
            (self.changed_since_swap, self.has_lost_track) = (BTreeSet::new(), false);
        }
        if kind != Some(Kind::Patch) {
            (self.has_full_build, self.has_lost_pages) = (true, false);
            self.changed_since_full_build.clone_from(&self.changed_since_swap);
        }
        // Any file may have gone into a mutation or a bake, which only a full build runs again.
        let needs_full_build = remains.has_overflow || !self.changed_since_full_build.is_empty();
        self.patched_at = (kind == Some(Kind::Patch) && needs_full_build && !remains.shows_old_art).then_some(now);
        self.first_patched_at = self.patched_at.map(|at| self.first_patched_at.unwrap_or(at));
    }

    /// The running build has failed, or was given up. It is not tried again until something else happens.
    pub fn failed(&mut self) {
        match self.running.take() {
            Some(Kind::Restore) => self.has_lost_pages = false,
            Some(Kind::FoldIn) => self.first_patched_at = None,
            _ => {}
        }
    }

    /// A build that was started must be cancelled once this is `false`.
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Whether a build is running, or about to.
    pub fn is_building(&self) -> bool {
        self.running.is_some() || self.wanted.is_some() || self.has_lost_pages
    }

    /// The changed files that builds have taken up since the last full one.
    pub fn changed_since_full_build(&self) -> Vec<PathBuf> {
        self.changed_since_full_build.iter().cloned().collect()
    }

    /// The changed files that the running build is the first to put into use, or `None` if any may be.
    pub fn changed_since_swap(&self) -> Option<Vec<PathBuf>> {
        if !self.running.is_some_and(Kind::follows_files) {
            return Some(Vec::new());
        }
        (!self.has_lost_track).then(|| self.changed_since_swap.iter().cloned().collect())
    }
}

#[cfg(test)]
mod tests;
