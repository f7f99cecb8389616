//! Which loose images belong to a sheet, and which repaint one.
//!
//! A sheet claims only images of its own layer, so it can hide no other layer's sprite. What a sheet
//! claims is never a repaint of another sheet's image, even if its own sheet is broken.

use foldhash::{HashMap, HashSet};

use super::inner::{CatalogInner, FileId, Image, Repaint};
use super::secondary::hides_its_pages;
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::common::path::{SheetKind, file_name, folder_of, join, resolve_relative};
use crate::format::sheet::Reading;
use crate::format::sheet::contents::{Sheet, SheetImage};

/// For one image of a sheet. Each costs a header.
const MOST_CANDIDATES: usize = 8;

pub(super) type NamedFile = (Name, FileId);

/// A file that may be a sheet.
pub(super) struct FoundSheet {
    pub file: FileId,
    pub kind: SheetKind,
    /// The name that an image in its place would have.
    pub name: String,
    pub reading: Reading,
}

impl FoundSheet {
    /// The names that an image may have which the sheet calls `written`. Tools also write its path on
    /// the author's machine.
    fn names_for(&self, written: &str, catalog: &CatalogInner) -> Vec<String> {
        let folder = folder_of(&self.name);
        let names = resolve_relative(folder, written).into_iter().chain([join(folder, file_name(written))]);
        names.map(|name| catalog.renamer.renamed(&name).unwrap_or(name)).collect()
    }

    /// The image of its own name beside it.
    pub fn namesake(&self, catalog: &CatalogInner) -> Option<FileId> {
        own_image(&self.current_name(catalog), self.file.layer(), catalog).map(|(_, file)| file)
    }

    fn current_name(&self, catalog: &CatalogInner) -> String {
        catalog.renamer.current(&self.name).into_owned()
    }
}

#[derive(Default)]
pub(super) struct Claims {
    /// By working sheets.
    used: HashSet<FileId>,
    /// Those of them that are no sprites any more.
    hidden: HashSet<FileId>,
    /// By broken ones: the image's name, and the sheet.
    pub orphans: HashMap<FileId, (Name, FileId)>,
    /// The names of the images of the lowest working sheet of each name.
    images_of_sheet: HashMap<String, Vec<Name>>,
}

impl Claims {
    /// Finds the candidates for each of a working sheet's images that has regions. Sheets must come lowest
    /// layer first.
    pub fn add_working(&mut self, found: &FoundSheet, sheet: &Sheet, catalog: &CatalogInner) -> Vec<Vec<NamedFile>> {
        if found.kind == SheetKind::Aseprite {
            return vec![vec![((*found.name).into(), found.file)]];
        }
        let with_regions: HashSet<_> =
            sheet.sprites.iter().flat_map(|sprite| &sprite.regions).map(|region| region.image).collect();
        let find = |(number, image): (usize, &SheetImage)| {
            if with_regions.contains(&number) { self.find(found, &image.name, catalog) } else { Vec::new() }
        };
        let images: Vec<_> = sheet.images.iter().enumerate().map(find).collect();
        let own: Vec<_> = images.iter().flatten().filter(|(_, file)| file.layer() == found.file.layer()).collect();
        self.used.extend(own.iter().map(|(_, file)| *file));
        if hides_its_pages(found.kind) {
            self.hidden.extend(own.iter().map(|(_, file)| *file));
            self.images_of_sheet
                .entry(found.name.clone())
                .or_insert_with(|| own.iter().map(|(name, _)| name.clone()).collect());
        }
        images
    }

