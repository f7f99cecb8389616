//! Which sprites give up pixels first. This is arithmetic on sizes, and sees no pixels.
//!
//! The steps always come in one order, so a lower goal only adds steps.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::family::{Charge, Family};
use crate::common::layer_id::LayerId;
use crate::common::size::area;
use crate::format::settings::Output;
use crate::pipeline::form::SMALL_SIDE;
use crate::pixels::Filter;

/// Four of these halve a side.
const STEP: f32 = 0.840_896_4;
/// A mod is heavy if it takes this many times more than the next, and more than the base.
const HEAVY: f64 = 1.5;
const HEAVY_FLOORS: [Floor; 2] = [Floor::Large(1.0 / 16.0), Floor::Any(0.25)];

pub(super) struct Descent<'a> {
    families: &'a [Family],
    /// For each family, the share of each side that it keeps.
    pub factors: Vec<f32>,
    bytes: u64,
    goal: u64,
}

/// What keeps the pages from fitting, with the bytes that it can't give up.
pub(super) enum Obstacle {
    Mods(Vec<(LayerId, u64)>),
    Base(u64),
}

/// How far down a family may go: to this share of one pixel for each logical unit.
#[derive(Clone, Copy)]
enum Floor {
    /// All of it: only HD surplus goes.
    Surplus,
    /// But no sprite becomes small, and none that is small is touched.
    Large(f32),
    Any(f32),
}

impl<'a> Descent<'a> {
    pub fn new(families: &'a [Family]) -> Self {
        let bytes = families.iter().map(|family| family.bytes(1.0)).sum();
        Self { families, factors: vec![1.0; families.len()], bytes, goal: bytes }
    }

    /// About what the cells take.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// What those take that can be reduced, and are longer than `side`.
    pub fn bytes_of_longer(&self, side: u64) -> u64 {
        let is_longer = |(family, factor): &(&Family, &f32)| (family.longest_side as f32 * **factor) as u64 > side;
        let longer = self.families.iter().zip(&self.factors).filter(is_longer).filter(|(it, _)| it.rules.may_reduce);
        longer.map(|(family, &factor)| family.bytes(factor)).sum()
    }

    /// One that is lower than this, and reaches `goal` if it can.
    pub fn below(&self, goal: u64, budget: u64) -> Result<Self, Obstacle> {
        let mut lower = Self { goal: goal.min(self.bytes.saturating_sub(1)), ..Self::new(self.families) };
        let everyone: Vec<_> = (0..self.families.len()).collect();
        lower.lower_tiers(&lower.heavy_mods(), Floor::Surplus, |_| true);
        lower.lower(&everyone, Floor::Surplus);
        // Weighed once, or a mod would stop being heavy as soon as it had shrunk to the base's size.
        let heavy = lower.heavy_mods();
        HEAVY_FLOORS.into_iter().for_each(|floor| lower.lower_tiers(&heavy, floor, |family| !family.is_shared));
        // From here on others would pay, so a mod that has added most of the trouble goes first.
        let base = lower.weights(|_, charge| !charge.layer.is_mod())[0].1;
        let can_not_shrink_alone = |family: &Family| family.is_shared || !family.rules.may_reduce;
        lower.refuse_above(base.max(budget / 2), |family, charge| charge.is_added && can_not_shrink_alone(family))?;
        HEAVY_FLOORS.into_iter().for_each(|floor| lower.lower_tiers(&heavy, floor, |family| family.is_shared));
        lower.lower(&everyone, Floor::Large(0.25));
        // The whole game would be unrecognisable for one mod's sake.
        lower.refuse_above(budget / 2, |family, _| !family.rules.may_reduce)?;
        // By now large art has next to nothing left to give, and would only be ruined.
        for floor in [Floor::Large(0.125), Floor::Any(0.5), Floor::Large(0.0625), Floor::Any(0.25), Floor::Any(0.0)] {
            lower.lower(&everyone, floor);
        }
        if lower.factors == self.factors { Err(lower.obstacle(budget)) } else { Ok(lower) }
    }

    /// Takes steps with these families, the largest first, until the goal is reached or all are at the floor.
    fn lower(&mut self, members: &[usize], floor: Floor) {
        if self.bytes <= self.goal {
            return;
        }
        let families = self.families;
        let turn = |number: usize, factor: f32| {
            let family = &families[number];
            let size = if matches!(floor, Floor::Surplus) { family.density } else { family.longest_side as f32 };
            // The bits of positive numbers sort as the numbers do.
            let rank = ((size * factor).to_bits(), family.longest_side, Reverse(number));
            (family.rules.may_reduce && factor > 1.01 * floor.of(family)).then_some(rank)
        };
        let mut queue: BinaryHeap<_> = members.iter().filter_map(|&it| turn(it, self.factors[it])).collect();
        while self.bytes > self.goal
            && let Some((.., Reverse(number))) = queue.pop()
        {
            let (family, before) = (&families[number], self.factors[number]);
            // Unfiltered, any other ratio would make pixels of uneven width.
            let step = if family.rules.filter == Filter::Nearest { 0.5 } else { STEP };
            let after =
                Some(before * step).filter(|&after| after > 1.01 * floor.of(family)).unwrap_or(floor.of(family));
            self.bytes = self.bytes - family.bytes(before) + family.bytes(after);
            self.factors[number] = after;
            queue.extend(turn(number, after));
        }
    }

