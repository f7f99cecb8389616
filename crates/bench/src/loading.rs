//! Whole processes, side by side.

use std::path::Path;

use tempfile::TempDir;

use crate::measure::{MIB, Program, pairs, table};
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
    let nothing: &dyn Fn() = &|| {};
    let empty_cache: &dyn Fn() = &|| _ = std::fs::remove_dir_all(caches.path());
    // A virtual machine may hand idle memory back to its host, and then pays to touch it again.
    let rest: &dyn Fn() = &|| std::thread::sleep(std::time::Duration::from_secs(4));
    let contenders = [
        ("`modatlas pack`, no cache", pack(game)?, nothing),
        ("the plugin, no cache", headless(game)?, nothing),
        ("the plugin, no cache, after 4 idle seconds", headless(game)?, rest),
        ("`modatlas pack`, writing the cache", cached_pack.clone(), empty_cache),
        ("`modatlas pack`, from the cache", cached_pack, nothing),
        ("the plugin, writing the cache", cached_demo.clone(), empty_cache),
        ("the plugin, from the cache", cached_demo, nothing),
        ("stock Bevy, loose images", peer("loose")?, nothing),
        ("stock Bevy, `TextureAtlasBuilder`", peer("builder")?, nothing),
    ];

    table("Loading", &["", "ms", "floor ms", "÷ floor", "peak MiB", "pages MiB", "peak ÷ pages"]);
    for (name, program, prepare) in contenders {
        let [floor, own] = pairs([peer("floor")?, program], runs, prepare)?;
        if own.0.iter().any(|run| (run.json["from_cache"] == true) != name.contains("from the cache")) {
            return Err(format!("\"{name}\" is not what happened").into());
        }
        let peak = own.peak_bytes();
        let pages = own
            .number("page_bytes")
            .map_or(" |".to_owned(), |bytes| format!("{:.0} | {:.2}", bytes / MIB, peak / bytes));
        let times = format!("{:.0} | {:.0} | {:.2}", own.milliseconds(), floor.milliseconds(), own.time_over(&floor));
        println!("| {name} | {times} | {:.0} | {pages} |", peak / MIB);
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
    let [first, second] = pairs(programs, runs, &|| {})?;
    let (time, memory) = (second.time_over(&first), second.peak_bytes() / first.peak_bytes());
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
