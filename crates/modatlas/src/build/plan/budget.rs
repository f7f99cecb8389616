//! What each layer has cost so far, in bytes of the build's limit.
//!
//! Work that makes no pixels has a price in bytes too, so that no amount of it is free.

use index_vec::{IndexVec, index_vec};

use crate::catalog::inner::CatalogInner;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::show_bytes;

/// Copying a frame, or looking at a name or an edit.
pub(crate) const STEP_COST: u64 = 64;
/// Trying a glob or a template on a name.
pub(crate) const TRIAL_COST: u64 = 128;
/// Compiling a glob takes about as long as a thousand trials.
pub(crate) const GLOB_COST: u64 = 1000 * TRIAL_COST;
/// One more mention of a frame or a name.
pub(crate) const MENTION_COST: u64 = 1024;
/// The least that a recipe costs, so that countless tiny ones can't get round the budget.
pub(crate) const RECIPE_COST: u64 = 4096;

pub(crate) struct Budget {
    limit: u64,
    charges: IndexVec<LayerId, u64>,
    total: u64,
    /// The layer that is charged now.
    pub payer: LayerId,
}

impl Budget {
    pub fn new(catalog: &CatalogInner) -> Self {
        let charges = index_vec![0; catalog.layers().len()];
        Self { limit: catalog.limits().build_bytes, charges, total: 0, payer: LayerId::BASE }
    }

    /// Fails once the payer alone is past the limit, or all together are past twice the limit.
    /// Going on that far shows who is really the largest.
    pub fn charge(&mut self, bytes: u64) -> Result<(), Box<Problem>> {
        self.charges[self.payer] = self.charges[self.payer].saturating_add(bytes);
        self.total = self.total.saturating_add(bytes);
        if self.charges[self.payer] <= self.limit && self.total / 2 <= self.limit {
            return Ok(());
        }
        Err(Problem::new(ProblemCode::LimitExceeded, past_limit(self.limit)).into())
    }

    pub fn into_charges(self) -> IndexVec<LayerId, u64> {
        self.charges
    }
}

pub(crate) fn past_limit(limit: u64) -> String {
    format!("the build is past its limit of {} of pixels", show_bytes(limit))
}
