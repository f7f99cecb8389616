//! A new file, on its way to the disk.

use std::io;
use std::path::PathBuf;

use super::cache_file::{CHUNK_RECORD, RecordList};
use super::chunk::Chunk;
use super::spool::Spool;
use super::{Cache, EXTENSION};
use crate::common::digest::Digest;

/// What a build has to add to the cache. Write it once the atlas is in use, on any thread.
#[must_use]
pub struct CacheWrite {
    pub(super) cache: Cache,
    /// Tells it from what another game writes at the same time.
    pub(super) name: Digest,
    pub(super) sequence: u64,
    /// With the chunks that the build has written already.
    pub(super) spool: Option<io::Result<Spool>>,
    pub(super) notes: RecordList,
    pub(super) chunks: Vec<(Digest, Chunk)>,
    /// The files that hold the rest of the build.
    pub(super) needed: Vec<PathBuf>,
}

impl CacheWrite {
    /// Writes the file, unless it alone is past the cache's size. A failure costs only the next
    /// load's speed.
    pub fn write(self) -> io::Result<()> {
        let Self { cache, name, sequence, spool, notes, chunks, needed } = self;
        let spool = spool.transpose()?;
        let unwritten: usize = chunks.iter().map(|(_, chunk)| CHUNK_RECORD + chunk.length()).sum();
        let bytes = spool.as_ref().map_or(0, |spool| spool.index.file_bytes()) + notes.file_bytes() + unwritten as u64;
        if bytes > cache.max_bytes {
            return Ok(());
        }
        cache.make_room(bytes, &needed);
        let mut spool = spool.map_or_else(|| Spool::new(&cache), Ok)?;
        for some in chunks.chunks(64) {
            let copies = some.iter().map(|(_, chunk)| chunk.to_copy()).collect::<io::Result<Vec<_>>>()?;
            spool.append(&Vec::from_iter(
                some.iter().zip(&copies).map(|((key, _), (bytes, hash))| (*key, &**bytes, *hash)),
            ))?;
        }
        spool.index.add_notes(&notes);
        spool.finish(sequence, &cache.directory.join(format!("{sequence}-{name:032x}.{EXTENSION}")))
    }
}

impl std::fmt::Debug for CacheWrite {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CacheWrite").field("cache", &self.cache).finish_non_exhaustive()
    }
}
