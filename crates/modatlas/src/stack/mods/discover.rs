//! Opening whatever lies in the mods folders.

use std::io::{self, Read};
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::Origin;
use super::depot::{Depot, Revision};
use super::find_root::ModLayout;
use super::found::{Found, open};
use super::load_order::LoadOrder;
use super::namesakes::settle_ids;
use super::set_aside::drop_set_aside;
use crate::common::name::normalize;
use crate::common::path::{is_archive, is_art_file, stem};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::MANIFEST_FILE;
use crate::format::manifest::file_name::Naming;
use crate::platform::{disk, workers};
use crate::stack::files::listing::is_litter;
use crate::stack::files::source::Source;
use crate::stack::game::Game;

/// What a browser or an editor leaves after `.zip`.
const AFTER_ZIP: [&str; 4] = ["crdownload", "part", "download", "txt"];

/// Also returns what keeps the installed zips on disk while they are in use.
pub(crate) async fn discover(
    game: &Game,
    layout: &ModLayout<'_>,
    order: &LoadOrder,
    problems: &mut Vec<Problem>,
) -> (Vec<Found>, Vec<Revision>) {
    let (mut sources, mut revisions, mut managed) = (Vec::new(), Vec::new(), HashMap::default());
    sources.extend(list_package(game).await.into_iter().map(|source| (source, Some(0))));
    for (number, directory) in (1..).zip(&game.mod_directories) {
        let depot = Depot::in_directory(directory);
        match depot.newest() {
            Ok(revision) => {
                for entry in &revision.entries {
                    sources.push((Source::Path(depot.path(&entry.current)), Some(number)));
                    let can_roll_back = entry.earlier().is_some_and(|earlier| !depot.is_lost(earlier));
                    managed.insert(
                        depot.path(&entry.current),
                        (entry.id.clone(), can_roll_back, depot.is_undone(&entry.current)),
                    );
                }
                if let Some(damage) = &revision.damage {
                    let message =
                        format!("the list of installed mods is damaged, so their zips were searched: {damage}");
                    let problem = Problem::new(ProblemCode::FileUnreadable, message);
                    let problem = problem.with_hint("check that the right mods are installed; the list mends itself");
                    problems.push(problem.in_file(&depot.folder.to_string_lossy()));
                }
                revisions.push(revision);
            }
            Err(error) => {
                let message = format!("can't read the list of installed mods: {error}");
                problems.push(
                    Problem::new(ProblemCode::FileUnreadable, message)
                        .with_hint("the mods come back as soon as it can be read")
                        .in_file(&depot.folder.to_string_lossy()),
                );
            }
        }
        match list_directory(directory, game, problems) {
            Ok(listed) => sources.extend(listed.into_iter().map(|source| (source, Some(number)))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => {
                let problem = Problem::new(ProblemCode::FileUnreadable, format!("can't list the mods folder: {error}"));
                problems.push(problem.in_file(&directory.to_string_lossy()));
            }
        }
    }
    sources.extend(game.extra_mods.iter().map(|source| (source.clone(), None)));
    let mut found =
        workers::map_async(sources, async |(source, directory)| open(source, directory, game, layout).await).await;
    for Found { info, given_id, is_undone, .. } in &mut found {
        if let Some(entry) = info.source.path().and_then(|path| managed.get(path)) {
            (*given_id, info.can_roll_back, *is_undone) = entry.clone();
            info.origin = Origin::Installed;
        } else {
            info.origin = origin_of(&info.source, game);
        }
    }
    drop_set_aside(&mut found, problems);
    settle_ids(&mut found, order);
    (found, revisions)
}

/// Takes out the copies that the player has rolled back from, unless no other copy is left.
pub(crate) fn take_undone(found: &mut Vec<Found>) -> Vec<Found> {
    let in_use: HashSet<_> = found.iter().filter(|copy| !copy.is_undone).map(|copy| copy.info.id.clone()).collect();
    let mut undone: Vec<_> = found.extract_if(.., |copy| copy.is_undone && in_use.contains(&copy.info.id)).collect();
    undone.sort_by(|one, other| one.info.version.cmp(&other.info.version));
    let newest: HashMap<_, _> = undone.iter().map(|copy| (&copy.info.id, &copy.info.source)).collect();
    for Found { info, .. } in found {
        info.rolled_back_from = newest.get(&info.id).copied().cloned();
    }
    undone
}

/// Of a mod that no installer has put there.
fn origin_of(source: &Source, game: &Game) -> Origin {
    let is_at_home = |path: &Path| game.own_home().is_some_and(|home| path.parent() == Some(home));
    match source {
        Source::Packaged { .. } => Origin::Shipped,
        Source::Path(path) if is_at_home(path) => Origin::PlacedByHand,
        _ => Origin::Unknown,
    }
}

async fn list_package(game: &Game) -> Vec<Source> {
    let Some(package) = &game.package else { return Vec::new() };
    let (folder, Ok(contents)) = (package.mods_folder(), package.contents().await) else { return Vec::new() };
    let mods =
        contents.list(folder).into_iter().filter(|(name, is_folder)| *is_folder || normalize(name).ends_with(".zip"));
    mods.map(|(name, _)| Source::Packaged { path: format!("{folder}/{name}"), package: package.clone() }).collect()
}

fn list_directory(directory: &Path, game: &Game, problems: &mut Vec<Problem>) -> io::Result<Vec<Source>> {
    let mut paths = disk::list(directory)?;
    paths.sort();
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_broken_link = || !disk::exists(path) && path.is_symlink();
        if is_litter(&name) {
            return false;
        }
        if disk::is_folder(path) || normalize(&name).ends_with(".zip") || is_broken_link() {
            return true;
        }
        let is_load_order = game.load_order_path.as_ref().is_some_and(|order| order.file_name() == path.file_name());
        problems.extend(
            warn_of_stray(&normalize(&name), path).filter(|_| !is_load_order).map(|warning| warning.in_file(&name)),
        );
        false
    });
    Ok(paths.into_iter().map(Source::Path).collect())
}

