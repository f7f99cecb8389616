//! Copying a zip into the depot.

use std::io::{self, Cursor, Read};
use std::path::Path;

use super::outcome::{InstallError, at};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::platform::disk::{self, File};
use crate::stack::files::source::Source;

pub(super) fn has_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let [one, other] = [File::open(one)?, File::open(other)?];
    let is_as_long = disk::length(&one)? == disk::length(&other)?;
    let bytes = |file| io::BufReader::new(file).bytes().map_while(Result::ok);
    Ok(is_as_long && bytes(one).eq(bytes(other)))
}

/// A name that every system allows, and that still gives the mod's id and version.
pub(super) fn safe_name(name: &str) -> String {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = name.replace(|c: char| c.is_control() || r#"<>:"|?*"#.contains(c), "_");
    let stem = name.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("zip"));
    let stem = stem.map_or(&*name, |(stem, _)| stem).trim_matches([' ', '.']);
    format!("{}.zip", if stem.is_empty() { "mod" } else { &stem[..stem.floor_char_boundary(200)] })
}

pub(super) fn copy(source: &Source, to: &Path, limit: u64) -> Result<(), InstallError> {
    let refused = |code, message| InstallError::Refused(Problem::new(code, message).into());
    let (content, length): (Box<dyn Read>, _) = match source {
        Source::Zip { bytes, .. } => (Box::new(Cursor::new(bytes)), bytes.len() as u64),
        Source::Path(path) if disk::is_plain_file(&disk::resolve(path).map_err(at(path))?) => {
            let file = File::open(path).map_err(at(path))?;
            let length = disk::length(&file).map_err(at(path))?;
            (Box::new(file.take(length)), length)
        }
        _ => return Err(refused(ProblemCode::ArchiveUnsupported, "only a zip can be installed")),
    };
    if length > limit {
        return Err(refused(ProblemCode::LimitExceeded, "the zip is larger than the game allows"));
    }
    disk::create_with_folder(to, content).map_err(at(to))
}
