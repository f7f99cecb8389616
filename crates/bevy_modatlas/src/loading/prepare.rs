//! Turning a finished atlas or patch into handles, off the main thread.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::asset::AssetHandleProvider;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use modatlas::internal::{Basis, PLACEHOLDER, Patch, Rebuild, Rebuilt, Renames, WHITE, pause, pause_before_pass};
use modatlas::{Atlas, BuildError, CacheWrite, Output, Page, Problem, Summary};

use super::device::RoomProbe;
use super::triggers::Remains;
use crate::atlas::handles::{PageTexture, SpriteHandles, rect_of};
use crate::atlas::{AtlasPage, ModAtlasInner};
use crate::status::AtlasReady;

pub(super) struct Preparer {
    pub images: AssetHandleProvider,
    pub layouts: AssetHandleProvider,
    /// For a patch.
    pub last_full: Option<Arc<ModAtlasInner>>,
    pub shown: Option<Arc<ModAtlasInner>>,
    pub passed_over: Vec<Problem>,
    pub renames: Option<Renames>,
    /// Whether uncompressed pages keep their pixels after the upload.
    pub keeps_pixels: bool,
}

/// An atlas whose handles exist, but whose assets don't yet.
pub(super) struct Prepared {
    pub contents: Arc<ModAtlasInner>,
    pub assets: NewAssets,
    pub message: AtlasReady,
    /// For a full build.
    pub basis: Option<Basis>,
    pub cache_write: Option<CacheWrite>,
    pub remains: Remains,
}

impl Prepared {
    /// Whether the device can hold the pages beside what it has now.
    pub fn fits(&self, device: Option<&RoomProbe>) -> bool {
        device.is_none_or(|device| device.has_room_for(self.assets.pages.iter().map(|(_, page)| page)))
    }
}

pub(super) struct NewAssets {
    pub pages: Vec<(Handle<Image>, Page)>,
    pub layouts: Vec<(Handle<TextureAtlasLayout>, TextureAtlasLayout)>,
}

impl Preparer {
    /// `None` for a patch that has no room.
    pub async fn finish(self, loaded: Rebuild) -> Result<Option<Box<Prepared>>, BuildError> {
        Ok(match loaded.resolve().await? {
            Rebuilt::Full(atlas, basis) => Some(Box::new(self.whole(*atlas, basis).await)),
            Rebuilt::Patch(patch) => Some(Box::new(self.patched(patch).await)),
            Rebuilt::NoRoom => None,
        })
    }

    async fn whole(&self, atlas: Atlas, basis: Basis) -> Prepared {
        let summary = atlas.summary();
        let (mut assets, sprites) = self.handles(atlas.pages, atlas.sprites).await;
        let placeholder = assets.add_sprite(PLACEHOLDER.into(), &atlas.placeholder, &self.layouts);
        let white = assets.add_sprite(WHITE.into(), &atlas.white, &self.layouts);
        let (pages, renames) = (assets.describe_pages(self.keeps_pixels).collect(), self.renames.clone());
        let contents = Arc::new(ModAtlasInner::new(sprites, pages, placeholder, white, summary, renames));
        let message = self.differences(&contents);
        Prepared { contents, assets, message, basis: Some(basis), cache_write: atlas.cache_write, remains: default() }
    }

