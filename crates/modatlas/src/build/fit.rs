//! Choosing each sprite's final form: small enough for the budget, and compressed unless that costs it too much.

mod descent;
mod family;

use self::descent::{Descent, Obstacle};
use self::family::Families;
use super::error::BuildError;
use super::inputs::Inputs;
use super::load::worker::Need;
use super::loader::{Choice, Loader};
use super::pack::Layout;
use super::plan::Plan;
use super::plan::entry::EntryId;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::show_bytes;

/// Loads the entries that `choose` picks, reduced until their pages fit the budget.
pub(crate) async fn fit(
    loader: &mut Loader,
    choose: impl Fn(&Plan, &Inputs) -> Vec<EntryId>,
) -> Result<Choice, BuildError> {
    'plan: loop {
        let planned = loader.start(&choose).await?;
        let Some(budget) = loader.inputs.options.texture_budget else {
            let Some(choice) = finish(loader, planned).await? else { continue };
            return Ok(choice);
        };
        let families = Families::new(&planned, &loader.plan, &loader.frames, &loader.inputs);
        let mut descent = Descent::new(&families.list);
        let (mut choice, mut has_encoded) = (planned.clone(), false);
        // Only packing tells how much room is lost between cells, so the goal is corrected by what each try takes.
        for round in 0.. {
            let mut bytes = page_bytes(loader, &choice).await;
            if bytes <= budget {
                let Some(finished) = finish(loader, choice.clone()).await? else { continue 'plan };
                if finished != choice {
                    bytes = page_bytes(loader, &finished).await;
                }
                if bytes <= budget {
                    return Ok(finished);
                }
                has_encoded = true;
            }
            let goal = next_goal(&descent, bytes, budget, round);
            descent = match descent.below(goal, budget) {
                Ok(lower) => lower,
                Err(obstacle) => return Err(refusal(obstacle, bytes, budget, &loader.inputs).await),
            };
            choice = families.reduced(&planned, &descent.factors, &loader.plan);
            // The next start makes the same tries, and should find in the cache all that they encoded.
            if !has_encoded {
                loader.frames.keep_only(&loader.plan, &choice);
            }
            if !loader.load(&choice, Need::Sizes { room: budget.saturating_add(budget / 8) }).await? {
                continue 'plan;
            }
        }
    }
}

/// The same without reducing. `None` if they don't fit.
pub(crate) async fn fit_whole(
    loader: &mut Loader,
    choose: impl Fn(&Plan, &Inputs) -> Vec<EntryId>,
) -> Result<Option<Choice>, BuildError> {
    let fits = async |loader: &Loader, choice: &Choice| match loader.inputs.options.texture_budget {
        Some(room) if !choice.is_empty() => page_bytes(loader, choice).await <= room,
        _ => true,
    };
    loop {
        let planned = loader.start(&choose).await?;
        if !fits(loader, &planned).await {
            return Ok(None);
        }
        if let Some(choice) = finish(loader, planned).await? {
            return Ok(fits(loader, &choice).await.then_some(choice));
        }
    }
}

/// Loads the pixels, and takes the sprites that fall below their group's floor out of compression. `None` if the plan
/// has changed.
async fn finish(loader: &mut Loader, mut choice: Choice) -> Result<Option<Choice>, BuildError> {
    if loader.inputs.options.texture_budget.is_some() && !loader.load(&choice, Need::Pixels).await? {
        return Ok(None);
    }
    let (Loader { inputs, plan, frames, .. }, mut has_changed) = (&*loader, false);
    for (id, form) in &mut choice {
        let rules = &inputs.groups[form.group];
        let has_floor = rules.blocks.is_some_and(|blocks| blocks.min_psnr.is_some());
        let cells = has_floor.then(|| frames.cells(&plan.entries[*id], *form, &plan.recipes)).flatten();
        if cells.iter().flatten().any(|stored| frames.store.is_below_floor(stored.cell, inputs)) {
            (*form, has_changed) = (form.uncompressed(&inputs.groups), true);
        }
    }
    Ok((!has_changed || loader.load(&choice, Need::Pixels).await?).then_some(choice))
}

async fn page_bytes(loader: &Loader, choice: &Choice) -> u64 {
    let Inputs { groups, options, .. } = &loader.inputs;
    Layout::new(&mut loader.describe(choice).await.sprites, groups, options).await.bytes(groups)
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
            "{} of its art can't be reduced, which leaves too little of the texture budget of {}",
            show_bytes(bytes),
            show_bytes(budget)
        );
        Problem::new(ProblemCode::LimitExceeded, message)
            .in_mod(inputs.mod_id(layer))
            .with_hint("raise the budget, or give it fewer frames, and smaller ones in groups with `reduce: false`")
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
