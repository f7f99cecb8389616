//! Refusing a mod whose frames leave the pages nearly empty.
//!
//! The plan counts pixels, and can't see this: a frame of 16384×1 and one of 1×16384 take a page of 1 GiB.

use std::collections::BTreeMap;

use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::area;
use crate::common::text::show_bytes;
use crate::pipeline::error::BuildError;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::pack::{PageLayout, Unplaced};

/// The mod whose frames fall furthest short of filling the squares around them.
fn most_awkward_mod(sprites: &[Unplaced]) -> Option<LayerId> {
    let mut shortfalls = BTreeMap::new();
    for sprite in sprites.iter().filter(|sprite| sprite.supplier.is_mod()) {
        let sizes = sprite.cells.iter().map(|stored| stored.cell.size);
        *shortfalls.entry(sprite.supplier).or_insert(0) +=
            sizes.map(|size| area([size[0].max(size[1]); 2]) - area(size)).sum::<u64>();
    }
    shortfalls
        .into_iter()
        .filter(|&(_, pixels)| pixels >= 1 << 20)
        .max_by_key(|&(_, pixels)| pixels)
        .map(|(layer, _)| layer)
}

/// Fails if the pages are past the limits because they are mostly empty.
pub(crate) async fn refuse_waste(layout: &PageLayout, sprites: &[Unplaced], inputs: &Inputs) -> Result<(), BuildError> {
    let (page_bytes, awkward) = (layout.bytes(&inputs.groups), most_awkward_mod(sprites));
    let filled: u64 = layout
        .placements
        .iter()
        .map(|placement| 4 * area(inputs.groups[placement.cell.group].padded(placement.cell.size)))
        .sum();
    // A game has the pages twice while it uploads them.
    let limit = inputs.limits().build_bytes.min(inputs.memory / 2);
    let Some(layer) = awkward.filter(|_| page_bytes > limit && page_bytes > 2 * filled) else { return Ok(()) };
    let message = format!(
        "its long, thin frames make the pages take {}, past the limit of {}",
        show_bytes(page_bytes),
        show_bytes(limit)
    );
    let refusal = Problem::new(ProblemCode::LimitExceeded, message).in_mod(inputs.mod_id(layer));
    Err(BuildError::StartAgain(inputs.catalog.without(vec![refusal]).await))
}
