//! Which of the mods load, and in what order.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use index_vec::{IndexVec, index_vec};

use semver::Version;

use super::ModState;
use super::choices::Choices;
use super::copies::pick_copies;
use super::found::Found;
use super::order::{Field, Order, Rank, Rule, break_cycles};
use crate::common::name::{BASE, Speller};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::MANIFEST_FILE;
use crate::format::version::Requirement;

/// Sets each mod's state, and returns them in load order, with superseded copies last.
/// `refused` are earlier refusals of mods that are to stay out.
pub(crate) fn arrange(
    found: Vec<Found>,
    choices: &Choices,
    game_version: Option<Version>,
    refused: &[Problem],
    problems: &mut Vec<Problem>,
) -> Vec<Found> {
    let (mut mods, superseded) = pick_copies(found, choices, problems);
    mods.sort_by_key(|found| choices.place(&found.info.id).unwrap_or(usize::MAX));
    let mut mods = IndexVec::from_vec(mods);
    let index: HashMap<String, Rank> = mods.iter_enumerated().map(|(at, found)| (found.info.id.clone(), at)).collect();
    for id in choices.of_match.iter().flatten().filter(|id| !index.contains_key(*id)) {
        problems.push(Problem::new(ProblemCode::ModMissing, "it was chosen, but is not installed").in_mod(id));
    }

    let refused: HashMap<_, _> =
        refused.iter().filter_map(|refusal| Some((refusal.mod_id.as_ref()?, refusal))).collect();
    for found in &mut mods {
        if !choices.enables(found) {
            found.info.state = ModState::Disabled;
        } else if let Some(refusal) = refused.get(&found.info.id) {
            found.info.state = ModState::LeftOut(Problem::clone(refusal).into());
        } else if found.is_loaded() {
            check_game_version(found, game_version.as_ref());
        }
    }

    let mut ranking = Ranking { mods, index, speller: Speller::new() };
    ranking.leave_out_dependents();
    ranking.leave_out_cycles();
    ranking.leave_out_dependents();
    let order = ranking.load_order(problems);
    ranking.leave_out_conflicts(&order);

    let mut mods: IndexVec<Rank, _> = ranking.mods.into_iter().map(Some).collect();
    order.iter().filter_map(|&at| mods[at].take()).chain(superseded).collect()
}

/// Leaves the mod out if it is for another version of the game.
pub(crate) fn check_game_version(found: &mut Found, version: Option<&Version>) {
    let wanted = found.manifest.requires.get(BASE).filter(|wanted| !matches!(wanted, Requirement::Any));
    match wanted.map(|wanted| (wanted, version)) {
        Some((wanted, None)) => {
            let note = Problem::new(
                ProblemCode::GameUnversioned,
                format!("it requires the game in {wanted}, which can't be checked"),
            );
            found.problems.push(note.in_mod(&found.info.id).in_file(MANIFEST_FILE));
        }
        Some((wanted, Some(version))) if !wanted.accepts(version) => {
            let problem = Problem::new(
                ProblemCode::RequirementUnmet,
                format!("it requires the game in {wanted}, but this is {version}"),
            );
            found.leave_out(problem.with_hint("get a version of the mod that fits the game, or update the game"));
        }
        _ => {}
    }
}

struct Ranking {
    mods: IndexVec<Rank, Found>,
    index: HashMap<String, Rank>,
    speller: Speller,
}

impl Ranking {
    fn loaded(&self, id: &str) -> Option<Rank> {
        self.index.get(id).copied().filter(|&at| self.mods[at].is_loaded())
    }

    fn unmet_requirement(&self, at: Rank) -> Option<Problem> {
        let mut requires = self.mods[at].manifest.requires.iter().filter(|(id, _)| *id != BASE);
        requires.find_map(|(id, requirement)| {
            let (why, hint) = match self.index.get(id).map(|&other| &self.mods[other].info) {
                None => {
                    let similar = self.speller.suggest(id, self.index.keys().map(String::as_str));
                    let similar = similar.filter(|other| *other != self.mods[at].info.id);
                    let similar = similar.map(|other| format!("; `{other}` is installed, if that is meant"));
                    ("is not installed".to_owned(), format!("install `{id}`{}", similar.unwrap_or_default()))
                }
                Some(other) if other.state == ModState::Disabled => {
                    ("is disabled".to_owned(), format!("enable `{id}`"))
                }
                Some(other) if other.state != ModState::Loaded => {
                    ("is left out".to_owned(), format!("solve the problem of `{id}`"))
                }
                Some(other) if requirement.accepts(&other.version) => return None,
                Some(other) => (format!("is installed as {}", other.version), format!("install `{id}` {requirement}")),
            };
            Some(
                Problem::new(ProblemCode::RequirementUnmet, format!("it requires `{id}` {requirement}, which {why}"))
                    .with_hint(hint),
            )
        })
    }

