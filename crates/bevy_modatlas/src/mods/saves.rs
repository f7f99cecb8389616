//! Writing `load_order.ron` off the main thread.

use std::sync::{Arc, Mutex};

use bevy::prelude::*;
use modatlas::{Game, LoadOrder, LoadOrderError};

use crate::platform::queue::{Queue, Ticket};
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
    queue: Queue,
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Default)]
struct State {
    /// The newest, until it has been written or has failed.
    unwritten: Option<Arc<Save>>,
    failures: Vec<LoadOrderNotSaved>,
}

#[derive(Debug)]
struct Save {
    game: Game,
    order: LoadOrder,
}

impl State {
    /// The game may have been given another file since.
    fn unwritten_for(&self, game: &Game) -> Option<&Arc<Save>> {
        let has_same_file =
            |save: &&Arc<Save>| save.game.load_order_path == game.load_order_path && save.game.home() == game.home();
        self.unwritten.as_ref().filter(has_same_file)
    }
}

impl Saves {
    pub fn new(game: &Game) -> Self {
        let (mut queue, game) = (Queue::default(), game.clone());
        // All that reads the player's files waits for this queue, and so for a browser's storage to be read.
        if IS_BROWSER {
            queue.push(async move || storage::keeping(&game, async || {}).await);
        }
        Self { queue, state: default() }
    }

    pub fn start(&mut self, game: &Game, order: LoadOrder) {
        let (save, state) = (Arc::new(Save { game: game.clone(), order }), self.state.clone());
        lock(&state).unwritten = Some(save.clone());
        self.queue.push(async move || {
            // Each holds the changes before it, so of a burst only the last need be written.
            if lock(&state).unwritten_for(&save.game).is_some_and(|newest| !Arc::ptr_eq(newest, &save)) {
                return;
            }
            let written = storage::keeping(&save.game, async || save.order.save(&save.game)).await;
            let mut state = lock(&state);
            state.unwritten.take_if(|newest| Arc::ptr_eq(newest, &save));
            state.failures.extend(written.err().map(logged));
        });
    }

    /// What the file of `game` is about to hold.
    pub fn unwritten(&self, game: &Game) -> Option<LoadOrder> {
        lock(&self.state).unwritten_for(game).map(|save| save.order.clone())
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
