//! Filling a `LoadedFolder` again. Bevy does so only for its own watcher.

use bevy::asset::{AssetPath, LoadedFolder};
use bevy::prelude::*;
use bevy::tasks::futures_lite::StreamExt;

/// What is in `folder` now, in the order of `load_folder`. A file that doesn't load is left out.
pub(super) async fn load_again(server: AssetServer, folder: AssetPath<'static>) -> LoadedFolder {
    let mut handles = Vec::new();
    let Ok(source) = server.get_source(folder.source()) else { return LoadedFolder { handles } };
    let (reader, mut next) = (source.reader(), vec![folder.path().to_owned()]);
    while let Some(path) = next.pop() {
        if reader.is_directory(&path).await.unwrap_or(false) {
            if let Ok(entries) = reader.read_directory(&path).await {
                next.extend(entries.collect::<Vec<_>>().await.into_iter().rev());
            }
        } else if path != folder.path() {
            let asset = AssetPath::from_path_buf(path).with_source(source.id());
            handles.extend(server.load_builder().load_untyped_async(asset).await.ok());
        }
    }
    LoadedFolder { handles }
}
