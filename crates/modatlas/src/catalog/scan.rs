//! Naming one layer's images, and reading its definitions and sheets.

use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::allowance::{Allowance, Usage};
use super::claims::FoundSheet;
use super::inner::FileId;
use super::renaming::{self, Renamer};
use crate::common::digest::hash_content;
use crate::common::layer_id::LayerId;
use crate::common::limits::Limits;
use crate::common::name::Name;
use crate::common::path::{SheetKind, file_name, folder_of, is_aseprite_file, join, stem, strip_image_extension};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::problem_list::ProblemList;
use crate::format::definition::file::{self, Located};
use crate::format::sheet::{self, Reading};
use crate::format::text::decode_text;
use crate::patch::step::{is_patch_file, looks_like_patch};
use crate::platform::pace::{pause, pause_before_pass};
use crate::stack::Stack;
use crate::stack::files::error::read_problem;
use crate::stack::files::file::File;
use crate::stack::layer::Layer;
use crate::stack::seen::{FileBytes, FileKey, Seen, SeenFile};

#[derive(Default)]
pub(super) struct LayerScan {
    /// Sorted, each name once.
    pub images: Vec<(Name, FileId)>,
    /// Of the images that were renamed, with their new names.
    pub old_names: Vec<(Name, Name)>,
    pub sheets: Vec<FoundSheet>,
    pub definitions: Vec<Located>,
    pub problems: ProblemList,
    pub text_hashes: Vec<[u8; 16]>,
    pub seen: Vec<(FileKey, SeenFile)>,
    pub unknown_files: Vec<(FileId, Option<[u8; 16]>)>,
    pub usage: Usage,
    /// Why the whole mod must be left out.
    pub refusal: Option<Problem>,
}

/// The file that is being read.
#[derive(Clone, Copy)]
struct ScannedFile<'a> {
    id: FileId,
    layer: &'a Layer,
    file: &'a File,
    limits: &'a Limits,
    allowance: &'a Allowance<'a>,
    seen: &'a Seen,
}

impl ScannedFile<'_> {
    fn key(self) -> FileKey {
        FileKey::of(self.layer, self.file)
    }

    /// `code` is that of the problem if the file can't be read.
    fn read(self, code: ProblemCode) -> FileBytes {
        let most = match (is_aseprite_file(&self.file.key), self.id.layer().is_mod()) {
            (false, true) => self.allowance.largest_text(),
            (false, false) => self.limits.text_bytes,
            (true, _) => self.allowance.largest_file(self.id.layer()),
        };
        self.layer.files.read(self.file, most).map(Arc::new).map_err(|error| read_problem(&error, code).into())
    }
}

impl LayerScan {
    pub async fn new(stack: &Stack, layer_id: LayerId, allowance: &Allowance<'_>) -> Self {
        let (layer, limits) = (&stack.0.layers[layer_id], &stack.0.game.limits);
        let mut scan = Self::default();
        let mut last_folder: Option<(&str, Option<String>)> = None;
        let mut drawings = Vec::new();
        for (number, file) in layer.files.all().iter().enumerate() {
            pause().await;
            let scanned = ScannedFile {
                id: FileId { layer: layer_id, number: number as u32 },
                layer,
                file,
                limits,
                allowance,
                seen: &stack.0.seen,
            };
            let folder = folder_of(&file.key);
            last_folder.take_if(|(last, _)| *last != folder);
            let (_, prefix) = last_folder.get_or_insert_with(|| (folder, layer.image_folders.names_in(folder)));
            let is_among_definitions =
                stack.0.is_among_definitions(&file.key) && !["mod.ron", "atlas.ron"].contains(&&*file.key);
            let own_name = file_name(&file.key);
            let by_path = layer.image_folders.name_by_path(&file.key);
            let flow = match (prefix.as_deref(), strip_image_extension(own_name), SheetKind::of(own_name)) {
                (_, Some(_), _) if let Some(name) = by_path => scan.add_image(name.to_owned(), scanned),
                // The base's is the source of its own image.
                (None, ..) if let Some(name) = by_path => {
                    drawings.extend(layer_id.is_mod().then(|| (name.to_owned(), scanned)));
                    ControlFlow::Continue(())
                }
                (Some(prefix), Some(stem), _) => scan.add_image(join(prefix, stem), scanned),
                (Some(prefix), _, Some(SheetKind::Aseprite)) => {
                    drawings.push((join(prefix, stem(own_name)), scanned));
                    ControlFlow::Continue(())
                }
                (Some(prefix), _, Some(kind)) => scan.add_sheet(kind, join(prefix, stem(own_name)), scanned),
                _ if is_among_definitions && file.key.ends_with(".ron") => scan.add_definitions(scanned),
                _ if is_among_definitions && file.key.ends_with(".ron.txt") => {
                    let problem =
                        Problem::new(ProblemCode::DefinitionsUnreadable, "its name ends in `.txt`, so it is not read");
                    scan.report(problem.with_hint("remove the `.txt`, which Notepad adds and Windows hides"), scanned)
                }
                _ => ControlFlow::Continue(()),
            };
            if flow.is_break() {
                return Self { refusal: scan.refusal, ..Self::default() };
            }
        }
        pause_before_pass(scan.images.len()).await;
        scan.keep_one_image_a_name(layer);
        scan.keep_one_definition_a_key(layer);
        match scan.add_drawings(drawings).await {
            ControlFlow::Continue(()) => scan,
            ControlFlow::Break(()) => Self { refusal: scan.refusal, ..Self::default() },
        }
    }

