//! Warnings about what would silently do nothing, or less than its author meant.
//!
//! A layer is compared only with the base and with the mods that it names, so that no other mod can
//! bring it a warning.

pub(crate) mod conflicts;
mod folders;
mod misnamed;
mod shipped;
mod strays;
mod tally;

use super::inner::CatalogInner;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::platform::pace::pause_before_pass;
use crate::platform::workers;

/// Returns apart the warnings about new names, which hold only if the game's code doesn't make those.
pub(super) async fn lint(catalog: &CatalogInner) -> (Vec<Problem>, Vec<Problem>) {
    let (tallies, namesakes) = (tally::of_layers(catalog).await, tally::BaseNames::new(catalog));
    let of_layer = async |(layer, tally): (LayerId, _)| {
        let mut problems = Vec::new();
        let outside = strays::find(catalog, layer, &mut problems).await;
        pause_before_pass(if outside.is_empty() { 0 } else { namesakes.left_to_gather() }).await;
        problems.extend(folders::art_outside(catalog, layer, tally, &outside, &namesakes));
        pause_before_pass(if tallies[layer].unused.is_empty() { 0 } else { namesakes.left_to_gather() }).await;
        let misnamed = layer.is_mod().then(|| misnamed::find(catalog, layer, tally, &namesakes));
        (problems, misnamed.unwrap_or_default())
    };
    let (problems, misnamed): (Vec<_>, Vec<_>) =
        workers::map_async(catalog.layers().iter().map(|layer| layer.place).zip(&tallies).collect(), of_layer)
            .await
            .into_iter()
            .unzip();
    (
        problems.into_iter().flatten().chain(shipped::conflicts(catalog).await).collect(),
        misnamed.into_iter().flatten().collect(),
    )
}
