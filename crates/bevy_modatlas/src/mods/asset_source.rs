//! The mod stack as a Bevy asset source.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bevy::asset::AssetPath;
use bevy::asset::io::{
    AssetReader, AssetReaderError, AssetSource, AssetSourceBuilder, AssetSourceId, ErasedAssetReader, PathStream,
    Reader, ReaderNotSeekableError, STACK_FUTURE_SIZE, SeekableReader, StackFuture, VecReader,
};
use bevy::prelude::*;
use bevy::tasks::futures_lite::{AsyncRead, StreamExt, stream};
use modatlas::internal::{BUNDLE_FOLDER, GAME_ID_FILE, Globs, PATHS_FILE, ServedImage, Wanted, key_of, normalize};
use modatlas::{BASE, LayerFile, ProblemCode, Stack};

use super::reloads::Reloads;
use super::served::{LoadToken, Served, Serving};
use super::sources::{FILES, GRIDS};
use crate::platform::download::{download, download_ahead};

/// Lets mods change what the game loads through the `AssetServer`.
///
/// | a path such as | gives |
/// |---|---|
/// | `sounds/hit.ogg`, [behind the default source](Self::behind_default_source) | the winning layer's file, as the mods have patched it |
/// | `textures/hero.png`, likewise | the finished art, in the layout and at the size of the game's own file |
/// | `mods://sounds/hit.ogg` | the same for any path, but an image is the winning layer's file as it is |
/// | `clips://fx/burst/4x2.png` | a sprite or a clip as a grid of 4 columns and 2 rows, each at most 256 |
///
/// Bevy fixes its sources in `AssetPlugin`, so this goes **before** `DefaultPlugins`, and
/// [`ModAtlasPlugin`](crate::ModAtlasPlugin) after.
///
/// An asset is reloaded when a mod switch, an option or [`Mods::rebuild`](crate::Mods::rebuild) finds another or a
/// newer file and, with hot reload, when it is saved. Text follows a replaced font, given the `render` or `ui` feature.
/// A `load_folder` follows too, and bakes wait for the new assets. A file that a mod adds to a folder is left
/// out of it if it doesn't load.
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
    ///
    /// The images that match are sprites too, each named by its path without the extension, unless it lies in one of the
    /// game's `image_folders`. Under Cargo the globs are noted in `modatlas-paths.txt` among the assets, for the
    /// `modatlas` command.
    pub fn behind_default_source(
        file_path: impl Into<String>,
        globs: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { default_source: Some((file_path.into(), globs.into_iter().map(Into::into).collect())) }
    }

    /// Of the plain paths that it stands behind.
    pub(crate) fn globs(&self) -> Option<Vec<String>> {
        self.default_source.as_ref().map(|(_, globs)| globs.clone())
    }
}

impl Plugin for ModSourcePlugin {
    fn build(&self, app: &mut App) {
        assert!(
            !app.is_plugin_added::<AssetPlugin>(),
            "ModSourcePlugin was added after AssetPlugin, which has already fixed the asset sources: add it before DefaultPlugins"
        );
        let served = Served::new();
        for name in [FILES, GRIDS] {
            let served = served.clone();
            let reader = move || {
                Box::new(StackReader { served: served.clone(), source: name.into(), ordinary: None })
                    as Box<dyn ErasedAssetReader>
            };
            app.register_asset_source(name, AssetSourceBuilder::new(reader));
        }
        if let Some((file_path, globs)) = &self.default_source {
            let globs = Globs::new(globs)
                .unwrap_or_else(|problem| panic!("ModSourcePlugin::behind_default_source: {}", problem.message));
            let (shared, mut files) = (served.clone(), AssetSource::get_default_reader(file_path.clone()));
            let reader = move || {
                Box::new(StackReader {
                    served: shared.clone(),
                    source: AssetSourceId::Default,
                    ordinary: Some((files(), globs.clone())),
                }) as Box<dyn ErasedAssetReader>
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
        let server = SharedServer(Arc::new(app.world().resource::<AssetServer>().clone()));
        app.world().resource::<Served>().load_through(&server.0);
        app.insert_resource(server);
    }
}

/// The server owns the readers, so they may only borrow it.
#[derive(Resource)]
struct SharedServer(Arc<AssetServer>);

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
    source: AssetSourceId<'static>,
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
        AssetPath::from_path_buf(path.to_owned()).with_source(self.source.clone())
    }

    async fn stack_for(&self, path: &Path) -> Option<Stack> {
        if self.is_moddable(&path.to_string_lossy()) { Some(self.served.serving().await?.stack) } else { None }
    }

