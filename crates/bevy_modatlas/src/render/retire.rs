//! Freeing pages' textures off the render thread. On a software device, a large one takes more than
//! a frame.

use std::sync::{Arc, Weak};

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::Texture;
use bevy::render::renderer::RenderQueue;
use bevy::render::texture::GpuImage;
use modatlas::Output;

use crate::atlas::{AtlasPage, ModAtlas};
use crate::platform::background::discard;

/// Whoever drops the last reference frees the texture, so ours must outlast Bevy's bind groups.
const FRAMES_TO_OUTLAST: u32 = 2;

/// A reference to each page's texture.
#[derive(Resource)]
pub(super) struct PageTextures {
    held: HashMap<AssetId<Image>, Held>,
    count: HeldPages,
    /// The pages of an atlas that has gone into use in this frame.
    new: Vec<AssetId<Image>>,
}

/// Counts those references, in both worlds.
#[derive(Resource, Clone, Default)]
pub(super) struct HeldPages(Arc<()>);

impl HeldPages {
    pub fn any(&self) -> bool {
        Arc::weak_count(&self.0) > 0
    }
}

struct Held {
    _texture: Texture,
    /// Dropped after the texture.
    _counted: Weak<()>,
    frames_unused: u32,
}

impl PageTextures {
    pub fn new(count: HeldPages) -> Self {
        Self { held: default(), count, new: Vec::new() }
    }

    pub fn has(&self, page: AssetId<Image>) -> bool {
        self.held.contains_key(&page)
    }
}

pub(super) fn extract_pages(atlas: Extract<Res<ModAtlas>>, mut textures: ResMut<PageTextures>) {
    if atlas.is_changed() {
        textures.new.extend(
            atlas.pages().filter(|page| page.output != Output::Image).flat_map(AtlasPage::images).map(Handle::id),
        );
    }
}

pub(super) fn retire_textures(
    mut textures: ResMut<PageTextures>,
    images: Res<RenderAssets<GpuImage>>,
    queue: Res<RenderQueue>,
) {
    let PageTextures { held, count, new } = &mut *textures;
    for (id, image) in new.drain(..).filter_map(|id| Some((id, images.get(id)?))) {
        let hold = || Held { _texture: image.texture.clone(), _counted: Arc::downgrade(&count.0), frames_unused: 0 };
        held.entry(id).or_insert_with(hold);
    }
    let is_due = |id: &AssetId<Image>, held: &mut Held| {
        held.frames_unused += u32::from(images.get(*id).is_none());
        held.frames_unused > FRAMES_TO_OUTLAST
    };
    let retired: Vec<_> = held.extract_if(is_due).collect();
    if !retired.is_empty() {
        // wgpu's allocator is locked meanwhile, which costs least just after a frame has ended.
        queue.on_submitted_work_done(move || discard(retired));
    }
}
