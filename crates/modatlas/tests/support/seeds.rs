//! Trying many seeds.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// `MODATLAS_STACKS=100000` asks for that many seeds, and `500..600` for those.
pub fn asked_seeds() -> Option<Range<u64>> {
    let asked = std::env::var("MODATLAS_STACKS").ok()?;
    let (start, end) = asked.split_once("..").unwrap_or(("0", &asked));
    let number = |text: &str| text.parse().expect("MODATLAS_STACKS should look like 1000 or 500..600");
    Some(number(start)..number(end))
}

/// In the items' order. It doesn't use rayon, since a build would take that pool for its own.
pub fn map_on_all_cores<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        places.map_while(|place| Some((place, work(items.get(place)?)))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(take_turns)).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}
