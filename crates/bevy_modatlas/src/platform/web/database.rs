//! Files in IndexedDB. Each call opens a connection of its own, since a browser may drop one at any time.

use idb::{DatabaseEvent, Factory, ObjectStore, ObjectStoreParams, TransactionMode, TransactionResult};
use js_sys::Uint8Array;
use modatlas::internal::StoredFile;
use wasm_bindgen::{JsCast, JsValue};

const FILES: &str = "files";
/// The key of the [`Revision`].
const REVISION: &str = "";

/// A number that each save changes, by which a tab learns of another's.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Revision(f64);

impl Revision {
    pub const NEVER_SAVED: Self = Self(0.0);
}

pub(super) struct Contents {
    pub revision: Revision,
    pub files: Vec<(String, Vec<u8>)>,
}

/// Why, in words for the player.
pub(super) struct Failure(pub String);

impl From<idb::Error> for Failure {
    fn from(error: idb::Error) -> Self {
        // The rest is a stack trace.
        Self(error.to_string().lines().next().unwrap_or_default().to_owned())
    }
}

/// `None` if it is still at the `known` revision. What has been damaged is left out.
pub(super) async fn read(name: &str, known: Option<Revision>) -> Result<Option<Contents>, Failure> {
    let connection = Connection::open(name).await?;
    let store = connection.files()?;
    let revision = revision_of(&store).await?;
    if known == Some(revision) {
        return Ok(None);
    }
    let mut files = Vec::new();
    let keys = store.get_all_keys(None, None)?.await?;
    for key in keys.iter().filter_map(JsValue::as_string).filter(|key| key != REVISION) {
        // A request that fails ends its transaction, so each file has its own.
        match connection.files()?.get(JsValue::from(&key))?.await {
            Ok(Some(content)) if content.is_instance_of::<Uint8Array>() => {
                files.push((key, Uint8Array::unchecked_from_js(content).to_vec()));
            }
            // The browser has lost its content for good. Any other error may pass.
            Err(idb::Error::DomException(error)) if error.name() == "NotReadableError" => {}
            other => _ = other?,
        }
    }
    if revision_of(&connection.files()?).await? != revision {
        return Err(Failure("another tab is saving".to_owned()));
    }
    Ok(Some(Contents { revision, files }))
}

/// Makes all of the `changes` or none, unless it has left the `known` revision. Returns the new one.
pub(super) async fn write(name: &str, known: Revision, changes: &[StoredFile]) -> Result<Revision, Failure> {
    let connection = Connection::open(name).await?;
    let transaction = connection.0.transaction(&[FILES], TransactionMode::ReadWrite)?;
    let (store, revision) = (transaction.object_store(FILES)?, 1.0 + js_sys::Math::random());
    if revision_of(&store).await? != known {
        return Err(Failure("another tab has saved meanwhile".to_owned()));
    }
    let request_all = || {
        for (key, content) in changes {
            match content {
                Some(bytes) => _ = store.put(&Uint8Array::from(&bytes[..]), Some(&key.into()))?,
                None => _ = store.delete(JsValue::from(key))?,
            }
        }
        store.put(&revision.into(), Some(&REVISION.into()))
    };
    if let Err(error) = request_all() {
        _ = transaction.abort();
        return Err(error.into());
    }
    if !matches!(transaction.await, Ok(TransactionResult::Committed)) {
        return Err(Failure("it is full, or has given the change up".to_owned()));
    }
    Ok(Revision(revision))
}

/// Asks the browser not to clear the site's data when it is short of room, or the player stays away.
pub(super) fn ask_to_persist() {
    let Some(manager) = web_sys::window().map(|window| window.navigator().storage()) else { return };
    // A page that isn't served securely has none.
    if !manager.is_undefined()
        && let Ok(answer) = manager.persist()
    {
        wasm_bindgen_futures::spawn_local(async { _ = wasm_bindgen_futures::JsFuture::from(answer).await });
    }
}

async fn revision_of(store: &ObjectStore) -> Result<Revision, Failure> {
    let stored = store.get(JsValue::from(REVISION))?.await?;
    Ok(stored.and_then(|value| value.as_f64()).map_or(Revision::NEVER_SAVED, Revision))
}

struct Connection(idb::Database);

impl Connection {
    async fn open(name: &str) -> Result<Self, Failure> {
        let connection = Self::open_at(name, None).await?;
        if connection.0.store_names().iter().any(|store| store == FILES) {
            return Ok(connection);
        }
        // Only a new version can add a store.
        let next = connection.0.version()? + 1;
        drop(connection);
        Self::open_at(name, Some(next)).await
    }

    async fn open_at(name: &str, version: Option<u32>) -> Result<Self, Failure> {
        let mut request = Factory::new()?.open(name, version)?;
        request.on_upgrade_needed(|event| {
            _ = event.database().map(|it| it.create_object_store(FILES, ObjectStoreParams::new()));
        });
        Ok(Self(request.await?))
    }

    fn files(&self) -> Result<ObjectStore, Failure> {
        Ok(self.0.transaction(&[FILES], TransactionMode::ReadOnly)?.object_store(FILES)?)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.0.close();
    }
}
