//! Benchmarks of modatlas beside its peers. `crates/bench/run` starts them, and
//! `docs/performance.md` has the figures.

mod animation;
mod changes;
mod corpus;
mod crowd;
mod drawing;
mod features;
mod frames;
mod heap;
mod lists;
mod live;
mod loading;
mod made_up;
mod measure;
mod offscreen;
mod packing;
mod patches;
mod peers;
mod plugin;
mod teams;
mod textures;
mod turning;
mod ui;
#[path = "../../../tests/src/rendering/wgpu_log.rs"]
mod wgpu_log;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Parser)]
enum Command {
    /// Runs the benchmarks, and prints their figures as Markdown
    All {
        /// A game of images and folder mods, as `lay-out` makes
        #[arg(long)]
        game: PathBuf,
        /// How often each contender runs
        #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
        runs: u16,
        /// Default: all
        only: Vec<Part>,
    },
    /// One run of one contender, in a process of its own
    #[command(hide = true)]
    Contender { name: Contender, game: PathBuf },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Load,
    Start,
    Features,
    Mods,
    Scale,
    Textures,
    Packing,
    Patches,
    Animation,
    Turning,
    Drawing,
    Frames,
    Lists,
    Ui,
    Teams,
    Live,
    Changes,
    LateSprites,
}

#[derive(Clone, Copy, ValueEnum)]
enum Contender {
    Floor,
    Loose,
    Builder,
}

fn main() -> Result {
    let (game, runs, only) = match Command::parse() {
        Command::Contender { name: Contender::Floor, game } => return peers::decode_floor(&game),
        Command::Contender { name, game } => return peers::stock_bevy(&game, matches!(name, Contender::Builder)),
        Command::All { game, runs, only } => (game.canonicalize()?, runs.into(), only),
    };
    for part in Part::value_variants().iter().filter(|part| only.is_empty() || only.contains(part)) {
        match part {
            Part::Load => loading::beside_peers(&game, runs).and_then(|()| plugin::stages(&game, runs)),
            Part::Start => loading::on_other_art(&game, runs),
            Part::Features => features::run(&game, runs),
            Part::Mods => loading::shapes_of_mods(&game, runs),
            Part::Scale => loading::scaling(runs),
            Part::Textures => textures::budget(&game, runs).and_then(|()| textures::compression(&game)),
            Part::Packing => packing::beside_peers(&game, runs),
            Part::Patches => patches::run(runs),
            Part::Animation => animation::beside_hand_written(runs),
            Part::Turning => turning::beside_animating(runs),
            Part::Drawing => drawing::run(&game, runs),
            Part::Frames => frames::beside_stock(runs),
            Part::Lists => lists::run(runs),
            Part::Ui => ui::beside_stock(runs),
            Part::Teams => teams::memory(&game),
            Part::Live => live::run(&game, runs),
            Part::Changes => changes::each_kind(&game, runs),
            Part::LateSprites => changes::many_late_sprites(&game),
        }?;
    }
    Ok(())
}
