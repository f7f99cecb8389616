//! What one build is to be, and which catalog it starts from.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use modatlas::{BuildError, Catalog, Filter, Game, Problem, Progress};

use super::budget::Budget;
use super::groups::GroupNames;
use super::half_written::newly_broken;
use super::prepare::Shown;
use super::triggers::Kind;
use crate::bake::record::BakeRecords;
use crate::mods::variables::Assignment;

/// The images that are loaded by path and drawn from pages, by their normalized paths.
pub(super) type Paths = Arc<BTreeMap<Arc<str>, Filter>>;

#[derive(Clone)]
pub(super) struct JobOrder {
    pub kind: Kind,
    /// For one that is ahead.
    pub assignment: Option<Assignment>,
    pub budget: Budget,
    /// The catalog of the atlas on screen.
    pub in_use: Option<Catalog>,
    pub passed_over: Vec<Problem>,
    pub shown: Option<Shown>,
    /// Whether the pages on screen can stay.
    pub has_pages: bool,
    /// Whether uncompressed pages keep their pixels after the upload.
    pub keeps_pixels: bool,
    pub bakes: Arc<BakeRecords>,
    /// The `LateSprites` revision on screen.
    pub late_revision: u64,
    pub groups: GroupNames,
    pub paths: Paths,
    /// The files that have changed since the last swap, or `None` if any may have.
    pub changed_since_swap: Option<Vec<PathBuf>>,
    pub default_filter: Filter,
    #[cfg(feature = "watch")]
    pub watcher: Option<crate::mods::watch::Watcher>,
}

impl JobOrder {
    /// The catalog, and the problems of half-saved files for which the one in use stands in.
    ///
    /// The folders are read again only when the game asks, or hot reload has seen a change.
    pub async fn catalog(&self, game: &Game, progress: &Progress) -> Result<(Catalog, Vec<Problem>), BuildError> {
        let Some((in_use, changed)) = self.in_use.clone().zip(self.changed_images()) else {
            return Ok((self.open(game, progress).await?, Vec::new()));
        };
        if changed.is_empty() {
            return Ok((in_use, self.passed_over.clone()));
        }
        let catalog = self.open(game, progress).await?;
        let passed_over = newly_broken(&catalog, &in_use);
        Ok((if passed_over.is_empty() { catalog } else { in_use }, passed_over))
    }

    /// The paths below which images are looked at again, or `None` for all.
    pub fn changed_images(&self) -> Option<Vec<PathBuf>> {
        if matches!(self.kind, Kind::Full | Kind::Ahead) { None } else { self.changed_since_swap.clone() }
    }

    async fn open(&self, game: &Game, progress: &Progress) -> Result<Catalog, BuildError> {
        let open = async || Catalog::open_unless(game, || progress.is_cancelled()).await?.ok_or(BuildError::Cancelled);
        #[cfg(feature = "watch")]
        if let Some(watcher) = &self.watcher {
            return watcher.open(game, open).await;
        }
        open().await
    }
}
