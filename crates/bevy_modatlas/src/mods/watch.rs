//! Noticing that a game's files have changed.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::log::warn;
use modatlas::{BuildError, Catalog, Game, Stack};
use notify::event::ModifyKind;
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::platform::{self, lock};

/// What has happened since it was last asked.
#[derive(Default)]
pub(crate) struct FileChanges {
    pub paths: BTreeSet<PathBuf>,
    /// The system dropped events, so anything may have changed.
    pub is_incomplete: bool,
    pub latest: Option<Duration>,
}

/// Clones share one watcher.
#[derive(Clone, Default)]
pub(crate) struct Watcher {
    state: Arc<Mutex<WatchState>>,
    system: Arc<Mutex<Option<RecommendedWatcher>>>,
}

/// What the system's thread writes to.
#[derive(Default)]
struct WatchState {
    changes: FileChanges,
    /// The folders and files whose changes count, with links resolved.
    roots: BTreeSet<PathBuf>,
    /// `false` once a root, or a folder above one, has come or gone. A watch stays with the folder
    /// that it was put on, and not with its path.
    are_roots_watched: bool,
    known_errors: BTreeSet<String>,
}

/// With links resolved, even if its last part doesn't exist yet.
pub(crate) fn resolved(path: &Path) -> Option<PathBuf> {
    modatlas::internal::resolve(path)
        .ok()
        .or_else(|| Some(resolved(std::path::absolute(path).ok()?.parent()?)?.join(path.file_name()?)))
}

impl Watcher {
    pub fn take_changes(&self) -> FileChanges {
        std::mem::take(&mut lock(&self.state).changes)
    }

    /// A catalog, all of whose later changes are noticed. It walks folders, so it belongs off the
    /// main thread.
    pub async fn open(
        &self,
        game: &Game,
        open: impl AsyncFn() -> Result<Catalog, BuildError>,
    ) -> Result<Catalog, BuildError> {
        self.cover(game, None);
        let catalog = open().await?;
        // A mod that is a link to elsewhere was listed before it was watched.
        if self.cover(game, Some(catalog.stack())) { open().await } else { Ok(catalog) }
    }

    /// Watches `game` and the mods of `stack` too, and says whether any of that is new.
    fn cover(&self, game: &Game, stack: Option<&Stack>) -> bool {
        let mods = stack.into_iter().flat_map(Stack::mods).map(|info| &info.source);
        let sources = game.extra_mods.iter().chain([&game.base]).chain(mods).filter_map(|source| source.path());
        let paths = game.mod_directories.iter().chain(&game.load_order_path).map(PathBuf::as_path).chain(sources);
        let mut roots: Vec<_> = paths.filter_map(resolved).collect();

        // Held throughout, since a canceled build may still be in here.
        let mut system = lock(&self.system);
        let mut state = lock(&self.state);
        roots.extend(state.roots.iter().cloned());
        roots.sort();
        roots.dedup_by(|inner, outer| inner.starts_with(outer));
        if state.are_roots_watched && state.roots.iter().eq(&roots) {
            return false;
        }
        (state.roots, state.are_roots_watched) = (roots.iter().cloned().collect(), true);
        drop(state);
        // The old one goes on until the new one is in place.
        match self.watch(&roots) {
            Ok(watcher) => *system = Some(watcher),
            Err(error) => warn!("hot reload can't watch the game's files: {error}"),
        }
        true
    }

