//! The files of a new mod.

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use modatlas::Pixmap;

/// A mod with one image, the gem, and one definition, the badge.
#[derive(Clone)]
pub struct Starter<'a> {
    pub id: &'a str,
    pub image_folder: String,
    pub definition_folder: String,
    /// What the game calls the image, with the folder's prefix.
    pub gem_name: String,
    /// Whether `mod.ron` names the image folder, since none of the game's would do.
    pub has_own_folder: bool,
}

impl<'a> Starter<'a> {
    /// For a game with the default folders.
    pub fn usual(id: &'a str) -> Self {
        let (image_folder, definition_folder) = ("images".to_owned(), "sprites".to_owned());
        Self { id, image_folder, definition_folder, gem_name: format!("{id}_gem"), has_own_folder: false }
    }

    pub fn gem_path(&self) -> String {
        within(&self.image_folder, &format!("{}_gem.png", self.id))
    }

    pub fn badge_name(&self) -> String {
        format!("{}_badge", self.id)
    }

    /// Each one's path in the mod, and its content.
    pub fn files(&self) -> [(String, Vec<u8>); 3] {
        let own_folder = match self.has_own_folder {
            true => format!("    image_folders: {{{:?}: \"\"}},\n", self.image_folder),
            false => String::new(),
        };
        // Quoting keeps the game's words inside their strings and comments.
        let fill = |template: &str| {
            let text = template.replace("$ID", self.id).replace("$OWN_FOLDER", &own_folder);
            let text = text.replace("$GEM_PATH", &format!("{:?}", self.gem_path()));
            text.replace("$GEM_NAME", &format!("{:?}", self.gem_name)).into_bytes()
        };
        [
            ("mod.ron".to_owned(), fill(include_str!("mod.ron"))),
            (within(&self.definition_folder, "main.ron"), fill(include_str!("main.ron"))),
            (self.gem_path(), gem_png()),
        ]
    }
}

fn within(folder: &str, file: &str) -> String {
    if folder.is_empty() { file.to_owned() } else { format!("{folder}/{file}") }
}

/// A diamond with four facets.
fn gem_png() -> Vec<u8> {
    const FACETS: [[u8; 4]; 4] = [[150, 235, 255, 255], [80, 190, 240, 255], [60, 150, 220, 255], [35, 100, 180, 255]];
    let gem = Pixmap::from_fn(32, 32, |x, y| {
        let is_inside = (2 * x).abs_diff(31) + (2 * y).abs_diff(31) <= 28;
        if is_inside { FACETS[(x / 16 + y / 16 * 2) as usize] } else { [0; 4] }
    });
    let mut png = Vec::new();
    PngEncoder::new(&mut png)
        .write_image(gem.as_bytes(), gem.width(), gem.height(), ExtendedColorType::Rgba8)
        .expect("the size fits the pixels");
    png
}
