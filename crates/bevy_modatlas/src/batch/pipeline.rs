//! The shader's variants. A game starts with the plainest, which grows as it draws more.

use bevy::camera::CompositingSpace;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::mesh::VertexBufferLayout;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_resource::binding_types::{sampler, texture_2d};
use bevy::render::render_resource::{
    BindGroupLayoutDescriptor, BlendState, CachedRenderPipelineId, PipelineCache, RenderPipelineDescriptor,
    SamplerBindingType, ShaderStages, SpecializedRenderPipeline, TextureFormat, TextureSampleType, VertexFormat,
    VertexStepMode,
};
use bevy::render::renderer::RenderDevice;
use bevy::render::view::ExtractedView;
use bevy::sprite_render::{SpritePipeline, SpritePipelineKey};

use super::effects::Features;
use super::shader::{MOST_TEXTURES, SHADER, TABLE_BINDING, slot_flag};
use crate::version::render::{Compositing, compositing_space, tonemapping_key};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub textures: usize,
    pub features: Features,
}

impl Variant {
    pub fn has_table(self) -> bool {
        self.features != Features::NONE
    }

    /// Each texture, followed by its sampler.
    pub fn layout(self) -> BindGroupLayoutDescriptor {
        let texture = |filterable| texture_2d(TextureSampleType::Float { filterable });
        let pairs = (0..self.textures).flat_map(|_| [texture(true), sampler(SamplerBindingType::Filtering)]);
        let entries = (0..).zip(pairs).chain(self.has_table().then(|| (TABLE_BINDING, texture(false))));
        let entries: Vec<_> = entries.map(|(binding, entry)| entry.build(binding, ShaderStages::FRAGMENT)).collect();
        BindGroupLayoutDescriptor::new("modatlas textures", &entries)
    }
}

/// What is drawn to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Destination {
    View(SpritePipelineKey),
    /// An image, whose texels are replaced. A quad's place is then in clip space.
    Image(TextureFormat),
}

#[derive(QueryData)]
pub(super) struct ViewSettings {
    camera: &'static ExtractedCamera,
    compositing: Option<&'static Compositing>,
    msaa: &'static Msaa,
    tonemapping: Option<&'static Tonemapping>,
    dither: Option<&'static DebandDither>,
}

impl ViewSettingsItem<'_, '_> {
    pub fn target(&self, view: &ExtractedView) -> Destination {
        use SpritePipelineKey as Key;
        let mut key = Key::from_target_format(view.target_format) | Key::from_msaa_samples(self.msaa.samples());
        let space = self.compositing.and_then(compositing_space);
        key.set(Key::SRGB_COMPOSITING, space == Some(CompositingSpace::Srgb));
        key.set(Key::OKLAB_COMPOSITING, space == Some(CompositingSpace::Oklab));
        // An HDR camera has a pass of its own for these.
        if !self.camera.hdr {
            key.set(Key::DEBAND_DITHER, self.dither == Some(&DebandDither::Enabled));
            key |= self.tonemapping.copied().map_or(Key::NONE, tonemapping_key);
        }
        Destination::View(key)
    }
}

type Compiled = (Variant, CachedRenderPipelineId);

#[derive(Resource, Default)]
pub(super) struct Pipelines(HashMap<Destination, Growing>);

struct Growing {
    latest: Compiled,
    ready: Option<Compiled>,
}

#[derive(SystemParam)]
pub(super) struct Chooser<'w> {
    pipelines: ResMut<'w, Pipelines>,
    cache: ResMut<'w, PipelineCache>,
    stock: Res<'w, SpritePipeline>,
    device: Res<'w, RenderDevice>,
}

impl Chooser<'_> {
    /// While a variant with more textures compiles, the last one draws, in more batches. One with a new
    /// effect is waited for, so that no frame is wrong.
    pub fn choose(&mut self, target: Destination, needed: Variant) -> Compiled {
        let so_far = self.pipelines.0.get(&target).map_or_else(default, |growing| growing.latest.0);
        let wanted = self.grown(so_far, needed);
        let compile = || (wanted, self.cache.queue_render_pipeline(describe(&self.stock, target, wanted)));
        let growing = self.pipelines.0.entry(target).or_insert_with(|| Growing { latest: compile(), ready: None });
        if growing.latest.0 != wanted {
            growing.latest = compile();
        }
        let stand_in = growing.ready.filter(|(ready, _)| ready.features.has(needed.features));
        if stand_in.is_none() {
            self.cache.block_on_render_pipeline(growing.latest.1);
        }
        if self.cache.get_render_pipeline(growing.latest.1).is_none() {
            return stand_in.unwrap_or(growing.latest);
        }
        *growing.ready.insert(growing.latest)
    }

    fn grown(&self, so_far: Variant, needed: Variant) -> Variant {
        let (limits, features) = (self.device.limits(), so_far.features.and(needed.features));
        let has_table = features != Features::NONE;
        // The view's tonemapping takes a texture and a sampler.
        let textures = limits.max_sampled_textures_per_shader_stage - u32::from(has_table);
        let most = (textures.min(limits.max_samplers_per_shader_stage) as usize - 1).min(MOST_TEXTURES);
        // A frame and its mask must fit any variant that has effects.
        let least = needed.textures.max(1 + usize::from(has_table));
        Variant { textures: least.next_power_of_two().max(so_far.textures).min(most), features }
    }
}

/// Bevy's own pipeline for sprites, with our shader and its inputs.
fn describe(stock: &SpritePipeline, target: Destination, variant: Variant) -> RenderPipelineDescriptor {
    use VertexFormat::{Float32x3, Float32x4, Uint32};
    let key = match target {
        Destination::View(key) => key,
        Destination::Image(format) => SpritePipelineKey::from_target_format(format),
    };
    let (mut pipeline, is_view) = (stock.specialize(key), matches!(target, Destination::View(_)));
    pipeline.label = Some("modatlas sprites".into());
    pipeline.layout.truncate(is_view.into());
    pipeline.depth_stencil.take_if(|_| !is_view);

    let is_clamped = !matches!(
        key.target_format(),
        TextureFormat::Rgba16Float | TextureFormat::Rgba32Float | TextureFormat::Rg11b10Ufloat
    );
    let features = variant.features.shader_defs();
    let flags =
        [(is_view, "VIEW"), (is_clamped, "CLAMPED"), (variant.has_table(), "EFFECTS")].into_iter().chain(features);
    let vertex = &mut pipeline.vertex;
    vertex.shader_defs.extend(flags.filter(|(is_set, _)| *is_set).map(|(_, name)| name.into()));
    vertex.shader_defs.extend((0..variant.textures).map(|slot| slot_flag(slot).into()));
    pipeline.layout.push(variant.layout());
    vertex.shader = SHADER;
    let fields = [Float32x3, Float32x3, Float32x3, Float32x4, Float32x4, Uint32];
    vertex.buffers = vec![VertexBufferLayout::from_vertex_formats(VertexStepMode::Instance, fields)];
    if let Some(fragment) = &mut pipeline.fragment {
        (fragment.shader, fragment.shader_defs) = (SHADER, vertex.shader_defs.clone());
        for color in fragment.targets.iter_mut().flatten() {
            // A premultiplied colour with no alpha adds its light, so both kinds share a draw.
            let premultiplied =
                variant.features.has(Features::ADDITIVE).then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            color.blend = premultiplied.or(color.blend).filter(|_| is_view);
        }
    }
    pipeline
}
