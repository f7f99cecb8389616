//! The order in which names can be planned. It uses no recursion, since a chain can be any length.

use foldhash::HashMap;

use super::graph::Graph;
use super::table::{Table, split_layer};
use crate::catalog::FileId;
use crate::definition::Reference;
use crate::reserve::Reservation;

#[derive(Default)]
pub(super) struct Walk {
    /// Each row with its sources' rows, which come before it unless they close a cycle.
    pub order: Vec<(usize, Vec<usize>)>,
    /// Every image that these rows may be drawn from.
    pub files: Vec<FileId>,
    /// For a row and a source that closes a cycle, that cycle in words.
    pub cycles: HashMap<(usize, usize), String>,
}

#[derive(Clone, Copy)]
enum State {
    Unseen,
    OnPath(usize),
    Done,
}

pub(super) fn walk(table: &Table, roots: impl Iterator<Item = usize>, graph: &mut Graph) -> Walk {
    let mut walk = Walk::default();
    let mut states = vec![State::Unseen; table.rows.len()];
    // Each row on the way down, its sources, and how many of them have been visited.
    let mut path: Vec<(usize, Vec<usize>, usize)> = Vec::new();
    for root in roots {
        let mut next = Some(root);
        loop {
            match next.map(|row| (row, states[row])) {
                Some((row, State::Unseen)) => {
                    states[row] = State::OnPath(path.len());
                    path.push((row, sources_of(table, row, graph, &mut walk.files), 0));
                }
                Some((row, State::OnPath(start))) => {
                    let last = path[path.len() - 1].0;
                    graph.payer = payer_for(table, last);
                    if graph.charge((path.len() - start) as u64 * 1024).is_ok() {
                        let names: Vec<_> = [last]
                            .into_iter()
                            .chain(path[start..].iter().map(|step| step.0))
                            .map(|row| &*table.rows[row].name)
                            .collect();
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

fn payer_for(table: &Table, row: usize) -> usize {
    table.rows[row].definitions.last().map_or(0, |used| used.located.layer)
}

fn sources_of(table: &Table, row: usize, graph: &mut Graph, files: &mut Vec<FileId>) -> Vec<usize> {
    files.extend(table.rows[row].files());
    let request = match table.rows[row].reservation {
        Some(Reservation::Request(request)) => Some((0, &request.definition)),
        _ => None,
    };
    let mut sources = Vec::new();
    for (layer, definition) in
        table.rows[row].definitions.iter().map(|used| (used.located.layer, &*used.definition)).chain(request)
    {
        graph.payer = layer;
        let references = definition.references();
        if graph.charge(64 * (references.len() + definition.edits.len()) as u64).is_err() {
            continue;
        }
        for reference in references {
            match (reference, split_layer(reference.text())) {
                (Reference::Itself, _) => {}
                (Reference::Pattern(pattern), _) => {
                    sources.extend(table.matching(pattern, row, graph).unwrap_or_default())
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
