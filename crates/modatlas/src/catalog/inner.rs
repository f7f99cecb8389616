//! A catalog's contents.

use std::collections::BTreeMap;
use std::sync::Arc;

use index_vec::IndexVec;

use crate::common::layer_id::LayerId;
use crate::common::limits::Limits;
use crate::common::name::Name;
use crate::common::problem::Problem;
use crate::format::definition::file::Located;
use crate::format::sheet::contents::SheetSprite;
use crate::stack::Stack;
use crate::stack::files::file::File;
use crate::stack::game::Game;
use crate::stack::layer::Layer;

pub(crate) struct CatalogInner {
    pub stack: Stack,
    /// For each name, its images, the winner last.
    pub images: BTreeMap<Name, Vec<Image>>,
    /// In load order.
    pub definitions: Vec<Located>,
    pub problems: Vec<Problem>,
    /// Of each sheet and definitions file, for the cache's key.
    pub text_hashes: Vec<[u8; 16]>,
}

impl CatalogInner {
    pub fn layers(&self) -> &IndexVec<LayerId, Layer> {
        &self.stack.0.layers
    }

    pub fn game(&self) -> &Game {
        &self.stack.0.game
    }

    pub fn file(&self, id: FileId) -> (&Layer, &File) {
        let layer = &self.layers()[id.layer()];
        (layer, &layer.files.all()[id.number as usize])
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

    pub fn limits(&self) -> &Limits {
        &self.game().limits
    }

    pub fn layer_called(&self, id: &str) -> Option<LayerId> {
        self.layers().position(|layer| *layer.id == *id)
    }
}

/// One file of one layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId {
    pub(super) layer: LayerId,
    pub(super) number: u32,
}

impl FileId {
    pub fn layer(self) -> LayerId {
        self.layer
    }
}

pub(crate) struct Image {
    /// The image itself, or the sheet that describes it.
    pub file: FileId,
    pub kind: ImageKind,
}

impl Image {
    pub fn is_sheet_image(&self) -> bool {
        matches!(self.kind, ImageKind::SheetImage)
    }
}

pub(crate) enum ImageKind {
    Loose,
    /// A loose image that a sheet cuts up, and that is not packed itself.
    SheetImage,
    Region(Box<SheetSprite>, Arc<[SheetImageSource]>),
}

/// Where a sheet's image comes from.
pub(crate) struct SheetImageSource {
    pub name: String,
    /// The images that can stand for it, the winner last.
    pub candidates: Vec<FileId>,
    pub size: Option<[u32; 2]>,
    pub is_premultiplied: bool,
}
