//! What one build is to be, and which catalog it starts from.

use std::path::PathBuf;

use modatlas::{Catalog, Filter, Game, MissingBase, Problem};

use super::budget::Budget;
use super::fold_in::FoldInGuard;
use super::half_written::newly_broken;
use super::last_full::LastFullBuild;
use super::triggers::Kind;

pub(super) struct JobOrder {
    pub kind: Kind,
    pub budget: Budget,
    /// The catalog of the atlas on screen.
    pub in_use: Option<Catalog>,
    /// For a patch: the build to lay it over.
    pub patch_on: Option<LastFullBuild>,
    /// For a fold-in.
    pub guard: Option<FoldInGuard>,
    /// The files that have changed since the last full build.
    pub changed: Vec<PathBuf>,
    /// Those that have since the last swap, or `None` if any may have.
    pub changed_since_swap: Option<Vec<PathBuf>>,
    pub default_filter: Filter,
    #[cfg(feature = "watch")]
    pub watcher: Option<crate::mods::watch::Watcher>,
}

impl JobOrder {
    /// The catalog, and the problems of half-saved files for which the one in use stands in.
    ///
    /// The folders are read again only when the game asks, or hot reload has seen a change.
    pub async fn catalog(&self, game: &Game) -> Result<(Catalog, Vec<Problem>), MissingBase> {
        let Some(in_use) = self.in_use.clone().filter(|_| self.kind != Kind::Full) else {
            return Ok((self.open(game).await?, Vec::new()));
        };
        if self.kind != Kind::Patch || self.changed.is_empty() || !self.is_watched() {
            return Ok((in_use, Vec::new()));
        }
        let catalog = self.open(game).await?;
        let passed_over = newly_broken(&catalog, &in_use);
        Ok((if passed_over.is_empty() { catalog } else { in_use }, passed_over))
    }

    pub fn is_watched(&self) -> bool {
        #[cfg(feature = "watch")]
        return self.watcher.is_some();
        #[cfg(not(feature = "watch"))]
        false
    }

    async fn open(&self, game: &Game) -> Result<Catalog, MissingBase> {
        #[cfg(feature = "watch")]
        if let Some(watcher) = &self.watcher {
            return watcher.open(game);
        }
        Catalog::open_async(game).await
    }
}
