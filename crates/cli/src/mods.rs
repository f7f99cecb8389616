//! `modatlas mods`

use std::io::{self, Write};
use std::process::ExitCode;

use indicatif::HumanBytes;
use modatlas::{BASE, printable};

use crate::error::Error;
use crate::game::{self, GameArgument};
use crate::names;
use crate::roster::{Part, Roster, Share};
use crate::terminal::{self, BOLD, DIM, column_width};
use crate::textures::TextureArguments;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArgument,
    #[command(flatten)]
    textures: TextureArguments,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let built = game::build_and_explain_every_name(&arguments.game.game()?, &arguments.textures.options())?;
    let roster = Roster::new(&built, &names::all(&built));
    if arguments.json {
        terminal::print_json(&roster)?;
    } else {
        terminal::print(|out| write_table(out, &roster))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn write_table(out: &mut dyn Write, roster: &Roster) -> io::Result<()> {
    let id_width = column_width("base", roster.mods.iter().map(|entry| entry.id));
    let version_width = column_width("version", roster.mods.iter().map(|entry| &*entry.version));
    let start = |id: &str, version: &str, state: &str| {
        format!("{:id_width$}  {version:version_width$}  {state:10}", printable(id))
    };
    let figures = |share: &Share| {
        let memory = HumanBytes(share.texture_bytes).to_string();
        let reduced = share.reduced.as_ref().map(|reduced| format!("  {reduced}")).unwrap_or_default();
        format!("{:7}  {:9}  {memory:>11}{reduced}", share.sprite_count, share.overrides.len())
    };
    writeln!(out, "{BOLD}{}  sprites  overrides  {:>11}{BOLD:#}", start("mod", "version", "state"), "memory")?;
    writeln!(out, "{}  {}", start(BASE, "", "loaded"), figures(&roster.base))?;
    write_parts(out, &roster.base_parts)?;
    for entry in &roster.mods {
        let start = start(entry.id, &entry.version, entry.state);
        match &entry.reason {
            None => writeln!(out, "{start}  {}", figures(&entry.share))?,
            Some(reason) => {
                let hint = entry.problem.map(|problem| format!(" ({})", problem.hint)).unwrap_or_default();
                writeln!(out, "{start}  {DIM}{}{hint}{DIM:#}", printable(reason))?;
            }
        }
        write_parts(out, &entry.parts)?;
    }
    for (name, variable) in &roster.variables {
        let line = format!("{name} is {} (of {})", variable.value, variable.values.join(", "));
        writeln!(out, "{}", printable(&line))?;
    }
    Ok(())
}

fn write_parts(out: &mut dyn Write, parts: &[Part]) -> io::Result<()> {
    for part in parts {
        let mut words = vec![format!("part {}", part.folder)];
        words.extend(part.option.map(|label| format!("the option \"{label}\"")));
        words.extend(part.choice.map(|label| format!("the choice \"{label}\"")));
        if !part.with.is_empty() {
            words.push(format!("with {}", part.with.join(" and ")));
        }
        words.extend(part.when.iter().map(|(name, values)| format!("when {name} is {}", values.join(" or "))));
        let line = format!("{}: {}", words.join(", "), if part.loaded { "loaded" } else { "not loaded" });
        writeln!(out, "  {DIM}{}{DIM:#}", printable(&line))?;
    }
    Ok(())
}
