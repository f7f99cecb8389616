//! The order in which names can be planned, and the cycles that stand in its way.
//!
//! Every definition on a cycle fails, so it doesn't matter which name is planned first. But a name does without what it
//! only wants, if that is made from it in turn: a clip's sprite, or the sources of a definition that is replaced. Where the
//! base mirrors `right` into `left`, a mod can so draw `left` and mirror it into `right`.

use std::collections::{BTreeMap, VecDeque};

use foldhash::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::graph::Graph;
use super::link::Link;
use super::names::row::{Art, Role};
use super::names::table::RowId;
use super::view::{View, ViewId};
use crate::format::definition::lineage::Lineage;
use crate::pipeline::survey::Survey;

/// A name, and one that it is made from.
type Edge = (RowId, RowId);

/// How much a name needs a source. A cycle is broken where that is least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// For a link that fails even with it.
    InVain,
    /// For a link that is replaced.
    Idle,
    /// For a clip's sprite, or a replaced template's `team` or `maps`.
    Wish,
    Must,
}

pub(crate) struct Cycles<'a> {
    graph: &'a Graph<'a>,
    survey: &'a Survey,
    /// Each row comes after its sources, but for those that it can't have.
    pub order: Vec<RowId>,
    /// Sets of names that are all made from each other in some view.
    knots: Vec<Vec<RowId>>,
    knot_of: HashMap<RowId, usize>,
    /// The sources that can't be had, for each knot in each view.
    barred: HashMap<(usize, ViewId), HashSet<Edge>>,
    /// Links that are known to fail while no mod is hidden, by their row and place.
    pub failing: HashSet<(RowId, usize)>,
}

impl<'a> Cycles<'a> {
    pub fn new(graph: &'a Graph<'a>, survey: &'a Survey) -> Self {
        let needed = || graph.needs.iter_enumerated().filter_map(|(row, needs)| Some((row, needs.as_ref()?)));
        let order = needed().filter(|(_, needs)| needs.is_empty()).map(|(row, _)| row).collect();
        let (knot_of, barred, failing) = Default::default();
        let mut cycles = Self { graph, survey, order, knots: Vec::new(), knot_of, barred, failing };
        let edges = needed().flat_map(|(row, needs)| needs.iter().map(move |&source| (row, source)));
        let has_needs = |row: &RowId| !graph.needs_of(*row).is_empty();
        for knot in knots(edges.filter(|(_, source)| has_needs(source)), graph.needs.indices().filter(has_needs)) {
            cycles.order.extend(&knot);
            if knot.len() > 1 {
                cycles.knot_of.extend(knot.iter().map(|&row| (row, cycles.knots.len())));
                cycles.knots.push(knot);
            }
        }
        cycles
    }

    pub fn knot_of(&self, row: RowId) -> Option<usize> {
        self.knot_of.get(&row).copied()
    }

    /// Puts the knot that starts at this place of `order` in order, if one does, and returns its rows.
    pub fn untie_at(&mut self, start: usize) -> Option<Vec<RowId>> {
        let knot = self.knot_of(self.order[start])?;
        if start > 0 && self.knot_of(self.order[start - 1]) == Some(knot) {
            return None;
        }
        let (barred, order) = self.untie(knot, &View::WHOLE);
        self.order[start..][..order.len()].copy_from_slice(&order);
        self.barred.insert((knot, ViewId::WHOLE), barred);
        Some(order)
    }

    /// Finds the cycles around a row in a view, and returns how many names that took looking at.
    pub fn prepare(&mut self, row: RowId, id: ViewId, view: &View) -> usize {
        match self.knot_of(row) {
            Some(knot) if !self.barred.contains_key(&(knot, id)) => {
                self.barred.insert((knot, id), self.untie(knot, view).0);
                self.knots[knot].iter().map(|&row| 1 + self.graph.needs_of(row).len()).sum()
            }
            _ => 0,
        }
    }

    /// Whether `row` can't have `source` in a view that is prepared.
    pub fn bars(&self, row: RowId, source: RowId, view: ViewId) -> bool {
        let barred = self.knot_of(row).and_then(|knot| self.barred.get(&(knot, view)));
        barred.is_some_and(|barred| barred.contains(&(row, source)))
    }

    /// A shortest cycle from a name that lies on one back to it.
    pub fn describe(&self, start: RowId) -> String {
        let first = self.graph.needs_of(start).iter().filter(|&&source| self.bars(start, source, ViewId::WHOLE));
        let (mut queue, mut users): (VecDeque<_>, _) = (first.map(|&row| (start, row)).collect(), HashMap::default());
        while let Some((user, row)) = queue.pop_front() {
            if self.knot_of(row) == self.knot_of(start) && !users.contains_key(&row) && !users.contains_key(&start) {
                users.insert(row, user);
                queue.extend(self.graph.needs_of(row).iter().map(|&source| (row, source)));
            }
        }
        let back = std::iter::successors(users.get(&start), |row| users.get(row)).take_while(|&&row| row != start);
        let mut names: Vec<_> = [&start].into_iter().chain(back).chain([&start]).collect();
        names.reverse();
        names.into_iter().map(|&row| &*self.graph.table.rows[row].name).collect::<Vec<_>>().join(" → ")
    }

