//! Many mods' patches over large rules, from the folders on disk to the texts that the game reads.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Instant;

use modatlas::{Catalog, Game, Stack};
use serde::Deserialize;

use crate::Result;
use crate::measure::{median, milliseconds, table};

const MODS: usize = 1500;
/// Half of them are RON and half JSON.
const FILES: usize = 20;
const UNITS: usize = 2600;

#[derive(Deserialize)]
#[expect(dead_code, reason = "it is only parsed")]
struct Unit {
    name: String,
    cost: u32,
    strength: f32,
    tags: Vec<String>,
    armor: BTreeMap<String, u32>,
    about: String,
}

fn path_of(file: usize) -> String {
    format!("rules/units_{file}.{}", ["ron", "json"][file % 2])
}

/// RON files are maps by name, and JSON files lists. Returns their bytes.
fn write_rules(root: &Path) -> Result<usize> {
    let about = "A soldier of the line, who holds the ford until the evening comes.";
    let ron = |unit| {
        format!(
            "    \"unit_{unit}\": Unit(name: \"unit_{unit}\", cost: {unit}, strength: 1.5, tags: [\"foot\", \"melee\"], \
             armor: {{\"blade\": 2, \"fire\": 1}}, about: \"{about}\"),\n"
        )
    };
    let json = |unit| {
        format!(
            "  {{\"name\": \"unit_{unit}\", \"cost\": {unit}, \"strength\": 1.5, \"tags\": [\"foot\", \"melee\"], \
             \"armor\": {{\"blade\": 2, \"fire\": 1}}, \"about\": \"{about}\"}}"
        )
    };
    let ron = format!("{{\n{}}}", String::from_iter((0..UNITS).map(ron)));
    let texts = [ron, format!("[\n{}\n]", Vec::from_iter((0..UNITS).map(json)).join(",\n"))];
    fs::create_dir_all(root.join("assets/rules"))?;
    (0..FILES).try_for_each(|file| fs::write(root.join("assets").join(path_of(file)), &texts[file % 2]))?;
    Ok(FILES / 2 * (texts[0].len() + texts[1].len()))
}

/// Each mod patches three files. In JSON a filter finds the unit.
fn write_mods(root: &Path, steps: usize) -> Result {
    let mut dice = fastrand::Rng::with_seed(1);
    for number in 0..MODS {
        let mut text = String::from("{\n");
        for _ in 0..3 {
            let file = dice.usize(..FILES);
            text += &format!("    \"{}\": [\n", path_of(file));
            for _ in 0..steps / MODS / 3 {
                let name = format!("unit_{}", dice.usize(..UNITS));
                let unit = if file.is_multiple_of(2) { name } else { format!("[?@.name == '{name}']") };
                text += &match dice.u8(..6) {
                    0 => format!("        Set(\"{unit}.cost\", {}),\n", dice.u8(..)),
                    1 => format!("        Add(\"{unit}.cost\", 2),\n"),
                    2 => format!("        Multiply(\"{unit}.strength\", 1.1),\n"),
                    3 => format!("        Append(\"{unit}.tags\", \"mod_{number}\"),\n"),
                    4 => format!("        Insert(\"{unit}.tags[0]\", \"first\"),\n"),
                    _ => format!("        Merge(\"{unit}\", (armor: {{\"cold\": {}}})),\n", dice.u8(..)),
                };
            }
            text += "    ],\n";
        }
        let folder = root.join(format!("mods/mod_{number}"));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("balance.patch.ron"), text + "}")?;
    }
    Ok(())
}

fn time(game: &Game, runs: usize) -> Result<f64> {
    if let Some(problem) = Catalog::open(game)?.problems().iter().find(|problem| problem.is_error()) {
        return Err(problem.to_string().into());
    }
    let run = |_| {
        let start = Instant::now();
        let stack = Stack::open(game)?;
        for file in 0..FILES {
            std::hint::black_box(stack.file(&path_of(file)).ok_or("a file is missing")?.read()?);
        }
        Ok(milliseconds(start.elapsed()))
    };
    Ok(median((0..runs).map(run).collect::<Result<Vec<_>>>()?))
}

pub fn run(runs: usize) -> Result {
    let folder = tempfile::tempdir()?;
    let megabytes = write_rules(folder.path())? as f64 / 1e6;
    let (plain, mut checked) = (Game::at(folder.path()), Game::at(folder.path()));
    checked.check_file::<BTreeMap<String, Unit>>("rules/*.ron").check_file::<Vec<Unit>>("rules/*.json");
    let title = format!("Patches of {MODS} mods over {megabytes:.1} MB of rules");
    table(&title, &["steps", "ms", "÷ the row above", "ms with the game's types"]);
    let mut before = None;
    for steps in [9_000, 90_000, 900_000] {
        write_mods(folder.path(), steps)?;
        let now = time(&plain, runs)?;
        let growth = before.replace(now).map(|before| format!("{:.1}", now / before)).unwrap_or_default();
        println!("| {steps} | {now:.0} | {growth} | {:.0} |", time(&checked, runs)?);
    }
    Ok(())
}
