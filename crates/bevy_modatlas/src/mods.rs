//! The player's mods, as a game sees and switches them.

pub(crate) mod asset_source;
pub(crate) mod browser_zips;
pub(crate) mod crash_guard;
mod folders;
#[cfg(any(feature = "render", feature = "ui"))]
mod fonts;
pub(crate) mod icons;
pub(crate) mod installs;
pub(crate) mod reloads;
pub(crate) mod saves;
pub(crate) mod served;
mod sources;
pub(crate) mod variables;
#[cfg(feature = "watch")]
pub(crate) mod watch;

use std::sync::OnceLock;

use bevy::prelude::*;
use modatlas::internal::{OrderDraft, normalize};
use modatlas::{Catalog, Game, LayerFile, LoadOrder, LoadOrderError, ModInfo, ModRecord, ModState, Source, Stack};

use self::crash_guard::CrashGuard;
use self::installs::{InstallFinished, InstallTask, Installs};
use self::saves::Saves;
use self::variables::{Ahead, Assignment};
use crate::platform::background::discard;
use crate::platform::storage;
use crate::status::RebuildWish;

/// The installed mods and their files.
///
/// It knows them from [`Reserve`](crate::Reserve) of the first build on. Each change starts a new
/// build in the background, and the old atlas draws until that is ready.
///
/// A build leaves one core free if there are more than two, and a newer change cancels it. [`list`](Self::list) shows a change at once, while
/// [`file`](Self::file) and [`stack`](Self::stack) follow when the build has read the folders.
///
/// Files are written on other threads, in order. Dropping the app waits for them. The calls that save a choice return
/// `Err` if the game has no `load_order.ron` to save to, or that didn't parse when it was last read. If the write
/// fails, [`LoadOrderNotSaved`](crate::LoadOrderNotSaved) is sent, and the list goes back to what the file says.
#[derive(Resource, Debug)]
pub struct Mods {
    pub(crate) game: Game,
    pub(crate) catalog: Option<Catalog>,
    pub(crate) wants_rebuild: RebuildWish,
    /// Whether `catalog` may have been opened with `chosen_mods`, and not with the player's load order.
    pub(crate) lists_a_match: bool,
    pub(crate) saves: Saves,
    pub(crate) installs: Installs,
    pub(crate) crash_guard: CrashGuard,
    pub(crate) ahead: Ahead,
    preview: Option<Preview>,
    awaited_record: Option<AwaitedRecord>,
}

/// One whose mods the next full build is to choose.
#[derive(Debug)]
struct AwaitedRecord {
    record: ModRecord,
    /// The game's `chosen_mods` until then. If the game sets others, they stand.
    first_choice: Option<Vec<String>>,
}

/// Choices that no build has opened a catalog for yet.
#[derive(Debug)]
struct Preview {
    draft: OrderDraft,
    /// Whether each of the listed mods has been given a place in it.
    has_places: bool,
    /// Arranged when it is first listed, so that many changes in a row pay for that once.
    stack: OnceLock<Stack>,
}

impl Preview {
    fn of(order: LoadOrder) -> Self {
        Self { draft: OrderDraft::new(order), has_places: false, stack: OnceLock::new() }
    }
}

impl Mods {
    pub(crate) fn new(game: Game, wants_rebuild: RebuildWish) -> Self {
        let (saves, installs) = (Saves::new(&game), default());
        Self {
            game,
            catalog: None,
            wants_rebuild,
            lists_a_match: false,
            saves,
            installs,
            crash_guard: default(),
            ahead: default(),
            preview: None,
            awaited_record: None,
        }
    }

    /// Every installed mod with its state, in load order. It shows a change of choices at once, while the files
    /// follow with the build.
    pub fn list(&self) -> &[ModInfo] {
        let Some(stack) = self.stack() else { return &[] };
        let Some(preview) = &self.preview else { return stack.mods() };
        preview.stack.get_or_init(|| stack.rearranged(&self.game, preview.draft.order().clone())).mods()
    }

