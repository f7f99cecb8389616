//! Art that lies outside a layer's image folders.

use std::collections::BTreeMap;

use super::tally::{BaseNames, Tally};
use crate::catalog::inner::CatalogInner;
use crate::common::layer_id::LayerId;
use crate::common::name::key_of;
use crate::common::papers::is_for_people;
use crate::common::path::{file_name, folder_of, is_archive, stem};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::list_some;
use crate::stack::files::file::File;
use crate::stack::image_paths::PATHS_FILE;
use crate::stack::layer::Layer;

/// Each look-up reads all the base's paths.
const MOST_LOOKED_UP: usize = 4;

const PREVIEWS: [&str; 7] = ["preview", "icon", "logo", "banner", "cover", "thumbnail", "screenshot"];

/// Whether a mod's file lies where the base keeps other things than sprites, which the game may read by itself.
pub(super) fn is_asset(catalog: &CatalogInner, path: &str) -> bool {
    let base = &catalog.layers()[LayerId::BASE];
    let is_beside_assets = |(top, _): (&str, _)| {
        let holds_sprites = |folder| base.image_folders.names_in(folder).is_some();
        !base.files.below(top).is_empty()
            && top != catalog.stack.settings().definition_folder
            && !holds_sprites(folder_of(path))
    };
    base.files.get(path).is_some_and(|_| base.image_folders.names_in(folder_of(path)).is_none())
        || path.split_once('/').is_some_and(is_beside_assets)
}

/// `outside` are the layer's images that lie in no image folder.
pub(super) fn art_outside(
    catalog: &CatalogInner,
    id: LayerId,
    tally: &Tally,
    outside: &[&File],
    namesakes: &BaseNames,
) -> Vec<Problem> {
    let (layer, is_idle) = (&catalog.layers()[id], tally.images == 0 && !tally.has_definitions);
    // The base is not idle while its parts have the art.
    let has_parts = !layer.manifest.parts.is_empty();
    if !id.is_mod() && (!is_idle || has_parts) {
        return Vec::new();
    }
    let icon = layer.manifest.icon.as_deref().and_then(key_of);
    let is_meant = |file: &&&File| {
        Some(&*file.key) != icon.as_deref()
            && !is_for_people(&file.key)
            && !(id != LayerId::BASE && is_asset(catalog, &file.key))
    };
    let mut by_folder: BTreeMap<&str, Vec<&File>> = BTreeMap::new();
    for &file in outside.iter().filter(is_meant) {
        by_folder.entry(file.path().split_once('/').map_or(".", |(top, _)| top)).or_default().push(file);
    }
    // A few pictures at the root are previews, unless they are called what sprites are called.
    let is_preview = |file: &File| PREVIEWS.contains(&stem(&file.key).trim_end_matches(|c: char| !c.is_alphabetic()));
    let is_sprite = |file: &&File| !namesakes.of(stem(&file.key)).is_empty();
    by_folder.entry(".").or_default().retain(|file| !is_preview(file));
    by_folder.retain(|folder, files| *folder != "." || files.len() > 3 || files.iter().any(is_sprite));
    let hint = format!(
        "move them into `{}`, or name their folder in `image_folders`; pictures for people belong in `docs`",
        layer.image_folders.example()
    );
    if is_idle
        && layer.part_of.is_some()
        && let Some(file) = outside.iter().find(|file| !is_asset(catalog, &file.key))
    {
        let hint =
            format!("a part is laid out like a mod, with a folder `{}` of its own", layer.image_folders.example());
        return vec![
            layer.blame(Problem::new(ProblemCode::NoSprites, "its part gives no sprites").with_hint(hint), file),
        ];
    }
    if is_idle {
        let message = format!("it gives no sprites, but holds images in {}", list_some(by_folder.keys()));
        let mut warning = Problem::new(ProblemCode::NoSprites, message).in_mod(&layer.id);
        if layer.image_folders.example() != "images" {
            warning = warning.with_hint(&hint);
        }
        if !id.is_mod() && catalog.stack.settings().by_path.is_empty() {
            let hint = format!(
                "{}; if the game loads them by path, `cargo run` writes the `{PATHS_FILE}` that says so",
                warning.hint
            );
            warning = warning.with_hint(hint);
        }
        let meant = by_folder.values().flatten().take(MOST_LOOKED_UP).find_map(|file| path_meant(catalog, file));
        return Vec::from_iter(
            Some(warning.suggesting(meant)).filter(|_| !by_folder.is_empty()).or_else(|| never_unpacked(layer)),
        );
    }
    let warning = |(folder, files): (&str, Vec<&File>)| {
        let place = if folder == "." { "the mod's root".to_owned() } else { format!("`{folder}`") };
        let message = match files.len() {
            1 => format!("it is no sprite, since {place} is no image folder"),
            count => format!("it and {} more are no sprites, since {place} is no image folder", count - 1),
        };
        layer.blame(
            Problem::new(ProblemCode::FileUnused, message).with_hint(&hint).suggesting(path_meant(catalog, files[0])),
            files[0],
        )
    };
    by_folder.into_iter().map(warning).collect()
}

/// An image that the game loads by path, and that has this one's name in another folder.
fn path_meant<'a>(catalog: &'a CatalogInner, file: &File) -> Option<&'a str> {
    let of_base = Some(catalog.stack.0.base_files().all()).filter(|_| !catalog.stack.settings().by_path.is_empty())?;
    let is_namesake =
        |other: &&File| file_name(&other.key) == file_name(&file.key) && catalog.image_paths().holds(&other.key);
    Some(of_base.iter().find(is_namesake)?.path())
}

/// For a layer that gives no sprites.
fn never_unpacked(layer: &Layer) -> Option<Problem> {
    if layer.files.is_zip() && layer.files.all().is_empty() {
        return Some(
            Problem::new(ProblemCode::NoSprites, "its zip is empty").with_hint("pack it again").in_mod(&layer.id),
        );
    }
    let archive = layer.files.all().iter().find(|file| is_archive(&file.key) && !is_for_people(&file.key))?;
    let warning =
        Problem::new(ProblemCode::ArchiveUnsupported, "the mod gives no sprites, and an archive within it is not read");
    Some(layer.blame(warning.with_hint("unpack it"), archive))
}
