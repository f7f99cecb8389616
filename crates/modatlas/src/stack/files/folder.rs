//! Layers that are folders on disk.

use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path};

use walkdir::WalkDir;

use super::error::{check_size, unreadable};
use super::file::{File, Location};
use super::listing::{Listing, Trust, is_litter};
use crate::common::path::file_name;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::platform::disk;

/// A few links that lead to each other's folders make countless paths, each slow to resolve.
const MOST_FOLDER_LINKS: usize = 1024;

/// Lists the canonical folder `root`.
pub(super) fn list(root: &Path, listing: &mut Listing) -> Result<(), Box<Problem>> {
    let root_length = root.join("").as_os_str().len();
    let relative = |path: &Path| {
        let bytes = path.as_os_str().as_encoded_bytes().get(root_length..).unwrap_or_default();
        let text = String::from_utf8_lossy(bytes);
        if MAIN_SEPARATOR == '/' { text.into_owned() } else { text.replace(MAIN_SEPARATOR, "/") }
    };
    let mut walk = WalkDir::new(root).follow_links(true).min_depth(1).into_iter();
    let mut folder_links = 0;
    while let Some(entry) = walk.next() {
        listing.count()?;
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.depth() == 0 => return Err(unreadable(error)),
            Err(error) => {
                report(&error, &relative(error.path().unwrap_or(root)), listing);
                continue;
            }
        };
        let (path, kind) = (relative(entry.path()), entry.file_type());
        let target = entry.path_is_symlink().then(|| entry.path().canonicalize().unwrap_or_default());
        listing.link_targets.extend(target.as_deref().filter(|target| target.starts_with(root)).map(relative));
        if is_litter(file_name(&path)) {
            // Passed over in silence.
        } else if listing.trust == Trust::Mod && target.as_ref().is_some_and(|target| !target.starts_with(root)) {
            listing.refuse(&path, "the link leads out of the mod");
        } else if kind.is_file() {
            if path.contains(char::REPLACEMENT_CHARACTER) {
                listing.warn_of_encoding(&path, "rename it, or unpack the mod again with UTF-8 names");
            }
            let target = target.or_else(|| path.contains(char::REPLACEMENT_CHARACTER).then(|| entry.into_path()));
            listing
                .files
                .push(File::new(&path, target.map_or(Location::Folder, |target| Location::Elsewhere(target.into()))));
        } else if !kind.is_dir() {
            listing.refuse(&path, "it is a pipe, socket or device");
        } else if entry.depth() > listing.limits.depth {
            listing.refuse_depth(&path);
        } else {
            folder_links += usize::from(target.is_some() && listing.trust == Trust::Mod);
            if folder_links > MOST_FOLDER_LINKS {
                let message = format!("its links lead to folders more than the limit of {MOST_FOLDER_LINKS} times");
                return Err(Problem::new(ProblemCode::LimitExceeded, message).with_hint("use fewer links").into());
            }
            continue;
        }
        if kind.is_dir() {
            walk.skip_current_dir();
        }
    }
    Ok(())
}

fn report(error: &walkdir::Error, path: &str, listing: &mut Listing) {
    if path.split('/').any(is_litter) {
        return;
    }
    match error.io_error() {
        Some(cause) if !error.path().is_some_and(Path::is_symlink) => {
            listing.problems.push(Problem::new(ProblemCode::FileUnreadable, cause.to_string()).in_file(path));
        }
        _ => listing.refuse(path, "the link loops or leads nowhere"),
    }
}

pub(super) fn read_into(path: &Path, limit: u64, buffer: &mut Vec<u8>) -> io::Result<()> {
    let mut file = disk::open(path)?;
    let length = file.metadata()?.len();
    check_size(length, limit)?;
    // One call to the system, where `read_to_end` feels its way in several.
    buffer.resize(length as usize, 0);
    file.read_exact(buffer)
}
