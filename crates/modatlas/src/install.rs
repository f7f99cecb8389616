//! Installing, updating and removing mods.

pub(crate) mod outcome;
mod zips;

use std::path::{Path, PathBuf};

use self::outcome::{InstallError, ModChange, at};
use self::zips::{copy, has_same_bytes, safe_name};
use crate::common::name::normalize;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::platform::disk;
use crate::platform::pace::block_on;
use crate::platform::workers::in_pool;
use crate::stack::Stack;
use crate::stack::files::source::Source;
use crate::stack::game::Game;
use crate::stack::installed::Installed;
use crate::stack::mods::arrange::check_game_version;
use crate::stack::mods::discover::Found;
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
        block_on(self.install_async(zip.into()))
    }

    #[doc(hidden)]
    pub async fn install_async(&self, source: Source) -> Result<ModChange, InstallError> {
        let mut change = self.begin(None).await?;
        let zip = Zip { folder: change.number, name: safe_name(&source.file_name()) };
        let path = change.store.path(&zip);
        let checked = async {
            copy(&source, &path, self.0.limits.zip_bytes)?;
            self.check(&path).await
        };
        let (id, others) = checked.await.map_err(|mut error| {
            _ = change.store.tidy(&change.lock);
            // The player knows it by its own name, and not by the copy's.
            if let InstallError::Refused(problem) = &mut error
                && problem.file.as_ref() == Some(&zip.name)
            {
                problem.file = Some(source.file_name());
            }
            error
        })?;
        // The same download once more must not push the earlier version out.
        let is_same = |other: &Zip| has_same_bytes(&change.store.path(other), &path).unwrap_or(false);
        let replaced = change.entries.iter().find(|entry| others.contains(&change.store.path(&entry.current)));
        let previous = replaced
            .and_then(|old| if is_same(&old.current) { old.previous.clone() } else { Some(old.current.clone()) });
        let before = self.counting_copy(&id).await?;
        change.take(&others);
        change.entries.push(Entry { current: zip, previous });
        self.finish(change, id, before, Some(path)).await
    }

    /// Goes back to the copy that the last install replaced, which may be one that was placed by hand. Between two
    /// installed copies, rolling back again undoes that.
    pub fn roll_back(&self, id: &str) -> Result<ModChange, InstallError> {
        block_on(self.roll_back_async(id))
    }

    #[doc(hidden)]
    pub async fn roll_back_async(&self, id: &str) -> Result<ModChange, InstallError> {
        let mut change = self.begin(Some(id)).await?;
        let (before, copies) = self.copies(id).await?;
        let id = before.id.clone();
        let restored = match change.take(&copies).into_iter().next() {
            Some(Entry { current, previous: Some(previous) }) => {
                let path = change.store.path(&previous);
                self.check(&path).await?;
                change.entries.push(Entry { current: previous, previous: Some(current) });
                Some(path)
            }
            Some(_) if self.stack().await?.mods().iter().filter(|copy| copy.id == id).count() > 1 => None,
            _ => return Err(InstallError::NoEarlierCopy(id)),
        };
        self.finish(change, id, Some(before), restored).await
    }

    /// Removes what the installer has of a mod. A copy that was placed by hand stays, and so do the player's choices.
    pub fn remove(&self, id: &str) -> Result<ModChange, InstallError> {
        block_on(self.remove_async(id))
    }

    #[doc(hidden)]
    pub async fn remove_async(&self, id: &str) -> Result<ModChange, InstallError> {
        let mut change = self.begin(Some(id)).await?;
        let (before, copies) = self.copies(id).await?;
        if change.take(&copies).is_empty() {
            return Err(match before.source {
                Source::Packaged { .. } => InstallError::ComesWithGame(before.id),
                other => InstallError::PlacedByHand(other.path().unwrap_or(Path::new(id)).to_owned()),
            });
        }
        self.finish(change, before.id.clone(), Some(before), None).await
    }

    /// Deletes one folder or zip that the player has put into a mods folder, for good. Ask the player first.
    /// A build that is reading it finds its files gone.
    pub fn delete_hand_placed(&self, copy: &ModInfo) -> Result<ModChange, InstallError> {
        block_on(self.delete_hand_placed_async(copy))
    }

    #[doc(hidden)]
    pub async fn delete_hand_placed_async(&self, copy: &ModInfo) -> Result<ModChange, InstallError> {
        let is_in_mods_folder = |path: &&Path| self.0.mod_directories.iter().any(|it| path.parent() == Some(it));
        let path = copy.source.path().filter(is_in_mods_folder);
        let (path, folder) =
            path.zip(path.and_then(Path::parent)).ok_or(InstallError::NotInstalled(copy.id.clone()))?;
        let before = self.counting_copy(&copy.id).await?.map(|info| info.version);
        // Out of sight first, so that half a mod is never loaded.
        let bin = folder.join(".deleted");
        store::remove(&bin).and_then(|()| disk::rename(path, &bin)).map_err(at(path))?;
        _ = store::remove(&bin);
        let (id, name) = (copy.id.clone(), copy.name.clone());
        Ok(ModChange {
            id,
            name,
            before,
            after: self.counting_copy(&copy.id).await?,
            is_overshadowed: false,
            is_removal: true,
        })
    }

    /// Frees the disk space of replaced and removed copies that no [`Stack`] holds any more. Each change does this too.
    pub fn tidy(&self) -> Result<(), InstallError> {
        let store = Store::in_directory(self.0.home().ok_or(InstallError::NoHome)?);
        if disk::exists(&store.folder) {
            store.lock_for_writing().and_then(|lock| store.tidy(&lock)).map_err(at(&store.folder))?;
        }
        Ok(())
    }

    /// In the home, unless the mod `id` was installed when the game had another.
    async fn begin(&self, id: Option<&str>) -> Result<Transaction, InstallError> {
        let copies = if let Some(id) = id { self.copies(id).await?.1 } else { Vec::new() };
        let mut stores = self.0.mod_directories.iter().rev().map(|directory| Store::in_directory(directory));
        let holder = stores.find(|store| copies.iter().any(|copy| copy.starts_with(&store.folder)));
        let store = holder.or(self.0.home().map(Store::in_directory)).ok_or(InstallError::NoHome)?;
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
    async fn finish(
        &self,
        Transaction { store, lock, number, entries }: Transaction,
        id: String,
        before: Option<ModInfo>,
        wanted: Option<PathBuf>,
    ) -> Result<ModChange, InstallError> {
        let committed = store.commit(number, entries, &lock);
        _ = store.tidy(&lock);
        committed.map_err(at(&store.folder))?;
        let after = self.counting_copy(&id).await?;
        let is_overshadowed =
            wanted.is_some() && after.as_ref().and_then(|info| info.source.path()) != wanted.as_deref();
        let name = after.as_ref().or(before.as_ref()).map_or(&id, |info| &info.name).clone();
        Ok(ModChange {
            id,
            name,
            before: before.map(|info| info.version),
            after,
            is_overshadowed,
            is_removal: wanted.is_none(),
        })
    }

    async fn stack(&self) -> Result<Stack, InstallError> {
        Ok(in_pool(self.0.threads, async || Stack::listed(&self.0).await).await?)
    }

    async fn counting_copy(&self, id: &str) -> Result<Option<ModInfo>, InstallError> {
        Ok(self.stack().await?.0.mod_called(id).map(|(info, _)| info.clone()))
    }

    /// The copy of a mod that counts, and the paths of all.
    async fn copies(&self, id: &str) -> Result<(ModInfo, Vec<PathBuf>), InstallError> {
        let stack = self.stack().await?;
        let (used, _) = stack.0.mod_called(&normalize(id)).ok_or(InstallError::NotInstalled(id.to_owned()))?;
        Ok((used.clone(), paths_of(stack.mods().iter(), &used.id)))
    }

    /// Returns the id of the zip at `path`, which may depend on the other mods, and the paths of its other copies.
    async fn check(&self, path: &Path) -> Result<(String, Vec<PathBuf>), InstallError> {
        let mut installed = Installed::find(&self.0.clone().with_mod(path)).await?;
        let mut new = installed.mods.pop().expect("it was added last");
        if new.is_loaded() {
            check_game_version(&mut new, installed.version().as_ref());
        }
        let refused = |problem: Box<Problem>| InstallError::Refused(problem.in_mod(&new.info.id).into());
        match (&new.info.state, &new.files) {
            (ModState::LeftOut(problem), _) => return Err(refused(problem.clone())),
            (_, Some(files)) if !files.all().is_empty() => {
                files.verify(self.0.limits.zip_bytes).await.map_err(refused)?
            }
            _ => return Err(refused(Problem::new(ProblemCode::ModUnreadable, "its zip is empty").into())),
        }
        let is_other_mod = |old: &&Found| old.info.is_managed && old.info.id == new.info.id && new.is_unlike(old);
        if let Some(old) = installed.mods.iter().find(is_other_mod) {
            let message =
                format!("it shares no art with the installed `{}`, though both have one id and version", old.info.name);
            let hint = "rename the zip if it is another mod, or else remove the installed one first";
            return Err(refused(Problem::new(ProblemCode::ModConflict, message).with_hint(hint).into()));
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
