//! What a game can tune.

use std::path::PathBuf;
use std::time::Duration;

use bevy::prelude::*;
use modatlas::{Cache, Filter, Quality};

use crate::platform::places;

/// How builds are made and drawn. Each build reads it as it starts.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource, Default)]
#[type_path = "bevy_modatlas::settings"]
#[non_exhaustive]
pub struct ModAtlasSettings {
    /// The longest side of a page. Default: the device's limit.
    pub page_size: Option<u32>,
    /// `false` trims nothing, for code that draws a frame's `rect` by itself.
    pub trim: bool,
    /// For groups that don't say. Default: that of the game's `ImagePlugin`.
    #[reflect(ignore)]
    pub filter: Option<Filter>,
    /// The most bytes that the pages may take. Sprites lose pixels until they fit. Changing it starts a build.
    /// `None`, the default, stands for one that suits the kind of device.
    pub texture_budget: Option<u64>,
    /// How many of their pixels sprites start with. Changing it starts a build.
    #[reflect(ignore)]
    pub quality: Quality,
    /// Compresses the shared pages of the groups that don't say, in a format that the device has. It needs the
    /// `compress` feature. Changing it starts a build. Default: `false`.
    pub compress: bool,
    /// Where a change would replace much of the pages, frees the old ones first, so that the device never holds both.
    /// Sprites then vanish for a few frames. Default: `false`.
    pub free_before_upload: bool,
    /// `None` if there is no cache.
    #[reflect(ignore)]
    pub(crate) cache_directory: Option<PathBuf>,
    /// The most that the cache keeps on disk. Default: 2 GiB.
    pub cache_bytes: u64,
    /// Keeps uncompressed pages' pixels in `Image::data` after the upload. Default: `false`.
    pub keep_cpu_copy: bool,
    pub(crate) fail_on_error: bool,
    #[reflect(ignore)]
    pub(crate) skips_pixels: bool,
    /// Switches hot reload in the running game. It needs the `watch` feature, and does nothing in a browser.
    pub hot_reload: bool,
    /// How long the files must rest before they are reloaded. Files that never rest are reloaded
    /// after 20 times as long. Default: 50 ms.
    pub debounce: Duration,
    /// How long things must be quiet before wasteful pages are tidied, and before a group that nothing holds is freed.
    /// Default: 2 s.
    pub fold_in_after: Duration,
    /// What is uploaded in one frame while an older atlas is on screen. Default: 8 MiB.
    pub upload_bytes_per_frame: usize,
    /// In a browser, which has no threads: for how long in each frame loading goes on, and then uploading. Default: 10 ms.
    pub time_per_frame: Duration,
    /// How long a bake waits for its assets and shaders. Default: 20 s.
    pub bake_timeout: Duration,
    /// Draws sprites, text and the UI from several textures at once. Without it Bevy draws them, and
    /// [`SpriteEffects`](crate::SpriteEffects) don't show. A `SpriteList` is drawn either way. It is read in every
    /// frame. Default: `true`.
    pub batching: bool,
}

impl Default for ModAtlasSettings {
    fn default() -> Self {
        Self {
            page_size: None,
            trim: true,
            filter: None,
            texture_budget: None,
            quality: Quality::Full,
            compress: false,
            free_before_upload: false,
            cache_directory: places::default_cache(),
            cache_bytes: Cache::new("").max_bytes,
            keep_cpu_copy: false,
            fail_on_error: false,
            skips_pixels: false,
            hot_reload: false,
            debounce: Duration::from_millis(50),
            fold_in_after: Duration::from_secs(2),
            upload_bytes_per_frame: 8 << 20,
            time_per_frame: Duration::from_millis(10),
            bake_timeout: Duration::from_secs(20),
            batching: true,
        }
    }
}

impl ModAtlasSettings {
    pub(crate) fn cache(&self) -> Option<Cache> {
        let mut cache = Cache::new(self.cache_directory.as_ref()?);
        cache.max_bytes = self.cache_bytes;
        Some(cache)
    }
}

/// The plugin's systems, for ordering a game's around them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ModAtlasSystems {
    /// In `PreUpdate`: advances the build, runs [`Reserve`](crate::Reserve), and swaps the atlas.
    Build,
    /// In `PostUpdate`: plays animations, and writes `Sprite`, `Anchor`, `ImageNode` and [`ShownQuad`](crate::ShownQuad).
    Draw,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_is_on_by_default_and_has_the_size_that_is_set() {
        assert_eq!(ModAtlasSettings::default().cache().unwrap().max_bytes, 2 << 30);
        assert_eq!(ModAtlasSettings { cache_bytes: 100, ..default() }.cache().unwrap().max_bytes, 100);
    }
}
