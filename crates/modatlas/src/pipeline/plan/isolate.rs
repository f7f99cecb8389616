//! Keeping a mod from breaking what worked without it.
//!
//! When a definition fails, its name is planned again without each mod that has a part in it. If the
//! definition then works, that mod gives way for this name, and the problem is put on that mod. If it
//! works without none, it is wrong in itself.
//!
//! For example, the base cuts `hero` into 4 frames and has `"rest": (from: "hero", frames: [3])`. A mod
//! redraws `hero` with 2 frames. Then `hero` is the mod's, `rest` is made from the base's `hero`, and
//! the problem names the mod's image.

mod blame;
mod search;
mod suspects;

use index_vec::IndexVec;

use self::blame::Blame;
use self::search::{Verdict, find_culprits};
use self::suspects::{is_circular, suspects};
use super::budget::Supplier;
use super::cost::Cost;
use super::draft::Draft;
use super::entry::Outcome;
use super::evaluate::Evaluator;
use super::fault::Fault;
use super::known::Known;
use super::names::row::{Role, Use};
use super::names::table::RowId;
use super::overrides::link::{Combined, Link, StepStatus};
use super::requests::{apply_request, request_for_clip};
use super::sprite::PlannedSprite;
use super::view::{View, ViewId};
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

/// The failing definitions of one name that are looked into: for each layer, and in all.
const MOST_FOR_A_LAYER: usize = 4;
const MOST_FOR_A_NAME: usize = 32;

pub(crate) struct Isolator<'a> {
    pub evaluator: Evaluator<'a>,
    blame: Blame<'a>,
}

/// One name while it is being mended.
struct Mending {
    row: RowId,
    /// The mods that have given way so far.
    hidden: Vec<LayerId>,
    /// What the name comes to without them.
    combined: Combined,
}

impl<'a> Isolator<'a> {
    pub fn new(known: &'a Known<'a>) -> Self {
        Self { evaluator: Evaluator::new(known), blame: Blame::new(known.table) }
    }

    /// Plans a name whose sources have been planned, and reports what is wrong with it.
    pub fn plan_name(&mut self, row: RowId, draft: &mut Draft) -> Combined {
        let uses = &self.evaluator.known.table.rows[row].definitions;
        let last_template = uses.iter().rfind(|used| used.is_retouching()).map_or(LayerId::BASE, Use::layer);
        let combined = self.evaluator.evaluate(row, ViewId::WHOLE, last_template, draft);
        let mut faults: Vec<_> =
            combined.chain.iter().filter_map(|link| Some((link.place, link.fault.clone()?))).collect();
        // Mending one of these hides a mod without a word, so that mod's own fault must be told first.
        faults.sort_by_key(|(_, fault)| matches!(fault, Fault::Unplanned));
        let mut mending = Mending { row, hidden: Vec::new(), combined };

        let mut tried: Vec<LayerId> = Vec::new();
        for (place, fault) in faults {
            // It may have been mended along with an earlier one.
            let Some(link) = mending.combined.link(place).filter(|link| link.fault.is_some()) else { continue };
            let (used, applied_to) = (&uses[place], link.applied_to);
            let may_try = tried.len() < MOST_FOR_A_NAME
                && tried.iter().filter(|&&layer| layer == used.layer()).count() < MOST_FOR_A_LAYER;
            let may_try = may_try && fault.may_be_caused() && !draft.budget.is_spent();
            tried.extend(may_try.then_some(used.layer()));
            let problem = self.blame.words(fault, row);
            if !(may_try && self.mend(&mut mending, place, problem.as_ref(), draft))
                && let Some(problem) = problem
            {
                draft.problems.push(self.blame.on_definition(problem, used, applied_to));
            }
        }

        self.rescue(&mut mending, draft);

        let Mending { hidden, mut combined, .. } = mending;
        let working =
            combined.chain.iter().filter(|link| link.status == StepStatus::Applied).map(|link| &uses[link.place]);
        working
            .filter(|used| used.is_template || used.role != Role::Plain)
            .for_each(|used| self.blame.note_success(used));
        draft.problems.extend(combined.notes.drain(..));
        self.evaluator.gave_way.extend((!hidden.is_empty()).then_some((row, hidden)));
        combined
    }

