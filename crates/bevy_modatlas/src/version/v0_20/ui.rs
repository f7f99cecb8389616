//! Bevy 0.20 keeps its list of the UI from frame to frame, and clips polygons.

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::ecs::entity::EntityIndexMap;
use bevy::math::Affine2;
use bevy::prelude::*;
use bevy::render::sync_world::{MainEntity, MainEntityHashMap};
use bevy::ui::{CalculatedClip, ResolvedBorderRadius};
use bevy::ui_render::clipping::clip_polygon;
use bevy::ui_render::ui_texture_slice_pipeline::{ExtractedUiTextureSlice, ExtractedUiTextureSlices};
use bevy::ui_render::{ExtractedGlyph, ExtractedUiItem, ExtractedUiNode, ExtractedUiNodes, TransparentUi};

use crate::version::patch::{Corner, Owner, Patch};

/// Bevy's shader for nodes.
pub(crate) const NODE_MODULE: &str = "bevy_ui_render::ui";
/// What its functions take for a node's corners.
pub(crate) const RADII: &str = "radius_x, radius_y";

pub(crate) type Clip = Option<CalculatedClip>;

fn with_owners<Part>(all: &MainEntityHashMap<(Entity, EntityIndexMap<Part>)>) -> impl Iterator<Item = (Owner, &Part)> {
    all.iter()
        .flat_map(|(node, (camera, parts))| parts.values().map(|it| (Owner { camera: *camera, node: node.id() }, it)))
}

pub(crate) fn nodes(all: &ExtractedUiNodes) -> impl Iterator<Item = (Owner, &ExtractedUiNode)> {
    with_owners(&all.uinodes)
}

pub(crate) fn sliced(all: &ExtractedUiTextureSlices) -> impl Iterator<Item = (Owner, &ExtractedUiTextureSlice)> {
    with_owners(&all.slices)
}

pub(crate) fn glyphs<'a>(item: &'a ExtractedUiItem, _: &'a ExtractedUiNodes) -> &'a [ExtractedGlyph] {
    if let ExtractedUiItem::Glyphs { glyphs } = item { glyphs } else { &[] }
}

/// Across, and then down.
pub(crate) fn radii(radius: ResolvedBorderRadius) -> [[f32; 4]; 2] {
    radius.into()
}

/// Hands over what is left of `patch`, as quads.
#[inline]
pub(crate) fn clip(patch: &Patch, clip: &Clip, mut add: impl FnMut([Corner; 4])) {
    let corners = patch.corners(|_, _| Vec2::ZERO);
    if clip.is_none() {
        return add(corners);
    }
    let between = |from: [Vec2; 2], to: [Vec2; 2], share| [0, 1].map(|at| from[at].lerp(to[at], share));
    let polygon = clip_polygon(clip.as_ref(), &corners.map(|it| (it.position, [it.uv, it.point])), between);
    // Each quad is two triangles of a fan.
    for first in (1..polygon.len().saturating_sub(1)).step_by(2) {
        let fan = [0, first, first + 1, first + 2].map(|at| polygon[at.min(polygon.len() - 1)]);
        add(fan.map(|(position, [uv, point])| Corner { position, uv, point }));
    }
}

pub(crate) fn phase_item(like: Transparent2d) -> TransparentUi {
    let Transparent2d { sort_key, entity, pipeline, draw_function, batch_range, extra_index, indexed, .. } = like;
    TransparentUi { sort_key, entity, pipeline, draw_function, batch_range, extra_index, indexed }
}

/// Lists one more part of a node, until [`remove_node`].
pub(crate) fn add_node(
    all: &mut ExtractedUiNodes,
    (owner, render_entity): (Owner, Entity),
    (z_order, transform, clip): (f32, Affine2, Option<&CalculatedClip>),
    (image, item): (AssetId<Image>, ExtractedUiItem),
) {
    let (_, parts) = all.uinodes.entry(owner.node.into()).or_insert_with(|| (owner.camera, default()));
    parts.insert(render_entity, ExtractedUiNode { z_order, image, clip: clip.cloned(), item, transform });
}

/// The last that was added must go first.
pub(crate) fn remove_node(all: &mut ExtractedUiNodes, (owner, render_entity): (Owner, Entity)) {
    if let Some((_, parts)) = all.uinodes.get_mut(&MainEntity::from(owner.node)) {
        parts.shift_remove(&render_entity);
    }
}
