//! Trimmed pixels, each distinct cell once, in memory that really returns to the system.
//!
//! Cells lie in mapped slabs by height class. Pages are composed tallest cells first, so whole
//! slabs fall free as the pages fill, and the peak stays near the pages' own size.

use std::alloc::{Layout, handle_alloc_error};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use memmap2::{MmapMut, MmapOptions};

use crate::digest::Digest;
use crate::threads::lock;

/// Eight to each doubling, up to 2^17.
const HEIGHT_CLASSES: usize = 144;
const CLASSES: usize = HEIGHT_CLASSES + 16;
const FIRST_SLAB: usize = 32 << 10;
/// A huge page's size. Slabs that have grown to it ask for one.
const FULL_SLAB: usize = 2 << 20;

/// What is stored together, because it will be freed at about the same time.
#[derive(Clone, Copy, Default)]
pub(crate) struct Class(usize);

impl Class {
    pub fn of_height(height: u32) -> Self {
        let octave = height.ilog2();
        Self(((octave * 8 + ((height << 3 >> octave) & 7)) as usize).min(HEIGHT_CLASSES - 1))
    }

    /// For the strips of tall cells, counted from the top.
    pub fn of_strip(number: usize) -> Self {
        Self((HEIGHT_CLASSES + number).min(CLASSES - 1))
    }
}

pub(crate) struct Store {
    /// By class, and then by a group of threads that rarely wait for each other.
    lanes: Vec<Mutex<Lane>>,
    lanes_a_class: usize,
    /// `None` while a thread is still preparing the cell.
    places: Mutex<HashMap<Digest, Option<Place>>>,
}

#[derive(Default)]
struct Lane {
    slabs: Vec<MmapMut>,
    bytes: usize,
    /// The unused part of the last slab.
    free: std::ops::Range<usize>,
}

#[derive(Clone, Copy)]
struct Place {
    lane: u32,
    slab: u32,
    start: usize,
    length: usize,
}

impl Store {
    pub fn new(threads: usize) -> Self {
        let lanes_a_class = threads.div_ceil(3).max(1);
        Self {
            lanes: (0..CLASSES * lanes_a_class).map(|_| Mutex::default()).collect(),
            lanes_a_class,
            places: Mutex::default(),
        }
    }

    /// Whether the caller is the first with this cell, and so must [`put`](Self::put) it.
    pub fn claim(&self, cell: Digest) -> bool {
        let mut is_first = false;
        lock(&self.places).entry(cell).or_insert_with(|| {
            is_first = true;
            None
        });
        is_first
    }

    pub fn put(&self, cell: Digest, class: Class, bytes: &[u8]) {
        let number = class.0 * self.lanes_a_class + rayon::current_thread_index().unwrap_or(0) % self.lanes_a_class;
        let mut lane = lock(&self.lanes[number]);
        if lane.free.len() < bytes.len() {
            lane.grow(bytes.len());
        }
        let (slab, start) = (lane.slabs.len() - 1, lane.free.start);
        lane.slabs[slab][start..][..bytes.len()].copy_from_slice(bytes);
        lane.free.start += bytes.len();
        drop(lane);
        lock(&self.places)
            .insert(cell, Some(Place { lane: number as u32, slab: slab as u32, start, length: bytes.len() }));
    }

    pub fn read<T>(&self, cell: Digest, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let place = (*lock(&self.places).get(&cell)?)?;
        Some(read(&lock(&self.lanes[place.lane as usize]).slabs[place.slab as usize][place.start..][..place.length]))
    }

    /// Hands the slabs over to `cells`' holders. Each is unmapped when its last cell is dropped.
    pub fn into_cells(self, cells: impl Iterator<Item = Digest>) -> Vec<CellBytes> {
        let shared = |lane: &Mutex<Lane>| lock(lane).slabs.drain(..).map(Arc::new).collect();
        let slabs: Vec<Vec<Arc<MmapMut>>> = self.lanes.iter().map(shared).collect();
        let places = lock(&self.places);
        let hand_over = |cell| {
            let place = places[&cell].expect("loading has ended, so each claimed cell was put");
            CellBytes { slab: slabs[place.lane as usize][place.slab as usize].clone(), start: place.start }
        };
        cells.map(hand_over).collect()
    }
}

impl Lane {
    fn grow(&mut self, at_least: usize) {
        // By half of what the lane holds, since the last slab's unused part is waste.
        let length = (self.bytes / 2).clamp(FIRST_SLAB, FULL_SLAB).max(at_least);
        self.bytes += length;
        // Room to start on a huge page's boundary. What is never touched costs nothing.
        let slack = if length >= FULL_SLAB { FULL_SLAB } else { 0 };
        let mut options = MmapOptions::new();
        if slack == 0 {
            // One call is cheaper than a fault for each 4 KiB.
            options.populate();
        }
        let out_of_memory = |_| handle_alloc_error(Layout::new::<[u8; FULL_SLAB]>());
        let slab = options.len(length + slack).map_anon().unwrap_or_else(out_of_memory);
        let start = if slack > 0 { slab.as_ptr().align_offset(FULL_SLAB) } else { 0 };
        #[cfg(target_os = "linux")]
        if slack > 0 {
            _ = slab.advise_range(memmap2::Advice::HugePage, start, length);
        }
        self.free = start..start + length;
        self.slabs.push(slab);
    }
}

/// One cell's levels, and whatever follows them in its slab.
#[derive(Clone)]
pub(crate) struct CellBytes {
    slab: Arc<MmapMut>,
    start: usize,
}

impl CellBytes {
    pub fn texels(&self) -> &[[u8; 4]] {
        self.slab[self.start..].as_chunks().0
    }
}