    /// The winning copy of a file, such as `rules/units.ron`, as the mods have patched it.
    pub fn file(&self, path: &str) -> Option<LayerFile<'_>> {
        self.stack()?.file(path)
    }

    /// Every layer's copy of a file as it is, the base's first.
    pub fn every_file(&self, path: &str) -> impl DoubleEndedIterator<Item = LayerFile<'_>> + use<'_> {
        self.stack().map(|stack| stack.every_file(path)).into_iter().flatten()
    }

    /// The layers' files.
    pub fn stack(&self) -> Option<&Stack> {
        self.catalog.as_ref().map(Catalog::stack)
    }

    /// Switches a mod on, and saves that. One that is [suspected](modatlas::ProblemCode::ModSuspected) gets another try.
    pub fn enable(&mut self, id: &str) -> Result<(), LoadOrderError> {
        self.crash_guard.pardon(&self.game, id);
        self.edit_load_order(|order| order.enable(id))
    }

    /// Switches a mod off, and saves that.
    pub fn disable(&mut self, id: &str) -> Result<(), LoadOrderError> {
        self.edit_load_order(|order| order.disable(id))
    }

    /// Loads `id` just before `other`, so that `other` wins, and saves that.
    pub fn move_before(&mut self, id: &str, other: &str) -> Result<(), LoadOrderError> {
        self.edit_load_order(|order| order.move_before(id, other))
    }

    /// Loads `id` just after `other`, so that `id` wins, and saves that.
    pub fn move_after(&mut self, id: &str, other: &str) -> Result<(), LoadOrderError> {
        self.edit_load_order(|order| order.move_after(id, other))
    }

    /// Switches the optional [part](modatlas::PartInfo) in a mod's `folder` on or off, and saves that. Switching on one
    /// [choice](modatlas::PartInfo::choice) of a [listed](Self::list) mod switches the others of its option off.
    pub fn set_option(&mut self, id: &str, folder: &str, is_on: bool) -> Result<(), LoadOrderError> {
        let mut installed = self.stack().into_iter().flat_map(Stack::mods);
        let info = installed.find(|info| info.id == normalize(id)).cloned();
        self.edit_load_order(|order| match info {
            Some(info) if is_on => order.set_choice(&info, folder),
            _ => order.set_option(id, folder, is_on),
        })
    }

    /// Gives one of the [variables](modatlas::Settings::variables) of `atlas.ron` a value, and builds again with the
    /// parts that it calls for. It saves nothing, and does nothing if that is the value already.
    ///
    /// An unknown name or value is a warning among the atlas's problems, and the variable is then at its default.
    pub fn set_variable(&mut self, name: &str, value: &str) {
        if self.has_value(name, value) {
            return;
        }
        let assignment = Assignment::new(name, value);
        assignment.apply(&mut self.game);
        let is_prepared = self.ahead.assignment.take_if(|prepared| *prepared == assignment).is_some();
        let is_all_that_is_new = !self.wants_rebuild.is_set();
        self.preview();
        self.rebuild();
        self.ahead.is_asked_for = is_prepared && is_all_that_is_new;
    }

    /// Builds and uploads what [`set_variable`](Self::set_variable) would, and holds it back, so that that call shows it
    /// in the next frame. It replaces an earlier call, and with the present value it only does that.
    ///
    /// Any other change goes first, and this is then done again. It goes no further than the game's bakes, which may
    /// draw the other value's fonts, and nor does it pass the texture budget or free pages first. What is left is done when the value is set.
    pub fn prepare_variable(&mut self, name: &str, value: &str) {
        let assignment = (!self.has_value(name, value)).then(|| Assignment::new(name, value));
        if self.ahead.assignment != assignment {
            (self.ahead.assignment, self.ahead.is_done) = (assignment, false);
        }
    }

    /// Whether [`prepare_variable`](Self::prepare_variable) has nothing left to do.
    pub fn is_prepared(&self) -> bool {
        self.ahead.assignment.is_none() || self.ahead.is_done && !self.wants_rebuild.is_set()
    }

    /// A variable's value, which shows a change at once. `None` if `atlas.ron` has no such variable. Until the first
    /// build has read that file, only what the game has set is known.
    pub fn variable(&self, name: &str) -> Option<&str> {
        match self.stack() {
            Some(stack) => stack.settings().declared().value(name, &self.game.variables),
            None => self.value_set_for(name),
        }
    }

    fn has_value(&self, name: &str, value: &str) -> bool {
        let present = self.value_set_for(name).or_else(|| self.variable(name));
        present.is_some_and(|present| normalize(present) == normalize(value))
    }

    fn value_set_for(&self, name: &str) -> Option<&str> {
        self.game.variables.iter().find(|(other, _)| normalize(other) == normalize(name)).map(|(_, value)| &**value)
    }

    /// Takes only the sprites that match these globs from a mod, or with `None` all of them, and saves that.
    pub fn set_only(&mut self, id: &str, globs: Option<Vec<String>>) -> Result<(), LoadOrderError> {
        self.edit_load_order(|order| order.set_only(id, globs))
    }

    /// Changes `load_order.ron`. Another thread makes the same change to the file as it is by then, so edits by hand
    /// and by other running games stay. One that doesn't parse is left as it is.
    /// [`LoadOrderNotSaved`](crate::LoadOrderNotSaved) is sent if the save fails. In a browser, this and the calls above
    /// fail until the mods have been [listed](Self::list).
    pub fn edit_load_order(&mut self, change: impl FnOnce(&mut LoadOrder)) -> Result<(), LoadOrderError> {
        let known = self.preview.as_ref().map(|preview| preview.draft.order());
        if known.or(self.stack().map(Stack::load_order)).is_some_and(|order| order.is_of(&self.game)) {
            self.preview();
        } else {
            // No build has read this file, or it didn't parse then.
            self.game.load_order_file().ok_or(LoadOrderError::NoPath)?;
            self.saves.ticket().block();
            self.preview = Some(Preview::of(LoadOrder::in_force(&self.game, &mut Vec::new())?));
        }
        let preview = self.preview.as_mut().expect("it has just been made");
        // A mod that one match leaves out is not one that the player has switched off.
        let needs_places = !preview.has_places && self.game.chosen_mods.is_none() && !self.lists_a_match;
        preview.has_places |= needs_places;
        let changes = preview.draft.edit(|order| {
            if needs_places && let Some(catalog) = &self.catalog {
                order.include(catalog.stack().mods());
            }
            change(order);
        });
        self.saves.start(&self.game, changes);
        self.rebuild();
        Ok(())
    }

    /// Loads exactly these mods, in this order, without saving that: for one match.
    pub fn choose(&mut self, ids: impl IntoIterator<Item = impl Into<String>>) {
        self.game.choose(Some(ids.into_iter().map(Into::into).collect()));
        self.awaited_record = None;
        self.preview();
        self.rebuild();
    }

    /// Loads the mods and options of a save or a match, without saving that. The player's mods that don't count for
    /// the record, such as art packs, stay loaded. The build finds out which those are, so [`list`](Self::list) may
    /// show more as loaded until it has started. Before the first build, it blocks while it reads the folders.
    pub fn choose_record(&mut self, record: &ModRecord) {
        // The art packs are the player's, whatever an earlier match has chosen.
        self.use_players_choice();
        let players = match self.stack().zip(self.preview.as_ref()) {
            Some((stack, preview)) => Ok(stack.rearranged(&self.game, preview.draft.order().clone())),
            None => {
                self.saves.ticket().block();
                Stack::open(&self.game)
            }
        };
        // A browser may have yet to download the list. With no base at all the build fails, and says so.
        if let Ok(players) = players {
            record.choose_by_files(&players, &mut self.game);
        }
        self.awaited_record =
            Some(AwaitedRecord { record: record.clone(), first_choice: self.game.chosen_mods.clone() });
    }

    /// Goes back from [`choose`](Self::choose) or [`choose_record`](Self::choose_record) to the player's own choice.
    pub fn use_players_choice(&mut self) {
        self.game.choose(None);
        self.awaited_record = None;
        self.preview();
        self.rebuild();
    }

    /// Where the layers come from.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Changes where the layers come from.
    pub fn game_mut(&mut self) -> &mut Game {
        self.saves.end_batch();
        self.installs.end_batch();
        self.rebuild();
        &mut self.game
    }

    /// Reads the folders again, and builds again. Before the loading state, it only takes note.
    pub fn rebuild(&mut self) {
        self.wants_rebuild.set();
        self.ahead.is_asked_for = false;
    }

    /// Installs or updates a mod from a zip: a path, or [bytes](Source::zip). A new mod is enabled, and an update keeps
    /// its state. Like the three below, it returns at once, and [`InstallFinished`] tells the outcome.
    ///
    /// A new mod is enabled even with [`enable_new_mods`](Game::enable_new_mods) off. Zips that are no longer needed
    /// are deleted shortly after the new atlas is in use. If the game still holds a clone of the old [`Stack`], they go
    /// at the next change or start.
    pub fn install(&mut self, zip: impl Into<Source>) {
        self.start(InstallTask::Install(zip.into()));
    }

    /// Goes back to the copy that the last install of this mod replaced, unless that is broken.
    pub fn roll_back(&mut self, id: &str) {
        self.start(InstallTask::RollBack(id.to_owned()));
    }

    /// Removes an installed mod. Other copies stay, and so do the player's choices.
    pub fn remove(&mut self, id: &str) {
        self.start(InstallTask::Remove(id.to_owned()));
    }

    /// Deletes a folder or zip that lies in a mods folder, for good. Ask the player first.
    pub fn delete_hand_placed(&mut self, copy: ModInfo) {
        self.start(InstallTask::DeleteHandPlaced(copy.into()));
    }

    /// Whether an [`InstallFinished`] is still to come.
    pub fn is_installing(&self) -> bool {
        self.installs.is_busy()
    }

    /// Why the browser doesn't keep the installed mods and the player's choices, if it doesn't. They still work until
    /// the page is closed. Outside a browser it is always `None`.
    pub fn storage_failure(&self) -> Option<String> {
        storage::failure()
    }

    /// Ends when all that has been decided so far about which mods load can be read from the disk.
    pub(crate) fn choices_written(&self) -> impl Future<Output = ()> + use<> {
        let (saved, guarded) = (self.saves.ticket(), self.crash_guard.ticket());
        async {
            saved.wait().await;
            guarded.wait().await;
        }
    }

    /// The record that a full build must [choose from](choose_from) before it opens its catalog.
    pub(crate) fn awaited_record(&self) -> Option<&ModRecord> {
        let awaited = self.awaited_record.as_ref()?;
        (awaited.first_choice == self.game.chosen_mods).then_some(&awaited.record)
    }

    /// Keeps what a full build has chosen for the awaited record, unless another build is to follow.
    pub(crate) fn keep_choice_of(&mut self, catalog: &Catalog) {
        if self.wants_rebuild.is_set() {
            return;
        }
        if self.awaited_record().is_some() {
            catalog.stack().pass_choice_to(&mut self.game);
        }
        self.awaited_record = None;
    }

    fn start(&mut self, task: InstallTask) {
        self.installs.start(&self.game, task, self.saves.ticket());
    }

    /// Has `list` show the game's present choices until the next build has read the folders.
    fn preview(&mut self) {
        match &mut self.preview {
            Some(preview) => preview.stack = OnceLock::new(),
            None => self.preview = self.stack().map(|stack| Preview::of(stack.load_order().clone())),
        }
    }

    /// Lists the mods and reads the files of `catalog` from now on.
    pub(crate) fn adopt(&mut self, catalog: Catalog) {
        let outdated = self.preview.take_if(|_| !self.wants_rebuild.is_set());
        if let Some(preview) = &mut self.preview {
            preview.has_places = false;
        }
        discard((self.catalog.replace(catalog), outdated));
    }

    /// Enables the new mods among what the installer has `finished`, and builds again.
    fn follow(&mut self, finished: &[InstallFinished]) {
        for InstallFinished { task, result } in finished {
            let Ok(change) = result else { continue };
            self.rebuild();
            if matches!(task, InstallTask::Install(_))
                && change.before.is_none()
                && let Err(error) = self.enable(&change.id)
                // Otherwise it loads even so.
                && change.after.as_ref().is_some_and(|info| info.state == ModState::Disabled)
            {
                self.saves.report(error);
            }
        }
    }
}

