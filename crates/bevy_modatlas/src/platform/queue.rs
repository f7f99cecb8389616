//! Work that is done in order.

use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::{Arc, Mutex};

use async_channel::{Receiver, Sender};
use bevy::tasks::futures_lite::{FutureExt, future};

use super::background::Background;
use super::{IS_BROWSER, lock};

/// It runs in the background from its first work on. Dropping it waits for all of it, where anything can wait.
#[derive(Debug, Default)]
pub(crate) struct WorkQueue(Option<(Sender<Work>, Background<()>)>);

type Work = Box<dyn FnOnce() -> Pin<Box<dyn Future<Output = ()>>> + Send>;

/// A place in a [`WorkQueue`].
#[derive(Debug)]
pub(crate) struct Ticket(Receiver<()>);

/// Items that go together as one piece of work. More can join until that starts.
#[derive(Debug)]
pub(crate) struct WorkBatch<T>(Arc<Mutex<Option<Vec<T>>>>);

impl<T> Default for WorkBatch<T> {
    /// One that takes no more.
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> WorkBatch<T> {
    /// If this has to start a new batch, it returns the function with which the work takes that.
    pub fn add(&mut self, item: T) -> Option<impl FnOnce() -> Vec<T> + use<T>> {
        if let Some(items) = &mut *lock(&self.0) {
            items.push(item);
            return None;
        }
        self.0 = Arc::new(Mutex::new(Some(vec![item])));
        let items = self.0.clone();
        Some(move || lock(&items).take().unwrap_or_default())
    }
}

fn boxed(work: impl AsyncFnOnce() + Send + 'static) -> Work {
    Box::new(|| Box::pin(async { work().await }))
}

impl WorkQueue {
    pub fn push(&mut self, work: impl AsyncFnOnce() + Send + 'static) {
        let (sender, _) = self.0.get_or_insert_with(|| {
            let (sender, receiver) = async_channel::unbounded::<Work>();
            let run = async move || {
                while let Ok(work) = receiver.recv().await {
                    _ = AssertUnwindSafe(work()).catch_unwind().await;
                }
            };
            (sender, Background::start(run))
        });
        _ = sender.try_send(boxed(work));
    }

    /// The place after all that has been pushed so far.
    pub fn ticket(&self) -> Ticket {
        let (turn, ticket) = async_channel::bounded(1);
        if let Some((sender, _)) = &self.0 {
            _ = sender.try_send(boxed(async move || drop(turn)));
        }
        Ticket(ticket)
    }
}

impl Drop for WorkQueue {
    fn drop(&mut self) {
        if let Some((sender, worker)) = self.0.take() {
            drop(sender);
            _ = worker.join();
        }
    }
}

impl Ticket {
    /// Ends when the work before it is done.
    pub async fn wait(self) {
        _ = self.0.recv().await;
    }

    /// Blocks until then, where anything can.
    pub fn block(self) {
        if !IS_BROWSER {
            future::block_on(self.wait());
        }
    }
}
