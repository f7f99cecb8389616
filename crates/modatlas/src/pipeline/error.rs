//! How a build can end without an atlas.

use crate::catalog::Catalog;
use crate::common::text::show_bytes;
use crate::stack::base::MissingBase;

/// Why a step of a build gave no result. Bad mods are never the reason: they are [`Problem`](crate::Problem)s.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// There is no base game.
    #[error(transparent)]
    MissingBase(#[from] MissingBase),
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("the build was cancelled")]
    Cancelled,
    /// The build was past a limit of memory or work. Reserve and load again from this catalog, which
    /// leaves out the mods that were to blame.
    #[error("the build must start again without its largest mod")]
    StartAgain(Catalog),
    /// The [texture budget](crate::BuildOptions::texture_budget) can't hold the base alone, however far it is reduced.
    #[error(
        "the texture budget is {}, but the base needs at least {}: raise it, or let more groups `reduce`",
        show_bytes(*budget),
        show_bytes(*needed)
    )]
    #[non_exhaustive]
    BudgetTooSmall {
        /// In bytes.
        budget: u64,
        /// In bytes.
        needed: u64,
    },
}
