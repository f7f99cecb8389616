//! Working out what a name comes to in any view of the stack.
//!
//! Views serve two ends. One that hides mods shows whether a definition would work without them. One
//! that mutes templates gives a sprite its sources as they were before those templates, so that an edit
//! which matches both reaches the pixels once.

use foldhash::{HashMap, HashSet};

use super::cost::Cost;
use super::definition::source::Sources;
use super::draft::Draft;
use super::known::{Known, Outcomes};
use super::names::table::RowId;
use super::overrides::link::Combined;
use super::overrides::{Active, combine};
use super::view::{View, ViewId, Views};
use crate::common::layer_id::LayerId;
use crate::format::definition::Reference;
use crate::format::definition::lineage::Lineage;

pub(crate) struct Evaluator<'a> {
    pub known: &'a Known<'a>,
    pub outcomes: Outcomes,
    pub views: Views,
    /// For each name that has been mended in the whole stack, the mods that gave way.
    pub gave_way: HashMap<RowId, Vec<LayerId>>,
    /// The outcomes in other views that came of something flawed.
    flawed: HashSet<(RowId, ViewId)>,
}

/// A name that is waiting for its sources.
struct Task {
    row: RowId,
    /// The one that its outcome is kept under.
    wanted: ViewId,
    /// The one that it is evaluated in, which may hide more.
    view: ViewId,
    active: Vec<Active>,
    sources: Vec<(RowId, ViewId)>,
    has_flawed_source: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(known: &'a Known<'a>) -> Self {
        Self {
            known,
            outcomes: Outcomes::new(known.table),
            views: Views::new(),
            gave_way: HashMap::default(),
            flawed: HashSet::default(),
        }
    }

    pub fn sources(&self) -> Sources<'_> {
        Sources { known: self.known, outcomes: &self.outcomes, views: &self.views }
    }

    pub fn view_without(&mut self, layers: &[LayerId]) -> ViewId {
        self.views.id_of(View::WHOLE.hiding(layers))
    }

    /// Plans its sources first, where they are needed in another view than the whole stack. `asker`
    /// pays for that. There is no recursion, since a chain can be any length.
    pub fn evaluate(&mut self, row: RowId, view: ViewId, asker: LayerId, draft: &mut Draft) -> Combined {
        let mut task = self.task(row, view, view, asker, draft);
        let (mut waiting, mut started) = (Vec::new(), HashSet::default());
        loop {
            if let Some((source, view)) = task.sources.pop() {
                let is_on_path =
                    (source, view) == (row, waiting.first().unwrap_or(&task).wanted) || !started.insert((source, view));
                task.has_flawed_source |= self.flawed.contains(&(source, view));
                if self.outcomes.get(source, view).is_none() && !is_on_path && !draft.budget.is_spent() {
                    let next = self.task(source, view, view, asker, draft);
                    waiting.push(std::mem::replace(&mut task, next));
                }
                continue;
            }
            let mut combined = combine(task.row, task.view, &task.active, self.sources(), draft);
            combined.has_flawed_source = task.has_flawed_source;
            let Some(mut user) = waiting.pop() else { return combined };
            // A source that needed mending in the whole stack is mended in the same way here.
            if let Some(mended) = self.mended_view(&task).filter(|_| combined.has_failures()) {
                waiting.push(user);
                task = self.task(task.row, task.wanted, mended, asker, draft);
                continue;
            }
            if combined.is_flawed() || task.view != task.wanted {
                self.flawed.insert((task.row, task.wanted));
                user.has_flawed_source = true;
            }
            self.outcomes.set(task.row, task.wanted, combined.outcome);
            task = user;
        }
    }

    fn mended_view(&mut self, task: &Task) -> Option<ViewId> {
        let view = self.views.get(task.view).hiding(self.gave_way.get(&task.row)?);
        Some(self.views.id_of(view)).filter(|&mended| mended != task.view)
    }

    fn task(&mut self, id: RowId, wanted: ViewId, view_id: ViewId, asker: LayerId, draft: &mut Draft) -> Task {
        let Known { table, dependencies, order, .. } = self.known;
        let (row, view) = (&table.rows[id], self.views.get(view_id).clone());
        if view_id != ViewId::WHOLE {
            // Running out shows in the budget, and ends the search.
            let size = row.images.len() + row.definitions.len() + dependencies.of(id).len();
            _ = draft.budget.charge(asker, Cost::NAME + Cost::TRIAL.times(size));
        }

        let sprites_uses = dependencies.tie_of(id).map_or(&[][..], |sprite| &table.rows[sprite].definitions);
        let since_start =
            sprites_uses.iter().rev().take_while(|used| used.lineage == Lineage::SoFar || !view.shows(used.layer()));
        let of_sprite: Vec<_> =
            since_start.filter(|used| used.is_retouching()).map(|used| used.author().definition).collect();
        _ = draft.budget.charge(row.origin.unwrap_or(asker), Cost::TRIAL.times(sprites_uses.len()));

        // From the last definition back, so that each knows the templates that come after it.
        let (mut active, mut later_templates, mut sources_view) = (Vec::new(), Vec::new(), view_id);
        let mut with_sources = dependencies.of(id).iter().map(|dependency| dependency.place).rev().peekable();
        for (place, used) in
            row.definitions.iter().enumerate().rev().filter(|(_, used)| dependencies.applies(used, id, &view))
        {
            while with_sources.next_if(|&other| other > place).is_some() {}
            if with_sources.peek() == Some(&place) && !later_templates.is_empty() {
                let muting = self.views.get(sources_view).muting(&std::mem::take(&mut later_templates));
                _ = draft.budget.charge(asker, Cost::TRIAL.times(muting.len()));
                sources_view = self.views.id_of(muting);
            }
            // A clip's own art gets its sprite's templates afterwards.
            let is_kin = |it: Reference| table.find(it.text()).is_some_and(|source| row.is_kin_of(&table.rows[source]));
            if of_sprite.is_empty() || used.definition().references().into_iter().any(is_kin) {
                active.push((place, sources_view));
            } else {
                let muting = self.views.get(sources_view).muting(&of_sprite);
                _ = draft.budget.charge(asker, Cost::TRIAL.times(muting.len()));
                active.push((place, self.views.id_of(muting)));
            }
            later_templates.extend(used.is_retouching().then(|| used.author().definition));
        }
        active.reverse();

        let view_at = |place: usize| match active.binary_search_by_key(&place, |(place, _)| *place) {
            Ok(at) => Some(active[at].1),
            Err(_) => (place == row.definitions.len()).then_some(view_id),
        };
        let closes_cycle = |source: RowId| !view.hides_any() && order.cycles.contains_key(&(id, source));
        let needed = order.waits_for(id, dependencies, &view).filter_map(|it| Some((it.row, view_at(it.place)?)));
        let mut sources: Vec<_> =
            needed.filter(|&(source, view)| view != ViewId::WHOLE && !closes_cycle(source)).collect();
        sources.reverse();
        Task { row: id, wanted, view: view_id, active, sources, has_flawed_source: false }
    }
}
