//! Notes on files that two unrelated mods both ship, and that give no sprites.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::catalog::inner::CatalogInner;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::list_some;
use crate::platform::pace::pause_before_pass;
use crate::stack::files::file::File;

pub(super) async fn conflicts(catalog: &CatalogInner) -> Vec<Problem> {
    let stack = &catalog.stack;
    let mods = || catalog.layers().iter().filter(|layer| layer.place.is_mod());
    if mods().nth(1).is_none() {
        return Vec::new();
    }
    let with_sprites = std::cell::LazyCell::new(|| {
        HashSet::from_iter(catalog.images.values().flatten().map(|it| (it.file.layer(), it.file.number())))
    });
    let mut highest: HashMap<&str, LayerId> = HashMap::default();
    let mut found: BTreeMap<[LayerId; 3], Vec<&File>> = BTreeMap::new();
    for layer in mods() {
        pause_before_pass(layer.files.all().len()).await;
        for (number, file) in layer.files.all().iter().enumerate() {
            let Some(lower) = highest.insert(&file.key, layer.place) else { continue };
            let is_own_affair = stack.0.is_in_own_format(&file.key)
                || file.key.ends_with(".meta")
                || with_sprites.contains(&(layer.place, number));
            if stack.is_for_the_game(&file.key) && !is_own_affair && layer.is_rival_of(&catalog.layers()[lower]) {
                let winner = stack.layer_with(&file.key).map_or(layer.place, |winner| winner.place);
                found.entry([lower, layer.place, winner]).or_default().push(file);
            }
        }
    }
    let note = |([lower, upper, winner], files): ([LayerId; 3], Vec<&File>)| {
        let [lower, upper, winner] = [lower, upper, winner].map(|layer| &catalog.layers()[layer]);
        let paths = list_some(files.iter().map(|file| upper.files.spelling(file)));
        let message = format!("`{}` also has {paths}, {}", lower.id, upper.outcome_with(winner));
        upper.blame(Problem::new(ProblemCode::OverrideConflict, message), files[0])
    };
    found.into_iter().map(note).collect()
}
