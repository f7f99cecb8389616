//! Keeping the player's files in the browser's database. The core has them in memory, and they stay there while the
//! browser refuses.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::task::Poll;
use std::time::Duration;

use bevy::log::warn;
use bevy::tasks::futures_lite::FutureExt;
use modatlas::internal::{SUSPECTS_FILE, StoredFile, game_id, mark_saved, restore_files, unsaved_files};
use modatlas::{Game, LoadOrder};

use super::background::Background;
use super::database::{self, Contents, Failure, Revision};
use super::places::default_home;
use super::wait::Wait;

/// Some browsers never answer.
const PATIENCE: Duration = Duration::from_secs(10);
/// Each further try waits twice as long.
const FIRST_RETRY: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Storage {
    is_busy: Cell<bool>,
    has_tried: Cell<bool>,
    is_retrying: Cell<bool>,
    /// `None` until the database has been read. It is not written to before that.
    revision: Cell<Option<Revision>>,
    has_read_late: Cell<bool>,
    failure: RefCell<Option<String>>,
}

thread_local!(static STORAGE: Rc<Storage> = Rc::default());

/// Runs `change` on the newest files of the game's home, and then saves all that it did, or none of it.
pub(crate) async fn keeping<T>(game: &Game, change: impl AsyncFnOnce() -> T) -> T {
    let storage = STORAGE.with(Rc::clone);
    let (result, is_kept) = storage.keep(game, change).await;
    if !is_kept && !storage.is_retrying.replace(true) {
        let game = game.clone();
        Background::start(async move || retry(&game).await);
    }
    result
}

/// Why the latest changes are only in memory.
pub(crate) fn failure() -> Option<String> {
    STORAGE.with(|storage| storage.failure.borrow().clone())
}

/// Whether the player's files have arrived after a build went ahead without them. It says so once.
pub(crate) fn has_arrived_late() -> bool {
    STORAGE.with(|storage| storage.has_read_late.take())
}

async fn retry(game: &Game) {
    let (storage, mut delay) = (STORAGE.with(Rc::clone), FIRST_RETRY);
    loop {
        sleep(delay).await;
        if let ((), true) = storage.keep(game, async || {}).await {
            return storage.is_retrying.set(false);
        }
        delay *= 2;
    }
}

impl Storage {
    /// Also returns whether the database has all that is in memory.
    async fn keep<T>(&self, game: &Game, change: impl AsyncFnOnce() -> T) -> (T, bool) {
        poll_fn(|_| if self.is_busy.replace(true) { Poll::Pending } else { Poll::Ready(()) }).await;
        let place = Place::of(game).await;
        let has_place = place.is_ok();
        let read = async { self.read(place?).await }.await;
        if !self.has_tried.replace(true) && read.is_err() {
            restore_files([]);
        }
        let result = change().await;
        let failure = async { self.write(read?).await }.await.err();

        let is_kept = failure.is_none();
        // A failed download is the build's to tell.
        if has_place || !unsaved_files().is_empty() {
            let is_news = self.failure.replace(failure.clone()).is_none();
            if is_news && let Some(cause) = failure {
                warn!("the browser refuses storage, so mods and choices last only until the page is closed: {cause}");
            }
        }
        self.is_busy.set(false);
        (result, is_kept)
    }

    /// Brings what is in memory up to date.
    async fn read(&self, place: Place) -> Result<(Place, Revision), String> {
        let (name, known) = (place.database.clone(), self.revision.get());
        let read = answer(async move || database::read(&name, known).await).await?;
        let Some(Contents { mut revision, mut files }) = read else {
            return Ok((place, known.unwrap_or(Revision::NEVER_SAVED)));
        };
        if revision == Revision::NEVER_SAVED && files.is_empty() {
            files = place.earlier_files().await?;
            if files.is_empty() && known.is_none() && self.has_tried.get() {
                // There is nothing that the changes since the first try could hide.
                self.revision.set(Some(revision));
                return Ok((place, revision));
            }
            if !files.is_empty() {
                let copies = files.iter().map(|(key, bytes)| (key.clone(), Some(bytes[..].into())));
                revision = place.write(revision, copies.collect()).await?;
            }
        }

        let unsaved = unsaved_files();
        // Ours would hide the stored list of mods, and the next save would erase what that has installed.
        if unsaved.iter().any(is_the_players) {
            return Err("what is stored has changed since this tab couldn't save".to_owned());
        }
        mark_saved(&unsaved);
        place.restore(files);
        self.has_read_late.set(known.is_none() && self.has_tried.get());
        self.revision.set(Some(revision));
        Ok((place, revision))
    }

