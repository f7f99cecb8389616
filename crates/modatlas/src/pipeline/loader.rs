//! Planning and loading in turn, until the frames that are wanted have loaded as planned.

use foldhash::{HashMap, HashSet};

use super::compose::undrawn::Undrawn;
use super::compose::{compose, compose_late};
use super::error::BuildError;
use super::form::Form;
use super::inputs::Inputs;
use super::load::cell::{Lost, SectionKey, cached_section, chunk_key};
use super::load::frames::{Frames, StoredFrames};
use super::load::load;
use super::load::probe::damaged_below;
use super::load::section::{Section, SectionContent};
use super::load::worker::{LoadJob, Need};
use super::pack::PageLayout;
use super::plan::Plan;
use super::plan::entry::EntryId;
use super::plan::sprite::PlannedSprite;
use super::progress::Stage;
use super::reserve::Reservations;
use super::resolve::Contents;
use super::resolve::describe::{Described, KeptData};
use super::resolve::waste::refuse_waste;
use super::survey::Survey;
use crate::atlas::page::Page;
use crate::cache::chunk::Chunk;
use crate::cache::shelf::Shelf;
use crate::common::digest::Digest;
use crate::common::name::{Name, normalize};
use crate::platform::memory::SharedBytes;
use crate::platform::pace::pause_before_pass;
use crate::platform::workers;

/// Entries, each in the form in which it is wanted.
pub(crate) type ChosenEntries = Vec<(EntryId, Form)>;

/// What the stages have returned so far.
pub(crate) struct Loader {
    pub inputs: Inputs,
    pub survey: Survey,
    pub plan: Plan,
    pub frames: Frames,
    /// Whether the frames may not fit the budget. Until then, a build does what it would without one.
    pub is_tight: bool,
    /// Whether a whole atlas's pages are left undrawn, if there is no cache.
    pub composes_late: bool,
    kept_data: KeptData,
    /// Whether a file with a good header has failed to decode.
    has_met_damage: bool,
}

/// Sprites that have their places.
pub(crate) struct Packed {
    pub described: Described,
    pub layout: PageLayout,
}

/// Finished pages, which become an atlas or a change.
pub(crate) struct Resolved {
    pub pages: Vec<Page>,
    /// The pages' textures, if those are composed late.
    pub undrawn: Vec<Undrawn>,
    pub layout: PageLayout,
    pub contents: Contents,
    /// What the cache lacks of them.
    pub new_chunks: Vec<(Digest, SharedBytes)>,
    pub drawn_by_code: StoredFrames,
    pub from_cache: bool,
}

impl Loader {
    /// Its plan is still empty.
    pub fn new(inputs: Inputs, survey: Survey) -> Self {
        Self {
            inputs,
            survey,
            plan: Plan::default(),
            frames: Frames::new(),
            is_tight: false,
            composes_late: false,
            kept_data: KeptData::default(),
            has_met_damage: false,
        }
    }

    pub async fn plan(&mut self, explain: bool) -> Result<(), BuildError> {
        self.plan = Plan::new(&self.inputs, &mut self.survey, explain).await?;
        self.plan.problems.extend(self.survey.half_saved().cloned());
        for entry in &mut self.plan.entries {
            let maps: Vec<_> = entry.sprite().iter().flat_map(|it| it.frames[0].named_maps()).cloned().collect();
            if !maps.is_empty() {
                entry.form.group = self.inputs.groups.subgroup((entry.form.group, maps));
            }
        }
        Ok(())
    }

    /// Loads what goes onto pages: all of it, or where room is short, as far as is useful before anything is reduced.
    pub async fn start(
        &mut self,
        choose: impl Fn(&Plan, &Inputs) -> Vec<EntryId>,
    ) -> Result<ChosenEntries, BuildError> {
        let room = self.inputs.budget();
        loop {
            let choice = self.plan.as_planned(choose(&self.plan, &self.inputs));
            pause_before_pass(choice.len()).await;
            // Some room is lost between cells.
            self.is_tight = self.untrimmed_bytes(&choice) > room - room / 8;
            if self.load(&choice, if self.is_tight { Need::Sizes { room } } else { Need::Pixels }).await? {
                return Ok(choice);
            }
        }
    }

