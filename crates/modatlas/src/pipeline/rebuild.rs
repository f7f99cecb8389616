//! The builds of a running game, which can be patches on the last full one.

use super::error::BuildError;
use super::fit::fit_whole;
use super::inputs::Inputs;
use super::loaded::Loaded;
use super::loaded::sprite::LoadedSprite;
use super::loader::{Loader, Resolved};
use super::options::BuildOptions;
use super::reserve::Reservations;
use super::resolve::Contents;
use super::reuse::basis::Basis;
use super::reuse::patch::{Changes, Comparison, Patch, SortedOut};
use super::survey::Survey;
use crate::atlas::Atlas;
use crate::catalog::Catalog;
use crate::common::problem::Problem;
use crate::pixels::Pixmap;
use crate::platform::workers::in_pool;

/// As [`Loaded`], but it can pause, and its result may be a patch.
pub struct Rebuild {
    loaded: Loaded,
    /// For a patch.
    comparison: Option<Comparison>,
}

/// What a [`Rebuild`] comes to.
#[derive(Debug)]
pub enum Rebuilt {
    /// A whole atlas, and what later patches on it need.
    Full(Box<Atlas>, Basis),
    /// Only what differs from one.
    Patch(Patch),
    /// The patch would be past the texture budget, so only a full build will do.
    NoRoom,
}

impl Rebuild {
    /// As [`Catalog::load`]. With `changes` it loads only what they affect, and uses no cache, and takes the texture budget for
    /// the room that is left.
    pub async fn load(
        catalog: &Catalog,
        reservations: Reservations,
        options: &BuildOptions,
        changes: Option<Changes>,
    ) -> Result<Self, BuildError> {
        let Some(changes) = changes else {
            return Ok(Self { loaded: catalog.load_async(reservations, options).await?, comparison: None });
        };
        // The plan covers the whole game, whose pages have since taken their share of the memory.
        let inputs = Inputs { shelf: None, ..Inputs::new(catalog, reservations, options, catalog.0.memory) };
        in_pool(inputs.threads(), async || {
            let mut loader = Loader::new(inputs, Survey::since(changes.basis.headers.clone(), &changes.paths));
            loader.plan(false).await?;
            let comparison = Comparison::new(changes);
            loader.start(|plan, inputs| comparison.sort_out(plan, inputs).changed).await?;
            Ok(Self { loaded: Loaded::of_patch(loader), comparison: Some(comparison) })
        })
        .await
    }

    /// See [`Loaded::read`].
    pub async fn read(&mut self, names: &[impl AsRef<str>]) -> Result<Vec<Option<LoadedSprite>>, BuildError> {
        self.loaded.read_async(names).await
    }

    /// See [`Loaded::promised`].
    pub fn promised(&self) -> Vec<(String, [u32; 2])> {
        let mut promised = self.loaded.promised();
        promised.retain(|(name, _)| !self.comparison.as_ref().is_some_and(|comparison| comparison.is_kept(name)));
        promised
    }

    /// See [`Loaded::supply`].
    pub fn supply(&mut self, name: &str, pixels: Result<Pixmap, Problem>) {
        self.loaded.supply(name, pixels);
    }

    /// In a patch: keeps the pixels that the full build was supplied for `name`, if neither it nor
    /// any sprite of `drawn_from` has changed since. Returns whether it did.
    pub fn keep_supplied(&mut self, name: &str, drawn_from: &[impl AsRef<str>]) -> bool {
        let drawn_from: Vec<_> =
            drawn_from.iter().map(|source| self.loaded.loader.current_name(source.as_ref())).collect();
        let (plan, inputs) = (&self.loaded.loader.plan, &self.loaded.loader.inputs);
        self.comparison.as_mut().is_some_and(|comparison| comparison.keep(name, &drawn_from, plan, inputs))
    }

    /// See [`Loaded::resolve`].
    pub async fn resolve(mut self) -> Result<Rebuilt, BuildError> {
        self.loaded.give_up(self.promised());
        if let Some(comparison) = self.comparison {
            return in_pool(self.loaded.loader.inputs.threads(), async || patch(self.loaded.loader, &comparison).await)
                .await;
        }
        let (atlas, basis) = self.loaded.resolve_and_record(true).await?;
        Ok(Rebuilt::Full(atlas.into(), basis.expect("it was asked for")))
    }
}

async fn patch(mut loader: Loader, comparison: &Comparison) -> Result<Rebuilt, BuildError> {
    let Some(mut packed) = fit_whole(&mut loader, |plan, inputs| comparison.sort_out(plan, inputs).changed).await?
    else {
        return Ok(Rebuilt::NoRoom);
    };
    let plan = &loader.plan;
    let SortedOut { changed, unchanged, held } = comparison.sort_out(plan, &loader.inputs);
    let [unchanged, held] =
        [unchanged, held].map(|ids| ids.into_iter().map(|id| plan.entries[id].name.clone()).collect());

    let is_skipped = |name: &String| plan.find(name).is_some_and(|id| changed.binary_search(&id).is_err());
    let earlier = comparison.changes.basis.findings.remarks.iter();
    packed.described.remarks.extend(earlier.filter(|remark| remark.sprite.as_ref().is_some_and(is_skipped)).cloned());
    let Ok(Resolved { pages, contents: Contents { sprites, mods, problems, .. }, .. }) = loader.draw(packed).await?
    else {
        unreachable!("a patch has no cache to lose pixels")
    };
    Ok(Rebuilt::Patch(Patch { pages, sprites, unchanged, held, mods, problems }))
}
