//! A build between its two calls.

pub(crate) mod sprite;

use self::sprite::LoadedSprite;
use super::error::BuildError;
use super::fit::fit;
use super::inputs::Inputs;
use super::load::worker::Need;
use super::loader::{Loader, Resolved};
use super::options::BuildOptions;
use super::plan::Plan;
use super::plan::entry::Entry;
use super::plan::explain::Explanation;
use super::reserve::Reservations;
use super::resolve::Contents;
use super::reuse::{blueprint, key};
use super::survey::Survey;
use crate::atlas::Atlas;
use crate::catalog::Catalog;
use crate::common::digest::Digest;
use crate::common::name::{BASE, Name, WHITE, normalize};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{Size, area};
use crate::pixels::Pixmap;
use crate::platform::pace::block_on;
use crate::platform::workers::in_pool;

/// Frames that are decoded, edited and trimmed, but not yet packed.
pub struct Loaded {
    pub(super) loader: Loader,
    /// That of its blueprint, if it can have one.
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

    /// As [`load`](Self::load), with pauses.
    #[doc(hidden)]
    pub async fn load_async(&self, reservations: Reservations, options: &BuildOptions) -> Result<Loaded, BuildError> {
        let inputs = Inputs::new(self, reservations, options, self.0.limits().memory());
        Loaded::start(Loader::new(inputs, Survey::new(options.cache.is_some()))).await
    }
}

impl Loaded {
    /// Plans and loads, unless the cache has a blueprint.
    pub(super) async fn start(mut loader: Loader) -> Result<Self, BuildError> {
        loader.inputs.note_code_definitions();
        in_pool(loader.inputs.threads(), async || {
            let Loader { inputs, survey, .. } = &mut loader;
            let key = match inputs.cache() {
                Some(shelf) => Some(key::find(inputs, shelf, survey).await).filter(|_| !key::needs_code(inputs)),
                None => None,
            };
            let has_blueprint = inputs.cache().zip(key).is_some_and(|(shelf, key)| shelf.has(key));
            let mut loaded = Self { loader, key, is_planned: false };
            if !has_blueprint {
                loaded.planned().await?;
            }
            Ok(loaded)
        })
        .await
    }

    pub(super) fn of_planned(loader: Loader) -> Self {
        loader.inputs.note_code_definitions();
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
                loader.load_chosen(lossless, Need::PixelsInMemory).await?;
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
            let recipe = &plan.recipes[entry.promise().filter(|_| !entry.is_unloaded)?];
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
        block_on(self.resolve_async())
    }

    /// As [`resolve`](Self::resolve), with pauses.
    pub async fn resolve_async(mut self) -> Result<Atlas, BuildError> {
        self.give_up(self.promised());
        in_pool(self.loader.inputs.threads(), async move || {
            let Resolved { pages, contents, from_cache, new_chunks, .. } = self.draw().await?;
            let inputs = &self.loader.inputs;
            let cache_write = inputs.cache().and_then(|shelf| shelf.finish(new_chunks));
            let renames = inputs.catalog.stack().renames().clone();
            let Contents { sprites, placeholder, white, mods, problems, .. } = contents;
            Ok(Atlas { pages, sprites, placeholder, white, mods, problems, from_cache, cache_write, renames })
        })
        .await
    }

    /// Draws every page: from a blueprint, if the cache has all that it calls for.
    pub(super) async fn draw(&mut self) -> Result<Resolved, BuildError> {
        let progress = self.loader.inputs.progress().clone();
        if let Some(key) = self.key.filter(|_| !self.is_planned)
            && let Ok(recalled) = blueprint::follow(key, &mut self.loader.inputs).await
            && !progress.is_cancelled()
        {
            progress.reach(1.0);
            return Ok(recalled);
        }
        self.planned().await?;
        let loader = &mut self.loader;
        let mut resolved = loop {
            let packed = fit(loader, |plan, _| plan.packed()).await?;
            match loader.draw(packed, None).await? {
                Ok(resolved) => break resolved,
                Err(_) => loader.frames.has_missed = true,
            }
        };
        // The game may have read sprites since the key was taken.
        if let Some((shelf, key)) = loader.inputs.cache().zip(self.key)
            && !key::needs_code(&loader.inputs)
            && !shelf.has(key)
        {
            let bytes = blueprint::write(&resolved.layout, &resolved.contents, &loader.inputs.groups);
            resolved.new_chunks.extend(bytes.map(|bytes| (key, bytes)));
        }
        Ok(resolved)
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
