//! Notes on the names that two unrelated mods both replace.

use std::collections::BTreeMap;

use crate::catalog::inner::{CatalogInner, FileId};
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::list_some;

/// `shown` gives the layer whose pixels a name has, where that is known. Else it is taken to be the highest.
pub(crate) fn conflicts(catalog: &CatalogInner, shown: impl Fn(&str) -> Option<LayerId>) -> Vec<Problem> {
    let mut contested: BTreeMap<[LayerId; 3], Vec<(&str, FileId)>> = BTreeMap::new();
    for (name, images) in catalog.images.iter().filter(|(_, images)| images.len() > 1) {
        let winner = shown(name).unwrap_or(images[images.len() - 1].file.layer());
        for pair in images.windows(2) {
            let [lower, upper] = [pair[0].file.layer(), pair[1].file.layer()];
            if lower.is_mod() && lower != upper {
                contested.entry([lower, upper, winner]).or_default().push((name, pair[1].file));
            }
        }
    }
    contested.iter().filter_map(|(layers, names)| note(catalog, *layers, names)).collect()
}

fn note(catalog: &CatalogInner, layers: [LayerId; 3], names: &[(&str, FileId)]) -> Option<Problem> {
    let [lower, upper, winner] = layers.map(|layer| &catalog.layers()[layer]);
    if upper.manifest.mentions(&lower.id) || lower.manifest.mentions(&upper.id) {
        return None;
    }
    let outcome = match layers[2] >= layers[1] {
        true => format!("but `{}` loads later and wins", winner.id),
        false => format!("and `{}` wins, since this mod's can't be used", winner.id),
    };
    let message = format!("`{}` also has {}, {outcome}", lower.id, list_some(names.iter().map(|(name, _)| name)));
    Some(catalog.blame(Problem::new(ProblemCode::OverrideConflict, message).for_sprite(names[0].0), names[0].1))
}
