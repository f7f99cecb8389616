//! Working out, from headers alone, every frame's size and the recipe for its pixels.
//!
//! All that can be wrong with a definition is found here, and the limits are enforced here, on one thread. Loading then
//! only follows the recipes.
//!
//! `names` finds the names, and `graph` and `cycles` their order. For each name, `fold` walks the layers: `image` sizes
//! an image, and `apply` applies a definition. `recover` tries fallbacks where that fails.

mod apply;
pub(crate) mod arrays;
pub(crate) mod by_path;
mod conflicts;
mod cut;
mod cycles;
mod draft;
pub(crate) mod entry;
mod evaluate;
pub(crate) mod explain;
mod facings;
mod fault;
mod fold;
mod forced_parts;
mod graph;
mod image;
mod known;
pub(crate) mod link;
mod maps;
mod meter;
mod names;
pub(crate) mod recipes;
mod recover;
pub(crate) mod sprite;
mod total;
mod view;

use std::collections::BTreeMap;

use foldhash::HashMap;
use index_vec::IndexVec;

use self::arrays::slice_sizes;
use self::by_path::PathArt;
use self::conflicts::add_conflicts;
use self::draft::Draft;
use self::entry::{Entry, EntryId};
use self::evaluate::Evaluator;
use self::explain::Explanation;
use self::facings::arrange;
use self::forced_parts::keep_to_forced_parts;
use self::graph::Graph;
use self::known::Known;
use self::link::Folded;
use self::meter::Meters;
use self::names::reserved::reserved_rows;
use self::names::row::Row;
use self::names::table::{RowId, Table};
use self::names::{Code, table_of};
use self::recipes::{Op, RecipeId, Recipes};
use self::recover::Recovery;
use self::sprite::{Map, Outcome, PlannedSprite};
use self::total::{Total, past_limit};
use self::view::View;
use super::error::BuildError;
use super::form::Form;
use super::inputs::Inputs;
use super::progress::Stage;
use super::reserve::Reservation;
use super::survey::Survey;
use crate::catalog::inner::{CatalogInner, FileId};
use crate::catalog::lint::conflicts::Conflicts;
use crate::common::layer_id::LayerId;
use crate::common::name::{BASE, Name};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::problem_list::ProblemList;
use crate::platform::pace::{self, pause, pause_before_pass};

#[derive(Default)]
pub(crate) struct Plan {
    pub recipes: Recipes,
    /// For each recipe, the layer that pays for following it.
    pub payers: IndexVec<RecipeId, LayerId>,
    /// Sorted by name.
    pub entries: IndexVec<EntryId, Entry>,
    /// What the game gets for each normalized path among the planned names.
    pub paths: BTreeMap<String, PathArt>,
    pub problems: ProblemList,
    /// Only if asked for.
    pub explanations: Vec<Explanation>,
}

impl Plan {
    /// Has `survey` read the headers that it needs and hasn't got yet.
    pub async fn new(inputs: &Inputs, survey: &mut Survey, explain: bool) -> Result<Self, BuildError> {
        let timer = inputs.progress().enter(Stage::Plan, 1);
        let (mut meters, mut problems) = (Meters::new(inputs), ProblemList::default());
        let code = Code::new(inputs, &mut problems);
        let next_pass = || pause_before_pass(inputs.catalog().images.len());
        next_pass().await;
        let table = table_of(inputs, &code, &mut meters, &mut problems);
        next_pass().await;
        let mut reserved = reserved_rows(inputs, &table, &mut problems);
        let mut roots = roots(&table, &reserved, inputs);
        keep_to_forced_parts(&table, &mut roots, &mut reserved, inputs).await;
        let mut graph = Graph::new(&table, &roots, &mut meters).await;
        drop(timer);

        survey.cover(inputs, std::mem::take(&mut graph.files)).await;

        let _timer = inputs.progress().enter(Stage::Plan, 1);
        next_pass().await;
        let known = Known::new(inputs, &graph, survey, &mut problems);
        let (mut draft, mut explanations) = (Draft::new(inputs, meters, problems), Vec::new());
        next_pass().await;
        let mut evaluator = plan_names(known, explain.then_some(&mut explanations), &mut draft).await?;
        let mut others = earlier_entries(&mut evaluator, &mut draft);
        let paths = by_path::plan_paths(&mut evaluator, &mut draft).await;
        others.extend(by_path::entries(&paths, inputs));
        restore_bare_names(&mut evaluator, &mut draft);
        let planned = evaluator.known.whole.into_iter_enumerated().filter_map(|(row, folded)| Some((row, folded?)));
        let entry = |(row, folded): (RowId, Folded)| {
            let outcome = folded.requested.map_or(folded.outcome, |sprite| Outcome::Sprite(*sprite));
            entry_of(&table.rows[row], outcome, reserved[row], inputs, &mut draft)
        };
        let mut entries: IndexVec<EntryId, _> = pace::map(planned, entry).await.into();
        if !others.is_empty() {
            entries.extend(others);
            entries.sort_by(|a, b| a.name.cmp(&b.name));
        }
        next_pass().await;
        hold_to_limits(&mut entries.raw, &mut draft, inputs).await?;
        list_clips(&mut entries.raw, &table);
        let Draft { recipes, payers, problems, .. } = draft;
        Ok(Self { recipes, payers, entries, paths, problems, explanations })
    }

