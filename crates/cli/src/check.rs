//! `modatlas check`

mod filter;
mod group;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::process::ExitCode;

use modatlas::{Game, ModState, ProblemCode, Reservations, Severity, Stack};

use self::filter::Filter;
use crate::error::Error;
use crate::game::{self, Built, GameArgument};
use crate::{diagnostic, parts, terminal, words};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArgument,
    /// Also load this folder or zip, in place of any installed copy, even if it is disabled
    #[arg(long = "mod", value_name = "PATH")]
    mods: Vec<PathBuf>,
    #[command(flatten)]
    filter: Filter,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Show like notes one by one
    #[arg(long)]
    all: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let mut game = arguments.game.game()?;
    let added = add_mods(&mut game, &arguments.mods)?;
    let Built { catalog, atlas, .. } = game::build(&game, &game::options(), &Reservations::new())?;
    let mut summary = atlas.summary();
    drop(atlas);
    parts::add_problems(&mut summary.problems, &game, catalog.stack())?;
    // The installed copy gives way for this run only, so the advice to delete it would be wrong.
    summary.problems.retain(|problem| {
        problem.code != ProblemCode::ModSuperseded || problem.mod_id.as_ref().is_none_or(|id| !added.contains(id))
    });
    let of_others = arguments.filter.take_others(&mut summary.problems, catalog.stack())?;
    let mildest_failure = if arguments.deny_warnings { Severity::Warning } else { Severity::Error };
    let fails = summary.problems.iter().any(|problem| problem.severity <= mildest_failure);
    // What is too mild to show is still counted, so that no failure is without a reason.
    let verdict = format!("{summary}{}", if summary.problems.is_empty() { "; no problems" } else { "" });
    summary.problems.retain(|problem| arguments.filter.shows(problem));

    if arguments.json {
        terminal::print_json(&summary)?;
    } else {
        let diagnostics = match arguments.all {
            true => summary.problems.iter().map(Into::into).collect(),
            false => group::like_notes(&summary.problems),
        };
        terminal::print(|out| {
            diagnostic::write(out, diagnostics, &game, catalog.stack())?;
            if let Some(counts) = words::by_severity(&of_others) {
                writeln!(out, "Outside of `--only`, and not counted: {counts}")?;
            }
            writeln!(out, "{verdict}")
        })?;
    }
    Ok(ExitCode::from(u8::from(fails)))
}

/// Adds and enables the mods at `paths`, and returns their ids.
fn add_mods(game: &mut Game, paths: &[PathBuf]) -> Result<BTreeSet<String>, Error> {
    if paths.is_empty() {
        return Ok(BTreeSet::new());
    }
    for path in paths {
        path.metadata().map_err(|error| Error::Usage(format!("no mod at {}: {error}", path.display())))?;
        game.extra_mods.push(path.clone().into());
    }
    let stack = Stack::open(game)?;
    let added = stack.mods().iter().filter(|info| paths.iter().any(|path| info.source.path() == Some(path)));
    let added: BTreeSet<_> = added.map(|info| info.id.clone()).collect();
    let disabled: BTreeSet<_> = stack
        .mods()
        .iter()
        .filter(|info| info.state == ModState::Disabled && !added.contains(&info.id))
        .map(|info| &info.id)
        .collect();

    let places: HashMap<_, _> =
        stack.load_order().order().iter().enumerate().map(|(place, id)| (id, place)).rev().collect();
    let enabled = stack.mods().iter().map(|info| &info.id).filter(|id| !disabled.contains(id));
    let ranked: BTreeSet<_> = enabled.map(|id| (places.get(id).unwrap_or(&usize::MAX), id)).collect();
    game.chosen_mods = Some(ranked.into_iter().map(|(_, id)| id.clone()).collect());
    Ok(added)
}
