//! The mod stack as a Bevy asset source.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::task::{Context, Poll};

use bevy::asset::AssetPath;
use bevy::asset::io::{
    AssetReader, AssetReaderError, AssetSource, AssetSourceBuilder, AssetSourceId, ErasedAssetReader, PathStream,
    Reader, ReaderNotSeekableError, STACK_FUTURE_SIZE, SeekableReader, StackFuture, VecReader,
};
use bevy::prelude::*;
use bevy::tasks::futures_lite::{AsyncRead, StreamExt, stream};
use modatlas::internal::{BUNDLE_FOLDER, Globs, normalize};
use modatlas::{LayerFile, ProblemCode, Stack};

use super::reloads::Reloads;
use super::served::{LoadToken, Served};
use crate::platform::download::download;

const SOURCE_NAME: &str = "mods";

/// Lets mods replace any asset: `asset_server.load("mods://sounds/hit.ogg")` gives the winning
/// layer's file, and reloads when it or the stack changes.
///
/// Bevy fixes its sources in `AssetPlugin`, so this goes **before** `DefaultPlugins`, and
/// [`ModAtlasPlugin`](crate::ModAtlasPlugin) after.
///
/// An asset is reloaded when a mod switch, an option or [`Mods::rebuild`](crate::Mods::rebuild) finds another or a
/// newer file and, with hot reload, when it is saved. Text follows a replaced font, given the `render` or `ui` feature.
/// A `load_folder` follows too, and bakes wait for the new assets. As in Bevy, one file that doesn't load fails a
/// folder's first load, so load by name from folders that mods may add to.
///
/// A file past the game's [limits](modatlas::Limits) is read from the layer below, and is listed in
/// [`AtlasStatus::asset_problems`](crate::AtlasStatus::asset_problems). Only images are checked for what they decode
/// to. `AssetMode::Processed` is not supported behind the default source.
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
        app.insert_resource(served).init_resource::<Reloads>();
        #[cfg(any(feature = "render", feature = "ui"))]
        super::fonts::plugin(app);
    }

    fn finish(&self, app: &mut App) {
        assert!(
            app.world().contains_resource::<crate::mods::Mods>(),
            "ModSourcePlugin has no mods to read: add ModAtlasPlugin after DefaultPlugins"
        );
    }
}

/// A loader keeps its reader until it has finished, which Bevy doesn't otherwise tell of a reload.
struct TokenReader<'a> {
    reader: Box<dyn Reader + 'a>,
    _token: LoadToken,
}

impl AsyncRead for TokenReader<'_> {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, bytes: &mut [u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.reader).poll_read(context, bytes)
    }
}

impl Reader for TokenReader<'_> {
    fn read_to_end<'a>(&'a mut self, bytes: &'a mut Vec<u8>) -> StackFuture<'a, io::Result<usize>, STACK_FUTURE_SIZE> {
        self.reader.read_to_end(bytes)
    }

    fn seekable(&mut self) -> Result<&mut dyn SeekableReader, ReaderNotSeekableError> {
        self.reader.seekable()
    }
}

struct StackReader {
    served: Served,
    /// As the default source: the game's own files, and the paths that mods may replace.
    ordinary: Option<(Box<dyn ErasedAssetReader>, Globs)>,
}

impl StackReader {
    fn is_moddable(&self, path: &str) -> bool {
        // The stack is made from it.
        let is_bundle = Path::new(path).starts_with(BUNDLE_FOLDER);
        self.ordinary.as_ref().is_none_or(|(_, globs)| globs.matches(&normalize(path)) && !is_bundle)
    }

    fn asset_path(&self, path: &Path) -> AssetPath<'static> {
        let source = if self.ordinary.is_some() { AssetSourceId::Default } else { SOURCE_NAME.into() };
        AssetPath::from_path_buf(path.to_owned()).with_source(source)
    }

    async fn stack_for(&self, path: &Path) -> Option<Stack> {
        if self.is_moddable(&path.to_string_lossy()) { self.served.stack().await } else { None }
    }

    /// The highest copy that can be read, and is within the limits.
    async fn winner<'s>(&self, stack: &'s Stack, path: &Path) -> Option<(LayerFile<'s>, Vec<u8>)> {
        let copies: Vec<_> = stack.every_file(&path.to_string_lossy()).rev().collect();
        for file in copies {
            match download(file).await.and_then(|()| file.read()) {
                Ok(bytes) => return Some((file, bytes)),
                Err(problem) => {
                    if problem.code == ProblemCode::FileUnreadable {
                        self.served.note_unreadable(&self.asset_path(path));
                    }
                    self.served.report(*problem);
                }
            }
        }
        None
    }

    /// The moddable files below `folder`, relative to it.
    async fn files_below(&self, folder: &Path) -> Vec<String> {
        let Some(stack) = self.served.stack_to_list(self.asset_path(folder)).await else { return Vec::new() };
        let depth = folder.iter().filter(|part| *part != ".").count();
        let mut spellings = BTreeMap::new();
        for file in stack.every_file_below(&folder.to_string_lossy()) {
            spellings.insert(normalize(file.path()), file.path());
        }
        // Bevy takes a `#` for the start of a label, and panics over an empty one.
        spellings.retain(|key, _| self.is_moddable(key) && !key.ends_with(".meta") && !key.contains('#'));
        spellings.into_values().filter_map(|path| Some(path.splitn(depth + 1, '/').last()?.to_owned())).collect()
    }

    async fn open<'a>(&'a self, path: &'a Path, token: &LoadToken) -> Result<Box<dyn Reader + 'a>, AssetReaderError> {
        if self.is_moddable(&path.to_string_lossy())
            && let Some(stack) = self.served.stack_to_read(&self.asset_path(path), token).await
        {
            match self.winner(&stack, path).await {
                Some((_, bytes)) => return Ok(Box::new(VecReader::new(bytes))),
                None if stack.file(&path.to_string_lossy()).is_some() => {
                    return Err(io::Error::other("no layer's copy is readable and within the limits").into());
                }
                None => {}
            }
        }
        match &self.ordinary {
            Some((files, _)) => files.read(path).await,
            None => Err(AssetReaderError::NotFound(path.to_owned())),
        }
    }
}

impl AssetReader for StackReader {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        let token = LoadToken::default();
        Ok(TokenReader { reader: self.open(path, &token).await?, _token: token })
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        let not_found = || AssetReaderError::NotFound(path.to_owned());
        let (stack, meta_path) = (self.stack_for(path).await, format!("{}.meta", path.to_string_lossy()));
        match (stack.filter(|stack| stack.file(&meta_path).is_some()), &self.ordinary) {
            // Settings belong to the file beside them, and not to a mod's replacement of it.
            (Some(stack), _) => {
                let winner = self.winner(&stack, path).await;
                let meta = winner.and_then(|(file, _)| stack.file_in(file.mod_id(), &meta_path)?.read().ok());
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
