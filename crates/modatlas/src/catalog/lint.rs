//! Warnings about what would silently do nothing, or less than its author meant.
//!
//! A layer is compared only with the base and with the mods that it names, so that no other mod can
//! bring it a warning.

pub(crate) mod conflicts;
mod folders;
mod misnamed;
mod strays;
mod tally;

use super::inner::CatalogInner;
use crate::common::problem::Problem;

/// Returns apart the warnings about new names, which hold only if the game's code doesn't make those.
pub(super) fn lint(catalog: &CatalogInner) -> (Vec<Problem>, Vec<Problem>) {
    let (tallies, namesakes) = (tally::of_layers(catalog), tally::Namesakes::new(catalog));
    let (mut problems, mut misnamed) = (Vec::new(), Vec::new());
    for (layer, tally) in tallies.iter_enumerated() {
        let outside = strays::find(catalog, layer, &mut problems);
        problems.extend(folders::art_outside(catalog, layer, tally, &outside, &namesakes));
        if layer.is_mod() {
            misnamed.extend(misnamed::find(catalog, layer, tally, &namesakes));
        }
    }
    (problems, misnamed)
}
