//! What planning reads.

use foldhash::HashMap;
use index_vec::IndexVec;

use super::entry::Outcome;
use super::names::dependencies::Dependencies;
use super::names::order::Order;
use super::names::table::{RowId, Table};
use super::view::ViewId;
use crate::common::glob::Globs;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::reserve::DataCheck;
use crate::pipeline::survey::Survey;

/// All that is settled before the first name is planned.
pub(crate) struct Known<'a> {
    pub inputs: &'a Inputs,
    pub table: &'a Table<'a>,
    pub dependencies: &'a Dependencies<'a>,
    pub order: &'a Order,
    pub survey: &'a Survey,
    /// Names that are taken to exist, since the game's code would make them if it ran.
    pub trusted: Globs,
    /// What the game asks of the `data` of the names that match.
    pub data_checks: Vec<(Globs, DataCheck)>,
}

/// What the names have come to so far.
pub(crate) struct Outcomes {
    /// In the whole stack. `None` until planned.
    pub whole: IndexVec<RowId, Option<Outcome>>,
    in_views: HashMap<(RowId, ViewId), Outcome>,
}

impl Outcomes {
    pub fn new(table: &Table) -> Self {
        Self { whole: vec![None; table.rows.len()].into(), in_views: HashMap::default() }
    }

    pub fn get(&self, row: RowId, view: ViewId) -> Option<&Outcome> {
        if view == ViewId::WHOLE { self.whole[row].as_ref() } else { self.in_views.get(&(row, view)) }
    }

    pub fn set(&mut self, row: RowId, view: ViewId, outcome: Outcome) {
        if view == ViewId::WHOLE {
            self.whole[row] = Some(outcome);
        } else {
            self.in_views.insert((row, view), outcome);
        }
    }
}
