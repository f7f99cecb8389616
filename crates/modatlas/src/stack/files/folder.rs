//! Layers that are folders on disk.

use std::fs::{self, FileType};
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::error::{check_size, unreadable};
use super::file::{File, Location};
use super::listing::{Listing, Trust, is_litter};
use crate::common::path::{file_name, join};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::platform::{disk, workers};

/// A few links that lead to each other's folders make countless paths, each slow to resolve.
const MOST_FOLDER_LINKS: usize = 1024;

/// Something in the layer.
struct FolderItem {
    path: String,
    on_disk: PathBuf,
}

/// What one folder holds.
#[derive(Default)]
struct FolderListing {
    plain_files: Vec<File>,
    others: Vec<(FolderItem, FileType)>,
    error: Option<io::Error>,
}

/// Lists the resolved folder `root`, each depth's folders on all cores.
pub(super) async fn list(root: &Path, listing: &mut Listing<'_>) -> Result<(), Box<Problem>> {
    let mut folders = vec![FolderItem { path: String::new(), on_disk: root.to_owned() }];
    let mut walk = Walk { root, listing, depth: 0, folder_links: 0 };
    while !folders.is_empty() {
        let listing = &*walk.listing;
        let level = workers::map(std::mem::take(&mut folders), |it| Ok((read_folder(&it, listing)?, it.path))).await;
        walk.depth += 1;
        for (contents, path) in level.into_iter().collect::<Result<Vec<_>, Box<Problem>>>()? {
            match contents.error {
                Some(error) if path.is_empty() => return Err(unreadable(error)),
                Some(error) => {
                    let problem = Problem::new(ProblemCode::FileUnreadable, error.to_string());
                    walk.listing.problems.push(problem.in_file(&path));
                }
                None => {}
            }
            walk.listing.files.extend(contents.plain_files);
            for (entry, kind) in contents.others {
                folders.extend(walk.visit(entry, kind)?);
            }
        }
    }
    Ok(())
}

fn read_folder(folder: &FolderItem, listing: &Listing) -> Result<FolderListing, Box<Problem>> {
    let mut contents = FolderListing::default();
    let entries = match fs::read_dir(&folder.on_disk) {
        Ok(entries) => entries,
        Err(error) => return Ok(FolderListing { error: Some(error), ..contents }),
    };
    for entry in entries {
        listing.count()?;
        let (kind, entry) = match entry.and_then(|entry| Ok((entry.file_type()?, entry))) {
            Ok(found) => found,
            Err(error) => {
                contents.error = Some(error);
                continue;
            }
        };
        let name = entry.file_name();
        let path = join(&folder.path, &name.to_string_lossy());
        if !kind.is_file() || !path.is_ascii() && path.contains(char::REPLACEMENT_CHARACTER) {
            contents.others.push((FolderItem { path, on_disk: entry.path() }, kind));
        } else if !is_litter(file_name(&path)) {
            contents.plain_files.push(File::new(&path, Location::Folder));
        }
    }
    Ok(contents)
}

struct Walk<'a, 'b> {
    root: &'a Path,
    listing: &'a mut Listing<'b>,
    /// Of what is being visited. The root's own entries are at 1.
    depth: usize,
    folder_links: usize,
}

impl Walk<'_, '_> {
    /// Returns it again if it is a folder to list.
    fn visit(&mut self, entry: FolderItem, mut kind: FileType) -> Result<Option<FolderItem>, Box<Problem>> {
        let (path, mut target) = (&entry.path, None);
        if kind.is_symlink() {
            let Some(followed) = self.follow(&entry.on_disk) else {
                if !is_litter(file_name(path)) {
                    self.listing.refuse(path, "the link loops or leads nowhere");
                }
                return Ok(None);
            };
            let within = followed.0.strip_prefix(self.root).ok();
            self.listing.link_targets.extend(within.map(|it| it.to_string_lossy().replace(MAIN_SEPARATOR, "/")));
            (target, kind) = (Some(followed.0), followed.1);
        }
        let listing = &mut *self.listing;
        if is_litter(file_name(path)) {
            // Passed over in silence.
        } else if listing.trust == Trust::Mod && target.as_ref().is_some_and(|target| !target.starts_with(self.root)) {
            listing.refuse(path, "the link leads out of the mod");
        } else if kind.is_file() {
            if path.contains(char::REPLACEMENT_CHARACTER) {
                listing.warn_of_encoding(path, "rename it, or unpack the mod again with UTF-8 names");
            }
            listing.files.push(File::new(path, Location::Elsewhere(target.unwrap_or(entry.on_disk).into())));
        } else if !kind.is_dir() {
            listing.refuse(path, "it is a pipe, socket or device");
        } else if self.depth > listing.limits.depth {
            listing.refuse_depth(path);
        } else {
            self.folder_links += usize::from(target.is_some() && listing.trust == Trust::Mod);
            if self.folder_links > MOST_FOLDER_LINKS {
                let message = format!("its links lead to folders more than the limit of {MOST_FOLDER_LINKS} times");
                return Err(Problem::new(ProblemCode::LimitExceeded, message).with_hint("use fewer links").into());
            }
            return Ok(Some(entry));
        }
        Ok(None)
    }

    /// `None` if it leads nowhere, or to a folder that the walk came through.
    fn follow(&self, link: &Path) -> Option<(PathBuf, FileType)> {
        let target = disk::resolve(link).ok()?;
        let kind = target.metadata().ok()?.file_type();
        let is_target = |folder: &Path| disk::resolve(folder).is_ok_and(|folder| folder == target);
        let loops = kind.is_dir() && link.ancestors().skip(1).take(self.depth).any(is_target);
        (!loops).then_some((target, kind))
    }
}

pub(super) fn read_into(mut file: disk::File, limit: u64, buffer: &mut Vec<u8>) -> io::Result<()> {
    let length = disk::length(&file)?;
    check_size(length, limit)?;
    // One call to the system, where `read_to_end` feels its way in several.
    buffer.resize(length as usize, 0);
    file.read_exact(buffer)
}
