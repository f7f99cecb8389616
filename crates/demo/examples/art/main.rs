//! Draws every image of the demo and of the `battle` and `torches` examples: `cargo run --example art`.

mod canvas;
mod crypt;
mod interface;
mod props;
mod tanks;
mod terrain;
mod units;

use std::error::Error;
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use image::{ImageFormat, RgbaImage};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::canvas::Canvas;
use crate::terrain::{AUTUMN, SUMMER, Season, WINTER};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Pixels for each logical unit in the mods and in winter. Their RON files say the same.
const HD: u32 = 3;
const HD_MANIFEST: &str = r#"(
    name: "HD Pack",
    description: "The base art at three times the resolution, in a zip. Zoom in to see it.",
    scale: 3,
)
"#;

/// One layer's images, by sprite name.
struct Layer {
    scale: u32,
    images: Vec<(String, RgbaImage)>,
}

impl Layer {
    fn new(scale: u32) -> Self {
        Self { scale, images: Vec::new() }
    }

    fn still(&mut self, name: &str, side: u32, draw: fn(&mut Canvas)) {
        self.strip(name, side, 1, |canvas, _| draw(canvas));
    }

    fn strip(&mut self, name: &str, side: u32, frames: u32, draw: impl FnMut(&mut Canvas, u32)) {
        self.images.push((name.into(), Canvas::strip(side, frames, self.scale, draw).image()));
    }

    fn with_mask(&mut self, name: &str, side: u32, frames: u32, draw: fn(&mut Canvas, u32)) {
        let canvas = Canvas::strip(side, frames, self.scale, draw);
        self.images.extend([(name.into(), canvas.image()), (format!("masks/{name}"), canvas.team_mask())]);
    }

    fn with_maps(&mut self, name: &str, side: u32, frames: u32, draw: impl FnMut(&mut Canvas, u32)) {
        let canvas = Canvas::strip(side, frames, self.scale, draw);
        self.images.extend([(name.into(), canvas.image()), (format!("normals/{name}"), canvas.normals())]);
        self.images.extend(canvas.glow().map(|glow| (format!("glow/{name}"), glow)));
        self.images.extend(name.starts_with("units/").then(|| (format!("masks/{name}"), canvas.team_mask())));
    }

    fn files(&self) -> impl Iterator<Item = Outcome<(String, Vec<u8>)>> {
        self.images.iter().map(|(name, image)| {
            let mut png = Cursor::new(Vec::new());
            image.write_to(&mut png, ImageFormat::Png)?;
            Ok((format!("images/{name}.png"), png.into_inner()))
        })
    }

    fn save_in(&self, folder: &Path) -> Outcome {
        for file in self.files() {
            let (path, png) = file?;
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, png)?;
        }
        Ok(())
    }

    fn save_as_zip(&self, path: &Path, manifest: &str) -> Outcome {
        // A fixed date, so that the same art gives the same file.
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .last_modified_time(DateTime::default());
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for file in self.files().chain([Ok(("mod.ron".into(), manifest.into()))]) {
            let (path, bytes) = file?;
            zip.start_file(path, options)?;
            zip.write_all(&bytes)?;
        }
        Ok(fs::write(path, zip.finish()?.into_inner())?)
    }
}

fn seasonal(scale: u32, season: &Season) -> Layer {
    let mut layer = Layer::new(scale);
    layer.strip("terrain/grass", terrain::SIDE, 3, |canvas, variant| terrain::grass(canvas, variant, season));
    layer.strip("props/forest", terrain::SIDE, 3, |canvas, variant| props::forest(canvas, variant, season));
    layer
}

