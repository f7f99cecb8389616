//! The cache as one build sees it: records by key. A note is a small value, and a chunk is pixels.

use std::cmp::Reverse;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::chunk::Chunk;
use super::entry::{CHUNK_RECORD, Entry, Index, Record, RecordId};
use super::write::CacheWrite;
use super::{Cache, EXTENSION};
use crate::common::digest::Digest;
use crate::platform::memory::Piece;
use crate::platform::workers::lock;

/// Whatever is asked for counts as used, and so is kept.
pub(crate) struct Shelf {
    cache: Cache,
    contents: OnceLock<Contents>,
    new_notes: Mutex<Index>,
    is_spoilt: AtomicBool,
}

struct Contents {
    entries: Vec<Arc<Entry>>,
    /// By half of the key, so that it stays in the processor's cache.
    records: HashMap<u64, (u32, RecordId)>,
}

impl Shelf {
    pub fn new(cache: Cache) -> Self {
        Self { cache, contents: OnceLock::new(), new_notes: Mutex::default(), is_spoilt: false.into() }
    }

    /// Reads the indexes now, and not when they are first needed.
    pub fn open(&self) {
        self.contents();
    }

    fn contents(&self) -> &Contents {
        self.contents.get_or_init(|| {
            let mut entries: Vec<_> = self.cache.files(EXTENSION).filter_map(Entry::open).map(Arc::new).collect();
            entries.sort_by_key(|entry| entry.sequence);
            let mut records = HashMap::default();
            records.reserve(entries.iter().map(|entry| entry.size_hint()).sum());
            for (number, entry) in (0..).zip(&entries) {
                records.extend(entry.records().map(|(id, key, _)| (key as u64, (number, id))));
            }
            Contents { entries, records }
        })
    }

    fn find(&self, key: Digest) -> Option<(&Arc<Entry>, Record<'_>)> {
        let Contents { entries, records } = self.contents();
        let &(number, id) = records.get(&(key as u64))?;
        let entry = &entries[number as usize];
        let (_, record) = entry.record(id).filter(|(own, _)| *own == key && !entry.is_damaged())?;
        entry.is_used(id).store(true, Relaxed);
        Some((entry, record))
    }

    pub fn has(&self, key: Digest) -> bool {
        self.find(key).is_some()
    }

    pub fn note<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        let (_, Record::Note(note)) = self.find(key)? else { return None };
        postcard::from_bytes(note).ok()
    }

    pub fn chunk(&self, key: Digest) -> Option<Chunk> {
        let (entry, Record::Chunk(place)) = self.find(key)? else { return None };
        Some(Chunk::Cached(entry.clone(), place))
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
    pub fn finish(&self, name: Digest, mut new_chunks: Vec<(Digest, Piece)>) -> Option<CacheWrite> {
        let entries = &self.contents().entries;
        let mut is_needed: Vec<_> = entries.iter().map(|entry| entry.is_in_use() && !entry.is_damaged()).collect();
        let (mut notes, mut seen) = (std::mem::take(&mut *lock(&self.new_notes)), HashSet::default());
        new_chunks.retain(|(key, _)| seen.insert(*key));
        let has_news = !(notes.bytes().is_empty() && new_chunks.is_empty() || self.is_spoilt.load(Relaxed));
        if has_news {
            let chunk_bytes: usize = new_chunks.iter().map(|(_, piece)| CHUNK_RECORD + piece.bytes().len()).sum();
            self.retire_some(&mut is_needed, notes.entry_bytes() + chunk_bytes as u64);
        }
        let (needed, others): (Vec<_>, Vec<_>) = entries.iter().zip(is_needed).partition(|(_, is_needed)| *is_needed);
        needed.iter().for_each(|(entry, _)| entry.touch());
        if !has_news {
            return None;
        }

        let mut chunks = Vec::new();
        for (entry, _) in others.into_iter().filter(|(entry, _)| entry.is_in_use()) {
            let has_chunks = !entry.is_damaged() && entry.file().is_some();
            for (_, key, record) in entry.records().filter(|(id, ..)| entry.is_used(*id).load(Relaxed)) {
                match record {
                    Record::Note(note) => notes.add_note(key, note),
                    Record::Chunk(place) if has_chunks => chunks.push((key, Chunk::Cached(entry.clone(), place))),
                    Record::Chunk(_) => {}
                }
            }
        }
        chunks.extend(new_chunks.into_iter().map(|(key, piece)| (key, Chunk::New(piece))));
        Some(CacheWrite {
            cache: self.cache.clone(),
            name,
            sequence: entries.last().map_or(0, |newest| newest.sequence.saturating_add(1)),
            notes,
            chunks,
            needed: needed.iter().map(|(entry, _)| entry.path.clone()).collect(),
        })
    }

    /// Chooses entries whose used records the new one takes over, so that a build never needs more entries or bytes
    /// than the cache may keep.
    fn retire_some(&self, is_needed: &mut [bool], new_bytes: u64) {
        const MOST_NEEDED: usize = 24;
        let entries = &self.contents().entries;
        let mut needed: Vec<_> = (0..entries.len()).filter(|&entry| is_needed[entry]).collect();
        needed.sort_by_key(|&entry| Reverse(entries[entry].bytes));
        let bytes = new_bytes + needed.iter().map(|&entry| entries[entry].bytes).sum::<u64>();
        let staying = match needed.len() {
            _ if bytes > self.cache.max_bytes => 0,
            MOST_NEEDED.. => MOST_NEEDED / 3,
            all => all,
        };
        needed[staying..].iter().for_each(|&entry| is_needed[entry] = false);
    }
}
