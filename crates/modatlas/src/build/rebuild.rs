//! The builds of a running game, which can be patches on the last full one.

use super::error::BuildError;
use super::inputs::Inputs;
use super::loaded::Loaded;
use super::loaded::sprite::LoadedSprite;
use super::options::BuildOptions;
use super::reserve::Reservations;
use super::resolve::Resolved;
use super::reuse::basis::Basis;
use super::reuse::patch::{Changes, Comparison, Patch, SortedOut};
use super::survey::Survey;
use crate::atlas::Atlas;
use crate::catalog::Catalog;
use crate::common::problem::Problem;
use crate::pixels::Pixmap;
use crate::platform::workers::in_pool;

/// As [`Loaded`], but its result may be a patch.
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
}

impl Rebuild {
    /// As [`Catalog::load`]. With `changes` it loads only what they affect, and uses no cache.
    pub fn load(
        catalog: &Catalog,
        reservations: Reservations,
        options: &BuildOptions,
        changes: Option<Changes>,
    ) -> Result<Self, BuildError> {
        let Some(changes) = changes else {
            return Ok(Self { loaded: catalog.load(reservations, options)?, comparison: None });
        };
        // The plan covers the whole game, whose pages have since taken their share of the memory.
        let inputs = Inputs::new(catalog, reservations, options, catalog.0.memory);
        in_pool(inputs.threads(), || {
            let mut loaded = Loaded::planned(inputs, Survey::since(changes.basis.headers.clone(), &changes.paths))?;
            let comparison = Comparison::new(changes);
            loaded.load_frames(|plan, inputs| comparison.sort_out(plan, inputs).changed)?;
            Ok(Self { loaded, comparison: Some(comparison) })
        })
    }

    /// See [`Loaded::read`].
    pub fn read(&mut self, names: &[impl AsRef<str>]) -> Result<Vec<Option<LoadedSprite>>, BuildError> {
        self.loaded.read(names)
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
        let drawn_from: Vec<_> = drawn_from.iter().map(|source| self.loaded.current_name(source.as_ref())).collect();
        let (plan, inputs) = (self.loaded.plan(), self.loaded.inputs());
        self.comparison.as_mut().is_some_and(|comparison| comparison.keep(name, &drawn_from, plan, inputs))
    }

    /// See [`Loaded::resolve`].
    pub fn resolve(mut self) -> Result<Rebuilt, BuildError> {
        self.loaded.give_up(self.promised());
        match self.comparison {
            Some(comparison) => {
                in_pool(self.loaded.inputs().threads(), || patch(self.loaded, &comparison)).map(Rebuilt::Patch)
            }
            None => self.loaded.resolve_with_basis().map(|(atlas, basis)| Rebuilt::Full(atlas.into(), basis)),
        }
    }
}

fn patch(mut loaded: Loaded, comparison: &Comparison) -> Result<Patch, BuildError> {
    loaded.load_frames(|plan, inputs| comparison.sort_out(plan, inputs).changed)?;
    let plan = loaded.plan();
    let SortedOut { changed, unchanged, held } = comparison.sort_out(plan, loaded.inputs());
    let [unchanged, held] =
        [unchanged, held].map(|ids| ids.into_iter().map(|id| plan.entries[id].name.clone()).collect());

    let mut described = loaded.describe(&changed);
    let is_skipped = |name: &String| plan.find(name).is_some_and(|id| changed.binary_search(&id).is_err());
    let earlier = comparison.changes.basis.remarks.iter();
    described.remarks.extend(earlier.filter(|remark| remark.sprite.as_ref().is_some_and(is_skipped)).cloned());
    let Resolved { pages, sprites, mods, problems, .. } = loaded.into_pages(described, false)?;
    Ok(Patch { pages, sprites, unchanged, held, mods, problems })
}
