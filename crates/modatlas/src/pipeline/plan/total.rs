//! The limits on a whole build, checked before any pixel is decoded.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use index_vec::IndexVec;

use super::arrays::{SliceSizes, Slices};
use super::draft::Draft;
use super::entry::Entry;
use super::meter::{Cost, Meter};
use super::recipes::{Effort, Recipes};
use super::sprite::PlannedSprite;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{Size, area};
use crate::common::text::show_bytes;
use crate::pipeline::groups::GroupRules;
use crate::pipeline::inputs::Inputs;
use crate::platform::workers;

/// What one layer costs, or several together. All but `work` is in bytes.
#[derive(Clone, Copy, Default)]
struct Bill {
    work: u64,
    /// The plan, and the sprites' frames and handles.
    lists: u64,
    /// The untrimmed frames that go onto pages, with their borders and mip levels.
    pixels: u64,
    /// Results that wait for other recipes.
    held: u64,
    /// The most that one recipe takes while it runs.
    largest_recipe: u64,
}

impl Bill {
    fn and(self, other: Self) -> Self {
        Self {
            work: self.work.saturating_add(other.work),
            lists: self.lists.saturating_add(other.lists),
            pixels: self.pixels.saturating_add(other.pixels),
            held: self.held.saturating_add(other.held),
            largest_recipe: self.largest_recipe.max(other.largest_recipe),
        }
    }

    fn all_pixels(self) -> u64 {
        self.pixels.saturating_add(self.held)
    }

    /// While loading, the store stands beside the recipes at work, and then beside the pages. Lists
    /// grow by doubling.
    fn peak(self, inputs: &Inputs) -> u64 {
        let at_once = self.largest_recipe.saturating_mul(workers::pool_size() as u64).min(inputs.working_bytes());
        let loading = self.held.saturating_add(at_once.max(self.largest_recipe));
        // Under a budget, no more is stored than may end up on the pages.
        let pixels = self.pixels.min(inputs.budget().saturating_mul(5) / 4);
        self.lists.saturating_mul(2).saturating_add(pixels).saturating_add(pixels.max(loading))
    }
}

/// What a finished plan costs.
pub(crate) struct Total {
    bills: IndexVec<LayerId, Bill>,
    /// The first entry at which the base alone is past the limit of pixels.
    pub base_overflows_at: Option<usize>,
}

impl Total {
    pub fn of(entries: &[Entry], slices: &SliceSizes, draft: &Draft, inputs: &Inputs) -> Self {
        let planning = |Meter { cost, .. }: &Meter| Bill { work: cost.work, lists: cost.memory, ..Bill::default() };
        let mut total = Self { bills: draft.meters.by_mod.iter().map(planning).collect(), base_overflows_at: None };
        total.add_recipes(entries, draft);
        total.add_frames(entries, slices, draft, inputs);
        // A part is paid for by its mod.
        for layer in total.bills.indices() {
            let bill = std::mem::take(&mut total.bills[layer]);
            total.add(inputs.catalog().owner(layer), bill);
        }
        total
    }

    fn add(&mut self, payer: LayerId, bill: Bill) {
        let payer = if payer.is_mod() { payer } else { LayerId::BASE };
        self.bills[payer] = self.bills[payer].and(bill);
    }

    fn add_recipes(&mut self, entries: &[Entry], draft: &Draft) {
        let recipes = &draft.recipes;
        let packed = entries.iter().filter(|entry| entry.is_packed).filter_map(Entry::sprite);
        let needed = recipes.needed_by(packed.flat_map(PlannedSprite::outputs));
        let needed = || recipes.all().iter_enumerated().filter(|(id, _)| needed[*id]);
        // A result goes at once if it has one user, and that has no other input.
        let mut waits = recipes.each(0_usize);
        needed().for_each(|(_, user)| user.inputs.iter().for_each(|&input| waits[input] += user.inputs.len()));
        for (id, recipe) in needed() {
            let (Effort { work, bytes }, held) =
                (Effort::of(recipe, recipes), if waits[id] > 1 { 4 * area(recipe.size) } else { 0 });
            self.add(draft.payers[id], Bill { work, held, largest_recipe: bytes, ..Bill::default() });
        }
    }

    fn add_frames(&mut self, entries: &[Entry], slices: &SliceSizes, draft: &Draft, inputs: &Inputs) {
        let (mut first_forms, mut other_forms) = (draft.recipes.each(None), HashSet::default());
        for (number, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.is_packed) {
            let (Some(sprite), rules) = (entry.sprite(), &inputs.groups[entry.form.group]) else { continue };
            let Cost { work, memory } = Cost::PACKED_FRAME.times(sprite.outputs().count())
                + Cost::copying(sprite.properties.points.bytes(sprite.frames.len())).times(2)
                + Cost::copying(sprite.properties.events.as_ref().map_or(0, |events| 64 * events.len() as u64))
                + Cost::copying(sprite.ramp.as_ref().map_or(0, |ramp| 16 * ramp.colors.len() as u64));
            self.add(sprite.payer, Bill { work, lists: memory, ..Bill::default() });
            for recipe in sprite.outputs() {
                let own = draft.recipes[recipe].size;
                let (size, payer) = match (slices[entry.form.group], first_forms[recipe]) {
                    // Every frame of an array has a slice, and whoever made those so large pays for them.
                    (Some(Slices { size, layer: owner }), _) => {
                        (size, if owner.is_mod() && size != own { owner } else { sprite.payer })
                    }
                    (None, None) => (own, draft.payers[recipe]),
                    (None, Some(first)) if first != entry.form && other_forms.insert((recipe, entry.form)) => {
                        (own, sprite.payer)
                    }
                    _ => continue,
                };
                first_forms[recipe].get_or_insert(entry.form);
                for _ in 0..draft.recipes[recipe].planes() {
                    self.add(payer, storing(own, entry.form.resolution.of(size), size != own, rules));
                }
            }
            if self.bills[LayerId::BASE].pixels > inputs.limits().build_bytes {
                self.base_overflows_at.get_or_insert(number);
            }
        }
    }

