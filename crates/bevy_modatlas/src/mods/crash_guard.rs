//! Noticing that the game keeps dying while it loads, and then coming up without the mods that may be to blame.

use std::io;
use std::sync::{Arc, Mutex, Once, Weak};

use bevy::prelude::*;
use modatlas::internal::Suspicion;
use modatlas::{Game, ModState, ProblemCode, Stack};

use crate::platform::queue::{Ticket, WorkQueue};
use crate::platform::unfinished_loads::UnfinishedLoads;
use crate::platform::{self, lock, storage};

/// A load has ended well once the game has also left its loading state, read the mods' files, and drawn a little.
const FRAMES_ON_TRIAL: u32 = 10;

/// Dropping it counts as a good end, unless the game is panicking or has [died](Self::die).
#[derive(Debug, Default)]
pub(crate) struct CrashGuard {
    queue: WorkQueue,
    phase: GuardPhase,
    tally: Arc<Mutex<Tally>>,
    /// Whether any has been left out in this run. Until then, enabling a mod has nothing to undo.
    has_suspects: bool,
}

#[derive(Debug, Default)]
enum GuardPhase {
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
    on_trial: Option<Game>,
}

impl Tally {
    /// Stores the count again, which is cleared while a load is on trial.
    fn count_death(&mut self) {
        if self.stored.is_none() {
            self.stored = self.on_trial.as_ref().and_then(UnfinishedLoads::open);
        }
        self.stored.iter().for_each(|stored| stored.set(self.count));
    }
}

/// One death may be chance, or a player's impatience.
fn suspicion_after(deaths: u32) -> Option<Suspicion> {
    match deaths {
        0..2 => None,
        2..4 => Some(Suspicion::ChangedMods),
        4.. => Some(Suspicion::AllMods),
    }
}

/// Has any panic count as a death until the trial ends well, since a panic may drop nothing.
fn watch_for_panics(tally: &Arc<Mutex<Tally>>) {
    static WATCHED: Mutex<Vec<Weak<Mutex<Tally>>>> = Mutex::new(Vec::new());
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            let watched: Vec<_> = lock(&WATCHED).iter().filter_map(Weak::upgrade).collect();
            // This thread may hold the lock.
            watched.iter().filter_map(|tally| tally.try_lock().ok()).for_each(|mut tally| tally.count_death());
            earlier(panic);
        }));
    });
    let mut watched = lock(&WATCHED);
    watched.retain(|other| other.strong_count() > 0 && other.as_ptr() != Arc::as_ptr(tally));
    watched.push(Arc::downgrade(tally));
}

impl CrashGuard {
    /// A load is about to start. It must wait for the [ticket](Self::ticket).
    pub fn begin(&mut self, game: &Game) {
        if let GuardPhase::Loading(_) = std::mem::replace(&mut self.phase, GuardPhase::Loading(game.clone())) {
            return;
        }
        // What was on trial has lived to see this.
        self.clear();
        let (game, tally) = (game.clone(), self.tally.clone());
        self.queue.push(async move || {
            let Some(stored) = UnfinishedLoads::open(&game) else { return };
            let deaths = stored.count();
            if let Some(which) = suspicion_after(deaths) {
                log(storage::keeping(&game, async || Stack::suspect(&game, which).await).await);
            }
            stored.set(deaths + 1);
            *lock(&tally) = Tally { stored: Some(stored), count: deaths + 1, on_trial: None };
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
        let GuardPhase::Loading(game) = std::mem::take(&mut self.phase) else { return };
        // A program may call `exit` as soon as it has its atlas, so from here on only a death that is seen counts.
        self.clear();
        lock(&self.tally).on_trial = Some(game.clone());
        watch_for_panics(&self.tally);
        self.phase = GuardPhase::OnTrial { game, stack: stack.clone(), frames_left: FRAMES_ON_TRIAL };
    }

    /// The load has failed, and the game lives to say so.
    pub fn failed(&mut self) {
        self.phase = GuardPhase::Idle;
        self.clear();
    }

    /// To be called in each frame outside the loading state.
    pub fn advance(&mut self) {
        match &mut self.phase {
            GuardPhase::OnTrial { frames_left: 0, .. } => self.end_well(),
            GuardPhase::OnTrial { frames_left, .. } => *frames_left -= 1,
            _ => {}
        }
    }

    /// The game is about to stop against its will.
    pub fn die(&mut self) {
        self.ticket().block();
        let mut tally = std::mem::take(&mut *lock(&self.tally));
        tally.count_death();
        self.phase = GuardPhase::Idle;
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
        if let GuardPhase::OnTrial { game, stack, .. } = std::mem::take(&mut self.phase) {
            self.queue.push(async move || log(storage::keeping(&game, async || stack.trust_mods().await).await));
        }
    }

    fn clear(&self) {
        let mut tally = lock(&self.tally);
        tally.on_trial = None;
        if let Some(stored) = tally.stored.take() {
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
