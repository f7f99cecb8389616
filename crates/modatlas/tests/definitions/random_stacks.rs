//! Adding any mod to any stack that works costs no other layer anything.
//!
//! `MODATLAS_STACKS=100000` tries that many stacks, or `500..600` those seeds. `--nocapture` shows how often each
//! exemption was needed.

mod exemptions;
mod generator;
mod reach;
#[path = "../support/seeds.rs"]
mod seeds;
#[path = "../support/stacks.rs"]
mod stacks;
mod trial;

use std::collections::BTreeSet;
use std::mem::discriminant;

use self::exemptions::EXEMPTIONS;
use self::generator::{NEWCOMER, WITH_CLIPS, build_stack, generate};
use self::seeds::{asked_seeds, map_on_all_cores};
use self::stacks::{describe, shrink};
use self::trial::{Compared, Harm, Trial};
use crate::support::Layer;

/// Stacks in which cycles, templates and sheets meet in ways that few others show.
const TANGLES: [u64; 43] = [
    875, 1567, 3421, 4706, 5141, 7639, 7967, 8020, 10561, 11153, 15278, 24865, 25143, 26793, 26830, 28853, 31086,
    32230, 41037, 44027, 44850, 45208, 45998, 50469, 51339, 51951, 66358, 76841, 78087, 80536, 82841, 4696, 6491, 9088,
    14853, 28088, 34915, 39930, 45642, 45679, 88915, 94235, 97901,
];

const CLIP_TANGLES: [u64; 34] = [
    467, 648, 728, 974, 1756, 1949, 2286, 2562, 2589, 3410, 5066, 6262, 24246, 29497, 32178, 40872, 43501, 44005,
    35124, 59167, 65197, 69772, 72078, 76495, 81257, 83736, 87292, 89746, 91011, 36488, 43811, 80683, 86047, 83960,
];

#[test]
fn a_new_mod_costs_no_other_layer_anything() {
    assert_holds_from(0);
}

#[test]
fn the_rule_holds_with_clips_and_facings() {
    assert_holds_from(WITH_CLIPS);
}

#[test]
fn the_rule_holds_in_rare_tangles() {
    let seeds: Vec<_> = TANGLES.into_iter().chain(CLIP_TANGLES.map(|seed| WITH_CLIPS + seed)).collect();
    assert_harmless(&seeds, &map_on_all_cores(&seeds, |&seed| Verdict::of_seed(seed)));
}

struct Verdict {
    /// Those that no exemption covers.
    harms: Vec<Harm>,
    /// The names of those that were needed. A harm counts for the first that covers it.
    exemptions: BTreeSet<&'static str>,
    compared: Compared,
}

impl Verdict {
    fn of(trial: &Trial) -> Self {
        let ((mut harms, compared), mut exemptions) = (trial.harms(), BTreeSet::new());
        harms.retain(|harm| {
            let exemption = EXEMPTIONS.iter().find(|exemption| (exemption.covers)(trial, harm));
            exemptions.extend(exemption.map(|exemption| exemption.name));
            exemption.is_none()
        });
        Self { harms, exemptions, compared }
    }

    fn of_seed(seed: u64) -> Self {
        let (stack, before) = generate(seed);
        Self::of(&Trial::new(&stack, before))
    }
}

fn assert_holds_from(first_seed: u64) {
    let seeds: Vec<_> = asked_seeds().unwrap_or(0..400).map(|seed| first_seed + seed).collect();
    let verdicts = map_on_all_cores(&seeds, |&seed| Verdict::of_seed(seed));

    let sum = |count: fn(&Compared) -> usize| verdicts.iter().map(|verdict| count(&verdict.compared)).sum::<usize>();
    let (all, untouched, spared) = (sum(|it| it.all), sum(|it| it.untouched), sum(|it| it.spared));
    let mut tally = format!(
        "{} stacks had {all} sprites. Compared: {untouched} that the newcomer doesn't reach, and {spared} that it \
         reaches only with what is reported.\n",
        seeds.len()
    );
    let mut too_common = Vec::new();
    for exemption in EXEMPTIONS {
        let count = verdicts.iter().filter(|verdict| verdict.exemptions.contains(exemption.name)).count();
        // A few more are allowed, since a short range is no fair sample.
        let most = (exemption.most_percent / 100.0 * seeds.len() as f64) as usize + 3;
        tally += &format!("{count:7} of at most {most:<6} {}\n", exemption.name);
        if count > most {
            too_common.push(exemption.name);
        }
    }
    println!("{tally}");

    assert_harmless(&seeds, &verdicts);
    assert!(too_common.is_empty(), "these excuse too many stacks: {too_common:?}");
    assert!(seeds.len() < 100 || untouched > all / 5 && spared > all / 20, "too few sprites were compared");
}

fn assert_harmless(seeds: &[u64], verdicts: &[Verdict]) {
    let first_harms = seeds.iter().zip(verdicts).filter_map(|(&seed, verdict)| Some((seed, verdict.harms.first()?)));
    let failures: Vec<_> = first_harms.collect();
    let shown = map_on_all_cores(&failures[..failures.len().min(20)], |&(seed, harm)| show_smallest(seed, harm));
    let listed: Vec<_> = failures.iter().take(200).map(|(seed, _)| seed % WITH_CLIPS).collect();
    assert!(failures.is_empty(), "{} stacks broke: {listed:?}\n{}", failures.len(), shown.concat());
}

/// Of the seed's stack, only what it takes to do such harm.
fn show_smallest(seed: u64, harm: &Harm) -> String {
    let harms = |stack: &[Layer]| {
        let others: Vec<_> = stack.iter().filter(|layer| layer.id != NEWCOMER).cloned().collect();
        let before = build_stack(&others);
        if before.faults().is_empty() { Verdict::of(&Trial::new(stack, before)).harms } else { Vec::new() }
    };
    let is_as_harmful = |stack: &[Layer]| harms(stack).iter().any(|other| discriminant(other) == discriminant(harm));
    let stack = shrink(generate(seed).0, is_as_harmful);
    let harms: String = harms(&stack).iter().map(|harm| format!("    {harm}\n")).collect();
    let problems = build_stack(&stack);
    let own = problems.faults().into_iter().filter(|problem| problem.mod_id.as_deref() == Some(NEWCOMER));
    let own: String = own.map(|problem| format!("    (reported: {problem})\n")).collect();
    let clips = if seed >= WITH_CLIPS { " with clips" } else { "" };
    format!("seed {}{clips}:\n{}{harms}{own}", seed % WITH_CLIPS, describe(&stack))
}
