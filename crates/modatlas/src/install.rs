//! Installing, updating and removing mods.

mod check;
pub(crate) mod outcome;
mod round;
mod zips;

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

use self::check::naming_the_zip;
use self::outcome::{Action, InstallError, ModChange, Planned, at};
use self::round::{Refusal, Round};
use crate::platform::disk;
use crate::platform::pace::{block_on, pause};
use crate::platform::workers::in_pool;
use crate::stack::Stack;
use crate::stack::base::MissingBase;
use crate::stack::files::source::Source;
use crate::stack::game::Game;
use crate::stack::mods::depot::{self, Depot};
use crate::stack::mods::{ModInfo, Origin};

/// Where a mod lies while it is being deleted, so that half of it is never loaded.
const BIN: &str = ".deleted";

/// Puts zips into a game's [`home`](Game::home), and takes them out again. Each call blocks.
///
/// Whenever it is interrupted, the old mod or the new is there, whole. A [`Stack`] that is open keeps reading the
/// copies that it has listed.
///
/// ```no_run
/// # fn main() -> Result<(), modatlas::InstallError> {
/// let installer = modatlas::Installer::new(&modatlas::Game::at("."));
/// println!("{}", installer.install("downloads/winter-1.1.zip")?);
/// installer.roll_back("winter")?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Installer(Game);

