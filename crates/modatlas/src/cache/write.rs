//! A new file, on its way to the disk.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use super::cache_file::RecordList;
use super::chunk::Chunk;
use super::{Cache, EXTENSION, UNFINISHED};
use crate::common::digest::Digest;

/// What a build has to add to the cache. Write it once the atlas is in use, on any thread.
#[must_use]
pub struct CacheWrite {
    pub(super) cache: Cache,
    /// Tells it from what another game writes at the same time.
    pub(super) name: Digest,
    pub(super) sequence: u64,
    pub(super) notes: RecordList,
    pub(super) chunks: Vec<(Digest, Chunk)>,
    /// The files that hold the rest of the build.
    pub(super) needed: Vec<PathBuf>,
}

impl CacheWrite {
    /// Writes the file, unless it alone is past the cache's size. A failure costs only the next
    /// load's speed.
    pub fn write(self) -> io::Result<()> {
        let Self { cache, name, sequence, notes: mut index, chunks, needed } = self;
        for (key, chunk) in &chunks {
            let (length, hash) = chunk.length_and_hash();
            index.add_chunk(*key, length, hash);
        }
        let bytes = index.file_bytes();
        if bytes > cache.max_bytes {
            return Ok(());
        }
        fs::create_dir_all(&cache.directory)?;
        cache.make_room(bytes, &needed);
        let file = tempfile::Builder::new().suffix(&format!(".{UNFINISHED}")).tempfile_in(&cache.directory)?;
        let mut writer = io::BufWriter::with_capacity(1 << 20, file);
        [&index.header(sequence), index.bytes()].into_iter().try_for_each(|part| writer.write_all(part))?;
        chunks.into_iter().try_for_each(|(_, chunk)| chunk.copy_to(&mut writer))?;
        writer.into_inner()?.persist(cache.directory.join(format!("{sequence}-{name:032x}.{EXTENSION}")))?;
        Ok(())
    }
}

impl std::fmt::Debug for CacheWrite {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CacheWrite").field("cache", &self.cache).finish_non_exhaustive()
    }
}
