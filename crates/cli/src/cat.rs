//! `modatlas cat`

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use modatlas::internal::{ServedImages, Wanted};
use modatlas::{Stack, printable};

use crate::error::Error;
use crate::game::GameArgument;
use crate::{files, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// The file, such as rules/units.ron
    path: String,
    #[command(flatten)]
    game: GameArgument,
}

pub fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let stack = Stack::open(&arguments.game.game()?)?;
    let file = stack.file(&arguments.path).ok_or_else(|| files::unknown(&arguments.path, &stack))?;
    let finished = || ServedImages::new(&stack).make(&Wanted::Path(arguments.path.clone())).bytes;
    let read = match stack.serves_image(&arguments.path) {
        true => finished().map_or_else(|| stack.every_file(&arguments.path).next().unwrap_or(file).read(), Ok),
        false => file.read(),
    };
    let bytes = read.map_err(|problem| Error::Usage(problem.to_string()))?;
    if io::stdout().is_terminal() {
        let text = String::from_utf8_lossy(&bytes).replace('\t', "    ");
        terminal::print(|out| text.lines().try_for_each(|line| writeln!(out, "{}", printable(line))))?;
    } else {
        terminal::print_bytes(&bytes)?;
    }
    let problems = files::history(&arguments.path, &stack).map(|history| history.problems).unwrap_or_default();
    problems.iter().filter(|problem| problem.is_error()).for_each(|problem| terminal::remark(problem));
    Ok(ExitCode::SUCCESS)
}
