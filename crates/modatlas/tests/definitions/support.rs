//! Games in memory, and their sprites as plain images.

use std::io::Cursor;

pub use image::{RgbaImage, imageops};
pub use modatlas::ProblemCode;
use modatlas::{Atlas, BuildOptions, Game, Problem, Reservations, Severity, Source, Sprite};

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const CLEAR: [u8; 4] = [0; 4];

pub fn painted(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| image::Rgba(pixel(x, y)))
}

pub fn solid(width: u32, height: u32, color: [u8; 4]) -> RgbaImage {
    painted(width, height, |_, _| color)
}

pub fn row(colors: &[[u8; 4]]) -> RgbaImage {
    painted(colors.len() as u32, 1, |x, _| colors[x as usize])
}

/// An opaque image in which no two pixels are alike.
pub fn art(width: u32, height: u32) -> RgbaImage {
    painted(width, height, |x, y| [x as u8, y as u8, (x >> 8 | y >> 8) as u8, 255])
}

/// A row of square frames, each of which has its number as its red.
pub fn numbered(numbers: std::ops::Range<u32>, side: u32) -> RgbaImage {
    painted(numbers.len() as u32 * side, side, |x, _| {
        [(numbers.start + x / side) as u8, 0, (x % side * 4 / side) as u8, 255]
    })
}

pub fn part(image: &RgbaImage, x: u32, y: u32, width: u32, height: u32) -> RgbaImage {
    imageops::crop_imm(image, x, y, width, height).to_image()
}

/// Equal parts, left to right.
pub fn columns(image: &RgbaImage, count: u32) -> Vec<RgbaImage> {
    let width = image.width() / count;
    (0..count).map(|number| part(image, number * width, 0, width, image.height())).collect()
}

pub fn enlarged(image: &RgbaImage, factor: u32) -> RgbaImage {
    painted(image.width() * factor, image.height() * factor, |x, y| image[(x / factor, y / factor)].0)
}

/// `below` with the pixels of `above` put in its place.
pub fn pasted(mut below: RgbaImage, above: &RgbaImage, x: i64, y: i64) -> RgbaImage {
    imageops::replace(&mut below, above, x, y);
    below
}

/// The base, or a mod.
#[derive(Clone)]
pub struct Layer {
    pub id: String,
    pub files: Vec<(String, Vec<u8>)>,
}

pub fn base() -> Layer {
    layer("base")
}

pub fn layer(id: &str) -> Layer {
    Layer { id: id.to_owned(), files: Vec::new() }
}

impl Layer {
    pub fn file(mut self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.files.push((path.to_owned(), content.as_ref().to_vec()));
        self
    }

    pub fn image(self, name: &str, image: &RgbaImage) -> Self {
        let mut png = Cursor::new(Vec::new());
        image.write_to(&mut png, image::ImageFormat::Png).unwrap();
        self.file(&format!("images/{name}.png"), png.into_inner())
    }

    /// `entries` go between the braces of `sprites/all.ron`, from its first line.
    pub fn define(self, entries: &str) -> Self {
        self.file("sprites/all.ron", format!("{{{entries}\n}}"))
    }
}

/// The first layer is the base, and the others load in the order given.
pub fn game(layers: impl IntoIterator<Item = Layer>) -> Game {
    let layers: Vec<_> = layers.into_iter().collect();
    let ids = layers[1..].iter().map(|layer| layer.id.clone()).collect();
    let mut sources = layers.into_iter().map(|layer| Source::files(layer.id, layer.files));
    let mut game = Game::new(sources.next().unwrap());
    game.extra_mods = sources.collect();
    game.chosen_mods = Some(ids);
    game
}

pub fn build(layers: impl IntoIterator<Item = Layer>) -> Built {
    build_game(&game(layers), |_| {})
}

/// A build that has nothing worse than notes.
#[track_caller]
pub fn clean(layers: impl IntoIterator<Item = Layer>) -> Built {
    build(layers).clean()
}

pub fn build_game(game: &Game, reserve: impl Fn(&mut Reservations)) -> Built {
    Built(modatlas::build(game, &BuildOptions::default(), |_, reservations| reserve(reservations)).unwrap())
}

pub struct Built(pub Atlas);

impl Built {
    /// The errors and warnings.
    pub fn faults(&self) -> Vec<&Problem> {
        self.0.problems.iter().filter(|problem| problem.severity != Severity::Note).collect()
    }

    #[track_caller]
    pub fn clean(self) -> Self {
        assert!(self.faults().is_empty(), "{:#?}", self.faults());
        self
    }

    /// The only error or warning.
    #[track_caller]
    pub fn fault(&self, code: ProblemCode) -> &Problem {
        let faults = self.faults();
        assert!(faults.len() == 1 && faults[0].code == code, "expected one {code}: {faults:#?}");
        faults[0]
    }

    pub fn size_notes(&self) -> Vec<&str> {
        let notes = self.0.problems.iter().filter(|problem| problem.code == ProblemCode::SizeChanged);
        notes.map(|note| note.message.as_str()).collect()
    }

    pub fn names(&self) -> Vec<&str> {
        self.0.sprites.keys().map(|name| &**name).collect()
    }

    #[track_caller]
    pub fn sprite(&self, name: &str) -> &Sprite {
        let Some(sprite) = self.0.get(name) else { panic!("no `{name}` in {:?}: {:#?}", self.names(), self.faults()) };
        sprite
    }

    /// Untrimmed, and with hidden pixels cleared.
    #[track_caller]
    pub fn frames(&self, name: &str) -> Vec<RgbaImage> {
        let frames = self.sprite(name).frames.iter().map(|frame| self.0.frame_image(frame));
        let visible = |pixel: [u8; 4]| if pixel[3] == 0 { CLEAR } else { pixel };
        frames.map(|image| painted(image.width(), image.height(), |x, y| visible(image.get(x, y)))).collect()
    }

    /// Which frames of a [`numbered`] image it shows. A mirrored one is negative, and counts from -100.
    #[track_caller]
    pub fn numbers(&self, name: &str) -> Vec<i32> {
        let number = |frame: RgbaImage| match frame[(0, 0)].0 {
            [red, _, 0, _] => i32::from(red),
            [red, ..] => -100 - i32::from(red),
        };
        self.frames(name).into_iter().map(number).collect()
    }

    /// Of one code.
    pub fn messages(&self, code: ProblemCode) -> Vec<&str> {
        self.0.problems.iter().filter(|problem| problem.code == code).map(|problem| &*problem.message).collect()
    }

    /// A still's one frame.
    #[track_caller]
    pub fn image(&self, name: &str) -> RgbaImage {
        let mut frames = self.frames(name);
        assert_eq!(frames.len(), 1, "frames of `{name}`");
        frames.remove(0)
    }

    /// To a thousandth.
    #[track_caller]
    pub fn size(&self, name: &str) -> [f32; 2] {
        self.sprite(name).size.map(|side| (side * 1000.0).round() / 1000.0)
    }

    /// Empty if it doesn't play.
    #[track_caller]
    pub fn durations(&self, name: &str) -> Vec<f32> {
        self.sprite(name).frames.iter().filter_map(|frame| frame.duration_ms).collect()
    }

    /// Left, right, top and bottom.
    #[track_caller]
    pub fn slices(&self, name: &str) -> [f32; 4] {
        let slice = self.sprite(name).nine_slice.unwrap();
        [slice.left, slice.right, slice.top, slice.bottom]
    }
}
