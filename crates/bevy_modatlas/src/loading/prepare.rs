//! Turning a change into handles, off the main thread. A sprite that is as it was keeps its own.

use std::sync::{Arc, Weak};

use bevy::asset::{AssetHandleProvider, StrongHandle};
use bevy::image::TRANSPARENT_IMAGE_HANDLE;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use modatlas::internal::{
    AlphaMask, Change, Inventory, PLACEHOLDER, Place, PlaneId, Renames, Transfer, TransferSource, Undrawn, WHITE,
    pause, pause_before_pass,
};
use modatlas::{CacheWrite, Filter, Output, Page, Problem, Sprite};

use super::device::RoomProbe;
use crate::atlas::handles::{PageTexture, SpriteHandles, Twins, rect_of};
use crate::atlas::substitute::Substitute;
use crate::atlas::{AtlasPage, ModAtlasInner};
use crate::status::AtlasReady;

/// The atlas on screen.
#[derive(Clone)]
pub(super) struct Shown {
    pub contents: Arc<ModAtlasInner>,
    pub inventory: Inventory,
    retired: Arc<Vec<Retired>>,
}

/// A sprite's old handles. While the game has them, no other frame may take their places, or they would show that.
#[derive(Clone)]
struct Retired {
    layout: Weak<StrongHandle>,
    places: Arc<[Place]>,
}

impl Retired {
    fn new(handles: &SpriteHandles, sprite: &Sprite) -> Option<Self> {
        let Handle::Strong(layout) = &handles.frames[0].texture_atlas.layout else { return None };
        let frames = sprite.frames.iter().chain(sprite.team.iter().flat_map(|team| &team.frames));
        let places = frames.map(|frame| (frame.page, frame.layer, [frame.rect[0], frame.rect[1]])).collect();
        Some(Self { layout: Arc::downgrade(layout), places })
    }

    fn is_held(&self) -> bool {
        self.layout.strong_count() > 0
    }
}

pub(super) struct Preparer {
    pub images: AssetHandleProvider,
    pub layouts: AssetHandleProvider,
    pub shown: Option<Shown>,
    pub passed_over: Vec<Problem>,
    pub renames: Option<Renames>,
    /// Whether uncompressed pages keep their pixels after the upload.
    pub keeps_pixels: bool,
    /// Whether the device can copy from one compressed page to another.
    pub copies_blocks: bool,
}

/// An atlas whose handles exist, but whose new assets don't yet.
pub(super) struct Prepared {
    pub atlas: Shown,
    pub is_fresh: bool,
    pub keeps_pixels: bool,
    /// A twin is one of its own here.
    pub new_pages: Vec<(PlaneId, Page)>,
    /// Those of them that are composed late.
    pub undrawn: HashMap<PlaneId, Undrawn>,
    pub layouts: Vec<(Handle<TextureAtlasLayout>, TextureAtlasLayout)>,
    pub transfers: Vec<Transfer>,
    pub upload_bytes: u64,
    /// By id: each page that it has, or copies from.
    pub images: HashMap<PlaneId, (Handle<Image>, Page)>,
    pub message: AtlasReady,
    pub cache_write: Option<CacheWrite>,
}

impl Prepared {
    /// Whether the device can hold the new pages beside what it has now.
    pub fn fits(&self, device: Option<&RoomProbe>) -> bool {
        device.is_none_or(|device| device.has_room_for(self.new_pages.iter().map(|(_, page)| page)))
    }

    pub fn copies_blocks(&self) -> bool {
        let mut copies = self.transfers.iter().filter(|it| matches!(it.source, TransferSource::Page(_)));
        copies.any(|copy| self.images[&copy.target].1.compression.is_some())
    }
}

impl Preparer {
    /// The places that old handles still show.
    pub fn pinned(&self) -> HashSet<Place> {
        let retired = self.shown.iter().flat_map(|shown| shown.retired.iter());
        retired.filter(|retired| retired.is_held()).flat_map(|retired| retired.places.iter().copied()).collect()
    }

