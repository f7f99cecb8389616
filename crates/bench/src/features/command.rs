//! The features of the command, and whole starts of the plugin.

use std::ffi::OsStr;

use tempfile::TempDir;

use super::Row;
use super::modded::Modded;
use crate::Result;
use crate::measure::Program;

pub fn rows(modded: &Modded) -> Result<Vec<Row>> {
    let (game, scratch, sprite) = (modded.root(), TempDir::new()?, &modded.sharpened[0]);
    let [cache, pages, report, site] = ["cache", "pages", "report", "site"].map(|name| scratch.path().join(name));
    let start: &[&dyn AsRef<OsStr>] = &[&"--game", &game, &"--headless", &"--cache", &cache];
    let programs: [(_, _, &[&dyn AsRef<OsStr>]); _] = [
        ("the floor", "bench", &[&"contender", &"floor", &game]),
        ("`modatlas new`", "modatlas", &[&"new", &"fresh", &game, &"--in", &scratch.path()]),
        ("`modatlas check`", "modatlas", &[&"check", &game]),
        ("`modatlas list`", "modatlas", &[&"list", &"**", &game]),
        ("`modatlas why`", "modatlas", &[&"why", sprite, &game]),
        ("`modatlas cat` of a patched file", "modatlas", &[&"cat", &"rules/units.ron", &game]),
        ("`modatlas mods`", "modatlas", &[&"mods", &game]),
        ("`modatlas pack`", "modatlas", &[&"pack", &game]),
        ("`modatlas pack --out`", "modatlas", &[&"pack", &game, &"--out", &pages]),
        ("`modatlas pack --quality half`", "modatlas", &[&"pack", &game, &"--quality", &"half"]),
        ("`modatlas pack --compress bc7`", "modatlas", &[&"pack", &game, &"--compress", &"bc7"]),
        ("`modatlas report`", "modatlas", &[&"report", &game, &"--out", &report]),
        ("`modatlas bundle`", "modatlas", &[&"bundle", &game, &"--out", &site]),
        ("the plugin's first start", "demo", start),
        ("a later start", "demo", start),
    ];
    programs
        .into_iter()
        .map(|(name, program, words)| Ok((name, Program::new(program, words)?.run()?.milliseconds)))
        .collect()
}
