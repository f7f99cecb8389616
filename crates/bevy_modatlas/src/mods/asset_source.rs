//! The mod stack as a Bevy asset source.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use bevy::asset::AssetPath;
use bevy::asset::io::{
    AssetReader, AssetReaderError, AssetSource, AssetSourceBuilder, AssetSourceId, ErasedAssetReader, PathStream,
    Reader, VecReader,
};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::tasks::futures_lite::{StreamExt, stream};
use modatlas::Globs;
use modatlas::{LayerFile, Problem, Stack, normalize};

use crate::platform::lock;

const SOURCE_NAME: &str = "mods";

/// Lets mods replace any asset: `asset_server.load("mods://sounds/hit.ogg")` gives the winning
/// layer's file, and reloads when it or the stack changes.
///
/// Bevy fixes its sources in `AssetPlugin`, so this goes **before** `DefaultPlugins`, and
/// [`ModAtlasPlugin`](crate::ModAtlasPlugin) after.
#[derive(Clone, Debug, Default)]
pub struct ModSourcePlugin {
    default_source: Option<(String, Vec<String>)>,
}

impl ModSourcePlugin {
    /// Also puts the stack behind plain paths that match `globs`, so that existing `load` calls
    /// become moddable unchanged. `file_path` is `AssetPlugin`'s, usually `"assets"`.
    pub fn behind_default_source(
        file_path: impl Into<String>,
        globs: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { default_source: Some((file_path.into(), globs.into_iter().map(Into::into).collect())) }
    }
}

impl Plugin for ModSourcePlugin {
    fn build(&self, app: &mut App) {
        assert!(
            !app.is_plugin_added::<AssetPlugin>(),
            "ModSourcePlugin was added after AssetPlugin, which has already fixed the asset sources: add it before DefaultPlugins"
        );
        let served = Served::new();
        let shared = served.clone();
        let named =
            move || Box::new(StackReader { served: shared.clone(), ordinary: None }) as Box<dyn ErasedAssetReader>;
        app.register_asset_source(SOURCE_NAME, AssetSourceBuilder::new(named));
        if let Some((file_path, globs)) = &self.default_source {
            let globs = Globs::new(globs)
                .unwrap_or_else(|problem| panic!("ModSourcePlugin::behind_default_source: {}", problem.message));
            let (shared, mut files) = (served.clone(), AssetSource::get_default_reader(file_path.clone()));
            let reader = move || {
                Box::new(StackReader { served: shared.clone(), ordinary: Some((files(), globs.clone())) })
                    as Box<dyn ErasedAssetReader>
            };
            app.register_asset_source(
                AssetSourceId::Default,
                AssetSourceBuilder::platform_default(file_path, None).with_reader(reader),
            );
        }
        app.insert_resource(served);
    }

    fn finish(&self, app: &mut App) {
        assert!(
            app.world().contains_resource::<crate::mods::Mods>(),
            "ModSourcePlugin has no mods to read: add ModAtlasPlugin after DefaultPlugins"
        );
    }
}

/// The stack that assets are read from, and what has been read from it.
#[derive(Resource, Clone)]
pub(crate) struct Served {
    state: Arc<Mutex<State>>,
    /// Closed once the first stack is known, which wakes every waiting read.
    known: (async_channel::Sender<()>, async_channel::Receiver<()>),
}

/// Every layer's copy of a file: whose it is, and where.
type Copies = Vec<(String, Option<PathBuf>)>;

#[derive(Default)]
struct State {
    stack: Option<Stack>,
    read: HashMap<AssetPath<'static>, Copies>,
    problems: Vec<Problem>,
}

fn copies(stack: &Stack, path: &Path) -> Copies {
    stack.every_file(&path.to_string_lossy()).map(|file| (file.mod_id().to_owned(), file.disk_path())).collect()
}

