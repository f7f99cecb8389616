//! Planning and loading in turn, until the frames that are wanted have loaded as planned.

use foldhash::HashMap;

use super::compose::compose;
use super::error::BuildError;
use super::form::Form;
use super::inputs::Inputs;
use super::load::cell::{CellStore, Lost, SectionKey, cached_section, chunk_key};
use super::load::frames::Frames;
use super::load::load;
use super::load::section::Section;
use super::load::worker::{LoadJob, Need};
use super::pack::Layout;
use super::plan::Plan;
use super::plan::entry::EntryId;
use super::progress::Stage;
use super::reserve::Reservations;
use super::resolve::describe::Described;
use super::resolve::{Contents, lay_out};
use super::survey::Survey;
use crate::atlas::page::Page;
use crate::cache::chunk::Chunk;
use crate::cache::shelf::Shelf;
use crate::common::digest::Digest;
use crate::common::name::{Name, normalize};
use crate::platform::memory::Piece;
use crate::platform::pace::pause_before_pass;
use crate::platform::workers;

/// Entries, each in the form in which it is wanted.
pub(crate) type Choice = Vec<(EntryId, Form)>;

/// What the stages have returned so far.
pub(crate) struct Loader {
    pub inputs: Inputs,
    pub survey: Survey,
    pub plan: Plan,
    pub frames: Frames,
}

/// Finished pages, which become an atlas or a patch.
pub(crate) struct Resolved {
    pub pages: Vec<Page>,
    pub layout: Layout,
    pub contents: Contents,
    /// What the cache lacks of them.
    pub new_chunks: Vec<(Digest, Piece)>,
}

impl Loader {
    /// Its plan is still empty.
    pub fn new(inputs: Inputs, survey: Survey) -> Self {
        Self { inputs, survey, plan: Plan::default(), frames: Frames::new() }
    }

    pub async fn plan(&mut self, explain: bool) -> Result<(), BuildError> {
        self.plan = Plan::new(&self.inputs, &mut self.survey, explain).await?;
        Ok(())
    }

    /// Loads what goes onto pages, as far as is useful before it is known what must be reduced.
    pub async fn start(&mut self, choose: impl Fn(&Plan, &Inputs) -> Vec<EntryId>) -> Result<Choice, BuildError> {
        let need = self.inputs.options.texture_budget.map_or(Need::Pixels, |room| Need::Sizes { room });
        self.load_chosen(|plan, inputs| plan.as_planned(choose(plan, inputs)), need).await
    }

    /// Loads what `choose` picks of the plan, and picks again whenever that changes.
    pub async fn load_chosen(
        &mut self,
        choose: impl Fn(&Plan, &Inputs) -> Choice,
        need: Need,
    ) -> Result<Choice, BuildError> {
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
        let Self { inputs, survey, plan, frames } = self;
        let timer = inputs.progress().enter(Stage::Load, 1);
        let mut wanted = frames.missing(plan, choice, need, inputs).await;
        let mut broken = frames.recall(&mut wanted, need, &plan.recipes, inputs).await;
        drop(timer);
        if broken.is_empty() && !wanted.is_empty() {
            frames.has_missed |= wanted.iter().any(|&(recipe, _)| !plan.recipes[recipe].is_drawn_by_code());
            let (store, supplied) = (&frames.store, &frames.supplied);
            let job = LoadJob { inputs, recipes: &plan.recipes, store, supplied, need, wanted: &wanted };
            let outputs = load(&job, survey.take_kept()).await?;
            pause_before_pass(outputs.stored.len()).await;
            broken = frames.add(outputs);
        }
        let retried = frames.retry_without_mods(plan, inputs);
        if broken.is_empty() && retried.is_empty() {
            return Ok(true);
        }
        inputs.without_mods.extend(retried);
        broken.into_iter().for_each(|(file, problem)| survey.condemn(file, problem));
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
        Described::new(choice, &self.plan, &self.frames, &self.inputs).await
    }

    /// Packs and composes, which empties the store.
    pub async fn draw(&mut self, mut described: Described) -> Result<Result<Resolved, Lost>, BuildError> {
        let progress = self.inputs.progress().clone();
        let timer = progress.enter(Stage::Pack, 1);
        let (store, problems) =
            (std::mem::replace(&mut self.frames.store, CellStore::new()), self.plan.problems.clone());
        // The pages are the peak of a build's memory, so all else goes first, unless the cache may yet let it down.
        let spent = self.inputs.shelf.is_none().then(|| {
            self.inputs.reservations = Reservations::default();
            (std::mem::take(&mut self.plan), std::mem::replace(&mut self.frames, Frames::new()))
        });
        let (inputs, count) = (&self.inputs, described.sprites.len());
        let (layout, stored) = workers::join(
            async || lay_out(&mut described, inputs).await,
            async || {
                pause_before_pass(count).await;
                drop(spent);
                pause_before_pass(count).await;
                store.into_pieces()
            },
        )
        .await;
        let layout = layout?;
        // At worst the chunks take as much as the pages, and they stay in memory until they are written.
        let new_chunks = match &inputs.shelf {
            Some(_) if layout.bytes(&inputs.groups) <= inputs.memory / 3 => as_chunks(&stored, &layout, inputs),
            shelf => {
                shelf.iter().for_each(Shelf::spoil);
                Vec::new()
            }
        };
        drop(timer);

        let section = move |key| stored.get(&key).cloned().map(Chunk::New).or_else(|| cached_section(key, inputs));
        let (pages, contents) = workers::join(
            async || compose(&layout, section, inputs).await,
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
        Ok(pages.map(|pages| Resolved { pages, layout, contents, new_chunks }))
    }
}

/// Down the pages, so that a later build reads its way through the file.
fn as_chunks(stored: &HashMap<SectionKey, Piece>, layout: &Layout, inputs: &Inputs) -> Vec<(Digest, Piece)> {
    let mut places = HashMap::with_capacity_and_hasher(layout.placements.len(), <_>::default());
    places.extend(layout.placements.iter().map(|it| (it.cell, (it.page, it.slice, it.corner[1]))));
    let mut stored: Vec<_> = stored.iter().collect();
    stored.sort_by_cached_key(|&(&(cell, number), _)| {
        let section = Section::all_of(cell.size, &inputs.groups[cell.group]).nth(number as usize)?;
        places.get(&cell).map(|&(page, slice, top)| (page, slice, section.level, top + section.top))
    });
    stored.into_iter().map(|(&section, piece)| (chunk_key(section, &inputs.groups), piece.clone())).collect()
}
