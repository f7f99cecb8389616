//! `modatlas why`

use std::collections::HashSet;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use modatlas::internal::{Explanation, Globs, Step, StepKind, normalize};
use modatlas::{Game, Problem, ProblemCode, Reservations, Stack, printable};
use serde::Serialize;

use crate::error::Error;
use crate::game::{self, Built, GameArgument};
use crate::terminal::BOLD;
use crate::{diagnostic, files, terminal, words};

#[derive(clap::Args)]
pub struct Arguments {
    /// The sprite, such as units/knight, or a file, such as rules/units.ron
    name: String,
    #[command(flatten)]
    game: GameArgument,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Answer<'a> {
    name: &'a str,
    /// `None`, as the size is, if nothing gives it pixels.
    #[serde(rename = "mod")]
    mod_id: Option<&'a str>,
    size: Option<[f32; 2]>,
    frame_count: usize,
    facings: u32,
    clips: &'a [Arc<str>],
    from_code: bool,
    excluded: bool,
    /// By which the game may load its image.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a str>,
    /// The sprite itself, and then all that it is made from.
    chain: Vec<&'a Explanation>,
    problems: Vec<Problem>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let (game, mut name) = (arguments.game.game()?, normalize(&arguments.name).into_owned());
    let build = |name: &str| game::build_and_explain(&game, Reservations::new().select_none().include(name));
    let mut built = build(&name)?;
    let of_path = || built.catalog.name_at(&name).filter(|_| built.explanations.is_empty()).map(|it| it.to_string());
    if let Some(new) = built.catalog.new_name_of(&name).or_else(of_path) {
        (built, name) = (build(&new)?, new);
    }
    let answer = Answer::new(&name, &built);
    if answer.chain.is_empty() && answer.problems.is_empty() && !answer.from_code {
        return explain_file(&arguments, &game, built.catalog.stack()).unwrap_or_else(|| Err(unknown(&name, &built)));
    }
    if arguments.json {
        terminal::print_json(&answer)?;
    } else {
        terminal::print(|out| {
            answer.write(out)?;
            if !answer.problems.is_empty() {
                writeln!(out)?;
            }
            diagnostic::write(out, &answer.problems, &game, built.catalog.stack())
        })?;
    }
    Ok(ExitCode::SUCCESS)
}

/// `None` if the name doesn't look like a file's.
fn explain_file(arguments: &Arguments, game: &Game, stack: &Stack) -> Option<Result<ExitCode, Error>> {
    let Some(history) = files::history(&arguments.name, stack) else {
        let is_data = [".ron", ".json"].iter().any(|extension| arguments.name.ends_with(extension));
        return (is_data && stack.file(&arguments.name).is_none()).then(|| Err(files::unknown(&arguments.name, stack)));
    };
    let printed = match arguments.json {
        true => terminal::print_json(&history),
        false => terminal::print(|out| {
            files::write_history(out, &history)?;
            if !history.problems.is_empty() {
                writeln!(out)?;
            }
            diagnostic::write(out, &history.problems, game, stack)
        }),
    };
    Some(printed.map(|()| ExitCode::SUCCESS))
}

fn unknown(name: &str, built: &Built) -> Error {
    let refusal = built.atlas.problems.iter().find(|problem| is_about_our_request(problem));
    let cause = refusal.map_or("no loaded layer has it", |problem| &problem.hint);
    let hint = format!("{cause}{}", words::unless_all_mods_load(built.catalog.stack()));
    Error::UnknownSprite { name: name.to_owned(), hint }
}

/// Any other unknown source is in a file.
fn is_about_our_request(problem: &Problem) -> bool {
    problem.code == ProblemCode::UnknownSource && problem.file.is_none()
}

