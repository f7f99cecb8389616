//! Notes that are not on the disk.

use std::ops::Range;

use foldhash::HashMap;

use crate::common::digest::Digest;

/// Encoded values by key.
#[derive(Clone, Default)]
pub(crate) struct Notes {
    bytes: Vec<u8>,
    places: HashMap<Digest, Range<usize>>,
}

impl Notes {
    pub fn get(&self, key: Digest) -> Option<&[u8]> {
        Some(&self.bytes[self.places.get(&key)?.clone()])
    }

    /// A key stands for its value, so the first one stays.
    pub fn add(&mut self, key: Digest, note: &[u8]) {
        self.places.entry(key).or_insert_with(|| {
            self.bytes.extend_from_slice(note);
            self.bytes.len() - note.len()..self.bytes.len()
        });
    }

    pub fn iter(&self) -> impl Iterator<Item = (Digest, &[u8])> {
        self.places.iter().map(|(&key, place)| (key, &self.bytes[place.clone()]))
    }
}
