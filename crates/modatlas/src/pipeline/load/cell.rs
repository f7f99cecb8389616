//! Cells, and where they wait for their pages.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::section::{Section, SectionContent};
use crate::cache::chunk::Chunk;
use crate::common::digest::Digest;
use crate::common::size::Size;
use crate::pipeline::groups::{GroupId, Groups};
use crate::pipeline::inputs::Inputs;
use crate::pipeline::store::{Store, spans};
use crate::pixels::Pixmap;
use crate::platform::memory::SharedBytes;
use crate::platform::workers;

/// Stands for a cell. Its shape is not left to the hash, so that no crafted image can be taken
/// for one of another size.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Cell {
    pub content: [u8; 16],
    pub group: GroupId,
    pub size: Size,
}

/// A cell, and the number of one of its sections.
pub(crate) type SectionKey = (Cell, u32);

/// A section's key in the cache.
pub(crate) fn chunk_key((cell, number): SectionKey, groups: &Groups) -> Digest {
    let shape = bytemuck::cast([cell.size[0], cell.size[1], number, 0]);
    xxh3_128([cell.content, shape, groups[cell.group].storage.to_le_bytes()].as_flattened())
}

/// Which cell a frame has, and how that lies in the untrimmed frame.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Stored {
    pub cell: Cell,
    pub offset: [u32; 2],
    pub source_size: Size,
    /// The frame's size before it was reduced, or fitted to an array or to the device.
    pub natural_size: Size,
}

/// The cache has turned out to lack some pixels. It no longer offers them, so loading again makes them.
pub(crate) struct Lost;

/// Each distinct cell's sections, but for those that the cache has.
pub(crate) struct CellStore {
    store: Store<SectionKey>,
    /// The cells that the pages in use hold.
    pub on_pages: Arc<HashSet<Cell>>,
    /// The page bytes of the cells that were kept in case they are needed.
    kept_in_case: AtomicU64,
}

impl Cell {
    pub fn sections(self, groups: &Groups) -> impl Iterator<Item = SectionKey> {
        Section::all_of(self.size, &groups[self.group]).map(move |section| (self, section.number))
    }

    pub fn is_cached(self, inputs: &Inputs) -> bool {
        let Some(shelf) = inputs.cache() else { return false };
        self.sections(&inputs.groups).all(|section| shelf.has(chunk_key(section, &inputs.groups)))
    }
}

pub(crate) fn cached_section(section: SectionKey, inputs: &Inputs) -> Option<Chunk> {
    inputs.shelf.as_ref()?.chunk(chunk_key(section, &inputs.groups))
}

impl CellStore {
    pub fn new() -> Self {
        Self { store: Store::new(workers::pool_size()), on_pages: Arc::default(), kept_in_case: 0.into() }
    }

    /// Takes out all of its pixels.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self { on_pages: self.on_pages.clone(), ..Self::new() })
    }

    /// Whether a page in use has all that is needed of it. None knows how true its blocks are.
    pub fn is_on_pages(&self, cell: Cell, inputs: &Inputs) -> bool {
        self.on_pages.contains(&cell) && inputs.groups[cell.group].blocks.is_none_or(|it| it.min_psnr.is_none())
    }

    /// Whether its pixels are here or in the cache.
    pub fn has(&self, cell: Cell, inputs: &Inputs) -> bool {
        cell.is_cached(inputs) || self.store.has(&(cell, 0))
    }

    /// Whether the caller is the first with this cell, and so must [`put`](Self::put) each of its sections.
    pub fn claim(&self, cell: Cell) -> bool {
        self.store.claim((cell, 0))
    }

    /// Takes `bytes` of a `room` that all callers share, if that much is left.
    pub fn reserve(&self, bytes: u64, room: u64) -> bool {
        self.kept_in_case.fetch_update(Relaxed, Relaxed, |used| Some(used + bytes).filter(|&sum| sum <= room)).is_ok()
    }

    pub fn put(&self, cell: Cell, section: &Section, spans: &[u32]) {
        self.store.put((cell, section.number), section.class, bytemuck::cast_slice(spans));
    }

    fn read<T>(&self, section: SectionKey, inputs: &Inputs, mut read: impl FnMut(&[u32]) -> T) -> Option<T> {
        let stored = self.store.read(section, |bytes| read(bytemuck::cast_slice(bytes)));
        stored.or_else(|| Some(read(cached_section(section, inputs)?.words(&mut Vec::new())?)))
    }

    /// Forgets the cells that have none of these contents.
    pub fn retain(&mut self, contents: &HashSet<[u8; 16]>) {
        self.store.retain(|(cell, _)| contents.contains(&cell.content));
        self.kept_in_case = 0.into();
    }

    /// How true a cell's blocks are to its pixels, in a group with a floor on that.
    pub fn decibels(&self, cell: Cell, inputs: &Inputs) -> Result<f32, Lost> {
        let bits = |words: &[u32]| spans::decode(words, 1).map(|span| span.get(0)).sum();
        let sections = Section::all_of(cell.size, &inputs.groups[cell.group]);
        sections
            .filter(|section| section.content == SectionContent::Decibels)
            .try_fold(f32::INFINITY, |least, section| {
                Ok(least.min(f32::from_bits(self.read((cell, section.number), inputs, bits).ok_or(Lost)?)))
            })
    }

    /// One plane of an uncompressed frame again, untrimmed. `None` if the cache turns out to be damaged.
    pub fn restore(&self, stored: &Stored, plane: u32, inputs: &Inputs) -> Option<Pixmap> {
        let rules = &inputs.groups[stored.cell.group];
        let (mut frame, [left, top]) = (Pixmap::new(stored.source_size[0], stored.source_size[1]), stored.offset);
        for section in
            Section::all_of(stored.cell.size, rules).filter(|section| (section.plane, section.level) == (plane, 0))
        {
            self.read((stored.cell, section.number), inputs, |words| {
                for (y, span) in (top + section.top..).zip(spans::decode(words, section.size[1])) {
                    frame.row_mut(y)[left as usize + span.start..][..span.texels.len()].copy_from_slice(span.texels);
                }
            })?;
        }
        Some(frame)
    }

    pub fn into_shared(self) -> HashMap<SectionKey, SharedBytes> {
        self.store.into_shared()
    }
}
