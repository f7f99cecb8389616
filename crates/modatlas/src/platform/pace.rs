//! Stopping at a deadline, and going on later.
//!
//! The stages are `async` only so that they can stop. [`block_on`] runs one to its end, and there a pause costs a
//! look at a thread-local. Where there are no threads, the plugin polls it [`within`] a part of each frame.

use std::cell::Cell;
use std::future::poll_fn;
use std::ops::Range;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use super::clock::Stopwatch;

thread_local! {
    /// When this thread's present step began, and how long it may take.
    static STEP: Cell<Option<(Stopwatch, Duration)>> = const { Cell::new(None) };
}

fn with_step<T>(step: Option<(Stopwatch, Duration)>, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<(Stopwatch, Duration)>);
    impl Drop for Restore {
        fn drop(&mut self) {
            STEP.set(self.0);
        }
    }
    let _restore = Restore(STEP.replace(step));
    work()
}

/// What `poll` polls uses no other thread, and stops at its first pause after `time`.
pub fn within<T>(time: Duration, poll: impl FnOnce() -> T) -> T {
    with_step(Some((Stopwatch::start(), time)), poll)
}

/// Runs `work` to its end, whatever the deadline.
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    with_step(None, || {
        loop {
            match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(result) => return result,
                // Only a download ever waits.
                Poll::Pending => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    })
}

pub(crate) fn is_stepping() -> bool {
    STEP.get().is_some()
}

/// Stops here until the next step, if this one's time is up.
pub fn pause() -> impl Future<Output = ()> {
    pause_before(0)
}

/// Also stops if too little is left for work that can't pause, and takes a desktop about so many `nanoseconds`.
pub(crate) fn pause_before(nanoseconds: u64) -> impl Future<Output = ()> {
    stop_if(is_late(nanoseconds))
}

fn is_late(nanoseconds: u64) -> bool {
    const SLOWER_IN_A_BROWSER: u32 = 2;
    STEP.get()
        .is_some_and(|(start, time)| start.elapsed() + Duration::from_nanos(nanoseconds) * SLOWER_IN_A_BROWSER >= time)
}

/// Before a sort, or a like pass over so many `items`, that can't pause.
pub fn pause_before_pass(items: usize) -> impl Future<Output = ()> {
    pause_before(items as u64 * 300)
}

/// Stops once, so that others can go on.
pub(crate) fn give_way() -> impl Future<Output = ()> {
    stop_if(true)
}

fn stop_if(mut must_stop: bool) -> impl Future<Output = ()> {
    poll_fn(move |context| {
        if !std::mem::take(&mut must_stop) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
}

/// What `work` makes of each item, in order and on this thread, with pauses between.
pub(crate) async fn map<T, R>(items: impl IntoIterator<Item = T>, mut work: impl FnMut(T) -> R) -> Vec<R> {
    let items = items.into_iter();
    let mut results = Vec::with_capacity(items.size_hint().0);
    each(items, |item| results.push(work(item))).await;
    results
}

/// The rows of an image, in runs that take a fraction of a millisecond. Each starts at a multiple of 4.
pub(crate) fn strides([width, height]: [u32; 2]) -> impl Iterator<Item = Range<u32>> {
    let rows = ((1 << 16) / width.max(1)).max(1).next_multiple_of(4);
    (0..height).step_by(rows as usize).map(move |top| top..height.min(top + rows))
}

/// Before each of the [`strides`] but the first, so that a small image never reads the clock.
pub(crate) fn pause_at(stride: &Range<u32>) -> impl Future<Output = ()> + use<> {
    stop_if(stride.start > 0 && is_late(0))
}

/// For items that each take microseconds, so that the clock need seldom be read.
pub(crate) async fn each<T>(items: impl IntoIterator<Item = T>, mut work: impl FnMut(T)) {
    for (number, item) in items.into_iter().enumerate() {
        if number % 16 == 0 {
            pause().await;
        }
        work(item);
    }
}