    fn find(&self, found: &FoundSheet, written: &str, catalog: &CatalogInner) -> Vec<NamedFile> {
        let (layer, names) = (found.file.layer(), found.names_for(written, catalog));
        let own_name = found.current_name(catalog);
        // Where the named image is missing, the one with the sheet's own name is meant.
        if let Some(own) = names.iter().chain([&own_name]).find_map(|name| own_image(name, layer, catalog)) {
            return vec![own];
        }
        let images_called = |name: &String| catalog.images.get_key_value(&**name);
        let original = |(name, images): (&Name, &Vec<Image>)| {
            (name.clone(), self.original_for(layer, images, catalog).unwrap_or(images[0].file))
        };
        let all = |name| {
            let lowest = |(name, images): (&Name, &Vec<Image>)| {
                images.iter().take(MOST_CANDIDATES).map(|image| (name.clone(), image.file)).collect::<Vec<_>>()
            };
            images_called(name).map(original).into_iter().chain(images_called(name).into_iter().flat_map(lowest))
        };
        let is_of_a_sheet = |(_, file): &NamedFile| self.used.contains(file);
        let is_known = |(_, file): &NamedFile| catalog.is_known_to(layer, file.layer());
        let named = || names.iter().filter_map(images_called).map(original);
        let namesakes = || all(&own_name).filter(is_of_a_sheet);
        // A stranger's comes last, so that installing a mod takes no sheet off its page.
        let likeliest_first = (named().filter(is_known).filter(is_of_a_sheet))
            .chain(named().filter(is_known))
            .chain(namesakes().filter(is_known))
            .chain(names.iter().flat_map(all))
            .chain(namesakes());
        let mut seen = HashSet::default();
        let mut candidates: Vec<_> =
            likeliest_first.filter(|(_, file)| seen.insert(*file)).take(MOST_CANDIDATES).collect();
        // An image that has always been there is the one that is meant, even if the sheet doesn't fit it.
        let requires = &catalog.layers()[layer].manifest.requires;
        let is_certain = |(_, file): &NamedFile| {
            !file.layer().is_mod() || requires.contains_key(&*catalog.layers()[file.layer()].id)
        };
        candidates.truncate(candidates.iter().position(is_certain).map_or(MOST_CANDIDATES, |at| at + 1));
        candidates
    }

    /// Claims what a sheet that can't be read was probably exported with: the images that it `names`,
    /// the one of its own name, and those of the sheet that it replaces.
    pub fn add_broken(&mut self, found: &FoundSheet, names: &[String], catalog: &CatalogInner) {
        let replaced = self.images_of_sheet.get(&found.name).into_iter().flatten().map(|name| name.to_string());
        let names = names
            .iter()
            .flat_map(|written| found.names_for(written, catalog))
            .chain([found.current_name(catalog)])
            .chain(replaced);
        let own: Vec<_> = names.filter_map(|name| own_image(&name, found.file.layer(), catalog)).collect();
        self.orphans.extend(own.into_iter().map(|(name, file)| (file, (name, found.file))));
    }

    /// Whether a lower layer, or this one, has a working sheet of this name.
    pub fn has_sheet(&self, name: &str) -> bool {
        self.images_of_sheet.contains_key(name)
    }

    pub fn is_used(&self, file: FileId) -> bool {
        self.used.contains(&file)
    }

    pub fn is_hidden(&self, file: FileId) -> bool {
        self.hidden.contains(&file)
    }

    /// Of one name's `images`, the one that a mod was made for: that of the last sheet of a mod which
    /// it loads after, and else the lowest.
    fn original_for(&self, layer: LayerId, images: &[Image], catalog: &CatalogInner) -> Option<FileId> {
        let predecessors = catalog.layers()[layer].manifest.predecessors().filter_map(|id| catalog.layer_called(id));
        // A season's sheet lies above those mods, and is the one that shows.
        let is_known_part = |file: &FileId| {
            let other = &catalog.layers()[file.layer()];
            let follows_game = other.has_when || other.part_of == Some(LayerId::BASE);
            follows_game && catalog.is_known_to(layer, file.layer())
        };
        let theirs = predecessors
            .filter_map(|other| in_layer(images, other))
            .chain(images.iter().map(|image| image.file).filter(is_known_part))
            .filter(|file| file.layer() < layer && self.is_used(*file));
        theirs.max().or(Some(images[0].file).filter(|file| file.layer() < layer))
    }

    /// For each of one name's `images` that others repaint, those others.
    pub fn repaints(&self, images: &[Image], catalog: &CatalogInner) -> HashMap<FileId, Vec<Repaint>> {
        let mut repaints: HashMap<_, Vec<_>> = HashMap::default();
        for &Image { file, .. } in
            images.iter().filter(|image| !self.is_used(image.file) && !self.orphans.contains_key(&image.file))
        {
            let Some(original) = self.original_for(file.layer(), images, catalog) else { continue };
            let is_meant = self.is_used(original) && catalog.is_known_to(file.layer(), original.layer());
            repaints.entry(original).or_default().push(Repaint { file, is_meant });
        }
        repaints
    }
}

fn in_layer(images: &[Image], layer: LayerId) -> Option<FileId> {
    images.binary_search_by_key(&layer, |image| image.file.layer()).ok().map(|at| images[at].file)
}

fn own_image(name: &str, layer: LayerId, catalog: &CatalogInner) -> Option<NamedFile> {
    let (name, images) = catalog.images.get_key_value(name)?;
    Some((name.clone(), in_layer(images, layer)?))
}
