//! `/`-separated paths within a layer, and what their extensions mean.

const IMAGE_EXTENSIONS: [&str; 8] = ["png", "jpg", "jpeg", "gif", "bmp", "tga", "webp", "qoi"];

/// The formats of the files that describe sprites.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SheetKind {
    Json,
    Atlas,
    /// libGDX's older name for an atlas, which other tools use too.
    Pack,
    Xml,
    /// It holds its own pixels.
    Aseprite,
}

impl SheetKind {
    /// What the file at a normalized path may be.
    pub fn of(path: &str) -> Option<Self> {
        Some(match split_at_last(path, b'.')?.1 {
            "json" => Self::Json,
            "atlas" => Self::Atlas,
            "pack" => Self::Pack,
            "xml" => Self::Xml,
            "aseprite" | "ase" => Self::Aseprite,
            _ => return None,
        })
    }
}

/// As `rsplit_once` for an ASCII character, and several times faster on text as short as a path.
pub(crate) fn split_at_last(path: &str, separator: u8) -> Option<(&str, &str)> {
    let at = path.bytes().rposition(|byte| byte == separator)?;
    Some((&path[..at], &path[at + 1..]))
}

pub(crate) fn folder_of(path: &str) -> &str {
    split_at_last(path, b'/').map_or("", |(folder, _)| folder)
}

pub(crate) fn file_name(path: &str) -> &str {
    split_at_last(path, b'/').map_or(path, |(_, name)| name)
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
    let (stem, extension) = split_at_last(path, b'.')?;
    IMAGE_EXTENSIONS.contains(&extension).then_some(stem)
}

pub(crate) fn is_aseprite_file(path: &str) -> bool {
    SheetKind::of(path) == Some(SheetKind::Aseprite)
}

/// A file's name without its last extension.
pub(crate) fn stem(name: &str) -> &str {
    split_at_last(name, b'.').map_or(name, |(stem, _)| stem)
}

/// Whether a build may read the file at a normalized path, as it doesn't read sounds, say.
pub(crate) fn is_art_file(path: &str) -> bool {
    strip_image_extension(path).is_some() || SheetKind::of(path).is_some() || path.ends_with(".ron")
}

/// Whether a normalized path is that of a zip, or of another archive.
pub(crate) fn is_archive(path: &str) -> bool {
    const ARCHIVES: [&str; 13] =
        ["zip", "rar", "7z", "tar", "gz", "tgz", "xz", "bz2", "zst", "zipx", "z01", "001", "cab"];
    split_at_last(path, b'.').is_some_and(|(_, extension)| ARCHIVES.contains(&extension))
}
