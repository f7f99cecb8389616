//! The cache as one build sees it: records by key. A note is a small value, and a chunk is pixels.

use std::cmp::Reverse;
use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cache_file::{CHUNK_RECORD, CacheFile, Record, RecordId, RecordList, checksum};
use super::chunk::Chunk;
use super::notes::Notes;
use super::spool::Spool;
use super::write::CacheWrite;
use super::{Cache, EXTENSION};
use crate::common::digest::Digest;
use crate::platform::memory::SharedBytes;
use crate::platform::workers::lock;

/// Whatever is asked for counts as used, and so is kept.
pub(crate) struct Shelf {
    /// Without one, it has only notes.
    cache: Option<Cache>,
    opened: OnceLock<Opened>,
    /// What the running game remembers beside the disk.
    earlier_notes: Arc<Notes>,
    new_notes: Mutex<Notes>,
    /// The keys of the chunks that have gone to the spool.
    spooled: Mutex<HashSet<Digest>>,
    spool: Mutex<Option<io::Result<Spool>>>,
    is_spoilt: AtomicBool,
    is_writable: AtomicBool,
}

struct Opened {
    cache_files: Vec<Arc<CacheFile>>,
    /// By half of the key, so that it stays in the processor's cache.
    records: HashMap<u64, (u32, RecordId)>,
}

impl Shelf {
    pub fn new(cache: Option<Cache>, earlier_notes: Arc<Notes>) -> Self {
        Self {
            cache,
            opened: OnceLock::new(),
            earlier_notes,
            new_notes: Mutex::default(),
            spooled: Mutex::default(),
            spool: Mutex::default(),
            is_spoilt: false.into(),
            is_writable: true.into(),
        }
    }

    pub fn is_on_disk(&self) -> bool {
        self.cache.is_some()
    }

    /// Whether nothing can be found on it, as at a first start.
    pub fn is_empty(&self) -> bool {
        self.opened().records.is_empty() && self.earlier_notes.iter().next().is_none()
    }

    /// Reads the indexes now, and not when they are first needed.
    pub fn open(&self) {
        self.opened();
    }

    fn opened(&self) -> &Opened {
        self.opened.get_or_init(|| {
            let paths = self.cache.iter().flat_map(|cache| cache.files(EXTENSION));
            let mut cache_files: Vec<_> = paths.filter_map(CacheFile::open).map(Arc::new).collect();
            cache_files.sort_by_key(|cache_file| cache_file.sequence);
            let mut records = HashMap::default();
            records.reserve(cache_files.iter().map(|cache_file| cache_file.size_hint()).sum());
            for (number, cache_file) in (0..).zip(&cache_files) {
                records.extend(cache_file.records().map(|(id, key, _)| (key as u64, (number, id))));
            }
            Opened { cache_files, records }
        })
    }

    fn find(&self, key: Digest) -> Option<(&Arc<CacheFile>, Record<'_>)> {
        let Opened { cache_files, records } = self.opened();
        let &(number, id) = records.get(&(key as u64))?;
        let cache_file = &cache_files[number as usize];
        let (_, record) = cache_file.record(id).filter(|(own, _)| *own == key && !cache_file.is_damaged())?;
        cache_file.is_used(id).store(true, Relaxed);
        Some((cache_file, record))
    }

    pub fn has(&self, key: Digest) -> bool {
        self.find(key).is_some()
    }

