//! Whether two copies that go by one name are one mod.
//!
//! They are if both state the id, or if they hold the very same files. Otherwise the name must be a telling one, the
//! versions must differ, and nothing may speak against it. A copy in a mods folder is never deleted, so it needs no
//! version of its own.

use foldhash::HashSet;
use semver::Version;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::found::Found;
use crate::common::name::normalize;
use crate::common::path::file_name;
use crate::format::manifest::MANIFEST_FILE;
use crate::format::manifest::file_name::Naming;
use crate::platform::stamp::Stamper;
use crate::stack::files::Files;

/// What browsers, sites and archivers call a file whatever it holds.
const ANYONES_NAMES: [&str; 18] = [
    "archive",
    "assets",
    "attachment",
    "compressed",
    "download",
    "downloads",
    "drive-download",
    "file",
    "files",
    "images",
    "latest",
    "main",
    "master",
    "mod",
    "mods",
    "new folder",
    "release",
    "untitled",
];

/// What there is to know a copy by.
pub(super) struct Likeness {
    states_id: bool,
    /// Whether the game has handed it over singly, and so wants it in place of any installed mod of its id.
    is_single: bool,
    /// Whether it is a zip of an installer's that works, which a wrong match could cost.
    is_at_stake: bool,
    has_anyones_name: bool,
    site_number: Option<String>,
    /// The manifest's `name`, less a version.
    title: Option<String>,
    authors: Vec<String>,
    /// From its manifest or its file's name. A date is none.
    version: Option<Version>,
    /// The letters of its file's name.
    words: String,
    /// The version or date in its file's name.
    release: Option<Version>,
    /// Whether that is a version with a dot, which no mere count is.
    is_numbered_as_release: bool,
    /// Hashes of the paths of all but its paperwork, sorted. `None` if it can't be opened.
    paths: Option<Vec<u64>>,
    /// Of a zip, a hash of its files' checksums.
    content: Option<u128>,
}

impl Likeness {
    pub fn of(copy: &Found) -> Self {
        let (manifest, files) = (&copy.manifest, copy.files.as_deref());
        let naming = Naming::of(&copy.info.source.file_name());
        let words: String = naming.whole.chars().filter(|c| c.is_alphabetic()).collect();
        let in_file_name = naming.has_version().then(|| naming.version.clone());
        Self {
            states_id: manifest.id.is_some(),
            is_single: copy.directory.is_none(),
            is_at_stake: copy.info.is_installed() && copy.is_loaded(),
            has_anyones_name: manifest.id.is_none() && is_anyones_name(&naming.id),
            is_numbered_as_release: naming.has_dotted_version(),
            site_number: naming.site_number,
            title: manifest.name.as_deref().map(|name| Naming::of(name).id),
            authors: manifest.authors.iter().map(|author| normalize(author).into_owned()).collect(),
            version: manifest.version().or(in_file_name),
            words,
            release: (naming.version != Version::new(0, 0, 0)).then_some(naming.version),
            paths: files.map(paths_of),
            content: files.and_then(content_of),
        }
    }

    /// Whether an installer may put this in place of `old`.
    pub fn replaces(&self, old: &Self) -> bool {
        let is_other_version =
            if old.is_at_stake { differ(&self.version, &old.version) } else { self.version.is_some() };
        let is_release = is_other_version || self.states_id || old.states_id;
        self.is_known_as(old)
            || is_release && self.shares_telling_name(old) && !self.contradicts(old) && self.shares_paths(old)
    }

    /// Whether only one of the two is to load from a mods folder, as of a zip and the folder that it was unpacked to.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        let is_bare = |copy: &Self| copy.paths.as_ref().is_none_or(Vec::is_empty);
        let has_like_files = is_bare(self) || is_bare(other) || self.shares_most_paths(other);
        let is_alike = self.is_other_release(other) || has_like_files && !self.contradicts(other);
        self.replaces(other) || self.shares_telling_name(other) && is_alike
    }

    fn is_known_as(&self, other: &Self) -> bool {
        let has_same_files = agree(&self.content, &other.content) && !differ(&self.site_number, &other.site_number);
        self.states_id && other.states_id || self.is_single != other.is_single || has_same_files
    }

    /// A site's number is a part of the name.
    fn shares_telling_name(&self, other: &Self) -> bool {
        let is_telling = !self.has_anyones_name && !other.has_anyones_name;
        agree(&self.site_number, &other.site_number) || is_telling && !differ(&self.site_number, &other.site_number)
    }

    fn contradicts(&self, other: &Self) -> bool {
        let both_name_authors = !self.authors.is_empty() && !other.authors.is_empty();
        let others: HashSet<_> = other.authors.iter().collect();
        let shares_author = self.authors.iter().any(|author| others.contains(author));
        differ(&self.title, &other.title) || both_name_authors && !shares_author
    }

    fn is_other_release(&self, other: &Self) -> bool {
        self.words == other.words && differ(&self.release, &other.release)
    }

    /// One path will do, unless the files' names differ in more than numbers, as `w 1.0 units` and `w 1.1 terrain` do.
    /// `w-1.0` and `w-1.1` need none.
    fn shares_paths(&self, other: &Self) -> bool {
        let (Some(paths), Some(others)) = (&self.paths, &other.paths) else { return true };
        let are_releases = self.is_numbered_as_release && other.is_numbered_as_release && !paths.is_empty();
        let shares_one = self.words == other.words && (are_releases || count_shared(paths, others) > 0);
        paths == others || shares_one || self.shares_most_paths(other)
    }

    /// More than half of the smaller one's, since an update may add any number.
    pub fn shares_most_paths(&self, other: &Self) -> bool {
        let (Some(one), Some(other)) = (&self.paths, &other.paths) else { return false };
        2 * count_shared(one, other) > one.len().min(other.len())
    }
}

pub(super) fn is_anyones_name(id: &str) -> bool {
    ANYONES_NAMES.contains(&id)
}

fn count_shared(one: &[u64], other: &[u64]) -> usize {
    let (smaller, larger) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    smaller.iter().filter(|path| larger.binary_search(path).is_ok()).count()
}

fn agree<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
    one.is_some() && one == other
}

fn differ<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
    one.is_some() && other.is_some() && one != other
}

/// Whether the file at a normalized path is one that any mod may have.
pub(crate) fn is_paperwork(path: &str) -> bool {
    let is_text = ["readme", "licen", "changelog", "credits"].iter().any(|start| file_name(path).starts_with(start));
    is_text || [MANIFEST_FILE, "icon.png", "preview.png"].contains(&path)
}

fn paths_of(files: &Files) -> Vec<u64> {
    let own = files.all().iter().filter(|file| !is_paperwork(&file.key));
    let mut paths: Vec<_> = own.map(|file| xxh3_64(file.key.as_bytes())).collect();
    paths.sort_unstable();
    paths
}

fn content_of(files: &Files) -> Option<u128> {
    if !files.is_zip() {
        return None;
    }
    let mut hash = Xxh3::new();
    for file in files.all() {
        let stamp = files.stamp(file, &mut Stamper::default())?;
        let [checksum, ..] = stamp.marks;
        hash.update(bytemuck::bytes_of(&[xxh3_64(file.key.as_bytes()), stamp.length, checksum]));
    }
    Some(hash.digest128())
}
