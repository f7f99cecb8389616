//! The shader's variants. They are compiled ahead of need, and no frame waits for one.

use bevy::camera::CompositingSpace;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::mesh::VertexBufferLayout;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_resource::binding_types::{sampler, texture_2d, uniform_buffer_sized};
use bevy::render::render_resource::{
    BindGroupLayoutDescriptor, BlendState, CachedRenderPipelineId, PipelineCache, RenderPipelineDescriptor,
    SamplerBindingType, ShaderStages, SpecializedRenderPipeline, TextureFormat, TextureSampleType, VertexFormat,
    VertexStepMode,
};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::view::ExtractedView;
use bevy::sprite_render::{SpritePipeline, SpritePipelineKey};

use super::shader::{
    HEAP_BINDING, IMAGES_BINDING, MOST_TEXTURES, MaterialShader, SHADER, SLOTS_BINDING, UNIFORMS_BINDING, slot_flag,
};
use crate::atlas::ModAtlas;
use crate::settings::ModAtlasSettings;
use crate::version::render::{Compositing, compositing_space, tonemapping_key};

/// Beside the pages, a game mostly draws from a font and from Bevy's white image.
const OTHER_TEXTURES: usize = 2;
/// Each size of a font is one.
const OTHER_TEXTURES_OF_UI: usize = 6;
const FEWEST_TEXTURES: usize = 4;
/// One quad may need its page, its mask and four maps.
const FEWEST_TEXTURES_OF_MATERIAL: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub textures: usize,
    pub has_effects: bool,
    pub material: Option<MaterialShader>,
}

impl Variant {
    /// With no material.
    pub const fn new(textures: usize, has_effects: bool) -> Self {
        Self { textures, has_effects, material: None }
    }

    pub fn with_material(self, shader: MaterialShader) -> Self {
        Self { has_effects: true, material: Some(shader), ..self }
    }

    /// Each texture followed by its sampler, the heap, the slots' textures, and what its material has.
    pub fn layout(self) -> BindGroupLayoutDescriptor {
        let texture = texture_2d(TextureSampleType::Float { filterable: true });
        let pairs = |count| (0..count).flat_map(move |_| [texture, sampler(SamplerBindingType::Filtering)]);
        let mut entries: Vec<_> =
            (0..).zip(pairs(self.textures)).map(|(at, entry)| entry.build(at, ShaderStages::FRAGMENT)).collect();
        let heap_readers = if self.has_effects { ShaderStages::VERTEX_FRAGMENT } else { ShaderStages::VERTEX };
        entries.push(texture_2d(TextureSampleType::Uint).build(HEAP_BINDING, heap_readers));
        entries.push(uniform_buffer_sized(false, None).build(SLOTS_BINDING, ShaderStages::VERTEX_FRAGMENT));
        if let Some(material) = self.material {
            entries.push(uniform_buffer_sized(false, None).build(UNIFORMS_BINDING, ShaderStages::FRAGMENT));
            let images = (IMAGES_BINDING..).zip(pairs(material.images));
            entries.extend(images.map(|(at, entry)| entry.build(at, ShaderStages::FRAGMENT)));
        }
        BindGroupLayoutDescriptor::new("modatlas textures", &entries)
    }

    fn covers(self, other: Self) -> bool {
        self.textures >= other.textures && self.has_effects >= other.has_effects && self.material == other.material
    }
}

/// What is drawn to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Destination {
    View(SpritePipelineKey),
    #[cfg(feature = "ui_render")]
    Ui(bevy::ui_render::UiPipelineKey),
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

pub(super) type Compiled = (Variant, CachedRenderPipelineId);

#[derive(Resource, Default)]
pub(super) struct Pipelines {
    compiled: HashMap<Destination, Vec<Compiled>>,
    /// The atlas's. `None` while batching is off.
    pages: Option<usize>,
    twins: usize,
}

pub(super) fn extract(
    atlas: Extract<Res<ModAtlas>>,
    settings: Extract<Res<ModAtlasSettings>>,
    mut pipelines: ResMut<Pipelines>,
) {
    pipelines.pages = settings.batching.then(|| atlas.pages().len());
    if atlas.is_changed() {
        pipelines.twins = atlas.pages().map(|page| page.twins.iter().count()).sum();
    }
}

#[derive(SystemParam)]
pub(super) struct Chooser<'w> {
    pipelines: ResMut<'w, Pipelines>,
    cache: Res<'w, PipelineCache>,
    stock: Res<'w, SpritePipeline>,
    #[cfg(feature = "ui_render")]
    stock_ui: Option<Res<'w, bevy::ui_render::UiPipeline>>,
    device: Res<'w, RenderDevice>,
    adapter: Res<'w, RenderAdapterInfo>,
}

