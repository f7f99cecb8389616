//! When to build, and what kind of build. It is told what happens, and knows nothing of Bevy.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

/// Files that never rest, as in a download, hold a build up for this many times `debounce`.
const MOST_DEBOUNCES: u32 = 20;

/// Of two that are wanted at once, the greater is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// A full build for a variable's next value, which is held back until the game sets that.
    Ahead,
    /// Only moves cells between pages.
    Tidy,
    /// Makes every page of the catalog in use again, for a new device or new masks.
    Restore,
    /// Takes up late sprites, groups that are loaded on demand, and the files that hot reload has seen change.
    Update,
    /// Reads the folders again, and looks at every image.
    Full,
}

impl Kind {
    /// Whether the game is waiting for it, and is told how it goes.
    pub fn is_awaited(self) -> bool {
        self >= Self::Restore
    }

    /// Whether it takes up the files that have changed.
    pub fn follows_files(self) -> bool {
        self >= Self::Update
    }
}

/// How long things must be quiet before a build.
#[derive(Clone, Copy)]
pub(super) struct Delays {
    /// After a file has changed.
    pub debounce: Duration,
    /// After a build has left the pages untidy.
    pub quiet: Duration,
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
    has_atlas: bool,
    has_lost_pages: bool,
    /// Making them again has failed.
    has_given_up_pages: bool,
    unbuilt: Option<Unbuilt>,
    changed_since_swap: BTreeSet<PathBuf>,
    /// Since the last swap, files may have changed unseen.
    has_lost_track: bool,
    /// When the latest build went into use, if it has left the pages untidy.
    untidy_since: Option<Duration>,
    wants_ahead: bool,
    /// It is tried again once the atlas has changed.
    has_failed_ahead: bool,
    /// The `LateSprites` revision that the latest build includes.
    late_revision: u64,
}

impl Triggers {
    /// The game has asked for a build.
    pub fn rebuild(&mut self) {
        self.cancel();
        self.want(Kind::Full);
    }

    /// The game wants something else built ahead than before, or nothing.
    pub fn build_ahead(&mut self, is_wanted: bool) {
        (self.wants_ahead, self.has_failed_ahead) = (is_wanted, false);
        self.running.take_if(|kind| *kind == Kind::Ahead);
    }

    /// The game has asked for just what is being built ahead, which so becomes its build. Says whether there was one.
    pub fn take_up_ahead(&mut self) -> bool {
        let is_there = self.running == Some(Kind::Ahead);
        if is_there {
            self.running = Some(Kind::Full);
        }
        is_there
    }

    /// The pages must be made again: the device has been replaced, or picking needs other masks.
    pub fn lose_pages(&mut self) {
        self.cancel();
        self.pages_freed();
    }

    /// The running build has freed the pages in use. Unless it ends in a swap, they must be made again.
    pub fn pages_freed(&mut self) {
        (self.has_lost_pages, self.has_given_up_pages, self.untidy_since) = (self.has_atlas, false, None);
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
        self.want(Kind::Update);
    }

    /// Changes wait for any real build, or a steady stream of them would let none finish.
    fn note_change(&mut self, at: Duration) -> &mut Unbuilt {
        self.cancel_spare_time_work();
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
        if revision != self.late_revision {
            self.update();
        }
    }

    /// The atlas lacks something, or has too much. That waits for any real build, and must be said again after it.
    pub fn update(&mut self) {
        self.cancel_spare_time_work();
        if !self.is_running() {
            self.want(Kind::Update);
        }
    }

    fn cancel_spare_time_work(&mut self) {
        if self.running.is_some_and(|kind| !kind.is_awaited()) {
            self.cancel();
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
    pub fn cancel(&mut self) {
        self.wanted = self.wanted.max(self.running.take().filter(|kind| kind.follows_files()));
    }

    /// The build to start now, if any. It then counts as running.
    pub fn start(&mut self, now: Duration, delays: Delays) -> Option<Kind> {
        if self.is_running() {
            return None;
        }
        let has_passed = |since: Duration, delay: Duration| now.saturating_sub(since) >= delay;
        let is_ahead_due = self.wants_ahead && !self.has_failed_ahead && self.has_atlas && self.wanted.is_none();
        // What is built ahead counts on the pages staying as they are, so they are tidied first.
        let is_quiet =
            self.wanted.is_none() && self.untidy_since.is_some_and(|at| is_ahead_due || has_passed(at, delays.quiet));
        let may_take_files = self.unbuilt.as_ref().is_none_or(|files| {
            has_passed(files.last_at, delays.debounce)
                || has_passed(files.first_at, delays.debounce.saturating_mul(MOST_DEBOUNCES))
        });
        let may_wait = self.wanted != Some(Kind::Full);
        self.running = if may_wait && self.must_restore() {
            Some(Kind::Restore)
        } else if is_quiet {
            Some(Kind::Tidy)
        } else if is_ahead_due {
            Some(Kind::Ahead)
        } else {
            let wanted = self.wanted.take_if(|_| may_take_files)?;
            Some(self.take_files().max(wanted))
        };
        self.running
    }

    /// Takes up the files that have changed, and says what kind of build that needs.
    fn take_files(&mut self) -> Kind {
        if let Some(Unbuilt { paths, has_lost_track, .. }) = self.unbuilt.take() {
            self.changed_since_swap.extend(paths);
            self.has_lost_track |= has_lost_track;
        }
        if self.has_atlas && !self.has_lost_track { Kind::Update } else { Kind::Full }
    }

    /// The running build has gone into use.
    pub fn swapped(&mut self, now: Duration, is_untidy: bool) {
        let kind = self.running.take();
        if kind.is_some_and(Kind::follows_files) {
            (self.changed_since_swap, self.has_lost_track) = (BTreeSet::new(), false);
        }
        (self.has_atlas, self.has_lost_pages, self.has_failed_ahead) = (true, false, false);
        // One step of tidying follows the other at once.
        let since = if kind == Some(Kind::Tidy) { self.untidy_since } else { Some(now) };
        self.untidy_since = since.filter(|_| is_untidy);
    }

    /// The running build has failed, or was given up. It is not tried again until something else happens.
    pub fn failed(&mut self) {
        match self.running.take() {
            Some(Kind::Restore) => self.has_given_up_pages = true,
            Some(Kind::Ahead) => self.has_failed_ahead = true,
            Some(Kind::Tidy) => self.untidy_since = None,
            _ => {}
        }
    }

    pub fn has_failed_ahead(&self) -> bool {
        self.has_failed_ahead
    }

    /// Whether the pages on screen are whole, and as they should be.
    pub fn has_pages(&self) -> bool {
        !self.has_lost_pages
    }

    fn must_restore(&self) -> bool {
        self.has_lost_pages && !self.has_given_up_pages
    }

    /// A build that was started must be cancelled once this is `false`.
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Whether a build is running, or about to. One that is ahead doesn't count.
    pub fn is_building(&self) -> bool {
        self.running > Some(Kind::Ahead) || self.wanted.is_some() || self.must_restore()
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
