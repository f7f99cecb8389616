//! The asset sources that the stack stands behind, and what a path means in each.

use bevy::asset::AssetPath;
use bevy::asset::io::AssetSourceId;
use modatlas::Stack;
use modatlas::internal::Wanted;

/// Gives each file with its patches, and an image as it is.
pub(super) const FILES: &str = "mods";
/// Gives `<name>/<columns>x<rows>.png`.
pub(super) const GRIDS: &str = "clips";

/// What is to be made for `asset`, unless that is a file as it is.
pub(super) fn wanted_at(asset: &AssetPath, stack: &Stack) -> Option<Wanted> {
    let path = asset.path().to_string_lossy();
    match asset.source() {
        AssetSourceId::Default => stack.serves_image(&path).then(|| Wanted::Path(path.into_owned())),
        source if source.as_str() == Some(GRIDS) => {
            let (name, cells) = path.strip_suffix(".png")?.rsplit_once(['/', '\\'])?;
            let (columns, rows) = cells.split_once('x')?;
            Some(Wanted::Grid(name.to_owned(), [columns.parse().ok()?, rows.parse().ok()?]))
        }
        _ => None,
    }
}
