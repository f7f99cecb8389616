//! The builds of a running game. Each after the first changes only what differs.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use super::change::Change;
use super::change::inventory::{Holdings, Inventory, Origins, Place};
use super::change::placed::Placed;
use super::change::placer::{Placer, Wanted};
use super::error::BuildError;
use super::fit::fit;
use super::inputs::Inputs;
use super::loaded::Loaded;
use super::loaded::sprite::LoadedSprite;
use super::loader::{Loader, Packed, Resolved};
use super::options::{BuildOptions, Demand};
use super::pack::Unplaced;
use super::reserve::Reservations;
use super::reuse::fingerprint::fingerprint;
use super::survey::Survey;
use crate::cache::shelf::Shelf;
use crate::cache::write::CacheWrite;
use crate::catalog::Catalog;
use crate::common::digest::{Digest, Digester, Raw};
use crate::common::name::{Name, PLACEHOLDER, WHITE, normalize};
use crate::common::problem::Problem;
use crate::pixels::Pixmap;
use crate::platform::pace::{self, pause_before_pass};
use crate::platform::workers::in_pool;

/// The atlas in use, and what has happened since it was built.
#[derive(Clone, Debug)]
pub struct Earlier {
    /// What it holds.
    pub inventory: Inventory,
    /// Whether its pages are still there, and can be written to.
    pub has_pages: bool,
    /// Whether to replace every page rather than hold much more than the old or the new ones take.
    pub is_frugal: bool,
    /// Every file and folder that has changed, with links resolved. `None` if any may have.
    pub changed_paths: Option<Vec<PathBuf>>,
    /// Normalized names that the game has set anew. Their mutations run again, and so do all if a file may have changed.
    pub redrawn: Vec<String>,
}

/// As [`Loaded`], but it can pause, and comes to a [`Change`].
pub struct Rebuild {
    loaded: Loaded,
    /// If its pages can stay.
    earlier: Option<Earlier>,
    /// Promises whose pixels those pages have.
    kept: HashSet<Name>,
    reads_every_file: bool,
}

impl Rebuild {
    /// As [`Catalog::load`], less what the `earlier` pages hold. The names in `sources` are planned too, for
    /// [`fingerprint`](Self::fingerprint).
    pub async fn load(
        catalog: &Catalog,
        reservations: Reservations,
        options: &BuildOptions,
        earlier: Option<Earlier>,
        sources: &[String],
    ) -> Result<Self, BuildError> {
        // The plan covers the whole game, whose pages may since have taken their share of the memory.
        let mut inputs = Inputs::new(catalog, reservations, options, catalog.0.memory);
        let notes = earlier.as_ref().map(|earlier| earlier.inventory.origins.notes.clone()).unwrap_or_default();
        inputs.shelf = (options.demand != Demand::Nothing).then(|| Shelf::new(options.cache.clone(), notes));
        earlier.iter().for_each(|it| inputs.slice_numbers.clone_from(&it.inventory.origins.fresh.slice_numbers));
        let mut survey = Survey::new(inputs.shelf.is_some());
        let mut reads_every_file = true;
        if let Some(Earlier { inventory, changed_paths: Some(paths), .. }) = &earlier {
            survey.trust(inventory.origins.headers.clone(), paths);
            reads_every_file = false;
        }
        let mut loader = Loader::new(inputs, survey);
        let names: Vec<_> = sources.iter().map(|name| Name::from(&**name)).collect();
        loader.inputs.extra.extend(names);

        let rules = rules_of(&loader.inputs);
        let Some(earlier) = earlier.filter(|it| it.has_pages && it.inventory.origins.rules == rules) else {
            return Ok(Self {
                loaded: Loaded::start(loader).await?,
                earlier: None,
                kept: <_>::default(),
                reads_every_file,
            });
        };
        earlier.inventory.origins.groups.subgroups().into_iter().for_each(|it| _ = loader.inputs.groups.subgroup(it));
        loader.frames.store.on_pages =
            Arc::new(earlier.inventory.holdings.placements.iter().map(|it| it.cell).collect());
        let loaded = in_pool(loader.inputs.threads(), async || {
            loader.plan(false).await?;
            if earlier.changed_paths.as_ref().is_some_and(Vec::is_empty) {
                let is_kept = |name: &Name| !earlier.redrawn.iter().any(|redrawn| **redrawn == **name);
                loader.frames.recall_mutated(&earlier.inventory.origins.drawn_by_code, &loader.plan, is_kept);
            }
            loader.start(|plan, _| plan.packed()).await?;
            Ok::<_, BuildError>(Loaded::of_planned(loader))
        })
        .await?;
        Ok(Self { loaded, earlier: Some(earlier), kept: <_>::default(), reads_every_file })
    }