    /// `None` leaves it to the game's own file.
    async fn finished(&self, serving: &Serving, wanted: Wanted, path: &Path) -> Option<Vec<u8>> {
        download_ahead(|| serving.images().ingredients(&wanted).1).await;
        let (ServedImage { bytes, is_sharper, problems }, asset) =
            (serving.images().make(&wanted), self.asset_path(path));
        self.served.report(&asset, problems);
        let Wanted::Path(path) = wanted else { return bytes };
        self.served.note_image(&asset, is_sharper);
        if bytes.is_some() {
            return bytes;
        }
        let own = serving.stack.every_file(&path).next().filter(|file| file.mod_id() == BASE)?;
        download(own).await.and_then(|()| own.read()).ok()
    }

    /// The highest copy that can be read, and is within the limits.
    async fn winner<'s>(&self, stack: &'s Stack, path: &Path) -> Option<(LayerFile<'s>, Vec<u8>)> {
        let (best, all) = (stack.file(&path.to_string_lossy()), stack.every_file(&path.to_string_lossy()));
        let below = all.rev().skip_while(|file| best.is_none_or(|best| !best.is_same_copy(file))).skip(1);
        let copies: Vec<_> = best.into_iter().chain(below).collect();
        for file in copies {
            match download(file).await.and_then(|()| file.read()) {
                Ok(bytes) => return Some((file, bytes)),
                Err(problem) => {
                    if problem.code == ProblemCode::FileUnreadable {
                        self.served.note_unreadable(&self.asset_path(path));
                    }
                    self.served.report(&self.asset_path(path), [*problem]);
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

    /// One file that doesn't load fails a whole `load_folder`, so one that a mod adds is tried first.
    async fn is_fit_to_list(&self, path: &Path, loaded: &mut Vec<UntypedHandle>) -> bool {
        let (Some(stack), Some(server)) = (self.stack_for(path).await, self.served.server()) else { return true };
        let (key, asset) = (key_of(&path.to_string_lossy()).unwrap_or_default(), self.asset_path(path));
        if stack.file_in(BASE, &key).is_some() {
            return true;
        }
        if self.ordinary.is_some() && stack.is_other_format_of_an_image(&key)
            || server.get_path_asset_loader(&asset).await.is_err()
        {
            return false;
        }
        server.load_builder().load_untyped_async(asset).await.map(|handle| loaded.push(handle)).is_ok()
    }

    async fn open<'a>(&'a self, path: &'a Path, token: &LoadToken) -> Result<Box<dyn Reader + 'a>, AssetReaderError> {
        if self.is_moddable(&path.to_string_lossy())
            && let Some(serving) = self.served.serving_to_read(&self.asset_path(path), token).await
        {
            let bytes = match serving.wanted(&self.asset_path(path)) {
                Some(wanted) => self.finished(&serving, wanted, path).await,
                None => match self.winner(&serving.stack, path).await {
                    None if serving.stack.every_file(&path.to_string_lossy()).next().is_some() => {
                        return Err(io::Error::other("no layer's copy is readable and within the limits").into());
                    }
                    winner => winner.map(|(_, bytes)| bytes),
                },
            };
            if let Some(bytes) = bytes {
                return Ok(Box::new(VecReader::new(bytes)));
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
        match (stack.filter(|stack| stack.every_file(&meta_path).next().is_some()), &self.ordinary) {
            // Settings belong to the file beside them, and not to a mod's replacement of it. A finished image has the form of
            // the game's own, and so its settings.
            (Some(stack), ordinary) => {
                let owner = match ordinary {
                    Some(_) if stack.serves_image(&path.to_string_lossy()) => Some(BASE),
                    _ => self.winner(&stack, path).await.map(|(file, _)| file.mod_id()),
                };
                let meta = owner.and_then(|owner| stack.file_in(owner, &meta_path)?.read().ok());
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
        let (below, mut loaded) = (self.files_below(path).await, Vec::new());
        for file in &below {
            let (name, is_folder) = file.split_once('/').map_or((&**file, false), |(folder, _)| (folder, true));
            let entry = path.join(name);
            if seen.insert(key(&entry)) && (is_folder || self.is_fit_to_list(&entry, &mut loaded).await) {
                entries.push(entry);
            }
        }
        entries.retain(|entry| ![PATHS_FILE, GAME_ID_FILE].contains(&key(entry).trim_start_matches("./")));
        if entries.is_empty() && !AssetReader::is_directory(self, path).await? {
            return Err(AssetReaderError::NotFound(path.to_owned()));
        }
        // They stay loaded until the caller has asked for them itself.
        Ok(Box::new(stream::iter(entries).inspect(move |_| _ = &loaded)))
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
