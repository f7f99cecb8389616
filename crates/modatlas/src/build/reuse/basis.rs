//! What a full build leaves for later patches.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::fingerprint::Snapshot;
use crate::build::plan::Plan;
use crate::build::survey::Headers;
use crate::common::digest::Digest;
use crate::common::problem::Problem;

/// What a full build read and made, from which a patch finds what has changed. Clones are cheap.
#[derive(Clone, Serialize, Deserialize)]
pub struct Basis {
    pub(crate) headers: Arc<Headers>,
    /// Each planned sprite's fingerprint by the hash of its name, sorted.
    fingerprints: Arc<[(u64, u64)]>,
    /// What loading found out about sprites, which a patch that skips them can't.
    pub(crate) remarks: Arc<[Problem]>,
}

impl Basis {
    pub(crate) fn new(snapshot: Snapshot, plan: &Plan, remarks: &[Problem]) -> Self {
        let names = plan.entries.iter().map(|entry| xxh3_64(entry.name.as_bytes()));
        let mut fingerprints: Vec<_> =
            names.zip(snapshot.fingerprints).map(|(name, digest)| (name, digest as u64)).collect();
        fingerprints.sort_unstable();
        Self { headers: snapshot.headers.into(), fingerprints: fingerprints.into(), remarks: remarks.into() }
    }

    /// Whether `name` had this fingerprint.
    pub(crate) fn has(&self, name: &str, fingerprint: Digest) -> bool {
        self.fingerprints.binary_search(&(xxh3_64(name.as_bytes()), fingerprint as u64)).is_ok()
    }
}

impl std::fmt::Debug for Basis {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Basis").finish_non_exhaustive()
    }
}