    /// Looks for the mods that make the definition at `place` fail, and says whether there are any.
    fn mend(&mut self, mending: &mut Mending, place: usize, problem: Option<&Problem>, draft: &mut Draft) -> bool {
        let (known, row) = (self.evaluator.known, mending.row);
        let used = &known.table.rows[row].definitions[place];
        let Ok(mut suspects) = suspects(row, place, known, &mut draft.budget) else { return false };
        suspects.retain(|layer, _| !mending.hidden.contains(layer));
        let layers: Vec<_> = suspects.keys().copied().collect();

        let mut without = |culprits: &[LayerId], draft: &mut Draft| {
            let view = self.evaluator.view_without(&[&mending.hidden, culprits].concat());
            self.evaluator.evaluate(row, view, asker(used, culprits), draft)
        };
        let is_superseded = mending.combined.link(place).is_some_and(|link| link.is_superseded);
        let verdict = |other: &Combined| {
            let is_cure = other.link(place).is_some_and(|link| link.is_sound() || link.is_superseded && !is_superseded)
                && (is_superseded || is_no_worse(other, &mending.combined));
            if is_cure && other.is_flawed() { Verdict::WorksWithFlaws } else { is_cure.into() }
        };
        // Any view opens a cycle somewhere, so only a mod that ends it can be the culprit.
        let is_cycle = problem.is_some_and(|problem| problem.code == ProblemCode::DefinitionCycle);
        let mut in_its_way = None;
        let works_without = |culprits: &[LayerId]| {
            let view = View::WHOLE.hiding(&[&mending.hidden, culprits].concat());
            let is_hopeless =
                draft.budget.is_spent() || is_cycle && is_circular(row, place, &view, known, &mut draft.budget);
            if is_hopeless {
                return Verdict::Fails;
            }
            let other = without(culprits, draft);
            if other.link(place).is_some_and(Link::is_sound) && !other.is_flawed() {
                in_its_way.get_or_insert_with(|| culprits.to_vec());
            }
            verdict(&other)
        };
        if let Some(culprits) = find_culprits(&layers, works_without) {
            // What a later layer has replaced anyway needs no mending, and is nobody's fault.
            if !is_superseded {
                mending.combined = without(&culprits, draft);
                mending.hidden.extend(&culprits);
                let consequence = made_without(&known.table.rows[row].name);
                let on_culprit =
                    |problem, layer| self.blame.on_culprit(problem, Some(used.located), suspects[layer], &consequence);
                draft.problems.extend(culprits.iter().filter_map(|layer| Some(on_culprit(problem?, layer))));
            }
            return true;
        }

        // Where giving way would cost a mod a sprite of its own, the definition is skipped, but is not at fault.
        if let Some((culprits, problem)) = in_its_way.zip(problem) {
            let on_culprit =
                |layer| self.blame.on_culprit(problem, Some(used.located), suspects[layer], "so that is skipped");
            draft.problems.extend(culprits.iter().map(on_culprit));
            return true;
        }

        // Without a mod, a template may have no such name to fail on.
        let has_no_match = |culprits: &[LayerId]| !known.dependencies.applies(used, row, &View::WHOLE.hiding(culprits));
        let Some(&supplier) = find_culprits(&layers, has_no_match).as_ref().and_then(|culprits| culprits.first())
        else {
            return false;
        };
        if let Some(problem) = problem.filter(|_| !is_superseded) {
            let cost = Cost::copying(1024 + 2 * problem.message.len() as u64);
            let payer = draft.budget.payer(used.author(), Supplier::ordinary(supplier));
            if draft.budget.charge(payer, cost).is_ok() {
                self.blame.on_misfit(problem.clone(), used, supplier, suspects[&supplier]);
            }
        }
        true
    }

    /// A name that has come to nothing, or to a sheet's page, is made without the mods that cost it its pixels. What is wrong with
    /// them has been reported where it first showed.
    fn rescue(&mut self, mending: &mut Mending, draft: &mut Draft) {
        let (known, row) = (self.evaluator.known, mending.row);
        let uses = &known.table.rows[row].definitions;
        let Some(place) = uses.iter().position(Use::has_source) else { return };
        let of_sprite = known.table.sprite_of(row).into_iter().flat_map(|sprite| &known.table.rows[sprite].definitions);
        let may_be_unpacked = uses.iter().chain(of_sprite).any(|used| used.definition().pack == Some(false));
        let is_there = |combined: &Combined| {
            is_packed(combined) || may_be_unpacked && matches!(combined.outcome, Outcome::Sprite(_))
        };
        if is_there(&mending.combined) {
            return;
        }
        let Ok(suspects) = suspects(row, place, known, &mut draft.budget) else { return };
        let layers: Vec<_> = suspects.into_keys().collect();
        let mut without = |culprits: &[LayerId], draft: &mut Draft| {
            let view = self.evaluator.view_without(culprits);
            self.evaluator.evaluate(row, view, asker(&uses[place], culprits), draft)
        };
        let works_without = |culprits: &[LayerId]| !draft.budget.is_spent() && is_there(&without(culprits, draft));
        if let Some(culprits) = find_culprits(&layers, works_without) {
            (mending.combined, mending.hidden) = (without(&culprits, draft), culprits);
        }
    }