    /// Unless the goal is reached, fails with the mods that have more than `most` bytes of those that count.
    fn refuse_above(&self, most: u64, counts: impl Fn(&Family, &Charge) -> bool) -> Result<(), Obstacle> {
        if self.bytes <= self.goal {
            return Ok(());
        }
        let mut mods = self.weights(counts);
        mods.retain(|&(layer, bytes)| layer.is_mod() && bytes > most);
        if mods.is_empty() { Ok(()) } else { Err(Obstacle::Mods(mods)) }
    }

    /// What each layer takes now, the heaviest first.
    fn weights(&self, counts: impl Fn(&Family, &Charge) -> bool) -> Vec<(LayerId, u64)> {
        let mut layers = BTreeMap::from([(LayerId::BASE, (0, [0; 2]))]);
        for (family, &factor) in self.families.iter().zip(&self.factors) {
            for charge in family.charges(factor).filter(|charge| counts(family, charge)) {
                let (bytes, extent) = layers.entry(charge.layer).or_default();
                *bytes += charge.bytes;
                if family.rules.output == Output::Atlas {
                    *extent = [0, 1].map(|axis| extent[axis].max((charge.size[axis] as f32 * factor) as u32));
                }
            }
        }
        // One wide cell and one tall one span a page, however thin they are.
        let mut weights: Vec<_> =
            layers.into_iter().map(|(layer, (bytes, extent))| (layer, area(extent).max(bytes))).collect();
        weights.sort_by_key(|&(_, bytes)| Reverse(bytes));
        weights
    }

    /// The families of each heavy mod, the heaviest first. Mods of like weight come as one tier.
    fn heavy_mods(&self) -> Vec<Vec<usize>> {
        let weights = if self.bytes > self.goal { self.weights(|_, _| true) } else { Vec::new() };
        let tiers = weights.chunk_by(|(_, heavier), (_, lighter)| *heavier as f64 <= HEAVY * *lighter as f64);
        let tiers: Vec<_> = tiers.take_while(|tier| tier.iter().all(|(layer, _)| layer.is_mod())).collect();
        let tier_of: BTreeMap<_, _> = tiers
            .iter()
            .enumerate()
            .flat_map(|(tier, mods)| mods.iter().map(move |(layer, _)| (*layer, tier)))
            .collect();
        let mut members = vec![Vec::new(); tiers.len()];
        for (number, family) in self.families.iter().enumerate() {
            tier_of.get(&family.layer).inspect(|&&tier| members[tier].push(number));
        }
        members
    }

    /// Takes steps with the chosen families of one tier after another.
    fn lower_tiers(&mut self, tiers: &[Vec<usize>], floor: Floor, is_chosen: impl Fn(&Family) -> bool) {
        for tier in tiers {
            let chosen: Vec<_> = tier.iter().copied().filter(|&number| is_chosen(&self.families[number])).collect();
            self.lower(&chosen, floor);
        }
    }

    /// When nothing can go lower: the heaviest mods, as many as the goal needs.
    fn obstacle(&self, budget: u64) -> Obstacle {
        let (mut mods, base): (Vec<_>, Vec<_>) =
            self.weights(|_, _| true).into_iter().partition(|(layer, _)| layer.is_mod());
        if mods.is_empty() || base[0].1 > budget {
            return Obstacle::Base(base[0].1);
        }
        let mut left = self.bytes;
        let needed = mods.iter().take_while(|(_, bytes)| {
            let after = left.saturating_sub(*bytes);
            std::mem::replace(&mut left, after) > self.goal
        });
        let count = needed.count().max(1);
        mods.truncate(count);
        Obstacle::Mods(mods)
    }
}

impl Floor {
    /// The least factor that it allows.
    fn of(self, family: &Family) -> f32 {
        let (native, one_pixel) = (family.density.recip().min(1.0), 1.0 / family.longest_side as f32);
        let least = match self {
            Self::Surplus => native.max(one_pixel),
            Self::Large(share) => (share * native).max(SMALL_SIDE as f32 * one_pixel),
            Self::Any(share) => (share * native).max(one_pixel),
        };
        if family.rules.filter == Filter::Nearest { native * (least / native).log2().ceil().exp2() } else { least }
    }
}
