//! `/`-separated paths within a layer, and what their extensions mean.

const IMAGE_EXTENSIONS: [&str; 8] = ["png", "jpg", "jpeg", "gif", "bmp", "tga", "webp", "qoi"];

const SHEET_EXTENSIONS: [&str; 2] = ["json", "atlas"];

pub(crate) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(crate) fn join(folder: &str, rest: &str) -> String {
    if folder.is_empty() || rest.is_empty() { [folder, rest].concat() } else { [folder, "/", rest].concat() }
}

/// `relative` as seen from `folder`, or `None` if it is absolute or climbs out of the root.
pub(crate) fn resolve_relative(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// A normalized path without its extension, if that is an image's.
pub(crate) fn strip_image_extension(path: &str) -> Option<&str> {
    let (stem, extension) = path.rsplit_once('.')?;
    IMAGE_EXTENSIONS.contains(&extension).then_some(stem)
}

pub(crate) fn is_sheet_file(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| SHEET_EXTENSIONS.contains(&extension))
}

/// Whether a build may read the file at a normalized path, as it doesn't read sounds, say.
pub(crate) fn is_art_file(path: &str) -> bool {
    strip_image_extension(path).is_some() || is_sheet_file(path) || path.ends_with(".ron")
}