    /// Lays the patch over the last full build.
    async fn patched(&self, patch: Patch) -> Prepared {
        let last_full = self.last_full.as_ref().expect("a patch is asked for only on top of a full build");
        let shown = self.shown.as_ref().unwrap_or(last_full);
        let pages_of = |sprites: &[Arc<SpriteHandles>]| -> HashSet<_> {
            sprites.iter().flat_map(|sprite| sprite.all_frames()).map(|frame| frame.image.id()).collect()
        };
        let (mut assets, mut sprites) = self.handles(patch.pages, patch.sprites).await;
        let used = pages_of(&sprites);
        assets.pages.retain(|(image, _)| used.contains(&image.id()));

        // What is held may lie on an earlier patch's pages, which then stay too.
        let held: Vec<_> = patch.held.iter().filter_map(|name| shown.find(name)).cloned().collect();
        let mut held_pages = pages_of(&held);
        last_full.pages.iter().for_each(|page| _ = held_pages.remove(&page.image.id()));
        let is_held = |page: &&Arc<AtlasPage>| held_pages.contains(&page.image.id());
        let earlier_pages = last_full.pages.iter().chain(shown.pages.iter().filter(is_held)).cloned();
        let pages: Vec<_> = earlier_pages.chain(assets.describe_pages(self.keeps_pixels)).collect();
        let remains = Remains {
            has_overflow: !sprites.is_empty() || patch.unchanged.len() != last_full.sprites.len(),
            shows_old_art: !held.is_empty() || !self.passed_over.is_empty(),
        };
        sprites.extend(held.into_iter().chain(patch.unchanged.iter().filter_map(|name| last_full.find(name)).cloned()));
        sprites.sort_by(|a, b| a.name.cmp(&b.name));

        let mut summary = Summary::default();
        (summary.mods, summary.sprite_count) = (patch.mods, sprites.len());
        (summary.page_count, summary.page_bytes) = (pages.len(), pages.iter().map(|page| page.bytes).sum());
        summary.problems = [patch.problems, self.passed_over.clone()].concat();
        summary.problems.sort();
        summary.reduced.clone_from(&last_full.summary.reduced);
        let contents = Arc::new(ModAtlasInner::new(
            sprites,
            pages,
            last_full.placeholder.clone(),
            last_full.white.clone(),
            summary,
            self.renames.clone(),
        ));
        let message = self.differences(&contents);
        Prepared { contents, assets, message, basis: None, cache_write: None, remains }
    }

    async fn handles(
        &self,
        pages: Vec<Page>,
        sprites: BTreeMap<Arc<str>, modatlas::Sprite>,
    ) -> (NewAssets, Vec<Arc<SpriteHandles>>) {
        let pages = pages.into_iter().map(|page| (self.images.reserve_handle().typed(), page)).collect();
        let mut assets = NewAssets { pages, layouts: Vec::with_capacity(sprites.len() + 2) };
        let mut handles = Vec::with_capacity(sprites.len());
        for (name, sprite) in sprites {
            pause().await;
            handles.push(assets.add_sprite(name, &sprite, &self.layouts));
        }
        // For the map of names.
        pause_before_pass(2 * handles.len()).await;
        (assets, handles)
    }

    fn differences(&self, contents: &ModAtlasInner) -> AtlasReady {
        let before = |name: &str| self.shown.as_ref()?.find(name);
        let changed = contents
            .sprites
            .iter()
            .filter(|sprite| !before(&sprite.name).is_some_and(|before| Arc::ptr_eq(before, sprite)));
        let removed =
            self.shown.iter().flat_map(|shown| &shown.sprites).filter(|sprite| contents.find(&sprite.name).is_none());
        let name = |sprite: &Arc<SpriteHandles>| sprite.name.clone();
        AtlasReady {
            changed: changed.map(name).collect(),
            removed: removed.map(name).collect(),
            is_full_build: self.last_full.is_none(),
        }
    }
}

impl NewAssets {
    /// Gives the sprite one layout. Bevy reads only its rects, so it serves every page that the
    /// sprite lies on, where one for each would grow with frames times pages.
    fn add_sprite(
        &mut self,
        name: Arc<str>,
        sprite: &modatlas::Sprite,
        handles: &AssetHandleProvider,
    ) -> Arc<SpriteHandles> {
        let place = |number: u32| {
            let (image, page) = &self.pages[number as usize];
            PageTexture { image: image.clone(), size: uvec2(page.width, page.height), filter: page.filter }
        };
        let layout = TextureAtlasLayout {
            size: place(sprite.frames[0].page).size,
            textures: sprite.frames.iter().map(rect_of).collect(),
        };
        let handle: Handle<_> = handles.reserve_handle().typed();
        self.layouts.push((handle.clone(), layout));
        Arc::new(SpriteHandles::new(name, sprite, &handle, place))
    }

    /// The pages as a game sees them. Their alpha masks move there.
    fn describe_pages(&mut self, keeps_pixels: bool) -> impl Iterator<Item = Arc<AtlasPage>> {
        self.pages.iter_mut().map(move |(image, page)| {
            // Bevy's own picking reads the pixels of a page that keeps them.
            let needs_mask = page.output == Output::Atlas && (page.compression.is_some() || !keeps_pixels);
            Arc::new(AtlasPage {
                image: image.clone(),
                size: uvec2(page.width, page.height),
                group: page.group.clone(),
                output: page.output,
                bytes: page.bytes(),
                compression: page.compression,
                alpha_mask: page.alpha_mask.take().filter(|_| needs_mask),
            })
        })
    }
}
