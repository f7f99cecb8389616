//! Choosing each sprite's final form: small enough for the budget, and compressed unless that costs it too much.

mod descent;
mod family;

use self::descent::{Descent, Obstacle};
use self::family::Families;
use super::error::BuildError;
use super::inputs::Inputs;
use super::load::cell::Lost;
use super::load::worker::Need;
use super::loader::{ChosenEntries, Loader, Packed};
use super::pack::PageLayout;
use super::plan::Plan;
use super::plan::entry::EntryId;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::show_bytes;
use crate::platform::pace::pause;

/// What trying a choice has come to.
enum Attempt {
    Fits(Box<Packed>),
    TooLarge {
        bytes: u64,
        has_loaded_pixels: bool,
    },
    /// The plan has changed.
    Void,
}

/// Loads and packs the entries that `choose` picks, reduced until their pages fit the budget.
pub(crate) async fn fit(
    loader: &mut Loader,
    choose: impl Fn(&Plan, &Inputs) -> Vec<EntryId>,
) -> Result<Packed, BuildError> {
    let budget = loader.inputs.budget();
    'plan: loop {
        let planned = loader.start(&choose).await?;
        let (mut bytes, mut has_encoded) = match attempt(loader, &planned).await? {
            Attempt::Fits(packed) => return Ok(*packed),
            Attempt::TooLarge { bytes, has_loaded_pixels } => (bytes, has_loaded_pixels),
            Attempt::Void => continue,
        };
        loader.is_tight = true;
        let families = Families::new(&planned, &loader.plan, &loader.frames, &loader.inputs);
        let mut descent = Descent::new(&families.list);
        // Only packing tells how much room is lost between cells, so the goal is corrected by what each try takes.
        for round in 0.. {
            let goal = next_goal(&descent, bytes, budget, round);
            descent = match descent.below(goal, budget) {
                Ok(lower) => lower,
                Err(obstacle) => return Err(refusal(obstacle, bytes, budget, &loader.inputs).await),
            };
            let choice = families.reduced(&planned, &descent.factors, &loader.plan);
            bytes = foreseen_bytes(loader, &planned, &choice).await;
            if bytes > budget {
                continue;
            }
            // The next start makes the same tries, and should find in the cache all that they encoded.
            if !has_encoded {
                loader.frames.keep_only(&loader.plan, &choice);
            }
            if !loader.load(&choice, Need::Sizes { room: budget.saturating_add(budget / 8) }).await? {
                continue 'plan;
            }
            match attempt(loader, &choice).await? {
                Attempt::Fits(packed) => return Ok(*packed),
                Attempt::TooLarge { bytes: taken, has_loaded_pixels } => {
                    bytes = taken;
                    has_encoded |= has_loaded_pixels;
                }
                Attempt::Void => continue 'plan,
            }
        }
    }
}

/// Of a choice whose sizes are known. Where room is short, it packs before it loads pixels, which may be in vain.
async fn attempt(loader: &mut Loader, choice: &ChosenEntries) -> Result<Attempt, BuildError> {
    let (budget, mut trial) = (loader.inputs.budget(), None);
    if loader.is_tight {
        let packed = loader.pack(choice).await;
        let bytes = packed.layout.bytes(&loader.inputs.groups);
        if bytes > budget {
            return Ok(Attempt::TooLarge { bytes, has_loaded_pixels: false });
        }
        if loader.frames.missing(&loader.plan, choice, Need::Pixels, &loader.inputs).await.is_empty() {
            trial = Some(packed);
        } else if !loader.load(choice, Need::Pixels).await? {
            return Ok(Attempt::Void);
        }
    }
    let Some(finished) = hold_to_floors(loader, choice).await? else { return Ok(Attempt::Void) };
    let packed = match trial {
        Some(packed) if finished == *choice => packed,
        _ => loader.pack(&finished).await,
    };
    let bytes = packed.layout.bytes(&loader.inputs.groups);
    Ok(if bytes <= budget {
        Attempt::Fits(packed.into())
    } else {
        Attempt::TooLarge { bytes, has_loaded_pixels: true }
    })
}

