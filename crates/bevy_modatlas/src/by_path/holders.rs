//! Who holds an image. Its own texture can go only if every handle to it is one that our batches draw.

use std::sync::{Arc, Weak};

use bevy::asset::{LoadedFolder, StrongHandle};
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;

use crate::atlas::substitute::Substitutes;
use crate::bake::BakeEntity;

/// One handle may take another's place without changing their number, so they are counted this often anyway.
const FRAMES_BETWEEN_COUNTS: u32 = 30;

/// The sprites and nodes that our batches draw. A bake waits for its images' own textures.
#[derive(SystemParam)]
pub(super) struct Showing<'w, 's> {
    sprites: Query<'w, 's, Ref<'static, Sprite>, Without<BakeEntity>>,
    #[cfg(feature = "ui_render")]
    nodes: Query<'w, 's, Ref<'static, ImageNode>, Without<BakeEntity>>,
}

struct Holder<'a> {
    image: &'a Handle<Image>,
    atlas: Option<&'a TextureAtlas>,
    rect: Option<Rect>,
    is_changed: bool,
}

impl Showing<'_, '_> {
    fn holders(&self) -> impl Iterator<Item = Holder<'_>> {
        let holders = self.sprites.iter().map(|it| {
            let (is_changed, Sprite { image, texture_atlas, rect, .. }) = (it.is_changed(), it.into_inner());
            Holder { image, atlas: texture_atlas.as_ref(), rect: *rect, is_changed }
        });
        #[cfg(feature = "ui_render")]
        let holders = holders.chain(self.nodes.iter().map(|it| {
            let (is_changed, ImageNode { image, texture_atlas, rect, .. }) = (it.is_changed(), it.into_inner());
            Holder { image, atlas: texture_atlas.as_ref(), rect: *rect, is_changed }
        }));
        holders
    }

    /// Of `all` of them, or else of those that have changed.
    pub fn images(&self, all: bool) -> impl Iterator<Item = AssetId<Image>> {
        self.holders().filter(move |holder| all || holder.is_changed).map(|holder| holder.image.id())
    }
}

/// For each spare image, how many handles it had.
#[derive(Default)]
pub(super) struct Counted {
    handles: Vec<(Weak<StrongHandle>, usize)>,
    frames_since: u32,
}

pub(super) fn find_spare(
    showing: Showing,
    (images, layouts, folders): (Res<Assets<Image>>, Res<Assets<TextureAtlasLayout>>, Res<Assets<LoadedFolder>>),
    mut substitutes: ResMut<Substitutes>,
    mut counted: Local<Counted>,
) {
    counted.frames_since += 1;
    let is_as_counted = counted.handles.iter().all(|(handle, count)| handle.strong_count() == *count);
    let is_due = counted.frames_since >= FRAMES_BETWEEN_COUNTS && !substitutes.by_image.is_empty();
    if is_as_counted && !is_due && !substitutes.is_changed() {
        return;
    }
    let is_drawn_from_page = |Holder { image, atlas, rect, .. }: &Holder| {
        let cell = atlas.and_then(|atlas| atlas.texture_rect(&layouts)).map(|cell| cell.as_rect());
        let origin = cell.map_or(Vec2::ZERO, |cell| cell.min);
        let pixels = rect.map(|rect| Rect { min: origin + rect.min, max: origin + rect.max }).or(cell);
        substitutes.by_image.get(&image.id()).is_some_and(|it| pixels.is_none_or(|pixels| it.covers(pixels)))
    };
    let drawn = showing.holders().filter(is_drawn_from_page).filter_map(|holder| match holder.image {
        Handle::Strong(handle) => Some((holder.image.id(), handle)),
        Handle::Uuid(..) => None,
    });
    let listed = folders.iter().flat_map(|(_, folder)| &folder.handles).filter_map(|listed| match listed {
        UntypedHandle::Strong(handle) => Some((listed.id().try_typed().ok()?, handle)),
        UntypedHandle::Uuid { .. } => None,
    });
    let mut harmless = HashMap::<AssetId<Image>, _>::new();
    for (id, handle) in drawn.chain(listed.filter(|(id, _)| substitutes.by_image.contains_key(id))) {
        harmless.entry(id).or_insert_with(|| (Arc::downgrade(handle), 0)).1 += 1;
    }
    // The texture is made again from the pixels in main memory.
    harmless.retain(|&id, (handle, count)| {
        handle.strong_count() == *count && images.get(id).is_some_and(|it| it.data.is_some())
    });
    let spare: HashSet<_> = harmless.keys().copied().collect();
    *counted = Counted { handles: harmless.into_values().collect(), frames_since: 0 };
    if *substitutes.spare != spare {
        substitutes.spare = Arc::new(spare);
    }
}
