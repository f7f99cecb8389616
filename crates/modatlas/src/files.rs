//! One layer's files, whether in a folder, a zip or memory, behind one confined listing.

mod archive;
mod folder;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::limits::Limits;
use crate::name::{normalize, resolve_relative};
use crate::problem::{Problem, ProblemCode, show_bytes};

/// Where a layer's files are.
#[derive(Clone)]
#[non_exhaustive]
pub enum Source {
    /// A folder or a zip on disk.
    Path(PathBuf),
    /// A zip in memory.
    Zip {
        /// Stands for its file name, from which the default id and version come.
        name: String,
        /// The archive.
        bytes: Arc<[u8]>,
    },
    /// Loose files in memory.
    Files {
        /// Stands for its folder's name, from which the default id and version come.
        name: String,
        /// Each file's `/`-separated path and content.
        files: BTreeMap<String, Arc<[u8]>>,
    },
}

impl Source {
    /// A zip in memory.
    pub fn zip(name: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self::Zip { name: name.into(), bytes: bytes.into() }
    }

    /// Loose files in memory.
    pub fn files(
        name: impl Into<String>,
        files: impl IntoIterator<Item = (impl Into<String>, impl Into<Arc<[u8]>>)>,
    ) -> Self {
        let files = files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())).collect();
        Self::Files { name: name.into(), files }
    }

    /// Its path, unless it is in memory.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            _ => None,
        }
    }

    /// The folder's or zip's own name.
    pub(crate) fn file_name(&self) -> String {
        match self {
            Self::Path(path) => {
                let named =
                    if path.file_name().is_some() { path.clone() } else { path.canonicalize().unwrap_or_default() };
                named.file_name().unwrap_or_default().to_string_lossy().into_owned()
            }
            Self::Zip { name, .. } | Self::Files { name, .. } => name.clone(),
        }
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Path(path) => path.fmt(f),
            _ => write!(f, "{:?} in memory", self.file_name()),
        }
    }
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        Self::Path(path)
    }
}

impl From<&Path> for Source {
    fn from(path: &Path) -> Self {
        Self::Path(path.to_owned())
    }
}

impl From<&str> for Source {
    fn from(path: &str) -> Self {
        Self::Path(path.into())
    }
}

/// Only the game's own files may be linked from outside their folder, or be past counting.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Trust {
    Game,
    Mod,
}

pub(crate) struct File {
    /// The normalized path, by which it is found.
    pub key: Box<str>,
    /// The path as its author spelled it, where that differs.
    spelling: Option<Box<str>>,
    place: Place,
}

#[derive(Clone)]
enum Place {
    /// In the folder, under its own path.
    Folder,
    /// Behind a link, or under a name that isn't Unicode.
    Elsewhere(Box<Path>),
    ZipEntry(usize),
    Memory(Arc<[u8]>),
}

impl File {
    fn new(path: &str, place: Place) -> Self {
        let key = normalize(path);
        Self { spelling: (key != path).then(|| path.into()), key: key.into(), place }
    }

    pub fn path(&self) -> &str {
        self.spelling.as_deref().unwrap_or(&self.key)
    }
}

/// A layer's files. Nothing that isn't listed here can be read through it.
pub(crate) struct Files {
    /// Sorted by key, each key once.
    files: Vec<File>,
    /// The folder or zip on disk, with links resolved. Empty for memory.
    root: PathBuf,
    archive: Option<archive::Archive>,
}

impl Files {
    /// Lists `source`. What is passed over goes to `problems`.
    pub fn open(
        source: &Source,
        trust: Trust,
        limits: &Limits,
        problems: &mut Vec<Problem>,
    ) -> Result<Self, Box<Problem>> {
        let mut listing = Listing { files: Vec::new(), seen: 0, trust, limits, problems };
        let mut root = PathBuf::new();
        let mut archive = None;
        match source {
            Source::Path(path) => {
                root = path.canonicalize().map_err(unreadable)?;
                if root.is_dir() {
                    folder::list(&root, &mut listing)?;
                } else {
                    archive = Some(archive::Archive::list(archive::Bytes::on_disk(&root), &mut listing)?);
                }
            }
            Source::Zip { bytes, .. } => {
                archive = Some(archive::Archive::list(archive::Bytes::in_memory(bytes), &mut listing)?);
            }
            Source::Files { files, .. } => {
                for (path, bytes) in files {
                    listing.count()?;
                    if let Some(path) = listing.confine(path) {
                        listing.files.push(File::new(&path, Place::Memory(bytes.clone())));
                    }
                }
            }
        }
        Ok(Self { files: listing.finish(), root, archive })
    }

    pub fn all(&self) -> &[File] {
        &self.files
    }

    pub fn is_zip(&self) -> bool {
        self.archive.is_some()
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
        for file in &mut files {
            let place = match &file.place {
                Place::Folder => Place::Elsewhere(self.root.join(file.path()).into()),
                other => other.clone(),
            };
            *file = File::new(file.path().split_once(['/', '\\']).map_or("", |(_, rest)| rest), place);
        }
        self.files = files;
    }

    /// The file on disk whose change would change `file`.
    pub fn disk_path(&self, file: &File) -> Option<PathBuf> {
        match &file.place {
            Place::Folder => Some(self.root.join(file.path())),
            Place::Elsewhere(path) => Some(path.to_path_buf()),
            Place::ZipEntry(_) | Place::Memory(_) => {
                Some(self.root.clone()).filter(|root| !root.as_os_str().is_empty())
            }
        }
    }

