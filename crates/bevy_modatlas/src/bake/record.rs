//! What each bake was last drawn from, so that it is drawn again only if that has changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use modatlas::Problem;
use modatlas::internal::Rebuild;

/// By the bake's name.
pub(crate) type BakeRecords = BTreeMap<String, Arc<BakeRecord>>;

pub(crate) struct BakeRecord {
    /// The sprites that it drew, and those whose absence it counted on.
    pub sources: Vec<String>,
    pub(super) fingerprint: u128,
    #[cfg(feature = "render")]
    pub(super) look: Option<super::look::Look>,
    pub(super) failure: Option<Problem>,
}

/// The records of the bakes whose sprites are as they were.
#[derive(Default)]
pub(crate) struct Unchanged {
    /// These need no more.
    pub kept: BakeRecords,
    /// These can be kept if their entities turn out to be the same too.
    pub doubtful: BakeRecords,
}

impl Unchanged {
    /// Keeps each promise for which `may_differ` doesn't hold. That asks whether its function may spawn something else now.
    pub fn find(loaded: &mut Rebuild, earlier: &BakeRecords, may_differ: impl Fn(&String) -> bool) -> Self {
        let mut unchanged = Self::default();
        for (name, _) in loaded.promised() {
            let Some(record) = earlier.get(&name) else { continue };
            if loaded.fingerprint(&record.sources) != Some(record.fingerprint) {
                continue;
            }
            match (&record.failure, may_differ(&name)) {
                (Some(failure), false) => loaded.supply(&name, Err(failure.clone())),
                (None, false) if loaded.can_keep(&name) => loaded.keep(&name),
                (None, true) if loaded.can_keep(&name) => {
                    unchanged.doubtful.insert(name, record.clone());
                    continue;
                }
                _ => continue,
            }
            unchanged.kept.insert(name, record.clone());
        }
        unchanged
    }
}
