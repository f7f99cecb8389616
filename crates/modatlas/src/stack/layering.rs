//! From mods in their order to layers, with each part in its place.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use index_vec::IndexVec;
use xxhash_rust::xxh3::xxh3_64;

use super::files::Files;
use super::files::source::Source;
use super::game::{Game, LOAD_ORDER_FILE, WhenHolds};
use super::installed::Installed;
use super::layer::Layer;
use super::mods::choices::Choices;
use super::mods::found::Found;
use super::mods::image_folders::ImageFolders;
use super::mods::parts::PartInfo;
use super::mods::{ModInfo, ModState};
use crate::common::glob::Globs;
use crate::common::layer_id::LayerId;
use crate::common::name::{BASE, normalize};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::Manifest;
use crate::format::renames::Renames;
use crate::format::variables::Variables;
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
        let switches: Vec<_> = info.parts.iter().map(|part| is_on(part, info, choices)).collect();
        info.parts.iter_mut().zip(switches).for_each(|(part, is_on)| part.is_on = is_on);
    }
}

/// The parts of `info` are at their defaults.
fn is_on(part: &PartInfo, info: &ModInfo, choices: &Choices) -> bool {
    if part.option.is_none() {
        return true;
    }
    if part.choice.is_none() {
        return choices.option(&info.id, &part.folder).unwrap_or(part.is_on);
    }
    let rivals = info.parts.iter().filter(|other| other.is_rival_of(part));
    let chosen = rivals.min_by_key(|rival| Reverse((choices.rank_of_choice(&info.id, &rival.folder), rival.is_on)));
    chosen.is_some_and(|chosen| chosen.folder == part.folder)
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

/// The base or a loaded mod.
struct Owner<'a> {
    id: &'a str,
    source: &'a Source,
    files_by_layer: &'a [Arc<Files>],
    manifest: &'a Manifest,
    image_folders: &'a ImageFolders,
    only: Option<&'a Globs>,
    parts: &'a mut [PartInfo],
}

impl Owner<'_> {
    fn layer(&self, place: LayerId, files: usize, manifest: Manifest) -> Layer {
        Layer {
            id: self.id.into(),
            place: if self.id == BASE { place.of_base() } else { place },
            identity: xxh3_64(format!("{} {:?}", self.id, self.source).as_bytes()),
            files: self.files_by_layer[files].clone(),
            manifest,
            image_folders: self.image_folders.clone(),
            part_of: None,
            has_when: false,
            files_with_when: Vec::new(),
            is_forced: false,
            only: self.only.cloned(),
        }
    }

    fn own_layer(&self, place: LayerId) -> Layer {
        let parts = self.parts.iter().zip(&self.files_by_layer[1..]);
        let with_when = parts.filter(|(part, _)| part.is_wanted && !part.when.is_empty());
        let files_with_when = with_when.map(|(_, files)| files.clone()).collect();
        Layer { files_with_when, ..self.layer(place, 0, self.manifest.clone()) }
    }

    /// A part was made for its owner and for the mods that it is `with`, as if it required them.
    fn part_layer(&self, place: LayerId, number: usize) -> Layer {
        let (mut manifest, part) = (self.manifest.clone(), &self.parts[number]);
        manifest.parts.clear();
        let known = part.with.iter().cloned().chain([self.id.to_owned()]);
        manifest.requires.extend(known.map(|id| (id, Requirement::Any)));
        Layer { has_when: !part.when.is_empty(), ..self.layer(place, 1 + number, manifest) }
    }
}

/// The base, the loaded mods and the parts that load, which it marks so.
///
/// A part comes right after its owner, or after the last of the mods that it is `with`. Those that have a `when` are
/// ordered likewise, but above all other layers, so that no skin hides a season or a language.
pub(super) fn layers(
    game: &Game,
    installed: &Installed,
    base_parts: &mut [PartInfo],
    mods: &mut [Found],
    only: &HashMap<&str, Globs>,
) -> IndexVec<LayerId, Layer> {
    let mut owners = vec![Owner {
        id: BASE,
        source: &game.base,
        files_by_layer: &installed.base_by_layer,
        manifest: &installed.base_manifest,
        image_folders: &installed.base_folders,
        only: None,
        parts: base_parts,
    }];
    owners.extend(mods.iter_mut().filter(|found| found.is_loaded()).map(|found| Owner {
        id: &found.info.id,
        source: &found.info.source,
        files_by_layer: &found.files_by_layer,
        manifest: &found.manifest,
        image_folders: &found.image_folders,
        only: only.get(&*found.info.id),
        parts: &mut found.info.parts,
    }));
    let places: HashMap<_, _> = owners.iter().enumerate().map(|(place, owner)| (owner.id, place)).collect();
    let mut slots = Vec::new();
    for (place, owner) in owners.iter_mut().enumerate() {
        slots.push(Slot { has_when: false, after: place, is_guest: false, owner: place, part: None });
        mark_parts(owner.parts, game, installed.settings.declared(), &places);
        for (number, part) in owner.parts.iter().enumerate().filter(|(_, part)| part.is_loaded) {
            let after = part.with.iter().filter_map(|id| places.get(&**id).copied()).fold(place, usize::max);
            let has_when = !part.when.is_empty();
            slots.push(Slot { has_when, after, is_guest: after != place, owner: place, part: Some(number) });
        }
    }
    slots.sort_unstable();

    let (mut layers, mut own_layers) = (IndexVec::new(), Vec::new());
    for Slot { owner, part, .. } in slots {
        let place = layers.next_idx();
        if let Some(number) = part {
            let (part_of, is_forced) = (Some(own_layers[owner]), game.forced_part == part);
            layers.push(Layer { part_of, is_forced, ..owners[owner].part_layer(place, number) });
        } else {
            own_layers.push(layers.push(owners[owner].own_layer(place)));
        }
    }
    layers
}

/// Sorts as the layers do. Owners go by their places in the load order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    has_when: bool,
    after: usize,
    /// An owner's own parts come before those that others have made for it.
    is_guest: bool,
    owner: usize,
    part: Option<usize>,
}

/// Decides which of one owner's parts load. `loaded` has the id of each owner.
fn mark_parts(parts: &mut [PartInfo], game: &Game, declared: Variables, loaded: &HashMap<&str, usize>) {
    let holds = |part: &PartInfo| match game.when_holds {
        WhenHolds::ByVariables => declared.hold(&part.when, &game.variables),
        WhenHolds::Never => part.when.is_empty(),
        WhenHolds::IfItCan => declared.can_hold(&part.when),
    };
    let forced = game.forced_part.and_then(|number| parts.get(number));
    let forced = forced.filter(|part| holds(part) || !declared.can_hold(&part.when)).cloned();
    for part in parts {
        part.is_wanted = part.is_on && part.with.iter().all(|id| loaded.contains_key(&**id));
        part.is_loaded = match &forced {
            Some(forced) if forced.folder == part.folder => true,
            Some(forced) if forced.is_rival_of(part) => false,
            _ => part.is_wanted && holds(part),
        };
    }
}
