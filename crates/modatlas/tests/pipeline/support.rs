//! Games made for one test, and ways to look at what they build.

use std::fs;
use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use image::{DynamicImage, ImageFormat, RgbaImage};
use modatlas::{Atlas, BuildOptions, Game, ModState, Page, Pixmap, Problem, ProblemCode, Reservations, Stack};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

pub type Color = [u8; 4];

pub const RED: Color = [255, 0, 0, 255];
pub const GREEN: Color = [0, 255, 0, 255];
pub const BLUE: Color = [0, 0, 255, 255];
pub const CLEAR: Color = [0; 4];

/// A game in a temporary folder, with an empty base.
pub struct Fixture {
    folder: TempDir,
    pub game: Game,
    pub options: BuildOptions,
}

impl Fixture {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("assets")).unwrap();
        Self { game: Game::at(folder.path()), folder, options: BuildOptions::default() }
    }

    /// With links resolved, as a patch wants it.
    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    pub fn image(&self, path: &str, image: &Pixmap) -> &Self {
        self.write(path, png(image))
    }

    pub fn dot(&self, path: &str, color: Color) -> &Self {
        self.write(path, dot(color))
    }

    pub fn manifest(&self, folder: &str, text: &str) -> &Self {
        self.write(&format!("mods/{folder}/mod.ron"), text)
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    pub fn stack(&self) -> Stack {
        Stack::open(&self.game).unwrap()
    }

    pub fn build(&self) -> Atlas {
        self.build_with(|_| {})
    }

    /// Builds, and expects no problem of any severity.
    #[track_caller]
    pub fn build_clean(&self) -> Atlas {
        let atlas = self.build();
        assert_eq!(atlas.problems, []);
        atlas
    }

    pub fn build_with(&self, reserve: impl Fn(&mut Reservations)) -> Atlas {
        modatlas::build(&self.game, &self.options, |_, reservations| reserve(reservations)).unwrap()
    }

    pub fn load(&self, reserve: impl FnOnce(&mut Reservations)) -> modatlas::internal::Loaded {
        let mut reservations = Reservations::new();
        reserve(&mut reservations);
        modatlas::Catalog::open(&self.game).unwrap().load(reservations, &self.options).unwrap()
    }
}

pub fn solid(width: u32, height: u32, color: Color) -> Pixmap {
    Pixmap::from_fn(width, height, |_, _| color)
}

/// Opaque, and unlike that of any other seed. The same on every system.
pub fn noise(seed: u32, width: u32, height: u32) -> Pixmap {
    Pixmap::from_fn(width, height, |x, y| {
        let mixed = (seed.wrapping_mul(7919) ^ x << 10 ^ y << 20).wrapping_add(1).wrapping_mul(0x9e37_79b1);
        ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 8 | 0xff00_0000).to_le_bytes()
    })
}

/// `image` with `margin` transparent texels on each side.
pub fn with_margin(image: &Pixmap, margin: u32) -> Pixmap {
    Pixmap::from_fn(image.width() + 2 * margin, image.height() + 2 * margin, |x, y| {
        image.get(x.wrapping_sub(margin), y.wrapping_sub(margin))
    })
}

pub fn encode(image: &Pixmap, format: ImageFormat) -> Vec<u8> {
    let image =
        DynamicImage::from(RgbaImage::from_raw(image.width(), image.height(), image.as_bytes().into()).unwrap());
    let image = if format == ImageFormat::Jpeg { image.into_rgb8().into() } else { image };
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(image: &Pixmap) -> Vec<u8> {
    encode(image, ImageFormat::Png)
}

/// A small PNG of one color.
pub fn dot(color: Color) -> Vec<u8> {
    png(&solid(4, 4, color))
}

/// A PNG whose header is whole and whose pixels are not.
pub fn half_written(width: u32, height: u32) -> Vec<u8> {
    let bytes = png(&noise(0, width, height));
    bytes[..bytes.len() / 2].to_vec()
}

pub fn zip(entries: &[(&str, Vec<u8>)]) -> Vec<u8> {
    zip_with(SimpleFileOptions::default(), entries)
}

pub fn zip_with(options: SimpleFileOptions, entries: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in entries {
        if path.ends_with('/') {
            writer.add_directory(*path, options).unwrap();
        } else {
            writer.start_file(*path, options).unwrap();
            writer.write_all(bytes).unwrap();
        }
    }
    writer.finish().unwrap().into_inner()
}

pub fn names(atlas: &Atlas) -> Vec<&str> {
    atlas.sprites.keys().map(|name| &**name).collect()
}

pub fn codes(atlas: &Atlas) -> Vec<ProblemCode> {
    atlas.problems.iter().map(|problem| problem.code).collect()
}

/// The build's one problem, which must have this code.
#[track_caller]
pub fn only_problem(atlas: &Atlas, code: ProblemCode) -> &Problem {
    assert_eq!(codes(atlas), [code], "{:#?}", atlas.problems);
    &atlas.problems[0]
}

/// The mod and the file that a problem names.
pub fn blamed(problem: &Problem) -> (&str, &str) {
    (problem.mod_id.as_deref().unwrap_or(""), problem.file.as_deref().unwrap_or(""))
}

#[track_caller]
pub fn assert_says(text: &str, words: &[&str]) {
    assert!(words.iter().all(|word| text.contains(word)), "{text:?} should hold each of {words:?}");
}

/// Why the mod is left out.
#[track_caller]
pub fn verdict(stack: &Stack, id: &str) -> Problem {
    match &stack.mods().iter().find(|info| info.id == id).unwrap().state {
        ModState::LeftOut(problem) => (**problem).clone(),
        other => panic!("`{id}` is {other:?}"),
    }
}

/// One untrimmed frame, with its hidden texels cleared.
#[track_caller]
pub fn frame(atlas: &Atlas, name: &str, index: usize) -> Pixmap {
    let sprite = atlas.get(name).unwrap_or_else(|| panic!("no `{name}` in {:?}: {:#?}", names(atlas), atlas.problems));
    let mut image = atlas.frame_image(&sprite.frames[index]);
    image.pixels_mut().iter_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = CLEAR);
    image
}

