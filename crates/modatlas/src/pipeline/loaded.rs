//! A build between its two calls.

mod drawn;
pub(crate) mod sprite;

use self::drawn::Drawn;
use self::sprite::LoadedSprite;
use super::error::BuildError;
use super::inputs::Inputs;
use super::load::worker::Need;
use super::loader::Loader;
use super::options::BuildOptions;
use super::plan::Plan;
use super::plan::entry::Entry;
use super::plan::explain::Explanation;
use super::reserve::Reservations;
use super::resolve::Contents;
use super::reuse::basis::Basis;
use super::reuse::key;
use super::survey::Survey;
use crate::atlas::Atlas;
use crate::catalog::Catalog;
use crate::common::digest::Digest;
use crate::common::name::{BASE, Name, WHITE, normalize};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{Size, area};
use crate::pixels::Pixmap;
use crate::platform::pace::{block_on, pause_before_pass};
use crate::platform::workers::in_pool;

/// Frames that are decoded, edited and trimmed, but not yet packed.
pub struct Loaded {
    pub(super) loader: Loader,
    /// With a cache: stands for the build, but for what the game's code makes.
    key: Option<Digest>,
    /// False while the cache's blueprint will do. The loader's plan is then empty.
    is_planned: bool,
}

impl Catalog {
    /// Decodes, edits and trims what is reserved, on all cores. Each file is decoded once, unless the cache has what
    /// it comes to. The game's mutations always run.
    ///
    /// What a texture budget reduces, or a floor on quality takes out of compression, is made again when it is resolved.
    #[doc(hidden)]
    pub fn load(&self, reservations: Reservations, options: &BuildOptions) -> Result<Loaded, BuildError> {
        block_on(self.load_async(reservations, options))
    }

    pub(super) async fn load_async(
        &self,
        reservations: Reservations,
        options: &BuildOptions,
    ) -> Result<Loaded, BuildError> {
        let in_code = reservations.definitions().map(|(name, definition)| (name.clone(), definition.clone()));
        self.0.game().note_code_definitions(in_code.collect());
        let inputs = Inputs::new(self, reservations, options, self.0.limits().memory());
        in_pool(inputs.threads(), async || {
            let mut survey = Survey::new(options.cache.is_some());
            let key =
                if let Some(shelf) = &inputs.shelf { Some(key::find(&inputs, shelf, &mut survey).await) } else { None };
            let has_blueprint =
                inputs.shelf.as_ref().zip(key).is_some_and(|(shelf, key)| !key::needs_code(&inputs) && shelf.has(key));
            let mut loaded = Loaded { loader: Loader::new(inputs, survey), key, is_planned: false };
            if !has_blueprint {
                loaded.planned().await?;
            }
            Ok(loaded)
        })
        .await
    }
}

impl Loaded {
    pub(super) fn of_patch(loader: Loader) -> Self {
        Self { loader, key: None, is_planned: true }
    }

    /// Plans and loads, unless that is done.
    async fn planned(&mut self) -> Result<&mut Loader, BuildError> {
        if !self.is_planned {
            self.loader.plan(false).await?;
            self.loader.start(|plan, _| plan.packed()).await?;
            self.is_planned = true;
        }
        Ok(&mut self.loader)
    }

    /// How each loaded sprite came to be, and each sprite that those are made from. A sprite comes
    /// after its sources.
    pub fn explain(&mut self) -> Result<Vec<Explanation>, BuildError> {
        block_on(in_pool(self.loader.inputs.threads(), async || self.planned().await?.plan(true).await))?;
        Ok(std::mem::take(&mut self.loader.plan.explanations))
    }

    /// Like [`explain`](Self::explain), but also for the images that nothing uses. It decodes none of those, and
    /// adds no problem to the build.
    #[doc(hidden)]
    pub fn explain_every_name(&mut self) -> Result<Vec<Explanation>, BuildError> {
        block_on(in_pool(self.loader.inputs.threads(), async || self.planned().await.map(drop)))?;
        let Loader { inputs, survey, .. } = &mut self.loader;
        let asked_for = inputs.extra.len();
        inputs.extra.extend(inputs.catalog.0.images.keys().cloned());
        let plan = block_on(in_pool(inputs.threads(), async || Plan::new(inputs, survey, true).await));
        inputs.extra.truncate(asked_for);
        Ok(plan?.explanations)
    }

    /// The named sprites' frames, whether or not they are reserved. `None` for a name that is
    /// unknown, broken or promised.
    pub fn read(&mut self, names: &[impl AsRef<str>]) -> Result<Vec<Option<LoadedSprite>>, BuildError> {
        block_on(self.read_async(names))
    }

