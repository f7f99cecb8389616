//! Noticing that a game's files have changed.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::log::warn;
use modatlas::{Catalog, Game, MissingBase, Stack};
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
    roots: Vec<PathBuf>,
    /// `false` once a root, or a folder above one, has come or gone. A watch stays with the folder
    /// that it was put on, and not with its path.
    are_roots_watched: bool,
}

/// With links resolved, even if its last part doesn't exist yet.
pub(crate) fn resolved(path: &Path) -> Option<PathBuf> {
    path.canonicalize()
        .ok()
        .or_else(|| Some(resolved(std::path::absolute(path).ok()?.parent()?)?.join(path.file_name()?)))
}

impl Watcher {
    pub fn take_changes(&self) -> FileChanges {
        std::mem::take(&mut lock(&self.state).changes)
    }

    /// A catalog, all of whose later changes are noticed. It walks folders, so it belongs off the
    /// main thread.
    pub fn open(&self, game: &Game) -> Result<Catalog, MissingBase> {
        self.cover(game, None);
        let catalog = Catalog::open(game)?;
        // A mod that is a link to elsewhere was listed before it was watched.
        if self.cover(game, Some(catalog.stack())) { Catalog::open(game) } else { Ok(catalog) }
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
        if state.are_roots_watched && state.roots == roots {
            return false;
        }
        (state.roots, state.are_roots_watched) = (roots.clone(), true);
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
        let on_event = move |event: notify::Result<_>| event.into_iter().for_each(|event| lock(&state).add(event));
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
        let holds_root = |path: &PathBuf| self.roots.iter().any(|root| root.starts_with(path));
        let is_in_root = |path: &PathBuf| {
            self.roots.iter().any(|root| path.strip_prefix(root).is_ok_and(|inner| !inner.components().any(is_hidden)))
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
