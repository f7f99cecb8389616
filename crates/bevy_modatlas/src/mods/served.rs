//! The stack that assets are read from, and what has been read from it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak};
use std::time::SystemTime;

use bevy::asset::AssetPath;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use modatlas::internal::{ServedImages, Wanted};
use modatlas::{LayerFile, Problem, Stack};

use super::sources::wanted_at;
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
    serving: Option<Serving>,
    read: HashMap<AssetPath<'static>, Read>,
    /// The stack that each folder was last listed in.
    listed: HashMap<AssetPath<'static>, Stack>,
    /// Of the assets that have any.
    problems: HashMap<AssetPath<'static>, Vec<Problem>>,
    has_new_problems: bool,
    server: Weak<AssetServer>,
}

/// One stack, and its finished images. Clones share those.
#[derive(Clone)]
pub(super) struct Serving {
    pub stack: Stack,
    images: Arc<OnceLock<ServedImages>>,
}

impl Serving {
    fn new(stack: Stack) -> Self {
        Self { stack, images: default() }
    }

    /// The first call reads the stack's definitions.
    pub fn images(&self) -> &ServedImages {
        self.images.get_or_init(|| ServedImages::new(&self.stack))
    }

    /// What is to be made for `asset`, unless that is a file as it is.
    pub fn wanted(&self, asset: &AssetPath) -> Option<Wanted> {
        wanted_at(asset, &self.stack)
    }

    fn origins(&self, asset: &AssetPath) -> Arc<Origins> {
        let (steps, made_of) = self.wanted(asset).map(|it| self.images().ingredients(&it)).unwrap_or_default();
        let path = asset.path().to_string_lossy();
        let winner =
            self.stack.file(&path).map(|file| (file.wrapped_path(), file.mod_id().to_owned(), file.patched_hash()));
        let files = self.stack.every_file(&path).chain(made_of);
        Arc::new(Origins { steps, winner, files: files.map(FileCopy::of).collect() })
    }
}

/// All that an asset's bytes depend on.
#[derive(PartialEq)]
struct Origins {
    steps: u128,
    /// The copy that counts, by its path and its mod, and what patches have made of it.
    winner: Option<(String, String, Option<[u8; 16]>)>,
    files: Vec<FileCopy>,
}

#[derive(Clone)]
struct Read {
    /// `None` if a file couldn't be read, so that the next stack is tried whatever it holds.
    origins: Option<Arc<Origins>>,
    /// For an image by path: whether its art has more pixels than it.
    is_sharper: Option<bool>,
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

impl FileCopy {
    fn of(file: LayerFile) -> Self {
        let on_disk = file.disk_path().map(DiskFile::at);
        Self { mod_id: file.mod_id().to_owned(), path: file.wrapped_path(), on_disk }
    }
}

/// Whether one is a clone of the other.
fn is_same(a: Option<&Stack>, b: Option<&Stack>) -> bool {
    a.map(|stack| std::ptr::from_ref(stack.settings())) == b.map(|stack| std::ptr::from_ref(stack.settings()))
}

impl ServedState {
    fn stack(&self) -> Option<&Stack> {
        Some(&self.serving.as_ref()?.stack)
    }
}

impl Served {
    pub(super) fn new() -> Self {
        Self { state: default(), known: async_channel::bounded(1) }
    }

    fn state(&self) -> MutexGuard<'_, ServedState> {
        lock(&self.state)
    }

    pub(super) fn load_through(&self, server: &Arc<AssetServer>) {
        self.state().server = Arc::downgrade(server);
    }

    pub(super) fn server(&self) -> Option<Arc<AssetServer>> {
        self.state().server.upgrade()
    }

    pub fn is_known(&self) -> bool {
        self.known.0.is_closed()
    }

    /// Serves `stack`, or nothing if the base is missing, unless one is served already.
    pub fn start(&self, stack: Option<Stack>) {
        let mut state = self.state();
        state.serving = state.serving.take().or(stack.map(Serving::new));
        self.known.0.close();
    }

    pub fn serves(&self, stack: &Stack) -> bool {
        is_same(self.state().stack(), Some(stack))
    }

