//! Our own threads, so that a build never holds up a pool that the game needs.
//!
//! Inside [`in_pool`], each function here spreads its work over that pool. Outside, it runs on the
//! caller's thread. The result is the same either way.

use std::cmp::Ordering;
use std::num::NonZeroUsize;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

/// Runs `work` in a pool whose threads have ended when it returns.
pub(crate) fn in_pool<T: Send>(threads: Option<NonZeroUsize>, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new()
        .num_threads(thread_count(threads))
        .thread_name(|index| format!("modatlas {index}"))
        .build_scoped(rayon::ThreadBuilder::run, |pool| pool.install(work))
        .expect("the system should be able to start a thread")
}

fn thread_count(asked: Option<NonZeroUsize>) -> usize {
    asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
}

fn is_in_pool() -> bool {
    rayon::current_thread_index().is_some()
}

/// How many threads share the work.
pub(crate) fn pool_size() -> usize {
    if is_in_pool() { rayon::current_num_threads() } else { 1 }
}

/// The caller's place among the pool's threads, from 0.
pub(crate) fn this_thread() -> usize {
    rayon::current_thread_index().unwrap_or(0)
}

/// What `work` makes of each item, in the items' order.
pub(crate) fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
    if is_in_pool() { items.into_par_iter().map(work).collect() } else { items.into_iter().map(work).collect() }
}

/// As [`map`], with memory that is reused from one item to the next.
pub(crate) fn map_with_scratch<T: Sync, Scratch: Default, R: Send>(
    items: &[T],
    work: impl Fn(&mut Scratch, &T) -> R + Send + Sync,
) -> Vec<R> {
    if is_in_pool() {
        return items.par_iter().map_init(Scratch::default, work).collect();
    }
    let mut scratch = Scratch::default();
    items.iter().map(|item| work(&mut scratch, item)).collect()
}

/// Runs `work` once on every thread.
pub(crate) fn on_each<R: Send>(work: impl Fn() -> R + Sync) -> Vec<R> {
    if is_in_pool() { rayon::broadcast(|_| work()) } else { vec![work()] }
}

pub(crate) fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if is_in_pool() { rayon::join(a, b) } else { (a(), b()) }
}

/// A stable sort.
pub(crate) fn sort_by<T: Send>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering + Sync) {
    if is_in_pool() { items.par_sort_by(compare) } else { items.sort_by(compare) }
}

/// Ignores poisoning: the panic behind it is already on its way to the caller.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lets threads wait until another has changed what a lock guards.
#[derive(Default)]
pub(crate) struct Signal(Condvar);

impl Signal {
    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
        self.0.wait(guard).unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wake_all(&self) {
        self.0.notify_all();
    }
}
