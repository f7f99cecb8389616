//! Problems in the style of rustc.

use std::env;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use modatlas::internal::unlisted_count;
use modatlas::{BASE, Game, Problem, Severity, Stack, printable};

use crate::culprit::Culprits;

/// A longer line is a program's, and quoting it for each of its problems would take quadratic time.
const LONGEST_QUOTE: usize = 1000;

/// A problem to show.
pub struct Diagnostic<'a> {
    pub problem: &'a Problem,
    /// Words about the others that it stands for.
    pub others: Option<String>,
}

impl<'a> From<&'a Problem> for Diagnostic<'a> {
    fn from(problem: &'a Problem) -> Self {
        Self { problem, others: None }
    }
}

/// How many problems there are, with those that a build only counted.
pub fn true_count<'a>(problems: impl IntoIterator<Item = &'a Problem>) -> usize {
    problems.into_iter().map(|problem| unlisted_count(problem).unwrap_or(1)).sum()
}

/// Writes each, and a blank line after it.
pub fn write<'a>(
    out: &mut dyn Write,
    diagnostics: impl IntoIterator<Item = impl Into<Diagnostic<'a>>>,
    game: &Game,
    stack: &Stack,
) -> io::Result<()> {
    let renderer = Renderer::styled();
    // From the current folder, so that an editor can open them.
    let mut culprits = Culprits::new(game, stack, &env::current_dir().unwrap_or_default());
    for diagnostic in diagnostics.into_iter().map(Into::into) {
        let (path, line) = culprits.path_and_line(diagnostic.problem);
        writeln!(out, "{}\n", renderer.render(&[describe(diagnostic, path, line)]))?;
    }
    Ok(())
}

fn describe<'a>(Diagnostic { problem, others }: Diagnostic<'a>, path: Option<&Path>, line: Option<&str>) -> Group<'a> {
    let level = match problem.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(&problem.message).id(problem.code.as_str()));
    if let Some(path) = path.map(|path| printable(&path.to_string_lossy())) {
        group = match (problem.line, line.filter(|line| line.len() <= LONGEST_QUOTE)) {
            (Some(number), Some(line)) => {
                let (quoted, span) = quote(line, problem.column);
                let snippet = Snippet::source(quoted).path(path).line_start(number as usize);
                group.element(snippet.annotation(AnnotationKind::Primary.span(span)))
            }
            (Some(number), None) => group.element(Origin::path(path).line(number as usize)),
            (None, _) => group.element(Origin::path(path)),
        };
    }
    let owner = problem.mod_id.as_deref().map(|id| match id {
        BASE => "in the base game".to_owned(),
        _ => format!("in the mod `{id}`"),
    });
    let sprite = problem.sprite.as_ref().map(|name| match problem.other_sprites.len() {
        0 => format!("for the sprite `{name}`"),
        more => format!("for the sprite `{name}` and {more} more"),
    });
    let context = owner.into_iter().chain(sprite).collect::<Vec<_>>().join(", ");
    group
        .elements((!context.is_empty()).then(|| Level::NOTE.message(printable(&context))))
        .elements(others.map(|others| Level::NOTE.message(printable(&others))))
        .element(Level::HELP.message(&problem.hint))
}

/// The line made safe, and the part to underline: the word at `column`, or else all of it.
fn quote(line: &str, column: Option<u32>) -> (String, Range<usize>) {
    // The renderer expands tabs itself.
    let safe = |text: &str| text.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    let skipped = line.chars().take(column.map_or(0, |column| column.saturating_sub(1) as usize));
    let rest = line[skipped.map(char::len_utf8).sum()..].trim_start();
    let length = match column {
        Some(_) => {
            let word = rest.find(|c: char| c.is_whitespace() || ",:()[]{}".contains(c)).unwrap_or(rest.len());
            word.max(rest.chars().next().map_or(0, char::len_utf8))
        }
        None => rest.trim_end().len(),
    };
    let start = safe(&line[..line.len() - rest.len()]).len();
    (safe(line), start..start + safe(&rest[..length]).len())
}
