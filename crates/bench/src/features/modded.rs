//! A real game's art, with made-up rules and mods.

use std::fs;
use std::path::{Path, PathBuf};

use image::imageops::FilterType;
use rayon::prelude::*;
use tempfile::TempDir;

use crate::{Result, corpus};

pub struct Modded {
    folder: TempDir,
    /// The names that the mod `hd` has at twice the size.
    pub sharpened: Vec<String>,
    /// Of `hd`, under another id.
    pub zip: PathBuf,
}

impl Modded {
    /// An HD pack has every 20th image. Each of so many more `mods` tints three sprites, and patches the rules.
    pub fn new(art: &Path, mods: usize) -> Result<Self> {
        let folder = corpus::copy_of(art)?;
        let root = folder.path();
        let pngs = corpus::files_in(&root.join("assets/images")).filter(|it| it.extension() == Some("png".as_ref()));
        let mut names: Vec<_> = pngs.map(|file| file.with_extension("").to_string_lossy().into_owned()).collect();
        names.sort();
        let sharpened: Vec<_> = names.iter().step_by(20).cloned().collect();
        sharpened.par_iter().try_for_each(|name| -> Result {
            let art = image::open(root.join(format!("assets/images/{name}.png")))?;
            let path = root.join(format!("mods/hd/images/{name}.png"));
            fs::create_dir_all(path.with_file_name(""))?;
            Ok(art.resize_exact(2 * art.width(), 2 * art.height(), FilterType::Triangle).save(path)?)
        })?;
        let write = |path: &str, text: String| -> Result {
            fs::create_dir_all(root.join(path).with_file_name(""))?;
            Ok(fs::write(root.join(path), text)?)
        };
        write("mods/hd/mod.ron", "(scale: 2)".into())?;
        let units: String = (0..names.len()).map(|number| format!("\"u{number}\": (cost: 10),\n")).collect();
        write("assets/rules/units.ron", format!("{{{units}}}"))?;
        for (number, names) in names.chunks(names.len() / mods).take(mods).enumerate() {
            let tints: String = names[1..4].iter().map(|name| format!("{name:?}: (edits: [Hue(40)]),\n")).collect();
            write(&format!("mods/m{number}/sprites/tints.ron"), format!("{{{tints}}}"))?;
            let patch = format!(r#"{{"rules/units.ron": [Add("u{number}.cost", 1)]}}"#);
            write(&format!("mods/m{number}/costs.patch.ron"), patch)?;
        }
        let zip = root.join("sharp.zip");
        corpus::zip_folder(&root.join("mods/hd"), &zip)?;
        Ok(Self { folder, sharpened, zip })
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }
}
