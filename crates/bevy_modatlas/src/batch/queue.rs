//! Putting each view's batches into Bevy's transparent phase.

use std::collections::BTreeMap;

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::ecs::entity::EntityHashSet;
use bevy::math::FloatOrd;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_phase::{DrawFunctionId, DrawFunctions, PhaseItemExtraIndex, ViewSortedRenderPhases};
use bevy::render::render_resource::CachedRenderPipelineId;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;
use bevy::render::view::{ExtractedView, RenderVisibleEntities, RetainedViewEntity};

use super::batches::{Batch, Slots};
use super::depth::{sorted_depths, z_of};
use super::draw::{Calls, DrawBatch};
use super::lists::Lists;
use super::materials::Materials;
use super::pipeline::{Chooser, Variant, ViewSettings};
use super::quads::Quads;
use super::sprites::Sprites;
use super::text::Texts;
use super::view::{Drawable, View};

/// Marks a camera whose picture is kept. It draws nothing until the shader for its effects is ready.
#[derive(Component)]
pub(crate) struct NeedsEveryEffect;

#[derive(Resource, Default)]
pub(super) struct Views {
    /// A view that misses a frame starts afresh.
    kept: HashMap<RetainedViewEntity, View>,
    need_every_effect: EntityHashSet,
}

impl Views {
    /// Whether a shader without effects may draw the view until its own is ready.
    pub fn may_stand_in(&self, view: RetainedViewEntity) -> bool {
        !self.need_every_effect.contains(&view.main_entity.id())
    }
}

pub(super) fn extract(cameras: Extract<Query<Entity, With<NeedsEveryEffect>>>, mut views: ResMut<Views>) {
    views.need_every_effect = cameras.iter().collect();
}

/// A whole batch is one item of Bevy's phase, which therefore has few to sort.
pub(super) fn queue(
    cameras: Query<(&ExtractedView, &RenderVisibleEntities, ViewSettings)>,
    (quads, mut sprites, lists, texts): (Res<Quads>, ResMut<Sprites>, Res<Lists>, Res<Texts>),
    (device, queue, images, materials): (
        Res<RenderDevice>,
        Res<RenderQueue>,
        Res<RenderAssets<GpuImage>>,
        Res<Materials>,
    ),
    draw_functions: Res<DrawFunctions<Transparent2d>>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent2d>>,
    mut chooser: Chooser,
    mut calls: ResMut<Calls>,
    views: ResMut<Views>,
) {
    let (views, draw_function) = (views.into_inner(), draw_functions.read().id::<DrawBatch>());
    let drawable = Drawable { quads: &quads, sprites: &sprites.store, lists: &lists, texts: &texts };
    let needed = Variant::new(quads.textures.held().len(), quads.with_effects > 0);
    let mut earlier = std::mem::take(&mut views.kept);
    for (extracted, visible, settings) in &cameras {
        let (id, target) = (extracted.retained_view_entity, settings.target(extracted));
        let Some(phase) = phases.get_mut(&id) else { continue };
        let may_stand_in = views.may_stand_in(id);
        if may_stand_in {
            chooser.prepare(target);
            materials.shaders().for_each(|shader| chooser.prepare_material(target, shader));
        }
        let view = views.kept.entry(id).or_insert_with(|| earlier.remove(&id).unwrap_or_default());
        view.update(extracted, visible, drawable, &device, &queue);
        let Some(order) = view.order.buffer.clone().filter(|_| !view.order.runs.is_empty()) else { continue };

        let mut chosen = BTreeMap::from([(None, chooser.choose(target, needed, may_stand_in))]);
        for (material, kept) in quads.materials().filter_map(|id| Some((id, materials.usable(id, &images)?))) {
            let own = chooser.choose(target, needed.with_material(kept.shader), may_stand_in);
            chosen.extend((chooser.is_ready(own.1) || !may_stand_in).then_some((Some(material), own)));
        }
        let by_material = chosen.iter().filter_map(|(material, (variant, _))| Some(((*material)?, variant.textures)));
        let slots = Slots { plain: chosen[&None].0.textures, by_material: by_material.collect() };
        view.cut(slots, sorted_depths(phase.items.values().map(|other| other.sort_key.0)), drawable);
        let numbers = calls.add(|material| chosen[&material].0, &order, &view.batches, |id| quads.textures[id].image);
        for (number, batch) in numbers.zip(&view.batches.list) {
            let (_, pipeline) = chosen[&view.batches.bindings[batch.binding].material];
            phase.add_transient(phase_item(number, batch, id, pipeline, draw_function));
        }
    }
    sprites.store.reordered.clear();
}

/// `number` is the batch's call's.
pub(super) fn phase_item(
    number: u32,
    batch: &Batch,
    view: RetainedViewEntity,
    pipeline: CachedRenderPipelineId,
    draw_function: DrawFunctionId,
) -> Transparent2d {
    Transparent2d {
        sort_key: FloatOrd(z_of(batch.depth)),
        // It only has to differ from that of every other item.
        entity: (Entity::from_raw_u32(number).unwrap_or(Entity::PLACEHOLDER), view.main_entity),
        pipeline,
        draw_function,
        batch_range: 0..1,
        // Bevy's own batching passes over an index that is in no list.
        extracted_index: usize::MAX,
        extra_index: PhaseItemExtraIndex::DynamicOffset(number),
        indexed: true,
    }
}
