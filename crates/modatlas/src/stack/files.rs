//! One layer's files, whether in a folder, a zip, a package or memory, behind one confined listing.

pub(crate) mod content_hash;
pub(crate) mod download;
pub(crate) mod error;
pub(crate) mod file;
mod folder;
pub(crate) mod index;
pub(crate) mod listing;
pub(crate) mod package;
pub(crate) mod piece;
pub(crate) mod source;
pub(crate) mod span;
mod zip;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use self::error::{check_size, read_problem, unreadable};
use self::file::{File, Location};
use self::listing::{Listing, Trust};
use self::package::PackageListing;
use self::source::Source;
use crate::common::limits::Limits;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::platform::disk::{self, LastFolder};
use crate::platform::pace::{self, pause};
use crate::platform::stamp::{Stamp, Stamper};

/// A layer's files. Nothing that isn't listed here can be read through it.
pub(crate) struct Files {
    /// Sorted by key, each key once.
    files: Vec<File>,
    /// The folder on disk, with links resolved. Empty for any other source.
    root: PathBuf,
    /// Its zip, or the app's APKs.
    archives: Vec<zip::Archive>,
    is_zip: bool,
    /// The folders that were looked through, each with its `/`.
    pub wrappers: String,
    /// For a part of a mod: how many folders of each path its keys leave out.
    depth: usize,
}

impl Files {
    /// Lists `source`. What is passed over goes to `problems`.
    pub async fn open(
        source: &Source,
        trust: Trust,
        limits: &Limits,
        problems: &mut Vec<Problem>,
    ) -> Result<Self, Box<Problem>> {
        let mut listing = Listing::new(trust, limits, problems);
        let mut root = PathBuf::new();
        let (mut zip, mut apks) = (None, Vec::new());
        match source {
            Source::Path(path) => {
                let path = disk::resolve(path).map_err(unreadable)?;
                if disk::is_folder(&path) {
                    folder::list(&path, &mut listing).await?;
                    root = path;
                } else {
                    zip = Some(zip::Bytes::on_disk(&path));
                }
            }
            Source::Zip { bytes, .. } => zip = Some(zip::Bytes::in_memory(bytes)),
            Source::Files { files, .. } => {
                for (path, bytes) in files {
                    pause().await;
                    listing.count()?;
                    if let Some(path) = listing.confine(path) {
                        listing.files.push(File::new(&path, Location::Memory(bytes.clone())));
                    }
                }
            }
            Source::Packaged { path, package } => {
                let contents = package.contents().await?;
                if let Some(bytes) = contents.read(path, limits.zip_bytes) {
                    zip = Some(zip::Bytes::in_memory(&bytes.map_err(unreadable)?.into()));
                } else {
                    list_packaged(contents, package.mods_folder(), path, &mut listing).await?;
                    apks.clone_from(&contents.apks);
                }
            }
        }
        let is_zip = zip.is_some();
        let archives = match zip {
            Some(bytes) => vec![zip::Archive::list(bytes, &mut listing).await?],
            None => apks,
        };
        Ok(Self { files: listing.finish().await, root, archives, is_zip, wrappers: String::new(), depth: 0 })
    }

    pub fn all(&self) -> &[File] {
        &self.files
    }

    pub fn is_zip(&self) -> bool {
        self.is_zip
    }

    /// For a zip: the date and time of its newest file.
    pub fn newest_entry(&self) -> Option<(u16, u16)> {
        self.zip()?.newest()
    }

    fn zip(&self) -> Option<&zip::Archive> {
        if self.is_zip { self.archives.first() } else { None }
    }

    /// The archive that holds a file, and its entry's number there.
    fn entry(&self, file: &File) -> Option<(&zip::Archive, usize)> {
        let Location::ZipEntry(archive, index) = file.location else { return None };
        Some((&self.archives[archive as usize], index))
    }

    pub fn get(&self, key: &str) -> Option<&File> {
        self.files.binary_search_by(|file| (*file.key).cmp(key)).ok().map(|at| &self.files[at])
    }

    /// The files at any depth below a normalized folder.
    pub fn below(&self, folder: &str) -> &[File] {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let rest = &self.files[self.files.partition_point(|file| *file.key < *prefix)..];
        &rest[..rest.partition_point(|file| file.key.starts_with(&prefix))]
    }

    /// Makes a top-level folder the root, and forgets what lies beside it.
    pub fn descend(&mut self, folder: &str) {
        let prefix = format!("{folder}/");
        let mut files = std::mem::take(&mut self.files);
        files.retain(|file| file.key.starts_with(&prefix));
        self.wrappers.extend(files.first().and_then(|file| file.path().split_inclusive('/').next()));
        for file in &mut files {
            let location = match &file.location {
                Location::Folder => Location::Elsewhere(self.root.join(file.path()).into()),
                other => other.clone(),
            };
            let is_linked = file.is_linked;
            *file = File::new(file.path().split_once(['/', '\\']).map_or("", |(_, rest)| rest), location);
            file.is_linked = is_linked;
        }
        self.files = files;
    }