    fn leave_out_dependents(&mut self) {
        let mut dependents = index_vec![Vec::new(); self.mods.len()];
        for (at, found) in self.mods.iter_enumerated() {
            for &required in found.manifest.requires.keys().filter_map(|id| self.index.get(id)) {
                dependents[required].push(at);
            }
        }
        let mut to_check: VecDeque<_> = self.mods.indices().collect();
        while let Some(at) = to_check.pop_front() {
            if self.mods[at].is_loaded()
                && let Some(problem) = self.unmet_requirement(at)
            {
                self.mods[at].leave_out(problem);
                to_check.extend(&dependents[at]);
            }
        }
    }

    /// What the loaded mods say about each other.
    fn rules(&self) -> Vec<Rule> {
        let mut rules = Vec::new();
        for (by, Found { manifest, .. }) in self.mods.iter_enumerated().filter(|(_, found)| found.is_loaded()) {
            let requires = manifest.requires.keys().map(|id| (Field::Requires, id));
            let after = manifest.after.iter().map(|id| (Field::After, id));
            let named = requires.chain(after).chain(manifest.before.iter().map(|id| (Field::Before, id)));
            rules.extend(named.filter_map(|(field, id)| Some(Rule { by, field, other: self.loaded(id)? })));
        }
        rules
    }

    /// Only a cycle of `requires` leaves mods out.
    fn leave_out_cycles(&mut self) {
        /// Each member of a knot would search it and print it.
        const MOST_PRINTED: usize = 32;
        let mut rules = self.rules();
        rules.retain(|rule| rule.field == Field::Requires);
        let order = Order::new(self.mods.len(), &rules);
        for knot in order.knots() {
            for &at in &knot {
                let id = |rank: Rank| self.mods[rank].info.id.as_str();
                let message = if knot.len() <= MOST_PRINTED {
                    let ids: Vec<_> = order.cycle(at, &knot).into_iter().map(id).collect();
                    format!("each of these requires the next: {}", ids.join(" → "))
                } else {
                    format!(
                        "it is one of {} mods that require each other, such as `{}` and `{}`",
                        knot.len(),
                        id(knot[0]),
                        id(knot[1])
                    )
                };
                self.mods[at].leave_out(Problem::new(ProblemCode::OrderCycle, message));
            }
        }
    }

    fn load_order(&self, problems: &mut Vec<Problem>) -> Vec<Rank> {
        let mut rules = self.rules();
        let dropped = break_cycles(self.mods.len(), &mut rules);
        problems.extend(dropped.into_iter().map(|rule| self.warn_of(rule)));
        Order::new(self.mods.len(), &rules).sorted()
    }

    fn warn_of(&self, dropped: Rule) -> Problem {
        let (by, other) = (&self.mods[dropped.by], &self.mods[dropped.other]);
        let (id, other_id) = (&by.info.id, &other.info.id);
        let [word, opposite] = if dropped.field == Field::After { ["after", "before"] } else { ["before", "after"] };
        // Of the two, only a mod that requires the other can be the newcomer.
        let (blamed, message) = if dropped.field == Field::After && other.manifest.requires.contains_key(id) {
            (other_id, format!("it requires `{id}`, whose wish to load after it is therefore ignored"))
        } else {
            (
                id,
                format!(
                    "`{word}: [{other_id:?}]` is ignored, since by other rules it must load {opposite} `{other_id}`"
                ),
            )
        };
        Problem::new(ProblemCode::OrderIgnored, message).in_mod(blamed).in_file(MANIFEST_FILE)
    }

    fn leave_out_conflicts(&mut self, order: &[Rank]) {
        let mut placed = HashSet::default();
        let mut objectors: HashMap<String, String> = HashMap::default();
        for &at in order {
            if !self.mods[at].is_loaded() {
                continue;
            }
            let (id, conflicts) = (&self.mods[at].info.id, &self.mods[at].manifest.conflicts);
            let rival = conflicts.iter().find(|other| placed.contains(*other)).or(objectors.get(id));
            let conflict = rival.map(|rival| {
                Problem::new(ProblemCode::ModConflict, format!("it conflicts with `{rival}`, which loads earlier"))
                    .with_hint(format!("disable `{rival}` or `{id}`"))
            });
            match self.unmet_requirement(at).or(conflict) {
                Some(problem) => self.mods[at].leave_out(problem),
                None => {
                    placed.insert(id.clone());
                    objectors.extend(conflicts.iter().map(|other| (other.clone(), id.clone())));
                }
            }
        }
    }
}
