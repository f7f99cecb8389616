//! The stack that assets are read from, and what has been read from it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::SystemTime;

use bevy::asset::AssetPath;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use modatlas::{Problem, Stack};

use crate::platform::lock;

/// Clones share one state.
#[derive(Resource, Clone)]
pub(crate) struct Served {
    state: Arc<Mutex<ServedState>>,
    /// Closed once the first stack is known, which wakes every waiting read.
    known: (async_channel::Sender<()>, async_channel::Receiver<()>),
}

#[derive(Default)]
struct ServedState {
    stack: Option<Stack>,
    read: HashMap<AssetPath<'static>, Read>,
    /// The stack that each folder was last listed in.
    listed: HashMap<AssetPath<'static>, Stack>,
    problems: Vec<Problem>,
}

#[derive(Clone)]
struct Read {
    /// `None` if one of them couldn't be read, so that the next stack is tried whatever it holds.
    copies: Option<Arc<[FileCopy]>>,
    load: Weak<()>,
}

/// One layer's copy of a file.
#[derive(PartialEq)]
struct FileCopy {
    mod_id: String,
    /// Tells apart the copies in the parts of one zip.
    path: String,
    on_disk: Option<DiskFile>,
}

/// Differs once the file has been written to, replaced or deleted.
#[derive(PartialEq)]
struct DiskFile {
    path: PathBuf,
    length: Option<u64>,
    written: Option<SystemTime>,
    /// A file that is unpacked in another's place may have its length and its time of writing.
    created: Option<SystemTime>,
}

impl DiskFile {
    fn at(path: PathBuf) -> Self {
        let Ok(file) = path.metadata() else { return Self { path, length: None, written: None, created: None } };
        Self { path, length: Some(file.len()), written: file.modified().ok(), created: file.created().ok() }
    }
}

/// Held for as long as an asset is being loaded.
pub(super) type LoadToken = Arc<()>;

/// What the stack in use would give differently.
#[derive(Default)]
pub(super) struct Stale {
    pub assets: Vec<AssetPath<'static>>,
    pub folders: Vec<AssetPath<'static>>,
}

fn copies(stack: &Stack, path: &Path) -> Arc<[FileCopy]> {
    let files = stack.every_file(&path.to_string_lossy());
    files
        .map(|file| FileCopy {
            mod_id: file.mod_id().to_owned(),
            path: file.wrapped_path(),
            on_disk: file.disk_path().map(DiskFile::at),
        })
        .collect()
}

/// Whether one is a clone of the other.
fn is_same(a: Option<&Stack>, b: Option<&Stack>) -> bool {
    a.map(|stack| std::ptr::from_ref(stack.settings())) == b.map(|stack| std::ptr::from_ref(stack.settings()))
}

impl Served {
    pub(super) fn new() -> Self {
        Self { state: default(), known: async_channel::bounded(1) }
    }

    fn state(&self) -> MutexGuard<'_, ServedState> {
        lock(&self.state)
    }

    pub fn is_known(&self) -> bool {
        self.known.0.is_closed()
    }

    /// Serves `stack`, or nothing if the base is missing, unless one is served already.
    pub fn start(&self, stack: Option<Stack>) {
        let mut state = self.state();
        state.stack = state.stack.take().or(stack);
        self.known.0.close();
    }

    pub(super) fn serves(&self, stack: &Stack) -> bool {
        is_same(self.state().stack.as_ref(), Some(stack))
    }

    /// Serves `stack` from now on, and returns the one before.
    pub(super) fn switch(&self, stack: Stack) -> Option<Stack> {
        let before = self.state().stack.replace(stack);
        self.known.0.close();
        before
    }

    /// What is out of date, given that the `changed` paths have changed, or any if it is `None`.
    /// It looks for each asset in each layer, so it belongs off the main thread.
    pub(super) fn find_stale(&self, changed: Option<&[PathBuf]>) -> Stale {
        let state = self.state();
        let (Some(stack), read, listed) = (state.stack.clone(), state.read.clone(), state.listed.clone()) else {
            return Stale::default();
        };
        drop(state);
        let changed: Option<HashSet<_>> = changed.map(|paths| paths.iter().map(PathBuf::as_path).collect());
        let has_changed = |file: &DiskFile| {
            changed.as_ref().is_none_or(|changed| file.path.ancestors().any(|path| changed.contains(path)))
        };
        let mut stale = Stale::default();
        for (asset, Read { copies: before, .. }) in read {
            let now = copies(&stack, asset.path());
            if now.iter().flat_map(|copy| &copy.on_disk).any(has_changed) || before != Some(now) {
                stale.assets.push(asset);
            }
        }
        for (folder, before) in listed {
            let path = folder.path().to_string_lossy().into_owned();
            if before.list(&path) != stack.list(&path) {
                stale.folders.push(folder);
            } else if let Some(noted) = self.state().listed.get_mut(&folder) {
                // Lets the older stack go, unless the folder has been listed again meanwhile.
                if is_same(Some(noted), Some(&before)) {
                    *noted = stack.clone();
                }
            }
        }
        stale
    }

    /// Until it is read or listed again.
    pub(super) fn forget(&self, stale: &Stale) {
        let mut state = self.state();
        stale.assets.iter().for_each(|asset| _ = state.read.remove(asset));
        let stacks: Vec<_> = stale.folders.iter().filter_map(|folder| state.listed.remove(folder)).collect();
        if !stacks.is_empty() {
            crate::platform::background::discard(stacks);
        }
    }

    /// Whether `asset` has been read, and its loader has finished.
    pub(super) fn has_loaded(&self, asset: &AssetPath<'static>) -> bool {
        self.state().read.get(asset).is_some_and(|read| read.load.strong_count() == 0)
    }

    pub(super) fn report(&self, problem: Problem) {
        self.state().problems.push(problem);
    }

    pub(super) fn note_unreadable(&self, asset: &AssetPath<'static>) {
        self.state().read.get_mut(asset).into_iter().for_each(|read| read.copies = None);
    }

    pub fn take_problems(&self) -> Vec<Problem> {
        std::mem::take(&mut self.state().problems)
    }

    pub(super) async fn stack(&self) -> Option<Stack> {
        _ = self.known.1.recv().await;
        self.state().stack.clone()
    }

    /// The stack to read `asset` from. It is noted while that is in use, so that no switch misses it.
    pub(super) async fn stack_to_read(&self, asset: &AssetPath<'static>, load: &LoadToken) -> Option<Stack> {
        loop {
            let stack = self.stack().await;
            let copies = stack.as_ref().map(|stack| copies(stack, asset.path()));
            let mut state = self.state();
            if is_same(state.stack.as_ref(), stack.as_ref()) {
                state.read.insert(asset.clone(), Read { copies, load: Arc::downgrade(load) });
                return stack;
            }
        }
    }

    /// The stack to list `folder` in, noted likewise.
    pub(super) async fn stack_to_list(&self, folder: AssetPath<'static>) -> Option<Stack> {
        _ = self.known.1.recv().await;
        let mut state = self.state();
        let stack = state.stack.clone()?;
        // Bevy asks of each file too whether it is a folder.
        if stack.file(&folder.path().to_string_lossy()).is_none() {
            state.listed.insert(folder, stack.clone());
        }
        Some(stack)
    }
}
