//! Why a subcommand could not do what was asked.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use modatlas::BuildError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}; GAME is the folder that holds `assets` and `mods`")]
    NoGame(#[from] modatlas::MissingBase),
    #[error(transparent)]
    Build(#[from] BuildError),
    #[error("{0}")]
    Usage(String),
    #[error("there is no sprite `{name}`: {hint}")]
    UnknownSprite { name: String, hint: String },
    #[error("there is no file `{path}`: {hint}")]
    UnknownFile { path: String, hint: String },
    #[error("no name matches `{glob}`: {hint}")]
    NoMatch { glob: String, hint: String },
    #[error("can't write {}: {source}", .path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("can't write to standard output: {0}")]
    Stdout(io::Error),
}

impl Error {
    /// For `map_err`.
    pub fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        |source| Self::Write { path: path.to_owned(), source }
    }

    /// 1 is an answer of "no"; 2 is no answer.
    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(
            if matches!(self, Self::UnknownSprite { .. } | Self::UnknownFile { .. } | Self::NoMatch { .. }) {
                1
            } else {
                2
            },
        )
    }
}