    /// The files whose headers it will need.
    pub async fn files(inputs: &Inputs) -> Vec<FileId> {
        let (mut meters, mut problems) = (Meters::new(inputs), ProblemList::default());
        let code = Code::new(inputs, &mut problems);
        let table = table_of(inputs, &code, &mut meters, &mut problems);
        let roots = roots(&table, &reserved_rows(inputs, &table, &mut problems), inputs);
        Graph::new(&table, &roots, &mut meters).await.files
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

/// The names that are planned for their own sake.
fn roots(table: &Table, reserved: &IndexVec<RowId, bool>, inputs: &Inputs) -> Vec<RowId> {
    // Where all is reserved, even an excluded name's definitions are checked.
    let is_defined = |row: &Row| !row.bindings.is_empty() || row.clip_of.is_some();
    let (reservations, catalog) = (&inputs.reservations, inputs.catalog());
    let is_all = reservations.globs.is_none();
    let has_paths = (is_all || reservations.is_for_paths) && !catalog.stack.settings().by_path.is_empty();
    let is_root = |&id: &RowId| {
        let row = &table.rows[id];
        reserved[id] || is_all && is_defined(row) || has_paths && by_path::is_modded(row, catalog)
    };
    let named = inputs.extra.iter().chain(reservations.earlier.iter().map(|(_, name)| name)).cloned();
    let named = named.chain(reservations.paths.keys().filter_map(|key| catalog.name_at(key)));
    table.rows.indices().filter(is_root).chain(named.filter_map(|name| table.find(&name))).collect()
}

/// Plans one name after another, each after those that it takes pixels from.
async fn plan_names<'a>(
    known: Known<'a>,
    mut explanations: Option<&mut Vec<Explanation>>,
    draft: &mut Draft,
) -> Result<Evaluator<'a>, BuildError> {
    let (inputs, graph, count) = (known.inputs, known.graph, known.cycles.order.len());
    let (mut recovery, mut painters) = (Recovery::new(known), HashMap::default());
    let mut conflicts = Conflicts::new(inputs.catalog());
    for place in 0..count {
        if inputs.progress().is_cancelled() {
            return Err(BuildError::Cancelled);
        }
        pause().await;
        let id = recovery.evaluator.row_at(place, draft);
        let (row, folded) = (&graph.table.rows[id], recovery.plan_name(id, draft));
        if let Some(explanations) = &mut explanations {
            explanations.push(explain::explain(id, &folded, recovery.evaluator.gave_way_for(id), graph));
        }
        add_conflicts(row, &folded, &mut conflicts);
        if row.images.len() > 1 {
            painters.insert(&*row.name, folded.painter());
        }
        recovery.evaluator.known.whole[id] = Some(folded);
    }
    pause_before_pass(count).await;
    conflicts.add_images(|name| *painters.get(name)?);
    draft.problems.extend(conflicts.notes());
    let is_from_code = |name: &str| inputs.reservations.explicit.contains_key(name);
    let misnamed = inputs.catalog().misnamed.iter();
    draft.problems.extend(misnamed.filter(|warning| !warning.sprite.as_deref().is_some_and(is_from_code)).cloned());
    Ok(recovery.finish(draft))
}

