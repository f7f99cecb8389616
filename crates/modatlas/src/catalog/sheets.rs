//! Adding the sheets' regions to the catalog, and taking the images that they cut up out of use.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::claims::{Claims, FoundSheet, NamedFile};
use super::inner::{Candidate, CatalogInner, FileId, Image, ImageKind, Repaint, SheetImageSource};
use super::renaming;
use super::secondary::{hides_its_pages, is_secondary};
use crate::common::name::Name;
use crate::common::path::{folder_of, join};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::file::LONGEST_NAME;
use crate::format::sheet::Reading;
use crate::format::sheet::contents::{Sheet, SheetImage};

/// `sheets` come lowest layer first, and the catalog holds only loose images so far.
pub(super) fn add_sheets(catalog: &mut CatalogInner, sheets: Vec<FoundSheet>) {
    let (mut claims, mut found_images, mut doubtful) = (Claims::default(), Vec::new(), HashSet::default());
    for found in &sheets {
        match &found.reading {
            Reading::Sheet(sheet) => found_images.push(claims.add_working(found, sheet, catalog)),
            Reading::Broken(problems, names) => {
                if hides_its_pages(found.kind) {
                    claims.add_broken(found, names, catalog);
                }
                report(catalog, problems.clone(), found.file);
            }
            Reading::Other if !claims.has_sheet(&found.name) => {}
            Reading::Damaged { .. } | Reading::Other => {
                if hides_its_pages(found.kind) {
                    claims.add_broken(found, &[], catalog);
                    doubtful.insert(found.file);
                }
            }
        }
    }

    let damaged: Vec<_> =
        sheets.iter().filter_map(|found| Some((found.file, warn_if_damaged(found, catalog)?))).collect();
    let names: HashSet<_> = found_images.iter().flatten().flatten().map(|(name, _)| name.clone()).collect();
    let repaints = hide_sheet_images(catalog, names, &claims);
    let working = sheets.into_iter().filter_map(|found| match found.reading {
        Reading::Sheet(sheet) => Some((found.file, found.name, sheet)),
        _ => None,
    });
    for ((file, name, sheet), images) in working.zip(found_images) {
        let candidate = |(name, original): NamedFile| Candidate {
            name,
            original,
            repaints: repaints.get(&original).cloned().unwrap_or_default(),
        };
        let source = |((described, found), extent): ((&SheetImage, Vec<NamedFile>), _)| {
            (!found.is_empty()).then(|| SheetImageSource {
                candidates: found.into_iter().map(candidate).collect(),
                extent,
                size: described.size,
                is_premultiplied: described.is_premultiplied,
            })
        };
        report(catalog, sheet.problems.to_vec(), file);
        let sources = sheet.images.iter().zip(images).zip(extents(&sheet)).map(source).collect();
        add_regions(catalog, file, folder_of(&name), sheet, sources);
    }
    let reported = withhold_orphans(catalog, &claims, &doubtful);
    for (file, warning) in damaged.into_iter().filter(|(file, _)| !reported.contains(file)) {
        report(catalog, vec![warning], file);
    }
}

/// Other tools' files may be in a dialect that we can't read, so one that isn't empty counts only beside its page.
fn warn_if_damaged(found: &FoundSheet, catalog: &CatalogInner) -> Option<Problem> {
    let Reading::Damaged { is_empty } = found.reading else { return None };
    let fault = if is_empty { "it is empty" } else { "it is no whole sheet" };
    let message = match found.namesake(catalog) {
        Some(page) => format!("{fault}, so it cuts nothing from `{}`", catalog.file(page).1.path()),
        None if is_empty => fault.to_owned(),
        None => return None,
    };
    Some(Problem::new(ProblemCode::FileUnused, message).with_hint("export the sheet again, or remove the file"))
}

fn report(catalog: &mut CatalogInner, problems: Vec<Problem>, sheet: FileId) {
    problems.into_iter().for_each(|problem| catalog.problems.push(catalog.blame(problem, sheet)));
}

/// How far the regions reach on each of a sheet's images.
fn extents(sheet: &Sheet) -> Vec<[u32; 2]> {
    let mut extents = vec![[0; 2]; sheet.images.len()];
    for region in sheet.sprites.iter().flat_map(|sprite| &sprite.regions).filter(|region| !region.is_blank()) {
        let extent = &mut extents[region.image];
        *extent = [0, 1].map(|axis| region.at[axis].saturating_add(region.size[axis]).max(extent[axis]));
    }
    extents
}

/// Marks the images of these names that are only there to be cut up, and returns each one's repaints.
fn hide_sheet_images(
    catalog: &mut CatalogInner,
    names: HashSet<Name>,
    claims: &Claims,
) -> HashMap<FileId, Arc<[Repaint]>> {
    let mut all = HashMap::default();
    for name in names {
        // An Aseprite file is its own image, and not a loose one.
        let Some(images) = catalog.images.get(&name) else { continue };
        let repaints = claims.repaints(images, catalog);
        let of_hidden = repaints.iter().filter(|(original, _)| claims.is_hidden(**original)).flat_map(|(_, all)| all);
        let meant: HashSet<_> = of_hidden.filter(|repaint| repaint.is_meant).map(|repaint| repaint.file).collect();
        let images = catalog.images.get_mut(&name).into_iter().flatten();
        images
            .filter(|image| claims.is_hidden(image.file) || meant.contains(&image.file))
            .for_each(|image| image.kind = ImageKind::SheetImage);
        all.extend(repaints.into_iter().map(|(original, repaints)| (original, repaints.into())));
    }
    all
}

