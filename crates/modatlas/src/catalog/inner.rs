//! A catalog's contents.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use glam::Vec2;
use index_vec::IndexVec;

use super::allowance::largest_file;
use super::renaming::Renamer;
use crate::common::digest::{Digest, Digester};
use crate::common::layer_id::LayerId;
use crate::common::limits::Limits;
use crate::common::name::Name;
use crate::common::path::{folder_of, is_art_file};
use crate::common::problem::Problem;
use crate::common::problem_list::ProblemList;
use crate::common::size::as_floats;
use crate::format::definition::file::Located;
use crate::format::sheet::contents::SheetSprite;
use crate::stack::Stack;
use crate::stack::files::file::File;
use crate::stack::game::Game;
use crate::stack::image_paths::ImagePaths;
use crate::stack::layer::Layer;

pub(crate) struct CatalogInner {
    pub stack: Stack,
    /// For each name, its images, the winner last.
    pub images: BTreeMap<Name, Vec<Image>>,
    /// In load order.
    pub definitions: Vec<Located>,
    pub renamer: Renamer,
    /// By a mod's own layer: the names of its images that were renamed, with their new names.
    pub old_names: HashMap<LayerId, Vec<(Name, Name)>>,
    /// Likewise: the sources and clips that come along with what the player takes from it.
    pub(super) brought: HashMap<LayerId, HashSet<Name>>,
    pub problems: ProblemList,
    /// Warnings about mods' new names. Only a plan knows which of those the game's code makes.
    pub misnamed: Vec<Problem>,
    /// All of these and the likely conflicts, for the game to read. Only a plan knows who wins those.
    pub listed_problems: Vec<Problem>,
    /// Of each sheet's and definitions file's path and content, for the cache's key.
    pub text_hashes: Vec<Vec<[u8; 16]>>,
    /// Files whose say is not known: definitions that can't be read, and sheets that have changed since the stack first
    /// read them, each with the hash that it had then.
    pub unknown_files: Vec<(FileId, Option<[u8; 16]>)>,
    /// The limit on a build's memory, as it was when the catalog was opened.
    pub memory: u64,
}

impl CatalogInner {
    pub fn layers(&self) -> &IndexVec<LayerId, Layer> {
        &self.stack.0.layers
    }

    pub fn game(&self) -> &Game {
        &self.stack.0.game
    }

    pub fn image_paths(&self) -> &ImagePaths {
        self.stack.0.image_paths()
    }

    /// The name of the image that a layer has, or could have, at a normalized path.
    pub fn name_at(&self, key: &str) -> Option<Name> {
        let in_layer = |layer: &Layer| {
            let by_path = layer.image_folders.name_by_path(key).map(str::to_owned);
            by_path.or_else(|| layer.image_folders.name_in_folder(key))
        };
        let layer = self.layers().iter().find(|layer| layer.files.get(key).is_some()).or(self.layers().first())?;
        Some(self.renamer.current(&in_layer(layer)?).into())
    }

