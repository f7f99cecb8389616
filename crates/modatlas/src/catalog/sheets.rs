//! Finding the images that sheets cut up, and adding the sheets' regions to the catalog.

use std::sync::Arc;

use foldhash::HashSet;

use super::index::{FileId, Image, ImageKind, Index, PageSource};
use crate::common::path::{file_name, folder_of, join, resolve_relative};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::file::LONGEST_NAME;
use crate::format::sheet::contents::{Sheet, SheetPage};

pub(super) struct FoundSheet {
    pub file: FileId,
    /// The name that an image in its place would have.
    pub name: String,
    pub sheet: Sheet,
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
        let source = |(page, name): (&SheetPage, String)| {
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
