//! Fetching a bundle's files.

use std::future::ready;
use std::io;
use std::path::Path;

use bevy::asset::io::{AssetReaderError, AssetSourceId, Reader};
use bevy::prelude::*;
use modatlas::internal::{BUNDLE_FOLDER, Fetch};
use modatlas::{LayerFile, Problem};
use web_sys::XmlHttpRequest;

/// After this, reading the file doesn't block.
pub(crate) async fn download(file: LayerFile<'_>) -> Result<(), Box<Problem>> {
    file.download().await
}

/// What fails is tried again by whoever reads it, who then says why.
pub(crate) async fn download_ahead<'a>(files: impl FnOnce() -> Vec<LayerFile<'a>>) {
    for file in files() {
        _ = file.download().await;
    }
}

pub(super) fn through_bevy(assets: &AssetServer) -> Box<Fetch> {
    let assets = assets.clone();
    Box::new(move |address| Box::pin(fetch(assets.clone(), address)))
}

/// `file_path` is `AssetPlugin`'s.
pub(super) fn at_once(file_path: &str) -> Box<Fetch> {
    let root = Path::new(file_path).to_owned();
    Box::new(move |address| Box::pin(ready(fetch_at_once(&root.join(address).to_string_lossy()))))
}

async fn fetch(assets: AssetServer, mut address: String) -> io::Result<Vec<u8>> {
    // The mods may be behind the default source, but never behind the bundle's folder.
    if !Path::new(&address).starts_with(BUNDLE_FOLDER) {
        address = format!("{BUNDLE_FOLDER}/../{address}");
    }
    let source = assets.get_source(AssetSourceId::Default).map_err(io::Error::other)?;
    let mut reader = source.reader().read(Path::new(&address)).await.map_err(|error| match error {
        AssetReaderError::NotFound(_) => refused(404),
        AssetReaderError::HttpError(status) => refused(status),
        // Bevy's words for it hold no more than this.
        AssetReaderError::Io(_) => broken_off(),
    })?;
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).await?;
    Ok(bytes)
}

/// A page's synchronous request can only give text. In this encoding, each character's low byte is a byte of the file.
fn fetch_at_once(url: &str) -> io::Result<Vec<u8>> {
    let send = || {
        let request = XmlHttpRequest::new()?;
        request.open_with_async("GET", url, false)?;
        request.override_mime_type("text/plain; charset=x-user-defined")?;
        request.send()?;
        Ok::<_, wasm_bindgen::JsValue>((request.status()?, request.response_text()?))
    };
    match send().map_err(|_| broken_off())? {
        (200, text) => Ok(text.unwrap_or_default().chars().map(|character| character as u8).collect()),
        (status, _) => Err(refused(status)),
    }
}

fn refused(status: u16) -> io::Error {
    match status {
        404 => io::Error::new(io::ErrorKind::NotFound, "the server doesn't have it"),
        _ => io::Error::other(format!("the server answers with status {status}")),
    }
}

fn broken_off() -> io::Error {
    io::Error::other("the connection failed or broke off")
}
