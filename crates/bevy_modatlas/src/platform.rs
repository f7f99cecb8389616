//! All that depends on the machine: threads, the clock, and where a game's files are.

use std::fs;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use bevy::asset::io::file::FileAssetReader;
use modatlas::{Cache, Game};

/// Work on a thread of our own, since each of Bevy's pools has a job that a build would hold up.
/// Dropping it lets the thread run on, and drop its result there.
pub(crate) struct Background<T>(JoinHandle<T>);

/// The panic has been printed already.
pub(crate) struct Panicked;

impl<T: Send + 'static> Background<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self(
            thread::Builder::new()
                .name("modatlas".to_owned())
                .spawn(work)
                .expect("the system should be able to start a thread"),
        )
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    /// Waits for the result.
    pub fn join(self) -> Result<T, Panicked> {
        self.0.join().map_err(|_| Panicked)
    }
}

/// Work that is done in order, on one thread that starts with the first. Dropping it waits for all of it.
#[derive(Debug, Default)]
pub(crate) struct Queue(Option<(mpsc::Sender<Work>, JoinHandle<()>)>);

type Work = Box<dyn FnOnce() + Send>;

/// A place in a [`Queue`].
pub(crate) struct Ticket(mpsc::Receiver<()>);

impl Queue {
    pub fn push(&mut self, work: impl FnOnce() + Send + 'static) {
        let (sender, _) = self.0.get_or_insert_with(|| {
            let (sender, receiver) = mpsc::channel::<Work>();
            let run = move || receiver.into_iter().for_each(|work| _ = catch_unwind(AssertUnwindSafe(work)));
            (sender, Background::start(run).0)
        });
        _ = sender.send(Box::new(work));
    }

    /// The place after all that has been pushed so far.
    pub fn ticket(&self) -> Ticket {
        let (turn, ticket) = mpsc::channel();
        if let Some((sender, _)) = &self.0 {
            _ = sender.send(Box::new(move || drop(turn)));
        }
        Ticket(ticket)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}

impl Ticket {
    /// Blocks until the work before it is done.
    pub fn wait(self) {
        _ = self.0.recv();
    }
}

/// Ignores poisoning: the panic behind it has been printed already.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Frees something large without spending the frame on it.
pub(crate) fn discard(garbage: impl Send + 'static) {
    Background::start(move || drop(garbage));
}

/// The threads for a build that leaves a running game a core to itself.
pub(crate) fn all_cores_but_one() -> Option<NonZeroUsize> {
    thread::available_parallelism().ok().map(|cores| NonZeroUsize::new(cores.get() - 1).unwrap_or(cores))
}

/// A moment, as the time since this was first called.
pub(crate) fn now() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

/// The clock of files' times.
pub(crate) fn wall_time() -> SystemTime {
    SystemTime::now()
}

/// When a file was made, was written to, and on Unix was changed in any way.
pub(crate) fn times_of(file: &fs::Metadata) -> impl Iterator<Item = SystemTime> {
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        SystemTime::UNIX_EPOCH.checked_add(Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32))
    };
    #[cfg(not(unix))]
    let changed = None;
    [file.created().ok(), file.modified().ok(), changed].into_iter().flatten()
}

pub(crate) fn default_cache() -> Option<Cache> {
    let directory = directories::BaseDirs::new()?.cache_dir().join("modatlas");
    Some(Cache::new(directory.join(executable_name()?)))
}

/// The game whose base is `AssetPlugin`'s `file_path`, with `mods/` beside that, after the game's `changes`.
pub(crate) fn game_around(file_path: &str, changes: impl FnOnce(&mut Game)) -> Game {
    let assets = FileAssetReader::get_base_path().join(file_path);
    let mut game = Game::at(if assets.file_name().is_some() { assets.with_file_name("") } else { assets.join("..") });
    game.base = assets.into();
    let usual = game.clone();
    changes(&mut game);
    // A game that has said where things are written is taken at its word.
    let mods = usual.home().filter(|_| game.home() == usual.home() && game.load_order_path == usual.load_order_path);
    let home = || Some(directories::BaseDirs::new()?.data_dir().join(executable_name()?).join("mods"));
    match mods.zip(home()) {
        // One that exists stays in use, or a single run with more rights would hide the player's mods.
        Some((mods, home)) if home != mods && (home.is_dir() || is_in_bundle(mods) || !is_writable(mods)) => {
            game.with_home(home)
        }
        _ => game,
    }
}

fn executable_name() -> Option<std::ffi::OsString> {
    Some(std::env::current_exe().ok()?.file_stem()?.to_owned())
}

/// Writing into a macOS bundle breaks its signature, and an update replaces all of it.
fn is_in_bundle(path: &Path) -> bool {
    let is_bundle = |folder: &Path| folder.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("app"));
    path.ancestors().any(|folder| folder.ends_with("Contents") && folder.parent().is_some_and(is_bundle))
}

/// Only trying tells, given access lists and read-only mounts. The folder need not exist yet.
fn is_writable(folder: &Path) -> bool {
    let Some(nearest) = folder.ancestors().find(|path| path.exists()) else { return false };
    let probe = nearest.join(format!(".modatlas-{}", std::process::id()));
    let is_created = fs::File::create(&probe).is_ok();
    _ = fs::remove_file(probe);
    is_created
}
