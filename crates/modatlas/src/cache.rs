//! Finished atlases on disk, under a hash of everything that went into them.
//!
//! An entry is a header, an index and one compressed chunk for each band. Each part is checked
//! against a hash when read, and anything amiss makes it a miss. An entry is renamed into place,
//! so a reader sees one writer's whole file.

pub(crate) mod chunk;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use self::chunk::Chunk;
use crate::common::digest::Digest;
use crate::platform::clock;

/// Part of every key.
pub(crate) const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("MODATLAS_SOURCE_HASH"));
const EXTENSION: &str = "modatlas";
const UNFINISHED: &str = "modatlas-unfinished";

/// The two halves of an entry's key.
#[derive(Clone, Copy)]
pub(crate) struct Key {
    /// Files, definitions and settings. It names the entry, so it is known before loading.
    pub inputs: Digest,
    /// What the game's code drew.
    pub code: Digest,
}

/// A folder of finished atlases, which is safe to delete at any time.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cache {
    /// Made when it is first written to.
    pub directory: PathBuf,
    /// The entries that were used longest ago go when there is more than this. Default: 1 GiB.
    pub max_bytes: u64,
}

impl Cache {
    /// A cache in `directory`.
    pub fn new(directory: impl Into<PathBuf>) -> Self {
        Self { directory: directory.into(), max_bytes: 1 << 30 }
    }

    fn path(&self, inputs: Digest) -> PathBuf {
        self.directory.join(format!("{inputs:032x}.{EXTENSION}"))
    }

    pub(crate) fn may_hold(&self, inputs: Digest) -> bool {
        self.path(inputs).is_file()
    }

    /// The entry's index, and its file from the first chunk on.
    pub(crate) fn open(&self, key: Key) -> Option<(Vec<u8>, File)> {
        let path = self.path(key.inputs);
        let mut file = File::open(&path).ok()?;
        let mut header = [[0; 16]; 4];
        file.read_exact(header.as_flattened_mut()).ok()?;
        let [inputs, code, index_length, index_hash] = header.map(u128::from_le_bytes);
        if (inputs, code) != (key.inputs, key.code) || index_length > file.metadata().ok()?.len().into() {
            return None;
        }
        let mut index = vec![0; index_length as usize];
        file.read_exact(&mut index).ok().filter(|()| index_hash == xxh3_64(&index).into())?;
        // Marks it as used, for eviction. A read-only cache works without.
        _ = File::options().append(true).open(&path).and_then(|file| file.set_modified(clock::now()));
        Some((index, file))
    }

    /// Deletes the entries used longest ago until `incoming` more bytes fit, and what killed
    /// writers have left. It touches no other file.
    fn make_room(&self, incoming: u64) -> io::Result<()> {
        const ABANDONED_AFTER: Duration = Duration::from_secs(600);
        let mut entries = Vec::new();
        for entry in fs::read_dir(&self.directory)?.flatten() {
            let (path, Ok(metadata)) = (entry.path(), entry.metadata()) else { continue };
            let used = metadata.modified()?;
            match path.extension().and_then(|extension| extension.to_str()) {
                Some(EXTENSION) => entries.push((used, metadata.len(), path)),
                Some(UNFINISHED) if clock::now().duration_since(used).is_ok_and(|age| age > ABANDONED_AFTER) => {
                    _ = fs::remove_file(path)
                }
                _ => {}
            }
        }
        entries.sort();
        let mut total = incoming;
        for (_, bytes, path) in entries.into_iter().rev() {
            total += bytes;
            if total > self.max_bytes {
                // Another game may have been quicker.
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// A cache entry in memory. Write it once the atlas is in use, on any thread.
#[must_use]
pub struct CacheWrite {
    cache: Cache,
    key: Key,
    index: Vec<u8>,
    chunks: Vec<Chunk>,
}

impl CacheWrite {
    pub(crate) fn new(cache: &Cache, key: Key, index: Vec<u8>, chunks: Vec<Chunk>) -> Self {
        Self { cache: cache.clone(), key, index, chunks }
    }

    /// Writes the entry, unless it alone is past the cache's size. A failure costs only the next
    /// load's speed.
    pub fn write(self) -> io::Result<()> {
        let Self { cache, key, index, chunks } = self;
        let header = [key.inputs, key.code, index.len() as u128, xxh3_64(&index).into()].map(u128::to_le_bytes);
        let bytes =
            (size_of_val(&header) + index.len() + chunks.iter().map(|chunk| chunk.bytes.len()).sum::<usize>()) as u64;
        if bytes > cache.max_bytes {
            return Ok(());
        }
        fs::create_dir_all(&cache.directory)?;
        cache.make_room(bytes)?;
        let file = tempfile::Builder::new().suffix(&format!(".{UNFINISHED}")).tempfile_in(&cache.directory)?;
        let mut writer = io::BufWriter::new(file);
        writer.write_all(header.as_flattened())?;
        writer.write_all(&index)?;
        chunks.into_iter().try_for_each(|chunk| writer.write_all(&chunk.bytes))?;
        writer.into_inner()?.persist(cache.path(key.inputs))?;
        Ok(())
    }
}

impl std::fmt::Debug for CacheWrite {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CacheWrite").field("cache", &self.cache).finish_non_exhaustive()
    }
}
