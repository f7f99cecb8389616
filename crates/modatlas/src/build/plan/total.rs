//! The limit on a whole build's pixels, checked before any of them is decoded.

use index_vec::IndexVec;

use super::arrays::SliceSizes;
use super::budget::past_limit;
use super::entry::Entry;
use super::recipes::{Op, Recipes};
use crate::build::inputs::Inputs;
use crate::common::layer_id::LayerId;
use crate::common::name::BASE;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::area;
use crate::common::text::show_bytes;

/// What a finished plan costs.
pub(crate) struct Total {
    by_layer: IndexVec<LayerId, u64>,
    /// The first entry at which the images alone are past the limit.
    over_at: Option<usize>,
}

/// What to do about a plan that is past the limit.
pub(crate) enum Excess {
    /// The problem names the largest mod, which is to be left out.
    LeaveOut(Problem),
    /// Leaving mods out wouldn't help, so the entries from this one on are given up.
    DropFrom(usize, Problem),
}

impl Total {
    /// Adds the images that are needed, and what surrounds the frames, to what planning has `charged`.
    pub fn of(
        entries: &[Entry],
        recipes: &Recipes,
        slices: &SliceSizes,
        charged: IndexVec<LayerId, u64>,
        inputs: &Inputs,
    ) -> Self {
        let mut total = Self { by_layer: charged, over_at: None };
        let (mut seen, mut padded_in) = (recipes.each(false), recipes.each(None));
        let (mut images, mut to_visit) = (0, Vec::new());
        for (number, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.is_packed) {
            let (Some(sprite), group) = (entry.sprite(), entry.form.group) else { continue };
            let mut charge = |layer: LayerId, pixels: u64| {
                total.by_layer[layer] = total.by_layer[layer].saturating_add(pixels * 4);
                images += pixels * 4;
            };
            to_visit.extend(sprite.frames.iter().map(|frame| frame.recipe));
            while let Some(recipe) = to_visit.pop() {
                if !std::mem::replace(&mut seen[recipe], true) {
                    to_visit.extend(&recipes[recipe].inputs);
                    if let Op::Decode { file, .. } = recipes[recipe].op {
                        charge(file.layer(), area(recipes[recipe].size));
                    }
                }
            }
            // With mip levels, what is around a small frame can be thousands of times its size.
            for frame in sprite.frames.iter().filter(|frame| padded_in[frame.recipe].replace(group) != Some(group)) {
                let size = recipes[frame.recipe].size;
                charge(sprite.layer, area(inputs.groups[group].padded(size)) - area(size));
            }
            // Whoever made an array's slices so large pays for all of them.
            if let Some((size, owner)) = slices[group] {
                charge(owner, area(size) * sprite.frames.len() as u64);
            }
            if images > inputs.limits().build_bytes {
                total.over_at.get_or_insert(number);
            }
        }
        total
    }

    pub fn excess(&self, inputs: &Inputs) -> Option<Excess> {
        let limit = inputs.limits().build_bytes;
        if self.by_layer.iter().copied().fold(0, u64::saturating_add) <= limit {
            return None;
        }
        let problem = |why: &str| Problem::new(ProblemCode::LimitExceeded, format!("{}, {why}", past_limit(limit)));
        let largest = self.by_layer.iter_enumerated().skip(1).max_by_key(|(_, charge)| **charge);
        Some(match largest.filter(|_| self.by_layer[LayerId::BASE] <= limit) {
            Some((layer, &charge)) => Excess::LeaveOut(
                problem(&format!("and this is its largest mod, with at least {}", show_bytes(charge)))
                    .in_mod(inputs.mod_id(layer))
                    .with_hint("disable other large mods, or raise the game's limit"),
            ),
            None => Excess::DropFrom(self.over_at.unwrap_or(usize::MAX), problem("even without mods").in_mod(BASE)),
        })
    }
}