    /// Of its images, regions and definitions.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        let regions = self.sheets.iter().flat_map(|found| {
            let sprites = if let Reading::Sheet(sheet) = &found.reading { &sheet.sprites[..] } else { &[] };
            sprites.iter().map(|sprite| join(folder_of(&found.name), &sprite.name).into())
        });
        let keys = self.definitions.iter().map(|located| located.key.clone());
        self.images.iter().map(|(name, _)| name.clone()).chain(regions).chain(keys)
    }

    /// Renames a layer's loose images and definitions. Where it has the new name too, that is the one for this game.
    pub fn rename(&mut self, renamer: &Renamer, layer: &Layer) {
        if renamer.is_idle() {
            return;
        }
        let mut taken: HashSet<_> = self.images.iter().map(|(name, _)| name.clone()).collect();
        self.images.retain_mut(|(name, file)| {
            let Some(new) = renamer.renamed(name).map(Name::from) else { return true };
            let is_used = taken.insert(new.clone());
            let note = Some(renaming::note(name, &new)).filter(|_| is_used);
            self.problems.extend(note.map(|note| layer.blame(note, &layer.files.all()[file.number as usize])));
            self.old_names.extend(is_used.then(|| (name.clone(), new.clone())));
            *name = new;
            is_used
        });
        let mut taken: HashSet<_> = self.definitions.iter().map(|located| located.key.clone()).collect();
        self.definitions.retain_mut(|located| {
            let key = renamer.renamed(&located.key).map(|new| (located.key.to_string(), new));
            if let Some((_, new)) = &key {
                located.key = new.as_str().into();
                if !taken.insert(located.key.clone()) {
                    return false;
                }
            }
            let old_key = key.as_ref().map_or(&*located.key, |(old, _)| old);
            let clip = renamer.rename_clips(old_key, &located.key, &mut located.definition);
            let source = renamer.rename_sources(&mut located.definition).or(clip);
            if let Some(((old, new), (file, line))) = key.or(source).zip(located.place.as_ref()) {
                self.problems.push(renaming::note(&old, &new).in_mod(&layer.id).in_file(file).at_line(*line));
            }
            true
        });
    }

    /// Reads the Aseprite files that have not been exported under their own name. The images must be sorted.
    async fn add_drawings(&mut self, drawings: Vec<(String, ScannedFile<'_>)>) -> ControlFlow<()> {
        let exports =
            self.sheets.iter().filter(|found| !matches!(found.reading, Reading::Damaged { .. } | Reading::Other));
        let exports: HashMap<_, _> = exports.map(|found| (found.name.clone(), found.file)).collect();
        for (name, scanned) in drawings {
            pause().await;
            let image =
                self.images.binary_search_by(|(other, _)| (**other).cmp(&name)).ok().map(|at| self.images[at].1);
            let Some(export) = exports.get(&name).copied().or(image) else {
                self.add_sheet(SheetKind::Aseprite, name, scanned)?;
                continue;
            };
            let message = format!("`{}` is used instead", scanned.layer.files.all()[export.number as usize].path());
            self.report(Problem::new(ProblemCode::ExportUsed, message).for_sprite(&name), scanned)?;
        }
        ControlFlow::Continue(())
    }

    fn add_image(&mut self, name: String, scanned: ScannedFile) -> ControlFlow<()> {
        if name.contains(':') {
            return self.report(
                Problem::new(ProblemCode::NameInvalid, format!("`{name}` holds a `:`, so it is no sprite")),
                scanned,
            );
        }
        self.images.push((name.into(), scanned.id));
        ControlFlow::Continue(())
    }

    /// `name` is the one that an image in its place would have.
    fn add_sheet(&mut self, kind: SheetKind, name: String, scanned: ScannedFile) -> ControlFlow<()> {
        const TELLING_BYTES: usize = 8 << 10;
        let earlier = scanned.seen.file(scanned.key());
        if sheet::is_told_by_its_start(kind)
            && earlier.is_none()
            && let Ok(start) =
                scanned.layer.files.read_start(scanned.file, TELLING_BYTES, &mut Vec::new(), &mut <_>::default())
            && !sheet::may_be_sheet(kind, start)
        {
            return ControlFlow::Continue(());
        }
        let content = scanned.read(ProblemCode::SheetInvalid);
        let hash = self.count(&content, scanned)?;
        match earlier {
            Some(SeenFile::Sheet(first)) if first != hash => self.unknown_files.push((scanned.id, first)),
            _ => self.seen.push((scanned.key(), SeenFile::Sheet(hash))),
        }
        let reading = match content {
            Ok(bytes) => {
                let _turn = scanned.allowance.wait_to_parse(bytes.len());
                sheet::parse(kind, file_name(&name), &bytes, scanned.limits.entries)
            }
            Err(problem) => Reading::Broken(vec![*problem], Vec::new()),
        };
        let (entries, memory) = match &reading {
            Reading::Sheet(sheet) => (sheet.count(), sheet.bytes() + (sheet.count() * folder_of(&name).len()) as u64),
            Reading::Broken(_, names) => (1 + names.len(), names.iter().map(|name| 64 + name.len() as u64).sum()),
            Reading::Damaged { .. } | Reading::Other => (0, 0),
        };
        self.charge(Usage { entries, memory, text_bytes: 0 }, scanned)?;
        self.sheets.extend((!scanned.allowance.is_spent()).then_some(FoundSheet {
            file: scanned.id,
            kind,
            name,
            reading,
        }));
        ControlFlow::Continue(())
    }

    fn add_definitions(&mut self, scanned: ScannedFile) -> ControlFlow<()> {
        let content = match scanned.seen.file(scanned.key()) {
            Some(SeenFile::Definitions(content)) => content,
            _ => scanned.read(ProblemCode::DefinitionsUnreadable),
        };
        if is_patch_file(&scanned.file.key) && content.as_ref().is_ok_and(|it| looks_like_patch(&decode_text(it).0)) {
            return ControlFlow::Continue(());
        }
        self.count(&content, scanned)?;
        let memory = content.as_ref().map_or(0, |bytes| bytes.len() as u64);
        self.charge(Usage { memory, ..Usage::default() }, scanned)?;
        if !scanned.allowance.is_spent() {
            self.seen.push((scanned.key(), SeenFile::Definitions(content.clone())));
        }
        let bytes = match content {
            Ok(bytes) => bytes,
            Err(problem) => {
                self.unknown_files.push((scanned.id, None));
                return self.report(*problem, scanned);
            }
        };
        let _turn = scanned.allowance.wait_to_parse(bytes.len());
        file::parse(&bytes, scanned.id.layer(), scanned.file.path(), |parsed| match parsed {
            Ok(located) => {
                // Lists grow by doubling.
                let memory = 2 * located.weight.bytes + located.key.len() as u64;
                self.charge(Usage { entries: located.definition.count(), memory, text_bytes: 0 }, scanned)?;
                self.definitions.extend((!scanned.allowance.is_spent()).then_some(located));
                ControlFlow::Continue(())
            }
            Err(problem) => self.report(problem, scanned),
        })
    }

    /// Charges for what was read, and returns its hash.
    fn count(&mut self, content: &FileBytes, scanned: ScannedFile) -> ControlFlow<(), Option<[u8; 16]>> {
        let Ok(bytes) = content else { return ControlFlow::Continue(None) };
        let hash = hash_content(bytes);
        self.text_hashes.extend([hash_content(scanned.file.path().as_bytes()), hash]);
        let text_bytes = if is_aseprite_file(&scanned.file.key) { 0 } else { bytes.len() as u64 };
        self.charge(Usage { text_bytes, ..Usage::default() }, scanned)?;
        ControlFlow::Continue(Some(hash))
    }

    fn report(&mut self, problem: Problem, scanned: ScannedFile) -> ControlFlow<()> {
        self.problems.push(scanned.layer.blame(problem, scanned.file));
        self.charge(Usage { entries: 1, ..Usage::default() }, scanned)
    }

    /// Breaks if the mod is to be left out. The base has no limits here.
    fn charge(&mut self, more: Usage, scanned: ScannedFile) -> ControlFlow<()> {
        if scanned.id.layer().is_mod()
            && let Err(problem) = scanned.allowance.charge(&mut self.usage, more)
        {
            self.refusal = Some(scanned.layer.blame(*problem, scanned.file));
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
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
