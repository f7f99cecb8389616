//! Whole processes, side by side.

use std::ffi::OsStr;
use std::path::Path;

use tempfile::TempDir;

use crate::measure::{MIB, NOTHING, Program, Step, pairs, table};
use crate::{Result, corpus};

pub fn pack(game: &Path) -> Result<Program> {
    Program::new("modatlas", &[&"pack", &game, &"--json"])
}

fn headless(game: &Path) -> Result<Program> {
    Program::new("demo", &[&"--game", &game, &"--headless", &"--json"])
}

/// What is measured against the floor.
struct Contest {
    floor: Program,
    runs: usize,
}

impl Contest {
    /// Prints a row. The steps come before the floor's runs and before the program's.
    fn row(&self, name: &str, program: &Program, steps: [Step; 2]) -> Result {
        let [floor, own] = pairs([&self.floor, program], self.runs, steps)?;
        if own.0.iter().any(|run| (run.json["from_cache"] == true) != name.contains("nothing changed")) {
            return Err(format!("\"{name}\" is not what happened").into());
        }
        let pages = own.number("page_bytes").map_or(String::new(), |bytes| format!("{:.0}", bytes / MIB));
        let times = format!("{:.0} | {:.0} | {:.2}", own.milliseconds(), floor.milliseconds(), own.time_over(&floor));
        println!("| {name} | {times} | {:.0} | {pages} |", own.peak_bytes() / MIB);
        Ok(())
    }
}

const LOADING: [&str; 6] = ["", "ms", "floor ms", "÷ floor", "peak MiB", "pages MiB"];

fn empty(cache: &Path) -> Result {
    corpus::files_in(cache).try_for_each(|file| Ok(std::fs::remove_file(cache.join(file))?))
}

pub fn beside_peers(game: &Path, runs: usize) -> Result {
    let (copy, caches) = (corpus::copy_of(game)?, TempDir::new()?);
    let (game, cache) = (copy.path(), caches.path());
    let peer = |name: &str| Program::new("bench", &[&"contender", &name, &game]);
    let contest = Contest { floor: peer("floor")?, runs };
    let empty_cache: Step = &|| empty(cache);
    let forget: Step = &|| [game, cache].into_iter().try_for_each(corpus::drop_from_page_cache);
    let repaint: Step = &|| corpus::repaint_an_image_of_a_mod(game);
    // A virtual machine may hand idle memory back to its host, and then pays to touch it again.
    let rest: Step = &|| {
        std::thread::sleep(std::time::Duration::from_secs(4));
        Ok(())
    };

    table("Loading", &LOADING);
    let mut cache_sizes = Vec::new();
    let contenders: [(_, _, &[&dyn AsRef<OsStr>]); 2] =
        [("`pack`", pack(game)?, &[&"--compress", &"bc7"]), ("plugin", headless(game)?, &[&"--compress"])];
    for (who, plain, bc7) in contenders {
        let row = |what: &str, program: &Program, steps| contest.row(&format!("{who}: {what}"), program, steps);
        let cached = plain.with(&[&"--cache", &cache]);
        row("no cache", &plain, [NOTHING; 2])?;
        row("no cache, after 4 idle seconds", &plain, [NOTHING, rest])?;
        row("first load, writing the cache", &cached, [NOTHING, empty_cache])?;
        cache_sizes.push(corpus::bytes_in(cache));
        row("nothing changed", &cached, [NOTHING; 2])?;
        row("nothing changed, files not in memory", &cached, [forget; 2])?;
        row("one mod's image changed, writing the cache", &cached, [repaint, NOTHING])?;
        row("BC7, first load, writing the cache", &cached.with(bc7), [NOTHING, empty_cache])?;
        cache_sizes.push(corpus::bytes_in(cache));
        row("BC7, nothing changed", &cached.with(bc7), [NOTHING; 2])?;
    }
    contest.row("stock Bevy, loose images", &peer("loose")?, [NOTHING; 2])?;
    contest.row("stock Bevy, `TextureAtlasBuilder`", &peer("builder")?, [NOTHING; 2])?;
    let [plain, bc7] = [0, 1].map(|which| cache_sizes[which] as f64 / MIB);
    std::fs::write(game.join("assets/atlas.ron"), "(groups: [(mip_levels: 3)])")?;
    contest.row("`pack`: 3 mip levels, no cache", &pack(game)?, [NOTHING; 2])?;
    println!("\nThe cache takes {plain:.0} MiB, or {bc7:.0} MiB with BC7.");
    Ok(())
}

/// The plugin with its default settings, on each game that lies beside this one.
pub fn on_other_art(game: &Path, runs: usize) -> Result {
    let cache = TempDir::new()?;
    let cache = cache.path();
    let empty_cache: Step = &|| empty(cache);
    let mut games = std::fs::read_dir(game.join(".."))?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    games.sort();
    table("Starting", &LOADING);
    for game in games.iter().filter(|game| game.join("assets").is_dir()) {
        let contest = Contest { floor: Program::new("bench", &[&"contender", &"floor", game])?, runs };
        let (name, plugin) =
            (game.file_name().unwrap_or_default().display(), headless(game)?.with(&[&"--cache", &cache]));
        contest.row(&format!("{name}: first start"), &plugin, [NOTHING, empty_cache])?;
        contest.row(&format!("{name}: nothing changed"), &plugin, [NOTHING; 2])?;
    }
    Ok(())
}

/// Prints a row for the second program against the first.
fn compare(name: &str, programs: [Program; 2], runs: usize) -> Result {
    let [first, second] = pairs(programs.each_ref(), runs, [NOTHING; 2])?;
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
