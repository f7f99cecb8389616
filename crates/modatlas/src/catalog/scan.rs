//! Naming one layer's images, and reading its definitions and sheets.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{FileId, Image, ImageKind, Index, PageSource};
use crate::common::name::{Name, file_name, folder_of, join, normalize, resolve_relative, strip_image_extension};
use crate::common::problem::{Problem, ProblemCode};
use crate::format::definition::file::{self, LONGEST_NAME, Located};
use crate::format::sheet::{self, Sheet};
use crate::stack::files::{File, read_problem};
use crate::stack::{Layer, Stack};

#[derive(Default)]
pub(super) struct LayerScan {
    /// Sorted, each name once.
    pub images: Vec<(Name, FileId)>,
    pub sheets: Vec<FoundSheet>,
    pub definitions: Vec<Located>,
    pub problems: Vec<Problem>,
    pub text_hashes: Vec<[u8; 16]>,
    /// Why the whole mod must be left out.
    pub verdict: Option<Problem>,
}

pub(super) struct FoundSheet {
    file: FileId,
    /// The name that an image in its place would have.
    name: String,
    sheet: Sheet,
}

impl LayerScan {
    pub fn new(stack: &Stack, number: usize) -> Self {
        let (layer, limits) = (&stack.0.layers[number], &stack.0.game.limits);
        let definition_folder = normalize(&stack.settings().definition_folder);
        let definition_prefix = join(definition_folder.trim_matches('/'), "*").replace('*', "");
        let mut scan = Self::default();
        let mut described = 0;
        let mut last_folder: Option<(&str, Option<String>)> = None;
        for (index, file) in layer.files.all().iter().enumerate() {
            let id = FileId { layer: number as u32, index: index as u32 };
            let folder = folder_of(&file.key);
            last_folder.take_if(|(last, _)| *last != folder);
            let (_, names) = last_folder.get_or_insert_with(|| (folder, layer.image_folders.names_in(folder)));
            let mut read = |code| {
                let bytes =
                    layer.files.read(file, limits.text_bytes).map_err(|error| Box::new(read_problem(&error, code)))?;
                scan.text_hashes.push(crate::common::digest::hash_content(&bytes));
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
            } else if let Some(names) = names.as_ref().filter(|_| sheet::is_sheet_file(&file.key)) {
                let own_name = file_name(&file.key);
                match read(ProblemCode::SheetInvalid).and_then(|bytes| sheet::parse(own_name, &bytes, limits.entries)) {
                    Ok(sheet) => {
                        described += sheet.pages.len();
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
                        let most = if number > 0 { limits.entries.saturating_sub(described) } else { usize::MAX };
                        let parsed = file::parse(&bytes, number, file.path(), most, &mut found);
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
            if number > 0 && described > limits.entries {
                let message = format!("it holds more than the limit of {} definitions", limits.entries);
                scan.verdict = Some(layer.blame(Problem::new(ProblemCode::LimitExceeded, message), file));
                return scan;
            }
        }
        scan.keep_one_image_a_name(layer);
        scan.keep_one_definition_a_key(layer);
        scan
    }

    fn keep_one_image_a_name(&mut self, layer: &Layer) {
        let file = |id: FileId| &layer.files.all()[id.index as usize];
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

/// Finds each sheet's pages through the stack, and adds its regions as its layer's images.
pub(super) fn add_sheets(index: &mut Index, sheets: Vec<FoundSheet>) {
    let page_name = |found: &FoundSheet, image: &str| {
        // Tools write the page's path on the author's machine too.
        let folder = folder_of(&found.name);
        let named = [resolve_relative(folder, image), Some(join(folder, file_name(image)))];
        named
            .into_iter()
            .flatten()
            .chain([found.name.clone()])
            .find(|name| index.images.contains_key(&**name))
            .unwrap_or_else(|| join(folder, image))
    };
    let page_names: Vec<Vec<String>> = sheets
        .iter()
        .map(|found| found.sheet.pages.iter().map(|page| page_name(found, &page.image)).collect())
        .collect();
    let claims: HashSet<_> = sheets
        .iter()
        .zip(&page_names)
        .flat_map(|(found, names)| names.iter().map(|name| (name.clone(), found.file.layer())))
        .collect();

    let mut regions = Vec::new();
    for (found, names) in sheets.into_iter().zip(page_names) {
        let layer = found.file.layer();
        let source = |(page, name): (&sheet::SheetPage, String)| {
            let images = index.images.get_mut(&*name).map_or(&mut [][..], Vec::as_mut_slice);
            // A later layer's own sheet has another layout, so its page is no repaint of this one.
            let end = images
                .iter()
                .position(|image| image.file.layer() > layer && claims.contains(&(name.clone(), image.file.layer())));
            let end = end.filter(|&end| end > 0).unwrap_or(images.len());
            let start = images[..end].iter().rposition(|image| image.file.layer() <= layer).unwrap_or(0);
            images[start..end].iter_mut().for_each(|image| image.kind = ImageKind::Page);
            PageSource {
                candidates: images[start..end].iter().map(|image| image.file).collect(),
                name,
                size: page.size,
                is_premultiplied: page.is_premultiplied,
            }
        };
        let pages: Arc<[PageSource]> = found.sheet.pages.iter().zip(names).map(source).collect();
        for page in pages.iter().filter(|page| page.candidates.is_empty()) {
            let problem = Problem::new(ProblemCode::SheetInvalid, format!("its page `{}` is in no layer", page.name));
            index.problems.push(index.blame(problem, found.file));
        }
        for sprite in found.sheet.sprites {
            let name = join(folder_of(&found.name), &sprite.name);
            if name.len() > LONGEST_NAME {
                let message = format!("a region's name is past the limit of {LONGEST_NAME} bytes");
                index.problems.push(index.blame(Problem::new(ProblemCode::LimitExceeded, message), found.file));
            } else if sprite.name.is_empty() || name.contains(':') {
                let problem = Problem::new(
                    ProblemCode::NameInvalid,
                    format!("the region `{}` has no name, or a `:` in it", sprite.name),
                );
                index.problems.push(index.blame(problem, found.file));
            } else if sprite.regions.iter().all(|region| !pages[region.page].candidates.is_empty()) {
                regions
                    .push((name, Image { file: found.file, kind: ImageKind::Region(Box::new(sprite), pages.clone()) }));
            }
        }
    }
    for (name, region) in regions {
        add_region(index, &name, region);
    }
}

fn add_region(index: &mut Index, name: &str, region: Image) {
    let scale = |image: &Image| match &image.kind {
        ImageKind::Region(sprite, _) => Some(sprite.scale.unwrap_or(1.0)),
        _ => None,
    };
    let layer = region.file.layer();
    let images = index.images.entry(name.into()).or_default();
    let Some(rival) = images.iter_mut().find(|image| image.file.layer() == layer && !image.is_page()) else {
        images.insert(images.partition_point(|image| image.file.layer() <= layer), region);
        return;
    };
    // A loose image is meant to beat a region, so that is no cause for a warning.
    if scale(rival).is_some() {
        let lost = if scale(&region) >= scale(rival) { std::mem::replace(rival, region) } else { region };
        let kept = rival.file;
        let message = format!("`{}` also holds `{name}`, and is used instead", index.file(kept).1.path());
        index.problems.push(index.blame(Problem::new(ProblemCode::NameDuplicate, message).for_sprite(name), lost.file));
    }
}
