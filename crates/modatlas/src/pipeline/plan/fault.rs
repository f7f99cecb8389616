//! Why an image or a definition is skipped.

use super::budget::Spent;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

#[derive(Clone)]
pub(crate) enum Fault {
    Problem(Box<Problem>),
    /// A name that gives no pixels, and why. Looking for a suggestion waits until it is reported.
    UnknownName(String, &'static str),
    UnknownLayer(String),
    /// A source closes a cycle that is reported elsewhere, or that a later layer has ended.
    Unplanned,
    /// An image that it needs is broken, which has been reported. The layer is that image's.
    Unreadable(LayerId),
    /// There is nothing to report, or it is reported elsewhere.
    Silent,
}

impl Fault {
    /// Whether it could be another mod's doing. What is broken or missing in itself is not: a
    /// source that worked without some mod has been mended before it is used.
    pub fn may_be_caused(&self) -> bool {
        matches!(self, Self::Problem(_) | Self::UnknownName(..) | Self::Unplanned)
    }

    /// Whether a source is missing or broken.
    pub fn is_lack_of_source(&self) -> bool {
        match self {
            Self::Problem(problem) => problem.code == ProblemCode::UnknownSource,
            Self::Unplanned => false,
            _ => true,
        }
    }

    /// Names the file at fault, if there is something to say.
    pub fn blamed(self, blame: impl FnOnce(Problem) -> Problem) -> Self {
        match self {
            Self::Problem(problem) => blame(*problem).into(),
            other => other,
        }
    }
}

impl From<Box<Problem>> for Fault {
    fn from(problem: Box<Problem>) -> Self {
        Self::Problem(problem)
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem.into())
    }
}

impl From<Spent> for Fault {
    fn from(_: Spent) -> Self {
        Self::Silent
    }
}
