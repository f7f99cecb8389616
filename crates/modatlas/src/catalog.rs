//! Who provides each name. Building a catalog touches no pixels.

mod lint;
mod scan;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use crate::common::name::{Name, normalize};
use crate::common::problem::Problem;
use crate::format::definition::file::Located;
use crate::format::sheet::SheetSprite;
use crate::platform::workers::in_pool;
use crate::stack::files::File;
use crate::stack::game::Game;
use crate::stack::{Layer, MissingBase, Stack};

/// Every image and definition of a [`Stack`], by name. Clones are cheap.
#[derive(Clone)]
pub struct Catalog(pub(crate) Arc<Index>);

pub(crate) struct Index {
    pub stack: Stack,
    /// For each name, its images, the winner last.
    pub images: BTreeMap<Name, Vec<Image>>,
    /// In load order.
    pub definitions: Vec<Located>,
    pub problems: Vec<Problem>,
    /// Of each sheet and definitions file, for the cache's key.
    pub text_hashes: Vec<[u8; 16]>,
}

/// One file of one layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId {
    layer: u32,
    index: u32,
}

impl FileId {
    pub fn layer(self) -> usize {
        self.layer as usize
    }
}

pub(crate) struct Image {
    /// The image itself, or the sheet that describes it.
    pub file: FileId,
    pub kind: ImageKind,
}

pub(crate) enum ImageKind {
    Loose,
    /// A loose image that a sheet cuts up, and that is not packed itself.
    Page,
    Region(Box<SheetSprite>, Arc<[PageSource]>),
}

/// Where a sheet's page comes from.
pub(crate) struct PageSource {
    pub name: String,
    /// The images that can stand for it, the winner last.
    pub candidates: Vec<FileId>,
    pub size: Option<[u32; 2]>,
    pub is_premultiplied: bool,
}

/// A layer's image for a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Provider<'a> {
    /// A mod's id, or `base`.
    pub mod_id: &'a str,
    /// The image, or the sheet that holds it.
    pub file: &'a str,
}

impl Catalog {
    /// Finds the base and the mods, orders them, and reads their definitions and sheets.
    pub fn open(game: &Game) -> Result<Self, MissingBase> {
        Self::open_without(game, Vec::new())
    }

    pub(crate) fn open_without(game: &Game, refused: Vec<Problem>) -> Result<Self, MissingBase> {
        in_pool(game.threads, || {
            let mut refused = refused;
            loop {
                match Index::new(Stack::open_without(game, refused.clone())?) {
                    Ok(index) => return Ok(Self(Arc::new(index))),
                    Err(verdicts) => refused.extend(verdicts),
                }
            }
        })
    }

    /// The layers' files, and the mods with their states.
    pub fn stack(&self) -> &Stack {
        &self.0.stack
    }

    /// The names that have an image, sorted.
    pub fn image_names(&self) -> impl Iterator<Item = &str> {
        self.0.images.iter().filter(|(_, images)| images.iter().any(|image| !image.is_page())).map(|(name, _)| &**name)
    }

    /// The layers that have an image for `name`. The last one wins, if it is readable.
    pub fn providers(&self, name: &str) -> impl DoubleEndedIterator<Item = Provider<'_>> + use<'_> {
        let images = self.0.images.get(&*normalize(name)).into_iter().flatten();
        images.filter(|image| !image.is_page()).map(|image| {
            let (layer, file) = self.0.file(image.file);
            Provider { mod_id: &layer.id, file: file.path() }
        })
    }

    /// What is known to be wrong before any image is read.
    pub fn problems(&self) -> &[Problem] {
        &self.0.problems
    }
}

impl std::fmt::Debug for Catalog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Catalog")
            .field("stack", &self.0.stack)
            .field("images", &self.0.images.len())
            .finish_non_exhaustive()
    }
}

impl Image {
    pub fn is_page(&self) -> bool {
        matches!(self.kind, ImageKind::Page)
    }
}

impl Index {
    /// Fails with verdicts on the mods that are past a limit.
    fn new(stack: Stack) -> Result<Self, Vec<Problem>> {
        let mut scans: Vec<_> =
            (0..stack.0.layers.len()).into_par_iter().map(|layer| scan::LayerScan::new(&stack, layer)).collect();
        let verdicts: Vec<_> = scans.iter_mut().filter_map(|scan| scan.verdict.take()).collect();
        if !verdicts.is_empty() {
            return Err(verdicts);
        }
        let mut index = Self {
            problems: stack.0.problems.clone(),
            stack,
            images: BTreeMap::new(),
            definitions: Vec::new(),
            text_hashes: Vec::new(),
        };
        let (mut loose, mut sheets) = (Vec::new(), Vec::new());
        for scan in scans {
            loose.extend(scan.images);
            sheets.extend(scan.sheets);
            index.definitions.extend(scan.definitions);
            index.problems.extend(scan.problems);
            index.text_hashes.extend(scan.text_hashes);
        }
        // Each layer's run is sorted already, and a map is built fastest from sorted pairs.
        loose.sort_by(|(a, _), (b, _)| a.cmp(b));
        let images = |namesakes: &[(Name, FileId)]| {
            namesakes.iter().map(|&(_, file)| Image { file, kind: ImageKind::Loose }).collect()
        };
        index.images = loose
            .chunk_by(|(a, _), (b, _)| a == b)
            .map(|namesakes| (namesakes[0].0.clone(), images(namesakes)))
            .collect();
        scan::add_sheets(&mut index, sheets);
        let warnings = lint::lint(&index);
        index.problems.extend(warnings);
        index.problems.sort();
        Ok(index)
    }

    pub fn layers(&self) -> &[Layer] {
        &self.stack.0.layers
    }

    pub fn game(&self) -> &Game {
        &self.stack.0.game
    }

    pub fn file(&self, id: FileId) -> (&Layer, &File) {
        let layer = &self.layers()[id.layer()];
        (layer, &layer.files.all()[id.index as usize])
    }

    pub fn blame(&self, problem: Problem, id: FileId) -> Problem {
        let (layer, file) = self.file(id);
        layer.blame(problem, file)
    }

    pub fn blame_definition(&self, problem: Problem, located: &Located) -> Problem {
        let problem = problem.in_mod(&self.layers()[located.layer].id);
        match &located.place {
            Some((file, line)) => problem.in_file(file).at_line(*line),
            None => problem,
        }
    }
}