    /// The edges that must go for a knot to have no cycle in a view, and the order of its rows without them.
    fn untie(&self, knot: usize, view: &View) -> (HashSet<Edge>, Vec<RowId>) {
        let (rows, mut edges) = (&self.knots[knot], BTreeMap::new());
        for &row in rows {
            for (source, need) in self.needs(row, view).into_iter().filter(|(it, _)| self.knot_of(*it) == Some(knot)) {
                edges.entry((row, source)).and_modify(|other| *other = need.max(*other)).or_insert(need);
            }
        }
        let (mut barred, mut kept) = (HashSet::default(), Vec::new());
        for round in [Need::Must, Need::Wish, Need::Idle, Need::InVain] {
            let new = edges.iter().filter(|(_, need)| **need == round).map(|(edge, _)| *edge);
            let numbered = knots(kept.iter().copied().chain(new.clone()), rows.iter().copied()).into_iter().enumerate();
            let knot_of: HashMap<_, _> =
                numbered.flat_map(|(at, rows)| rows.into_iter().map(move |row| (row, at))).collect();
            let (closing, open): (Vec<_>, Vec<_>) = new.partition(|(row, source)| knot_of[row] == knot_of[source]);
            barred.extend(closing);
            kept.extend(open);
        }
        (barred, knots(kept.into_iter(), rows.iter().rev().copied()).concat())
    }

    fn needs(&self, row: RowId, view: &View) -> Vec<(RowId, Need)> {
        let (graph, links) = (self.graph, self.graph.links(row, view));
        let is_readable = |art: &Art| match art {
            Art::File(image) => image.files().into_iter().any(|file| self.survey.sound_header(file).is_some()),
            Art::Code(_) => true,
        };
        let art: Vec<_> = graph.table.rows[row].art(view).filter(|(_, art)| is_readable(art)).collect();
        let has_art = |link: &Link| art.first().is_some_and(|(layer, _)| *layer <= link.layer());
        let has_failed = |link: &Link| link.is_spare || !view.hides_any() && self.failing.contains(&(row, link.place));
        let starts_afresh = |link: &Link| match link.lineage {
            _ if has_failed(link) => false,
            Lineage::SoFar => false,
            Lineage::OwnImage => has_art(link),
            Lineage::Foreign => true,
        };
        // The next image cancels a foreign start, with the links on it.
        let start = links.iter().rposition(starts_afresh);
        let foreign = start.map(|at| &links[at]).filter(|link| link.lineage.is_foreign());
        let mut images = art.iter().filter(|(_, art)| !matches!(art, Art::File(image) if image.is_sheet_image()));
        let cancelling = foreign.and_then(|link| images.find(|(layer, _)| *layer > link.layer()));

        let mut needs = Vec::from_iter(graph.table.sprite_of(row).map(|sprite| (sprite, Need::Wish)));
        for (at, link) in links.iter().enumerate() {
            let is_cancelled = link.role != Role::Request && cancelling.is_some_and(|(layer, _)| link.layer() < *layer);
            let need = match is_cancelled || Some(at) < start {
                _ if has_failed(link) => Need::InVain,
                false => Need::Must,
                true if link.has_lasting_team() || link.has_lasting_maps() => Need::Wish,
                true => Need::Idle,
            };
            let for_stand_in = if has_art(link) || start.is_some() { need.min(Need::Idle) } else { need };
            needs.extend(graph.sources(row, link, view).into_iter().map(|source| (source, for_stand_in)));
            let own = graph.sources(row, &Link { stand_in: None, ..link.clone() }, view);
            needs.extend(own.into_iter().map(|source| (source, need)));
        }
        needs
    }
}

/// The sets of rows that lead to each other, each after those that it leads to. A row on no cycle is a set of its own.
fn knots(edges: impl Iterator<Item = Edge>, rows: impl Iterator<Item = RowId>) -> Vec<Vec<RowId>> {
    let mut graph = DiGraphMap::<_, (), foldhash::fast::RandomState>::default();
    rows.for_each(|row| _ = graph.add_node(row));
    graph.extend(edges);
    let mut knots = kosaraju_scc(&graph);
    knots.iter_mut().for_each(|knot| knot.sort_unstable_by(|one, other| other.cmp(one)));
    knots
}