    /// The most that the cells can take, by the plan alone.
    fn untrimmed_bytes(&self, choice: &ChosenEntries) -> u64 {
        let (Plan { recipes, entries, .. }, mut bytes) = (&self.plan, 0);
        let mut last_forms = recipes.each(None);
        for &(id, form) in choice {
            for recipe in entries[id].sprite().into_iter().flat_map(PlannedSprite::outputs) {
                let is_counted = last_forms[recipe].replace(form) == Some(form) && form.forced_size.is_none();
                if !is_counted {
                    let size = form.resolution.of(form.forced_size.unwrap_or(recipes[recipe].size));
                    bytes += self.inputs.groups[form.group].bytes(size);
                }
            }
        }
        bytes
    }

    /// Loads what `choose` picks of the plan, and picks again whenever that changes.
    pub async fn load_chosen(
        &mut self,
        choose: impl Fn(&Plan, &Inputs) -> ChosenEntries,
        need: Need,
    ) -> Result<ChosenEntries, BuildError> {
        loop {
            let choice = choose(&self.plan, &self.inputs);
            if self.load(&choice, need).await? {
                return Ok(choice);
            }
        }
    }

    /// Returns whether the plan still stands. A file that fails to decode changes it, and so does a mutation
    /// that fails on a mod's frames.
    pub async fn load(&mut self, choice: &[(EntryId, Form)], need: Need) -> Result<bool, BuildError> {
        let Self { inputs, survey, plan, frames, is_tight, kept_data, has_met_damage, .. } = self;
        let timer = inputs.progress().enter(Stage::Load, 1);
        let mut wanted = frames.missing(plan, choice, need, inputs).await;
        let mut broken = frames.recall(&mut wanted, need, &plan.recipes, inputs).await;
        drop(timer);
        if broken.is_empty() && !wanted.is_empty() {
            frames.has_missed |= wanted.iter().any(|&(recipe, _)| !plan.recipes[recipe].is_drawn_by_code);
            let (store, supplied) = (&frames.store, &frames.supplied);
            let job =
                LoadJob { inputs, recipes: &plan.recipes, store, supplied, need, is_tight: *is_tight, wanted: &wanted };
            let outputs = load(&job, survey.take_kept()).await?;
            pause_before_pass(outputs.stored.len()).await;
            broken = frames.add(outputs);
        }
        let retried = frames.retry_without_mods(plan, inputs);
        if broken.is_empty() && retried.is_empty() {
            return Ok(true);
        }
        if !broken.is_empty() && std::mem::replace(has_met_damage, true) {
            let (store, supplied) = (&frames.store, &frames.supplied);
            let job = LoadJob { inputs, recipes: &plan.recipes, store, supplied, need, is_tight: true, wanted: &[] };
            broken.extend(damaged_below(&broken.iter().map(|(file, _)| *file).collect(), survey, &job).await);
        }
        kept_data.add(plan);
        inputs.without_mods.extend(retried);
        broken.into_iter().for_each(|(file, problem)| survey.condemn(inputs.catalog(), file, problem));
        self.plan(false).await.map(|()| false)
    }

    /// A name that is in use, or else what the game has renamed it to.
    pub fn current_name(&self, name: &str) -> Name {
        let name = normalize(name);
        let renamed = self.inputs.catalog().renamer.renamed(&name).filter(|_| self.plan.find(&name).is_none());
        renamed.map_or_else(|| name.into(), Name::from)
    }

    pub async fn describe(&self, choice: &[(EntryId, Form)]) -> Described {
        let _timer = self.inputs.progress().enter(Stage::Pack, 1);
        Described::new(choice, &self.plan, &self.frames, &self.kept_data, &self.inputs).await
    }

