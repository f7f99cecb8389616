//! What planning reads: all that is settled beforehand, and what the names have come to so far.

use foldhash::HashMap;
use index_vec::IndexVec;

use super::cycles::Cycles;
use super::fault::Fault;
use super::graph::Graph;
use super::link::Folded;
use super::names::table::{RowId, Table};
use super::view::{ViewId, Views};
use crate::common::glob::Globs;
use crate::common::problem_list::ProblemList;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::reserve::DataCheck;
use crate::pipeline::survey::Survey;

pub(crate) struct Known<'a> {
    pub inputs: &'a Inputs,
    pub table: &'a Table<'a>,
    pub graph: &'a Graph<'a>,
    pub survey: &'a Survey,
    /// Names that are taken to exist, since the game's code would make them if it ran.
    pub trusted: Globs,
    /// What the game asks of the `data` of the names that match.
    pub data_checks: Vec<(Globs, DataCheck)>,
    pub cycles: Cycles<'a>,
    pub views: Views,
    /// In the whole stack, after any fallback. `None` until planned.
    pub whole: IndexVec<RowId, Option<Folded<'a>>>,
    pub in_views: HashMap<(RowId, ViewId), Folded<'a>>,
}

impl<'a> Known<'a> {
    pub fn new(inputs: &'a Inputs, graph: &'a Graph<'a>, survey: &'a Survey, problems: &mut ProblemList) -> Self {
        let from_code = &inputs.catalog.stack().settings().from_code[..];
        let trusted = Globs::new(if inputs.options.trust_from_code { from_code } else { &[] }).unwrap_or_default();
        let compiled = |(glob, check): &(String, _)| {
            Some((Globs::new([glob]).map_err(|problem| problems.push(*problem)).ok()?, *check))
        };
        Self {
            inputs,
            table: graph.table,
            graph,
            survey,
            trusted,
            data_checks: inputs.reservations.data_checks.iter().filter_map(compiled).collect(),
            cycles: Cycles::new(graph, survey),
            views: Views::new(),
            whole: graph.table.rows.iter().map(|_| None).collect(),
            in_views: HashMap::default(),
        }
    }

    pub fn get(&self, row: RowId, view: ViewId) -> Option<&Folded<'a>> {
        if view == ViewId::WHOLE { self.whole[row].as_ref() } else { self.in_views.get(&(row, view)) }
    }

    /// What `source` has come to, if `row` may have it.
    pub fn source(&self, row: RowId, source: RowId, view: ViewId) -> Result<&Folded<'a>, Fault> {
        if self.cycles.bars(row, source, view) {
            Err(Fault::Cycle)
        } else {
            self.get(source, view).ok_or(Fault::Silent)
        }
    }
}
