//! `modatlas new`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use modatlas::{BASE, Pixmap, normalize, printable};

use crate::error::Error;
use crate::output::{create_folder, write_file};
use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    /// The mod's id, and its folder's name: letters, digits, `_` and `-`
    id: String,
    /// Where its folder goes [default: `mods` if the current folder is a game, else the current folder]
    #[arg(long = "in", value_name = "DIR")]
    parent: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let id = normalize(&arguments.id);
    check_id(&id).map_err(|rule| Error::Usage(format!("`{}` can't be a mod's id: {rule}", arguments.id)))?;
    let is_installed = arguments.parent.is_none() && Path::new("assets").is_dir();
    let parent = arguments.parent.unwrap_or_else(|| if is_installed { "mods" } else { "" }.into());
    let folder = parent.join(&*id);
    create_folder(&parent)?;
    fs::create_dir(&folder).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => Error::Usage(format!("{} exists already", folder.display())),
        _ => Error::writing(&folder)(error),
    })?;

    create_folder(&folder.join("images"))?;
    create_folder(&folder.join("sprites"))?;
    for (path, text) in [("mod.ron", include_str!("new/mod.ron")), ("sprites/main.ron", include_str!("new/main.ron"))] {
        write_file(&folder.join(path), |out| out.write_all(text.replace("$ID", &id).as_bytes()))?;
    }
    write_file(&folder.join(format!("images/{id}_gem.png")), |out| {
        let gem = gem();
        PngEncoder::new(out)
            .write_image(gem.as_bytes(), gem.width(), gem.height(), ExtendedColorType::Rgba8)
            .map_err(io::Error::other)
    })?;

    let shown = printable(&folder.to_string_lossy());
    let rest = if is_installed { String::new() } else { format!(" GAME --mod {shown}") };
    terminal::print(|out| writeln!(out, "Made {shown}. After each change, run `modatlas check{rest}`."))?;
    Ok(ExitCode::SUCCESS)
}

/// The id becomes a folder's name on every system, and a string in RON.
fn check_id(id: &str) -> Result<(), &'static str> {
    let is_device = ["con", "prn", "aux", "nul"].contains(&id)
        || matches!(id.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']);
    if !id.starts_with(char::is_alphanumeric) || !id.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
        Err("start with a letter or digit, and use only those, `_` and `-`")
    } else if id.len() > 100 {
        Err("it is longer than 100 bytes")
    } else if id == BASE {
        Err("that is the game's own")
    } else if is_device {
        Err("Windows allows no folder of that name")
    } else {
        Ok(())
    }
}

/// A diamond with four facets.
fn gem() -> Pixmap {
    const FACETS: [[u8; 4]; 4] = [[150, 235, 255, 255], [80, 190, 240, 255], [60, 150, 220, 255], [35, 100, 180, 255]];
    Pixmap::from_fn(32, 32, |x, y| {
        let is_inside = (2 * x).abs_diff(31) + (2 * y).abs_diff(31) <= 28;
        if is_inside { FACETS[(x / 16 + y / 16 * 2) as usize] } else { [0; 4] }
    })
}