/// Runs `work` while [`Mods`] shows the files and the variables of a `catalog` that is built ahead.
pub(crate) fn as_if_set(world: &mut World, assignment: &Assignment, catalog: &Catalog, work: impl FnOnce(&mut World)) {
    let mods = world.resource_mut::<Mods>().into_inner();
    let before = (mods.catalog.replace(catalog.clone()), mods.game.variables.clone());
    assignment.apply(&mut mods.game);
    work(world);
    let mut mods = world.resource_mut::<Mods>();
    (mods.catalog, mods.game.variables) = before;
}

/// Makes `game` load a record's mods, with the player's art packs.
pub(crate) async fn choose_from(record: &ModRecord, game: &mut Game) {
    game.choose(None);
    // Without a base the build fails, and says so.
    if let Ok(players) = Stack::open_async(game).await {
        record.choose_async(&players, game).await;
    }
}

impl Drop for Mods {
    /// A mod that is being installed as the game quits is enabled too.
    fn drop(&mut self) {
        self.installs.wait();
        let finished = self.installs.take_finished();
        self.follow(&finished);
    }
}

/// Tells the game what the installer and the saves have come to.
pub(crate) fn report(
    mut mods: ResMut<Mods>,
    mut outcomes: MessageWriter<InstallFinished>,
    mut failures: MessageWriter<saves::LoadOrderNotSaved>,
    mut lacks_storage: Local<bool>,
) {
    // So that a menu shows it.
    if std::mem::replace(&mut *lacks_storage, mods.storage_failure().is_some()) != *lacks_storage {
        mods.set_changed();
    }
    if storage::has_arrived_late() {
        mods.rebuild();
    }
    let Mods { installs, game, .. } = mods.bypass_change_detection();
    installs.tidy_if_due(game);
    let finished = installs.take_finished();
    if !finished.is_empty() {
        mods.follow(&finished);
        outcomes.write_batch(finished);
    }
    failures.write_batch(mods.saves.take_failures());
}
