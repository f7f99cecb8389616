//! Whole processes, side by side.

use std::path::Path;

use tempfile::TempDir;

use crate::measure::{MIB, Program, Series, rounds, table};
use crate::{Result, corpus};

fn pack(game: &Path) -> Result<Program> {
    Program::new("modatlas", &[&"pack", &game, &"--json"])
}

fn headless(game: &Path) -> Result<Program> {
    Program::new("demo", &[&"--game", &game, &"--headless", &"--json"])
}

pub fn beside_peers(game: &Path, runs: usize) -> Result {
    let peer = |name: &str| Program::new("bench", &[&"contender", &name, &game]);
    let caches = TempDir::new()?;
    let (pack_cache, demo_cache) = (caches.path().join("pack"), caches.path().join("demo"));
    let cached_pack = Program::new("modatlas", &[&"pack", &game, &"--json", &"--cache", &pack_cache])?;
    let cached_demo = Program::new("demo", &[&"--game", &game, &"--headless", &"--json", &"--cache", &demo_cache])?;
    let (names, programs): (Vec<_>, Vec<_>) = [
        ("decode floor", peer("floor")?),
        ("`modatlas pack`, no cache", pack(game)?),
        ("the plugin, no cache", headless(game)?),
        ("`modatlas pack`, writing the cache", cached_pack.clone()),
        ("`modatlas pack`, from the cache", cached_pack),
        ("the plugin, writing the cache", cached_demo.clone()),
        ("the plugin, from the cache", cached_demo),
        ("stock Bevy, loose images", peer("loose")?),
        ("stock Bevy, `TextureAtlasBuilder`", peer("builder")?),
    ]
    .into_iter()
    .unzip();
    let all = rounds(&programs, runs, |place| {
        if names[place].contains("writing") {
            _ = std::fs::remove_dir_all(caches.path());
        }
    })?;

    table("Loading", &["", "ms", "÷ floor", "peak MiB", "pages MiB", "peak ÷ pages"]);
    for (name, series) in names.iter().zip(&all) {
        if series.0.iter().any(|run| (run.json["from_cache"] == true) != name.contains("from the cache")) {
            return Err(format!("\"{name}\" is not what happened").into());
        }
        let pages = series
            .number("page_bytes")
            .map_or(" |".to_owned(), |bytes| format!("{:.0} | {:.2}", bytes / MIB, series.peak_bytes() / bytes));
        println!(
            "| {name} | {:.0} | {:.2} | {:.0} | {pages} |",
            series.milliseconds(),
            series.time_over(&all[0]),
            series.peak_bytes() / MIB
        );
    }
    let entry: u64 = corpus::files_in(&demo_cache)
        .filter_map(|file| demo_cache.join(file).metadata().ok())
        .map(|file| file.len())
        .sum();
    println!("\nThe cache entry takes {:.0} MiB.", entry as f64 / MIB);
    Ok(())
}

/// Prints a row for the second program against the first.
fn compare(name: &str, programs: [Program; 2], runs: usize) -> Result {
    let all = rounds(&programs, runs, |_| {})?;
    let [first, second]: [&Series; 2] = [&all[0], &all[1]];
    let (time, memory) = (second.time_over(first), second.peak_bytes() / first.peak_bytes());
    println!("| {name} | {:.0} | {:.0} | {time:.2} | {memory:.2} |", second.milliseconds(), first.milliseconds());
    Ok(())
}

const COMPARISON: [&str; 5] = ["", "ms", "against ms", "time ratio", "memory ratio"];

pub fn shapes_of_mods(game: &Path, runs: usize) -> Result {
    table("Zips, and many mods", &COMPARISON);
    let zipped = corpus::zipped(game)?;
    compare("every mod zipped, against folders", [pack(game)?, pack(zipped.path())?], runs)?;
    let one = corpus::generated(10_000, |number| format!("mods/one/images/{number}.png"))?;
    let many = corpus::generated(10_000, |number| format!("mods/m{}/images/{number}.png", number / 10))?;
    compare("1,000 mods of 10 images, against one of 10,000", [pack(one.path())?, pack(many.path())?], runs)
}

pub fn scaling(runs: usize) -> Result {
    table("Scaling", &COMPARISON);
    let [few, many] = [12_825, 128_250]
        .map(|count| corpus::generated(count, |number| format!("assets/images/{}/{number}.png", number / 100)));
    let (few, many) = (few?, many?);
    compare("128,250 sprites against 12,825, `modatlas pack`", [pack(few.path())?, pack(many.path())?], runs)?;
    compare("128,250 sprites against 12,825, the plugin", [headless(few.path())?, headless(many.path())?], runs)
}

pub fn drawing(game: &Path) -> Result {
    table("Drawing 10,000 sprites", &["", "draw calls", "frame ms"]);
    let scene: [&dyn AsRef<std::ffi::OsStr>; 7] =
        [&"--game", &game, &"--offscreen", &"--sprites", &"10000", &"--json", &"--loose"];
    for (name, arguments) in [("atlas", &scene[..6]), ("loose images", &scene[..])] {
        let json = Program::new("demo", arguments)?.run()?.json;
        println!(
            "| {name} | {} | {:.1} |",
            json["draw_calls"],
            json["frame_ms"].as_f64().ok_or("the demo gave no frame time")?
        );
    }
    Ok(())
}
