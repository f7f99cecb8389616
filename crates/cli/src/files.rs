//! The files that the game reads, and who has changed what in them.

use std::io::{self, Write};

use modatlas::internal::{FieldChange, FileHistory, FileStep, key_of, nearest};
use modatlas::{ProblemCode, Stack, printable};

use crate::error::Error;
use crate::terminal::BOLD;
use crate::words;

/// `None` for an image, a manifest, definitions or a patch.
pub fn history(path: &str, stack: &Stack) -> Option<FileHistory> {
    let wanted = key_of(path)?;
    let mut history = stack.file_histories(|key| key == wanted).pop()?;
    // There is no telling which files these were meant for.
    history.problems.extend(stack.patch_problems().into_iter().filter(|it| it.code == ProblemCode::PatchUnreadable));
    Some(history)
}

/// Those of which several layers have a copy, or that a patch names.
pub fn contested(stack: &Stack) -> Vec<FileHistory> {
    let mut histories = stack.file_histories(|key| stack.is_for_the_game(key));
    histories.retain(|history| history.steps.len() > 1);
    histories
}

pub fn unknown(path: &str, stack: &Stack) -> Error {
    let cause = match key_of(path).and_then(|key| nearest(&key, stack.list(""))) {
        Some(other) => format!("did you mean `{other}`?"),
        None => "no loaded layer has it".to_owned(),
    };
    Error::UnknownFile { path: path.to_owned(), hint: cause + words::unless_all_mods_load(stack) }
}

pub fn write_history(out: &mut dyn Write, FileHistory { path, mod_id, steps, .. }: &FileHistory) -> io::Result<()> {
    writeln!(
        out,
        "{BOLD}{}{BOLD:#} comes from {BOLD}{}{BOLD:#}\n",
        printable(path),
        printable(mod_id.as_deref().unwrap_or("no layer"))
    )?;
    let id_width = steps.iter().map(|step| printable(&step.mod_id).chars().count().min(32)).max().unwrap_or(0);
    for FileStep { mod_id, file, line, text, status, changes, change_count } in steps {
        let ((status, style), id, file) = (words::status(*status), printable(mod_id), printable(file));
        let rest = line.zip(text.as_deref()).map(|(line, text)| format!(":{line}  {}", printable(text)));
        writeln!(out, "  {style}{status:9}  {id:id_width$}  {file}{}{style:#}", rest.unwrap_or_default())?;
        let more = Some(change_count - changes.len()).filter(|&more| more > 0).map(|more| format!("and {more} more"));
        for change in changes.iter().map(describe).chain(more) {
            writeln!(out, "  {:9}  {:id_width$}    {}", "", "", printable(&change))?;
        }
    }
    Ok(())
}

fn describe(FieldChange { field, before, after }: &FieldChange) -> String {
    let field = if field.is_empty() { "all of it" } else { field };
    match (before, after) {
        (Some(before), Some(after)) => format!("{field}: {before} → {after}"),
        (Some(before), None) => format!("{field}: {before} is removed"),
        (None, after) => format!("{field}: {} is added", after.as_deref().unwrap_or_default()),
    }
}
