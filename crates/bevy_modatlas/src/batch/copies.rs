//! Drawing a frame, with its effects, into the copy that an entity shows.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_phase::TrackedRenderPass;
use bevy::render::render_resource::{
    CachedRenderPipelineId, PipelineCache, RenderPassColorAttachment, RenderPassDescriptor, TextureViewDescriptor,
    TextureViewId,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;

use super::batches::Batches;
use super::draw::OnDevice;
use super::effects::Effects;
use super::pipeline::{Chooser, Destination, Variant};
use super::quad::Quad;
use super::quads::{Look, Quads};
use crate::draw::copies::COPY_FORMAT;
use crate::draw::playback::Playback;
use crate::draw::resolve::Resolved;
use crate::draw::texels::Copied;

#[derive(Resource, Default)]
pub(super) struct Copies {
    /// With whether each is untrimmed.
    wanted: HashMap<AssetId<Image>, (Effects, bool)>,
    /// What each image holds.
    drawn: HashMap<TextureViewId, Effects>,
    due: Vec<Due>,
}

struct Due {
    target: GpuImage,
    effects: Effects,
    batch: usize,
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
            let effects = Effects::new(copy.effects, Some((resolved, playback)));
            copies.wanted.insert(copy.image.id(), (effects, copy.untrimmed.is_some()));
        }
    }
}

pub(super) fn queue(
    images: Res<RenderAssets<GpuImage>>,
    mut quads: ResMut<Quads>,
    mut batches: ResMut<Batches>,
    mut chooser: Chooser,
    copies: ResMut<Copies>,
) {
    let Copies { wanted, drawn, due } = copies.into_inner();
    let mut earlier = std::mem::take(drawn);
    for (image, (effects, is_untrimmed)) in wanted.drain() {
        let Some((target, frame)) = images.get(image).zip(effects.frame()) else { continue };
        if earlier.remove(&target.texture_view.id()).as_ref() == Some(&effects) {
            drawn.insert(target.texture_view.id(), effects);
            continue;
        }
        let Some(texture) = quads.textures.find(frame.image.id(), &images) else { continue };
        let page_size = quads.textures[texture].size;
        // The image reaches from -1 to 1, y up.
        let quad = if is_untrimmed {
            let (size, anchor) = frame.quad(Vec2::splat(2.0), Vec2::ZERO, BVec2::FALSE);
            Quad { corner: size * (-anchor - 0.5), size, ..Quad::of(frame.rect.as_rect(), page_size) }
        } else {
            // It may be larger than this frame, and then gets the frame's border too.
            let texels = URect::from_corners(frame.rect.min, frame.rect.min + target.size_2d()).as_rect();
            Quad { corner: Vec2::NEG_ONE, size: Vec2::splat(2.0), ..Quad::of(texels, page_size) }
        };
        let look = Look {
            entity: Entity::PLACEHOLDER,
            render_entity: Entity::PLACEHOLDER,
            transform: &GlobalTransform::IDENTITY,
            color: LinearRgba::WHITE,
            texture,
            effects: Some(&effects),
        };
        quads.add(look, std::iter::once(quad), &images);
        let Some(item) = quads.items.pop() else { continue };
        let (variant, pipeline) =
            chooser.choose(Destination::Image(COPY_FORMAT), Variant { textures: 2, features: item.features });
        batches.start(variant);
        batches.add(&item, &quads);
        due.push(Due { target: target.clone(), effects, batch: batches.list.len() - 1, pipeline });
    }
}

pub(super) fn draw(
    on_device: Res<OnDevice>,
    batches: Res<Batches>,
    pipelines: Res<PipelineCache>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    copies: ResMut<Copies>,
) {
    let Copies { drawn, due, .. } = copies.into_inner();
    if due.is_empty() {
        return;
    }
    let mut encoder = device.create_command_encoder(&default());
    for Due { target, effects, batch, pipeline } in due.drain(..) {
        let Some(pipeline) = pipelines.get_render_pipeline(pipeline) else { continue };
        for base_mip_level in 0..target.texture.mip_level_count() {
            let level = TextureViewDescriptor { base_mip_level, mip_level_count: Some(1), ..default() };
            let view = &target.texture.create_view(&level);
            let color = RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: default() };
            let descriptor =
                RenderPassDescriptor { label: Some("modatlas copy"), color_attachments: &[Some(color)], ..default() };
            let mut pass = TrackedRenderPass::new(&device, encoder.begin_render_pass(&descriptor));
            pass.set_render_pipeline(pipeline);
            on_device.draw(&batches, batch, 0, &mut pass);
        }
        drawn.insert(target.texture_view.id(), effects);
    }
    queue.submit([encoder.finish()]);
}
