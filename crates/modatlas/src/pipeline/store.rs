//! Values by key, in memory that really returns to the system.
//!
//! Values lie in mapped slabs by class. Pages are composed tallest cells first, so whole slabs
//! fall free as the pages fill, and the peak stays near the pages' own size.

pub(crate) mod spans;

use std::hash::Hash;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use crate::platform::mapping::{HUGE_PAGE, Mapped};
use crate::platform::memory::SharedBytes;
use crate::platform::workers::{self, lock};

const CLASSES_AN_OCTAVE: u32 = 8;
/// Heights go up to 2^14.
const HEIGHT_CLASSES: usize = 15 * CLASSES_AN_OCTAVE as usize;
const CLASSES: usize = HEIGHT_CLASSES + 8;
const FIRST_SLAB: usize = 32 << 10;
/// From this much in a lane on, a huge page is cheaper than small ones, even if half stays unused.
const BUSY_LANE: usize = 512 << 10;

/// What is stored together, because it will be freed at about the same time.
#[derive(Clone, Copy)]
pub(crate) struct Class(usize);

impl Class {
    pub fn of_height(height: u32) -> Self {
        let octave = height.ilog2();
        let step = ((height * CLASSES_AN_OCTAVE) >> octave) % CLASSES_AN_OCTAVE;
        Self(((octave * CLASSES_AN_OCTAVE + step) as usize).min(HEIGHT_CLASSES - 1))
    }

    /// For the strips of tall cells, counted from the top.
    pub fn of_strip(number: usize) -> Self {
        Self((HEIGHT_CLASSES + number).min(CLASSES - 1))
    }

    /// For what is freed in the order in which it was put.
    pub fn of_this_thread() -> Self {
        Self(workers::this_thread() % CLASSES)
    }
}

pub(crate) struct Store<Key> {
    /// By class, and then by a group of threads that rarely wait for each other.
    lanes: Vec<Mutex<Lane>>,
    lanes_a_class: usize,
    /// Slabs that were made for a lane to which another thread had just given one.
    spare: Mutex<Vec<Slab>>,
    /// `None` while a thread is still preparing the value.
    places: Mutex<HashMap<Key, Option<Place>>>,
}

#[derive(Default)]
struct Lane {
    slabs: Vec<Slab>,
    bytes: usize,
}

struct Slab {
    memory: Mapped,
    free: Range<usize>,
}

#[derive(Clone)]
struct Place {
    lane: u32,
    slab: u32,
    bytes: Range<usize>,
}

impl<Key: Eq + Hash> Store<Key> {
    pub fn new(threads: usize) -> Self {
        let lanes_a_class = threads.div_ceil(8).max(1);
        Self {
            lanes: (0..CLASSES * lanes_a_class).map(|_| Mutex::default()).collect(),
            lanes_a_class,
            spare: Mutex::default(),
            places: Mutex::default(),
        }
    }

    /// Whether the caller is the first with this key, and so must [`put`](Self::put) it.
    pub fn claim(&self, key: Key) -> bool {
        let mut is_first = false;
        lock(&self.places).entry(key).or_insert_with(|| {
            is_first = true;
            None
        });
        is_first
    }

    pub fn put(&self, key: Key, class: Class, bytes: &[u8]) {
        let number = class.0 * self.lanes_a_class + workers::this_thread() % self.lanes_a_class;
        let has_room = |lane: &Lane| lane.slabs.last().is_some_and(|slab| slab.free.len() >= bytes.len());
        let mut lane = lock(&self.lanes[number]);
        if !has_room(&lane) {
            let length = if lane.bytes < BUSY_LANE { lane.bytes.max(FIRST_SLAB) } else { HUGE_PAGE };
            // A multiple of this value, or large values could leave half of each slab unused.
            let length = length.next_multiple_of(bytes.len());
            // Fresh memory is slow to get, and no other thread should wait for that.
            drop(lane);
            let slab = self.slab(length);
            lane = lock(&self.lanes[number]);
            if has_room(&lane) {
                lock(&self.spare).push(slab);
            } else {
                lane.bytes += slab.free.len();
                lane.slabs.push(slab);
            }
        }
        let last = lane.slabs.len() - 1;
        let Slab { memory, free } = &mut lane.slabs[last];
        let place = Place { lane: number as u32, slab: last as u32, bytes: free.start..free.start + bytes.len() };
        memory[place.bytes.clone()].copy_from_slice(bytes);
        free.start = place.bytes.end;
        drop(lane);
        lock(&self.places).insert(key, Some(place));
    }

    pub fn has(&self, key: &Key) -> bool {
        lock(&self.places).contains_key(key)
    }

    fn slab(&self, length: usize) -> Slab {
        let spare = lock(&self.spare).extract_if(.., |slab| (length..2 * length).contains(&slab.free.len())).next();
        spare.unwrap_or_else(|| Slab { memory: Mapped::new(length), free: 0..length })
    }

    pub fn read<T>(&self, key: Key, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let at = lock(&self.places).get(&key)?.clone()?;
        Some(read(&lock(&self.lanes[at.lane as usize]).slabs[at.slab as usize].memory[at.bytes]))
    }

    /// Forgets the values that aren't wanted. If they were many, the rest move together and the memory is returned.
    pub fn retain(&mut self, is_wanted: impl Fn(&Key) -> bool) {
        let mut places = lock(&self.places);
        places.retain(|key, _| is_wanted(key));
        let held: usize = self.lanes.iter().map(|lane| lock(lane).bytes).sum();
        if places.values().flatten().map(|at| at.bytes.len()).sum::<usize>() >= held / 4 * 3 {
            return;
        }
        let slabs = self.take_slabs();
        let placed = places.extract_if(|_, place| place.is_some()).filter_map(|(key, place)| Some((key, place?)));
        let mut moving: Vec<_> = placed.map(|(key, at)| (at.shared(&slabs), at, key)).collect();
        drop((places, slabs));
        // Slab by slab, so that each is returned before the next is copied.
        moving.sort_unstable_by_key(|(_, at, _)| (at.lane, at.slab));
        for (shared, at, key) in moving {
            self.put(key, Class(at.lane as usize / self.lanes_a_class), shared.bytes());
        }
    }

    fn take_slabs(&self) -> Vec<Vec<Arc<Mapped>>> {
        let shared = |lane: Lane| lane.slabs.into_iter().map(|slab| Arc::new(slab.memory)).collect();
        self.lanes.iter().map(|lane| shared(std::mem::take(&mut *lock(lane)))).collect()
    }

    /// Hands the slabs over to the values' holders. Each is unmapped when its last value is dropped.
    pub fn into_shared(self) -> HashMap<Key, SharedBytes> {
        let (slabs, places) = (self.take_slabs(), std::mem::take(&mut *lock(&self.places)));
        let hand_over = |(key, place): (Key, Option<Place>)| {
            (key, place.expect("loading has ended, so each claimed value was put").shared(&slabs))
        };
        places.into_iter().map(hand_over).collect()
    }
}

impl Place {
    fn shared(&self, slabs: &[Vec<Arc<Mapped>>]) -> SharedBytes {
        SharedBytes::new(&slabs[self.lane as usize][self.slab as usize], self.bytes.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_of_just_over_half_a_huge_page_waste_little() {
        let (store, value) = (Store::new(1), vec![7; HUGE_PAGE / 2 + 512]);
        (0..9).for_each(|key| store.put(key, Class::of_height(1), &value));
        let held = lock(&store.lanes[0]).bytes;
        assert!(held <= 10 * value.len(), "{held} bytes");
        assert!(store.into_shared().values().all(|stored| stored.bytes() == value));
    }
}