    /// Replaces `buffer` with the file's content, if that is at most `limit` bytes.
    pub fn read_into(&self, file: &File, limit: u64, buffer: &mut Vec<u8>) -> io::Result<()> {
        buffer.clear();
        match (&file.place, &self.archive) {
            (Place::Memory(bytes), _) => {
                check_size(bytes.len() as u64, limit)?;
                buffer.extend_from_slice(bytes);
                Ok(())
            }
            (Place::ZipEntry(index), Some(archive)) => archive.read_into(*index, limit, buffer),
            _ => folder::read_into(&self.disk_path(file).unwrap_or_default(), limit, buffer),
        }
    }

    pub fn read(&self, file: &File, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read_into(file, limit, &mut bytes)?;
        Ok(bytes)
    }

    /// Up to `most` of the file's first bytes, at the start of `buffer`.
    pub fn read_start<'b>(&self, file: &File, most: usize, buffer: &'b mut Vec<u8>) -> io::Result<&'b [u8]> {
        buffer.resize(most, 0);
        let length = match (&file.place, &self.archive) {
            (Place::Memory(bytes), _) => (&bytes[..]).read(buffer),
            (Place::ZipEntry(index), Some(archive)) => archive.read_start(*index, buffer),
            _ => folder::open(&self.disk_path(file).unwrap_or_default())?.read(buffer),
        }?;
        Ok(&buffer[..length])
    }
}

/// Reads a file that belongs to no layer, through any links, if it is at most `limit` bytes.
pub(crate) fn read_path(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    folder::read_into(&path.canonicalize()?, limit, &mut bytes)?;
    Ok(bytes)
}

/// The problem behind a failed read: a limit, or else `code`.
pub(crate) fn read_problem(error: &io::Error, code: ProblemCode) -> Problem {
    match error.kind() {
        io::ErrorKind::FileTooLarge => Problem::new(ProblemCode::LimitExceeded, error.to_string()),
        _ => Problem::new(code, format!("can't read the file: {error}"))
            .with_hint("check its permissions, or download or copy it again"),
    }
}

fn check_size(bytes: u64, limit: u64) -> io::Result<()> {
    if bytes <= limit {
        return Ok(());
    }
    let message = format!("the file holds {}, past the limit of {}", show_bytes(bytes), show_bytes(limit));
    Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
}

fn unreadable(error: impl std::fmt::Display) -> Box<Problem> {
    Problem::new(ProblemCode::ModUnreadable, format!("can't open it: {error}")).into()
}

/// Whether a file or folder is an operating system's or a tool's, and so passed over in silence.
pub(crate) fn is_litter(name: &str) -> bool {
    name.starts_with('.')
        || ["__MACOSX", "Thumbs.db", "desktop.ini"].iter().any(|litter| name.eq_ignore_ascii_case(litter))
}

/// A listing in the making, which holds every kind of source to the same rules.
struct Listing<'a> {
    files: Vec<File>,
    seen: usize,
    trust: Trust,
    limits: &'a Limits,
    problems: &'a mut Vec<Problem>,
}

impl Listing<'_> {
    fn count(&mut self) -> Result<(), Box<Problem>> {
        self.seen += 1;
        if self.seen <= self.limits.entries || self.trust == Trust::Game {
            return Ok(());
        }
        let message = format!("it holds more than the limit of {} files and folders", self.limits.entries);
        Err(Problem::new(ProblemCode::LimitExceeded, message).into())
    }

    fn refuse(&mut self, path: &str, why: &str) {
        self.problems.push(Problem::new(ProblemCode::PathUnsafe, format!("{why}, so it is not read")).in_file(path));
    }

    fn refuse_depth(&mut self, path: &str) {
        let message = format!("folders are nested past the limit of {}", self.limits.depth);
        self.problems.push(Problem::new(ProblemCode::LimitExceeded, message).in_file(path));
    }

    /// The plain spelling of a path that an archive claims, if it is one to list.
    fn confine(&mut self, claimed: &str) -> Option<String> {
        let path = claimed.replace('\\', "/");
        let has_drive = matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
        let climbs = path.split('/').any(|part| part == "..");
        let Some(path) = resolve_relative("", &path).filter(|_| !has_drive && !climbs) else {
            self.refuse(claimed, "the path is absolute or holds `..`");
            return None;
        };
        if path.is_empty() || path.split('/').any(is_litter) {
            return None;
        }
        if path.matches('/').count() > self.limits.depth {
            self.refuse_depth(&path);
            return None;
        }
        Some(path)
    }

    fn finish(mut self) -> Vec<File> {
        // Of paths with one key, the later comes first, and stays.
        self.files.sort_by(|a, b| a.key.cmp(&b.key).then_with(|| b.path().cmp(a.path())));
        self.files.dedup_by(|lost, kept| {
            let same = lost.key == kept.key;
            if same {
                let message = format!("`{}` has the same name but for its spelling, and is used instead", kept.path());
                self.problems.push(Problem::new(ProblemCode::NameCase, message).in_file(lost.path()));
            }
            same
        });
        self.files.shrink_to_fit();
        self.files
    }
}
