//! Freeing pages' textures off the render thread. On a software device, a large one takes more than
//! a frame.

use std::sync::{Arc, Weak};

use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::Texture;
use bevy::render::renderer::RenderQueue;
use bevy::render::texture::GpuImage;

use crate::platform::background::discard;

/// Whoever drops the last reference frees the texture, so ours must outlast Bevy's bind groups.
const FRAMES_TO_OUTLAST: u32 = 2;

/// A reference to each page's texture.
#[derive(Resource)]
pub(super) struct PageTextures(Vec<Held>, HeldPages);

/// Counts those references, in both worlds.
#[derive(Resource, Clone, Default)]
pub(super) struct HeldPages(Arc<()>);

impl HeldPages {
    pub fn any(&self) -> bool {
        Arc::weak_count(&self.0) > 0
    }
}

struct Held {
    id: AssetId<Image>,
    _texture: Texture,
    /// Dropped after the texture.
    _counted: Weak<()>,
    frames_unused: u32,
}

impl PageTextures {
    pub fn new(count: HeldPages) -> Self {
        Self(Vec::new(), count)
    }

    pub fn hold(&mut self, id: AssetId<Image>, texture: &Texture) {
        self.0.push(Held { id, _texture: texture.clone(), _counted: Arc::downgrade(&self.1.0), frames_unused: 0 });
    }
}

pub(super) fn retire_textures(
    mut textures: ResMut<PageTextures>,
    images: Res<RenderAssets<GpuImage>>,
    queue: Res<RenderQueue>,
) {
    let is_due = |held: &mut Held| {
        held.frames_unused += u32::from(images.get(held.id).is_none());
        held.frames_unused > FRAMES_TO_OUTLAST
    };
    let retired: Vec<_> = textures.0.extract_if(.., is_due).collect();
    if !retired.is_empty() {
        // wgpu's allocator is locked meanwhile, which costs least just after a frame has ended.
        queue.on_submitted_work_done(move || discard(retired));
    }
}
