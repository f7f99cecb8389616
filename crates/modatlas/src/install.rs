//! Installing, updating and removing mods.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use semver::Version;

use crate::common::name::normalize;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::printable;
use crate::platform::disk;
use crate::stack::Stack;
use crate::stack::base::MissingBase;
use crate::stack::files::source::Source;
use crate::stack::game::Game;
use crate::stack::installed::Installed;
use crate::stack::mods::arrange::check_game_version;
use crate::stack::mods::store::{self, Entry, Lock, Store, Zip};
use crate::stack::mods::{ModInfo, ModState};

/// Puts zips into a game's [`home`](Game::home), and takes them out again. Each call blocks.
///
/// Whenever it is interrupted, the old mod or the new is there, whole. A [`Stack`] that is open keeps reading the
/// copies that it has listed.
///
/// ```no_run
/// # fn main() -> Result<(), modatlas::InstallError> {
/// let installer = modatlas::Installer::new(&modatlas::Game::at("."));
/// println!("{}", installer.install("downloads/winter-1.1.zip")?);
/// installer.roll_back("winter")?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Installer(Game);

/// What an [`Installer`] has done.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModChange {
    /// The mod's id.
    pub id: String,
    /// The version that was in use, if any.
    pub before: Option<Version>,
    /// The copy that counts now, if any is left, with its state.
    pub after: Option<ModInfo>,
    /// Whether that is another copy than the one that was asked for: one of a higher version that was placed by hand.
    pub is_overshadowed: bool,
}

/// Why an [`Installer`] has changed nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InstallError {
    /// The zip is damaged, is no mod, is past a limit, or is for another version of the game.
    #[error(transparent)]
    Refused(Box<Problem>),
    /// No mod has this id.
    #[error("`{}` is not installed", printable(.0))]
    NotInstalled(String),
    /// The installer didn't put this mod there.
    #[error("{0:?} was placed by hand, and so is left as it is")]
    PlacedByHand(PathBuf),
    /// The mod with this id has replaced nothing.
    #[error("there is no earlier copy of `{}`", printable(.0))]
    NoEarlierCopy(String),
    /// The game has no mods folder.
    #[error("the game has no mods folder to install into")]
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
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> InstallError {
    move |source| InstallError::Io { path: path.to_owned(), source }
}

/// One change, while no other can be made.
struct Transaction {
    store: Store,
    lock: Lock,
    /// Of the list that it will write.
    number: u64,
    entries: Vec<Entry>,
}

impl Installer {
    /// For the mods of `game`.
    pub fn new(game: &Game) -> Self {
        let mut game = game.clone();
        game.choose(None);
        Self(game)
    }

    /// Installs a copy of a zip, from a path or from [bytes](Source::zip), once all of it has been checked. An installed
    /// copy of the same mod is replaced, and kept for [`roll_back`](Self::roll_back).
    pub fn install(&self, zip: impl Into<Source>) -> Result<ModChange, InstallError> {
        let (source, mut change) = (zip.into(), self.begin()?);
        let zip = Zip { folder: change.number, name: safe_name(&source.file_name()) };
        let path = change.store.path(&zip);
        let checked = copy(&source, &path, self.0.limits.zip_bytes).and_then(|()| self.check(&path));
        let (id, others) = checked.inspect_err(|_| _ = change.store.tidy(&change.lock))?;
        let replaced = change.take(&others).into_iter().next();
        let before = self.counting_copy(&id)?;
        change.entries.push(Entry { current: zip, previous: replaced.map(|entry| entry.current) });
        self.finish(change, id, before, Some(path))
    }

    /// Goes back to the copy that the last install replaced, which may be one that was placed by hand. Between two
    /// installed copies, rolling back again undoes that.
    pub fn roll_back(&self, id: &str) -> Result<ModChange, InstallError> {
        let mut change = self.begin()?;
        let (before, copies) = self.copies(id)?;
        let id = before.id.clone();
        let restored = match change.take(&copies).into_iter().next() {
            Some(Entry { current, previous: Some(previous) }) => {
                let path = change.store.path(&previous);
                change.entries.push(Entry { current: previous, previous: Some(current) });
                Some(path)
            }
            Some(_) if copies.len() > 1 => None,
            _ => return Err(InstallError::NoEarlierCopy(id)),
        };
        self.finish(change, id, Some(before), restored)
    }

