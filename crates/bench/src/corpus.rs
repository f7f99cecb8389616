//! Games to measure on: copies of a real one, and generated ones.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tempfile::TempDir;
use walkdir::WalkDir;
use zip::write::SimpleFileOptions;

use crate::Result;

/// The files below `folder`, relative to it.
pub fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let root = folder.to_owned();
    WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .filter_map(move |entry| Some(entry.path().strip_prefix(&root).ok()?.to_owned()))
}

pub fn bytes_in(folder: &Path) -> u64 {
    files_in(folder).filter_map(|file| folder.join(file).metadata().ok()).map(|file| file.len()).sum()
}

/// The next read of each file comes from the disk. The system still knows the folders and the inodes.
#[cfg(target_os = "linux")]
pub fn drop_from_page_cache(folder: &Path) -> Result {
    // Only what has been written out can be dropped.
    rustix::fs::sync();
    files_in(folder).try_for_each(|file| {
        Ok(rustix::fs::fadvise(File::open(folder.join(file))?, 0, None, rustix::fs::Advice::DontNeed)?)
    })
}

#[cfg(not(target_os = "linux"))]
pub fn drop_from_page_cache(_: &Path) -> Result {
    Err("the benchmark empties the page cache only on Linux".into())
}

/// Gives an image of the last mod pixels that it has never had.
pub fn repaint_an_image_of_a_mod(game: &Path) -> Result {
    let images = mods_of(game)?.pop().ok_or("the game has no mod")?.join("images");
    let pngs = files_in(&images).filter(|file| file.extension() == Some("png".as_ref()));
    let path = images.join(pngs.min().ok_or("the last mod has no image")?);
    let mut image = image::open(&path)?.into_rgba8();
    image.pixels_mut().for_each(|pixel| pixel[0] ^= fastrand::u8(..4));
    Ok(image.save(path)?)
}

pub fn mods_of(game: &Path) -> Result<Vec<PathBuf>> {
    let mut mods = fs::read_dir(game.join("mods"))?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    // The plugin keeps files of its own there.
    mods.retain(|path| path.is_dir());
    mods.sort_by_key(|path| path.to_string_lossy().to_lowercase());
    Ok(mods)
}

pub fn copy_folder(from: &Path, to: &Path) -> Result {
    for file in files_in(from) {
        fs::create_dir_all(to.join(&file).with_file_name(""))?;
        fs::copy(from.join(&file), to.join(&file))?;
    }
    Ok(())
}

pub fn copy_of(game: &Path) -> Result<TempDir> {
    let copy = TempDir::new()?;
    copy_folder(game, copy.path())?;
    Ok(copy)
}

/// `game` with every mod deflated into a zip.
pub fn zipped(game: &Path) -> Result<TempDir> {
    let copy = TempDir::new()?;
    copy_folder(&game.join("assets"), &copy.path().join("assets"))?;
    fs::create_dir(copy.path().join("mods"))?;
    for folder in mods_of(game)? {
        let path = copy.path().join(folder.strip_prefix(game)?).with_added_extension("zip");
        zip_folder(&folder, &path)?;
    }
    Ok(copy)
}

pub fn zip_folder(folder: &Path, path: &Path) -> Result {
    let mut zip = zip::ZipWriter::new(File::create(path)?);
    for file in files_in(folder) {
        zip.start_file(file.to_string_lossy(), SimpleFileOptions::default())?;
        io::copy(&mut File::open(folder.join(file))?, &mut zip)?;
    }
    zip.finish()?;
    Ok(())
}

/// A game of `count` distinct sprites of 12 to 24 pixels a side, each at `path(number)`.
pub fn generated(count: u64, path: impl Fn(u64) -> String + Sync) -> Result<TempDir> {
    let game = TempDir::new()?;
    fs::create_dir(game.path().join("assets"))?;
    (0..count).into_par_iter().try_for_each(|number| -> Result {
        let mut random = fastrand::Rng::with_seed(number);
        let (width, height) = (random.u32(12..=24), random.u32(12..=24));
        let palette: [_; 4] = std::array::from_fn(|_| image::Rgba([random.u8(..), random.u8(..), random.u8(..), 255]));
        let path = game.path().join(path(number));
        fs::create_dir_all(path.with_file_name(""))?;
        Ok(image::RgbaImage::from_fn(width, height, |_, _| palette[random.usize(..4)]).save(path)?)
    })?;
    Ok(game)
}
