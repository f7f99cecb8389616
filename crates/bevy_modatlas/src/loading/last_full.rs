//! The build that patches are laid over.

use std::collections::BTreeMap;
use std::sync::Arc;

use modatlas::internal::Basis;

use crate::atlas::ModAtlasInner;

/// The sprites that each bake drew.
pub(super) type BakeInputs = BTreeMap<String, Vec<String>>;

/// Clones are cheap.
#[derive(Clone)]
pub(super) struct LastFullBuild {
    pub contents: Arc<ModAtlasInner>,
    pub basis: Basis,
    /// The `LateSprites` revision that it includes.
    pub late_revision: u64,
    pub bake_inputs: Arc<BakeInputs>,
}
