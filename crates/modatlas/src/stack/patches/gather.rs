//! Finding and reading the layers' patches, and sorting their steps by file.

use std::collections::BTreeMap;

use super::layers::Layers;
use crate::common::layer_id::LayerId;
use crate::common::name::key_of;
use crate::common::path::file_name;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::problem_list::ProblemList;
use crate::format::text::decode_text;
use crate::patch::step::{Patch, is_patch_file, looks_like_patch};
use crate::platform::pace::{pause_before, pause_before_pass};
use crate::platform::workers;
use crate::stack::files::Files;
use crate::stack::files::file::File;
use crate::stack::game::Game;
use crate::stack::layer::Layer;
use crate::stack::layer_file::LayerFile;

/// Of a patch's problems, for the histories of its files.
const MOST_KEPT: usize = 100;

pub(super) struct PatchFile<'a> {
    pub layer: &'a Layer,
    pub file: &'a File,
    pub patch: Patch,
    /// Of the steps that couldn't be read.
    pub problems: Vec<Problem>,
    /// For each of the patch's targets: its normalized path, unless that can't be patched.
    pub keys: Vec<Option<String>>,
}

pub(super) struct Gathered<'a> {
    /// In load order, and within a layer by their paths.
    pub patches: Vec<PatchFile<'a>>,
    pub problems: ProblemList,
}

/// What is left for one mod's patches.
struct Room {
    bytes: u64,
    values: usize,
}

impl<'a> Gathered<'a> {
    pub async fn from(stack: Layers<'a>) -> Self {
        let mut by_owner: BTreeMap<LayerId, Vec<_>> = BTreeMap::new();
        let mut problems = ProblemList::default();
        for layer in stack.layers {
            pause_before_pass(layer.files.all().len() / 16).await;
            for file in layer.files.all() {
                if is_patch_file(&file.key) {
                    by_owner.entry(layer.owner()).or_default().push((layer, file));
                } else if is_misnamed_patch(stack, layer, file) {
                    let problem = Problem::new(
                        ProblemCode::PatchUnreadable,
                        "its name doesn't end in `.patch.ron`, so it is not read",
                    );
                    problems
                        .push(layer.blame(problem.with_hint("rename it; Windows may hide its last extension"), file));
                }
            }
        }
        let of_owner = async |files: Vec<(&'a Layer, &'a File)>| {
            let limits = &stack.game.limits;
            let mut room =
                Room { bytes: limits.text_bytes.saturating_mul(2), values: limits.entries.saturating_mul(2) };
            let (mut patches, mut problems) = (Vec::new(), ProblemList::default());
            for (layer, file) in files {
                let mut own = Vec::new();
                let patch = read(stack, layer, file, &mut room, &mut own).await;
                let own = Vec::from_iter(own.into_iter().map(|problem| layer.blame(problem, file)));
                let first = own.iter().take(MOST_KEPT).cloned().collect();
                patches.extend(patch.map(|patch| PatchFile { problems: first, ..patch }));
                problems.extend(own);
            }
            (patches, problems)
        };
        let mut patches = Vec::new();
        for (own_patches, own_problems) in workers::map_async(by_owner.into_values().collect(), of_owner).await {
            patches.extend(own_patches);
            problems.merge(own_problems);
        }
        patches.sort_by_key(|it: &PatchFile| it.layer.place);
        Self { patches, problems }
    }
}

fn is_misnamed_patch(stack: Layers, layer: &Layer, file: &File) -> bool {
    const LARGEST: u64 = 1 << 20;
    let name = file_name(&file.key);
    let is_near = name == "patch.ron"
        || [".patch", ".patch.json", ".patch.txt", ".patch.ron.txt", ".patch.ron.ron"]
            .iter()
            .any(|end| name.ends_with(end));
    let has_steps = |bytes: Vec<u8>| {
        Patch::of_files(&decode_text(&bytes).0, usize::MAX, &mut Vec::new()).is_some_and(|it| !it.steps.is_empty())
    };
    is_near
        && !stack.installed.settings.is_among_definitions(&file.key)
        && layer.files.read(file, LARGEST).is_ok_and(has_steps)
}

async fn read<'a>(
    stack: Layers<'a>,
    layer: &'a Layer,
    file: &'a File,
    room: &mut Room,
    problems: &mut Vec<Problem>,
) -> Option<PatchFile<'a>> {
    let (copy, limits) = (LayerFile::new(layer, file, stack.game), &stack.game.limits);
    let bytes = copy.download().await.and_then(|()| copy.read_up_to(limits.text_bytes.min(room.bytes)));
    // The catalog reads one that holds definitions, and reports it if it can't.
    let may_define = stack.installed.settings.is_among_definitions(&file.key);
    let bytes = bytes.map_err(|problem| problems.extend((!may_define).then_some(*problem))).ok()?;
    pause_before(100 * bytes.len() as u64).await;
    let (text, warning) = decode_text(&bytes);
    if may_define && !looks_like_patch(&text) {
        return None;
    }
    problems.extend(warning);
    room.bytes -= bytes.len() as u64;
    let patch = Patch::of_files(&text, room.values, problems)?;
    room.values -= patch.value_count();
    let keys = patch.targets.iter().map(|target| {
        let key = key_of(&target.path).filter(|key| !key.is_empty());
        let (message, hint) = match key {
            Some(key) if stack.may_be_patched(&key) => return Some(key),
            Some(_) => (
                "can't be patched",
                "a definition of your own changes a sprite, and its `patch` changes the sprite's `data`",
            ),
            None => ("is no path within the game", "a path starts in the game's assets, as in `rules/units.ron`"),
        };
        problems.push(
            Problem::new(ProblemCode::PatchInvalid, format!("`{}` {message}", target.path))
                .with_hint(hint)
                .at_line(target.line),
        );
        None
    });
    Some(PatchFile { layer, file, keys: keys.collect(), patch, problems: Vec::new() })
}

/// All that a patch does to the files that are `wanted`, however it is laid out. Its mod need not be loaded.
pub(crate) fn spell_steps_for(
    game: &Game,
    files: &Files,
    file: &File,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<String, Box<Problem>> {
    let mut spelled = String::new();
    let bytes = match (LayerFile { mod_id: "", files, file, game, patched: None }).read_up_to(game.limits.text_bytes) {
        Err(problem) if problem.code == ProblemCode::LimitExceeded => return Ok(spelled),
        read => read?,
    };
    let Some(patch) = Patch::of_files(&decode_text(&bytes).0, game.limits.entries.saturating_mul(2), &mut Vec::new())
    else {
        return Ok(spelled);
    };
    for target in &patch.targets {
        let Some(key) = key_of(&target.path).filter(|key| is_wanted(key)) else { continue };
        patch.steps[target.steps.clone()]
            .iter()
            .for_each(|step| spelled.extend([&key, "\0", &patch.spell(step), "\0"]));
    }
    Ok(spelled)
}
