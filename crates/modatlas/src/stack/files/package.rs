//! A game's own folders where they are no folders: in an Android app's APKs, or in a bundle on a web server.

use std::collections::BTreeMap;
use std::io;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::download::{Downloader, Fetch};
use super::error::unreadable;
use super::file::Location;
use super::index::{Index, IndexedFile};
use super::listing::{Listing, Trust};
use super::span::Span;
use super::zip::{Archive, Bytes};
use crate::common::limits::Limits;
use crate::common::problem::Problem;
use crate::platform::{disk, pace};

pub(crate) const BASE_FOLDER: &str = "assets";
pub(crate) const BUNDLED_MODS: &str = "mods";

/// It never changes, so it is listed only once. Clones share that.
#[derive(Clone)]
pub struct Package(Arc<AssertUnwindSafe<PackageInner>>);

struct PackageInner {
    origin: Container,
    contents: OnceLock<PackageListing>,
}

enum Container {
    Apks(Vec<PathBuf>),
    Bundle(Arc<Downloader>),
}

pub(crate) struct PackageListing {
    /// Sorted by path.
    entries: Vec<PackagedFile>,
    pub(super) apks: Vec<Archive>,
}

pub(super) struct PackagedFile {
    pub path: String,
    pub location: Location,
    pub is_linked: bool,
}

impl Package {
    pub(crate) fn apks(paths: Vec<PathBuf>) -> Self {
        Self::new(Container::Apks(paths))
    }

    pub(crate) fn bundle(fetch: Box<Fetch>) -> Self {
        Self::new(Container::Bundle(Downloader::new(fetch).into()))
    }

    fn new(origin: Container) -> Self {
        Self(Arc::new(AssertUnwindSafe(PackageInner { origin, contents: OnceLock::new() })))
    }

    /// Android packs nothing but `assets`.
    pub(crate) fn mods_folder(&self) -> &'static str {
        if self.downloader().is_some() { BUNDLED_MODS } else { "assets/mods" }
    }

    pub(crate) fn downloader(&self) -> Option<&Downloader> {
        match &self.0.origin {
            Container::Apks(_) => None,
            Container::Bundle(downloader) => Some(downloader),
        }
    }

    /// The game's own `load_order.ron`, if it has one.
    pub(crate) fn load_order(&self, limit: u64) -> Option<io::Result<Vec<u8>>> {
        match pace::block_on(self.contents()) {
            Ok(contents) => contents.read(&format!("{}/load_order.ron", self.mods_folder()), limit),
            Err(problem) => Some(Err(io::Error::other(problem.message))),
        }
    }

    /// After a failure, the next call tries again.
    pub(crate) async fn contents(&self) -> Result<&PackageListing, Box<Problem>> {
        let known = &self.0.contents;
        if let Some(contents) = known.get() {
            return Ok(contents);
        }
        let (contents, _turn) = match &self.0.origin {
            Container::Apks(paths) => (PackageListing::of_apks(paths).await?, None),
            Container::Bundle(downloader) => match (downloader.turn().await.map_err(unreadable)?, known.get()) {
                (_, Some(contents)) => return Ok(contents),
                (turn, None) => {
                    let index = turn.index().await.map_err(unreadable)?;
                    (PackageListing::of_bundle(index, downloader).await, Some(turn))
                }
            },
        };
        Ok(known.get_or_init(|| contents))
    }
}

impl PackageListing {
    /// Where two have the same path, the later counts.
    async fn of_apks(paths: &[PathBuf]) -> Result<Self, Box<Problem>> {
        // Each layer is held to the game's limits when it is listed.
        let (limits, mut unheard) = (Limits { depth: usize::MAX, ..Limits::default() }, Vec::new());
        let (mut locations, mut apks) = (BTreeMap::new(), Vec::new());
        for (number, path) in (0..).zip(paths) {
            let resolved = disk::resolve(path).map_err(|error| unreadable(format!("{path:?}: {error}")))?;
            let mut listing = Listing::new(Trust::Game, &limits, &mut unheard);
            let named =
                |problem: Box<Problem>| Problem { message: format!("{path:?}: {}", problem.message), ..*problem };
            apks.push(Archive::list(Bytes::on_disk(&resolved), &mut listing).await.map_err(named)?);
            for file in listing.files {
                if let Location::ZipEntry(_, index) = file.location {
                    locations.insert(file.path().to_owned(), Location::ZipEntry(number, index));
                }
            }
        }
        let entries = locations.into_iter().map(|(path, location)| PackagedFile { path, location, is_linked: false });
        Ok(Self { entries: entries.collect(), apks })
    }

    async fn of_bundle(index: Index, downloader: &Arc<Downloader>) -> Self {
        let pieces: Vec<_> = index.pieces.into_iter().map(Arc::new).collect();
        let entry = |IndexedFile { path, is_linked, piece, bytes, hash, header }| {
            let span =
                Span { piece: pieces[piece as usize].clone(), bytes, hash, header, downloader: downloader.clone() };
            PackagedFile { path, location: Location::Bundled(span.into()), is_linked }
        };
        Self { entries: pace::map(index.files, entry).await, apks: Vec::new() }
    }

    /// The files at any depth below `folder`.
    pub(super) fn below(&self, folder: &str) -> &[PackagedFile] {
        let prefix = format!("{folder}/");
        let rest = &self.entries[self.entries.partition_point(|entry| entry.path < prefix)..];
        &rest[..rest.partition_point(|entry| entry.path.starts_with(&prefix))]
    }

    /// The names in `folder`, each with whether it is a folder's. A bundle's mod that has the name of another lies in a
    /// hidden folder, with which its name then starts.
    pub fn list(&self, folder: &str) -> Vec<(&str, bool)> {
        let paths = self.below(folder).iter().map(|entry| &entry.path[folder.len() + 1..]);
        let mut names: Vec<_> = paths.map(first_name).collect();
        names.dedup();
        names.sort_unstable();
        names
    }

    /// `None` unless `path` is a file's.
    pub fn read(&self, path: &str, limit: u64) -> Option<io::Result<Vec<u8>>> {
        let entry = &self.entries[self.entries.binary_search_by(|entry| (*entry.path).cmp(path)).ok()?];
        let mut bytes = Vec::new();
        let read = match &entry.location {
            Location::ZipEntry(apk, index) => self.apks[*apk as usize].read_into(*index, limit, &mut bytes),
            location => location.read_from_memory(limit, &mut bytes)?,
        };
        Some(read.map(|()| bytes))
    }
}

fn first_name(path: &str) -> (&str, bool) {
    let end = path.match_indices('/').nth(usize::from(path.starts_with('.')));
    end.map_or((path, false), |(end, _)| (&path[..end], true))
}
