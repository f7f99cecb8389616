//! Working out what a name comes to in any view of the stack, after all that it is made from.

use foldhash::{HashMap, HashSet};

use super::draft::Draft;
use super::fault::Fault;
use super::fold::fold;
use super::known::Known;
use super::link::{Folded, Link};
use super::meter::{Cost, DefinitionId};
use super::names::row::{Binding, Role};
use super::names::table::RowId;
use super::view::{View, ViewId};
use crate::common::layer_id::LayerId;
use crate::common::step_status::StepStatus;
use crate::format::definition::lineage::Lineage;

pub(crate) struct Evaluator<'a> {
    pub known: Known<'a>,
    /// For each name that has needed a fallback in the whole stack, the mods that gave way.
    pub gave_way: HashMap<RowId, Vec<LayerId>>,
}

/// A name that is waiting for its sources.
struct Task<'a> {
    row: RowId,
    /// The one that its result is kept under.
    wanted: ViewId,
    /// The one that it is folded in, which may hide more.
    view: ViewId,
    links: Vec<Link<'a>>,
    sources: Vec<(RowId, ViewId)>,
    /// How many of those have been seen to.
    ready: usize,
}

impl<'a> Evaluator<'a> {
    pub fn evaluate_whole(&mut self, row: RowId, draft: &mut Draft) -> Folded<'a> {
        let last_template = self.known.table.rows[row].bindings.iter().rfind(|binding| binding.is_retouching());
        self.evaluate(row, View::WHOLE, last_template.map_or(LayerId::BASE, Binding::layer), draft)
    }

    pub fn gave_way_for(&self, row: RowId) -> &[LayerId] {
        self.gave_way.get(&row).map_or(&[], Vec::as_slice)
    }

    /// The row at this place of the order. Where a knot starts, that is first planned on trial, so that a link which fails
    /// anyway keeps no other from its sources.
    pub fn row_at(&mut self, place: usize, draft: &mut Draft) -> RowId {
        if let Some(knot) = self.known.cycles.untie_at(place) {
            for &row in &knot {
                let folded = self.evaluate_whole(row, draft);
                let has_failed =
                    |link: &&Link| link.status == StepStatus::Failed && !matches!(link.fault, Some(Fault::Cycle));
                self.known.cycles.failing.extend(folded.links.iter().filter(has_failed).map(|link| (row, link.place)));
                self.known.whole[row] = Some(folded);
            }
            knot.into_iter().for_each(|row| self.known.whole[row] = None);
            self.known.cycles.untie_at(place);
        }
        self.known.cycles.order[place]
    }

    /// Its sources must have been planned in the whole stack. `asker` pays for planning them in other views. There is no
    /// recursion, since a chain can be any length.
    pub fn evaluate(&mut self, row: RowId, view: View, asker: LayerId, draft: &mut Draft) -> Folded<'a> {
        let view = self.known.views.id_of(view);
        let (mut task, mut waiting) = (self.task(row, view, view, asker, draft), Vec::new());
        loop {
            if let Some(&(source, view)) = task.sources.get(task.ready) {
                task.ready += 1;
                if self.known.get(source, view).is_none() && !draft.meters.is_spent() {
                    let next = self.task(source, view, view, asker, draft);
                    waiting.push(std::mem::replace(&mut task, next));
                }
                continue;
            }
            let mut folded = fold(task.row, task.view, task.links, &self.known, draft);
            let of_sources =
                task.sources.iter().filter_map(|&(source, view)| Some(self.known.get(source, view)?.health));
            folded.health = of_sources.fold(folded.health_beside(self.known.whole[task.row].as_ref()), Ord::min);
            let Some(user) = waiting.pop() else { return folded };
            // A source that needed a fallback in the whole stack gets the same one here, if it needs it or no mod is hidden.
            if let Some(hidden) = self.gave_way.get(&task.row)
                && task.view == task.wanted
                && (folded.failing().next().is_some() || !self.known.views[task.view].hides_any())
                && let fallback = self.known.views.id_of(self.known.views[task.view].hiding(hidden))
                && fallback != task.view
            {
                waiting.push(user);
                task = self.task(task.row, task.wanted, fallback, asker, draft);
            } else {
                self.known.in_views.insert((task.row, task.wanted), folded);
                task = user;
            }
        }
    }

    fn task(&mut self, row: RowId, wanted: ViewId, view: ViewId, asker: LayerId, draft: &mut Draft) -> Task<'a> {
        let Known { table, graph, views, cycles, whole, .. } = &mut self.known;
        let (shown, sprite) = (views[view].clone(), table.sprite_of(row));
        let (mut links, mut sources, mut trials) = (graph.links(row, &shown), Vec::new(), 0);
        // What is reported as skipped stays so, though it may work without a muted template.
        if let Some(whole) = whole[row].as_ref().filter(|_| view != ViewId::WHOLE && !shown.hides_any()) {
            let is_reported = |it: &Link| !it.is_template() && matches!(it.fault, Some(Fault::Problem(_)));
            for link in links.iter_mut().filter(|link| whole.link(link.place).is_some_and(is_reported)) {
                link.skip(None);
            }
        }
        let of_sprite = sprite.filter(|_| table.is_clip(row, &shown)).map_or_else(Vec::new, |sprite| {
            last_templates(&graph.links(sprite, &shown), whole[sprite].as_ref(), &links)
        });

        // From the last link back, so that each knows the templates that come after it.
        let (mut later_templates, mut muted) = (Vec::new(), view);
        for link in links.iter_mut().rev() {
            let mut own = graph.sources(row, link, &shown);
            // A clip's own art gets its sprite's templates afterwards.
            let is_own_art = !own.iter().any(|&it| table.rows[row].is_of_one_sprite_with(&table.rows[it]));
            if link.role.is_declared() {
                own.extend(sprite);
            }
            if !own.is_empty() && !later_templates.is_empty() {
                muted = views.id_of(views[muted].muting(&std::mem::take(&mut later_templates)));
            }
            link.view = muted;
            if is_own_art && !of_sprite.is_empty() {
                link.view = views.id_of(views[muted].muting(&of_sprite));
            }
            trials += views[link.view].len();
            sources.extend(own.into_iter().map(|source| (source, link.view)));
            if link.is_template() && link.binding.is_retouching() {
                later_templates.push(link.binding.id);
            }
        }
        sources.extend(sprite.map(|sprite| (sprite, view)));
        sources.retain(|&(source, view)| {
            trials += cycles.prepare(row, view, &views[view]);
            view != ViewId::WHOLE && !cycles.bars(row, source, view)
        });

        if view != ViewId::WHOLE || trials > 0 {
            let size = table.rows[row].images.len() + table.rows[row].bindings.len() + graph.needs_of(row).len();
            // If that is too much, no source is planned any more.
            draft.meters.charge(asker, Cost::NAME + Cost::TRIAL.times(size + trials)).ok();
        }
        Task { row, wanted, view, links, sources, ready: 0 }
    }
}

/// The templates that change a sprite's pixels after its last fresh start. Where a mod has given way for the sprite, a
/// clip may still be inherited through its definition, and then starts there.
fn last_templates(links: &[Link], whole: Option<&Folded>, of_clip: &[Link]) -> Vec<DefinitionId> {
    let inherited: HashSet<_> =
        of_clip.iter().filter(|it| it.role == Role::Inherited).map(|it| it.binding.id).collect();
    let has_failed = |link: &Link| {
        let status = whole.map(|whole| whole.link(link.place).map(|it| it.status));
        status == Some(Some(StepStatus::Failed)) || status == Some(None) && !inherited.contains(&link.binding.id)
    };
    let since_start = links.iter().rev().take_while(|link| link.lineage == Lineage::SoFar || has_failed(link));
    since_start.filter(|link| link.is_template() && link.binding.is_retouching()).map(|link| link.binding.id).collect()
}
