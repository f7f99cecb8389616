//! Why an image or a definition is skipped.

use super::names::table::Table;
use crate::common::layer_id::LayerId;
use crate::common::name::nearest;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

pub(crate) enum Fault {
    Problem(Box<Problem>),
    /// A name that gives no pixels, and why. Looking for a suggestion waits until it is reported.
    Unknown(String, &'static str),
    /// An image that it needs is broken, which has been reported. The layer is that image's.
    Unreadable(LayerId),
    /// There is nothing to report, or it is reported elsewhere.
    Silent,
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

/// Puts faults into words.
pub(crate) struct Reporter<'a> {
    table: &'a Table<'a>,
    /// The pairs of letters that may still be compared. A suggestion searches every name, so only
    /// the first faults get one.
    comparisons_left: u64,
}

impl<'a> Reporter<'a> {
    pub fn new(table: &'a Table<'a>) -> Self {
        Self { table, comparisons_left: 1 << 29 }
    }

    /// What there is to say about a fault, if anything.
    pub fn problem(&mut self, fault: Fault) -> Option<Problem> {
        match fault {
            Fault::Problem(problem) => Some(*problem),
            Fault::Unknown(name, why) => {
                let suggestion = self.suggest(&name);
                Some(Problem::new(ProblemCode::UnknownSource, format!("`{name}` {why}")).suggesting(suggestion))
            }
            Fault::Unreadable(_) | Fault::Silent => None,
        }
    }

    fn suggest(&mut self, name: &str) -> Option<&'a str> {
        let comparisons = self.table.rows.len() as u64 * (name.len() as u64 + 16).pow(2);
        self.comparisons_left = self.comparisons_left.checked_sub(comparisons)?;
        nearest(name, self.table.rows.iter().map(|row| &*row.name).filter(|other| *other != name))
    }
}