/// Keeps a broken sheet's images from replacing anything. A `doubtful` sheet is an error only then: it returns those.
fn withhold_orphans(catalog: &mut CatalogInner, claims: &Claims, doubtful: &HashSet<FileId>) -> HashSet<FileId> {
    let mut reported = HashSet::default();
    for (&file, (name, sheet)) in claims.orphans.iter().filter(|(file, _)| !claims.is_used(**file)) {
        let Some(images) = catalog.images.get_mut(name).filter(|images| images[0].file.layer() < file.layer()) else {
            continue;
        };
        let first = images.partition_point(|image| image.file.layer() < file.layer());
        images[first..]
            .iter_mut()
            .find(|image| image.file == file)
            .into_iter()
            .for_each(|image| image.kind = ImageKind::SheetImage);
        if doubtful.contains(sheet) {
            let message = format!("it is no whole sheet, so `{}` beside it is not used", catalog.file(file).1.path());
            catalog.problems.push(catalog.blame(Problem::new(ProblemCode::SheetInvalid, message), *sheet));
            reported.insert(*sheet);
        }
    }
    reported
}

fn add_regions(
    catalog: &mut CatalogInner,
    file: FileId,
    folder: &str,
    sheet: Sheet,
    sources: Arc<[Option<SheetImageSource>]>,
) {
    let with_regions: HashSet<_> =
        sheet.sprites.iter().flat_map(|sprite| &sprite.regions).map(|region| region.image).collect();
    for (number, image) in sheet.images.iter().enumerate().filter(|&(number, _)| sources[number].is_none()) {
        let name = join(folder, &image.name);
        let problem = if with_regions.contains(&number) {
            Problem::new(ProblemCode::SheetInvalid, format!("its page `{name}` is in no layer"))
        } else {
            Problem::new(ProblemCode::SheetInvalid, format!("`{name}` is read as a page, but has no regions"))
                .with_hint("a blank line starts a page: remove it if this is a region")
        };
        catalog.problems.push(catalog.blame(problem, file));
    }
    for mut sprite in sheet.sprites {
        let mut name = join(folder, &sprite.name);
        if let Some(new) = catalog.renamer.renamed(&name) {
            catalog.problems.push(catalog.blame(renaming::note(&name, &new), file));
            name = new;
        }
        // A tag that was renamed by itself is no clip of that name any more.
        sprite.tag.take_if(|(tag, _)| !name.strip_suffix(&**tag).is_some_and(|rest| rest.ends_with('/')));
        if name.len() > LONGEST_NAME {
            let message = format!("a region's name is past the limit of {LONGEST_NAME} bytes");
            catalog.problems.push(catalog.blame(Problem::new(ProblemCode::LimitExceeded, message), file));
        } else if sprite.name.is_empty() || name.contains(':') {
            let message = format!("the region `{}` has no name, or a `:` in it", sprite.name);
            catalog.problems.push(catalog.blame(Problem::new(ProblemCode::NameInvalid, message), file));
        } else if sprite.regions.iter().all(|region| sources[region.image].is_some()) {
            let is_secondary = is_secondary(sheet.kind, &sprite);
            let kind = ImageKind::Region(Box::new(sprite), sources.clone());
            add_region(catalog, &name, Image { file, kind, is_secondary });
        }
    }
}

fn add_region(catalog: &mut CatalogInner, name: &str, region: Image) {
    let scale = |image: &Image| match &image.kind {
        ImageKind::Region(sprite, _) => Some(sprite.scale.unwrap_or(1.0)),
        _ => None,
    };
    let layer = region.file.layer();
    let images = catalog.images.entry(name.into()).or_default();
    let first = images.partition_point(|image| image.file.layer() < layer);
    let Some(rival) = images[first..]
        .iter_mut()
        .take_while(|image| image.file.layer() == layer)
        .find(|image| !image.is_sheet_image())
    else {
        images.insert(images.partition_point(|image| image.file.layer() <= layer), region);
        return;
    };
    // A loose image is meant to beat a region, so that is no cause for a warning. Nor is one export in two formats.
    if rival.is_secondary != region.is_secondary {
        if rival.is_secondary {
            *rival = region;
        }
    } else if scale(rival).is_some() {
        let lost = if scale(&region) >= scale(rival) { std::mem::replace(rival, region) } else { region };
        let (kept, is_tag) = (rival.file, rival.tag().is_some());
        let duplicate = |message| Problem::new(ProblemCode::NameDuplicate, message).for_sprite(name);
        let problem = match lost.tag() {
            _ if kept != lost.file => {
                duplicate(format!("`{}` also holds `{name}`, and is used instead", catalog.file(kept).1.path()))
            }
            Some(tag) if is_tag => duplicate(format!("two of its tags are called `{tag}`, and the later one is used"))
                .with_hint("rename one of them in Aseprite; letter case makes no difference"),
            _ => duplicate(format!("it holds `{name}` twice, and only one is used")),
        };
        catalog.problems.push(catalog.blame(problem, lost.file));
    }
}
