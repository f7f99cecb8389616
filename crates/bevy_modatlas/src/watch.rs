//! Noticing that a game's files have changed.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use bevy::log::warn;
use modatlas::{Game, Stack};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

/// What has happened since it was last asked.
#[derive(Default)]
pub(crate) struct Changes {
    pub paths: BTreeSet<PathBuf>,
    /// The system dropped events, so anything may have changed.
    pub is_incomplete: bool,
    pub latest: Option<Instant>,
}

/// Clones share one watcher.
#[derive(Clone, Default)]
pub(crate) struct Watcher {
    changes: Arc<Mutex<Changes>>,
    /// The folders and files whose changes count, with links resolved.
    roots: Arc<Mutex<Vec<PathBuf>>>,
    system: Arc<Mutex<Option<System>>>,
}

struct System {
    watcher: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// With links resolved, even if its last part doesn't exist yet.
pub(crate) fn resolved(path: &Path) -> Option<PathBuf> {
    path.canonicalize()
        .ok()
        .or_else(|| Some(resolved(std::path::absolute(path).ok()?.parent()?)?.join(path.file_name()?)))
}

impl Watcher {
    pub fn take_changes(&self) -> Changes {
        std::mem::take(&mut lock(&self.changes))
    }

    /// Watches `game`, and the mods of `stack` that are links to elsewhere. It walks folders, so
    /// it belongs off the main thread, and before the listing that it is to keep fresh.
    pub fn cover(&self, game: &Game, stack: Option<&Stack>) {
        let single = game
            .extra_mods
            .iter()
            .chain([&game.base])
            .chain(stack.into_iter().flat_map(Stack::mods).map(|info| &info.source));
        let paths = game
            .mod_directories
            .iter()
            .chain(&game.load_order_path)
            .map(PathBuf::as_path)
            .chain(single.filter_map(|source| source.path()));
        let mut roots: Vec<_> = paths.filter_map(resolved).chain(lock(&self.roots).clone()).collect();
        roots.sort();
        roots.dedup_by(|inner, outer| inner.starts_with(outer));
        lock(&self.roots).clone_from(&roots);
        if let Err(error) = self.watch(&roots) {
            warn!("hot reload can't watch every folder: {error}");
        }
    }

    fn watch(&self, roots: &[PathBuf]) -> notify::Result<()> {
        let mut system = lock(&self.system);
        let System { watcher, watched } = match &mut *system {
            Some(system) => system,
            empty => {
                let (changes, roots) = (self.changes.clone(), self.roots.clone());
                let config = notify::Config::default().with_follow_symlinks(false);
                let watcher = RecommendedWatcher::new(move |event| record(event, &roots, &changes), config)?;
                empty.insert(System { watcher, watched: BTreeSet::new() })
            }
        };
        // A folder that was deleted takes its watch with it.
        watched.retain(|path| path.is_dir());
        for root in roots {
            // The parent tells of a root that appears, or is replaced by renaming.
            let parent = root
                .ancestors()
                .skip(1)
                .find(|folder| folder.is_dir())
                .map(|parent| (parent, RecursiveMode::NonRecursive));
            for (path, mode) in parent.into_iter().chain(root.is_dir().then_some((&**root, RecursiveMode::Recursive))) {
                if !watched.contains(path) {
                    watcher.watch(path, mode)?;
                    watched.insert(path.to_owned());
                }
            }
        }
        Ok(())
    }
}

fn record(event: notify::Result<notify::Event>, roots: &Mutex<Vec<PathBuf>>, changes: &Mutex<Changes>) {
    let (mut paths, is_incomplete) = match event {
        // Our own reading raises these.
        Ok(event) if matches!(event.kind, EventKind::Access(_)) => return,
        Ok(event) => (event.paths.clone(), event.need_rescan()),
        Err(_) => return,
    };
    let is_hidden = |part: Component| part.as_os_str().as_encoded_bytes().starts_with(b".");
    let roots = lock(roots);
    paths.retain(|path| {
        roots.iter().any(|root| path.strip_prefix(root).is_ok_and(|inner| !inner.components().any(is_hidden)))
    });
    if is_incomplete || !paths.is_empty() {
        let mut changes = lock(changes);
        changes.paths.extend(paths);
        changes.is_incomplete |= is_incomplete;
        changes.latest = Some(Instant::now());
    }
}