/// The sprites that are [asked for](crate::Reservations::include_after) as they were before the later mods had loaded.
fn earlier_entries(evaluator: &mut Evaluator, draft: &mut Draft) -> Vec<Entry> {
    let (inputs, table, mut entries) = (evaluator.known.inputs, evaluator.known.table, Vec::new());
    for (id, name) in &inputs.reservations.earlier {
        let Some((top, row)) = last_layer_of(id, table.catalog).zip(table.find(name)) else { continue };
        let view = View::WHOLE.up_to(top).hiding(evaluator.gave_way_for(row));
        if let outcome @ Outcome::Sprite(_) = evaluator.evaluate(row, view, LayerId::BASE, draft).outcome {
            let entry = entry_of(&table.rows[row], outcome, true, inputs, draft);
            entries.push(Entry { name: format!("{id}:{name}").into(), is_packed: true, ..entry });
        }
    }
    entries
}

/// A mod's own layer, or the last of the parts that lie right on it.
fn last_layer_of(id: &str, catalog: &CatalogInner) -> Option<LayerId> {
    let own = catalog.layer_called(id)?;
    Some(own + catalog.layers().raw[own.index() + 1..].iter().take_while(|layer| layer.part_of == Some(own)).count())
}

/// Takes the mods out of the names on whose art the game's mutation has failed.
fn restore_bare_names(evaluator: &mut Evaluator, draft: &mut Draft) {
    let Known { inputs, table, .. } = evaluator.known;
    for row in inputs.without_mods.iter().filter_map(|name| table.find(name)) {
        if evaluator.known.whole[row].is_some() {
            let bare = evaluator.evaluate(row, View::WHOLE.up_to(LayerId::BASE), LayerId::BASE, draft);
            if bare.outcome.sprite().is_some() && bare.failing().next().is_none() {
                evaluator.known.whole[row] = Some(bare);
            }
        }
    }
}

fn list_clips(entries: &mut [Entry], table: &Table) {
    for sprite in table.rows.iter().filter(|row| !row.clips.is_empty()) {
        let find = |name: &str| entries.binary_search_by(|entry| (*entry.name).cmp(name)).ok();
        let is_listed = |at: usize| entries[at].is_unloaded || entries[at].is_packed && entries[at].sprite().is_some();
        let is_there = |key: &&Name| find(&format!("{}/{key}", sprite.name)).is_some_and(is_listed);
        if let Some(owner) = find(&sprite.name) {
            entries[owner].clips = sprite.clips.keys().filter(is_there).cloned().collect();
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
            // What is past a limit shows on a meter, or was reported when the facings were checked.
            draft.begin(sprite.payer, sprite.payer);
            if arrange(sprite, draft).is_err() {
                sprite.properties.facings = None;
            }
            if maps::prepare_for_pages(sprite, &inputs.groups[form.group], draft).is_err() {
                sprite.frames.iter_mut().for_each(|frame| frame.maps.clear());
            }
            is_mutated = add_mutation(&row.name, sprite, draft);
            maps::join_to_colors(sprite, draft);
            let (rules, properties) = (&inputs.groups[form.group], &sprite.properties);
            let may_trim = inputs.options.trim && rules.is_shared_color() && properties.nine_slice.is_none();
            form.trim = may_trim && properties.trim.unwrap_or(rules.trim);
            form.on_grid = rules.alignment > 1 && sprite.has_map(&Map::Team);
            is_packed &= properties.pack.unwrap_or(true) || matches!(row.reservation, Some(Reservation::Request(_)));
        }
        Outcome::Unreadable(_) => {}
        Outcome::Nothing => is_packed = false,
    }
    let held_as = inputs.held_as(row.grouped_as(), form.group);
    let is_unloaded = is_packed && outcome.sprite().is_some() && !inputs.is_demanded(held_as.as_deref());
    Entry {
        name: row.name.clone(),
        origin: row.origin.unwrap_or(LayerId::BASE),
        outcome,
        form,
        is_packed: is_packed && !is_unloaded,
        is_unloaded,
        held_as,
        is_mutated,
        is_clip: row.is_only_a_clip(),
        clips: Vec::new(),
    }
}

/// Makes the game's mutation each frame's last step, and says whether there is one.
fn add_mutation(name: &Name, sprite: &mut PlannedSprite, draft: &mut Draft) -> bool {
    let Some(mutation) = sprite.mutation.take() else { return false };
    let total = sprite.frames.len();
    for (index, frame) in sprite.frames.iter_mut().enumerate() {
        let scale = frame.scale(&draft.recipes).x;
        let op = Op::Mutate { name: name.clone(), mutation: mutation.clone(), index, total, scale };
        frame.recipe = draft.insert(op, &[frame.recipe], draft.recipes[frame.recipe].size, sprite.supplier.layer);
    }
    true
}
