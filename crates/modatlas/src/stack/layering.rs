//! From mods in their order to layers, with each part in its place.

use std::collections::BTreeMap;

use foldhash::HashMap;
use index_vec::IndexVec;

use super::game::LOAD_ORDER_FILE;
use super::layer::Layer;
use super::mods::ModState;
use super::mods::choices::Choices;
use super::mods::found::Found;
use crate::common::glob::Globs;
use crate::common::layer_id::LayerId;
use crate::common::name::{BASE, normalize};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::Manifest;
use crate::format::renames::Renames;
use crate::format::version::Requirement;

/// Sets each part's switch.
pub(super) fn switch_parts(mods: &mut [Found], choices: &Choices, problems: &mut Vec<Problem>) {
    for Found { info, .. } in mods {
        let is_option =
            |folder: &&String| info.parts.iter().any(|part| part.option.is_some() && part.folder == **folder);
        let mut folders = choices.options.get(&info.id).into_iter().flat_map(|folders| folders.keys());
        if let Some(folder) = folders.find(|folder| !is_option(folder)).filter(|_| info.state == ModState::Loaded) {
            let note = Problem::new(ProblemCode::NameDoubtful, format!("`{}` has no option `{folder}`", info.id));
            problems.push(note.with_hint("an option goes by its part's folder").in_file(LOAD_ORDER_FILE));
        }
        for part in info.parts.iter_mut().filter(|part| part.option.is_some()) {
            part.is_on = choices.option(&info.id, &part.folder).unwrap_or(part.is_on);
        }
    }
}

/// The player's `only`, by id.
pub(super) fn restrictions<'a>(
    only: &'a BTreeMap<String, Vec<String>>,
    renames: &Renames,
    problems: &mut Vec<Problem>,
) -> HashMap<&'a str, Globs> {
    let compile = |(id, globs): (&'a str, &Vec<String>)| {
        let invalid = |cause: Box<Problem>| {
            let message = format!("`only` is ignored for `{id}`: {}", cause.message);
            Problem::new(ProblemCode::LoadOrderInvalid, message).with_hint("correct the glob").in_file(LOAD_ORDER_FILE)
        };
        let renamed = globs.iter().filter_map(|glob| renames.follow(&normalize(glob), |_| false));
        Some((
            id,
            Globs::new(globs.iter().cloned().chain(renamed)).map_err(|cause| problems.push(invalid(cause))).ok()?,
        ))
    };
    only.iter().map(|(id, globs)| (&**id, globs)).filter_map(compile).collect()
}

/// Adds the loaded mods. A part comes right after its own mod, or after the last of those that it is `with`.
pub(super) fn add_mods(
    layers: &mut IndexVec<LayerId, Layer>,
    mods: &mut [Found],
    only: &HashMap<&str, Globs>,
    forced_part: Option<usize>,
) {
    let loaded = mods.iter().enumerate().filter(|(_, found)| found.is_loaded());
    let places: HashMap<_, _> = loaded.map(|(place, found)| (found.info.id.clone(), place)).collect();
    let mut parts_after = vec![Vec::new(); mods.len()];
    for (place, found) in mods.iter_mut().enumerate().filter(|(_, found)| found.is_loaded()) {
        for (number, part) in found.info.parts.iter_mut().enumerate() {
            let others = || part.with.iter().filter(|id| *id != BASE).map(|id| places.get(id).copied());
            let (has_company, last) =
                (others().all(|other| other.is_some()), others().flatten().fold(place, usize::max));
            part.is_loaded = part.is_on && has_company || forced_part == Some(number);
            parts_after[last].extend(part.is_loaded.then_some((place, number)));
        }
    }
    let mut own_layers = vec![LayerId::BASE; mods.len()];
    for (place, found) in mods.iter().enumerate().filter(|(_, found)| found.is_loaded()) {
        let layer = |found: &Found, at: usize, manifest| Layer {
            only: only.get(&*found.info.id).cloned(),
            ..Layer::new(
                &found.info.id,
                &found.info.source,
                found.files_by_layer[at].clone(),
                manifest,
                found.image_folders.clone(),
            )
        };
        own_layers[place] = layers.push(layer(found, 0, found.manifest.clone()));
        // A mod's own parts come before those that others have made for it.
        parts_after[place].sort_by_key(|&(owner, _)| owner != place);
        for &(owner, number) in &parts_after[place] {
            let part = layer(&mods[owner], 1 + number, manifest_of_part(&mods[owner], number));
            layers.push(Layer { part_of: Some(own_layers[owner]), is_forced: forced_part == Some(number), ..part });
        }
    }
}

/// A part was made for its own mod and for those that it is `with`, as if it required them.
fn manifest_of_part(found: &Found, number: usize) -> Manifest {
    let mut manifest = found.manifest.clone();
    let known = std::mem::take(&mut manifest.parts).swap_remove(number).with.into_iter().chain([found.info.id.clone()]);
    manifest.requires.extend(known.map(|id| (id, Requirement::Any)));
    manifest
}
