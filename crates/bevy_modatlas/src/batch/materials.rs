//! The game's materials, as the render world keeps them.

use std::borrow::Cow;

use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{
    Buffer, BufferDescriptor, BufferUsages, TextureDescriptor, TextureDimension, TextureSampleType, TextureUsages,
    TextureViewDimension,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;

use super::material_source::check;
use super::shader::MaterialShader;
use crate::draw::material::{AtlasMaterial, MOST_MAPS, UNIFORM_BYTES, WithMaterial};

/// None is ever given twice.
pub(super) type MaterialId = u32;

/// The normal map's comes first.
type MapNames = [Option<Cow<'static, str>>; 1 + MOST_MAPS];

pub(super) struct KeptMaterial {
    pub shader: MaterialShader,
    pub images: Vec<AssetId<Image>>,
    /// It has the greatest size, so that no `Uniforms` in the shader can be too large for it.
    pub uniforms: Buffer,
    maps: MapNames,
}

#[derive(Resource, Default)]
pub(super) struct Materials {
    ids: HashMap<AssetId<AtlasMaterial>, MaterialId>,
    kept: HashMap<MaterialId, KeptMaterial>,
    next_id: MaterialId,
    has_started: bool,
    /// Whether one has come in this frame.
    pub has_new: bool,
    /// Whether one reads other maps than in the last frame.
    pub has_other_maps: bool,
}

/// An entity's material, with its numbers.
#[derive(Clone, Copy)]
pub(super) struct Shading<'a> {
    pub id: MaterialId,
    pub numbers: Vec4,
    pub maps: &'a MapNames,
}

impl Materials {
    /// `None` if there is no such asset.
    pub fn shading(&self, wanted: &WithMaterial) -> Option<Shading<'_>> {
        let id = *self.ids.get(&wanted.material.id())?;
        Some(Shading { id, numbers: wanted.numbers, maps: &self.kept.get(&id)?.maps })
    }

    /// If the device has its images, and can bind them.
    pub fn usable(&self, id: MaterialId, images: &RenderAssets<GpuImage>) -> Option<&KeptMaterial> {
        self.kept.get(&id).filter(|kept| kept.images.iter().all(|&image| images.get(image).is_some_and(can_be_bound)))
    }

    pub fn shaders(&self) -> impl Iterator<Item = MaterialShader> {
        self.kept.values().map(|kept| kept.shader)
    }

    fn set(
        &mut self,
        asset: AssetId<AtlasMaterial>,
        material: &AtlasMaterial,
        device: &RenderDevice,
        queue: &RenderQueue,
    ) {
        let id = *self.ids.entry(asset).or_insert_with(|| {
            (self.next_id, self.has_new) = (self.next_id + 1, true);
            self.next_id
        });
        let mut names = [material.normal_map.clone()].into_iter().chain(material.maps.iter().cloned().map(Some));
        let maps: MapNames = std::array::from_fn(|_| names.next().flatten());
        let earlier = self.kept.remove(&id);
        self.has_other_maps |= earlier.as_ref().is_some_and(|earlier| earlier.maps != maps);
        let uniforms = earlier.map(|earlier| earlier.uniforms).unwrap_or_else(|| {
            device.create_buffer(&BufferDescriptor {
                label: Some("modatlas material"),
                size: UNIFORM_BYTES as u64,
                usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        queue.write_buffer(&uniforms, 0, &material.uniforms);
        let images = material.images.iter().map(Handle::id).collect();
        self.kept.insert(id, KeptMaterial { shader: MaterialShader::of(material), images, uniforms, maps });
    }
}

fn can_be_bound(image: &GpuImage) -> bool {
    let TextureDescriptor { dimension, size, format, usage, sample_count, .. } = image.texture_descriptor;
    let view = image.texture_view_descriptor.as_ref().and_then(|view| view.dimension);
    let is_fit = (dimension, size.depth_or_array_layers, sample_count) == (TextureDimension::D2, 1, 1)
        && view.is_none_or(|view| view == TextureViewDimension::D2)
        && usage.contains(TextureUsages::TEXTURE_BINDING)
        && format.sample_type(None, None) == Some(TextureSampleType::Float { filterable: true });
    if !is_fit {
        error_once!(
            "an `AtlasMaterial` isn't used, since one of its images is no plain 2D texture that can be filtered"
        );
    }
    is_fit
}

pub(super) fn extract(
    shaders: Extract<Res<Assets<Shader>>>,
    assets: Extract<Res<Assets<AtlasMaterial>>>,
    mut events: Extract<MessageReader<AssetEvent<AtlasMaterial>>>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    mut materials: ResMut<Materials>,
) {
    (materials.has_new, materials.has_other_maps) = (false, false);
    let mut changed: Vec<_> = events.read().map(id_of).collect();
    // A new device has none of them.
    if !std::mem::replace(&mut materials.has_started, true) {
        changed.extend(assets.ids());
    }
    for asset in changed {
        match assets.get(asset).filter(|material| shaders.contains(&MaterialShader::of(material).handle())) {
            Some(material) => materials.set(asset, material, &device, &queue),
            None => {
                if let Some(id) = materials.ids.remove(&asset) {
                    materials.kept.remove(&id);
                }
            }
        }
    }
}

fn id_of(event: &AssetEvent<AtlasMaterial>) -> AssetId<AtlasMaterial> {
    use AssetEvent::{Added, LoadedWithDependencies, Modified, Removed, Unused};
    let (Added { id } | Modified { id } | Removed { id } | Unused { id } | LoadedWithDependencies { id }) = event;
    *id
}

/// In the main world. A material with an error gets none, and so counts as absent.
pub(super) fn add_shaders(
    assets: Res<Assets<AtlasMaterial>>,
    mut events: MessageReader<AssetEvent<AtlasMaterial>>,
    mut shaders: ResMut<Assets<Shader>>,
    mut checked: Local<HashSet<MaterialShader>>,
) {
    for material in events.read().filter_map(|event| assets.get(id_of(event))) {
        let shader = MaterialShader::of(material);
        match checked.insert(shader).then(|| check(material)) {
            Some(Ok(())) => {
                shaders.insert(&shader.handle(), shader.with_source(material)).expect("a UUID is a valid id")
            }
            Some(Err(error)) => error!("sprites are drawn without an `AtlasMaterial`: {error}"),
            None => {}
        }
    }
}
