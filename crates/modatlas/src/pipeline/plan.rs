//! Working out, from headers alone, every frame's size and the recipe for its pixels.
//!
//! All that can be wrong with a definition is found here, and the limits are enforced here, on
//! one thread. Loading then only follows the recipes.

pub(crate) mod arrays;
mod budget;
mod conflicts;
pub(crate) mod cost;
mod cut;
mod definition;
mod draft;
mod earlier;
pub(crate) mod entry;
mod evaluate;
pub(crate) mod explain;
mod facings;
mod fault;
mod forced;
mod image;
mod isolate;
mod known;
mod names;
pub(crate) mod overrides;
pub(crate) mod points;
pub(crate) mod properties;
pub(crate) mod recipes;
mod requests;
pub(crate) mod sprite;
pub(crate) mod stated;
mod team;
mod total;
mod view;

use foldhash::HashMap;
use index_vec::{IndexVec, index_vec};

use self::arrays::slice_sizes;
use self::budget::Budget;
use self::conflicts::add_conflicts;
use self::draft::Draft;
use self::earlier::{Earlier, plan_earlier};
use self::entry::{Entry, EntryId, Outcome};
use self::explain::Explanation;
use self::facings::arrange;
use self::forced::keep_to_forced_parts;
use self::isolate::Isolator;
use self::known::Known;
use self::names::dependencies::Dependencies;
use self::names::order::Order;
use self::names::reserved::reserved_rows;
use self::names::row::Row;
use self::names::table::{RowId, Table};
use self::names::table_of;
use self::recipes::{RecipeId, Recipes};
use self::requests::{add_mutation, code_definitions};
use self::total::{Total, past_limit};
use self::view::{View, ViewId};
use super::error::BuildError;
use super::form::Form;
use super::inputs::Inputs;
use super::progress::Stage;
use super::reserve::Reservation;
use super::survey::Survey;
use crate::catalog::inner::{FileId, Image};
use crate::catalog::lint::conflicts::Conflicts;
use crate::common::glob::Globs;
use crate::common::layer_id::LayerId;
use crate::common::name::{BASE, Name};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::problem_list::ProblemList;
use crate::format::definition::file::Located;
use crate::format::settings::Output;
use crate::platform::pace::{self, pause, pause_before_pass};

#[derive(Default)]
pub(crate) struct Plan {
    pub recipes: Recipes,
    /// For each recipe, the layer that pays for following it.
    pub payers: IndexVec<RecipeId, LayerId>,
    /// Sorted by name.
    pub entries: IndexVec<EntryId, Entry>,
    pub problems: ProblemList,
    /// Only if asked for.
    pub explanations: Vec<Explanation>,
}

impl Plan {
    /// Has `survey` read the headers that it needs and hasn't got yet.
    pub async fn new(inputs: &Inputs, survey: &mut Survey, explain: bool) -> Result<Self, BuildError> {
        let timer = inputs.progress().enter(Stage::Plan, 1);
        let (mut budget, mut problems) = (Budget::new(inputs), ProblemList::default());
        let code = renamed_code(inputs, &mut problems);
        let next_pass = || pause_before_pass(inputs.catalog().images.len());
        next_pass().await;
        let table = table_of(inputs, &code, &mut budget, &mut problems);
        next_pass().await;
        let mut reserved = reserved_rows(inputs, &table, &mut problems);
        let mut roots = roots(&table, &reserved, inputs);
        keep_to_forced_parts(&table, &mut roots, &mut reserved, inputs).await;
        let (dependencies, files) = Dependencies::find(&table, &roots, &mut budget).await;
        next_pass().await;
        let order = Order::new(&dependencies, &roots, &mut budget);
        drop(timer);

        survey.cover(inputs, files).await;

        let _timer = inputs.progress().enter(Stage::Plan, 1);
        let from_code = inputs.catalog.stack().settings().from_code.iter().filter(|_| inputs.options.trust_from_code);
        let trusted = Globs::new(from_code).unwrap_or_default();
        let compiled = |(glob, check): &(String, _)| {
            Some((Globs::new([glob]).map_err(|problem| problems.push(*problem)).ok()?, *check))
        };
        let data_checks = inputs.reservations.data_checks.iter().filter_map(compiled).collect();
        let known =
            Known { inputs, table: &table, dependencies: &dependencies, order: &order, survey, trusted, data_checks };
        let (mut draft, mut explanations) = (Draft::new(inputs, budget, problems), Vec::new());
        next_pass().await;
        let (outcomes, earlier) = plan_names(&known, explain.then_some(&mut explanations), &mut draft).await?;
        let is_held = held_rows(&known);
        let planned = outcomes.into_iter_enumerated().filter_map(|(row, outcome)| Some((row, outcome?)));
        let entry = |(row, outcome)| Entry {
            is_held: is_held[row],
            ..entry_of(&table.rows[row], outcome, reserved[row], inputs, &mut draft)
        };
        let mut entries: IndexVec<_, _> = pace::map(planned, entry).await.into();
        if !earlier.is_empty() {
            for Earlier { name, row, outcome } in earlier {
                let entry = entry_of(&table.rows[row], outcome, true, inputs, &mut draft);
                entries.push(Entry { name, is_packed: true, ..entry });
            }
            entries.sort_by(|a, b| a.name.cmp(&b.name));
        }
        next_pass().await;
        hold_to_limits(&mut entries.raw, &mut draft, inputs).await?;
        list_clips(&mut entries.raw, &table);
        Ok(Self { recipes: draft.recipes, payers: draft.payers, entries, problems: draft.problems, explanations })
    }

