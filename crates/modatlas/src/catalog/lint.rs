//! Warnings about what would silently do nothing, or less than its author meant.
//!
//! A layer is compared only with the base and with the mods that it names, so that no other mod can
//! bring it a warning.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use index_vec::{IndexVec, index_vec};

use super::inner::{CatalogInner, FileId};
use crate::common::glob::Globs;
use crate::common::layer_id::LayerId;
use crate::common::name::normalize;
use crate::common::path::{file_name, folder_of, resolve_relative, strip_image_extension};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::list_some;
use crate::format::definition::Reference;
use crate::format::definition::template::Matcher;

const PREVIEWS: [&str; 7] = ["preview", "icon", "logo", "banner", "cover", "thumbnail", "screenshot"];

/// What one layer does with the names.
#[derive(Clone, Default)]
struct Tally<'a> {
    images: usize,
    has_definitions: bool,
    overrides: usize,
    new: Vec<(&'a str, FileId)>,
}

pub(super) fn lint(catalog: &CatalogInner) -> Vec<Problem> {
    let mut tallies = index_vec![Tally::default(); catalog.layers().len()];
    let mut contested: BTreeMap<(LayerId, LayerId), Vec<(&str, FileId)>> = BTreeMap::new();
    let from_code = Globs::new(&catalog.stack.settings().from_code).unwrap_or_default();
    let mut first_defined = HashMap::default();
    for located in &catalog.definitions {
        first_defined.entry(&*located.key).or_insert(located.layer);
        tallies[located.layer].has_definitions = true;
    }
    // Each is tried on each new name, so only the first few are.
    let makers: Vec<_> = catalog
        .definitions
        .iter()
        .filter(|located| located.definition.has_source())
        .filter_map(|located| Some((located.layer, Matcher::new(Reference::Source(&located.key))?)))
        .take(256)
        .collect();
    let is_defined_below = |name: &str, layer: LayerId| {
        first_defined.get(name).is_some_and(|&first| first < layer)
            || makers.iter().any(|(maker, key)| *maker < layer && key.capture(name).is_some())
    };
    for (name, images) in &catalog.images {
        for (place, image) in images.iter().enumerate() {
            let layer = image.file.layer();
            let below = images[..place].iter().map(|lower| lower.file.layer()).rfind(|&lower| lower < layer);
            tallies[layer].images += 1;
            if below.is_some() || (layer.is_mod() && (from_code.matches(name) || is_defined_below(name, layer))) {
                tallies[layer].overrides += 1;
            } else {
                tallies[layer].new.push((name, image.file));
            }
            if let Some(below) = below.filter(|&below| below.is_mod()) {
                contested.entry((below, layer)).or_default().push((name, image.file));
            }
        }
    }
    let file_names = LazyCell::new(|| {
        catalog
            .images
            .iter()
            .filter(|(_, images)| !images[0].file.layer().is_mod())
            .map(|(name, _)| file_name(name))
            .collect::<HashSet<_>>()
    });
    let idle = tallies
        .indices()
        .filter(|&layer| tallies[layer].images == 0 && !tallies[layer].has_definitions)
        .filter_map(|layer| images_elsewhere(catalog, layer, |name| file_names.contains(name)));
    let conflicts = contested.iter().filter_map(|(&(lower, upper), names)| conflict(catalog, lower, upper, names));
    idle.chain(conflicts).chain(misplaced_overrides(catalog, &tallies)).collect()
}

fn images_elsewhere(
    catalog: &CatalogInner,
    layer: LayerId,
    is_a_sprites_name: impl Fn(&str) -> bool,
) -> Option<Problem> {
    let layer = &catalog.layers()[layer];
    let icon = layer.manifest.icon.as_deref().and_then(|icon| resolve_relative("", &normalize(icon)));
    let images = layer
        .files
        .all()
        .iter()
        .filter(|file| strip_image_extension(&file.key).is_some() && Some(&*file.key) != icon.as_deref());
    let (at_root, in_folders): (Vec<_>, Vec<_>) = images.partition(|file| !file.key.contains('/'));
    let mut folders: BTreeSet<_> = in_folders.iter().map(|file| folder_of(file.path())).collect();
    // A picture at the root is a preview, unless it is called what a sprite is called.
    let is_sprite =
        |key: &str| strip_image_extension(key).is_some_and(|name| !PREVIEWS.contains(&name) && is_a_sprites_name(name));
    if at_root.len() > 3 || at_root.iter().any(|file| is_sprite(&file.key)) {
        folders.insert(".");
    }
    let message = format!("it gives no sprites, but holds images in {}", list_some(&folders));
    (!folders.is_empty()).then(|| Problem::new(ProblemCode::NoSprites, message).in_mod(&layer.id))
}

fn conflict(catalog: &CatalogInner, lower: LayerId, upper: LayerId, names: &[(&str, FileId)]) -> Option<Problem> {
    let (lower, upper) = (&catalog.layers()[lower], &catalog.layers()[upper]);
    if upper.manifest.mentions(&lower.id) || lower.manifest.mentions(&upper.id) {
        return None;
    }
    let message = format!(
        "`{}` also has {}, but `{}` loads later and wins",
        lower.id,
        list_some(names.iter().map(|(name, _)| name)),
        upper.id
    );
    Some(catalog.blame(Problem::new(ProblemCode::OverrideConflict, message).for_sprite(names[0].0), names[0].1))
}

/// Mods that replace nothing, though most of their files are called what lower layers' are.
fn misplaced_overrides(catalog: &CatalogInner, tallies: &IndexVec<LayerId, Tally>) -> Vec<Problem> {
    let mut problems = Vec::new();
    if tallies.iter().skip(1).all(|tally| tally.overrides > 0) {
        return problems;
    }
    let base: HashMap<&str, &str> =
        tallies[LayerId::BASE].new.iter().map(|&(name, _)| (file_name(name), name)).collect();
    for (layer, tally) in catalog.layers().iter().zip(tallies).skip(1).filter(|(_, tally)| tally.overrides == 0) {
        let meant = |name: &str| {
            let without_folders = name.match_indices('/').map(|(at, _)| &name[at + 1..]);
            let mut existing = without_folders.filter_map(|shorter| catalog.images.get_key_value(shorter));
            let is_known_to_it =
                |other: LayerId| !other.is_mod() || layer.manifest.mentions(&catalog.layers()[other].id);
            let lower = existing.find(|(_, images)| is_known_to_it(images[0].file.layer())).map(|(name, _)| &**name);
            lower.or(base.get(file_name(name)).copied())
        };
        let alike: Vec<_> = tally.new.iter().filter_map(|&(name, file)| Some((name, file, meant(name)?))).collect();
        if let Some(&(name, file, meant)) = alike.first().filter(|_| alike.len() * 2 > tally.new.len()) {
            let message = format!(
                "it replaces nothing, but {} of its {} images are called what others are: `{name}` may be meant for `{meant}`",
                alike.len(),
                tally.new.len()
            );
            problems.push(catalog.blame(Problem::new(ProblemCode::MisplacedOverride, message).for_sprite(name), file));
        }
    }
    problems
}
