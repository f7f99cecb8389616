//! Why an image or a definition is skipped.

use super::meter::Spent;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

#[derive(Clone)]
pub(crate) enum Fault {
    Problem(Box<Problem>),
    /// A name that gives no pixels, and why. Looking for a suggestion waits until it is reported.
    UnknownName(String, &'static str),
    UnknownLayer(String),
    /// A source is made from the name in turn.
    Cycle,
    /// An image that it needs is broken, which has been reported. The layer is that image's.
    Unreadable(LayerId),
    /// There is nothing to report, or it is reported elsewhere.
    Silent,
}

impl Fault {
    /// Whether a source is missing or broken.
    pub fn is_lack_of_source(&self) -> bool {
        match self {
            Self::Problem(problem) => problem.code == ProblemCode::UnknownSource,
            Self::Cycle => false,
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
