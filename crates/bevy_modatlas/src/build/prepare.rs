//! Turning a finished atlas into handles, off the main thread.

use std::sync::Arc;

use bevy::asset::AssetHandleProvider;
use bevy::prelude::*;
use modatlas::internal::{Basis, WHITE};
use modatlas::{BuildError, CacheWrite, Loaded, Page, Problem};

use crate::atlas::{AtlasPage, Contents, SpriteHandles, rect_of};
use crate::status::AtlasReady;

pub(super) struct Preparer {
    pub images: AssetHandleProvider,
    pub layouts: AssetHandleProvider,
    /// For a patch.
    pub foundation: Option<Arc<Contents>>,
    pub shown: Option<Arc<Contents>>,
    pub passed_over: Vec<Problem>,
    pub has_renderer: bool,
}

/// An atlas whose handles exist, but whose assets don't yet.
pub(super) struct Prepared {
    pub contents: Arc<Contents>,
    pub pages: Vec<(Handle<Image>, Page)>,
    pub layouts: Vec<(Handle<TextureAtlasLayout>, TextureAtlasLayout)>,
    pub message: AtlasReady,
    pub basis: Basis,
    pub cache_write: Option<CacheWrite>,
    /// Whether it differs from its foundation.
    pub has_overflow: bool,
    pub holds_old_art: bool,
}

impl Preparer {
    pub fn finish(self, loaded: Loaded) -> Result<Box<Prepared>, BuildError> {
        let mut atlas = loaded.resolve()?;
        let mut summary = atlas.summary();
        let mut new_pages: Vec<_> =
            atlas.pages.drain(..).map(|page| (self.images.reserve_handle().typed::<Image>(), page)).collect();
        let mut layouts = Vec::with_capacity(atlas.sprites.len() + 2);
        let mut publish =
            |name: Arc<str>, sprite: &modatlas::Sprite| Arc::new(self.sprite(name, sprite, &new_pages, &mut layouts));
        let mut sprites: Vec<_> = atlas.sprites.iter().map(|(name, sprite)| publish(name.clone(), sprite)).collect();
        let (placeholder, white) = match &self.foundation {
            Some(foundation) => (foundation.placeholder.clone(), foundation.white.clone()),
            None => (publish(":placeholder".into(), &atlas.placeholder), publish(WHITE.into(), &atlas.white)),
        };

        let (mut pages, mut holds_old_art, mut has_overflow) = (Vec::new(), false, false);
        if let Some((names, foundation)) = atlas.patch.as_ref().zip(self.foundation.as_ref()) {
            let in_use = |sprites: &[Arc<SpriteHandles>], image: &Handle<Image>| {
                sprites.iter().flat_map(|sprite| &sprite.frames).any(|frame| frame.image == *image)
            };
            new_pages.retain(|(image, _)| in_use(&sprites, image));
            let shown = self.shown.as_ref().unwrap_or(foundation);
            let held: Vec<_> = names.held.iter().filter_map(|name| shown.find(name)).cloned().collect();
            let is_extra = |page: &&Arc<AtlasPage>| {
                !foundation.pages.iter().any(|other| Arc::ptr_eq(page, other)) && in_use(&held, &page.image)
            };
            pages.extend(foundation.pages.iter().chain(shown.pages.iter().filter(is_extra)).cloned());
            holds_old_art = !held.is_empty();
            has_overflow = !sprites.is_empty() || names.unchanged.len() != foundation.sprites.len();
            sprites.extend(
                held.into_iter().chain(names.unchanged.iter().filter_map(|name| foundation.find(name)).cloned()),
            );
            sprites.sort_by(|a, b| a.name.cmp(&b.name));
        }
        pages.extend(new_pages.iter_mut().map(|(image, page)| {
            // Bevy's own picking reads the pixels of a page that keeps them.
            let alpha_mask = page.alpha_mask.take().filter(|_| page.output == modatlas::Output::Atlas);
            Arc::new(AtlasPage {
                image: image.clone(),
                size: uvec2(page.width, page.height),
                group: page.group.clone(),
                output: page.output,
                bytes: page.bytes(),
                alpha_mask,
            })
        }));
        (summary.sprite_count, summary.page_count, summary.page_bytes) =
            (sprites.len(), pages.len(), pages.iter().map(|page| page.bytes).sum());
        summary.problems.extend(self.passed_over.iter().cloned());
        summary.problems.sort();

        let by_name = (0..).zip(&sprites).map(|(at, sprite)| (sprite.name.clone(), at)).collect();
        let contents = Arc::new(Contents { sprites, by_name, pages, placeholder, white, summary });
        let message = self.differences(&contents);
        Ok(Box::new(Prepared {
            contents,
            pages: new_pages,
            layouts,
            message,
            basis: atlas.basis,
            cache_write: atlas.cache_write,
            has_overflow,
            holds_old_art,
        }))
    }

    /// Gives the sprite one layout. Bevy reads only its rects, so it serves every page that the
    /// sprite lies on, where one for each would grow with frames times pages.
    fn sprite(
        &self,
        name: Arc<str>,
        sprite: &modatlas::Sprite,
        pages: &[(Handle<Image>, Page)],
        layouts: &mut Vec<(Handle<TextureAtlasLayout>, TextureAtlasLayout)>,
    ) -> SpriteHandles {
        let place = |number: u32| {
            let (image, page) = &pages[number as usize];
            (image.clone(), uvec2(page.width, page.height))
        };
        let layout = TextureAtlasLayout {
            size: place(sprite.frames[0].page).1,
            textures: sprite.frames.iter().map(rect_of).collect(),
        };
        let handle: Handle<_> = self.layouts.reserve_handle().typed();
        layouts.push((handle.clone(), layout));
        SpriteHandles::new(name, sprite, &handle, place)
    }

    fn differences(&self, contents: &Contents) -> AtlasReady {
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
            is_full_build: self.foundation.is_none(),
        }
    }
}
