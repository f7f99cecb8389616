//! Working out, from headers alone, every frame's size and the recipe for its pixels.
//!
//! All that can be wrong with a definition is found here, and the limits are enforced here, on
//! one thread. Loading then only follows the recipes.

mod cut;
mod definition;
pub(crate) mod explain;
mod image;
mod names;
mod overrides;
pub(crate) mod recipes;
pub(crate) mod sprite;

use foldhash::HashMap;

use self::explain::Explanation;
use self::names::order;
use self::names::table::{self, Table};
use self::recipes::{Graph, Op};
use self::sprite::Planned;
use super::options::{BuildOptions, Groups};
use super::progress::Stage;
use super::reserve::{Reservation, Reservations};
use super::survey::Survey;
use crate::catalog::index::Index;
use crate::common::glob::Globs;
use crate::common::name::{Name, nearest};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::file::Located;

/// What a name came to.
#[derive(Clone)]
pub(crate) enum Outcome {
    Sprite(Planned),
    /// An image that it needs is broken, which has been reported. The layer is that image's.
    Unreadable(usize),
    Nothing,
}

/// Why a definition is skipped.
enum Fault {
    Problem(Box<Problem>),
    /// A name that gives no pixels, and why. Looking for a suggestion waits until it is reported.
    Unknown(String, &'static str),
    /// See [`Outcome::Unreadable`].
    Unreadable(usize),
    /// The cause is reported elsewhere, or is none.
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

pub(crate) struct Entry {
    pub name: Name,
    pub group: usize,
    pub outcome: Outcome,
    /// Whether it goes onto a page. Otherwise it is only an input.
    pub is_packed: bool,
    /// In a patch: a file that it needs has just become unreadable.
    pub is_held: bool,
}

pub(crate) struct Plan {
    pub graph: Graph,
    /// Sorted by name.
    pub entries: Vec<Entry>,
    pub problems: Vec<Problem>,
    /// Only if asked for.
    pub explanations: Vec<Explanation>,
}

/// What a plan is made from.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub index: &'a Index,
    pub reservations: &'a Reservations,
    /// Names to plan, though they may not be reserved.
    pub extra: &'a [Name],
    pub options: &'a BuildOptions,
    pub groups: &'a Groups,
    pub explain: bool,
}

/// Plans one name after another, each after those that it takes pixels from.
struct Planner<'a> {
    inputs: Inputs<'a>,
    table: &'a Table<'a>,
    survey: &'a Survey,
    graph: Graph,
    /// By the table's rows. `None` until planned.
    outcomes: Vec<Option<Outcome>>,
    cycles: HashMap<(usize, usize), String>,
    from_code: Globs,
    problems: Vec<Problem>,
    explanations: Vec<Explanation>,
    /// The pairs of letters that may still be compared to find suggestions.
    comparisons_left: u64,
}

impl Plan {
    /// `None` if the build was cancelled.
    pub fn new(inputs: Inputs, survey: &mut Survey) -> Option<Self> {
        let Inputs { index, options, .. } = inputs;
        let mut problems = Vec::new();
        let mut graph = Graph::new(index);
        let timer = options.progress.enter(Stage::Plan, 1);
        let code = code_definitions(inputs, &mut problems);
        let table = Table::new(index, &code, inputs.reservations, &mut graph);
        let reserved = reserved_rows(inputs, &table, &mut problems);
        let is_root = |&row: &usize| {
            reserved[row] || (inputs.reservations.globs.is_none() && !table.rows[row].definitions.is_empty())
        };
        let roots =
            (0..table.rows.len()).filter(is_root).chain(inputs.extra.iter().filter_map(|name| table.find(name)));
        let walk = order::walk(&table, roots, &mut graph);
        drop(timer);

        survey.cover(index, walk.files, &options.progress);
        let _timer = options.progress.enter(Stage::Plan, 1);
        let mut planner = Planner {
            inputs,
            table: &table,
            survey,
            graph,
            outcomes: vec![None; table.rows.len()],
            cycles: walk.cycles,
            from_code: Globs::new(&index.stack.settings().from_code).unwrap_or_default(),
            problems,
            explanations: Vec::new(),
            comparisons_left: 1 << 29,
        };
        let mut held = vec![false; table.rows.len()];
        for (row, sources) in walk.order {
            if options.progress.is_cancelled() {
                return None;
            }
            planner.outcomes[row] = Some(planner.plan_name(row));
            let just_broke = |file| survey.verdict(file).is_err() && survey.has_changed(index, file);
            held[row] = options.patch.is_some()
                && (table.rows[row].files().any(just_broke) || sources.iter().any(|&source| held[source]));
        }
        let requested: Vec<_> =
            (0..table.rows.len()).filter_map(|row| Some((row, planner.apply_final_request(row)?))).collect();
        for (row, outcome) in requested {
            planner.outcomes[row] = Some(outcome);
        }
        let entries = (0..table.rows.len()).filter_map(|row| planner.finish(row, reserved[row], held[row])).collect();
        Some(Self { entries, graph: planner.graph, problems: planner.problems, explanations: planner.explanations })
    }