    /// Removes what the installer has of a mod. A copy that was placed by hand stays, and so do the player's choices.
    pub fn remove(&self, id: &str) -> Result<ModChange, InstallError> {
        let mut change = self.begin()?;
        let (before, copies) = self.copies(id)?;
        if change.take(&copies).is_empty() {
            return Err(InstallError::PlacedByHand(before.source.path().unwrap_or(Path::new(id)).to_owned()));
        }
        self.finish(change, before.id.clone(), Some(before), None)
    }

    /// Deletes one folder or zip that the player has put into a mods folder, for good. Ask the player first.
    /// A build that is reading it finds its files gone.
    pub fn delete_hand_placed(&self, copy: &ModInfo) -> Result<ModChange, InstallError> {
        let is_in_mods_folder = |path: &&Path| self.0.mod_directories.iter().any(|it| path.parent() == Some(it));
        let path = copy.source.path().filter(is_in_mods_folder);
        let (path, folder) =
            path.zip(path.and_then(Path::parent)).ok_or(InstallError::NotInstalled(copy.id.clone()))?;
        let before = self.counting_copy(&copy.id)?.map(|info| info.version);
        // Out of sight first, so that half a mod is never loaded.
        let bin = folder.join(".deleted");
        store::remove(&bin).and_then(|()| fs::rename(path, &bin)).map_err(at(path))?;
        _ = store::remove(&bin);
        Ok(ModChange { id: copy.id.clone(), before, after: self.counting_copy(&copy.id)?, is_overshadowed: false })
    }

    /// Frees the disk space of replaced and removed copies that no [`Stack`] holds any more. Each change does this too.
    pub fn tidy(&self) -> Result<(), InstallError> {
        let store = Store::in_directory(self.0.home().ok_or(InstallError::NoHome)?);
        if store.folder.exists() {
            store.lock_for_writing().and_then(|lock| store.tidy(&lock)).map_err(at(&store.folder))?;
        }
        Ok(())
    }

    fn begin(&self) -> Result<Transaction, InstallError> {
        let store = Store::in_directory(self.0.home().ok_or(InstallError::NoHome)?);
        let open = || {
            let lock = store.lock_for_writing()?;
            // From here on there is a list, by which an unfinished copy is known.
            if store.newest()?.number == 0 {
                store.commit(store.first_number()?, Vec::new(), &lock)?;
            }
            _ = store.tidy(&lock);
            Ok((lock, store.newest()?))
        };
        let (lock, newest) = open().map_err(at(&store.folder))?;
        Ok(Transaction { number: newest.number.saturating_add(1), entries: newest.entries, store, lock })
    }

    /// `wanted` is the zip that should count afterwards.
    fn finish(
        &self,
        Transaction { store, lock, number, entries }: Transaction,
        id: String,
        before: Option<ModInfo>,
        wanted: Option<PathBuf>,
    ) -> Result<ModChange, InstallError> {
        let committed = store.commit(number, entries, &lock);
        _ = store.tidy(&lock);
        committed.map_err(at(&store.folder))?;
        let after = self.counting_copy(&id)?;
        let is_overshadowed =
            wanted.is_some() && after.as_ref().and_then(|info| info.source.path()) != wanted.as_deref();
        Ok(ModChange { id, before: before.map(|info| info.version), after, is_overshadowed })
    }

    fn counting_copy(&self, id: &str) -> Result<Option<ModInfo>, InstallError> {
        Ok(Stack::open(&self.0)?.0.mod_called(id).map(|(info, _)| info.clone()))
    }

    /// The copy of a mod that counts, and the paths of all.
    fn copies(&self, id: &str) -> Result<(ModInfo, Vec<PathBuf>), InstallError> {
        let stack = Stack::open(&self.0)?;
        let (used, _) = stack.0.mod_called(&normalize(id)).ok_or(InstallError::NotInstalled(id.to_owned()))?;
        Ok((used.clone(), paths_of(stack.mods().iter(), &used.id)))
    }