/// One of the things that an [`Installer`] does.
#[derive(Clone, Copy, Debug)]
pub enum Task<'a> {
    /// [`Installer::install`]
    Install(&'a Source),
    /// [`Installer::roll_back`]
    RollBack(&'a str),
    /// [`Installer::remove`]
    Remove(&'a str),
    /// [`Installer::delete_hand_placed`]
    Delete(&'a ModInfo),
}

#[derive(Clone)]
struct Queued<'a> {
    /// Its place among all tasks.
    turn: usize,
    task: Task<'a>,
    /// The id of its mod, once it has had to wait. That spares copying a zip in each round.
    waited_for: Option<String>,
}

impl Installer {
    /// For the mods of `game`.
    pub fn new(game: &Game) -> Self {
        let mut game = game.clone();
        game.choose(None);
        Self(game)
    }

    /// Installs a copy of a zip, from a path or from [bytes](Source::zip), once all of it has been checked. An installed
    /// copy of what is surely the same mod is replaced, and kept for [`roll_back`](Self::roll_back). Beside another mod
    /// of its name, it gets an id of its own.
    pub fn install(&self, zip: impl Into<Source>) -> Result<ModChange, InstallError> {
        block_on(self.install_async(zip.into()))
    }

    #[doc(hidden)]
    pub async fn install_async(&self, source: Source) -> Result<ModChange, InstallError> {
        self.run(Task::Install(&source)).await
    }

    /// Goes back to the copy that the last install replaced, which may be one that no installer put there. It refuses one
    /// that couldn't be installed. The newer zip stays, as [`ModInfo::rolled_back_from`].
    pub fn roll_back(&self, id: &str) -> Result<ModChange, InstallError> {
        block_on(self.run(Task::RollBack(id)))
    }

    /// Removes what the installer has of a mod, also on a full disk. Other copies stay, and so do the player's choices.
    pub fn remove(&self, id: &str) -> Result<ModChange, InstallError> {
        block_on(self.run(Task::Remove(id)))
    }

    /// Deletes one folder or zip that lies in a mods folder, for good. Ask the player first.
    /// A build that is reading it finds its files gone.
    pub fn delete_hand_placed(&self, copy: &ModInfo) -> Result<ModChange, InstallError> {
        block_on(self.run(Task::Delete(copy)))
    }

    /// Frees the disk space of replaced and removed copies that no [`Stack`] holds any more. Each change does this too.
    pub fn tidy(&self) -> Result<(), InstallError> {
        let depot = self.home()?;
        self.0.mod_directories.iter().for_each(|directory| _ = depot::remove(&directory.join(BIN)));
        if disk::exists(&depot.folder) {
            depot.lock_for_writing().and_then(|lock| depot.tidy(&lock)).map_err(at(&depot.folder))?;
        }
        Ok(())
    }

    /// Does each mod's tasks in order. The mods are listed as often as one mod has tasks, however many mods there are.
    #[doc(hidden)]
    pub async fn run_all(&self, tasks: &[Task<'_>]) -> Vec<Result<ModChange, InstallError>> {
        let queued = |(turn, &task)| Queued { turn, task, waited_for: None };
        let mut queue: VecDeque<_> = tasks.iter().enumerate().map(queued).collect();
        let (mut outcomes, mut depot) = (BTreeMap::new(), None);
        while let Some(&Queued { turn, task, .. }) = queue.front() {
            let (turns, planned) = match task {
                Task::Delete(copy) => {
                    queue.pop_front();
                    (vec![turn], vec![self.delete(copy).await])
                }
                _ => match self.run_round(&mut queue, &mut depot).await {
                    Ok(done) => done,
                    Err(error) => {
                        queue.pop_front();
                        let error = if let Task::Install(zip) = task { naming_the_zip(error, zip) } else { error };
                        (vec![turn], vec![Err(error)])
                    }
                },
            };
            outcomes.extend(turns.into_iter().zip(self.with_results(planned).await));
        }
        outcomes.into_values().collect()
    }

    async fn run(&self, task: Task<'_>) -> Result<ModChange, InstallError> {
        self.run_all(&[task]).await.pop().expect("each task has an outcome")
    }

    /// Takes as many tasks as go together, in `depot` or else in the home, and returns their turns and outcomes.
    /// It leaves the depot that the next needs.
    async fn run_round(
        &self,
        queue: &mut VecDeque<Queued<'_>>,
        depot: &mut Option<Depot>,
    ) -> Result<(Vec<usize>, Vec<Result<Planned, InstallError>>), InstallError> {
        let home = self.home()?;
        let mut round = Round::begin(&self.0, depot.take().unwrap_or_else(|| home.clone())).await?;
        let (mut turns, mut outcomes, mut deferred) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(Queued { turn, task, waited_for }) = queue.front().cloned() {
            pause().await;
            let planned = match (task, waited_for) {
                (_, Some(id)) if round.defers(&id) => Err(Refusal::Busy(id)),
                (Task::Install(zip), _) => round.install(zip, &home).await,
                (Task::RollBack(id), _) => round.roll_back(id).await,
                (Task::Remove(id), _) => round.remove(id),
                (Task::Delete(_), _) => break,
            };
            let outcome = match planned {
                Ok(planned) => Ok(planned),
                Err(Refusal::Failed(error)) => Err(error),
                Err(Refusal::Busy(id)) => {
                    deferred.push(Queued { turn, task, waited_for: Some(id) });
                    queue.pop_front();
                    continue;
                }
                Err(Refusal::Later(needed)) => {
                    *depot = deferred.is_empty().then_some(needed);
                    break;
                }
            };
            turns.push(turn);
            outcomes.push(outcome);
            queue.pop_front();
        }
        deferred.into_iter().rev().for_each(|queued| queue.push_front(queued));
        round.commit(&mut outcomes);
        Ok((turns, outcomes))
    }

    async fn delete(&self, copy: &ModInfo) -> Result<Planned, InstallError> {
        if copy.origin == Origin::Shipped {
            return Err(InstallError::ComesWithGame(copy.id.clone()));
        }
        let folder_of = |path: &Path| self.0.mod_directories.iter().find(|folder| path.parent() == Some(folder));
        let place = copy.source.path().and_then(|path| Some((path, folder_of(path)?)));
        let (path, folder) = place.ok_or_else(|| InstallError::NotInstalled(copy.id.clone()))?;
        let before = self.stack().await?.0.mod_called(&copy.id).map(|(info, _)| info.clone());
        let bin = folder.join(BIN);
        depot::remove(&bin).and_then(|()| disk::rename(path, &bin)).map_err(at(path))?;
        _ = depot::remove(&bin);
        Ok(Planned { id: copy.id.clone(), before, action: Action::Remove(Vec::new()) })
    }

    /// Adds to each change the copy that counts after it.
    async fn with_results(&self, planned: Vec<Result<Planned, InstallError>>) -> Vec<Result<ModChange, InstallError>> {
        let mut stack = None;
        let mut outcomes = Vec::new();
        for planned in planned {
            if planned.is_ok() && stack.is_none() {
                stack = Some(self.stack().await);
            }
            outcomes.push(planned.and_then(|planned| {
                let stack = stack.clone().transpose()?;
                let after = stack.as_ref().and_then(|stack| stack.0.mod_called(&planned.id)).map(|(info, _)| info);
                // A removed mod's id may be a long id of another.
                let is_removed = matches!(planned.action, Action::Remove(_));
                let after = after.filter(|info| !is_removed || info.id == planned.id).cloned();
                Ok(planned.made(after))
            }));
        }
        outcomes
    }

    fn home(&self) -> Result<Depot, InstallError> {
        self.0.home().map(Depot::in_directory).ok_or(InstallError::NoHome)
    }

    async fn stack(&self) -> Result<Stack, MissingBase> {
        in_pool(self.0.threads, async || Stack::listed(&self.0).await).await
    }
}
