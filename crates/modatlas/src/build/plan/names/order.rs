//! The order in which names can be planned. It uses no recursion, since a chain can be any length.

use foldhash::{HashMap, HashSet};
use index_vec::index_vec;

use super::row::Row;
use super::table::{RowId, Table};
use crate::build::plan::budget::{Budget, MENTION_COST, STEP_COST};
use crate::build::reserve::Reservation;
use crate::catalog::inner::FileId;
use crate::common::layer_id::LayerId;
use crate::common::name::split_layer;
use crate::format::definition::Reference;
use crate::format::definition::lineage::Lineage;

/// For a row and a source that closes a cycle, that cycle in words.
pub(crate) type Cycles = HashMap<(RowId, RowId), String>;

#[derive(Default)]
pub(crate) struct Walk {
    /// Each row with its sources' rows, which come before it unless they close a cycle.
    pub order: Vec<(RowId, Vec<RowId>)>,
    /// Every image that these rows may be drawn from.
    pub files: Vec<FileId>,
    pub cycles: Cycles,
    in_cycles: HashSet<RowId>,
}

#[derive(Clone, Copy)]
enum State {
    Unseen,
    OnPath(usize),
    Done,
}

pub(crate) fn walk(table: &Table, roots: impl Iterator<Item = RowId> + Clone, budget: &mut Budget) -> Walk {
    let mut walk = walk_once(table, roots.clone(), &HashSet::default(), budget);
    // A definition that a later layer supersedes closes no cycle. Where the base mirrors `right` into
    // `left`, a mod can draw `left` and mirror it into `right`.
    walk.in_cycles.retain(|&row| superseded(&table.rows[row]) > 0);
    if walk.in_cycles.is_empty() { walk } else { walk_once(table, roots, &walk.in_cycles, budget) }
}

/// How many of a row's first definitions give way to a later image or a later fresh start.
fn superseded(row: &Row) -> usize {
    let lineages: Vec<_> = row.definitions.iter().map(|used| Lineage::of(used.definition(), &row.name)).collect();
    let top_image =
        row.images.iter().rfind(|image| !image.is_sheet_image()).map_or(LayerId::BASE, |image| image.file.layer());
    let below_image = row.definitions.partition_point(|used| used.located.layer < top_image);
    match lineages.iter().rposition(|&lineage| lineage != Lineage::SoFar) {
        Some(start) if start < below_image && lineages[start].is_foreign() => below_image,
        start => start.unwrap_or(0),
    }
}

/// The rows in `pruned` don't wait for the sources of their superseded definitions.
fn walk_once(table: &Table, roots: impl Iterator<Item = RowId>, pruned: &HashSet<RowId>, budget: &mut Budget) -> Walk {
    let mut walk = Walk::default();
    let mut states = index_vec![State::Unseen; table.rows.len()];
    // Each row on the way down, its sources, and how many of them have been visited.
    let mut path: Vec<(RowId, Vec<RowId>, usize)> = Vec::new();
    for root in roots {
        let mut next = Some(root);
        loop {
            match next.map(|row| (row, states[row])) {
                Some((row, State::Unseen)) => {
                    states[row] = State::OnPath(path.len());
                    let skipped = if pruned.contains(&row) { superseded(&table.rows[row]) } else { 0 };
                    path.push((row, sources_of(table, row, skipped, budget, &mut walk.files), 0));
                }
                Some((row, State::OnPath(start))) => {
                    let last = path[path.len() - 1].0;
                    budget.payer = payer_for(table, last);
                    if budget.charge((path.len() - start) as u64 * MENTION_COST).is_ok() {
                        let names: Vec<_> = [last]
                            .into_iter()
                            .chain(path[start..].iter().map(|step| step.0))
                            .map(|row| &*table.rows[row].name)
                            .collect();
                        walk.in_cycles.extend(path[start..].iter().map(|step| step.0));
                        walk.cycles.insert((last, row), names.join(" → "));
                    }
                }
                _ => {}
            }
            let Some((_, sources, visited)) = path.last_mut() else { break };
            next = sources.get(*visited).copied();
            *visited += 1;
            if let Some((row, sources, _)) = path.pop_if(|_| next.is_none()) {
                states[row] = State::Done;
                walk.order.push((row, sources));
            }
        }
    }
    walk
}

fn payer_for(table: &Table, row: RowId) -> LayerId {
    table.rows[row].definitions.last().map_or(LayerId::BASE, |used| used.located.layer)
}

fn sources_of(table: &Table, row: RowId, skipped: usize, budget: &mut Budget, files: &mut Vec<FileId>) -> Vec<RowId> {
    files.extend(table.rows[row].files());
    let request = match table.rows[row].reservation {
        Some(Reservation::Request(request)) => Some((LayerId::BASE, &request.definition)),
        _ => None,
    };
    let mut sources = Vec::new();
    let definitions = table.rows[row].definitions.iter().map(|used| (used.located.layer, used.definition()));
    for (number, (layer, definition)) in definitions.chain(request).enumerate() {
        budget.payer = layer;
        let references = definition.references();
        if budget.charge(STEP_COST * (references.len() + definition.edits.len()) as u64).is_err() {
            continue;
        }
        for reference in references {
            match (reference, split_layer(reference.text())) {
                (Reference::Itself, _) => {}
                (_, (None, _)) if number < skipped => {}
                (Reference::Pattern(pattern), _) => {
                    sources.extend(table.matching(pattern, row, budget).unwrap_or_default())
                }
                // A layer's own image needs no other definition, so it can close no cycle.
                (_, (Some(_), name)) => {
                    files.extend(table.find(name).into_iter().flat_map(|source| table.rows[source].files()))
                }
                (_, (None, name)) => sources.extend(table.find(name).filter(|&source| source != row)),
            }
        }
    }
    sources
}
