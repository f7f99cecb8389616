//! Bevy 0.20 lists only text in the render world, and its shaders are WESL.

use bevy::camera::CompositingSpace;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::view::ResolvedCompositingSpace;
use bevy::sprite_render::{
    ExtractedSlice, ExtractedSprite, ExtractedSpriteKind, SpritePipelineKey as Key, SpriteRenderPlugin,
};

use super::{slices, takeover};
use crate::version::drawn::{Drawn, Shape, Sources};

/// The sprites that our batches draw.
pub(crate) type Batched = With<takeover::Batched>;

/// Whether a sprite that has a `Mesh2d` is drawn by Bevy, as that mesh.
pub(crate) const SPRITES_CAN_BE_MESHES: bool = true;

/// Makes way for our batches. `writing` is the set that writes `Sprite`s.
pub(crate) fn take_over_sprites(app: &mut App, writing: impl SystemSet) {
    if app.get_sub_app(RenderApp).is_some() && app.is_plugin_added::<SpriteRenderPlugin>() {
        takeover::add(app, writing);
    }
}

/// It appends to `slices` if the sprite has any.
#[inline]
pub(crate) fn shape_of(sprite: &Sprite, anchor: Vec2, sources: &Sources, slices: &mut Vec<ExtractedSlice>) -> Shape {
    let first = slices.len();
    match (takeover::texels_of(sprite, sources), sprite.custom_size) {
        (Some(texels), Some(size)) if sprite.image_mode != SpriteImageMode::Auto => {
            slices::cut(sprite, size, texels, anchor, slices);
        }
        (Some(texels), size) => return Shape::Quad { anchor, texels: Some(texels), size, scaling: None },
        (None, _) => {}
    }
    Shape::Slices(first..slices.len())
}

#[inline]
pub(crate) fn drawn(listed: &ExtractedSprite) -> Drawn {
    let shape = match listed.kind {
        ExtractedSpriteKind::Single { custom_size } => {
            Shape::Quad { anchor: Vec2::ZERO, texels: None, size: Some(custom_size), scaling: None }
        }
        ExtractedSpriteKind::Slices { ref indices } => Shape::Slices(indices.clone()),
    };
    Drawn::listed(listed, false, shape)
}

/// An entry of Bevy's list, like those of a text's glyphs.
pub(crate) fn listed_slices(
    (main_entity, render_entity): (Entity, Entity),
    transform: GlobalTransform,
    (image_handle_id, color): (AssetId<Image>, LinearRgba),
    indices: std::ops::Range<usize>,
) -> ExtractedSprite {
    let kind = ExtractedSpriteKind::Slices { indices };
    ExtractedSprite { main_entity, render_entity, transform, color, image_handle_id, flip_y: true, kind }
}

/// Its place among the text's entities.
pub(crate) fn span_of(run: &bevy::text::RunGeometry) -> usize {
    run.section_index as usize
}

/// In logical units.
pub(crate) fn text2d_size(layout: &bevy::text::TextLayoutInfo) -> Vec2 {
    layout.size / layout.scale_factor
}

pub(crate) const SPRITE_VIEW_MODULE: &str = "bevy_sprite_render::render::sprite_view_bindings";

/// A condition in WESL covers one statement or declaration, and so does each in `source`.
pub(crate) fn shader(name: &str, source: &str) -> Shader {
    let translate = |line: &str| match line.split_once(' ').unwrap_or((line, "")) {
        ("#import", path) => format!("import {path};\n"),
        ("#ifdef", flag) => format!("@if({flag})\n"),
        ("#else", _) => "@else\n".to_owned(),
        ("#endif", _) => String::new(),
        _ => format!("{line}\n"),
    };
    Shader::from_wesl(
        source.lines().map(translate).collect::<String>(),
        format!("embedded://bevy_modatlas/{name}.wesl"),
    )
}

/// The view's component that says in which space it blends.
pub(crate) type Compositing = ResolvedCompositingSpace;

pub(crate) fn compositing_space(resolved: &Compositing) -> Option<CompositingSpace> {
    resolved.0
}

/// For a camera that isn't HDR.
pub(crate) fn tonemapping_key(tonemapping: Tonemapping) -> Key {
    let method = match tonemapping {
        Tonemapping::None => return Key::NONE,
        Tonemapping::AcesFitted => Key::TONEMAP_METHOD_ACES_FITTED,
        Tonemapping::AgX => Key::TONEMAP_METHOD_AGX,
        Tonemapping::BlenderFilmic => Key::TONEMAP_METHOD_BLENDER_FILMIC,
        Tonemapping::KhronosPbrNeutral => Key::TONEMAP_METHOD_PBR_NEUTRAL,
        Tonemapping::Linear => Key::TONEMAP_METHOD_LINEAR,
        Tonemapping::Reinhard => Key::TONEMAP_METHOD_REINHARD,
        Tonemapping::ReinhardLuminance => Key::TONEMAP_METHOD_REINHARD_LUMINANCE,
        Tonemapping::SomewhatBoringDisplayTransform => Key::TONEMAP_METHOD_SOMEWHAT_BORING_DISPLAY_TRANSFORM,
        Tonemapping::TonyMcMapface => Key::TONEMAP_METHOD_TONY_MC_MAPFACE,
    };
    Key::TONEMAP_IN_SHADER | method
}