    /// The files below a normalized `folder`, less those below the `others`, with keys that start there.
    /// Their paths stay whole, so that problems name them.
    pub fn within<'a>(&self, folder: &str, others: impl Iterator<Item = &'a str> + Clone) -> Self {
        let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
        let deeper = others.filter(|other| other.len() > folder.len());
        let is_own = |file: &&File| {
            !deeper.clone().any(|other| file.key.strip_prefix(other).is_some_and(|rest| rest.starts_with('/')))
        };
        Self {
            files: self.below(folder).iter().filter(is_own).map(|file| file.known_as(&file.key[start..])).collect(),
            root: self.root.clone(),
            archives: self.archives.clone(),
            is_zip: self.is_zip,
            wrappers: self.wrappers.clone(),
            depth: folder.split('/').filter(|part| !part.is_empty()).count(),
        }
    }

    /// A file's key as its author spelled it.
    pub fn spelling<'a>(&self, file: &'a File) -> &'a str {
        file.path().splitn(self.depth + 1, '/').last().unwrap_or_default()
    }

    /// Unpacks all of a zip, if that is at most `limit` bytes, to see that no file is damaged.
    pub async fn verify(&self, limit: u64) -> Result<(), Box<Problem>> {
        let (Some(archive), mut total) = (self.zip(), 0_u64) else { return Ok(()) };
        let entries = || self.files.iter().filter_map(|file| Some((file, self.entry(file)?.1)));
        entries().for_each(|(_, index)| total = total.saturating_add(archive.claimed_size(index)));
        check_size(total, limit).map_err(|error| read_problem(&error, ProblemCode::ModUnreadable))?;
        let damaged = |error, file: &File| read_problem(&error, ProblemCode::ModUnreadable).in_file(file.path()).into();
        for (file, index) in entries() {
            pace::pause_before(archive.claimed_size(index).saturating_mul(2)).await;
            archive.verify(index).map_err(|error| -> Box<Problem> { damaged(error, file) })?;
        }
        Ok(())
    }

    /// The file on disk whose change would change `file`.
    pub fn disk_path(&self, file: &File) -> Option<PathBuf> {
        match &file.location {
            Location::Folder => {
                // With room for all of it, where `join` would allocate twice.
                let mut path = PathBuf::with_capacity(self.root.as_os_str().len() + 1 + file.path().len());
                path.extend([&self.root, Path::new(file.path())]);
                Some(path)
            }
            Location::Elsewhere(path) => Some(path.to_path_buf()),
            Location::ZipEntry(..) => self.entry(file)?.0.path().map(Path::to_owned),
            Location::Memory(_) | Location::Bundled(_) => None,
        }
    }

    /// `None` where only its content can tell whether a file has changed.
    pub fn stamp(&self, file: &File, stamper: &mut Stamper) -> Option<Stamp> {
        match self.entry(file) {
            Some((archive, index)) => archive.stamp(index),
            None => stamper.stamp(&self.disk_path(file)?),
        }
    }

    /// Replaces `buffer` with the file's content, if that is at most `limit` bytes.
    pub fn read_into(&self, file: &File, limit: u64, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.read_opening_with(disk::open, file, limit, buffer)
    }

    /// The same, where `open` has a faster way to a file on disk.
    pub fn read_opening_with(
        &self,
        open: impl FnOnce(&Path) -> io::Result<disk::File>,
        file: &File,
        limit: u64,
        buffer: &mut Vec<u8>,
    ) -> io::Result<()> {
        buffer.clear();
        if let Some(read) = file.location.read_from_memory(limit, buffer) {
            return read;
        }
        match self.entry(file) {
            Some((archive, index)) => archive.read_into(index, limit, buffer),
            None => folder::read_into(open(&self.disk_path(file).unwrap_or_default())?, limit, buffer),
        }
    }

    pub fn read(&self, file: &File, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read_into(file, limit, &mut bytes)?;
        Ok(bytes)
    }

    /// Up to `most` of the file's first bytes. `buffer` is for one that isn't in memory.
    pub fn read_start<'b>(
        &self,
        file: &'b File,
        most: usize,
        buffer: &'b mut Vec<u8>,
        folder: &mut LastFolder,
    ) -> io::Result<&'b [u8]> {
        if let Some(bytes) = file.location.in_memory() {
            return bytes.map(|bytes| &bytes[..most.min(bytes.len())]);
        }
        buffer.resize(most, 0);
        let length = match self.entry(file) {
            Some((archive, index)) => archive.read_start(index, buffer),
            None => folder.open(&self.disk_path(file).unwrap_or_default())?.read(buffer),
        }?;
        Ok(&buffer[..length])
    }
}

async fn list_packaged(
    contents: &PackageListing,
    mods_folder: &str,
    path: &str,
    listing: &mut Listing<'_>,
) -> Result<(), Box<Problem>> {
    let mods = format!("{mods_folder}/");
    for entry in contents.below(path).iter().filter(|entry| path.starts_with(&mods) || !entry.path.starts_with(&mods)) {
        pause().await;
        listing.count()?;
        let within = &entry.path[path.len() + 1..];
        if listing.is_shallow(within) {
            let mut file = File::new(within, entry.location.clone());
            file.is_linked = entry.is_linked;
            listing.files.push(file);
        }
    }
    Ok(())
}

/// Reads a file that belongs to no layer, through any links, if it is at most `limit` bytes.
pub(crate) fn read_path(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    folder::read_into(disk::open(&disk::resolve(path)?)?, limit, &mut bytes)?;
    Ok(bytes)
}
