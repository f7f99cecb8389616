//! Knowing that a pass has really been drawn. Bevy silently skips whatever isn't ready, so no
//! count of frames would do.

use std::sync::{Arc, Mutex};

use bevy::core_pipeline::blit::BlitPipeline;
use bevy::core_pipeline::core_2d::{AlphaMask2d, Opaque2d, Transparent2d};
use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_phase::{
    BinnedPhaseItem, CachedRenderPipelinePhaseItem, SortedPhaseItem, ViewBinnedRenderPhases, ViewSortedRenderPhases,
};
use bevy::render::render_resource::{CachedPipelineState, CachedRenderPipelineId, PipelineCache, PipelineDescriptor};
use bevy::render::texture::GpuImage;
use bevy::render::view::RetainedViewEntity;
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy::text::{ComputedTextBlock, TextLayoutInfo};

use crate::batch::Copies;
use crate::draw::list::SpriteList;
use crate::draw::material::{AtlasMaterial, WithMaterial};
use crate::platform::lock;

pub(crate) fn plugin(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    let probe = Probe::default();
    render_app
        .insert_resource(probe.clone())
        .add_systems(ExtractSchedule, |probe: Res<Probe>| lock(&probe.0).is_extracted = true)
        .add_systems(Render, check_frame.after(RenderSystems::Render).before(RenderSystems::Cleanup));
    app.insert_resource(probe);
}

/// What a frame must have drawn.
#[derive(PartialEq)]
pub(super) struct Expectation {
    camera: Entity,
    images: Vec<AssetId<Image>>,
    meshes: Vec<Entity>,
}

/// Why a bake can't be drawn yet.
pub(super) struct Obstacle {
    pub why: String,
    /// Whether it never will be.
    pub is_final: bool,
}

impl Expectation {
    pub fn new(camera: Entity, target: AssetId<Image>) -> Self {
        Self { camera, images: vec![target], meshes: Vec::new() }
    }

    /// Adds what the entities draw, if the main world has all of it.
    pub fn add(&mut self, world: &World, entities: &[Entity]) -> Result<(), Obstacle> {
        for entity in entities.iter().filter_map(|&entity| world.get_entity(entity).ok()) {
            if entity.contains::<SpriteList>() {
                return Err(Obstacle {
                    why: "it has a `SpriteList`, so use `AtlasSprite`s".to_owned(),
                    is_final: true,
                });
            }
            let image = entity.get::<Sprite>().map(|sprite| &sprite.image);
            #[cfg(feature = "ui")]
            let image = image.or(entity.get::<ImageNode>().map(|node| &node.image));
            if let Some(image) = image {
                arrived(world, image)?;
                self.images.push(image.id());
            }
            if let Some(WithMaterial { material, .. }) = entity.get() {
                arrived(world, material)?;
                let own = world.resource::<Assets<AtlasMaterial>>().get(material).into_iter();
                for image in own.flat_map(|material| &material.images) {
                    arrived(world, image)?;
                    self.images.push(image.id());
                }
            }
            if let Some(mesh) = entity.get::<Mesh2d>() {
                arrived(world, &mesh.0)?;
                self.meshes
                    .extend(entity.get::<ViewVisibility>().is_some_and(|visible| visible.get()).then_some(entity.id()));
            }
            if let Some(FontSource::Handle(font)) = entity.get::<TextFont>().map(|text| &text.font) {
                arrived(world, font)?;
            }
            #[cfg(feature = "menu")]
            if entity.contains::<crate::draw::readable::ReadableText>()
                && world.resource::<crate::draw::fallback_fonts::FallbackFonts>().is_searching()
            {
                return Err(Obstacle { why: "the system's fonts are still being read".to_owned(), is_final: false });
            }
            if let Some(layout) = entity.get::<TextLayoutInfo>() {
                let has_words = |span: Entity| {
                    let text = world
                        .get::<Text2d>(span)
                        .map(|text| &text.0)
                        .or(world.get::<TextSpan>(span).map(|text| &text.0));
                    #[cfg(feature = "ui")]
                    let text = text.or(world.get::<Text>(span).map(|text| &text.0));
                    text.is_some_and(|text| !text.trim().is_empty())
                };
                let is_shown = entity.get::<InheritedVisibility>().is_some_and(|visible| visible.get());
                let spans = entity.get::<Children>().into_iter().flatten().copied().chain([entity.id()]);
                if is_shown
                    && entity.contains::<ComputedTextBlock>()
                    && layout.glyphs.is_empty()
                    && spans.into_iter().any(has_words)
                {
                    return Err(Obstacle { why: "its text was never laid out".to_owned(), is_final: false });
                }
                self.images.extend(layout.glyphs.iter().map(|glyph| glyph.atlas_info.texture));
            }
        }
        Ok(())
    }
}