    async fn write(&self, (place, known): (Place, Revision)) -> Result<(), String> {
        let unsaved = unsaved_files();
        if unsaved.is_empty() {
            return Ok(());
        }
        // Not before, since some browsers ask the player.
        if unsaved.iter().any(is_the_players) {
            database::ask_to_persist();
        }
        let changes = unsaved.iter().map(|(path, content)| (place.key_of(path), content.clone()));
        self.revision.set(Some(place.write(known, changes.collect()).await?));
        mark_saved(&unsaved);
        Ok(())
    }
}

fn is_the_players((path, _): &StoredFile) -> bool {
    !path.ends_with(SUSPECTS_FILE)
}

/// Where a game's home is stored.
struct Place {
    database: String,
    home: PathBuf,
    /// Then the database is named after the id and not the home, and its keys leave the home out.
    goes_by_id: bool,
}

impl Place {
    async fn of(game: &Game) -> Result<Self, String> {
        let home = game.home().unwrap_or(Path::new("")).to_owned();
        // A game that names its home is taken at its word.
        if home == default_home()
            && let Some(id) = game_id(game).await.map_err(|error| error.to_string())?
        {
            return Ok(Self { database: format!("modatlas-game {id}"), home, goes_by_id: true });
        }
        Ok(Self { database: database_of_home(&home), home, goes_by_id: false })
    }

    fn key_of(&self, path: &str) -> String {
        match Path::new(path).strip_prefix(&self.home) {
            Ok(inner) if self.goes_by_id => inner.to_string_lossy().into_owned(),
            _ => path.to_owned(),
        }
    }

    fn path_of(&self, key: String) -> String {
        if self.goes_by_id { self.home.join(key).to_string_lossy().into_owned() } else { key }
    }

    /// What the game stored in this page's folder before it had an id.
    async fn earlier_files(&self) -> Result<Vec<(String, Vec<u8>)>, String> {
        if !self.goes_by_id {
            return Ok(Vec::new());
        }
        let name = database_of_home(&self.home);
        let contents = answer(async move || database::read(&name, None).await).await?;
        let files = contents.into_iter().flat_map(|contents| contents.files);
        Ok(files.map(|(path, bytes)| (self.key_of(&path), bytes)).collect())
    }

    /// Choices that don't parse are passed over, since the player has no way to correct or delete them.
    fn restore(&self, files: Vec<(String, Vec<u8>)>) {
        let mut files: Vec<_> = files.into_iter().map(|(key, bytes)| (self.path_of(key), bytes)).collect();
        let choices = self.home.join("load_order.ron");
        files.retain(|(path, bytes)| Path::new(path) != choices || LoadOrder::parses(bytes));
        restore_files(files);
    }

    async fn write(&self, known: Revision, changes: Vec<StoredFile>) -> Result<Revision, String> {
        let name = self.database.clone();
        answer(async move || database::write(&name, known, &changes).await).await
    }
}

fn database_of_home(home: &Path) -> String {
    format!("modatlas {}", home.display())
}

/// A transaction ends unless it is gone on with at once, so the browser runs `request`, and not our frames. It has a
/// second try, since the first may only find that the browser has dropped its connection to the database.
async fn answer<T: 'static>(request: impl AsyncFn() -> Result<T, Failure> + 'static) -> Result<T, String> {
    let (sender, receiver) = async_channel::bounded(1);
    wasm_bindgen_futures::spawn_local(async move {
        let mut answer = request().await;
        if answer.is_err() {
            answer = request().await;
        }
        _ = sender.try_send(answer.map_err(|Failure(cause)| cause));
    });
    let silence = async {
        sleep(PATIENCE).await;
        None
    };
    async { receiver.recv().await.ok() }.or(silence).await.unwrap_or_else(|| Err("it doesn't answer".to_owned()))
}

async fn sleep(time: Duration) {
    let mut wait = Wait::new();
    poll_fn(|_| if wait.so_far() > time { Poll::Ready(()) } else { Poll::Pending }).await;
}
