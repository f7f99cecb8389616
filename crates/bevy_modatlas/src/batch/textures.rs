//! The textures that one frame draws from.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::texture::GpuImage;

/// A place among the frame's textures.
pub(super) type TextureId = u32;

pub(super) struct Texture {
    pub image: AssetId<Image>,
    pub size: Vec2,
    pub has_levels: bool,
}

#[derive(Default)]
pub(super) struct Textures {
    list: Vec<Texture>,
    ids: HashMap<AssetId<Image>, Option<TextureId>>,
}

impl Textures {
    /// `None` if the device doesn't have the image yet.
    #[inline]
    pub fn find(&mut self, image: AssetId<Image>, images: &RenderAssets<GpuImage>) -> Option<TextureId> {
        *self.ids.entry(image).or_insert_with(|| {
            let on_device = images.get(image)?;
            let has_levels = on_device.texture_descriptor.mip_level_count > 1;
            self.list.push(Texture { image, size: on_device.size_2d().as_vec2(), has_levels });
            Some(self.list.len() as TextureId - 1)
        })
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.ids.clear();
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }
}

impl std::ops::Index<TextureId> for Textures {
    type Output = Texture;

    #[inline]
    fn index(&self, id: TextureId) -> &Texture {
        &self.list[id as usize]
    }
}
