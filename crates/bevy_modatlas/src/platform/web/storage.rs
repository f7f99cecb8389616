//! Keeping the player's files in IndexedDB. The core has them in memory, and they stay there if the browser refuses.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;
use std::time::Duration;

use bevy::log::warn;
use bevy::tasks::futures_lite::FutureExt;
use idb::{Database, DatabaseEvent, Factory, ObjectStoreParams, TransactionMode, TransactionResult};
use js_sys::Uint8Array;
use modatlas::Game;
use modatlas::internal::{StoredFile, mark_saved, restore_files, unsaved_files};
use wasm_bindgen::JsValue;

use super::wait::Wait;

const FILES: &str = "files";
/// The key of a number that each save changes, by which a tab learns of another's.
const REVISION: &str = "";
/// Some browsers never answer.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Storage {
    /// `None` before the first use. One that couldn't be read is never written to.
    database: RefCell<Option<Result<Rc<Database>, String>>>,
    revision: Cell<Option<f64>>,
    is_busy: Cell<bool>,
    failure: RefCell<Option<String>>,
}

thread_local!(static STORAGE: Rc<Storage> = Rc::default());

/// Runs `change` on the newest files of the game's home, and then saves all that it did, or none of it.
pub(crate) async fn keeping<T>(game: &Game, change: impl AsyncFnOnce() -> T) -> T {
    let storage = STORAGE.with(Rc::clone);
    poll_fn(|_| if storage.is_busy.replace(true) { Poll::Pending } else { Poll::Ready(()) }).await;
    let name = format!("modatlas {}", game.home().unwrap_or("".as_ref()).display());
    let is_first = storage.database.borrow().is_none();
    let database = match storage.database.take() {
        Some(known) => known,
        None => answer(open(name)).await,
    };
    let database = async { answer(read(storage.clone(), database?)).await }.await;
    if is_first && database.is_err() {
        restore_files([]);
    }
    let result = change().await;
    let (unsaved, mut failure) = (unsaved_files(), database.clone().err());
    if let Some(database) = database.clone().ok().filter(|_| !unsaved.is_empty()) {
        failure = answer(write(storage.clone(), database, unsaved)).await.err();
    }
    if let Some(cause) = failure.as_ref().filter(|_| storage.failure.borrow().is_none()) {
        warn!("the browser refuses storage, so mods and choices last only until the page is closed: {cause}");
    }
    storage.failure.replace(failure);
    storage.database.replace(Some(database));
    storage.is_busy.set(false);
    result
}

/// Why the latest changes are only in memory.
pub(crate) fn failure() -> Option<String> {
    STORAGE.with(|storage| storage.failure.borrow().clone())
}

/// A transaction ends unless it is gone on with at once, so the browser runs `request`, and not our frames.
async fn answer<T: 'static>(request: impl Future<Output = Result<T, Failure>> + 'static) -> Result<T, String> {
    let (sender, receiver) = async_channel::bounded(1);
    wasm_bindgen_futures::spawn_local(
        async move { _ = sender.try_send(request.await.map_err(|Failure(cause)| cause)) },
    );
    let mut wait = Wait::new();
    let patience = poll_fn(|_| if wait.so_far() > PATIENCE { Poll::Ready(None) } else { Poll::Pending });
    async { receiver.recv().await.ok() }.or(patience).await.unwrap_or_else(|| Err("it doesn't answer".to_owned()))
}

struct Failure(String);

impl From<idb::Error> for Failure {
    fn from(error: idb::Error) -> Self {
        // The rest is a stack trace.
        Self(error.to_string().lines().next().unwrap_or_default().to_owned())
    }
}

async fn open(name: String) -> Result<Rc<Database>, Failure> {
    let mut request = Factory::new()?.open(&name, Some(1))?;
    request.on_upgrade_needed(|event| {
        _ = event.database().map(|it| it.create_object_store(FILES, ObjectStoreParams::new()))
    });
    Ok(Rc::new(request.await?))
}

async fn read(storage: Rc<Storage>, database: Rc<Database>) -> Result<Rc<Database>, Failure> {
    let files = database.transaction(&[FILES], TransactionMode::ReadOnly)?.object_store(FILES)?;
    let revision = files.get(JsValue::from(REVISION))?.await?.and_then(|value| value.as_f64()).unwrap_or(0.0);
    if storage.revision.get() != Some(revision) {
        // Ours would hide the other tab's list of mods, and the next save would erase what it has installed.
        if !unsaved_files().is_empty() {
            return Err(Failure("another tab has saved since this one couldn't".to_owned()));
        }
        let (paths, contents) = (files.get_all_keys(None, None)?.await?, files.get_all(None, None)?.await?);
        let file = |(path, content): (JsValue, JsValue)| {
            Some((path.as_string().filter(|path| path != REVISION)?, Uint8Array::new(&content).to_vec()))
        };
        restore_files(paths.into_iter().zip(contents).filter_map(file));
        storage.revision.set(Some(revision));
    }
    Ok(database)
}

async fn write(storage: Rc<Storage>, database: Rc<Database>, unsaved: Vec<StoredFile>) -> Result<(), Failure> {
    let transaction = database.transaction(&[FILES], TransactionMode::ReadWrite)?;
    let (files, revision) = (transaction.object_store(FILES)?, js_sys::Math::random());
    let request_all = || {
        for (path, content) in &unsaved {
            match content {
                Some(bytes) => _ = files.put(&Uint8Array::from(&bytes[..]), Some(&path.into()))?,
                None => _ = files.delete(JsValue::from(path))?,
            }
        }
        files.put(&revision.into(), Some(&REVISION.into()))
    };
    if let Err(error) = request_all() {
        _ = transaction.abort();
        return Err(error.into());
    }
    if transaction.await? != TransactionResult::Committed {
        return Err(Failure("it is full, or has given the change up".to_owned()));
    }
    storage.revision.set(Some(revision));
    mark_saved(&unsaved);
    Ok(())
}
