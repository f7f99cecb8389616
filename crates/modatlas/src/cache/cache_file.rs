//! One file of the cache: a header, the chunks, and an index that also holds the notes.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::common::digest::Digest;
use crate::platform::{clock, codec, disk};

/// Another version of this crate may make other pixels of the same files.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("MODATLAS_SOURCE_HASH"));
pub(super) const HEADER_BYTES: usize = 40;
/// A record starts with its key and its length. A note follows, or a chunk's start and hash.
const RECORD_HEAD: usize = 20;
pub(super) const CHUNK_RECORD: usize = RECORD_HEAD + 16;
/// Set in a record's length if it is a chunk's.
const CHUNK: u32 = 1 << 31;
const STRETCH: u64 = 2 << 20;
const STRETCHES_AHEAD: usize = 6;

pub(crate) struct CacheFile {
    pub(super) path: PathBuf,
    pub(super) bytes: u64,
    /// Higher than that of each file that its writer saw. Of two records with one key, the higher one's counts.
    pub(super) sequence: u64,
    index: Vec<u8>,
    /// Whether this build has asked for each record, by where that starts.
    is_used: Vec<AtomicBool>,
    /// Opened only for chunks, since a process may have few files open.
    file: OnceLock<Option<File>>,
    /// For each stretch of the file, whether the system has been asked to read it.
    is_announced: Vec<AtomicBool>,
    is_damaged: AtomicBool,
}

/// Where a record starts in its index.
#[derive(Clone, Copy)]
pub(super) struct RecordId(u32);

pub(super) enum Record<'a> {
    Note(&'a [u8]),
    Chunk(ChunkPlace),
}

/// Where a chunk is, counted from the first.
#[derive(Clone, Copy)]
pub(crate) struct ChunkPlace {
    pub(super) start: u64,
    pub(super) length: u32,
    pub(super) hash: u64,
}

impl CacheFile {
    /// `None` if it is damaged, or of another version.
    pub(super) fn open(path: PathBuf) -> Option<Self> {
        // A pipe would never open.
        let bytes = path.metadata().ok().filter(|file| file.is_file())?.len();
        let (mut file, mut header) = (File::open(&path).ok()?, [[0; 8]; HEADER_BYTES / 8]);
        file.read_exact(header.as_flattened_mut()).ok()?;
        let [version, sequence, whole, length, hash] = header.map(u64::from_le_bytes);
        if version != xxh3_64(VERSION.as_bytes()) || whole != bytes || length > bytes.min(u32::MAX.into()) {
            return None;
        }
        let mut index = vec![0; length as usize];
        disk::read_at(&file, bytes - length, &mut index)
            .ok()
            .filter(|()| hash == xxh3_64_with_seed(&index, sequence))?;
        let flags = |count| (0..count).map(|_| false.into()).collect();
        let (is_used, is_announced) = (flags(length.div_ceil(RECORD_HEAD as u64)), flags(bytes.div_ceil(STRETCH)));
        Some(Self {
            path,
            bytes,
            sequence,
            index,
            is_used,
            file: OnceLock::new(),
            is_announced,
            is_damaged: false.into(),
        })
    }

    /// About how many records it has.
    pub(super) fn size_hint(&self) -> usize {
        self.index.len() / CHUNK_RECORD
    }

