//! `modatlas list`

mod operands;

use std::io::{self, Write};
use std::process::ExitCode;

use modatlas::internal::{Globs, nearest, normalize};
use modatlas::{BASE, Stack, printable};
use serde::Serialize;

use self::operands::Operands;
use crate::error::Error;
use crate::game::VariableArguments;
use crate::names::{self, Kind, Named};
use crate::terminal::{self, BOLD, DIM, column_width};
use crate::{game, words};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    operands: Operands,
    #[command(flatten)]
    variables: VariableArguments,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing<'a> {
    names: Vec<Entry<'a>>,
    /// Globs of the names that the game's code makes.
    from_code: Vec<&'a str>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    kind: Kind,
    #[serde(rename = "mod")]
    mod_id: &'a str,
    providers: &'a [&'a str],
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a str>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let (glob, root) = arguments.operands.into_glob_and_game();
    let globs = Globs::new([&glob]).map_err(|problem| Error::Usage(problem.message))?;
    let built = game::build_and_explain_every_name(&arguments.variables.game_at(&root)?, &game::options())?;
    let (names, stack) = (names::all(&built), built.catalog.stack());

    let overlaps = |made: &&str| {
        globs.matches(&normalize(made)) || Globs::new([made]).is_ok_and(|made| made.matches(&normalize(&glob)))
    };
    let is_listed =
        |named: &&Named| globs.matches(named.name) || named.path.is_some_and(|path| globs.matches(&normalize(path)));
    let listing = Listing {
        names: names.iter().filter(is_listed).map(Entry::new).collect(),
        from_code: stack.settings().from_code.iter().map(String::as_str).filter(overlaps).collect(),
    };
    if listing.names.is_empty() && listing.from_code.is_empty() && !names.is_empty() {
        return Err(Error::NoMatch { hint: hint_for(&glob, &names, stack), glob });
    }
    if arguments.json {
        terminal::print_json(&listing)?;
    } else {
        terminal::print(|out| listing.write(out))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn hint_for(glob: &str, names: &[Named], stack: &Stack) -> String {
    let typed = normalize(glob);
    let stem = typed.trim_matches(['*', '/']);
    let finds_any = |glob: &String| Globs::new([glob]).is_ok_and(|it| names.iter().any(|named| it.matches(named.name)));
    let wider = [format!("{stem}/**"), format!("**{stem}**")].into_iter().find(finds_any);
    let meant = wider.as_deref().or_else(|| nearest(&typed, names.iter().map(|named| named.name)));
    let hint = meant.map_or("`*` stops at a `/`, and `**` doesn't".to_owned(), |it| format!("did you mean `{it}`?"));
    hint + words::unless_all_mods_load(stack)
}

impl<'a> Entry<'a> {
    fn new(named: &'a Named) -> Self {
        Self {
            name: named.name,
            kind: named.kind,
            mod_id: named.mod_id(),
            providers: &named.contenders,
            path: named.path,
        }
    }
}

impl Listing<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let width = column_width("name", self.names.iter().map(|entry| entry.name).chain(self.from_code.clone()));
        writeln!(out, "{BOLD}{:width$}  {:6}  provided by{BOLD:#}", "name", "kind")?;
        for entry in &self.names {
            let kind = match entry.kind {
                Kind::Sprite => "sprite",
                Kind::Clip => "clip",
                Kind::Source => "source",
                Kind::Broken => "broken",
            };
            let mut providers = entry.providers.join(", ");
            if entry.providers.is_empty() {
                providers += entry.mod_id;
            } else if !entry.providers.contains(&entry.mod_id) {
                providers += &format!(" (a source is from {})", entry.mod_id);
            }
            write!(out, "{:width$}  {DIM}{kind:6}{DIM:#}  {}", printable(entry.name), printable(&providers))?;
            if let Some(path) = entry.path {
                write!(out, "  {DIM}loaded as {}{DIM:#}", printable(path))?;
            }
            writeln!(out)?;
        }
        for glob in &self.from_code {
            writeln!(out, "{:width$}  {DIM}{:6}{DIM:#}  {BASE}", printable(glob), "code")?;
        }
        Ok(())
    }
}