    /// Whether `name` is a sprite only because the game loads its image by path.
    pub fn is_only_by_path(&self, name: &str) -> bool {
        let is_outside_folders = |image: &Image| {
            let (layer, file) = self.file(image.file);
            layer.image_folders.names_in(folder_of(&file.key)).is_none()
        };
        !self.stack.settings().by_path.is_empty()
            && self.images.get(name).and_then(|images| images.first()).is_some_and(is_outside_folders)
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

    /// Stands for all that a build takes from it but the images' contents, wherever the game lies.
    pub fn digest(&self) -> Digest {
        let layers = self.layers().iter().map(|layer| {
            let art = layer.files.all().iter().filter(|file| is_art_file(&file.key)).map(File::path);
            (&layer.id, layer.part_of.map(LayerId::index), format!("{:?}", layer.manifest), Vec::from_iter(art))
        });
        let settings = format!("{:?} {:?}", self.stack.settings(), self.limits());
        let stack = (Vec::from_iter(layers), self.stack.0.ids().sorted(), &self.stack.0.only);
        Digester::default().of(&(stack, settings, &self.text_hashes, &self.listed_problems))
    }

    pub fn limits(&self) -> &Limits {
        &self.game().limits
    }

    pub fn layer_called(&self, id: &str) -> Option<LayerId> {
        self.stack.0.layer_called(id)
    }

    /// The layer itself, unless it is a part.
    pub fn owner(&self, layer: LayerId) -> LayerId {
        self.layers()[layer].owner()
    }

    /// The layer that `id:name` means, given the name's `images`. A part lies over its mod.
    pub fn layer_meant(&self, id: &str, images: &[Image]) -> Option<LayerId> {
        let own = self.layer_called(id)?;
        let later = images.iter().rev().map(|image| image.file.layer()).take_while(|&layer| layer > own);
        let mut later = later.take(if self.layers()[own].manifest.parts.is_empty() { 0 } else { images.len() });
        Some(later.find(|&layer| self.owner(layer) == own).unwrap_or(own))
    }

    /// Whether `other` is the base, or a mod that `layer` names.
    pub fn is_known_to(&self, layer: LayerId, other: LayerId) -> bool {
        self.layers()[layer].knows(&self.layers()[other])
    }

    /// Whether `layer` can't load without the mod `other`.
    pub fn requires(&self, layer: LayerId, other: LayerId) -> bool {
        self.layers()[layer].manifest.requires.contains_key(&*self.layers()[other].id)
    }

    /// Whether the player takes `name` from a layer.
    pub fn takes(&self, layer: LayerId, name: &str) -> bool {
        let is_brought = || self.brought.get(&self.owner(layer)).is_some_and(|names| names.contains(name));
        self.layers()[layer].only.as_ref().is_none_or(|only| only.matches(name) || is_brought())
    }

    pub fn largest_file(&self, layer: LayerId) -> u64 {
        largest_file(self.limits(), self.memory, layer)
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

    /// Its place among its layer's files.
    pub fn number(self) -> usize {
        self.number as usize
    }
}

pub(crate) struct Image {
    /// The image itself, or the sheet that describes it.
    pub file: FileId,
    pub kind: ImageKind,
    pub(super) is_secondary: bool,
}

impl Image {
    pub fn is_sheet_image(&self) -> bool {
        matches!(self.kind, ImageKind::SheetImage)
    }

    /// Whether it is a region that [takes nothing away](super::secondary) from the files beside it.
    pub fn is_secondary(&self) -> bool {
        self.is_secondary
    }

    /// If it is one of an Aseprite file's tags: that tag.
    pub fn tag(&self) -> Option<&str> {
        let ImageKind::Region(sprite, _) = &self.kind else { return None };
        Some(&sprite.tag.as_ref()?.0)
    }

    /// The files that its pixels may come from.
    pub fn files(&self) -> Vec<FileId> {
        let ImageKind::Region(sprite, sources) = &self.kind else { return vec![self.file] };
        let used: BTreeSet<_> = sprite.regions.iter().map(|region| region.image).collect();
        let sources = used.into_iter().filter_map(|number| sources[number].as_ref());
        let pages = sources.flat_map(|source| &source.candidates);
        pages.flat_map(|page| page.repaints.iter().map(|repaint| repaint.file).chain([page.original])).collect()
    }
}

pub(crate) enum ImageKind {
    Loose,
    /// A loose image that a sheet cuts up, and that is not packed itself.
    SheetImage,
    /// With each of the sheet's images that was found, as all are that its own regions lie on.
    Region(Box<SheetSprite>, Arc<[Option<SheetImageSource>]>),
}

/// Where a sheet's image comes from.
pub(crate) struct SheetImageSource {
    /// The likeliest first. There are several only where the sheet's own layer lacks the image.
    pub candidates: Vec<Candidate>,
    /// How far its regions reach.
    pub extent: [u32; 2],
    pub size: Option<[u32; 2]>,
    pub is_premultiplied: bool,
}

impl SheetImageSource {
    /// Whether all its regions lie within an image of this size.
    pub fn fits(&self, size: Vec2) -> bool {
        as_floats(self.extent).cmple(size).all()
    }
}

/// An image that a sheet may mean.
pub(crate) struct Candidate {
    pub name: Name,
    /// The image that its regions were measured on.
    pub original: FileId,
    /// Higher layers' images that can stand for that, the winner last.
    pub repaints: Arc<[Repaint]>,
}

/// A layer's image that has the name of a lower layer's sheet image.
#[derive(Clone, Copy)]
pub(crate) struct Repaint {
    pub file: FileId,
    /// Whether it was surely made for that sheet. Otherwise it is a sprite of its own too, as it is if the original is.
    pub is_meant: bool,
}