    fn watch(&self, roots: &[PathBuf]) -> notify::Result<RecommendedWatcher> {
        let state = self.state.clone();
        let on_event = move |event| match event {
            Ok(event) => lock(&state).add(event),
            Err(error) => lock(&state).add_error(&error),
        };
        // Without the mask, each file that a build opens would wake the watcher.
        let config =
            notify::Config::default().with_follow_symlinks(false).with_event_kinds(notify::EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(on_event, config)?;
        let mut watched = BTreeSet::new();
        for root in roots {
            // The nearest folder above tells of a root that appears, or is replaced by renaming.
            // Going down from it, each folder is either found or announced by the one before.
            let nearest = root.ancestors().skip(1).position(Path::is_dir).unwrap_or(0);
            let way_up: Vec<_> = root.ancestors().take(nearest + 2).collect();
            for folder in way_up.into_iter().rev().filter(|folder| folder.is_dir() && watched.insert(*folder)) {
                let mode = if folder == root { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
                if let Err(error) = watcher.watch(folder, mode) {
                    warn!("hot reload can't watch {folder:?}: {error}");
                }
            }
        }
        Ok(watcher)
    }
}

impl WatchState {
    /// An error may have ended the watch, so the next build watches afresh and reads everything.
    fn add_error(&mut self, error: &notify::Error) {
        self.are_roots_watched = false;
        // Watching afresh may raise the same error, which must not start builds for ever.
        if self.known_errors.insert(error.to_string()) {
            warn!("hot reload may have missed changes: {}", modatlas::printable(&error.to_string()));
            (self.changes.is_incomplete, self.changes.latest) = (true, Some(platform::now()));
        }
    }

    fn add(&mut self, event: notify::Event) {
        let is_incomplete = event.need_rescan();
        let mut paths = event.paths;
        match event.kind {
            // Our own reading raises these.
            EventKind::Access(_) => return,
            EventKind::Modify(ModifyKind::Name(_)) => {}
            // Some systems call a folder modified whenever a file in it is.
            EventKind::Modify(_) => paths.retain(|path| !path.is_dir()),
            _ => {}
        }
        let is_hidden = |part: Component| part.as_os_str().as_encoded_bytes().starts_with(b".");
        // What lies below a path is sorted just after it.
        let holds_root = |path: &PathBuf| {
            let mut from_here = self.roots.range::<Path, _>((Bound::Included(path.as_path()), Bound::Unbounded));
            from_here.next().is_some_and(|root| root.starts_with(path))
        };
        let is_in_root = |path: &PathBuf| {
            let root = path.ancestors().find(|folder| self.roots.contains(*folder));
            root.and_then(|root| path.strip_prefix(root).ok()).is_some_and(|inner| !inner.components().any(is_hidden))
        };
        paths.retain(|path| is_in_root(path) || holds_root(path));
        if paths.is_empty() && !is_incomplete {
            return;
        }
        if is_incomplete || paths.iter().any(|path| holds_root(path) && !path.is_file()) {
            self.are_roots_watched = false;
        }
        // A build knows its files by where links lead.
        self.changes.paths.extend(paths.iter().filter(|path| path.is_symlink()).filter_map(|link| resolved(link)));
        self.changes.paths.extend(paths);
        self.changes.is_incomplete |= is_incomplete;
        self.changes.latest = Some(platform::now());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_error_has_the_roots_watched_afresh_and_a_new_one_starts_a_build() {
        let watcher = Watcher::default();
        for is_new in [true, false] {
            lock(&watcher.state).are_roots_watched = true;
            lock(&watcher.state).add_error(&notify::Error::new(notify::ErrorKind::MaxFilesWatch));
            let changes = watcher.take_changes();
            assert_eq!((changes.is_incomplete, changes.latest.is_some()), (is_new, is_new));
            assert!(!lock(&watcher.state).are_roots_watched);
        }
    }

    #[test]
    fn only_what_is_in_a_root_or_above_one_counts() {
        let roots = (0..3000).map(|number| format!("/game/.mods/{number}").into()).collect();
        let mut state = WatchState { roots, ..WatchState::default() };
        let counted = ["/game", "/game/.mods/7", "/game/.mods/7/a.png"].map(PathBuf::from);
        for path in ["/gam", "/game/.mods/7 b", "/game/.mods/7/.git/a"].map(PathBuf::from).iter().chain(&counted) {
            state.add(notify::Event::new(EventKind::Any).add_path(path.clone()));
        }
        assert_eq!(state.changes.paths, counted.into());
    }
}