    /// The files whose headers it will need.
    pub async fn files(inputs: &Inputs) -> Vec<FileId> {
        let (mut budget, mut problems) = (Budget::new(inputs), ProblemList::default());
        let code = renamed_code(inputs, &mut problems);
        let table = table_of(inputs, &code, &mut budget, &mut problems);
        let roots = roots(&table, &reserved_rows(inputs, &table, &mut problems), inputs);
        Dependencies::find(&table, &roots, &mut budget).await.1
    }

    pub fn find(&self, name: &str) -> Option<EntryId> {
        self.entries.binary_search_by(|entry| (*entry.name).cmp(name)).ok()
    }

    /// Each entry in the form that was planned for it.
    pub fn as_planned(&self, entries: Vec<EntryId>) -> Vec<(EntryId, Form)> {
        entries.into_iter().map(|id| (id, self.entries[id].form)).collect()
    }

    /// The entries that go onto pages.
    pub fn packed(&self) -> Vec<EntryId> {
        self.entries.indices().filter(|&id| self.entries[id].is_packed).collect()
    }
}

fn renamed_code(inputs: &Inputs, problems: &mut ProblemList) -> Vec<Located> {
    let mut code = code_definitions(&inputs.reservations, problems);
    code.iter_mut().for_each(|located| _ = inputs.catalog().renamer.rename_sources(&mut located.definition));
    code
}

/// The names that are planned for their own sake.
fn roots(table: &Table, reserved: &IndexVec<RowId, bool>, inputs: &Inputs) -> Vec<RowId> {
    // Where all is reserved, even an excluded name's definitions are checked.
    let is_root = |&row: &RowId| {
        reserved[row] || (inputs.reservations.globs.is_none() && !table.rows[row].definitions.is_empty())
    };
    let named = inputs.extra.iter().chain(inputs.reservations.earlier.iter().map(|(_, name)| name));
    let mut roots: Vec<_> =
        table.rows.indices().filter(is_root).chain(named.filter_map(|name| table.find(name))).collect();
    // Their order decides where a cycle is broken, which must not depend on how a name was asked for.
    roots.sort_unstable();
    roots
}

/// Plans one name after another, each after those that it takes pixels from. A name that nothing
/// needs has no outcome. It also returns the earlier forms of names that were asked for.
async fn plan_names(
    known: &Known<'_>,
    mut explanations: Option<&mut Vec<Explanation>>,
    draft: &mut Draft,
) -> Result<(IndexVec<RowId, Option<Outcome>>, Vec<Earlier>), BuildError> {
    let (mut isolator, mut shown) = (Isolator::new(known), HashMap::default());
    let mut conflicts = Conflicts::new(known.table.catalog);
    for &row in &known.order.rows {
        if known.inputs.progress().is_cancelled() {
            return Err(BuildError::Cancelled);
        }
        pause().await;
        let combined = isolator.plan_name(row, draft);
        if let Some(explanations) = &mut explanations {
            let gave_way = isolator.evaluator.gave_way.get(&row).map_or(&[][..], Vec::as_slice);
            explanations.push(explain::explain(row, &combined, gave_way, known.dependencies));
        }
        let row_of_name = &known.table.rows[row];
        add_conflicts(row_of_name, &combined, &mut conflicts);
        if row_of_name.images.len() > 1 {
            shown.insert(&*row_of_name.name, combined.painter(&row_of_name.definitions));
        }
        isolator.evaluator.outcomes.set(row, ViewId::WHOLE, combined.outcome);
    }
    pause_before_pass(known.order.rows.len()).await;
    conflicts.add_images(|name| *shown.get(name)?);
    draft.problems.extend(conflicts.notes());
    let is_from_code = |name: &str| known.inputs.reservations.explicit.contains_key(name);
    let misnamed = known.table.catalog.misnamed.iter();
    draft.problems.extend(misnamed.filter(|warning| !warning.sprite.as_deref().is_some_and(is_from_code)).cloned());
    // Definitions see a sprite as it was before the game's request for it, so those come last.
    let requested: Vec<_> =
        known.order.rows.iter().filter_map(|&row| Some((row, isolator.plan_request(row, draft)?))).collect();
    let earlier = plan_earlier(&mut isolator.evaluator, draft);
    let mut outcomes = isolator.finish(draft);
    requested.into_iter().for_each(|(row, sprite)| outcomes[row] = Some(Outcome::Sprite(sprite)));
    Ok((outcomes, earlier))
}