    pub fn entry(&self, name: &str) -> Option<usize> {
        self.entries.binary_search_by(|entry| (*entry.name).cmp(name)).ok()
    }
}

impl Planner<'_> {
    /// What there is to say about a fault, if anything.
    fn problem(&mut self, fault: Fault) -> Option<Problem> {
        match fault {
            Fault::Problem(problem) => Some(*problem),
            Fault::Unknown(name, why) => {
                // A suggestion searches every name, so only the first faults get one.
                let comparisons = self.table.rows.len() as u64 * (name.len() as u64 + 16).pow(2);
                let left = self.comparisons_left.checked_sub(comparisons);
                self.comparisons_left = left.unwrap_or(self.comparisons_left);
                let others = self.table.rows.iter().map(|row| &*row.name).filter(|other| *other != name);
                let suggestion = left.and_then(|_| nearest(&name, others));
                Some(Problem::new(ProblemCode::UnknownSource, format!("`{name}` {why}")).suggesting(suggestion))
            }
            Fault::Unreadable(_) | Fault::Silent => None,
        }
    }

    /// Adds the game's mutation, which comes after all else.
    fn finish(&mut self, row: usize, is_reserved: bool, is_held: bool) -> Option<Entry> {
        let name = &self.table.rows[row].name;
        let mut outcome = self.outcomes[row].take()?;
        let is_packed = match &mut outcome {
            Outcome::Sprite(sprite) => {
                if let Some(mutation) = sprite.mutation.take() {
                    let total = sprite.frames.len();
                    for (index, frame) in sprite.frames.iter_mut().enumerate() {
                        let op = Op::Mutate {
                            name: name.clone(),
                            mutation: mutation.clone(),
                            index,
                            total,
                            scale: self.graph.scale(*frame)[0],
                        };
                        frame.node = self.graph.insert(op, &[frame.node], self.graph.size(frame.node));
                    }
                }
                let is_asked_for = matches!(self.inputs.reservations.explicit.get(name), Some(Reservation::Request(_)));
                is_reserved && (sprite.properties.pack.unwrap_or(true) || is_asked_for)
            }
            Outcome::Unreadable(_) => is_reserved,
            Outcome::Nothing => false,
        };
        Some(Entry { name: name.clone(), group: self.inputs.groups.of(name), outcome, is_packed, is_held })
    }
}

/// The game's definitions and requests, as definitions of the base.
fn code_definitions(inputs: Inputs, problems: &mut Vec<Problem>) -> Vec<Located> {
    let located = inputs.reservations.explicit.iter().filter_map(|(name, reservation)| match reservation {
        Reservation::Definition(definition) => Some(Located::new(name, definition.clone(), 0, None)),
        Reservation::Request(request) if !request.is_for(name) => {
            Some(Located::new(name, request.definition.clone(), 0, None))
        }
        _ => None,
    });
    located.filter_map(|located| located.map_err(|problem| problems.push(problem.in_mod(crate::BASE))).ok()).collect()
}

fn reserved_rows(inputs: Inputs, table: &Table, problems: &mut Vec<Problem>) -> Vec<bool> {
    let Inputs { index, reservations, .. } = inputs;
    let selection = reservations.globs.as_ref().map(|globs| {
        let is_valid = |glob: &&String| Globs::new([glob]).map_err(|problem| problems.push(*problem)).is_ok();
        Globs::new(globs.iter().filter(is_valid)).unwrap_or_default()
    });
    for name in reservations.explicit.keys().filter(|name| table.find(name).is_none()) {
        if matches!(&reservations.explicit[name], Reservation::Request(request) if request.is_for(name)) {
            let problem =
                Problem::new(ProblemCode::UnknownSource, format!("the game asks for `{name}`, which no layer has"));
            problems.push(problem.in_mod(crate::BASE).for_sprite(name).suggesting(table.nearest(name)));
        }
    }
    let excluded = Globs::new(&index.stack.settings().exclude).unwrap_or_default();
    let is_reserved = |row: &table::Row| {
        let is_selected =
            || selection.as_ref().is_none_or(|globs| globs.matches(&row.name)) && !excluded.matches(&row.name);
        reservations.explicit.contains_key(&row.name)
            || row.is_made_by_code()
            || (is_selected() && !row.is_only_a_page())
    };
    table.rows.iter().map(is_reserved).collect()
}