    /// See [`Loaded::read`].
    pub async fn read(&mut self, names: &[impl AsRef<str>]) -> Result<Vec<Option<LoadedSprite>>, BuildError> {
        self.loaded.read_async(names).await
    }

    /// See [`Loaded::promised`].
    pub fn promised(&self) -> Vec<(String, [u32; 2])> {
        let mut promised = self.loaded.promised();
        promised.retain(|(name, _)| !self.kept.contains(&**name));
        promised
    }

    /// See [`Loaded::supply`].
    pub fn supply(&mut self, name: &str, pixels: Result<Pixmap, Problem>) {
        self.loaded.supply(name, pixels);
    }

    /// Stands for all that these sprites show, and for the absence of those that don't exist. `None` if that can't be told.
    pub fn fingerprint(&self, names: &[String]) -> Option<u128> {
        let (loader, mut digester) = (&self.loaded.loader, Digester::default());
        let mut each = Vec::with_capacity(names.len());
        for name in names {
            let entry = loader.plan.find(&loader.current_name(name)).map(|id| &loader.plan.entries[id]);
            each.push(match entry {
                Some(entry) => Raw(fingerprint(entry, loader, &mut digester)?),
                None => Raw(0),
            });
        }
        Some(digester.of(&each))
    }

    /// Whether the pages in use have all that is needed of a promise's pixels.
    pub fn can_keep(&self, name: &str) -> bool {
        let Loader { plan, frames, inputs, .. } = &self.loaded.loader;
        let stored = || {
            let entry = &plan.entries[plan.find(&normalize(name))?];
            self.earlier
                .as_ref()?
                .inventory
                .origins
                .drawn_by_code
                .get(&(plan.recipes[entry.promise()?].digest, entry.form))
        };
        stored().is_some_and(|stored| frames.store.is_on_pages(stored.cell, inputs))
    }

    /// Keeps a promise with the pixels that it was last supplied, if it [can](Self::can_keep).
    pub fn keep(&mut self, name: &str) {
        let can_keep = self.can_keep(name);
        let Loader { plan, frames, .. } = &mut self.loaded.loader;
        if can_keep && let Some((earlier, id)) = self.earlier.as_ref().zip(plan.find(&normalize(name))) {
            frames.recall_drawn(&earlier.inventory.origins.drawn_by_code, &plan.entries[id], &plan.recipes);
            self.kept.insert(plan.entries[id].name.clone());
        }
    }

    /// If it keeps no page and has no cache, its pages will be [undrawn](Change::undrawn).
    pub fn compose_late(&mut self) {
        self.loaded.loader.composes_late = true;
    }

    /// See [`Loaded::resolve`]. It is `None` if the budget leaves no way but to replace every page.
    ///
    /// `is_pinned` says whether the game still has handles to a place that an earlier change has vacated.
    pub async fn resolve(mut self, is_pinned: impl Fn(Place) -> bool + Sync) -> Result<Option<Change>, BuildError> {
        self.loaded.give_up(self.promised());
        let Self { mut loaded, earlier, kept, reads_every_file } = self;
        in_pool(loaded.loader.inputs.threads(), async || {
            let Some(earlier) = earlier else {
                let mut resolved = loaded.draw().await?;
                let holdings = Holdings::new(&resolved.layout, &mut resolved.pages);
                let new_pages = (0..).zip(std::mem::take(&mut resolved.pages)).collect();
                let change = conclude(loaded.loader, resolved, holdings, reads_every_file).await;
                let changed = pace::map(change.inventory.sprites().keys(), Arc::clone).await;
                return Ok(Some(Change { new_pages, changed, ..change }));
            };
            let (mut loader, old) = (loaded.loader, &*earlier.inventory.holdings);
            loop {
                let mut packed = fit(&mut loader, |plan, _| plan.packed()).await?;
                if !has_pixels_of(&kept, &packed, &loader) {
                    return Ok(None);
                }
                let Some(placed) = place(&mut packed, &earlier, &loader.inputs, &is_pinned).await else {
                    return Ok(None);
                };
                let Ok(mut resolved) = loader.draw(packed, Some(&placed.to_compose)).await? else { continue };
                let composed = std::mem::take(&mut resolved.pages);
                let (holdings, new_pages, transfers) = placed.finish(composed, old, &loader.inputs.groups).await;
                let change = conclude(loader, resolved, holdings, reads_every_file).await;
                let changed = change.inventory.changed_since(&earlier.inventory);
                return Ok(Some(Change { is_fresh: false, new_pages, transfers, changed, ..change }));
            }
        })
        .await
    }
}