    /// The mods that must be left out: those past the limit of work, and then the largest, until the
    /// rest fit.
    pub fn refusals(&self, entries: &[Entry], draft: &Draft, inputs: &Inputs) -> Vec<Problem> {
        let (limits, base) = (inputs.limits(), self.bills[LayerId::BASE]);
        // The base is never refused, and a small mod is not blamed for a base that fills the machine.
        let most_pixels =
            if self.base_overflows_at.is_some() { u64::MAX } else { limits.build_bytes.max(base.all_pixels()) };
        let most_memory = inputs.memory.max(base.peak(inputs).saturating_add(inputs.memory / 16));

        let mut mods: Vec<_> = self.bills.iter_enumerated().skip(1).map(|(layer, bill)| (layer, *bill)).collect();
        let has_too_many_pixels = mods.iter().fold(base, |sum, (_, bill)| sum.and(*bill)).all_pixels() > most_pixels;
        mods.sort_by_key(|(_, bill)| if has_too_many_pixels { bill.all_pixels() } else { bill.peak(inputs) });
        let (mut fitting, mut refused) = (base, Vec::new());
        for (layer, bill) in mods {
            let with_it = fitting.and(bill);
            let message = if bill.work > limits.work {
                format!(
                    "it takes at least {} million units of work, past the limit of {} million for one mod",
                    bill.work / 1_000_000,
                    limits.work / 1_000_000
                )
            } else if with_it.all_pixels() > most_pixels {
                format!(
                    "{}, and this is its largest mod, with at least {}",
                    past_limit(limits.build_bytes),
                    show_bytes(bill.all_pixels())
                )
            } else if with_it.peak(inputs) > most_memory || with_it.lists - base.lists > inputs.memory / 2 {
                format!(
                    "the build needs more than the {} of memory that it can have, and this is its largest mod, with about {}",
                    show_bytes(inputs.memory),
                    show_bytes(bill.peak(inputs))
                )
            } else {
                fitting = with_it;
                continue;
            };
            refused.push((layer, bill, message));
        }

        // A mod may have paid for work that it shares with a larger one, so it gets another try without that.
        refused.sort_by_key(|(_, bill, _)| Reverse(bill.work.saturating_add(bill.peak(inputs))));
        let mut partners: IndexVec<LayerId, Vec<_>> = self.bills.iter().map(|_| Vec::new()).collect();
        for (one, meter) in draft.meters.by_mod.iter_enumerated() {
            partners[one].extend(meter.steps_on.keys());
            meter.steps_on.keys().for_each(|&other| partners[other].push(one));
        }
        let mut spared = HashSet::default();
        refused.retain(|(layer, ..)| {
            let goes = !spared.contains(layer);
            spared.extend(partners[*layer].iter().copied().filter(|_| goes));
            goes
        });
        let largest = if refused.is_empty() { HashMap::default() } else { largest_sprites(entries, &draft.recipes) };
        let refusal = |(layer, _, mut message): (LayerId, Bill, String)| {
            if let Some((_, name, frames, [width, height])) = largest.get(&layer) {
                let count = if *frames > 1 { format!("{frames} frames of ") } else { String::new() };
                message +=
                    &format!("; the largest sprite that it shapes is `{name}`, with {count}{width}×{height} pixels");
            }
            Problem::new(ProblemCode::LimitExceeded, message)
                .in_mod(inputs.mod_id(layer))
                .with_hint("make its images smaller or its templates match less; other large mods, and the game's limits, count too")
        };
        refused.into_iter().map(refusal).collect()
    }
}

/// For each mod, the sprite that shows best where its cost comes from: its bytes, name, frames and their size.
fn largest_sprites<'a>(entries: &'a [Entry], recipes: &Recipes) -> HashMap<LayerId, (u64, &'a str, usize, Size)> {
    let mut largest = HashMap::default();
    for (name, sprite) in entries.iter().filter_map(|entry| Some((&*entry.name, entry.sprite()?))) {
        let (frames, size) = (sprite.frames.len(), recipes[sprite.frames[0].recipe].size);
        let own = ((4 * area(size) + Cost::PACKED_FRAME.memory).saturating_mul(frames as u64), name, frames, size);
        for layer in [sprite.payer, sprite.supplier.layer] {
            let best = largest.entry(layer).or_insert(own);
            *best = own.max(*best);
        }
    }
    largest
}

/// What it takes to store a frame of its `own` size at `size`, and to draw it onto a page.
fn storing(own: Size, size: Size, is_stretched: bool, rules: &GroupRules) -> Bill {
    // With mip levels, what is around a small frame can be thousands of times its size.
    let (padded, has_levels) = (area(rules.padded(size)), rules.mip_levels > 1);
    let is_resampled = is_stretched || own.iter().any(|&side| side > rules.largest_frame);
    let resampled = if is_resampled { area(own) + area(size) } else { 0 };
    Bill {
        work: padded * if has_levels { 8 } else { 0 } + 8 * resampled,
        pixels: 4 * (padded + if has_levels { padded / 3 } else { 0 }),
        largest_recipe: (4 * area(own) + 16 * resampled).max(if has_levels { 16 * padded } else { 0 }),
        ..Bill::default()
    }
}

pub(crate) fn past_limit(limit: u64) -> String {
    format!("the build is past its limit of {} of pixels", show_bytes(limit))
}