    /// Serves `stack` from now on, and returns the one before.
    pub(super) fn switch(&self, stack: Stack) -> Option<Serving> {
        let before = self.state().serving.replace(Serving::new(stack));
        self.known.0.close();
        before
    }

    /// What is out of date, given that the `changed` paths have changed, or any if it is `None`.
    /// It looks for each asset in each layer, so it belongs off the main thread.
    pub(super) fn find_stale(&self, changed: Option<&[PathBuf]>) -> Stale {
        let state = self.state();
        let (Some(serving), read, listed) = (state.serving.clone(), state.read.clone(), state.listed.clone()) else {
            return Stale::default();
        };
        drop(state);
        let stack = &serving.stack;
        let changed: Option<HashSet<_>> = changed.map(|paths| paths.iter().map(PathBuf::as_path).collect());
        let has_changed = |file: &DiskFile| {
            changed.as_ref().is_none_or(|changed| file.path.ancestors().any(|path| changed.contains(path)))
        };
        let mut stale = Stale::default();
        for (asset, Read { origins: before, .. }) in read {
            let now = serving.origins(&asset);
            if now.files.iter().flat_map(|copy| &copy.on_disk).any(has_changed) || before != Some(now) {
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
        for asset in &stale.assets {
            state.read.remove(asset);
            state.has_new_problems |= state.problems.remove(asset).is_some();
        }
        let stacks: Vec<_> = stale.folders.iter().filter_map(|folder| state.listed.remove(folder)).collect();
        if !stacks.is_empty() {
            crate::platform::background::discard(stacks);
        }
    }

    /// Whether `asset` has been read, and its loader has finished.
    pub(super) fn has_loaded(&self, asset: &AssetPath<'static>) -> bool {
        self.state().read.get(asset).is_some_and(|read| read.load.strong_count() == 0)
    }

    pub(super) fn report(&self, asset: &AssetPath<'static>, problems: impl IntoIterator<Item = Problem>) {
        let mut state = self.state();
        for problem in problems {
            state.problems.entry(asset.clone()).or_default().push(problem);
            state.has_new_problems = true;
        }
    }

    pub(super) fn note_unreadable(&self, asset: &AssetPath<'static>) {
        self.state().read.get_mut(asset).into_iter().for_each(|read| read.origins = None);
    }

    pub(super) fn note_image(&self, asset: &AssetPath<'static>, is_sharper: bool) {
        self.state().read.get_mut(asset).into_iter().for_each(|read| read.is_sharper = Some(is_sharper));
    }

    /// Whether the art has more pixels than the image. `None` unless it is a finished image by path.
    #[cfg(feature = "render")]
    pub fn is_sharper(&self, asset: &AssetPath<'static>) -> Option<bool> {
        self.state().read.get(asset)?.is_sharper
    }

    /// Of all assets, sorted.
    pub fn problems_if_changed(&self) -> Option<Vec<Problem>> {
        let mut state = self.state();
        let all = std::mem::take(&mut state.has_new_problems).then(|| state.problems.values().flatten().cloned())?;
        Some(Vec::from_iter(BTreeSet::from_iter(all)))
    }

    pub(super) async fn serving(&self) -> Option<Serving> {
        _ = self.known.1.recv().await;
        self.state().serving.clone()
    }

    /// What to read `asset` from. It is noted while that is in use, so that no switch misses it.
    pub(super) async fn serving_to_read(&self, asset: &AssetPath<'static>, load: &LoadToken) -> Option<Serving> {
        loop {
            let serving = self.serving().await;
            let origins = serving.as_ref().map(|serving| serving.origins(asset));
            let mut state = self.state();
            if is_same(state.stack(), serving.as_ref().map(|serving| &serving.stack)) {
                state.read.insert(asset.clone(), Read { origins, is_sharper: None, load: Arc::downgrade(load) });
                return serving;
            }
        }
    }

    /// The stack to list `folder` in, noted likewise.
    pub(super) async fn stack_to_list(&self, folder: AssetPath<'static>) -> Option<Stack> {
        _ = self.known.1.recv().await;
        let mut state = self.state();
        let stack = state.stack()?.clone();
        // Bevy asks of each file too whether it is a folder.
        if stack.every_file(&folder.path().to_string_lossy()).next().is_none() {
            state.listed.insert(folder, stack.clone());
        }
        Some(stack)
    }
}
