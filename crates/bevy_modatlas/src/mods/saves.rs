//! Writing `load_order.ron` off the main thread.

use std::sync::{Arc, Mutex};

use bevy::prelude::*;
use modatlas::internal::LoadOrderChanges;
use modatlas::{Game, LoadOrder, LoadOrderError};

use crate::platform::queue::{Ticket, WorkBatch, WorkQueue};
use crate::platform::{IS_BROWSER, lock, storage};

/// Sent when a change to the player's choices could not be written. The next build goes back to what the file says.
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct LoadOrderNotSaved {
    /// Why.
    pub error: LoadOrderError,
}

/// Dropping it waits for what is still to be written.
#[derive(Debug)]
pub(crate) struct Saves {
    queue: WorkQueue,
    batch: WorkBatch<LoadOrderChanges>,
    state: Arc<Mutex<SavesState>>,
}

#[derive(Debug, Default)]
struct SavesState {
    /// How many batches are still to be written.
    unwritten: usize,
    /// What this game last wrote or saw saved.
    #[cfg_attr(not(feature = "watch"), allow(dead_code, reason = "only hot reload reads it"))]
    known: Option<LoadOrder>,
    failures: Vec<LoadOrderNotSaved>,
}

impl Saves {
    pub fn new(game: &Game) -> Self {
        let (mut queue, game) = (WorkQueue::default(), game.clone());
        // All that reads the player's files waits for this queue, and so for a browser's storage to be read.
        if IS_BROWSER {
            queue.push(async move || storage::keeping(&game, async || {}).await);
        }
        Self { queue, batch: default(), state: default() }
    }

    /// The `changes` are made to whatever the file holds by then. Those of a burst are written together.
    pub fn start(&mut self, game: &Game, changes: LoadOrderChanges) {
        let Some(take_batch) = self.batch.add(changes) else { return };
        let (game, state) = (game.clone(), self.state.clone());
        lock(&state).unwritten += 1;
        self.queue.push(async move || {
            let written = storage::keeping(&game, async || LoadOrderChanges::save_all(&take_batch(), &game)).await;
            let mut state = lock(&state);
            state.unwritten -= 1;
            state.known = written.map_err(|error| state.failures.push(logged(error))).ok();
        });
    }

    /// Later changes may be for another file.
    pub fn end_batch(&mut self) {
        self.batch = default();
    }

    #[cfg(feature = "watch")]
    pub fn is_writing(&self) -> bool {
        lock(&self.state).unwritten > 0
    }

    /// Takes note of what the file holds, and says whether this game has neither written nor seen that.
    #[cfg(feature = "watch")]
    pub fn is_news(&self, order: Option<LoadOrder>) -> bool {
        let known = &mut lock(&self.state).known;
        let is_news = order.is_some() && order != *known;
        *known = order;
        is_news
    }

    /// For another thread, which must not read the file before today's changes are in it.
    pub fn ticket(&self) -> Ticket {
        self.queue.ticket()
    }

    pub fn report(&self, error: LoadOrderError) {
        lock(&self.state).failures.push(logged(error));
    }

    pub fn take_failures(&self) -> Vec<LoadOrderNotSaved> {
        std::mem::take(&mut lock(&self.state).failures)
    }
}

fn logged(error: LoadOrderError) -> LoadOrderNotSaved {
    error!("the choice of mods was not saved: {error}");
    LoadOrderNotSaved { error }
}
