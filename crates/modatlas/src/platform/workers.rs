//! Our own threads, so that a build never holds up a pool that the game needs.
//!
//! Inside [`in_pool`], each function here spreads its work over that pool. Outside, it runs on the
//! caller's thread, with [pauses](super::pace). The result is the same either way.

use std::cmp::Ordering;
use std::num::NonZeroUsize;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::HAS_THREADS;
use super::pace::{self, block_on, pause, pause_before_pass};

/// Runs `work` in a pool whose threads have ended when it returns, unless it is to run in steps.
pub(crate) async fn in_pool<T: Send>(threads: Option<NonZeroUsize>, work: impl AsyncFnOnce() -> T + Send) -> T {
    if !HAS_THREADS || pace::is_stepping() {
        return work().await;
    }
    rayon::ThreadPoolBuilder::new()
        .num_threads(thread_count(threads))
        .thread_name(|index| format!("modatlas {index}"))
        .build_scoped(rayon::ThreadBuilder::run, |pool| pool.install(|| block_on(work())))
        .expect("the system should be able to start a thread")
}

fn thread_count(asked: Option<NonZeroUsize>) -> usize {
    asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
}

fn is_in_pool() -> bool {
    HAS_THREADS && rayon::current_thread_index().is_some()
}

/// How many threads share the work.
pub(crate) fn pool_size() -> usize {
    if is_in_pool() { rayon::current_num_threads() } else { 1 }
}

/// The caller's place among the pool's threads, from 0.
pub(crate) fn this_thread() -> usize {
    if HAS_THREADS { rayon::current_thread_index().unwrap_or(0) } else { 0 }
}

/// What `work` makes of each item, in the items' order.
pub(crate) async fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
    map_async(items, async |item| work(item)).await
}

/// As [`map`], for work that has pauses of its own.
pub(crate) async fn map_async<T: Send, R: Send>(items: Vec<T>, work: impl AsyncFn(T) -> R + Sync) -> Vec<R> {
    if is_in_pool() {
        return items.into_par_iter().map(|item| block_on(work(item))).collect();
    }
    let mut results = Vec::with_capacity(items.len());
    for item in items {
        pause().await;
        results.push(work(item).await);
    }
    results
}

/// As [`map`], with memory that is reused from one item to the next.
pub(crate) async fn map_with_scratch<T: Sync, Scratch: Default, R: Send>(
    items: &[T],
    work: impl Fn(&mut Scratch, &T) -> R + Send + Sync,
) -> Vec<R> {
    if is_in_pool() {
        return items.par_iter().map_init(Scratch::default, work).collect();
    }
    let (mut scratch, mut results) = (Scratch::default(), Vec::with_capacity(items.len()));
    for item in items {
        pause().await;
        results.push(work(&mut scratch, item));
    }
    results
}

/// Runs `work` once on every thread.
pub(crate) async fn on_each<R: Send>(work: impl AsyncFn() -> R + Sync) -> Vec<R> {
    if is_in_pool() { rayon::broadcast(|_| block_on(work())) } else { vec![work().await] }
}

pub(crate) async fn join<A: Send, B: Send>(
    a: impl AsyncFnOnce() -> A + Send,
    b: impl AsyncFnOnce() -> B + Send,
) -> (A, B) {
    if is_in_pool() { rayon::join(|| block_on(a()), || block_on(b())) } else { (a().await, b().await) }
}

/// A stable sort.
pub(crate) async fn sort_by<T: Send>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering + Sync) {
    if is_in_pool() {
        return items.par_sort_by(compare);
    }
    // The last sort finds these runs, and only merges them.
    for run in items.chunks_mut(2048) {
        pause_before_pass(run.len()).await;
        run.sort_by(&compare);
    }
    pause_before_pass(items.len()).await;
    items.sort_by(compare);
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