/// Takes the loaded sprites that fall below their group's floor out of compression. `None` if the plan has changed.
async fn hold_to_floors(loader: &mut Loader, choice: &ChosenEntries) -> Result<Option<ChosenEntries>, BuildError> {
    loop {
        match without_poor_blocks(loader, choice) {
            Ok(held) if held == *choice => return Ok(Some(held)),
            Ok(held) => return Ok(loader.load(&held, Need::Pixels).await?.then_some(held)),
            Err(Lost) if loader.load(choice, Need::Pixels).await? => {}
            Err(Lost) => return Ok(None),
        }
    }
}

fn without_poor_blocks(
    Loader { inputs, plan, frames, .. }: &Loader,
    choice: &ChosenEntries,
) -> Result<ChosenEntries, Lost> {
    let mut held = choice.clone();
    for (id, form) in &mut held {
        let Some(floor) = inputs.groups[form.group].blocks.and_then(|blocks| blocks.min_psnr) else { continue };
        for stored in frames.cells(&plan.entries[*id], *form, &plan.recipes).unwrap_or_default() {
            if frames.store.decibels(stored.cell, inputs)? < floor {
                *form = form.uncompressed(&inputs.groups);
            }
        }
    }
    Ok(held)
}

/// About the least that the pages take once the `planned` cells are `reduced`. It spares a try that can't fit the decoding.
async fn foreseen_bytes(loader: &Loader, planned: &ChosenEntries, reduced: &ChosenEntries) -> u64 {
    let mut sprites = loader.describe(planned).await.sprites;
    for sprite in &mut sprites {
        pause().await;
        let Some(id) = loader.plan.find(&sprite.name) else { continue };
        let Ok(place) = planned.binary_search_by_key(&id, |(id, _)| *id) else { continue };
        let factor = reduced[place].1.resolution.share() / planned[place].1.resolution.share();
        for stored in &mut sprite.cells {
            stored.cell.size = stored.cell.size.map(|side| ((side as f32 * factor) as u32).max(1));
        }
    }
    PageLayout::new(&mut sprites, &loader.inputs).await.bytes(&loader.inputs.groups)
}

/// What the cells should add up to next, when they have made `pages` bytes.
fn next_goal(descent: &Descent, pages: u64, budget: u64, round: u32) -> u64 {
    const ROUNDS_FOR_LONG_CELLS: u32 = 12;
    let (cells, long) = (descent.bytes(), descent.bytes_of_longer((budget / 4).isqrt()));
    // Long, thin cells stretch a page while they weigh little, and the others shouldn't pay for that.
    if pages > 2 * cells && long > 0 && round < ROUNDS_FOR_LONG_CELLS {
        return cells - long / 4;
    }
    let in_proportion = cells as f64 * budget as f64 / pages as f64;
    // Much empty room comes from a few awkward cells, and may go with the first of them.
    let goal = in_proportion.max(0.75 * cells.min(budget) as f64);
    // Packing is uneven, so each miss aims further below.
    (goal * (1.0 - 0.004 * f64::from(1 << round.min(6)))) as u64
}

async fn refusal(obstacle: Obstacle, pages: u64, budget: u64, inputs: &Inputs) -> BuildError {
    let refuse = |(layer, bytes): (LayerId, u64)| {
        let message = format!(
            "{} of its art can't be reduced without harm to other art, which leaves too little of the texture budget of {}",
            show_bytes(bytes),
            show_bytes(budget)
        );
        Problem::new(ProblemCode::LimitExceeded, message).in_mod(inputs.mod_id(layer)).with_hint(
            "raise the budget, or give it fewer frames, and smaller ones in arrays and in groups with `reduce: false`",
        )
    };
    match obstacle {
        Obstacle::Mods(mods) => {
            BuildError::StartAgain(inputs.catalog.without(mods.into_iter().map(refuse).collect()).await)
        }
        Obstacle::Base(bytes) => {
            BuildError::BudgetTooSmall { budget, needed: if bytes > budget { bytes } else { pages } }
        }
    }
}
