//! What a texture budget and compression cost and save.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::time::Instant;

use modatlas::{Atlas, BuildOptions, Compression, Game};
use rayon::prelude::*;
use tempfile::TempDir;

use crate::Result;
use crate::loading::pack;
use crate::measure::{MIB, NOTHING, milliseconds, pairs, table};

pub fn compression(game: &Path) -> Result {
    table("Compression", &["", "pages MiB", "dB", "dB with alpha", "most alpha in a transparent texel", "ms"]);
    let build = |compression| {
        let mut options = BuildOptions::default();
        (options.compress, options.compression) = (true, compression);
        modatlas::build(&Game::at(game), &options, |_, _| {})
    };
    let exact = build(None)?;
    for (name, format) in [("BC7", Compression::Bc7), ("ASTC", Compression::Astc), ("ETC2", Compression::Etc2)] {
        let start = Instant::now();
        let atlas = build(Some(format))?;
        let (time, loss) = (milliseconds(start.elapsed()), Loss::between(&exact, &atlas));
        let (size, [color, all]) = (atlas.summary().page_bytes as f64 / MIB, [3, 4].map(|it| loss.decibels(it)));
        println!("| {name} | {size:.0} | {color:.1} | {all:.1} | {} | {time:.0} |", loss.most_hidden_alpha);
    }
    Ok(())
}

/// Over the visible texels of each distinct frame, premultiplied.
#[derive(Default)]
struct Loss {
    squares: [f64; 4],
    texels: f64,
    most_hidden_alpha: u8,
}

impl Loss {
    fn between(exact: &Atlas, lossy: &Atlas) -> Self {
        let (mut loss, mut seen) = (Self::default(), HashSet::new());
        let premultiplied = |[red, green, blue, alpha]: [u8; 4]| {
            [red, green, blue, 255].map(|channel| f64::from(channel) * f64::from(alpha) / 255.0)
        };
        let frames =
            exact.sprites.iter().flat_map(|(name, sprite)| sprite.frames.iter().zip(&lossy.sprites[name].frames));
        for (was, is) in frames.filter(|(was, _)| seen.insert((was.page, was.rect))) {
            let (was, is) = (exact.frame_image(was), lossy.frame_image(is));
            assert_eq!(was.size(), is.size());
            for (&was, &is) in was.pixels().iter().zip(is.pixels()) {
                if was[3] == 0 {
                    loss.most_hidden_alpha = loss.most_hidden_alpha.max(is[3]);
                    continue;
                }
                let (was, is) = (premultiplied(was), premultiplied(is));
                (0..4).for_each(|channel| loss.squares[channel] += (was[channel] - is[channel]).powi(2));
                loss.texels += 1.0;
            }
        }
        loss
    }

    fn decibels(&self, channels: usize) -> f64 {
        let mean = self.squares[..channels].iter().sum::<f64>() / self.texels / channels as f64;
        10.0 * (255.0 * 255.0 / mean).log10()
    }
}

/// A game whose one mod has 1.4 GB of pixels, in 84 distinct opaque images.
fn heavy_game() -> Result<TempDir> {
    let game = TempDir::new()?;
    let images = game.path().join("mods/heavy/images");
    [game.path().join("assets"), images.clone()].iter().try_for_each(fs::create_dir_all)?;
    (0..84).into_par_iter().try_for_each(|number: u32| {
        let paint = |x: u32, y: u32| image::Rgba([x / 8, y / 8, (x ^ y) / 16 + 3 * number, 255].map(|it| it as u8));
        image::RgbaImage::from_fn(2048, 2048, paint).save(images.join(format!("{number}.png")))
    })?;
    Ok(game)
}

pub fn budget(game: &Path, runs: usize) -> Result {
    table(
        "A texture budget",
        &["", "pages MiB", "ms", "peak MiB", "pages MiB without", "ms without", "peak MiB without"],
    );
    let heavy = heavy_game()?;
    for (name, game, budget) in [("Wesnoth", game, "128"), ("84 images of 2048 × 2048", heavy.path(), "256")] {
        let unlimited = pack(game)?;
        let both = pairs([&unlimited.with(&[&"--budget", &budget]), &unlimited], runs, [NOTHING; 2])?;
        let [within, without] = both.map(|own| {
            let pages = own.number("page_bytes").unwrap_or(f64::NAN) / MIB;
            format!("{pages:.0} | {:.0} | {:.0}", own.milliseconds(), own.peak_bytes() / MIB)
        });
        println!("| {name}, into {budget} MiB | {within} | {without} |");
    }
    Ok(())
}