/// In a patch: for each row, whether a file that it needs has just become unreadable.
fn held_rows(known: &Known) -> IndexVec<RowId, bool> {
    let mut is_held = index_vec![false; known.table.rows.len()];
    for &row in known.order.rows.iter().filter(|_| known.survey.is_for_a_patch()) {
        let mut files = known.table.rows[row].images.iter().flat_map(Image::files);
        is_held[row] = files.any(|file| known.survey.has_just_broken(known.table.catalog, file))
            || known.order.waits_for(row, known.dependencies, &View::WHOLE).any(|source| is_held[source.row]);
    }
    is_held
}

fn list_clips(entries: &mut [Entry], table: &Table) {
    for (row, sprite) in table.rows.iter().filter_map(|row| Some((row, row.clip_of.as_ref()?))) {
        let find = |name: &Name| entries.binary_search_by(|entry| entry.name.cmp(name)).ok();
        let clip = find(&row.name).filter(|&clip| entries[clip].is_packed && entries[clip].sprite().is_some());
        if let Some(owner) = clip.and(find(sprite)) {
            entries[owner].clips.push(row.name[sprite.len() + 1..].into());
        }
    }
}

/// Sizes the arrays, which the cost depends on, and then leaves out what is past a limit.
async fn hold_to_limits(entries: &mut [Entry], draft: &mut Draft, inputs: &Inputs) -> Result<(), BuildError> {
    let slices = slice_sizes(entries, &draft.recipes, &inputs.groups);
    for entry in &mut *entries {
        entry.form.forced_size = slices[entry.form.group].map(|slices| slices.size);
        entry.form.resolution = entry.resolution_at(inputs.options.quality, &draft.recipes, &inputs.groups);
    }
    let total = Total::of(entries, &slices, draft, inputs);
    let refusals = total.refusals(entries, draft, inputs);
    if !refusals.is_empty() {
        return Err(BuildError::StartAgain(inputs.catalog.without(refusals).await));
    }
    // Leaving mods out wouldn't help, so the base keeps what fits.
    if let Some(first) = total.base_overflows_at {
        for entry in entries[first..].iter_mut().filter(|entry| entry.is_packed) {
            (entry.outcome, entry.is_mutated) = (Outcome::Unreadable(LayerId::BASE), false);
        }
        let message = format!("{}, even without mods", past_limit(inputs.limits().build_bytes));
        draft.problems.push(Problem::new(ProblemCode::LimitExceeded, message).in_mod(BASE));
    }
    Ok(())
}

fn entry_of(row: &Row, mut outcome: Outcome, is_reserved: bool, inputs: &Inputs, draft: &mut Draft) -> Entry {
    let mut form = Form::plain(inputs.groups.of(row.grouped_as()));
    let (mut is_packed, mut is_mutated) = (is_reserved, false);
    match &mut outcome {
        Outcome::Sprite(sprite) => {
            // What is past a limit shows in the budget, or was reported when the facings were checked.
            let payer = sprite.payer;
            if arrange(sprite, payer, draft).is_err() {
                sprite.properties.facings = None;
            }
            team::prepare_for_pages(sprite, &inputs.groups[form.group], draft);
            is_mutated = add_mutation(&row.name, sprite, draft);
            let (rules, properties) = (&inputs.groups[form.group], &sprite.properties);
            let may_trim = inputs.options.trim && rules.output == Output::Atlas && properties.nine_slice.is_none();
            form.trim = may_trim && properties.trim.unwrap_or(rules.trim);
            form.on_grid = rules.alignment > 1 && sprite.frames.iter().any(|frame| frame.mask.is_some());
            is_packed &= properties.pack.unwrap_or(true) || matches!(row.reservation, Some(Reservation::Request(_)));
        }
        Outcome::Unreadable(_) => {}
        Outcome::Nothing => is_packed = false,
    }
    Entry {
        name: row.name.clone(),
        origin: row.origin.unwrap_or(LayerId::BASE),
        outcome,
        form,
        is_packed,
        is_mutated,
        is_held: false,
        is_clip: row.is_only_a_clip,
        clips: Vec::new(),
    }
}