    /// What the game's request for the name itself makes of it, if it has one that works. It comes after
    /// every layer, and a mod that makes it fail gives way here too.
    pub fn plan_request(&mut self, row: RowId, draft: &mut Draft) -> Option<PlannedSprite> {
        let known = self.evaluator.known;
        let name = &known.table.rows[row].name;
        if known.inputs.without_mods.contains(name) {
            let mods: Vec<_> = known.table.catalog.layers().indices().skip(1).collect();
            if let Some(Ok(sprite)) = self.request_without(row, &mods, draft) {
                return Some(sprite);
            }
        }
        let Some(request) = known.table.rows[row].final_request() else { return self.request_for_sprite(row, draft) };
        let Some(Outcome::Sprite(sprite)) = &self.evaluator.outcomes.whole[row] else { return None };
        let shaper = sprite.layer;
        let fault = match apply_request(request, sprite, row, ViewId::WHOLE, self.evaluator.sources(), draft) {
            Ok(sprite) => return Some(sprite),
            Err(fault) => fault,
        };

        let place = known.table.rows[row].definitions.len();
        let suspects = suspects(row, place, known, &mut draft.budget).ok()?;
        let layers: Vec<_> = suspects.keys().copied().collect();
        let culprits =
            find_culprits(&layers, |culprits| matches!(self.request_without(row, culprits, draft), Some(Ok(_))));
        let problem = self.blame.words(fault, row)?;
        let Some(culprits) = culprits else {
            // Where only a mod has the name, it is that mod's art that the request can't use.
            let is_in_base = known.table.rows[row].origin == Some(LayerId::BASE);
            draft.problems.push(problem.in_mod(known.inputs.mod_id(if is_in_base { LayerId::BASE } else { shaper })));
            return None;
        };
        let consequence = made_without(name);
        draft
            .problems
            .extend(culprits.iter().map(|layer| self.blame.on_culprit(&problem, None, suspects[layer], &consequence)));
        self.request_without(row, &culprits, draft)?.ok()
    }

    /// What the game's request for a clip's sprite makes of the clip, if it fits.
    fn request_for_sprite(&self, clip: RowId, draft: &mut Draft) -> Option<PlannedSprite> {
        let table = self.evaluator.known.table;
        let row = table.sprite_of(clip)?;
        let Some(Outcome::Sprite(sprite)) = &self.evaluator.outcomes.whole[clip] else { return None };
        request_for_clip(table.rows[row].final_request()?, sprite, row, self.evaluator.sources(), draft)
    }

    /// `None` if the name has no pixels without these mods.
    fn request_without(
        &mut self,
        row: RowId,
        mods: &[LayerId],
        draft: &mut Draft,
    ) -> Option<Result<PlannedSprite, Fault>> {
        let view = self.evaluator.view_without(mods);
        let Outcome::Sprite(sprite) = self.evaluator.evaluate(row, view, LayerId::BASE, draft).outcome else {
            return None;
        };
        Some(match self.evaluator.known.table.rows[row].final_request() {
            Some(request) => apply_request(request, &sprite, row, view, self.evaluator.sources(), draft),
            None => Ok(sprite),
        })
    }

    /// What each name that was needed came to.
    pub fn finish(self, draft: &mut Draft) -> IndexVec<RowId, Option<Outcome>> {
        draft.problems.extend(self.blame.finish());
        self.evaluator.outcomes.whole
    }
}

/// Who pays for trying a definition without some mods.
fn asker(used: &Use, culprits: &[LayerId]) -> LayerId {
    if used.layer().is_mod() { used.layer() } else { culprits.last().copied().unwrap_or(LayerId::BASE) }
}

fn made_without(name: &str) -> String {
    format!("so `{name}` is made without this mod")
}

/// Whether leaving mods out costs the name nothing more: it stays on a page, and no further definition fails.
fn is_no_worse(other: &Combined, present: &Combined) -> bool {
    matches!(other.outcome, Outcome::Sprite(_))
        && (is_packed(other) || !is_packed(present))
        && other.chain.iter().all(|link| link.fault.is_none() || link.is_superseded || present.has_fault_at(link.place))
}

fn is_packed(combined: &Combined) -> bool {
    matches!(&combined.outcome, Outcome::Sprite(sprite) if sprite.properties.pack != Some(false))
}
