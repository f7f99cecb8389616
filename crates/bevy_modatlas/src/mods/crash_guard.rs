//! Noticing that the game keeps dying while it loads, and then coming up without the mods that may be to blame.

use std::io;
use std::sync::{Arc, Mutex};

use bevy::prelude::*;
use modatlas::{Game, ModState, ProblemCode, Stack};

use crate::platform::queue::{Queue, Ticket};
use crate::platform::unfinished_loads::UnfinishedLoads;
use crate::platform::{self, IS_BROWSER, lock, storage};

/// One may be chance, or a player's impatience.
const MOST_DEATHS: u32 = 2;
/// A load has ended well once the game has also read the mods' files, and drawn a little.
const FRAMES_ON_TRIAL: u32 = 10;

/// Dropping it counts as a good end, unless the game is panicking or has [died](Self::die).
#[derive(Debug, Default)]
pub(crate) struct CrashGuard {
    queue: Queue,
    phase: Phase,
    tally: Arc<Mutex<Tally>>,
    /// Whether any has been left out in this run. Until then, enabling a mod has nothing to undo.
    has_suspects: bool,
}

#[derive(Debug, Default)]
enum Phase {
    #[default]
    Idle,
    Loading(Game),
    OnTrial {
        game: Game,
        stack: Stack,
        frames_left: u32,
    },
}

#[derive(Debug, Default)]
struct Tally {
    stored: Option<UnfinishedLoads>,
    /// With the load that is under way.
    count: u32,
}

impl CrashGuard {
    /// A load is about to start. It must wait for the [ticket](Self::ticket).
    pub fn begin(&mut self, game: &Game) {
        if let Phase::Loading(_) = std::mem::replace(&mut self.phase, Phase::Loading(game.clone())) {
            return;
        }
        // What was on trial has lived to see this.
        self.clear();
        let (game, tally) = (game.clone(), self.tally.clone());
        self.queue.push(async move || {
            let Some(stored) = UnfinishedLoads::open(&game) else { return };
            let mut deaths = stored.count();
            if deaths >= MOST_DEATHS {
                log(storage::keeping(&game, async || Stack::suspect_changed_mods(&game).await).await);
                deaths = 0;
            }
            stored.set(deaths + 1);
            *lock(&tally) = Tally { stored: Some(stored), count: deaths + 1 };
        });
    }

    /// The place after all that may change which mods are left out.
    pub fn ticket(&self) -> Ticket {
        self.queue.ticket()
    }

    /// The atlas of `stack` has gone into use.
    pub fn loaded(&mut self, stack: &Stack) {
        let is_suspected =
            |state: &ModState| matches!(state, ModState::LeftOut(why) if why.code == ProblemCode::ModSuspected);
        self.has_suspects |= stack.mods().iter().any(|info| is_suspected(&info.state));
        let Phase::Loading(game) = std::mem::take(&mut self.phase) else { return };
        self.phase = Phase::OnTrial { game, stack: stack.clone(), frames_left: FRAMES_ON_TRIAL };
        // A program may call `exit` as soon as it has its atlas. In a browser, a panic leaves no time to count again.
        if !IS_BROWSER {
            self.clear();
        }
    }

    /// The load has failed, and the game lives to say so.
    pub fn failed(&mut self) {
        self.phase = Phase::Idle;
        self.clear();
    }

    /// To be called in each frame.
    pub fn advance(&mut self) {
        match &mut self.phase {
            Phase::OnTrial { frames_left: 0, .. } => self.end_well(),
            Phase::OnTrial { frames_left, .. } => *frames_left -= 1,
            _ => {}
        }
    }

    /// The game is about to stop against its will.
    pub fn die(&mut self) {
        self.ticket().block();
        let Tally { stored, count } = std::mem::take(&mut *lock(&self.tally));
        if let Phase::OnTrial { game, .. } = std::mem::take(&mut self.phase)
            && let Some(stored) = stored.or_else(|| UnfinishedLoads::open(&game))
        {
            stored.set(count);
        }
    }

    /// Lets a mod that was left out have another try.
    pub fn pardon(&mut self, game: &Game, id: &str) {
        if !self.has_suspects {
            return;
        }
        let (game, id) = (game.clone(), id.to_owned());
        self.queue.push(async move || log(storage::keeping(&game, async || Stack::pardon(&game, &id)).await));
    }

    fn end_well(&mut self) {
        self.clear();
        if let Phase::OnTrial { game, stack, .. } = std::mem::take(&mut self.phase) {
            self.queue.push(async move || log(storage::keeping(&game, async || stack.trust_mods().await).await));
        }
    }

    fn clear(&self) {
        if let Some(stored) = lock(&self.tally).stored.take() {
            stored.clear();
        }
    }
}

impl Drop for CrashGuard {
    fn drop(&mut self) {
        if platform::is_panicking() {
            self.die();
        } else {
            self.ticket().block();
            self.end_well();
        }
    }
}

fn log(written: io::Result<()>) {
    if let Err(error) = written {
        info!("which mods the game starts with was not noted: {error}");
    }
}
