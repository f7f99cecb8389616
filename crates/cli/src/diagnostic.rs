//! Problems in the style of rustc.

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use modatlas::{BASE, Game, ModInfo, ModState, Problem, Severity, Source, Stack, printable};

/// A longer line is a program's, and quoting it for each of its problems would take quadratic time.
const LONGEST_QUOTE: usize = 1000;

/// Writes each problem, and a blank line after it.
pub fn write(out: &mut dyn Write, problems: &[Problem], game: &Game, stack: &Stack) -> io::Result<()> {
    let renderer = Renderer::styled();
    for in_one_file in problems.chunk_by(|a, b| (&a.mod_id, &a.file) == (&b.mod_id, &b.file)) {
        let shared = Culprit::find(&in_one_file[0], game, stack, in_one_file.iter().any(|it| it.line.is_some()));
        let lines: Vec<_> = shared.text.lines().collect();
        for problem in in_one_file {
            let aside = copy_set_aside(problem, stack).and_then(|info| Culprit::in_copy(problem, info));
            let number = problem.line.and_then(|line| (line as usize).checked_sub(1));
            let (path, line) = match &aside {
                Some(culprit) => (&culprit.path, number.and_then(|number| culprit.text.lines().nth(number))),
                None => (&shared.path, number.and_then(|number| lines.get(number).copied())),
            };
            writeln!(out, "{}\n", renderer.render(&[describe(problem, path.as_deref(), line)]))?;
        }
    }
    Ok(())
}

fn describe<'a>(problem: &'a Problem, path: Option<&Path>, line: Option<&str>) -> Group<'a> {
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
    let sprite = problem.sprite.as_ref().map(|name| format!("for the sprite `{name}`"));
    let context = owner.into_iter().chain(sprite).collect::<Vec<_>>().join(", ");
    group
        .elements((!context.is_empty()).then(|| Level::NOTE.message(printable(&context))))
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

/// The broken copy that `problem` is about, if the stack reads another copy under that id.
fn copy_set_aside<'a>(problem: &Problem, stack: &'a Stack) -> Option<&'a ModInfo> {
    let mut copies = stack.mods().iter().filter(|info| problem.mod_id.as_ref() == Some(&info.id)).skip(1);
    copies.find(|info| matches!(&info.state, ModState::LeftOut(cause) if **cause == *problem))
}

/// The file that a problem is in.
#[derive(Default)]
struct Culprit {
    /// From the current folder, so that an editor can open it.
    path: Option<PathBuf>,
    /// Empty if it wasn't needed or can't be read.
    text: String,
}

impl Culprit {
    fn find(problem: &Problem, game: &Game, stack: &Stack, with_text: bool) -> Self {
        let Some(file) = &problem.file else { return Self::default() };
        let found = match (&problem.mod_id, &game.load_order_path) {
            (Some(id), _) => Self::in_layer(stack, id, file, with_text),
            (None, Some(path)) if path.ends_with(file) => Some(Self {
                path: Some(path.strip_prefix(".").unwrap_or(path).to_owned()),
                text: fs::read_to_string(path).unwrap_or_default().trim_start_matches('\u{feff}').to_owned(),
            }),
            (None, _) => None,
        };
        found.unwrap_or_else(|| Self { path: Some(file.into()), text: String::new() })
    }

    fn in_copy(problem: &Problem, copy: &ModInfo) -> Option<Self> {
        let empty_base = Source::files(BASE, [("", []); 0]);
        let alone = Stack::open(&Game::new(empty_base).with_mod(copy.source.clone())).ok()?;
        Self::in_layer(&alone, &copy.id, problem.file.as_ref()?, problem.line.is_some())
    }

    fn in_layer(stack: &Stack, id: &str, file: &str, with_text: bool) -> Option<Self> {
        let found = stack.file_in(id, file)?;
        let mut path = found.disk_path()?;
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
            path.push(file);
        }
        let here = env::current_dir().and_then(fs::canonicalize).unwrap_or_default();
        let text = if with_text { found.read_text().unwrap_or_default() } else { String::new() };
        Some(Self { path: Some(path.strip_prefix(here).unwrap_or(&path).to_owned()), text })
    }
}
