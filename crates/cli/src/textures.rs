//! The flags that say what the graphics card can hold.

use clap::ValueEnum;
use modatlas::{BuildOptions, Compression, Quality};

use crate::game;

#[derive(clap::Args)]
pub struct TextureArguments {
    /// The most that the pages may take. Sprites lose pixels until they fit
    #[arg(long, value_name = "MIB", value_parser = mebibytes)]
    budget: Option<u64>,
    /// How many of their pixels sprites start with, along each side
    #[arg(long, value_enum, default_value_t = Level::Full, ignore_case = true)]
    quality: Level,
    /// Compress the shared pages of each group that doesn't say `compress: false`
    #[cfg_attr(feature = "compress", arg(long, value_enum, value_name = "FORMAT", ignore_case = true))]
    #[cfg_attr(not(feature = "compress"), arg(skip))]
    compress: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Full,
    Half,
    Quarter,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Bc7,
    Etc2,
    Astc,
}

impl TextureArguments {
    pub fn options(&self) -> BuildOptions {
        let mut options = game::options();
        (options.texture_budget, options.compress) = (self.budget, self.compress.is_some());
        options.quality = match self.quality {
            Level::Full => Quality::Full,
            Level::Half => Quality::Half,
            Level::Quarter => Quality::Quarter,
        };
        options.compression = self.compress.map(|format| match format {
            Format::Bc7 => Compression::Bc7,
            Format::Etc2 => Compression::Etc2,
            Format::Astc => Compression::Astc,
        });
        options
    }
}

fn mebibytes(text: &str) -> Result<u64, &'static str> {
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite() && *number > 0.0);
    number.map(|number| (number * f64::from(1 << 20)) as u64).ok_or("give a number of MiB above 0, such as 256")
}