fn base(scale: u32) -> Layer {
    let (mut layer, tile) = (seasonal(scale, &SUMMER), terrain::SIDE);
    layer.strip("terrain/sand", tile, 2, terrain::sand);
    layer.strip("terrain/stone", tile, 2, terrain::stone);
    layer.strip("terrain/water", tile, terrain::WAVE_FRAMES, terrain::water);
    layer.still("terrain/field", tile, terrain::field);
    layer.strip("props/mountain", tile, 2, props::mountain);
    layer.strip("props/mill", tile, props::MILL_FRAMES, props::mill);
    layer.still("props/village", tile, props::village);
    layer.with_mask("buildings/castle", tile, 4, props::castle);
    layer.with_mask("units/knight", units::SIDE, units::FRAMES, units::knight);
    layer.with_mask("units/archer", units::SIDE, units::FRAMES, units::archer);
    layer.with_mask("units/mage", units::SIDE, units::FRAMES, units::mage);
    layer.still("icons/wheat", interface::ICON_SIDE, interface::wheat);
    layer.still("icons/wood", interface::ICON_SIDE, interface::wood);
    layer.still("icons/iron", interface::ICON_SIDE, interface::iron);
    layer.still("ui/rim", 48, interface::rim);
    layer.still("ui/panel", 48, interface::panel);
    layer.still("ui/reach", tile, interface::reach);
    layer.still("ui/cursor", tile, interface::cursor);
    layer.strip("ui/selection", 64, 4, interface::selection);
    layer
}

fn battle(root: &Path) -> Outcome {
    let (mut base, mut heavy) = (Layer::new(2), Layer::new(2));
    base.strip("ground", 128, 6, tanks::ground);
    base.still("crater", 48, tanks::crater);
    base.strip("fx/flash", 48, 3, tanks::flash);
    base.strip("fx/blast", 80, 8, tanks::blast);
    base.images.extend([
        ("tanks/scout".into(), tanks::sheet(&tanks::SCOUT)),
        ("tanks/medium".into(), tanks::sheet(&tanks::MEDIUM)),
    ]);
    heavy.images.push(("tanks/heavy".into(), tanks::sheet(&tanks::HEAVY)));
    base.save_in(&root.join("assets"))?;
    heavy.save_in(&root.join("mods/heavy"))
}

fn torches(root: &Path) -> Outcome {
    let (mut base, mut dragon) = (Layer::new(2), Layer::new(4));
    base.with_maps("floor", crypt::TILE, 6, crypt::floor);
    base.with_maps("wall", crypt::TILE, 3, crypt::wall);
    base.with_maps("torch", 48, crypt::FLAME_FRAMES, crypt::torch);
    base.with_maps("pillar", 176, 1, |canvas, _| crypt::pillar(canvas));
    base.with_maps("barrel", 64, 1, |canvas, _| crypt::barrel(canvas));
    base.with_maps("crystals", 64, 1, |canvas, _| crypt::crystals(canvas));
    base.with_maps("units/knight", units::SIDE, units::FRAMES, units::knight);
    base.with_maps("units/archer", units::SIDE, units::FRAMES, units::archer);
    base.with_maps("units/mage", units::SIDE, units::FRAMES, units::mage);
    base.with_maps("units/squire", units::SIDE, units::FRAMES, units::squire);
    dragon.with_maps("units/dragon", units::SIDE, units::FRAMES, units::dragon);
    base.save_in(&root.join("assets"))?;
    dragon.save_in(&root.join("mods/dragon"))
}

fn main() -> Outcome {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    battle(&root.join("crates/demo/examples/battle"))?;
    torches(&root.join("crates/demo/examples/torches"))?;
    base(1).save_in(&root.join("assets"))?;
    seasonal(HD, &WINTER).save_in(&root.join("assets/winter"))?;
    base(HD).save_as_zip(&root.join("mods/art_hd-1.0.zip"), HD_MANIFEST)?;

    let mut autumn = seasonal(HD, &AUTUMN);
    autumn.still("icons/amber", interface::ICON_SIDE, interface::amber);
    autumn.save_in(&root.join("mods/autumn"))?;

    let mut dragons = Layer::new(HD);
    dragons.with_mask("units/dragon", units::SIDE, units::FRAMES, units::dragon);
    dragons.save_in(&root.join("mods/dragons"))
}
