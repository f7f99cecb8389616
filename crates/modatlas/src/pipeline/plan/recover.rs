//! Keeping a mod from breaking what worked without it.
//!
//! When a definition fails, its name is planned again in some fixed fallbacks:
//!
//! 1. without each of the mods that have a part in it, the nearest first;
//! 2. with only the base, the definition's mod and what that requires. The others then come back one by one, if they can.
//!
//! The fallback that cures most is used. The mods that it hides give way for this name, and the problem is put on them.
//! A definition that none cures is wrong in itself.
//!
//! For example, the base cuts `hero` into 4 frames and has `"rest": (from: "hero", frames: [3])`. A mod redraws `hero`
//! with 2 frames. Then `hero` is the mod's, `rest` is made from the base's `hero`, and the problem names the mod's image.

mod blame;
pub(super) mod suspects;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use self::blame::{Blame, Cause};
use self::suspects::{Evidence, MOST_TRIED, Suspects, can_do_without};
use super::draft::Draft;
use super::evaluate::Evaluator;
use super::fault::Fault;
use super::known::Known;
use super::link::{Folded, Health, Link};
use super::names::table::RowId;
use super::view::View;
use crate::common::layer_id::LayerId;

pub(crate) struct Recovery<'a> {
    pub evaluator: Evaluator<'a>,
    blame: Blame<'a>,
    /// Names that are all made from each other share their suspects.
    by_knot: HashMap<usize, Rc<Suspects<'a>>>,
}

/// A name without some mods.
struct Fallback<'a> {
    hidden: Vec<LayerId>,
    folded: Folded<'a>,
    /// The sorted places of the failing links that work here.
    cured: Vec<usize>,
    /// Whether it costs the name nothing more: it stays on a page, and no further link fails.
    is_usable: bool,
}

impl Fallback<'_> {
    /// Whether the name is then on a page, how much it cures, and how well the rest works.
    fn worth(&self) -> Option<(bool, usize, Health)> {
        let worth = (is_packed(&self.folded), self.cured.len(), self.folded.health);
        (self.is_usable && !self.cured.is_empty()).then_some(worth)
    }
}

fn is_packed(folded: &Folded) -> bool {
    folded.outcome.sprite().is_some_and(|sprite| sprite.properties.pack != Some(false))
}

impl<'a> Recovery<'a> {
    pub fn new(known: Known<'a>) -> Self {
        let blame = Blame::new(known.table);
        Self { evaluator: Evaluator { known, gave_way: HashMap::default() }, blame, by_knot: HashMap::default() }
    }