impl Served {
    fn new() -> Self {
        Self { state: default(), known: async_channel::bounded(1) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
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

    /// Serves `stack` from now on, and reloads each asset that it or the `changed` paths affect.
    /// `None` means that any file may have changed. Returns those assets' normalized paths.
    pub fn switch(&self, stack: &Stack, changed: Option<&[PathBuf]>, server: &AssetServer) -> BTreeSet<String> {
        let mut state = self.state();
        state.stack = Some(stack.clone());
        self.known.0.close();
        let has_changed =
            |file: &PathBuf| changed.is_none_or(|changed| changed.iter().any(|changed| file.starts_with(changed)));
        let is_stale = |path: &AssetPath, before: &Copies| {
            *before != copies(stack, path.path()) || before.iter().flat_map(|(_, file)| file).any(has_changed)
        };
        let stale: Vec<_> = state.read.extract_if(|path, before| is_stale(path, before)).collect();
        drop(state);
        stale.iter().for_each(|(path, _)| server.reload(path));
        stale.iter().map(|(path, _)| normalize(&path.path().to_string_lossy()).into_owned()).collect()
    }

    pub fn take_problems(&self) -> Vec<Problem> {
        std::mem::take(&mut self.state().problems)
    }

    async fn stack(&self) -> Option<Stack> {
        _ = self.known.1.recv().await;
        self.state().stack.clone()
    }

    /// The stack to read `asset` from. It is noted under the same lock, so that no switch misses it.
    async fn stack_to_read(&self, asset: AssetPath<'static>) -> Option<Stack> {
        _ = self.known.1.recv().await;
        let mut state = self.state();
        let copies = state.stack.as_ref().map(|stack| copies(stack, asset.path())).unwrap_or_default();
        state.read.insert(asset, copies);
        state.stack.clone()
    }
}

struct StackReader {
    served: Served,
    /// As the default source: the game's own files, and the paths that mods may replace.
    ordinary: Option<(Box<dyn ErasedAssetReader>, Globs)>,
}

impl StackReader {
    fn is_moddable(&self, path: &str) -> bool {
        self.ordinary.as_ref().is_none_or(|(_, globs)| globs.matches(&normalize(path)))
    }

    async fn stack_for(&self, path: &Path) -> Option<Stack> {
        if self.is_moddable(&path.to_string_lossy()) { self.served.stack().await } else { None }
    }

    /// The highest copy that can be read, and is within the limits.
    fn winner<'s>(&self, stack: &'s Stack, path: &Path) -> Option<(LayerFile<'s>, Vec<u8>)> {
        let read = |file: LayerFile<'s>| {
            Some((file, file.read().map_err(|problem| self.served.state().problems.push(*problem)).ok()?))
        };
        stack.every_file(&path.to_string_lossy()).rev().find_map(read)
    }

    /// The moddable files below `folder`, relative to it.
    async fn files_below(&self, folder: &Path) -> Vec<String> {
        let Some(stack) = self.served.stack().await else { return Vec::new() };
        let depth = folder.iter().filter(|part| *part != ".").count();
        let listed = stack
            .list(&folder.to_string_lossy())
            .into_iter()
            .filter(|path| self.is_moddable(path) && !path.ends_with(".meta"));
        listed.filter_map(|path| Some(stack.file(path)?.path().splitn(depth + 1, '/').last()?.to_owned())).collect()
    }
}

impl AssetReader for StackReader {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        let source = if self.ordinary.is_some() { AssetSourceId::Default } else { SOURCE_NAME.into() };
        if self.is_moddable(&path.to_string_lossy())
            && let Some(stack) =
                self.served.stack_to_read(AssetPath::from_path_buf(path.to_owned()).with_source(source)).await
        {
            match self.winner(&stack, path) {
                Some((_, bytes)) => return Ok(Box::new(VecReader::new(bytes)) as Box<dyn Reader>),
                None if stack.file(&path.to_string_lossy()).is_some() => {
                    return Err(std::io::Error::other("no layer's copy is readable and within the limits").into());
                }
                None => {}
            }
        }
        match &self.ordinary {
            Some((files, _)) => files.read(path).await,
            None => Err(AssetReaderError::NotFound(path.to_owned())),
        }
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        let not_found = || AssetReaderError::NotFound(path.to_owned());
        let (stack, meta_path) = (self.stack_for(path).await, format!("{}.meta", path.to_string_lossy()));
        match (stack.filter(|stack| stack.file(&meta_path).is_some()), &self.ordinary) {
            // Settings belong to the file beside them, and not to a mod's replacement of it.
            (Some(stack), _) => {
                let meta = self
                    .winner(&stack, path)
                    .and_then(|(file, _)| stack.file_in(file.mod_id(), &meta_path)?.read().ok());
                meta.map(|bytes| Box::new(VecReader::new(bytes)) as Box<dyn Reader>).ok_or_else(not_found)
            }
            (None, Some((files, _))) => files.read_meta(path).await,
            (None, None) => Err(not_found()),
        }
    }

    async fn read_directory<'a>(&'a self, path: &'a Path) -> Result<Box<PathStream>, AssetReaderError> {
        let mut entries: Vec<PathBuf> = Vec::new();
        if let Some((files, _)) = &self.ordinary
            && let Ok(listed) = files.read_directory(path).await
        {
            entries = listed.collect().await;
        }
        let key = |entry: &PathBuf| normalize(&entry.to_string_lossy()).into_owned();
        let mut seen: BTreeSet<_> = entries.iter().map(key).collect();
        let below = self.files_below(path).await;
        entries.extend(
            below
                .iter()
                .filter_map(|file| file.split('/').next())
                .map(|name| path.join(name))
                .filter(|entry| seen.insert(key(entry))),
        );
        if entries.is_empty() && !AssetReader::is_directory(self, path).await? {
            return Err(AssetReaderError::NotFound(path.to_owned()));
        }
        Ok(Box::new(stream::iter(entries)))
    }

    async fn is_directory<'a>(&'a self, path: &'a Path) -> Result<bool, AssetReaderError> {
        if let Some((files, _)) = &self.ordinary
            && files.is_directory(path).await.unwrap_or(false)
        {
            return Ok(true);
        }
        Ok(!self.files_below(path).await.is_empty())
    }
}
