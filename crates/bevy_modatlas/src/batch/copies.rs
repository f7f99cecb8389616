//! Drawing a frame, in its team's colour, into the copy that an entity shows.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_phase::TrackedRenderPass;
use bevy::render::render_resource::{
    BufferUsages, CachedRenderPipelineId, PipelineCache, RenderPassColorAttachment, RenderPassDescriptor,
    TextureViewDescriptor, TextureViewId,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;

use super::batches::Batches;
use super::draw::{Calls, OF_WORLD, OnDevice, buffer_of};
use super::effects::Effects;
use super::pipeline::{Chooser, Destination, Variant};
use super::quads::{Item, Quads};
use super::textures::DeviceImages;
use crate::draw::copies::COPY_FORMAT;
use crate::draw::effects::SpriteEffects;
use crate::draw::playback::Playback;
use crate::draw::resolve::Resolved;
use crate::draw::texels::Copied;
use crate::version::drawn::{Drawn, Shape};

/// For a frame and its mask.
const VARIANT: Variant = Variant::new(2, true);

#[derive(Resource, Default)]
pub(crate) struct Copies {
    wanted: HashMap<AssetId<Image>, Effects>,
    /// What each image holds.
    drawn: HashMap<TextureViewId, Effects>,
    due: Vec<Due>,
    /// Whether one is blank or old, since the shader isn't ready.
    pub are_late: bool,
}

struct Due {
    target: GpuImage,
    item: Item,
    call: u32,
    pipeline: CachedRenderPipelineId,
}

pub(super) fn extract(
    entities: Extract<Query<(Entity, &Copied, &Resolved, &Playback, &InheritedVisibility)>>,
    #[cfg(feature = "ui")] nodes: Extract<Query<&ComputedNode>>,
    mut copies: ResMut<Copies>,
) {
    copies.wanted.clear();
    for (_entity, Copied(copy), resolved, playback, visibility) in &entities {
        let Some(copy) = copy else { continue };
        #[cfg(feature = "ui")]
        if nodes.get(_entity).is_ok_and(ComputedNode::is_empty) {
            continue;
        }
        if visibility.get() {
            let effects = Effects::new(SpriteEffects { team: copy.team, ..default() }, Some((resolved, playback)));
            copies.wanted.insert(copy.image.id(), effects);
        }
    }
}

pub(super) fn queue(
    images: Res<RenderAssets<GpuImage>>,
    device_images: DeviceImages,
    device: Res<RenderDevice>,
    mut quads: ResMut<Quads>,
    mut calls: ResMut<Calls>,
    mut chooser: Chooser,
    copies: ResMut<Copies>,
) {
    let Copies { wanted, drawn, due, are_late } = copies.into_inner();
    let (_, pipeline) = chooser.compile(Destination::Image(COPY_FORMAT), VARIANT);
    *are_late = !chooser.is_ready(pipeline) && !wanted.is_empty();
    let mut earlier = std::mem::take(drawn);
    for (image, effects) in wanted.drain().filter(|_| !*are_late) {
        let Some((target, frame)) = images.get(image).zip(effects.frame()) else { continue };
        if earlier.remove(&target.texture_view.id()).as_ref() == Some(&effects) {
            drawn.insert(target.texture_view.id(), effects);
            continue;
        }
        if images.get(&frame.image).is_none() {
            continue;
        }
        // The image reaches from -1 to 1, y up.
        let (size, anchor) = frame.quad(Vec2::splat(2.0), Vec2::ZERO, BVec2::FALSE);
        let whole = Drawn {
            transform: GlobalTransform::IDENTITY,
            color: LinearRgba::WHITE,
            image: frame.image.id(),
            flip: BVec2::FALSE,
            shape: Shape::Quad { anchor, texels: Some(frame.rect.as_rect()), size: Some(size), scaling: None },
        };
        let (mut item, forms) = (Item::default(), device_images.forms(None));
        quads.set(&mut item, &whole, &[], Some(&effects), &forms);
        let Some(address) = item.addresses().next() else {
            quads.free(item);
            continue;
        };
        let order = buffer_of(&[address], BufferUsages::VERTEX, &device);
        let batches = Batches::of_one_quad(quads.needs_at(address).textures);
        let call = calls.add(|_| VARIANT, &order, &batches, |id| quads.textures[id].image).start;
        due.push(Due { target: target.clone(), item, call, pipeline });
        drawn.insert(target.texture_view.id(), effects);
    }
}

pub(super) fn draw(
    on_device: Res<OnDevice>,
    calls: Res<Calls>,
    pipelines: Res<PipelineCache>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    mut quads: ResMut<Quads>,
    copies: ResMut<Copies>,
) {
    let due = &mut copies.into_inner().due;
    if due.is_empty() {
        return;
    }
    let mut encoder = device.create_command_encoder(&default());
    for Due { target, item, call, pipeline } in due.drain(..) {
        quads.free(item);
        let Some(pipeline) = pipelines.get_render_pipeline(pipeline) else { continue };
        for base_mip_level in 0..target.texture.mip_level_count() {
            let level = TextureViewDescriptor { base_mip_level, mip_level_count: Some(1), ..default() };
            let view = &target.texture.create_view(&level);
            let color = RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: default() };
            let descriptor =
                RenderPassDescriptor { label: Some("modatlas copy"), color_attachments: &[Some(color)], ..default() };
            let mut pass = TrackedRenderPass::new(&device, encoder.begin_render_pass(&descriptor));
            pass.set_render_pipeline(pipeline);
            on_device.draw(&calls, call, 0, OF_WORLD, &mut pass);
        }
    }
    queue.submit([encoder.finish()]);
}
