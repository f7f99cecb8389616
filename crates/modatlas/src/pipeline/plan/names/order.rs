//! The order in which names can be planned. It uses no recursion, since a chain can be any length.

use foldhash::{HashMap, HashSet};
use index_vec::index_vec;

use super::dependencies::{Dependencies, Dependency};
use super::row::{Row, Use};
use super::table::{RowId, Table};
use crate::common::layer_id::LayerId;
use crate::format::definition::lineage::Lineage;
use crate::pipeline::plan::budget::{Budget, Spent};
use crate::pipeline::plan::cost::Cost;
use crate::pipeline::plan::view::View;

#[derive(Default)]
pub(crate) struct Order {
    /// Each row comes after its sources, but for those that close a cycle.
    pub rows: Vec<RowId>,
    /// For a row and a source that closes a cycle, that cycle in words.
    pub cycles: HashMap<(RowId, RowId), String>,
    /// Rows that don't wait for the sources of their superseded definitions.
    pruned: HashSet<RowId>,
}

#[derive(Clone, Copy)]
enum State {
    Unseen,
    OnPath(usize),
    Done,
}

impl Order {
    pub fn new(dependencies: &Dependencies, roots: &[RowId], budget: &mut Budget) -> Self {
        let mut order = Self::default();
        let mut in_cycles = order.walk(dependencies, roots, budget);
        // A definition that a later layer supersedes closes no cycle. Where the base mirrors `right` into
        // `left`, a mod can draw `left` and mirror it into `right`.
        in_cycles.retain(|&row| superseded(&dependencies.table.rows[row], &View::WHOLE) > 0);
        if !in_cycles.is_empty() {
            order = Self { pruned: in_cycles, ..Self::default() };
            order.walk(dependencies, roots, budget);
        }
        order
    }

    /// The mentions of names that must be planned before `row`.
    pub fn waits_for<'d>(
        &self,
        row: RowId,
        dependencies: &'d Dependencies,
        view: &View,
    ) -> impl Iterator<Item = &'d Dependency> + use<'d> {
        let skipped = if self.pruned.contains(&row) { superseded(&dependencies.table.rows[row], view) } else { 0 };
        let uses = &dependencies.table.rows[row].definitions;
        let counts = move |place: usize| place >= skipped || uses[place].has_lasting_team();
        dependencies.of(row).iter().filter(move |dependency| !dependency.is_own_image && counts(dependency.place))
    }

    /// Returns the rows that lie on a cycle.
    fn walk(&mut self, dependencies: &Dependencies, roots: &[RowId], budget: &mut Budget) -> HashSet<RowId> {
        let table = dependencies.table;
        let (mut states, mut in_cycles) = (index_vec![State::Unseen; table.rows.len()], HashSet::default());
        // Each row on the way down, with the sources that it has still to visit.
        let mut path = Vec::new();
        for &root in roots {
            let mut next = Some(root);
            loop {
                match next.map(|row| (row, states[row])) {
                    Some((row, State::Unseen)) => {
                        states[row] = State::OnPath(path.len());
                        path.push((row, self.waits_for(row, dependencies, &View::WHOLE)));
                    }
                    Some((row, State::OnPath(start))) => {
                        let (last, cycle) = (path[path.len() - 1].0, path[start..].iter().map(|(row, _)| *row));
                        if let Ok(words) = describe_cycle(last, cycle.clone(), table, budget) {
                            self.cycles.insert((last, row), words);
                            in_cycles.extend(cycle);
                        }
                    }
                    _ => {}
                }
                let Some((_, sources)) = path.last_mut() else { break };
                next = sources.next().map(|dependency| dependency.row);
                if let Some((row, _)) = path.pop_if(|_| next.is_none()) {
                    states[row] = State::Done;
                    self.rows.push(row);
                }
            }
        }
        in_cycles
    }
}

fn describe_cycle(
    last: RowId,
    cycle: impl Iterator<Item = RowId>,
    table: &Table,
    budget: &mut Budget,
) -> Result<String, Spent> {
    let mut words = table.rows[last].name.to_string();
    for row in cycle.map(|row| &table.rows[row]) {
        let payer = row.definitions.iter().rfind(|used| !used.is_blanket()).map_or(LayerId::BASE, |used| used.origin);
        budget.charge(payer, Cost::TRIAL + Cost::copying(row.name.len() as u64 + 5))?;
        words += " → ";
        words += &row.name;
    }
    Ok(words)
}

/// How many of a row's first definitions give way to a later image or a later fresh start.
fn superseded(row: &Row, view: &View) -> usize {
    let top_image = row.images.iter().rfind(|image| !image.is_sheet_image() && view.shows(image.file.layer()));
    let below_image =
        row.definitions.partition_point(|used| top_image.is_some_and(|image| used.layer() < image.file.layer()));
    // A cut starts afresh only where there is an image to cut.
    let first_image = row.contributions(view).find(|it| it.art.is_some()).map(|it| it.layer);
    let starts_afresh = |used: &Use| match used.lineage {
        Lineage::SoFar => false,
        Lineage::OwnImage => first_image.is_some_and(|layer| layer <= used.layer()),
        _ => true,
    };
    match row.definitions.iter().rposition(|used| starts_afresh(used) && view.shows(used.layer())) {
        Some(start) if start < below_image && row.definitions[start].lineage.is_foreign() => below_image,
        start => start.unwrap_or(0),
    }
}