#[track_caller]
pub fn color(atlas: &Atlas, name: &str) -> Color {
    frame(atlas, name, 0).get(0, 0)
}

pub fn is_placeholder(atlas: &Atlas, name: &str) -> bool {
    atlas.get(name).is_some_and(|sprite| sprite.frames == atlas.placeholder.frames)
}

/// One mip level of one layer.
pub fn level(page: &Page, layer: u32, level: u32) -> Pixmap {
    let [width, height] = page.level_size(level);
    Pixmap::from_rgba(width, height, page.level(layer, level)).unwrap()
}

#[track_caller]
pub fn assert_same(a: &Atlas, b: &Atlas) {
    assert_eq!((&a.mods, &a.problems), (&b.mods, &b.problems));
    assert_eq!((&a.sprites, &a.placeholder, &a.white), (&b.sprites, &b.placeholder, &b.white));
    assert_eq!(a.pages.len(), b.pages.len());
    for (a, b) in a.pages.iter().zip(&b.pages) {
        let shape = |page: &Page| {
            (page.width, page.height, page.layers, page.mip_levels, page.filter, page.output, page.compression)
        };
        assert_eq!((shape(a), &a.group, &a.alpha_mask), (shape(b), &b.group, &b.alpha_mask));
        assert!(a.pixels == b.pixels, "the pixels of {a:?} differ");
    }
}

/// Writes what the atlas has for the cache.
pub fn keep(mut atlas: Atlas) -> Atlas {
    if let Some(entry) = atlas.cache_write.take() {
        entry.write().unwrap();
    }
    atlas
}

/// Polls `work` in steps of at most `time`, as a browser's frames do, and calls `between` after each that isn't the last.
pub fn in_steps<T>(time: Duration, work: impl Future<Output = T>, mut between: impl FnMut()) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        match modatlas::internal::within(time, || work.as_mut().poll(&mut Context::from_waker(Waker::noop()))) {
            Poll::Ready(result) => return result,
            Poll::Pending => between(),
        }
    }
}

/// A base and mods of most kinds: wrapped in a zip, with a part, with broken art, and off.
pub fn varied_game() -> Fixture {
    let fixture = Fixture::new();
    for seed in 0..40 {
        let image = with_margin(&noise(seed, 5 + seed % 13, 20 - seed % 7), seed % 3);
        fixture.image(&format!("assets/images/set {}/Ünit_{seed}.png", seed % 4), &image);
    }
    fixture.dot("assets/images/a.png", RED).dot("assets/images/b.png", RED).write("assets/rules/game.txt", "base");
    fixture.write("assets/atlas.ron", r#"(groups: [(name: "far", sprites: ["set 1/**"], mip_levels: 3)])"#);
    fixture.write("assets/sprites/all.ron", r#"{"flipped": (from: "set 0/ünit_4", edits: [FlipX])}"#);
    let winter = [("Winter/mod.ron", b"(name: \"Snow\")".into()), ("Winter/images/a.png", dot(BLUE))];
    fixture.write("mods/winter-1.2.zip", zip(&winter));
    fixture.manifest("parted", r#"(parts: [(folder: "dark", option: "Dark", default: true)])"#);
    fixture.dot("mods/parted/dark/images/b.png", GREEN).write("mods/parted/rules/game.txt", "parted");
    fixture.write("mods/careless/images/half.png", half_written(30, 30)).write("mods/careless/images/empty.png", "");
    fixture.manifest("off", r#"(name: "Switched off")"#).dot("mods/off/icon.png", GREEN);
    fixture.image("mods/off/images/a.png", &noise(99, 9, 9)).write("mods/off/rules/game.txt", "off");
    fixture.write("mods/load_order.ron", r#"(disabled: ["off"])"#);
    fixture
}

pub fn build_of(game: &Game) -> Atlas {
    modatlas::build(game, &BuildOptions::default(), |_, _| {}).unwrap()
}

/// Each installed mod's id, version and state, in load order.
pub fn listing(stack: &Stack) -> Vec<String> {
    stack.mods().iter().map(|info| format!("{} {} {:?}", info.id, info.version, info.state)).collect()
}
