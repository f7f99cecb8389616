//! Working out, from headers alone, every frame's size and the recipe for its pixels.
//!
//! All that can be wrong with a definition is found here, and the limits are enforced here, on
//! one thread. Loading then only follows the recipes.

mod arrays;
mod budget;
mod cut;
mod definition;
mod draft;
pub(crate) mod entry;
pub(crate) mod explain;
mod fault;
mod image;
mod names;
pub(crate) mod overrides;
mod properties;
pub(crate) mod recipes;
mod requests;
pub(crate) mod sprite;
mod total;

use index_vec::{IndexVec, index_vec};

use self::arrays::slice_sizes;
use self::budget::Budget;
use self::definition::source::Sources;
use self::draft::Draft;
use self::entry::{Entry, EntryId, Outcome};
use self::explain::Explanation;
use self::fault::Reporter;
use self::image::read::ImageReader;
use self::names::order::{self, Walk};
use self::names::reserved::reserved_rows;
use self::names::row::Row;
use self::names::table::{RowId, Table};
use self::names::table_of;
use self::overrides::Combination;
use self::recipes::Recipes;
use self::requests::{add_mutation, apply_final_request, code_definitions};
use self::total::{Excess, Total};
use super::error::BuildError;
use super::groups::Form;
use super::inputs::Inputs;
use super::progress::Stage;
use super::reserve::Reservation;
use super::survey::Survey;
use crate::common::glob::Globs;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::format::settings::Output;

pub(crate) struct Plan {
    pub recipes: Recipes,
    /// Sorted by name.
    pub entries: IndexVec<EntryId, Entry>,
    pub problems: Vec<Problem>,
    /// Only if asked for.
    pub explanations: Vec<Explanation>,
}

/// What became of each row of the table.
struct Results {
    /// `None` for a name that nothing needs.
    outcomes: IndexVec<RowId, Option<Outcome>>,
    is_held: IndexVec<RowId, bool>,
    explanations: Vec<Explanation>,
}

impl Plan {
    /// Has `survey` read the headers that it needs and hasn't got yet.
    pub fn new(inputs: &Inputs, survey: &mut Survey, explain: bool) -> Result<Self, BuildError> {
        let timer = inputs.progress().enter(Stage::Plan, 1);
        let mut draft = Draft::new(inputs.catalog());
        let code = code_definitions(&inputs.reservations, &mut draft.problems);
        let table = table_of(inputs, &code, &mut draft.budget);
        let reserved = reserved_rows(inputs, &table, &mut draft.problems);
        // Where all is reserved, even an excluded name's definitions are checked.
        let is_root = |&row: &RowId| {
            reserved[row] || (inputs.reservations.globs.is_none() && !table.rows[row].definitions.is_empty())
        };
        let roots = (0..table.rows.len())
            .map(RowId::new)
            .filter(is_root)
            .chain(inputs.extra.iter().filter_map(|name| table.find(name)));
        let mut walk = order::walk(&table, roots, &mut draft.budget);
        drop(timer);

        survey.cover(inputs.catalog(), std::mem::take(&mut walk.files), inputs.progress());

        let _timer = inputs.progress().enter(Stage::Plan, 1);
        let Results { outcomes, is_held, explanations } =
            plan_names(inputs, &table, survey, &walk, explain, &mut draft)?;
        let planned = outcomes.into_iter_enumerated().filter_map(|(row, outcome)| Some((row, outcome?)));
        let entry = |(row, outcome)| Entry {
            is_held: is_held[row],
            ..entry_of(&table.rows[row], outcome, reserved[row], inputs, &mut draft.recipes)
        };
        let entries = planned.map(entry).collect();
        let Draft { recipes, budget, problems, .. } = draft;
        Self { recipes, entries, problems, explanations }.within_limit(budget, inputs)
    }

