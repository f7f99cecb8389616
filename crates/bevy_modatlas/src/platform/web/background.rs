//! Work beside the game's, in a part of each frame.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::pin::Pin;
use std::task::{Context, Waker};
use std::time::Duration;

use async_channel::Receiver;
use modatlas::internal::{pause, within};

thread_local! {
    static TASKS: RefCell<VecDeque<Pin<Box<dyn Future<Output = ()>>>>> = RefCell::default();
}

/// Dropping it lets the work run on.
#[derive(Debug)]
pub(crate) struct Background<T>(Receiver<T>);

/// Here a panic ends the game, so this only stands for work that isn't finished.
pub(crate) struct Panicked;

impl<T: Send + 'static> Background<T> {
    pub fn start(work: impl AsyncFnOnce() -> T + Send + 'static) -> Self {
        let (sender, result) = async_channel::bounded(1);
        TASKS.with_borrow_mut(|tasks| tasks.push_back(Box::pin(async move { _ = sender.try_send(work().await) })));
        Self(result)
    }

    pub fn is_finished(&self) -> bool {
        !self.0.is_empty()
    }

    /// It can't wait.
    pub fn join(self) -> Result<T, Panicked> {
        self.0.try_recv().or(Err(Panicked))
    }
}

/// Lets each task go on until `time` is up. All are polled in every frame, so none needs waking.
pub(crate) fn give_a_turn(time: Duration) {
    within(time, || {
        for _ in 0..TASKS.with_borrow(VecDeque::len) {
            let Some(mut task) = TASKS.with_borrow_mut(VecDeque::pop_front) else { break };
            if task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
                TASKS.with_borrow_mut(|tasks| tasks.push_back(task));
            }
        }
    });
    // Or the first would take all the time for as long as it runs.
    TASKS.with_borrow_mut(|tasks| tasks.rotate_left(tasks.len().min(1)));
}

/// Frees something large in a frame that has time left.
pub(crate) fn discard(garbage: impl Send + 'static) {
    Background::start(async move || {
        pause().await;
        drop(garbage);
    });
}
