//! What came of a change.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use semver::Version;

use crate::common::problem::Problem;
use crate::common::text::printable;
use crate::stack::base::MissingBase;
use crate::stack::mods::{ModInfo, ModState};

/// What an [`Installer`](crate::Installer) has done.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModChange {
    /// The mod's id.
    pub id: String,
    /// Its name, for the player.
    pub name: String,
    /// The version that was in use, if any.
    pub before: Option<Version>,
    /// The copy that counts now, if any is left, with its state.
    pub after: Option<ModInfo>,
    /// Whether that is another copy than the one that was asked for: one of a higher version that no installer put there.
    pub is_overshadowed: bool,
    /// Whether a copy has only gone, and none has come.
    is_removal: bool,
}

/// Why an [`Installer`](crate::Installer) has changed nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InstallError {
    /// The zip is damaged, is no mod, is past a limit, or is for another version of the game. It is the problem's `file`.
    #[error(transparent)]
    Refused(Box<Problem>),
    /// No mod has this id.
    #[error("`{}` is not installed", printable(.0))]
    NotInstalled(String),
    /// The installer didn't put this mod there. [`ModInfo::origin`] says what is known of who did.
    #[error("{0:?} was not installed through the game, and so is left as it is")]
    PlacedByHand(PathBuf),
    /// The mod with this id has replaced nothing.
    #[error("there is no earlier copy of `{}`", printable(.0))]
    NoEarlierCopy(String),
    /// The game has no mods folder.
    #[error("the game has no place to install mods into")]
    NoHome,
    /// Mods are checked against the base.
    #[error(transparent)]
    MissingBase(#[from] MissingBase),
    /// The system refused, as it does when the disk is full.
    #[error("can't use {path:?}: {source}")]
    #[non_exhaustive]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The mod with this id is in the game's APK or bundle.
    #[error("`{}` comes with the game, and can only be switched off", printable(.0))]
    ComesWithGame(String),
}

/// A change that has been found possible.
pub(super) struct Planned {
    pub id: String,
    /// The copy that counted.
    pub before: Option<ModInfo>,
    pub action: Action,
}

pub(super) enum Action {
    /// With where the zip is to lie.
    Install(PathBuf),
    /// The zips are in an order in which they can be deleted, the one in use last.
    Remove(Vec<PathBuf>),
    /// With the installed zip that takes over, if it is one.
    RollBack(Option<PathBuf>),
}

impl Planned {
    /// `after` is the copy that counts once it is made.
    pub fn made(self, after: Option<ModInfo>) -> ModChange {
        let Self { id, before, action } = self;
        let is_removal = matches!(action, Action::Remove(_));
        let wanted = match action {
            Action::Install(zip) => Some(zip),
            Action::RollBack(restored) => restored,
            Action::Remove(_) => None,
        };
        // A namesake that came with it may have made its id longer.
        let id = after.as_ref().map_or(id, |info| info.id.clone());
        let used = after.as_ref().and_then(|info| info.source.path());
        ModChange {
            is_overshadowed: wanted.is_some() && used != wanted.as_deref(),
            is_removal,
            name: after.as_ref().or(before.as_ref()).map_or(&id, |info| &info.name).clone(),
            before: before.map(|info| info.version),
            after,
            id,
        }
    }
}

pub(super) fn at(path: &Path) -> impl FnOnce(io::Error) -> InstallError {
    move |source| InstallError::Io { path: path.to_owned(), source }
}

impl fmt::Display for ModChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = printable(&self.name);
        match (&self.before, self.after.as_ref().map(|info| &info.version)) {
            (_, None) => write!(f, "{name} is removed"),
            (_, Some(used)) if self.is_overshadowed => {
                write!(f, "{name} is installed, but another copy, {used}, is used")
            }
            (Some(before), Some(after)) if before != after => write!(f, "{name} is now {after}, in place of {before}"),
            (Some(_), Some(after)) if self.is_removal => write!(f, "a copy of {name} is removed, and {after} is used"),
            (Some(_), Some(after)) => write!(f, "{name} {after} has replaced another copy of that version"),
            (None, Some(after)) => write!(f, "{name} {after} is installed"),
        }?;
        match self.after.as_ref().map(|info| &info.state) {
            Some(ModState::LeftOut(problem)) => write!(f, ", but is left out: {}", problem.message),
            _ => Ok(()),
        }
    }
}
