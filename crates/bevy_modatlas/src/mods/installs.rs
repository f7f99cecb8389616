//! Running the installer off the main thread, and tidying up after it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::prelude::*;
use modatlas::internal::Task;
use modatlas::{Game, InstallError, Installer, ModChange, ModInfo, Source};

use crate::platform::queue::{Ticket, WorkBatch, WorkQueue};
use crate::platform::{self, lock, storage};

/// How long after a swap to tidy. Other threads, and the game itself, let go of the old stack when they are done.
const TIDY_AFTER: [Duration; 4] =
    [Duration::from_millis(100), Duration::from_secs(1), Duration::from_secs(10), Duration::from_secs(100)];

/// What [`Mods`](crate::Mods) was asked to do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum InstallTask {
    /// Install this zip.
    Install(Source),
    /// Roll back the mod with this id.
    RollBack(String),
    /// Remove the mod with this id.
    Remove(String),
    /// Delete this copy, which no installer put there.
    DeleteHandPlaced(Box<ModInfo>),
}

impl InstallTask {
    fn for_installer(&self) -> Task<'_> {
        match self {
            Self::Install(zip) => Task::Install(zip),
            Self::RollBack(id) => Task::RollBack(id),
            Self::Remove(id) => Task::Remove(id),
            Self::DeleteHandPlaced(copy) => Task::Delete(copy),
        }
    }
}

/// Sent once for each install, roll-back, removal and deletion, in the order in which they were asked for.
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct InstallFinished {
    /// What was asked for.
    pub task: InstallTask,
    /// After a success a build starts, and [`Mods::list`](crate::Mods::list) follows once that has read the folders.
    /// The state in here is from before a new mod was enabled.
    pub result: Result<ModChange, InstallError>,
}

#[derive(Debug, Default)]
pub(crate) struct Installs {
    queue: WorkQueue,
    /// Each with the saves that it waits for.
    batch: WorkBatch<(InstallTask, Ticket)>,
    /// Each batch holds a clone until it has ended.
    finished: Arc<Mutex<Vec<InstallFinished>>>,
    /// Whether the stack in use may hold copies that are no longer installed.
    is_untidy: bool,
    has_swapped: bool,
    /// When to tidy, the soonest last.
    tidy_at: Vec<Duration>,
}

impl Installs {
    /// The task waits for `saved`, since the player's choices decide which copy of a mod counts.
    pub fn start(&mut self, game: &Game, task: InstallTask, saved: Ticket) {
        let Some(take_batch) = self.batch.add((task, saved)) else { return };
        let (installer, game, finished) = (installer_for(game), game.clone(), self.finished.clone());
        self.queue.push(async move || {
            let mut tasks = Vec::new();
            for (task, saved) in take_batch() {
                saved.wait().await;
                tasks.push(task);
            }
            let for_installer: Vec<_> = tasks.iter().map(InstallTask::for_installer).collect();
            let results = storage::keeping(&game, async || installer.run_all(&for_installer).await).await;
            for result in &results {
                match result {
                    Ok(change) => info!("{change}"),
                    Err(error) => warn!("the installed mods are as they were: {error}"),
                }
            }
            lock(&finished)
                .extend(tasks.into_iter().zip(results).map(|(task, result)| InstallFinished { task, result }));
        });
    }

    /// Later tasks may be for another game.
    pub fn end_batch(&mut self) {
        self.batch = default();
    }

    pub fn is_busy(&self) -> bool {
        Arc::strong_count(&self.finished) > 1 || !lock(&self.finished).is_empty()
    }

    pub fn wait(&self) {
        self.queue.ticket().block();
    }

    pub fn take_finished(&mut self) -> Vec<InstallFinished> {
        let finished = std::mem::take(&mut *lock(&self.finished));
        self.is_untidy |= finished.iter().any(|finished| finished.result.is_ok());
        finished
    }

    /// A stack that was opened afresh has gone into use.
    pub fn swapped(&mut self) {
        if std::mem::take(&mut self.is_untidy) {
            self.tidy_at = TIDY_AFTER.iter().rev().map(|delay| platform::now() + *delay).collect();
        } else if !self.has_swapped {
            // The last run may have ended before it could.
            self.tidy_at = vec![platform::now()];
        }
        self.has_swapped = true;
    }

    pub fn tidy_if_due(&mut self, game: &Game) {
        if self.tidy_at.pop_if(|at| *at <= platform::now()).is_some() && game.home().is_some() {
            let (installer, game) = (installer_for(game), game.clone());
            let tidy = async move || installer.tidy().unwrap_or_else(|error| info!("old mods stay on disk: {error}"));
            self.queue.push(async move || storage::keeping(&game, tidy).await);
        }
    }
}

/// The game goes on being played meanwhile.
fn installer_for(game: &Game) -> Installer {
    let mut game = game.clone();
    game.threads = game.threads.or_else(platform::threads_beside_a_game);
    Installer::new(&game)
}