impl<'a> Answer<'a> {
    fn new(name: &'a str, Built { catalog, atlas, explanations }: &'a Built) -> Self {
        let sprite = atlas.get(name).filter(|sprite| sprite.frames != atlas.placeholder.frames);
        let is_in = |globs: &[String]| Globs::new(globs).is_ok_and(|globs| globs.matches(name));
        // Its clips were built too, and come after it.
        let chain: Vec<_> = explanations.iter().rev().skip_while(|explanation| explanation.name != name).collect();
        let names: HashSet<_> = chain.iter().map(|explanation| &*explanation.name).chain([name]).collect();
        let is_related = |problem: &&Problem| {
            problem.sprites().any(|sprite| names.contains(sprite)) && !is_about_our_request(problem)
        };
        Self {
            name,
            mod_id: sprite.map(|sprite| &*sprite.mod_id),
            size: sprite.map(|sprite| sprite.size),
            frame_count: sprite.map_or(0, |sprite| sprite.frames.len()),
            facings: sprite.map_or(0, |sprite| sprite.facings),
            clips: sprite.map_or(&[], |sprite| &sprite.clips),
            from_code: is_in(&catalog.stack().settings().from_code),
            excluded: is_in(&catalog.stack().settings().exclude),
            path: catalog.path_of(name),
            problems: atlas.problems.iter().filter(is_related).cloned().collect(),
            chain,
        }
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{BOLD}{}{BOLD:#} ", printable(self.name))?;
        match self.mod_id.zip(self.size) {
            Some((id, [width, height])) => {
                let frames =
                    if self.frame_count > 1 { format!(", {} frames", self.frame_count) } else { String::new() };
                let facings = if self.facings > 1 { format!(" in {} facings", self.facings) } else { String::new() };
                writeln!(out, "comes from {BOLD}{}{BOLD:#}: {width}×{height}{frames}{facings}", printable(id))?;
                if !self.clips.is_empty() {
                    writeln!(out, "Its clips: {}", printable(&self.clips.join(", ")))?;
                }
            }
            None if self.from_code => writeln!(out, "is made by the game's code")?,
            None if self.chain.is_empty() && !self.problems.iter().any(Problem::is_error) => {
                writeln!(out, "is not made")?
            }
            None => writeln!(out, "is broken: nothing gives it pixels")?,
        }
        if let Some(path) = self.path {
            writeln!(out, "The game loads it as {}, in that file's size and layout.", printable(path))?;
            let unfit = self.problems.iter().filter(|problem| problem.code == ProblemCode::ImageUnfit);
            for id in unfit.filter_map(|problem| problem.mod_id.as_deref()) {
                writeln!(out, "There, the art of {} doesn't fit, and the layers below it show.", printable(id))?;
            }
        }
        if self.excluded {
            writeln!(out, "The game's `exclude` keeps it off the pages.")?;
        }
        let steps = self.chain.iter().flat_map(|explanation| &explanation.steps);
        let id_width = steps.map(|step| printable(&step.mod_id).chars().count().min(32)).max().unwrap_or(0);
        for explanation in &self.chain {
            writeln!(out, "\n{BOLD}{}{BOLD:#}", printable(&explanation.name))?;
            explanation.steps.iter().try_for_each(|step| write_step(out, step, id_width))?;
        }
        Ok(())
    }
}

fn write_step(out: &mut dyn Write, step: &Step, id_width: usize) -> io::Result<()> {
    let kind = match step.kind {
        StepKind::Image => "image",
        StepKind::Template => "template",
        _ => "definition",
    };
    let (status, style) = words::status(step.status);
    let (id, file) = (printable(&step.mod_id), printable(step.file.as_deref().unwrap_or("the game's code")));
    let line = step.line.map(|line| format!(":{line}")).unwrap_or_default();
    writeln!(out, "  {style}{status:9}  {id:id_width$}  {kind:10}  {file}{line}{style:#}")?;
    let pages: Vec<_> = step.pages.iter().map(|page| format!("{} of {}", page.file, page.mod_id)).collect();
    let sources = step.sources.iter().map(|source| ("from", source));
    for (label, text) in
        pages.iter().map(|page| ("page", page)).chain(sources).chain(step.edits.iter().map(|edit| ("edit", edit)))
    {
        writeln!(out, "  {style}{:9}  {:id_width$}    {label} {}{style:#}", "", "", printable(text))?;
    }
    Ok(())
}