    /// Returns the id of the zip at `path`, which may depend on the other mods, and the paths of its other copies.
    fn check(&self, path: &Path) -> Result<(String, Vec<PathBuf>), InstallError> {
        let mut installed = Installed::find(&self.0.clone().with_mod(path))?;
        let mut new = installed.mods.pop().expect("it was added last");
        if new.is_loaded() {
            check_game_version(&mut new, installed.version().as_ref());
        }
        let refused = |problem: Box<Problem>| InstallError::Refused(problem.in_mod(&new.info.id).into());
        match (&new.info.state, &new.files) {
            (ModState::LeftOut(problem), _) => return Err(refused(problem.clone())),
            (_, Some(files)) if !files.all().is_empty() => files.verify(self.0.limits.zip_bytes).map_err(refused)?,
            _ => return Err(refused(Problem::new(ProblemCode::ModUnreadable, "its zip is empty").into())),
        }
        Ok((new.info.id.clone(), paths_of(installed.mods.iter().map(|found| &found.info), &new.info.id)))
    }
}

impl Transaction {
    /// Takes the entries whose zip is one of `paths` off the list.
    fn take(&mut self, paths: &[PathBuf]) -> Vec<Entry> {
        self.entries.extract_if(.., |entry| paths.contains(&self.store.path(&entry.current))).collect()
    }
}

fn paths_of<'a>(mods: impl Iterator<Item = &'a ModInfo>, id: &str) -> Vec<PathBuf> {
    mods.filter(|info| info.id == id).filter_map(|info| Some(info.source.path()?.to_owned())).collect()
}

/// A name that every system allows, and that still gives the mod's id and version.
fn safe_name(name: &str) -> String {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = name.replace(|c: char| c.is_control() || r#"<>:"|?*"#.contains(c), "_");
    let stem = name.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("zip"));
    let stem = stem.map_or(&*name, |(stem, _)| stem).trim_matches([' ', '.']);
    format!("{}.zip", if stem.is_empty() { "mod" } else { &stem[..stem.floor_char_boundary(200)] })
}

fn copy(source: &Source, to: &Path, limit: u64) -> Result<(), InstallError> {
    let refused =
        |code, message: &str| InstallError::Refused(Problem::new(code, message).in_file(&source.file_name()).into());
    let (mut content, length): (Box<dyn Read>, _) = match source {
        Source::Zip { bytes, .. } => (Box::new(Cursor::new(bytes)), bytes.len() as u64),
        Source::Path(path) if path.metadata().map_err(at(path))?.is_file() => {
            let file = fs::File::open(path).map_err(at(path))?;
            let length = file.metadata().map_err(at(path))?.len();
            (Box::new(file.take(length)), length)
        }
        _ => return Err(refused(ProblemCode::ArchiveUnsupported, "only a zip can be installed")),
    };
    if length > limit {
        return Err(refused(ProblemCode::LimitExceeded, "the zip is larger than the game allows"));
    }
    let folder = to.parent().unwrap_or(to);
    let mut write = || {
        fs::create_dir(folder)?;
        let mut file = fs::File::create_new(to)?;
        io::copy(&mut content, &mut file)?;
        file.sync_all()
    };
    write().map_err(at(to))?;
    folder.ancestors().take(2).for_each(disk::sync_folder);
    Ok(())
}

impl fmt::Display for ModChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = printable(self.after.as_ref().map_or(&self.id, |info| &info.name));
        match (&self.before, self.after.as_ref().map(|info| &info.version)) {
            (_, None) => write!(f, "{name} is removed"),
            (_, Some(used)) if self.is_overshadowed => {
                write!(f, "{name} is installed, but another copy, {used}, is used")
            }
            (Some(before), Some(after)) if before != after => write!(f, "{name} is now {after}, in place of {before}"),
            (_, Some(after)) => write!(f, "{name} {after} is installed"),
        }
    }
}
