//! Drawing Bevy's UI from several textures in one call.
//!
//! Bevy still lists the nodes, so whatever adds to those lists is drawn too. Its own queueing of them is left out.

mod icons;
mod quads;
mod slices;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_phase::{
    AddRenderCommand, DrawFunctions, SetItemPipeline, ViewSortedRenderPhases, sort_phase_system,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::view::ExtractedView;
use bevy::render::{Extract, GpuResourceAppExt, Render, RenderApp, RenderSystems};
use bevy::ui_render::ui_texture_slice_pipeline::{ExtractedUiTextureSlices, queue_ui_slices};
use bevy::ui_render::{
    ExtractedUiNodes, SetUiViewBindGroup, TransparentUi, UiAntiAlias, UiCameraView, UiPipelineKey, UiRenderPlugin,
    queue_uinodes,
};

use self::quads::{NodeEffects, Part, UiQuads};
use super::batches::{Batches, Binder, Binding, Slots};
use super::depth::sorted_depths;
use super::draw::{self, Calls, DrawQuads, OF_UI};
use super::effects::Effects;
use super::heap::{Heap, Span, Texel};
use super::order::Order;
use super::pipeline::{Chooser, Destination, Variant};
use super::quads::Quads;
use super::queue::{Views, phase_item};
use super::sorted::{Key, Sorted};
use super::textures::DeviceImages;
use crate::draw::effects::SpriteEffects;
use crate::draw::playback::Playback;
use crate::draw::resolve::Resolved;
use crate::settings::ModAtlasSettings;
use crate::version::systems::add_condition;
use crate::version::ui;

type DrawUiBatch = (SetItemPipeline, SetUiViewBindGroup<0>, DrawQuads<OF_UI>);

pub(super) fn plugin(app: &mut App) {
    if !app.is_plugin_added::<UiRenderPlugin>() {
        return;
    }
    super::shader::add_for_ui(app.world_mut());
    icons::plugin(app);
    let is_off = |ui: Res<Ui>| !ui.is_on;
    let queue = queue.after(draw::start_frame).before(sort_phase_system::<TransparentUi>);
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<Ui>()
        .add_render_command::<TransparentUi, DrawUiBatch>()
        .add_systems(ExtractSchedule, extract)
        .add_systems(Render, queue.in_set(RenderSystems::PhaseSort))
        .edit_schedule(Render, |schedule| {
            add_condition(schedule, queue_uinodes, is_off);
            add_condition(schedule, queue_ui_slices, is_off);
        });
}

#[derive(Resource, Default)]
pub(super) struct Ui {
    is_on: bool,
    effects: EntityHashMap<NodeEffects>,
    /// By camera.
    pub views: EntityHashMap<UiView>,
}

/// Its quads are made in each frame, but the device gets only what differs.
#[derive(Default)]
pub(super) struct UiView {
    quads: UiQuads,
    room: Span,
    sorted: Sorted,
    order: Order,
}

fn extract(
    settings: Extract<Res<ModAtlasSettings>>,
    nodes: Extract<Query<(Entity, &SpriteEffects, &ComputedNode, Has<ImageNode>, Option<(&Resolved, &Playback)>)>>,
    mut ui: ResMut<Ui>,
) {
    ui.is_on = settings.batching;
    ui.effects.clear();
    for (entity, &wanted, node, has_image, named) in &nodes {
        let outline_width = if has_image { wanted.outline_width } else { 0.0 };
        let effects = Effects::new(SpriteEffects { outline_width, ..wanted }, named);
        ui.effects.insert(entity, NodeEffects { effects, units_per_pixel: node.inverse_scale_factor });
    }
}

fn queue(
    cameras: Query<(Entity, &UiCameraView, Option<&UiAntiAlias>), With<ExtractedView>>,
    views: Query<&ExtractedView>,
    (nodes, sliced): (Res<ExtractedUiNodes>, Res<ExtractedUiTextureSlices>),
    device_images: DeviceImages,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    (draw_functions, world_views): (Res<DrawFunctions<TransparentUi>>, Res<Views>),
    mut phases: ResMut<ViewSortedRenderPhases<TransparentUi>>,
    (mut chooser, mut calls, mut shared): (Chooser, ResMut<Calls>, ResMut<Quads>),
    state: ResMut<Ui>,
) {
    let (state, draw_function) = (state.into_inner(), draw_functions.read().id::<DrawUiBatch>());
    let forms = device_images.forms(None);
    let mut parts = Vec::new();
    if state.is_on {
        parts.extend(ui::nodes(&nodes).map(|(owner, node)| (owner, Part::Node(node, ui::glyphs(&node.item, &nodes)))));
        parts.extend(ui::sliced(&sliced).map(|(owner, sliced)| (owner, Part::Sliced(sliced))));
        radsort::sort_by_cached_key(&mut parts, |(_, part)| part.depth());
    }
    let mut earlier = std::mem::take(&mut state.views);
    for (camera, view, anti_alias) in &cameras {
        let mut own = parts.iter().filter(|(owner, _)| owner.camera == camera).peekable();
        let Some(extracted) = views.get(view.0).ok().filter(|_| own.peek().is_some()) else { continue };
        let id = extracted.retained_view_entity;
        let Some(phase) = phases.get_mut(&id) else { continue };
        let view = state.views.entry(camera).or_insert_with(|| earlier.remove(&camera).unwrap_or_default());
        view.quads.clear();
        own.for_each(|(owner, part)| view.quads.add(part, state.effects.get(&owner.node), &forms));
        view.store(&mut shared.heap);
        view.order.update(&[&view.sorted], &device, &queue);
        let Some(order) = view.order.buffer.as_ref().filter(|_| !view.order.runs.is_empty()) else { continue };

        let anti_alias = anti_alias != Some(&UiAntiAlias::Off);
        let target = Destination::Ui(UiPipelineKey { target_format: extracted.target_format, anti_alias });
        let may_stand_in = world_views.may_stand_in(id);
        if may_stand_in {
            chooser.prepare(target);
        }
        let needed = Variant::new(view.quads.textures.len(), view.quads.has_effects);
        let (variant, pipeline) = chooser.choose(target, needed, may_stand_in);
        let others = sorted_depths(phase.items.values().map(|other| other.sort_key.0));
        let slots = Slots { plain: variant.textures, ..default() };
        let binder = if needed.textures <= variant.textures {
            Binder::All(Binding { textures: (0..needed.textures as u32).collect(), material: None })
        } else {
            Binder::InTurn(&slots, |address| Some(view.quads.textures_at(address - view.room.start).into()))
        };
        let batches = Batches::cut([&view.sorted.entries[..]].into_iter(), &others, binder);
        let numbers = calls.add(|_| variant, order, &batches, |texture| view.quads.textures[texture as usize].0);
        for (number, batch) in numbers.zip(&batches.list) {
            phase.add_transient(ui::phase_item(phase_item(number, batch, id, pipeline, draw_function)));
        }
    }
    earlier.values().for_each(|view| shared.heap.free(view.room));
}

impl UiView {
    fn store(&mut self, heap: &mut Heap) {
        /// The texels that are compared, and sent, together.
        const STRETCH: usize = 64;
        let texels: &[Texel] = &self.quads.texels;
        if !(texels.len()..=4 * texels.len()).contains(&(self.room.len as usize)) {
            heap.free(self.room);
            self.room = heap.allocate(texels.len().next_power_of_two());
        }
        self.sorted.remove_all();
        if self.room.len > 0 {
            let starts = self.room.addresses().step_by(STRETCH);
            starts.zip(texels.chunks(STRETCH)).for_each(|(start, stretch)| heap.write(start, stretch));
            for (rank, &(depth, offset)) in (0..).zip(&self.quads.places) {
                self.sorted.add(Key { depth, rank }, [self.room.start + offset]);
            }
        }
        self.sorted.commit();
    }
}