    pub(super) async fn read_async(
        &mut self,
        names: &[impl AsRef<str>],
    ) -> Result<Vec<Option<LoadedSprite>>, BuildError> {
        let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
        in_pool(self.loader.inputs.threads(), async || {
            let loader = self.planned().await?;
            let names: Vec<Name> = names.iter().map(|name| loader.current_name(name)).collect();
            if names.iter().any(|name| **name != *WHITE && loader.plan.find(name).is_none()) {
                loader.inputs.extra.extend(names.iter().cloned());
                loader.plan(false).await?;
            }
            let lossless = |plan: &Plan, inputs: &Inputs| {
                let drawn =
                    names.iter().filter_map(|name| plan.find(name)).filter(|&id| plan.entries[id].promise().is_none());
                drawn.map(|id| (id, plan.entries[id].form.lossless(&inputs.groups))).collect()
            };
            loop {
                loader.load_chosen(lossless, Need::Pixels).await?;
                let Loader { plan, frames, inputs, .. } = loader;
                if let Ok(sprites) = names.iter().map(|name| LoadedSprite::read(name, plan, frames, inputs)).collect() {
                    return Ok(sprites);
                }
            }
        })
        .await
    }

    /// The [promised](crate::Reservations::promise) names that no mod has replaced and that still lack
    /// their pixels, each with the size that those should have.
    pub fn promised(&self) -> Vec<(String, [u32; 2])> {
        let Loader { plan, frames, .. } = &self.loader;
        let open = |entry: &Entry| {
            let recipe = &plan.recipes[entry.promise()?];
            let is_settled = frames.failure(entry).is_some() || frames.supplied.contains_key(&recipe.digest);
            (!is_settled).then(|| (entry.name.to_string(), recipe.size))
        };
        plan.entries.iter().filter_map(open).collect()
    }

    /// Keeps a promise, or says why it can't be kept; the name then shows the placeholder.
    pub fn supply(&mut self, name: &str, pixels: Result<Pixmap, Problem>) {
        let Loader { plan, frames, .. } = &mut self.loader;
        let Some(entry) = plan.find(&normalize(name)).map(|id| &plan.entries[id]) else { return };
        let Some(recipe) = entry.promise() else { return };
        match pixels {
            Ok(pixels) => {
                let pixels = if area(pixels.size()) == 0 { Pixmap::new(1, 1) } else { pixels };
                frames.supplied.insert(plan.recipes[recipe].digest, pixels);
            }
            Err(problem) => frames.fail(entry.name.clone(), problem.for_sprite(&entry.name)),
        }
    }

    /// Fits the frames to the texture budget, packs them in one batch and draws the pages. All that the build held
    /// is freed.
    pub fn resolve(self) -> Result<Atlas, BuildError> {
        Ok(block_on(self.resolve_and_record(false))?.0)
    }

    /// The basis is made only if it is asked for.
    pub(super) async fn resolve_and_record(mut self, wants_basis: bool) -> Result<(Atlas, Option<Basis>), BuildError> {
        self.give_up(self.promised());
        in_pool(self.loader.inputs.threads(), async move || {
            let recalled = match self.key.filter(|_| !self.is_planned) {
                Some(key) => Drawn::recall(key, &self.loader.inputs).await,
                None => None,
            };
            let Drawn { pages, contents, findings, from_cache, new_chunks } = match recalled {
                Some(drawn) => drawn,
                None => {
                    self.planned().await?;
                    Drawn::new(&mut self.loader, self.key, wants_basis).await?
                }
            };
            let Loader { inputs, survey, .. } = &self.loader;
            pause_before_pass(contents.sprites.len()).await;
            let basis = wants_basis
                .then(|| Basis { headers: survey.headers(inputs.catalog()).into(), findings: findings.into() });
            let cache_write =
                inputs.shelf.as_ref().zip(self.key).and_then(|(shelf, key)| shelf.finish(key, new_chunks));
            let renames = inputs.catalog.stack().renames().clone();
            let Contents { sprites, placeholder, white, mods, problems } = contents;
            Ok((Atlas { pages, sprites, placeholder, white, mods, problems, from_cache, cache_write, renames }, basis))
        })
        .await
    }

    /// Fails each promise that was never kept, so that it shows the placeholder.
    pub(super) fn give_up(&mut self, promised: Vec<(String, Size)>) {
        let problem =
            Problem::new(ProblemCode::BakeFailed, "the game promised its pixels, but supplied none").in_mod(BASE);
        promised.iter().for_each(|(name, _)| self.supply(name, Err(problem.clone())));
    }
}

impl std::fmt::Debug for Loaded {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Loaded").field("frames", &self.loader.frames.count()).finish_non_exhaustive()
    }
}
