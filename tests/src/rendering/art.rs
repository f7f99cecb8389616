//! The tests' images, the folder that holds them, and comparisons of what was drawn.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use image::{Rgba, RgbaImage};

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const BACKGROUND: [u8; 4] = [110, 110, 110, 255];

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for inner in ["assets/images", "mods"] {
            std::fs::create_dir_all(folder.root().join(inner)).unwrap();
        }
        folder
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn image(&self, name: &str, image: &RgbaImage) -> &Self {
        self.image_at(&format!("assets/images/{name}.png"), image)
    }

    pub fn mod_image(&self, id: &str, name: &str, image: &RgbaImage) -> &Self {
        self.image_at(&format!("mods/{id}/images/{name}.png"), image)
    }

    pub fn file(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.place(path), bytes).unwrap();
        self
    }

    pub fn image_at(&self, path: &str, image: &RgbaImage) -> &Self {
        image.save(self.place(path)).unwrap();
        self
    }

    pub fn settings(&self, ron: &str) -> &Self {
        self.file("assets/atlas.ron", ron)
    }

    pub fn definitions(&self, ron: &str) -> &Self {
        self.file("assets/sprites/main.ron", ron)
    }

    fn place(&self, path: &str) -> PathBuf {
        let path = self.root().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}

pub fn plain(width: u32, height: u32, color: [u8; 4]) -> RgbaImage {
    RgbaImage::from_pixel(width, height, Rgba(color))
}

/// Opaque, and different in every texel.
pub fn noise(width: u32, height: u32, seed: u64) -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(seed);
    RgbaImage::from_fn(width, height, |_, _| Rgba([random.u8(90..230), random.u8(90..230), random.u8(90..230), 255]))
}

/// 24 × 20 times `scale`: noise within a translucent rim, off center, so that a wrong trim shows.
/// Its hidden texels have the rim's color.
pub fn figure(scale: u32, seed: u64) -> RgbaImage {
    let left = 2 + seed as u32 % 4;
    let (inside, visible) = (noise(24 * scale, 20 * scale, seed), URect::new(left, 7, left + 11, 17));
    RgbaImage::from_fn(24 * scale, 20 * scale, |x, y| match uvec2(x, y) / scale {
        at if visible.inflate(-1).contains(at) => inside[(x, y)],
        at => Rgba([240, 170, 90, if visible.contains(at) { 140 } else { 0 }]),
    })
}

pub fn is_near(a: [u8; 4], b: [u8; 4]) -> bool {
    (0..4).all(|channel| a[channel].abs_diff(b[channel]) <= 2)
}

pub fn count(shot: &RgbaImage, color: [u8; 4]) -> usize {
    shot.pixels().filter(|pixel| is_near(pixel.0, color)).count()
}

#[track_caller]
pub fn assert_same(what: &str, actual: &RgbaImage, expected: &RgbaImage) {
    assert_same_where(what, actual, expected, |_| true);
}

/// Within 2/255 a channel, at the pixel centers that `counts`.
#[track_caller]
pub fn assert_same_where(what: &str, actual: &RgbaImage, expected: &RgbaImage, counts: impl Fn(Vec2) -> bool) {
    assert_within(2, what, actual, expected, counts);
}

/// Two blank pictures are not the same.
#[track_caller]
pub fn assert_within(most: u8, what: &str, actual: &RgbaImage, expected: &RgbaImage, counts: impl Fn(Vec2) -> bool) {
    let counted = || expected.enumerate_pixels().filter(|(x, y, _)| counts(uvec2(*x, *y).as_vec2() + 0.5));
    assert!(counted().filter(|(.., pixel)| !is_near(pixel.0, BACKGROUND)).count() >= 100, "{what}: nothing was drawn");
    let wrong: Vec<_> = counted()
        .map(|(x, y, pixel)| ((x, y), actual[(x, y)].0, pixel.0))
        .filter(|&(_, actual, expected)| (0..4).any(|channel| actual[channel].abs_diff(expected[channel]) > most))
        .collect();
    let first = &wrong[..wrong.len().min(4)];
    assert!(wrong.is_empty(), "{what}: {} pixels differ; (place, actual, expected): {first:?}", wrong.len());
}