    pub async fn prepare(self, change: Change) -> Box<Prepared> {
        let Change { inventory, is_fresh, new_pages, undrawn, transfers, mut changed, from_cache, cache_write } =
            change;
        let kept = self.shown.as_ref().filter(|_| !is_fresh);
        let mut images = HashMap::new();
        for Shown { contents, inventory, .. } in kept.iter() {
            for ((id, shape, _), page) in inventory.pages().zip(&contents.pages) {
                images.extend(
                    planes(id, shape.clone())
                        .zip(page.images())
                        .map(|((id, shape), image)| (id, (image.clone(), shape))),
                );
            }
        }
        let new_pages: Vec<_> = new_pages.into_iter().flat_map(|(id, page)| planes(id, page)).collect();
        images.extend(new_pages.iter().map(|(id, page)| (*id, (self.images.reserve_handle().typed(), page.shape()))));
        let pages: Vec<_> = inventory.pages().map(|(id, shape, mask)| self.page(id, shape, mask, &images)).collect();
        let by_id: Pages =
            inventory.pages().zip(&pages).map(|((id, shape, _), page)| (id, (page, shape.filter))).collect();

        let mut layouts = Vec::with_capacity(changed.len());
        let mut make = |name: Arc<str>, sprite: &Sprite| {
            let group = inventory.on_demand_group(&name).map(Arc::from);
            let (handles, layout) = self.handles(name, sprite, &by_id);
            layouts.push((handles.frames[0].texture_atlas.layout.clone(), layout));
            Arc::new(SpriteHandles { on_demand_group: group, ..handles })
        };
        let mut sprites = Vec::with_capacity(inventory.sprites().len());
        let (mut names, mut old) = (changed.iter().peekable(), kept.iter().flat_map(|kept| &kept.contents.sprites));
        let mut by_path = HashMap::new();
        for (name, sprite) in inventory.sprites() {
            pause().await;
            let is_changed = names.next_if_eq(&name).is_some();
            if let Some(path) = name.strip_prefix(':') {
                by_path.extend(substitute(sprite, &by_id).map(|substitute| (path.into(), substitute)));
                continue;
            }
            let same = if is_changed { None } else { old.find(|old| old.name == *name) };
            sprites.push(same.cloned().unwrap_or_else(|| make(name.clone(), sprite)));
        }
        let [placeholder, white] = [(0, PLACEHOLDER), (1, WHITE)].map(|(at, name)| {
            let sprite = inventory.built_in()[at];
            match kept.filter(|kept| kept.inventory.built_in()[at] == sprite) {
                Some(Shown { contents, .. }) => [&contents.placeholder, &contents.white][at].clone(),
                None => make(name.into(), sprite),
            }
        });

        drop(by_id);
        pause_before_pass(sprites.len()).await;
        let mut summary = inventory.summary();
        (summary.from_cache, summary.sprite_count) = (from_cache, sprites.len());
        changed.retain(|name| !name.starts_with(':'));
        summary.problems.extend(self.passed_over);
        summary.problems.sort();
        // For the map of names.
        pause_before_pass(2 * sprites.len()).await;
        let contents = Arc::new(ModAtlasInner::new(sprites, by_path, pages, placeholder, white, summary, self.renames));
        let before = self.shown.iter().flat_map(|shown| &shown.contents.sprites).map(|sprite| &sprite.name);
        let removed: Vec<_> = before.filter(|name| !contents.has(name)).cloned().collect();
        let retired = kept.map(|kept| kept.retired_with(changed.iter().chain(&removed))).unwrap_or_default();
        let cells = transfers.iter().filter_map(|transfer| match &transfer.source {
            TransferSource::Pixels(cell) => Some(cell),
            TransferSource::Undrawn(_) | TransferSource::Page(_) => None,
        });
        let undrawn: HashMap<_, _> = undrawn.into_iter().map(|texture| (texture.id(), texture)).collect();
        let whole = new_pages.iter().filter(|(id, page)| !page.pixels.is_empty() || undrawn.contains_key(id));
        let upload_bytes = whole.map(|(_, page)| page).chain(cells).map(Page::bytes).sum();
        Box::new(Prepared {
            atlas: Shown { contents, inventory, retired: retired.into() },
            is_fresh,
            keeps_pixels: self.keeps_pixels,
            new_pages,
            undrawn,
            layouts,
            transfers,
            upload_bytes,
            images,
            message: AtlasReady { changed, removed, is_full_build: is_fresh },
            cache_write,
        })
    }

