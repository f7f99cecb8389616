//! What a load is compared with.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::app::TaskPoolThreadAssignmentPolicy;
use bevy::asset::{AssetMetaCheck, AssetPath};
use bevy::image::{CompressedImageFormats, ImageLoader};
use bevy::prelude::*;
use rayon::prelude::*;

use crate::{Result, corpus};

/// Each name's PNG or JPEG in the highest layer, relative to the game.
fn winners(game: &Path) -> Result<Vec<PathBuf>> {
    let mut winners = HashMap::new();
    for layer in [game.join("assets")].into_iter().chain(corpus::mods_of(game)?) {
        let (images, relative) = (layer.join("images"), layer.strip_prefix(game)?.join("images"));
        let is_image =
            |file: &PathBuf| file.extension().is_some_and(|extension| extension == "png" || extension == "jpg");
        let name = |file: &Path| file.with_extension("").to_string_lossy().to_lowercase();
        winners.extend(corpus::files_in(&images).filter(is_image).map(|file| (name(&file), relative.join(file))));
    }
    let mut files: Vec<_> = winners.into_values().collect();
    files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(files)
}

/// Lists the files, then reads and decodes each to RGBA on all cores, keeping nothing.
pub fn decode_floor(game: &Path) -> Result {
    winners(game)?.par_iter().try_for_each(|file| {
        std::hint::black_box(image::load_from_memory(&std::fs::read(game.join(file))?)?.into_rgba8());
        Ok(())
    })
}

/// `AssetServer::load` of each file, with every core for its loaders and no search for `.meta`
/// files; then perhaps `TextureAtlasBuilder`, started at a size that needs no second attempt.
pub fn stock_bevy(game: &Path, with_builder: bool) -> Result {
    let cores = std::thread::available_parallelism()?.get();
    let io = TaskPoolThreadAssignmentPolicy {
        min_threads: cores,
        max_threads: cores,
        percent: 1.0,
        on_thread_spawn: None,
        on_thread_destroy: None,
    };
    let assets =
        AssetPlugin { file_path: game.to_string_lossy().into_owned(), meta_check: AssetMetaCheck::Never, ..default() };
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins.set(TaskPoolPlugin { task_pool_options: TaskPoolOptions { io, ..default() } }),
        assets,
        ImagePlugin::default(),
    ));
    app.register_asset_loader(ImageLoader::new(CompressedImageFormats::NONE));

    let server = app.world().resource::<AssetServer>().clone();
    let handles: Vec<Handle<Image>> =
        winners(game)?.into_iter().map(|file| server.load(AssetPath::from_path_buf(file))).collect();
    let mut pending: Vec<_> = handles.iter().collect();
    while !pending.is_empty() {
        std::thread::sleep(Duration::from_millis(2));
        app.update();
        while pending.pop_if(|handle| !server.load_state(handle.id()).is_loading()).is_some() {}
    }
    if with_builder {
        let images: Vec<_> =
            handles.iter().filter_map(|handle| app.world().resource::<Assets<Image>>().get(handle)).collect();
        let area: u64 = images.iter().map(|image| u64::from(image.width() + 2) * u64::from(image.height() + 2)).sum();
        let mut builder = TextureAtlasBuilder::default();
        builder
            .padding(UVec2::splat(2))
            .max_size(UVec2::splat(16_384))
            .initial_size(UVec2::splat((area.isqrt() * 11 / 10) as u32));
        images.iter().for_each(|image| _ = builder.add_texture(None, image));
        let (.., page) = builder.build()?;
        println!("{}", serde_json::json!({ "page_bytes": page.data.map(|data| data.len()) }));
    }
    // As the process's end would, instead of image by image.
    std::process::exit(0)
}