    pub async fn pack(&self, choice: &[(EntryId, Form)]) -> Packed {
        let mut described = self.describe(choice).await;
        let _timer = self.inputs.progress().enter(Stage::Pack, 1);
        let layout = PageLayout::new(&mut described.sprites, &self.inputs).await;
        Packed { described, layout }
    }

    /// Composes the pages, or `instead` those of another layout. That empties the store.
    pub async fn draw(
        &mut self,
        Packed { described, layout }: Packed,
        instead: Option<&PageLayout>,
    ) -> Result<Result<Resolved, Lost>, BuildError> {
        let progress = self.inputs.progress().clone();
        let timer = progress.enter(Stage::Pack, 1);
        let (store, problems) = (self.frames.store.take(), self.plan.problems.clone());
        let drawn_by_code = self.frames.drawn_by_code(&self.plan.recipes);
        let from_cache = self.inputs.cache().is_some() && !self.frames.has_missed;
        // The pages are the peak of a build's memory, so all else goes first, unless the cache may yet let it down.
        let spent = self.inputs.cache().is_none().then(|| {
            self.inputs.reservations = Reservations::default();
            (std::mem::take(&mut self.plan), std::mem::replace(&mut self.frames, Frames::new()))
        });
        let (inputs, count) = (&self.inputs, described.sprites.len());
        refuse_waste(&layout, &described.sprites, inputs).await?;
        let ((), stored) = workers::join(
            async || {
                pause_before_pass(count).await;
                drop(spent);
            },
            async || {
                pause_before_pass(count).await;
                store.into_shared()
            },
        )
        .await;
        let composed = instead.unwrap_or(&layout);
        let (spooling, new_chunks) = for_the_cache(&stored, composed, inputs);
        drop(timer);

        let section = move |key| stored.get(&key).cloned().map(Chunk::New).or_else(|| cached_section(key, inputs));
        let is_late = self.composes_late && instead.is_none() && inputs.cache().is_none();
        let (pages, contents) = workers::join(
            async || match is_late {
                true => compose_late(composed, section, inputs).await,
                false => Ok((compose(composed, section, spooling, inputs).await?, Vec::new())),
            },
            async || {
                pause_before_pass(count).await;
                Contents::new(described, &layout, problems, inputs)
            },
        )
        .await;
        if progress.is_cancelled() {
            return Err(BuildError::Cancelled);
        }
        progress.reach(1.0);
        Ok(pages.map(|(pages, undrawn)| Resolved {
            pages,
            undrawn,
            layout,
            contents,
            new_chunks,
            drawn_by_code,
            from_cache,
        }))
    }
}

/// The shelf that is to get the `stored` sections as they are composed, if any is, and those that must wait in memory for the
/// build's end.
fn for_the_cache<'a>(
    stored: &HashMap<SectionKey, SharedBytes>,
    layout: &PageLayout,
    inputs: &'a Inputs,
) -> (Option<&'a Shelf>, Vec<(Digest, SharedBytes)>) {
    /// So little can wait, and a small change then touches no disk before it is shown.
    const MOST_WAITING: u64 = 16 << 20;
    let Some(shelf) = inputs.cache() else { return (None, Vec::new()) };
    let bytes = stored.values().map(|section| section.bytes().len() as u64).sum();
    if !shelf.has_room_for(bytes) {
        shelf.keep_from_writing();
        return (None, Vec::new());
    }
    let spooling = Some(shelf).filter(|_| bytes > MOST_WAITING);
    let placed: HashSet<_> = layout.placements.iter().filter(|_| spooling.is_some()).map(|it| it.cell).collect();
    let is_composed = |&(cell, number): &SectionKey| {
        let section = || Section::all_of(cell.size, &inputs.groups[cell.group]).nth(number as usize);
        placed.contains(&cell) && section().is_some_and(|section| section.content != SectionContent::Decibels)
    };
    let waiting = stored.iter().filter(|(key, _)| !is_composed(key));
    (spooling, waiting.map(|(&key, shared)| (chunk_key(key, &inputs.groups), shared.clone())).collect())
}