fn rules_of(Inputs { groups, options, .. }: &Inputs) -> Digest {
    Digester::default().of(&(groups.stated(), options.alpha_mask, options.max_array_layers, options.pad_arrays))
}

/// The budget may want a kept promise in another form, for which it would have to be drawn again.
fn has_pixels_of(kept: &HashSet<Name>, Packed { described, .. }: &Packed, loader: &Loader) -> bool {
    let is_there = |sprite: &&Unplaced| {
        kept.contains(&sprite.name) && loader.frames.store.is_on_pages(sprite.cells[0].cell, &loader.inputs)
    };
    let is_planned =
        |name: &&Name| loader.plan.find(name).is_some_and(|id| loader.plan.entries[id].promise().is_some());
    described.sprites.iter().filter(is_there).count() == kept.iter().filter(is_planned).count()
}

/// Moves the sprites from their places in a fresh layout to places beside the `earlier` ones.
async fn place(
    Packed { described, layout }: &mut Packed,
    Earlier { inventory: earlier, is_frugal, .. }: &Earlier,
    inputs: &Inputs,
    is_pinned: impl Fn(Place) -> bool,
) -> Option<Placed> {
    /// More than a page with room to spare takes.
    const ELBOW_ROOM: u64 = 8 << 20;
    let old = &*earlier.holdings;
    let loose = layout.bytes(&inputs.groups) / 4 * 5;
    let frugal = loose.max(old.bytes() / 4 * 5) + (1 << 20);
    let budget = if *is_frugal { inputs.budget().min(frugal) } else { inputs.budget() };
    let may_spare = old.bytes().max(loose) + ELBOW_ROOM.min(old.bytes() + (1 << 20)) <= budget;
    let before = |name: &str| match name {
        PLACEHOLDER => Some(&earlier.contents.placeholder),
        WHITE => Some(&earlier.contents.white),
        _ => earlier.sprites().get(name),
    };
    let mut wanted: Vec<_> = (described.sprites.iter_mut())
        .map(|Unplaced { name, sprite, cells, .. }| Wanted {
            sprite,
            cells: cells.iter().map(|stored| stored.cell).collect(),
            before: before(name),
        })
        .collect();
    wanted.sort_by_key(|wanted| wanted.cells[0].group);
    let mut placer = Placer::new(old, &inputs.groups, is_pinned);
    for members in wanted.chunk_by_mut(|a, b| a.cells[0].group == b.cells[0].group) {
        placer.place_group(members, layout, may_spare).await;
    }
    let placed = placer.finish();
    let needed = if placed.needs_both() || *is_frugal { placed.peak_bytes(old) } else { placed.holdings.bytes() };
    (needed <= budget).then_some(placed)
}

/// A fresh change, which still lacks its pages.
async fn conclude(loader: Loader, resolved: Resolved, holdings: Holdings, reads_every_file: bool) -> Change {
    pause_before_pass(loader.inputs.catalog().images.len()).await;
    let Loader { inputs, survey, .. } = loader;
    let Resolved { layout, contents, undrawn, new_chunks, drawn_by_code, from_cache, .. } = resolved;
    let cache_write: Option<CacheWrite> = inputs.shelf.as_ref().and_then(|shelf| shelf.finish(new_chunks));
    let origins = Origins {
        rules: rules_of(&inputs),
        headers: survey.headers(inputs.catalog()).into(),
        notes: inputs.shelf.map(|shelf| shelf.into_notes(reads_every_file)).unwrap_or_default(),
        groups: inputs.groups,
        drawn_by_code,
        fresh: layout,
    };
    let inventory = Inventory { holdings: holdings.into(), contents: contents.into(), origins: origins.into() };
    let (new_pages, transfers, changed) = <_>::default();
    Change { inventory, is_fresh: true, new_pages, undrawn, transfers, changed, from_cache, cache_write }
}
