//! What a full build leaves for later patches.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::fingerprint::fingerprint;
use crate::common::digest::{Digest, Digester};
use crate::common::problem::Problem;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::plan::Plan;
use crate::pipeline::plan::entry::Entry;
use crate::pipeline::survey::header::Headers;
use crate::platform::workers;

/// What a full build read and made, from which a patch finds what has changed. Clones are cheap.
#[derive(Clone)]
pub struct Basis {
    pub(crate) headers: Arc<Headers>,
    pub(crate) findings: Arc<Findings>,
}

/// The part of it that takes a plan to know.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Findings {
    /// Each planned sprite's fingerprint by the hash of its name, sorted.
    fingerprints: Vec<(u64, u64)>,
    /// What loading found out about sprites, which a patch that skips them can't.
    pub remarks: Vec<Problem>,
}

impl Findings {
    pub async fn of(plan: &Plan, inputs: &Inputs) -> Self {
        let mut fingerprints =
            workers::map_with_scratch(&plan.entries.raw, |digester: &mut Digester, entry: &Entry| {
                (xxh3_64(entry.name.as_bytes()), fingerprint(entry, &plan.recipes, inputs, digester) as u64)
            })
            .await;
        fingerprints.sort_unstable();
        Self { fingerprints, remarks: Vec::new() }
    }

    /// Whether `name` had this fingerprint.
    pub fn has(&self, name: &str, fingerprint: Digest) -> bool {
        self.fingerprints.binary_search(&(xxh3_64(name.as_bytes()), fingerprint as u64)).is_ok()
    }
}

impl std::fmt::Debug for Basis {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Basis").finish_non_exhaustive()
    }
}