    pub(super) fn records(&self) -> impl Iterator<Item = (RecordId, Digest, Record<'_>)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let id = RecordId(next as u32);
            let (key, record) = self.record(id)?;
            next += if let Record::Note(note) = record { RECORD_HEAD + note.len() } else { CHUNK_RECORD };
            Some((id, key, record))
        })
    }

    pub(super) fn record(&self, id: RecordId) -> Option<(Digest, Record<'_>)> {
        let (key, rest) = self.index.get(id.0 as usize..)?.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (key, length) = (Digest::from_le_bytes(*key), u32::from_le_bytes(*length));
        if length & CHUNK == 0 {
            return Some((key, Record::Note(rest.get(..length as usize)?)));
        }
        let [start, hash] = rest.as_chunks().0.first_chunk()?.map(u64::from_le_bytes);
        Some((key, Record::Chunk(ChunkPlace { start, length: length ^ CHUNK, hash })))
    }

    pub(super) fn is_used(&self, id: RecordId) -> &AtomicBool {
        &self.is_used[id.0 as usize / RECORD_HEAD]
    }

    pub(super) fn is_in_use(&self) -> bool {
        self.is_used.iter().any(|is_used| is_used.load(Relaxed))
    }

    /// Whether a chunk has turned out not to be as it was written.
    pub(super) fn is_damaged(&self) -> bool {
        self.is_damaged.load(Relaxed)
    }

    /// Fills `bytes` with a chunk, which may not be whole.
    pub(super) fn read(&self, place: ChunkPlace, bytes: &mut [u8]) -> io::Result<()> {
        let file = self.file().ok_or(io::ErrorKind::NotFound)?;
        let start = place.start.saturating_add(HEADER_BYTES as u64);
        // Chunks are read only roughly in order, and the system would take that for no order at all.
        for (stretch, is_announced) in
            self.is_announced.iter().enumerate().skip((start / STRETCH) as usize).take(STRETCHES_AHEAD)
        {
            if !is_announced.load(Relaxed) && !is_announced.swap(true, Relaxed) {
                disk::read_ahead(file, stretch as u64 * STRETCH, STRETCH);
            }
        }
        disk::read_at(file, start, bytes)
    }

    /// Fills `bytes` with a chunk, and returns whether that is whole.
    pub(super) fn read_checked(&self, place: ChunkPlace, bytes: &mut [u8]) -> bool {
        let is_whole = self.read(place, bytes).is_ok() && checksum(bytes) == place.hash;
        if !is_whole {
            self.is_damaged.store(true, Relaxed);
        }
        is_whole
    }

    /// Once open, it can be read even if it is deleted.
    pub(super) fn file(&self) -> Option<&File> {
        self.file.get_or_init(|| File::open(&self.path).ok()).as_ref()
    }

    /// Marks it as used, for eviction. A read-only cache works without.
    pub(super) fn touch(&self) {
        _ = File::options().append(true).open(&self.path).and_then(|file| file.set_modified(clock::now()));
    }
}

/// It guards only against damage, and is faster than our hash on a processor that has instructions for it.
pub(super) fn checksum(chunk: &[u8]) -> u64 {
    codec::crc32(chunk).into()
}

/// An index in the making.
#[derive(Default)]
pub(super) struct RecordList {
    bytes: Vec<u8>,
    chunk_bytes: u64,
}

impl RecordList {
    pub fn add_note(&mut self, key: Digest, note: &[u8]) {
        self.add(key, note.len() as u32, note);
    }

    pub fn add_chunk(&mut self, key: Digest, length: usize, hash: u64) {
        self.add(key, length as u32 | CHUNK, [self.chunk_bytes, hash].map(u64::to_le_bytes).as_flattened());
        self.chunk_bytes += length as u64;
    }

    /// Of a list that has no chunks.
    pub fn add_notes(&mut self, notes: &Self) {
        self.bytes.extend_from_slice(&notes.bytes);
    }

    fn add(&mut self, key: Digest, length: u32, rest: &[u8]) {
        for part in [&key.to_le_bytes()[..], &length.to_le_bytes(), rest] {
            self.bytes.extend_from_slice(part);
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn file_bytes(&self) -> u64 {
        (HEADER_BYTES + self.bytes.len()) as u64 + self.chunk_bytes
    }

    pub fn header(&self, sequence: u64) -> Vec<u8> {
        let (length, hash) = (self.bytes.len() as u64, xxh3_64_with_seed(&self.bytes, sequence));
        [xxh3_64(VERSION.as_bytes()), sequence, self.file_bytes(), length, hash].map(u64::to_le_bytes).concat()
    }
}