    fn page(
        &self,
        id: u32,
        shape: &Page,
        mask: Option<&Arc<AlphaMask>>,
        images: &HashMap<PlaneId, (Handle<Image>, Page)>,
    ) -> AtlasPage {
        // Bevy's own picking reads the pixels of a page that keeps them.
        let needs_mask = shape.output == Output::Atlas && (shape.compression.is_some() || !self.keeps_pixels);
        AtlasPage {
            image: images[&(id, 0)].0.clone(),
            twins: Twins::new(
                (1..).zip(&shape.maps).map(|(plane, (name, _))| (name.clone(), images[&(id, plane)].0.clone())),
            ),
            texel_bytes: shape.planes().map(Page::texel_bytes).sum(),
            size: uvec2(shape.width, shape.height),
            group: shape.group.clone(),
            output: shape.output,
            bytes: shape.bytes(),
            compression: shape.compression,
            alpha_mask: mask.filter(|_| needs_mask).cloned(),
        }
    }

    /// The sprite gets one layout. Bevy reads only its rects, so it serves every page that the
    /// sprite lies on, where one for each would grow with frames times pages.
    fn handles(&self, name: Arc<str>, sprite: &Sprite, pages: &Pages) -> (SpriteHandles, TextureAtlasLayout) {
        let place = |id: u32| match pages.get(&id) {
            Some(&(page, filter)) => {
                PageTexture { image: page.image.clone(), twins: page.twins.clone(), size: page.size, filter }
            }
            None => PageTexture {
                image: TRANSPARENT_IMAGE_HANDLE,
                twins: default(),
                size: UVec2::ONE,
                filter: Filter::Nearest,
            },
        };
        let layout = TextureAtlasLayout {
            size: place(sprite.frames[0].page).size,
            textures: sprite.frames.iter().map(rect_of).collect(),
        };
        (SpriteHandles::new(name, sprite, &self.layouts.reserve_handle().typed(), place), layout)
    }
}

/// By their ids.
type Pages<'a> = HashMap<u32, (&'a AtlasPage, Filter)>;

fn planes(id: u32, page: Page) -> impl Iterator<Item = (PlaneId, Page)> {
    page.into_planes().enumerate().map(move |(plane, texture)| ((id, plane), texture))
}

/// `None` if the budget has left it fewer pixels than the game's own image has.
fn substitute(sprite: &Sprite, pages: &Pages) -> Option<Substitute> {
    let (texels, size) = (rect_of(&sprite.frames[0]).as_rect(), Vec2::from(sprite.size));
    let &(page, filter) = pages.get(&sprite.frames[0].page).filter(|_| texels.size().cmpge(size).all())?;
    let page_size = page.size.as_vec2();
    let uv = Rect { min: texels.min / page_size, max: texels.max / page_size };
    Some(Substitute { page: page.image.id(), uv, filter, size })
}

impl Shown {
    /// Once these names no longer have the handles that they have here.
    fn retired_with<'a>(&self, names: impl Iterator<Item = &'a Arc<str>>) -> Vec<Retired> {
        let retire = |name: &Arc<str>| Retired::new(self.contents.find(name)?, self.inventory.sprites().get(name)?);
        self.retired.iter().filter(|retired| retired.is_held()).cloned().chain(names.filter_map(retire)).collect()
    }
}
