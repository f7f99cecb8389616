//! The textures that anything in the heap is drawn from, each under a number that lasts while it is held.

use bevy::ecs::system::SystemParam;
use bevy::image::{ImageFilterMode, ImageSampler};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::texture::GpuImage;

use crate::atlas::substitute::{Substitute, Substitutes};

pub(super) type TextureId = u32;

/// Whether an image that names no sampler is filtered.
#[derive(Resource, Clone, Copy)]
pub(super) struct IsLinearByDefault(pub bool);

/// What a quad depends on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Form {
    pub size: Vec2,
    pub has_levels: bool,
    /// Effects must filter by hand.
    pub is_linear: bool,
}

#[derive(SystemParam)]
pub(super) struct DeviceImages<'w> {
    on_device: Res<'w, RenderAssets<GpuImage>>,
    by_default: Res<'w, IsLinearByDefault>,
    pub substitutes: Res<'w, Substitutes>,
}

impl DeviceImages<'_> {
    /// Only an extraction has `images`. The device gets one later in the frame.
    pub fn forms<'a>(&'a self, images: Option<&'a Assets<Image>>) -> Forms<'a> {
        Forms { images, on_device: &self.on_device, by_default: *self.by_default, substitutes: &self.substitutes }
    }
}

/// Where forms are looked up.
pub(super) struct Forms<'a> {
    images: Option<&'a Assets<Image>>,
    on_device: &'a RenderAssets<GpuImage>,
    by_default: IsLinearByDefault,
    substitutes: &'a Substitutes,
}

impl Forms<'_> {
    #[inline]
    pub fn substitute(&self, id: AssetId<Image>) -> Option<Substitute> {
        let all = &self.substitutes.by_image;
        if all.is_empty() { None } else { all.get(&id).copied() }
    }

    pub fn of(&self, id: AssetId<Image>) -> Option<Form> {
        let image = self.images.and_then(|images| images.get(id));
        let descriptor =
            image.map(|it| &it.texture_descriptor).or_else(|| Some(&self.on_device.get(id)?.texture_descriptor))?;
        let is_linear = match image.map(|image| &image.sampler) {
            Some(ImageSampler::Descriptor(sampler)) => sampler.mag_filter == ImageFilterMode::Linear,
            _ => self.by_default.0,
        };
        let size = uvec2(descriptor.size.width, descriptor.size.height).as_vec2();
        Some(Form { size, has_levels: descriptor.mip_level_count > 1, is_linear })
    }
}

pub(super) struct Texture {
    pub image: AssetId<Image>,
    /// `None` until it has loaded.
    pub form: Option<Form>,
    holders: u32,
    /// Whether an extraction has held it. What is made later is made again in each frame.
    is_extracted: bool,
}

#[derive(Default)]
pub(super) struct Textures {
    list: Vec<Texture>,
    free: Vec<TextureId>,
    ids: HashMap<AssetId<Image>, TextureId>,
    /// Counts each hold and release, of a material too.
    pub changes: u64,
}

impl Textures {
    pub fn hold(&mut self, image: AssetId<Image>, forms: &Forms) -> TextureId {
        let id = *self.ids.entry(image).or_insert_with(|| {
            let texture = Texture { image, form: forms.of(image), holders: 0, is_extracted: false };
            let id = self.free.pop().unwrap_or(self.list.len() as TextureId);
            match self.list.get_mut(id as usize) {
                Some(old) => *old = texture,
                None => self.list.push(texture),
            }
            id
        });
        let texture = &mut self.list[id as usize];
        texture.holders += 1;
        texture.is_extracted |= forms.images.is_some();
        self.changes += 1;
        id
    }

    pub fn release(&mut self, id: TextureId) {
        let texture = &mut self.list[id as usize];
        texture.holders -= 1;
        self.changes += 1;
        if texture.holders == 0 {
            self.ids.remove(&texture.image);
            self.free.push(id);
        }
    }

    /// Has `held` be `image`'s.
    #[inline]
    pub fn exchange(&mut self, held: &mut Option<TextureId>, image: Option<AssetId<Image>>, forms: &Forms) {
        if held.map(|id| self[id].image) != image {
            let new = image.map(|image| self.hold(image, forms));
            std::mem::replace(held, new).into_iter().for_each(|old| self.release(old));
        }
    }

    /// Looks each form up again, and says whether a kept quad may depend on one that has changed.
    pub fn refresh(&mut self, forms: &Forms) -> bool {
        let mut has_changed = false;
        for texture in self.list.iter_mut().filter(|texture| texture.holders > 0) {
            let form = forms.of(texture.image);
            has_changed |= std::mem::replace(&mut texture.form, form) != form && texture.is_extracted;
        }
        has_changed
    }

    pub fn held(&self) -> impl ExactSizeIterator<Item = TextureId> {
        self.ids.values().copied()
    }
}

impl std::ops::Index<TextureId> for Textures {
    type Output = Texture;

    #[inline]
    fn index(&self, id: TextureId) -> &Texture {
        &self.list[id as usize]
    }
}
