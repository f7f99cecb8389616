//! Only a browser has files that must be fetched.

use modatlas::{LayerFile, Problem};

pub(crate) async fn download(_: LayerFile<'_>) -> Result<(), Box<Problem>> {
    Ok(())
}

pub(crate) async fn download_ahead<'a>(_: impl FnOnce() -> Vec<LayerFile<'a>>) {}
