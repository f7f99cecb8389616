//! The graph of which mods must load before which. It knows mods only by their rank.

use foldhash::{HashMap, HashSet};
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, NodeFiltered, Walker};

index_vec::define_index_type! {
    /// A mod's place by the player's list, and then by its id.
    pub(super) struct Rank = u32;
}

/// The manifest's field that a rule comes from, the strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Field {
    Requires,
    After,
    Before,
}

/// What the mod `by` says about `other`.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub by: Rank,
    pub field: Field,
    pub other: Rank,
}

/// An edge leads from each mod to each that must come before it.
pub(super) struct Order(DiGraph<(), ()>);

impl Order {
    pub fn new(mods: usize, rules: &[Rule]) -> Self {
        let edge = |rule: &Rule| {
            if rule.field == Field::Before {
                (rule.other.raw(), rule.by.raw())
            } else {
                (rule.by.raw(), rule.other.raw())
            }
        };
        let mut edges: Vec<_> = rules.iter().map(edge).collect();
        // A walk follows a mod's edges in the order in which they were added.
        edges.sort_unstable();
        let mut graph = DiGraph::with_capacity(mods, edges.len());
        (0..mods).for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(edges);
        Self(graph)
    }

    /// By rank, but each mod comes after those that it must.
    pub fn sorted(&self) -> Vec<Rank> {
        let (mut walk, mut order) = (DfsPostOrder::empty(&self.0), Vec::new());
        for start in self.0.node_indices() {
            walk.move_to(start);
            order.extend((&mut walk).iter(&self.0).map(rank_of));
        }
        order
    }

    /// Each set of mods that must all load before each other.
    pub fn knots(&self) -> Vec<Vec<Rank>> {
        let is_knot = |members: &Vec<NodeIndex>| members.len() > 1 || self.0.contains_edge(members[0], members[0]);
        kosaraju_scc(&self.0)
            .into_iter()
            .filter(is_knot)
            .map(|members| members.into_iter().map(rank_of).collect())
            .collect()
    }

    /// A shortest way from `start` round its knot, with both ends.
    pub fn cycle(&self, start: Rank, knot: &[Rank]) -> Vec<Rank> {
        let (start, within) =
            (NodeIndex::new(start.index()), NodeFiltered::from_fn(&self.0, |node| knot.contains(&rank_of(node))));
        let way = astar(&within, start, |last| self.0.contains_edge(last, start), |_| 1, |_| 0);
        way.into_iter().flat_map(|(_, way)| way).chain([start]).map(rank_of).collect()
    }
}

fn rank_of(node: NodeIndex) -> Rank {
    Rank::new(node.index())
}

/// Takes the weakest rules out of each cycle, and returns them. No cycle may be of `requires` alone.
///
/// The weakest are those of a mod that no other in the knot names, since without that mod the others
/// would be in order. Then `before` is weaker than `after`, and then a later mod than an earlier one.
pub(super) fn break_cycles(mods: usize, rules: &mut Vec<Rule>) -> Vec<Rule> {
    /// Each round searches the whole graph. The last takes all that is left of each knot but `requires`.
    const ROUNDS: usize = 32;
    let mut dropped = Vec::new();
    for round in 1..=ROUNDS {
        let knots = Order::new(mods, rules).knots();
        if knots.is_empty() {
            break;
        }
        let knot_of: HashMap<Rank, usize> =
            knots.iter().enumerate().flat_map(|(number, knot)| knot.iter().map(move |&rank| (rank, number))).collect();
        let knot_around =
            |rule: &Rule| knot_of.get(&rule.by).filter(|&knot| knot_of.get(&rule.other) == Some(knot)).copied();
        let named: HashSet<_> =
            rules.iter().filter(|rule| knot_around(rule).is_some()).map(|rule| rule.other).collect();
        let weakness =
            |rule: &Rule| (rule.field != Field::Requires).then(|| (!named.contains(&rule.by), rule.field, rule.by));
        let mut weakest = vec![None; knots.len()];
        for (rule, knot) in rules.iter().filter_map(|rule| Some((rule, knot_around(rule)?))) {
            weakest[knot] = weakest[knot].max(weakness(rule));
        }
        let gives_way = |rule: &mut Rule| {
            rule.field != Field::Requires
                && knot_around(rule).is_some_and(|knot| round == ROUNDS || weakness(rule) == weakest[knot])
        };
        dropped.extend(rules.extract_if(.., gives_way));
    }
    dropped
}
