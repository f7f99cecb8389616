//! Which problems a check is about.

use modatlas::internal::{nearest, normalize};
use modatlas::{BASE, ModState, Problem, Severity, Stack};

use crate::error::Error;

#[derive(clap::Args)]
pub struct Filter {
    /// Show, and fail on, only the problems of this mod or of `base`. Every mod is still loaded
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
    /// Show only what is at least this severe. The exit code stays the same
    #[arg(long, value_name = "LEVEL", default_value = "note")]
    severity: Level,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    Error,
    Warning,
    Note,
}

impl Filter {
    /// Takes out and returns the problems that belong to none of the chosen mods.
    pub fn take_others(&self, problems: &mut Vec<Problem>, stack: &Stack) -> Result<Vec<Problem>, Error> {
        let chosen = self.only.iter().map(|typed| checked_id(typed, stack)).collect::<Result<Vec<_>, _>>()?;
        let is_chosen = |problem: &Problem| problem.mod_id.as_deref().is_some_and(|id| chosen.contains(&id));
        Ok(problems.extract_if(.., |problem| !chosen.is_empty() && !is_chosen(problem)).collect())
    }

    pub fn shows(&self, problem: &Problem) -> bool {
        let mildest = match self.severity {
            Level::Error => Severity::Error,
            Level::Warning => Severity::Warning,
            Level::Note => Severity::Note,
        };
        problem.severity <= mildest
    }
}

/// A mod that the build didn't look into is an error, since it would seem to have no problems.
fn checked_id<'a>(typed: &str, stack: &'a Stack) -> Result<&'a str, Error> {
    let id = normalize(typed);
    if id == BASE {
        return Ok(BASE);
    }
    // The copy that is used comes first.
    match stack.mods().iter().find(|info| info.id == id) {
        Some(info) if info.state == ModState::Disabled => {
            let path = info.source.path().map_or("PATH".into(), |path| path.to_string_lossy());
            Err(Error::Usage(format!("`{id}` is disabled, and so is not checked: add `--mod {path}`")))
        }
        Some(info) => Ok(&info.id),
        None => {
            let hint = likely_meant(&id, stack)
                .map_or("`modatlas mods` lists them".to_owned(), |meant| format!("did you mean `{meant}`?"));
            Err(Error::Usage(format!("no installed mod has the id `{typed}`: {hint}")))
        }
    }
}

/// People also know a mod by its display name and by its path.
fn likely_meant<'a>(typed: &str, stack: &'a Stack) -> Option<&'a str> {
    let mut spellings = vec![(BASE.to_owned(), BASE)];
    for info in stack.mods() {
        let file_name = info.source.path().and_then(|path| path.file_name()).unwrap_or_default().to_string_lossy();
        spellings.extend([&*info.id, &info.name, &file_name].map(|text| (normalize(text).into_owned(), &*info.id)));
    }
    let found = nearest(typed.trim_end_matches('/'), spellings.iter().map(|(spelling, _)| &**spelling))?;
    spellings.iter().find(|(spelling, _)| spelling == found).map(|&(_, id)| id)
}
