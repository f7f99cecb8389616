//! Bevy 0.19 lists the UI anew in each frame, and clips by moving corners.

use std::cell::Cell;

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::math::Affine2;
use bevy::prelude::*;
use bevy::ui::{CalculatedClip, ResolvedBorderRadius};
use bevy::ui_render::ui_texture_slice_pipeline::{ExtractedUiTextureSlice, ExtractedUiTextureSlices};
use bevy::ui_render::{ExtractedGlyph, ExtractedUiItem, ExtractedUiNode, ExtractedUiNodes, TransparentUi};

use crate::version::patch::{Corner, Owner, Patch};

/// Bevy's shader for nodes.
pub(crate) const NODE_MODULE: &str = "bevy_ui::ui_node";
/// What its functions take for a node's corners.
pub(crate) const RADII: &str = "radius_x";

pub(crate) type Clip = Option<Rect>;

pub(crate) fn nodes(all: &ExtractedUiNodes) -> impl Iterator<Item = (Owner, &ExtractedUiNode)> {
    all.uinodes.iter().map(|it| (Owner { camera: it.extracted_camera_entity, node: it.main_entity.id() }, it))
}

pub(crate) fn sliced(all: &ExtractedUiTextureSlices) -> impl Iterator<Item = (Owner, &ExtractedUiTextureSlice)> {
    all.slices.iter().map(|it| (Owner { camera: it.extracted_camera_entity, node: it.main_entity.id() }, it))
}

pub(crate) fn glyphs<'a>(item: &'a ExtractedUiItem, all: &'a ExtractedUiNodes) -> &'a [ExtractedGlyph] {
    if let ExtractedUiItem::Glyphs { range } = item { &all.glyphs[range.clone()] } else { &[] }
}

/// Across, and then down.
pub(crate) fn radii(radius: ResolvedBorderRadius) -> [[f32; 4]; 2] {
    [radius.into(); 2]
}

/// Hands over what is left of `patch`, as quads.
#[inline]
pub(crate) fn clip(patch: &Patch, clip: &Clip, mut add: impl FnMut([Corner; 4])) {
    let Some(clip) = clip else { return add(patch.corners(|_, _| Vec2::ZERO)) };
    let lost = Cell::new(Vec2::ZERO);
    let corners = patch.corners(|is_far, position| {
        let shift = Vec2::select(is_far, (clip.max - position).min(Vec2::ZERO), (clip.min - position).max(Vec2::ZERO));
        // Bevy measures along the top edge and the right one.
        lost.update(|lost| lost + Vec2::select(BVec2::new(!is_far.y, is_far.x), shift.abs(), Vec2::ZERO));
        shift
    });
    let size = patch.transform.transform_vector2(patch.rect.size()).abs();
    if patch.transform.x_axis.y != 0.0 || !lost.get().cmpge(size).any() {
        add(corners);
    }
}

pub(crate) fn phase_item(like: Transparent2d) -> TransparentUi {
    let Transparent2d { sort_key, entity, pipeline, draw_function, batch_range, extra_index, indexed, .. } = like;
    TransparentUi { sort_key, entity, pipeline, draw_function, batch_range, extra_index, indexed, index: usize::MAX }
}

/// Lists one more part of a node, for this frame.
pub(crate) fn add_node(
    all: &mut ExtractedUiNodes,
    (owner, render_entity): (Owner, Entity),
    (z_order, transform, clip): (f32, Affine2, Option<&CalculatedClip>),
    (image, item): (AssetId<Image>, ExtractedUiItem),
) {
    let (extracted_camera_entity, main_entity, clip) = (owner.camera, owner.node.into(), clip.map(|it| it.clip));
    all.uinodes.push(ExtractedUiNode {
        z_order,
        image,
        clip,
        extracted_camera_entity,
        item,
        main_entity,
        render_entity,
        transform,
    });
}

/// Bevy has emptied its list.
pub(crate) fn remove_node(_: &mut ExtractedUiNodes, _: (Owner, Entity)) {}