    /// Sizes the arrays, which the cost depends on, and then holds the plan to the build's limit.
    fn within_limit(mut self, budget: Budget, inputs: &Inputs) -> Result<Self, BuildError> {
        let slices = slice_sizes(&self.entries.raw, &self.recipes, &inputs.groups);
        for entry in &mut self.entries {
            entry.form.forced_size = slices[entry.form.group].map(|(size, _)| size);
        }
        match Total::of(&self.entries.raw, &self.recipes, &slices, budget.into_charges(), inputs).excess(inputs) {
            None => {}
            Some(Excess::LeaveOut(refusal)) => return Err(BuildError::StartAgain(inputs.catalog.without(refusal)?)),
            Some(Excess::DropFrom(first, problem)) => {
                for entry in self.entries.iter_mut().skip(first).filter(|entry| entry.is_packed) {
                    (entry.outcome, entry.is_mutated) = (Outcome::Unreadable(LayerId::BASE), false);
                }
                self.problems.push(problem);
            }
        }
        Ok(self)
    }

    pub fn find(&self, name: &str) -> Option<EntryId> {
        self.entries.binary_search_by(|entry| (*entry.name).cmp(name)).ok()
    }

    /// The entries for which `holds`.
    pub fn select(&self, holds: impl Fn(&Entry) -> bool) -> Vec<EntryId> {
        self.entries.indices().filter(|&id| holds(&self.entries[id])).collect()
    }

    /// The entries that go onto pages.
    pub fn packed(&self) -> Vec<EntryId> {
        self.select(|entry| entry.is_packed)
    }
}

/// Plans one name after another, each after those that it takes pixels from.
fn plan_names(
    inputs: &Inputs,
    table: &Table,
    survey: &Survey,
    walk: &Walk,
    explain: bool,
    draft: &mut Draft,
) -> Result<Results, BuildError> {
    let catalog = inputs.catalog();
    let from_code = catalog.stack.settings().from_code.iter().filter(|_| inputs.options.trust_from_code);
    let trusted = Globs::new(from_code).unwrap_or_default();
    let none_yet = IndexVec::new();
    let sources = Sources {
        inputs,
        table,
        images: ImageReader { catalog, survey },
        outcomes: &none_yet,
        cycles: &walk.cycles,
        trusted: &trusted,
    };
    let mut reporter = Reporter::new(table);
    let (mut outcomes, mut is_held) = (index_vec![None; table.rows.len()], index_vec![false; table.rows.len()]);
    let mut explanations = Vec::new();
    for &(row, ref source_rows) in &walk.order {
        if inputs.progress().is_cancelled() {
            return Err(BuildError::Cancelled);
        }
        let sources = Sources { outcomes: &outcomes, ..sources };
        let combination = Combination::of(row, &sources, draft);
        explanations.extend(explain.then(|| explain::explain(row, &combination, &sources, &mut draft.budget)));
        outcomes[row] = Some(combination.finish(&mut reporter, draft));
        is_held[row] = table.rows[row].files().any(|file| survey.has_just_broken(catalog, file))
            || source_rows.iter().any(|&source| is_held[source]);
    }

    // Definitions see a sprite as it was before the game's request for it, so those come last.
    let sources = Sources { outcomes: &outcomes, ..sources };
    let requested: Vec<_> = table
        .rows
        .indices()
        .filter_map(|row| Some((row, apply_final_request(row, &sources, &mut reporter, draft)?)))
        .collect();
    for (row, sprite) in requested {
        outcomes[row] = Some(Outcome::Sprite(sprite));
    }
    Ok(Results { outcomes, is_held, explanations })
}

fn entry_of(row: &Row, mut outcome: Outcome, is_reserved: bool, inputs: &Inputs, recipes: &mut Recipes) -> Entry {
    let mut form = Form { group: inputs.groups.of(&row.name), trim: false, forced_size: None };
    let (mut is_packed, mut is_mutated) = (is_reserved, false);
    match &mut outcome {
        Outcome::Sprite(sprite) => {
            is_mutated = add_mutation(&row.name, sprite, recipes);
            let (rules, properties) = (&inputs.groups[form.group], &sprite.properties);
            let may_trim = inputs.options.trim && rules.output == Output::Atlas && properties.nine_slice.is_none();
            form.trim = may_trim && properties.trim.unwrap_or(rules.trim);
            is_packed &= properties.pack.unwrap_or(true) || matches!(row.reservation, Some(Reservation::Request(_)));
        }
        Outcome::Unreadable(_) => {}
        Outcome::Nothing => is_packed = false,
    }
    Entry { name: row.name.clone(), outcome, form, is_packed, is_mutated, is_held: false }
}