    pub fn note<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        if let Some((_, Record::Note(note))) = self.find(key) {
            return postcard::from_bytes(note).ok();
        }
        let note = self.earlier_notes.get(key)?;
        lock(&self.new_notes).add(key, note);
        postcard::from_bytes(note).ok()
    }

    pub fn chunk(&self, key: Digest) -> Option<Chunk> {
        let (cache_file, Record::Chunk(place)) = self.find(key)? else { return None };
        Some(Chunk::Cached(cache_file.clone(), place))
    }

    pub fn add_note(&self, key: Digest, value: &impl Serialize) {
        if !self.has(key)
            && let Ok(note) = postcard::to_stdvec(value)
        {
            lock(&self.new_notes).add(key, &note);
        }
    }

    /// Whether a file with chunks of so many bytes would be kept.
    pub fn has_room_for(&self, bytes: u64) -> bool {
        self.cache.as_ref().is_some_and(|cache| bytes <= cache.max_bytes)
    }

    /// Writes new chunks now, so that their memory can go. They count once the build's [`CacheWrite`] is written.
    pub fn spool(&self, mut chunks: Vec<(Digest, &[u8])>) {
        let Some(cache) = self.cache.as_ref().filter(|_| self.is_writable.load(Relaxed)) else { return };
        let mut spooled = lock(&self.spooled);
        chunks.retain(|(key, _)| spooled.insert(*key));
        drop(spooled);
        let summed: Vec<_> = chunks.into_iter().map(|(key, bytes)| (key, bytes, checksum(bytes))).collect();
        if !summed.is_empty() {
            let spool = &mut *lock(&self.spool);
            let begun = spool.take().unwrap_or_else(|| Spool::new(cache));
            *spool = Some(begun.and_then(|mut spool| spool.append(&summed).map(|()| spool)));
        }
    }

    pub fn keep_from_writing(&self) {
        self.is_writable.store(false, Relaxed);
    }

    /// Says that this build's notes may be wrong.
    pub fn spoil(&self) {
        self.keep_from_writing();
        self.is_spoilt.store(true, Relaxed);
    }

    /// What the next build should remember. Only a build that has looked at every file knows which notes are of no more use.
    pub fn into_notes(self, has_seen_all: bool) -> Arc<Notes> {
        if self.is_spoilt.load(Relaxed) {
            return self.earlier_notes;
        }
        let mut notes = std::mem::take(&mut *lock(&self.new_notes));
        if !has_seen_all {
            self.earlier_notes.iter().for_each(|(key, note)| notes.add(key, note));
        }
        notes.into()
    }

    /// Ends a build that has made these chunks, beside those that it has spooled. `None` if the cache has all of it already.
    pub fn finish(&self, mut new_chunks: Vec<(Digest, SharedBytes)>) -> Option<CacheWrite> {
        let (cache, cache_files) = (self.cache.as_ref()?, &self.opened().cache_files);
        let mut is_needed: Vec<_> =
            cache_files.iter().map(|cache_file| cache_file.is_in_use() && !cache_file.is_damaged()).collect();
        let (mut notes, mut seen) = (RecordList::default(), std::mem::take(&mut *lock(&self.spooled)));
        let spool = lock(&self.spool).take();
        lock(&self.new_notes).iter().for_each(|(key, note)| notes.add_note(key, note));
        new_chunks.retain(|(key, _)| seen.insert(*key));
        let has_news = !(notes.bytes().is_empty() && seen.is_empty()) && self.is_writable.load(Relaxed);
        if has_news {
            let chunk_bytes: usize = new_chunks.iter().map(|(_, shared)| CHUNK_RECORD + shared.bytes().len()).sum();
            let spooled: u64 = spool.iter().flatten().map(|spool| spool.index.file_bytes()).sum();
            let room = cache.max_bytes.checked_sub(spooled + notes.file_bytes() + chunk_bytes as u64);
            self.retire_some(&mut is_needed, room);
        }
        let (needed, others): (Vec<_>, Vec<_>) =
            cache_files.iter().zip(is_needed).partition(|(_, is_needed)| *is_needed);
        needed.iter().for_each(|(cache_file, _)| cache_file.touch());
        if !has_news {
            return None;
        }

        let name = lock(&self.new_notes).iter().map(|(key, _)| key).chain(seen).fold(0, Digest::wrapping_add);
        let mut chunks = Vec::new();
        for (cache_file, _) in others.into_iter().filter(|(cache_file, _)| cache_file.is_in_use()) {
            let has_chunks = !cache_file.is_damaged() && cache_file.file().is_some();
            for (_, key, record) in cache_file.records().filter(|(id, ..)| cache_file.is_used(*id).load(Relaxed)) {
                match record {
                    Record::Note(note) => notes.add_note(key, note),
                    Record::Chunk(place) if has_chunks => chunks.push((key, Chunk::Cached(cache_file.clone(), place))),
                    Record::Chunk(_) => {}
                }
            }
        }
        chunks.extend(new_chunks.into_iter().map(|(key, shared)| (key, Chunk::New(shared))));
        Some(CacheWrite {
            cache: cache.clone(),
            name,
            sequence: cache_files.last().map_or(0, |newest| newest.sequence.saturating_add(1)),
            spool,
            notes,
            chunks,
            needed: needed.iter().map(|(cache_file, _)| cache_file.path.clone()).collect(),
        })
    }

    /// Chooses files whose used records the new one takes over, so that a build never needs more files or bytes
    /// than the cache may keep.
    fn retire_some(&self, is_needed: &mut [bool], room: Option<u64>) {
        const MOST_NEEDED: usize = 24;
        let cache_files = &self.opened().cache_files;
        let mut needed: Vec<_> = (0..cache_files.len()).filter(|&cache_file| is_needed[cache_file]).collect();
        needed.sort_by_key(|&cache_file| Reverse(cache_files[cache_file].bytes));
        let bytes = needed.iter().map(|&cache_file| cache_files[cache_file].bytes).sum::<u64>();
        let staying = match needed.len() {
            _ if room.is_none_or(|room| bytes > room) => 0,
            MOST_NEEDED.. => MOST_NEEDED / 3,
            all => all,
        };
        needed[staying..].iter().for_each(|&cache_file| is_needed[cache_file] = false);
    }
}
