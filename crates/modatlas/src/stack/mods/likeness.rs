//! Whether two copies that go by one name are one mod.
//!
//! An installer deletes what it replaces, so it must be sure. Among copies that lie in a mods folder nothing is deleted,
//! and there it is enough that most of their files have the same paths.

use semver::Version;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::common::path::file_name;
use crate::format::manifest::file_name::Naming;
use crate::format::manifest::{MANIFEST_FILE, Manifest};
use crate::platform::stamp::Stamper;
use crate::stack::files::Files;

/// What browsers, sites and archivers call a file whatever it holds.
const ANYONES_NAMES: [&str; 12] = [
    "archive",
    "attachment",
    "download",
    "downloads",
    "file",
    "files",
    "latest",
    "main",
    "master",
    "mod",
    "release",
    "untitled",
];

/// What there is to know a copy by.
pub(super) struct Likeness {
    states_id: bool,
    /// Whether the game has handed it over singly, and so wants it in place of any installed mod of its id.
    is_single: bool,
    has_anyones_name: bool,
    site_number: Option<String>,
    /// The manifest's `name`, less a version.
    title: Option<String>,
    /// The file's name without its numbers, and the version that those give.
    release: Option<(String, Version)>,
    /// Hashes of the paths of all but its paperwork, sorted.
    paths: Vec<u64>,
    /// Whether it can't be opened, or is only a manifest, so that it has no files to disagree with.
    is_hollow: bool,
    /// Of a zip, a hash of its files' checksums.
    content: Option<u128>,
}

impl Likeness {
    pub fn new(name: &str, manifest: &Manifest, files: Option<&Files>, is_single: bool) -> Self {
        let naming = Naming::of(name);
        let words: String = naming.whole.chars().filter(|c| c.is_alphabetic()).collect();
        let has_version = naming.version != Version::new(0, 0, 0);
        let paths = files.map(paths_of).unwrap_or_default();
        Self {
            states_id: manifest.id.is_some(),
            is_single,
            has_anyones_name: manifest.id.is_none() && ANYONES_NAMES.contains(&naming.id.as_str()),
            site_number: naming.site_number,
            title: manifest.name.as_deref().map(|name| Naming::of(name).id),
            release: has_version.then_some((words, naming.version)),
            is_hollow: paths.is_empty() && files.is_none_or(|files| files.get(MANIFEST_FILE).is_some()),
            paths,
            content: files.and_then(content_of),
        }
    }

    /// Their authors say so, by an id, a title or a version in the file's name, or they hold the very same files.
    pub fn is_surely_same_mod(&self, other: &Self) -> bool {
        if self.states_id && other.states_id || self.is_single != other.is_single {
            return true;
        }
        if differ(&self.site_number, &other.site_number) {
            return false;
        }
        let is_named_so = [self, other].iter().any(|copy| copy.states_id || copy.release.is_some())
            || agree(&self.title, &other.title)
            || agree(&self.site_number, &other.site_number);
        agree(&self.content, &other.content)
            || self.is_other_release(other)
            || is_named_so && self.has_like_files(other)
    }

    /// As a zip and the folder that it was unpacked to are.
    pub fn is_likely_same_mod(&self, other: &Self) -> bool {
        let is_name_telling = !self.has_anyones_name && !other.has_anyones_name;
        let is_likely = is_name_telling && !differ(&self.site_number, &other.site_number) && self.has_like_files(other);
        is_likely || self.is_surely_same_mod(other)
    }

    fn has_like_files(&self, other: &Self) -> bool {
        !differ(&self.title, &other.title) && (self.is_hollow || other.is_hollow || self.shares_most_paths(other))
    }

    fn is_other_release(&self, other: &Self) -> bool {
        let (Some((words, version)), Some((other_words, other_version))) = (&self.release, &other.release) else {
            return false;
        };
        words == other_words && version != other_version
    }

    /// More than half of the smaller one's, since an update may add any number.
    pub fn shares_most_paths(&self, other: &Self) -> bool {
        let (one, other) = (&self.paths, &other.paths);
        let (smaller, larger) = if one.len() <= other.len() { (one, other) } else { (other, one) };
        let shared = smaller.iter().filter(|path| larger.binary_search(path).is_ok()).count();
        2 * shared > smaller.len()
    }
}

fn agree<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
    one.is_some() && one == other
}

fn differ(one: &Option<String>, other: &Option<String>) -> bool {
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