    /// Plans a name whose sources have been planned, and reports what is wrong with it.
    pub fn plan_name(&mut self, row: RowId, draft: &mut Draft) -> Folded<'a> {
        let mut folded = self.evaluator.evaluate_whole(row, draft);
        if folded.faulty().next().is_some() {
            folded = self.recover(row, folded, draft);
        }
        folded.applied().for_each(|link| self.blame.note_success(link));
        draft.problems.extend(folded.notes.drain(..));
        folded
    }

    pub fn finish(self, draft: &mut Draft) -> Evaluator<'a> {
        draft.problems.extend(self.blame.finish());
        self.evaluator
    }

    fn recover(&mut self, row: RowId, whole: Folded<'a>, draft: &mut Draft) -> Folded<'a> {
        let suspects = self.suspects(row, &whole, draft);
        let (mut best, mut causes) = (None::<Fallback>, HashMap::default());
        let mut fallbacks = suspects.fallbacks(&whole, self.evaluator.known.table.catalog);
        // One mod is enough to blame for a cycle, and it is definitions that make one.
        let knot = self.evaluator.known.cycles.knot_of(row);
        let has_cycle = whole.failing().any(|link| matches!(link.fault, Some(Fault::Cycle)));
        fallbacks.sort_by_key(|hidden| match hidden[..] {
            [layer] if self.blame.has_told(knot, layer) => 0,
            [layer] if has_cycle && matches!(suspects.evidence[&layer], Evidence::Definition(_)) => 1,
            _ => 2,
        });
        for hidden in fallbacks {
            if draft.meters.is_spent()
                || best.as_ref().and_then(Fallback::worth) == Some((true, whole.failing().count(), Health::Sound))
            {
                break;
            }
            let fallback = self.try_without(row, hidden, &whole, draft);
            for link in whole.failing() {
                if let Some(cause) = self.cause_of(link, row, &fallback, &suspects) {
                    causes.entry(link.place).or_insert(cause);
                }
            }
            if fallback.worth() > best.as_ref().and_then(Fallback::worth) {
                best = Some(fallback);
            }
        }

        let folded = match best {
            Some(best) => {
                let (Fallback { hidden, folded, cured, .. }, culprits) = self.bring_back(row, best, &whole, draft);
                let known = &self.evaluator.known;
                for link in cured.iter().filter_map(|&place| whole.link(place)).take(MOST_TRIED) {
                    let evidence = hidden[..culprits].iter().map(|&layer| suspects.evidence[&layer]);
                    draft.problems.extend(self.blame.on_culprits(link, row, evidence, hidden.len() - culprits, known));
                }
                self.evaluator.gave_way.insert(row, hidden);
                folded
            }
            None => whole,
        };
        for link in folded.faulty() {
            self.blame.on_skipped(link, row, &folded, causes.remove(&link.place), &self.evaluator.known, draft);
        }
        folded
    }

    /// What a fallback tells of who else is to blame for a link, should that stay uncured.
    fn cause_of(&self, link: &Link, row: RowId, fallback: &Fallback, suspects: &Suspects<'a>) -> Option<Cause<'a>> {
        let (Fallback { hidden, folded, cured, .. }, table) = (fallback, self.evaluator.known.table);
        if cured.binary_search(&link.place).is_ok() {
            return (hidden.len() == 1 && folded.health == Health::Sound)
                .then(|| Cause::Obstacle(suspects.evidence[&hidden[0]]));
        }
        let is_gone = folded.link(link.place).is_none()
            && hidden.iter().all(|&layer| can_do_without(link.layer(), layer, table.catalog));
        let bringer = || table.rows[row].origin.filter(|origin| hidden.contains(origin)).unwrap_or(hidden[0]);
        is_gone.then(|| Cause::Match(suspects.evidence[&bringer()]))
    }

    fn suspects(&mut self, row: RowId, whole: &Folded<'a>, draft: &mut Draft) -> Rc<Suspects<'a>> {
        let known = &self.evaluator.known;
        let Some(link) = whole.failing().next() else { return Rc::default() };
        let mut find = || Rc::new(Suspects::find(row, link, known, &mut draft.meters).unwrap_or_default());
        match known.cycles.knot_of(row).filter(|_| matches!(link.fault, Some(Fault::Cycle))) {
            Some(knot) => self.by_knot.entry(knot).or_insert_with(find).clone(),
            None => find(),
        }
    }

    fn try_without(&mut self, row: RowId, hidden: Vec<LayerId>, whole: &Folded<'a>, draft: &mut Draft) -> Fallback<'a> {
        let asker =
            whole.failing().next().map_or(hidden[0], |link| draft.meters.payer(link.binding.author(), hidden[0]));
        // What is wrong with a file has been told of the whole stack. Here a sheet may only lack its image.
        let told = std::mem::take(&mut draft.problems);
        let mut folded = self.evaluator.evaluate(row, View::WHOLE.hiding(&hidden), asker, draft);
        draft.problems = told;
        let own_health = folded.health_beside(Some(whole));
        folded.health = folded.health.min(own_health);

        let catalog = self.evaluator.known.table.catalog;
        let still_failing: HashSet<_> = folded.faulty().map(Link::layer).collect();
        let is_cured = |link: &&Link| {
            // A mod was written for those below it, unless it plainly does better without them.
            let is_plain = folded.health > Health::Worse && !still_failing.contains(&link.layer());
            folded.link(link.place).is_some_and(|it| it.fault.is_none())
                && hidden.iter().all(|&layer| can_do_without(link.layer(), layer, catalog))
                && (is_plain || hidden.iter().any(|&layer| layer > link.layer()))
        };
        let cured = whole
            .failing()
            .filter(|_| folded.outcome.sprite().is_some())
            .filter(is_cured)
            .map(|link| link.place)
            .collect();

        let is_usable = own_health > Health::Worse && (is_packed(&folded) || !is_packed(whole));
        Fallback { hidden, folded, cured, is_usable }
    }

    /// Shows each hidden mod again where that does no harm. Returns how many of those that stay hidden are culprits.
    /// The rest were not tried.
    fn bring_back(
        &mut self,
        row: RowId,
        mut best: Fallback<'a>,
        whole: &Folded<'a>,
        draft: &mut Draft,
    ) -> (Fallback<'a>, usize) {
        let mut culprits = 0;
        for _ in 0..MOST_TRIED {
            if best.hidden.len() == 1 || culprits == best.hidden.len() || draft.meters.is_spent() {
                break;
            }
            let mut fewer = best.hidden.clone();
            fewer.remove(culprits);
            let fallback = self.try_without(row, fewer, whole, draft);
            if fallback.is_usable && fallback.cured.len() >= best.cured.len() {
                best = fallback;
            } else {
                culprits += 1;
            }
        }
        (best, culprits.max(1))
    }
}
