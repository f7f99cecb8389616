//! What the fuzz targets share: a small game in memory, and what must hold of every atlas.

use std::io::Cursor;
use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock};

use modatlas::{Atlas, BuildOptions, Game, Source, printable};

/// A layer's paths and contents.
pub type Files = Vec<(String, Arc<[u8]>)>;

/// A picture with clear, faint and solid pixels.
pub fn png(width: u32, height: u32) -> Arc<[u8]> {
    let pixel = |x: u32, y: u32| image::Rgba([(x * 16) as u8, (y * 16) as u8, 255, ((x + y) * 85).min(255) as u8]);
    let mut bytes = Cursor::new(Vec::new());
    image::RgbaImage::from_fn(width, height, pixel).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner().into()
}

/// The images that the fixtures name, at `scale` times their size.
pub fn images(scale: u32) -> Files {
    let sizes = [
        ("sheet", 8, 4),
        ("tall", 4, 8),
        ("spaced", 11, 6),
        ("tile", 4, 4),
        ("mask", 4, 4),
        ("fx/fire_1", 4, 4),
        ("fx/fire_2", 4, 4),
        ("page", 16, 16),
        ("second", 2, 2),
    ];
    sizes.map(|(name, width, height)| (format!("images/{name}.png"), png(width * scale, height * scale))).into()
}

/// The base game's images.
pub static BASE: LazyLock<Files> = LazyLock::new(|| images(1));
/// A mod that redraws them all.
pub static HD: LazyLock<Files> = LazyLock::new(|| images(2));

/// `files` and one more.
pub fn with_file(files: &Files, path: &str, content: &[u8]) -> Files {
    files.iter().cloned().chain([(path.to_owned(), content.into())]).collect()
}

/// Builds a game under small limits, and panics if the atlas is not sound.
pub fn check(base: Files, mods: Vec<Source>) -> Atlas {
    let mut game = Game::new(Source::files("assets", base));
    game.extra_mods = mods;
    game.threads = NonZeroUsize::new(1);
    let limits = &mut game.limits;
    (limits.image_side, limits.image_pixels, limits.frames, limits.entries) = (1024, 128 * 128, 64, 256);
    (limits.file_bytes, limits.text_bytes, limits.build_bytes) = (1 << 16, 1 << 16, 4 << 20);
    let atlas = modatlas::build(&game, &BuildOptions::default(), |_, _| {}).expect("no mod fails a build");

    for problem in &atlas.problems {
        assert_eq!(printable(&problem.to_string()), problem.to_string());
        assert!(problem.mod_id.is_some(), "no layer is named in: {problem}");
    }
    let is_positive = |number: f32| number.is_finite() && number > 0.0;
    for (name, sprite) in &atlas.sprites {
        assert!(!name.contains(':') && !sprite.frames.is_empty(), "{name}: {sprite:?}");
        assert!(sprite.anchor.iter().all(|number| number.is_finite()), "{name}: {sprite:?}");
        let edges = sprite.nine_slice.iter().flat_map(|slice| [slice.left, slice.right, slice.top, slice.bottom]);
        assert!(edges.into_iter().all(f32::is_finite), "{name}: {sprite:?}");
        let (frames, facings) = (sprite.frames.len(), sprite.facings as usize);
        assert!(facings > 0 && frames % facings == 0, "{name}: {sprite:?}");
        assert!(sprite.events.iter().all(|(frame, _)| (*frame as usize) < frames / facings), "{name}: {sprite:?}");
        for places in sprite.points.values() {
            assert!([1, frames].contains(&places.len()), "{name}: {sprite:?}");
            assert!(places.as_flattened().iter().all(|number| number.is_finite()), "{name}: {sprite:?}");
        }
        for frame in &sprite.frames {
            assert!(frame.size.into_iter().chain(frame.duration_ms).all(is_positive), "{name}: {frame:?}");
            let (page, [x, y, width, height]) = (&atlas.pages[frame.page as usize], frame.rect);
            assert!(x + width <= page.width && y + height <= page.height, "{name}: {frame:?}");
            // Panics unless the rect lies within the untrimmed frame.
            atlas.frame_image(frame);
        }
    }
    atlas
}
