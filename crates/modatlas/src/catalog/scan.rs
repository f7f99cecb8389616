//! Naming one layer's images, and reading its definitions and sheets.

use foldhash::HashMap;

use super::inner::FileId;
use super::sheets::FoundSheet;
use crate::common::digest::hash_content;
use crate::common::layer_id::LayerId;
use crate::common::name::{Name, normalize};
use crate::common::path::{file_name, folder_of, is_sheet_file, join, strip_image_extension};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::file::{self, Located};
use crate::format::sheet;
use crate::stack::Stack;
use crate::stack::files::error::read_problem;
use crate::stack::files::file::File;
use crate::stack::layer::Layer;

#[derive(Default)]
pub(super) struct LayerScan {
    /// Sorted, each name once.
    pub images: Vec<(Name, FileId)>,
    pub sheets: Vec<FoundSheet>,
    pub definitions: Vec<Located>,
    pub problems: Vec<Problem>,
    pub text_hashes: Vec<[u8; 16]>,
    /// Why the whole mod must be left out.
    pub refusal: Option<Problem>,
}

impl LayerScan {
    pub fn new(stack: &Stack, layer_id: LayerId) -> Self {
        let (layer, limits) = (&stack.0.layers[layer_id], &stack.0.game.limits);
        let definition_folder = normalize(&stack.settings().definition_folder);
        let definition_prefix = join(definition_folder.trim_matches('/'), "*").replace('*', "");
        let mut scan = Self::default();
        let mut described = 0;
        let mut last_folder: Option<(&str, Option<String>)> = None;
        for (number, file) in layer.files.all().iter().enumerate() {
            let id = FileId { layer: layer_id, number: number as u32 };
            let folder = folder_of(&file.key);
            last_folder.take_if(|(last, _)| *last != folder);
            let (_, names) = last_folder.get_or_insert_with(|| (folder, layer.image_folders.names_in(folder)));
            let mut read = |code| {
                let bytes =
                    layer.files.read(file, limits.text_bytes).map_err(|error| Box::new(read_problem(&error, code)))?;
                scan.text_hashes.push(hash_content(&bytes));
                Ok(bytes)
            };
            let mut found = Vec::new();
            if let (Some(names), Some(stem)) = (&names, strip_image_extension(file_name(&file.key))) {
                match join(names, stem) {
                    name if name.contains(':') => found.push(Problem::new(
                        ProblemCode::NameInvalid,
                        format!("`{name}` holds a `:`, so it is no sprite"),
                    )),
                    name => scan.images.push((name.into(), id)),
                }
            } else if let Some(names) = names.as_ref().filter(|_| is_sheet_file(&file.key)) {
                let own_name = file_name(&file.key);
                match read(ProblemCode::SheetInvalid).and_then(|bytes| sheet::parse(own_name, &bytes, limits.entries)) {
                    Ok(sheet) => {
                        described += sheet.images.len();
                        described += sheet.sprites.iter().map(|sprite| sprite.regions.len()).sum::<usize>();
                        let name = join(names, own_name.rsplit_once('.').map_or(own_name, |(stem, _)| stem));
                        scan.sheets.push(FoundSheet { file: id, name, sheet });
                    }
                    Err(problem) => found.push(*problem),
                }
            } else if file.key.starts_with(&definition_prefix)
                && file.key.ends_with(".ron")
                && !["mod.ron", "atlas.ron"].contains(&&*file.key)
            {
                match read(ProblemCode::DefinitionsUnreadable) {
                    Ok(bytes) => {
                        let most =
                            if layer_id.is_mod() { limits.entries.saturating_sub(described) } else { usize::MAX };
                        let parsed = file::parse(&bytes, layer_id, file.path(), most, &mut found);
                        described += parsed.iter().map(|located| located.definition.count()).sum::<usize>();
                        scan.definitions.extend(parsed);
                    }
                    Err(problem) => found.push(*problem),
                }
            } else if file.key.starts_with(&definition_prefix) && file.key.ends_with(".ron.txt") {
                let problem =
                    Problem::new(ProblemCode::DefinitionsUnreadable, "its name ends in `.txt`, so it is not read");
                found.push(problem.with_hint("remove the `.txt`, which Notepad adds and Windows hides"));
            }
            described += found.len();
            scan.problems.extend(found.into_iter().map(|problem| layer.blame(problem, file)));
            if layer_id.is_mod() && described > limits.entries {
                let message = format!("it holds more than the limit of {} definitions", limits.entries);
                scan.refusal = Some(layer.blame(Problem::new(ProblemCode::LimitExceeded, message), file));
                return scan;
            }
        }
        scan.keep_one_image_a_name(layer);
        scan.keep_one_definition_a_key(layer);
        scan
    }

    fn keep_one_image_a_name(&mut self, layer: &Layer) {
        let file = |id: FileId| &layer.files.all()[id.number as usize];
        let rank = |file: &File| (file.key.ends_with(".png"), file.path().to_owned());
        self.images.sort_by(|(a, a_id), (b, b_id)| a.cmp(b).then_with(|| rank(file(*b_id)).cmp(&rank(file(*a_id)))));
        self.images.dedup_by(|(name, lost), (kept_name, kept)| {
            if name == kept_name {
                let message = format!("`{}` is also `{name}`, and is used instead", file(*kept).path());
                self.problems
                    .push(layer.blame(Problem::new(ProblemCode::NameDuplicate, message).for_sprite(name), file(*lost)));
            }
            name == kept_name
        });
    }

    fn keep_one_definition_a_key(&mut self, layer: &Layer) {
        let mut later = HashMap::default();
        self.definitions.reverse();
        self.definitions.retain(|located| {
            let winner = later.entry(located.key.clone()).or_insert(None);
            let (Some((file, line)), Some((later_file, later_line))) = (&located.place, &*winner) else {
                winner.clone_from(&located.place);
                return true;
            };
            let message =
                format!("`{}` is defined again at {later_file}:{later_line}, and that is used instead", located.key);
            self.problems.push(
                Problem::new(ProblemCode::NameDuplicate, message)
                    .in_mod(&layer.id)
                    .in_file(file)
                    .at_line(*line)
                    .for_sprite(&located.key),
            );
            false
        });
        self.definitions.reverse();
    }
}