/// For a file in a mods folder that is no zip, but looks as if it was meant to do something.
fn warn_of_stray(name: &str, path: &Path) -> Option<Problem> {
    let (rest, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let unsupported = |message: String| {
        let id = Naming::of(if rest.ends_with(".tar") || rest.ends_with(".7z") { stem(rest) } else { rest }).id;
        Problem::new(ProblemCode::ArchiveUnsupported, message).in_mod(&id)
    };
    let starts_as_zip = || {
        let mut start = [0; 4];
        // A document is a zip too, and `winter.zip.off` was renamed on purpose.
        let has_extension = extension.starts_with(char::is_alphabetic) && extension != "jar";
        !has_extension
            && disk::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *b"PK\x03\x04"
    };
    if is_archive(name) {
        Some(unsupported(format!("only folders and .zip files are read, not .{extension}")))
    } else if rest.ends_with(".zip") && AFTER_ZIP.contains(&extension) {
        let warning = unsupported(format!("its name ends in `.{extension}`, so it is not read"));
        Some(warning.with_hint("let its download finish, or remove that extension, which Windows may hide"))
    } else if starts_as_zip() {
        Some(unsupported("it is a zip, but its name doesn't end in `.zip`".to_owned()).with_hint("add that extension"))
    } else if name != "load_order.ron"
        && name.replace([' ', '-', '_'], "").starts_with("loadorder.")
        && ["txt", "ron", "rtf"].contains(&extension)
    {
        let warning = Problem::new(ProblemCode::FileUnused, "it is not read as `load_order.ron`");
        Some(warning.with_hint("call it that; Windows hides the last extension"))
    } else if name == MANIFEST_FILE || is_art_file(name) && !["ron", "json", "xml", "pack"].contains(&extension) {
        let warning =
            Problem::new(ProblemCode::FileUnused, "it lies in the mods folder itself, and so belongs to no mod");
        Some(warning.with_hint("each mod has a folder of its own, with its art in `images`"))
    } else {
        None
    }
}
