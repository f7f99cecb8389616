//! Finding the images that sheets cut up, and adding the sheets' regions to the catalog.

use std::sync::Arc;

use foldhash::HashSet;

use super::inner::{CatalogInner, FileId, Image, ImageKind, SheetImageSource};
use crate::common::path::{file_name, folder_of, join, resolve_relative};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::file::LONGEST_NAME;
use crate::format::sheet::contents::{Sheet, SheetImage};

pub(super) struct FoundSheet {
    pub file: FileId,
    /// The name that an image in its place would have.
    pub name: String,
    pub sheet: Sheet,
}

/// Finds each sheet's images through the stack, and adds its regions as its layer's images.
pub(super) fn add_sheets(catalog: &mut CatalogInner, sheets: Vec<FoundSheet>) {
    let image_name = |found: &FoundSheet, image: &str| {
        // Tools write the image's path on the author's machine too.
        let folder = folder_of(&found.name);
        let named = [resolve_relative(folder, image), Some(join(folder, file_name(image)))];
        named
            .into_iter()
            .flatten()
            .chain([found.name.clone()])
            .find(|name| catalog.images.contains_key(&**name))
            .unwrap_or_else(|| join(folder, image))
    };
    let image_names: Vec<Vec<String>> = sheets
        .iter()
        .map(|found| found.sheet.images.iter().map(|sheet_image| image_name(found, &sheet_image.name)).collect())
        .collect();
    let claims: HashSet<_> = sheets
        .iter()
        .zip(&image_names)
        .flat_map(|(found, names)| names.iter().map(|name| (name.clone(), found.file.layer())))
        .collect();

    let mut regions = Vec::new();
    for (found, names) in sheets.into_iter().zip(image_names) {
        let layer = found.file.layer();
        let source = |(sheet_image, name): (&SheetImage, String)| {
            let images = catalog.images.get_mut(&*name).map_or(&mut [][..], Vec::as_mut_slice);
            // A later layer's own sheet has another layout, so its image is no repaint of this one.
            let end = images
                .iter()
                .position(|image| image.file.layer() > layer && claims.contains(&(name.clone(), image.file.layer())));
            let end = end.filter(|&end| end > 0).unwrap_or(images.len());
            let start = images[..end].iter().rposition(|image| image.file.layer() <= layer).unwrap_or(0);
            images[start..end].iter_mut().for_each(|image| image.kind = ImageKind::SheetImage);
            SheetImageSource {
                candidates: images[start..end].iter().map(|image| image.file).collect(),
                name,
                size: sheet_image.size,
                is_premultiplied: sheet_image.is_premultiplied,
            }
        };
        let sheet_images: Arc<[SheetImageSource]> = found.sheet.images.iter().zip(names).map(source).collect();
        for sheet_image in sheet_images.iter().filter(|sheet_image| sheet_image.candidates.is_empty()) {
            let problem =
                Problem::new(ProblemCode::SheetInvalid, format!("its page `{}` is in no layer", sheet_image.name));
            catalog.problems.push(catalog.blame(problem, found.file));
        }
        for sprite in found.sheet.sprites {
            let name = join(folder_of(&found.name), &sprite.name);
            if name.len() > LONGEST_NAME {
                let message = format!("a region's name is past the limit of {LONGEST_NAME} bytes");
                catalog.problems.push(catalog.blame(Problem::new(ProblemCode::LimitExceeded, message), found.file));
            } else if sprite.name.is_empty() || name.contains(':') {
                let problem = Problem::new(
                    ProblemCode::NameInvalid,
                    format!("the region `{}` has no name, or a `:` in it", sprite.name),
                );
                catalog.problems.push(catalog.blame(problem, found.file));
            } else if sprite.regions.iter().all(|region| !sheet_images[region.image].candidates.is_empty()) {
                regions.push((
                    name,
                    Image { file: found.file, kind: ImageKind::Region(Box::new(sprite), sheet_images.clone()) },
                ));
            }
        }
    }
    for (name, region) in regions {
        add_region(catalog, &name, region);
    }
}

fn add_region(catalog: &mut CatalogInner, name: &str, region: Image) {
    let scale = |image: &Image| match &image.kind {
        ImageKind::Region(sprite, _) => Some(sprite.scale.unwrap_or(1.0)),
        _ => None,
    };
    let layer = region.file.layer();
    let images = catalog.images.entry(name.into()).or_default();
    let Some(rival) = images.iter_mut().find(|image| image.file.layer() == layer && !image.is_sheet_image()) else {
        images.insert(images.partition_point(|image| image.file.layer() <= layer), region);
        return;
    };
    // A loose image is meant to beat a region, so that is no cause for a warning.
    if scale(rival).is_some() {
        let lost = if scale(&region) >= scale(rival) { std::mem::replace(rival, region) } else { region };
        let kept = rival.file;
        let message = format!("`{}` also holds `{name}`, and is used instead", catalog.file(kept).1.path());
        catalog
            .problems
            .push(catalog.blame(Problem::new(ProblemCode::NameDuplicate, message).for_sprite(name), lost.file));
    }
}