impl Chooser<'_> {
    /// Starts on what a view can need for this atlas. A loading screen's camera so has that done before the game begins.
    pub fn prepare(&mut self, target: Destination) {
        let Some(pages) = self.pipelines.pages else { return };
        let textures =
            pages + if matches!(target, Destination::View(_)) { OTHER_TEXTURES } else { OTHER_TEXTURES_OF_UI };
        let (_, plain) = self.compile(target, self.fitted(Variant::new(textures, false)));
        // Pipelines are compiled in turn, and the first frames need the plain ones.
        if self.is_ready(plain) {
            self.compile(target, self.fitted(Variant::new(textures, true)));
        }
    }

    /// The same for a material.
    pub fn prepare_material(&mut self, target: Destination, shader: MaterialShader) {
        let Some(pages) = self.pipelines.pages else { return };
        let variant = Variant::new(pages + self.pipelines.twins + OTHER_TEXTURES, true).with_material(shader);
        self.compile(target, self.fitted(variant));
    }

    /// The plainest variant that draws all that is `needed`. Until that is ready, one with fewer textures draws in more
    /// batches, and one without effects does if it `may_stand_in`.
    pub fn choose(&mut self, target: Destination, needed: Variant, may_stand_in: bool) -> Compiled {
        let needed = self.fitted(needed);
        let wanted = self.compile(target, needed);
        let is_usable = |(variant, id): &&Compiled| {
            variant.material == needed.material
                && self.is_ready(*id)
                && (may_stand_in || variant.has_effects >= needed.has_effects)
        };
        let shortfall = |(variant, _): &&Compiled| {
            let lacks = (needed.has_effects && !variant.has_effects, needed.textures.saturating_sub(variant.textures));
            (lacks, variant.has_effects, variant.textures)
        };
        self.pipelines.compiled[&target].iter().filter(is_usable).min_by_key(shortfall).copied().unwrap_or(wanted)
    }

    pub fn is_ready(&self, pipeline: CachedRenderPipelineId) -> bool {
        self.cache.get_render_pipeline(pipeline).is_some()
    }

    /// Unless one that covers it has been asked for.
    pub fn compile(&mut self, target: Destination, variant: Variant) -> Compiled {
        let mut asked = self.pipelines.compiled.get(&target).into_iter().flatten().copied();
        asked.find(|(other, _)| other.covers(variant)).unwrap_or_else(|| {
            let id = self.cache.queue_render_pipeline(self.describe(target, variant));
            *self.pipelines.compiled.entry(target).or_default().push_mut((variant, id))
        })
    }

    fn describe(&self, target: Destination, variant: Variant) -> RenderPipelineDescriptor {
        let of_sprites = |key| {
            (self.stock.specialize(key), "modatlas sprites", variant.material.map_or(SHADER, MaterialShader::handle))
        };
        let (stock, label, shader) = match target {
            Destination::View(key) => of_sprites(key),
            Destination::Image(format) => of_sprites(SpritePipelineKey::from_target_format(format)),
            #[cfg(feature = "ui_render")]
            Destination::Ui(key) => (
                self.stock_ui.as_ref().map_or_else(default, |it| it.specialize(key)),
                "modatlas UI",
                super::shader::UI_SHADER,
            ),
        };
        let is_view = !matches!(target, Destination::Image(_));
        with_shader(RenderPipelineDescriptor { label: Some(label.into()), ..stock }, shader, is_view, variant)
    }

    fn fitted(&self, needed: Variant) -> Variant {
        let limits = self.device.limits();
        // GL counts the textures of both stages together.
        let heap = u32::from(needed.has_effects || self.adapter.backend == wgpu::Backend::Gl);
        // The view's tonemapping takes a texture and a sampler.
        let most = (limits.max_sampled_textures_per_shader_stage - heap).min(limits.max_samplers_per_shader_stage) - 1;
        let (fewest, images) =
            needed.material.map_or((FEWEST_TEXTURES, 0), |it| (FEWEST_TEXTURES_OF_MATERIAL, it.images));
        let textures = needed.textures.next_power_of_two().clamp(fewest, MOST_TEXTURES).min(most as usize - images);
        Variant { textures, ..needed }
    }
}

/// One of Bevy's own pipelines, with our shader and its inputs.
fn with_shader(
    mut pipeline: RenderPipelineDescriptor,
    shader: Handle<Shader>,
    is_view: bool,
    variant: Variant,
) -> RenderPipelineDescriptor {
    pipeline.layout.truncate(is_view.into());
    pipeline.depth_stencil.take_if(|_| !is_view);

    let is_clamped = !matches!(
        pipeline.fragment.iter().flat_map(|fragment| &fragment.targets).flatten().next().map(|color| color.format),
        Some(TextureFormat::Rgba16Float | TextureFormat::Rgba32Float | TextureFormat::Rg11b10Ufloat)
    );
    // A premultiplied colour with no alpha adds its light, so both kinds share a draw.
    let can_add = variant.has_effects && is_view;
    let flags = [
        (is_view, "VIEW"),
        (is_clamped, "CLAMPED"),
        (variant.has_effects, "EFFECTS"),
        (can_add, "ADDITIVE"),
        (variant.material.is_some(), "MATERIAL"),
    ];
    let vertex = &mut pipeline.vertex;
    vertex.shader_defs.extend(flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, name)| name.into()));
    vertex.shader_defs.extend((0..variant.textures).map(|slot| slot_flag(slot).into()));
    pipeline.layout.push(variant.layout());
    vertex.shader = shader.clone();
    vertex.buffers = vec![VertexBufferLayout::from_vertex_formats(VertexStepMode::Instance, [VertexFormat::Uint32])];
    if let Some(fragment) = &mut pipeline.fragment {
        (fragment.shader, fragment.shader_defs) = (shader, vertex.shader_defs.clone());
        for color in fragment.targets.iter_mut().flatten() {
            color.blend =
                can_add.then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING).or(color.blend).filter(|_| is_view);
        }
    }
    pipeline
}