fn arrived<A: Asset>(world: &World, handle: &Handle<A>) -> Result<(), Obstacle> {
    if world.get_resource::<Assets<A>>().is_some_and(|assets| assets.contains(handle)) {
        return Ok(());
    }
    let has_failed = world.resource::<AssetServer>().load_state(handle).is_failed();
    let name = handle.path().map_or_else(|| format!("one {}", A::short_type_path()), |path| format!("`{path}`"));
    Err(Obstacle { why: format!("{name} never arrived"), is_final: has_failed })
}

/// In both worlds.
#[derive(Resource, Clone, Default)]
pub(crate) struct Probe(Arc<Mutex<Inquiry>>);

#[derive(Default)]
struct Inquiry {
    expectation: Option<Expectation>,
    /// The render world may still be drawing a frame from before the question.
    is_extracted: bool,
    was_drawn: bool,
    unseen: EntityHashSet,
}

impl Probe {
    /// Whether a frame was drawn as expected. Asking about something else starts the wait again.
    pub(super) fn was_drawn(&self, expectation: Expectation) -> bool {
        let mut question = lock(&self.0);
        if question.expectation.as_ref() != Some(&expectation) {
            *question = Inquiry { expectation: Some(expectation), ..default() };
        }
        question.was_drawn
    }

    /// The entities that the last frame left out.
    pub(super) fn unseen(&self) -> EntityHashSet {
        lock(&self.0).unseen.clone()
    }

    pub(super) fn forget(&self) {
        *lock(&self.0) = Inquiry::default();
    }
}

/// It looks only at the pass's own pipelines, since one of the game's may wait for its shader forever.
fn check_frame(world: &World) {
    let question = &mut *lock(&world.resource::<Probe>().0);
    let Some(expected) = question.expectation.as_ref().filter(|_| question.is_extracted) else { return };
    let view = RetainedViewEntity::new(expected.camera.into(), None, 0);
    if !world.resource::<ViewSortedRenderPhases<Transparent2d>>().contains_key(&view) {
        return;
    }
    let draws = sorted::<Transparent2d>(world, &view)
        .chain(binned::<Opaque2d>(world, &view, |key| key.pipeline))
        .chain(binned::<AlphaMask2d>(world, &view, |key| key.pipeline));
    #[cfg(feature = "ui_render")]
    let draws = draws.chain(sorted::<bevy::ui_render::TransparentUi>(world, &view));

    let (pipelines, images) = (world.resource::<PipelineCache>(), world.resource::<RenderAssets<GpuImage>>());
    let mut unqueued: EntityHashSet = expected.meshes.iter().copied().collect();
    question.unseen.clear();
    for (entity, pipeline) in draws {
        unqueued.remove(&entity);
        question.unseen.extend(pipelines.get_render_pipeline(pipeline).is_none().then_some(entity));
    }
    question.unseen.extend(unqueued);
    question.was_drawn = question.unseen.is_empty()
        && world.get_resource::<Copies>().is_none_or(|copies| !copies.are_late)
        && can_copy_to_target(world)
        && expected.images.iter().all(|&image| images.get(image).is_some());
}

/// A camera's picture reaches its target through a pipeline that is in no phase.
fn can_copy_to_target(world: &World) -> bool {
    let shader = &world.resource::<BlitPipeline>().fragment_shader;
    world.resource::<PipelineCache>().pipelines().all(|pipeline| {
        let PipelineDescriptor::RenderPipelineDescriptor(descriptor) = &pipeline.descriptor else { return true };
        matches!(pipeline.state, CachedPipelineState::Ok(_))
            || descriptor.fragment.as_ref().is_none_or(|fragment| fragment.shader != *shader)
    })
}

type Draw = (Entity, CachedRenderPipelineId);

fn sorted<Item: SortedPhaseItem + CachedRenderPipelinePhaseItem>(
    world: &World,
    view: &RetainedViewEntity,
) -> impl Iterator<Item = Draw> {
    let phases = world.get_resource::<ViewSortedRenderPhases<Item>>().into_iter().flat_map(|phases| phases.iter());
    // A camera's UI is a view of its own.
    phases
        .filter(|(other, _)| other.main_entity == view.main_entity)
        .flat_map(|(_, phase)| phase.items.values())
        .map(|item| (item.main_entity().id(), item.cached_pipeline()))
}

fn binned<Item: BinnedPhaseItem>(
    world: &World,
    view: &RetainedViewEntity,
    pipeline_of: fn(&Item::BinKey) -> CachedRenderPipelineId,
) -> Vec<Draw> {
    let mut draws = Vec::new();
    let Some(phase) = world.resource::<ViewBinnedRenderPhases<Item>>().get(view) else { return draws };
    for ((_, key), bin) in &phase.batchable_meshes {
        draws.extend(bin.entities().keys().map(|entity| (entity.id(), pipeline_of(key))));
    }
    for ((_, key), bin) in &phase.unbatchable_meshes {
        draws.extend(bin.entities.keys().map(|entity| (entity.id(), pipeline_of(key))));
    }
    draws
}
