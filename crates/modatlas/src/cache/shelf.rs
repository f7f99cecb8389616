//! The cache as one build sees it: records by key. A note is a small value, and a chunk is pixels.

use std::cmp::Reverse;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cache_file::{CHUNK_RECORD, CacheFile, Record, RecordId, RecordList};
use super::chunk::Chunk;
use super::write::CacheWrite;
use super::{Cache, EXTENSION};
use crate::common::digest::Digest;
use crate::platform::memory::SharedBytes;
use crate::platform::workers::lock;

/// Whatever is asked for counts as used, and so is kept.
pub(crate) struct Shelf {
    cache: Cache,
    opened: OnceLock<Opened>,
    new_notes: Mutex<RecordList>,
    is_spoilt: AtomicBool,
}

struct Opened {
    cache_files: Vec<Arc<CacheFile>>,
    /// By half of the key, so that it stays in the processor's cache.
    records: HashMap<u64, (u32, RecordId)>,
}

impl Shelf {
    pub fn new(cache: Cache) -> Self {
        Self { cache, opened: OnceLock::new(), new_notes: Mutex::default(), is_spoilt: false.into() }
    }

    /// Reads the indexes now, and not when they are first needed.
    pub fn open(&self) {
        self.opened();
    }

    fn opened(&self) -> &Opened {
        self.opened.get_or_init(|| {
            let mut cache_files: Vec<_> =
                self.cache.files(EXTENSION).filter_map(CacheFile::open).map(Arc::new).collect();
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
        let (_, Record::Note(note)) = self.find(key)? else { return None };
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
            lock(&self.new_notes).add_note(key, &note);
        }
    }

    /// Keeps this build from writing.
    pub fn spoil(&self) {
        self.is_spoilt.store(true, Relaxed);
    }

    /// Ends a build that has made these chunks. `None` if the cache has all of it already.
    pub fn finish(&self, name: Digest, mut new_chunks: Vec<(Digest, SharedBytes)>) -> Option<CacheWrite> {
        let cache_files = &self.opened().cache_files;
        let mut is_needed: Vec<_> =
            cache_files.iter().map(|cache_file| cache_file.is_in_use() && !cache_file.is_damaged()).collect();
        let (mut notes, mut seen) = (std::mem::take(&mut *lock(&self.new_notes)), HashSet::default());
        new_chunks.retain(|(key, _)| seen.insert(*key));
        let has_news = !(notes.bytes().is_empty() && new_chunks.is_empty() || self.is_spoilt.load(Relaxed));
        if has_news {
            let chunk_bytes: usize = new_chunks.iter().map(|(_, shared)| CHUNK_RECORD + shared.bytes().len()).sum();
            self.retire_some(&mut is_needed, notes.file_bytes() + chunk_bytes as u64);
        }
        let (needed, others): (Vec<_>, Vec<_>) =
            cache_files.iter().zip(is_needed).partition(|(_, is_needed)| *is_needed);
        needed.iter().for_each(|(cache_file, _)| cache_file.touch());
        if !has_news {
            return None;
        }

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
            cache: self.cache.clone(),
            name,
            sequence: cache_files.last().map_or(0, |newest| newest.sequence.saturating_add(1)),
            notes,
            chunks,
            needed: needed.iter().map(|(cache_file, _)| cache_file.path.clone()).collect(),
        })
    }

    /// Chooses files whose used records the new one takes over, so that a build never needs more files or bytes
    /// than the cache may keep.
    fn retire_some(&self, is_needed: &mut [bool], new_bytes: u64) {
        const MOST_NEEDED: usize = 24;
        let cache_files = &self.opened().cache_files;
        let mut needed: Vec<_> = (0..cache_files.len()).filter(|&cache_file| is_needed[cache_file]).collect();
        needed.sort_by_key(|&cache_file| Reverse(cache_files[cache_file].bytes));
        let bytes = new_bytes + needed.iter().map(|&cache_file| cache_files[cache_file].bytes).sum::<u64>();
        let staying = match needed.len() {
            _ if bytes > self.cache.max_bytes => 0,
            MOST_NEEDED.. => MOST_NEEDED / 3,
            all => all,
        };
        needed[staying..].iter().for_each(|&cache_file| is_needed[cache_file] = false);
    }
}
