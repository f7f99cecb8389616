//! Bevy 0.19 lists every sprite in the render world, and its shaders are WGSL with directives.

use bevy::camera::CompositingSpace;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::camera::ExtractedCamera;
use bevy::sprite_render::{
    ExtractedSlice, ExtractedSprite, ExtractedSpriteKind, SpritePipelineKey as Key, SpriteRenderPlugin, SpriteSystems,
};

use super::{slices, takeover};
use crate::version::drawn::{Drawn, Shape, Sources};

/// The sprites that our batches draw: all.
pub(crate) type Batched = ();

pub(crate) const SPRITES_CAN_BE_MESHES: bool = false;

/// Makes way for our batches. `writing` is the set that writes `Sprite`s.
pub(crate) fn take_over_sprites(app: &mut App, writing: impl SystemSet) {
    app.configure_sets(PostUpdate, writing.before(SpriteSystems::ComputeSlices));
    if app.get_sub_app(RenderApp).is_some() && app.is_plugin_added::<SpriteRenderPlugin>() {
        takeover::add(app);
    }
}

/// It appends to `slices` if the sprite has any.
#[inline]
pub(crate) fn shape_of(sprite: &Sprite, anchor: Vec2, sources: &Sources, slices: &mut Vec<ExtractedSlice>) -> Shape {
    let first = slices.len();
    if sprite.image_mode.uses_slices() && slices::cut(sprite, anchor, sources, slices).is_some() {
        return Shape::Slices(first..slices.len());
    }
    let in_atlas =
        sprite.texture_atlas.as_ref().and_then(|atlas| Some(atlas.texture_rect(&sources.layouts)?.as_rect()));
    let origin = in_atlas.map_or(Vec2::ZERO, |rect| rect.min);
    let texels = sprite.rect.map(|rect| Rect { min: origin + rect.min, max: origin + rect.max }).or(in_atlas);
    Shape::Quad { anchor, texels, size: sprite.custom_size, scaling: sprite.image_mode.scale() }
}

#[inline]
pub(crate) fn drawn(listed: &ExtractedSprite) -> Drawn {
    let shape = match listed.kind {
        ExtractedSpriteKind::Single { anchor, rect, scaling_mode, custom_size } => {
            Shape::Quad { anchor, texels: rect, size: custom_size, scaling: scaling_mode }
        }
        ExtractedSpriteKind::Slices { ref indices } => Shape::Slices(indices.clone()),
    };
    Drawn::listed(listed, listed.flip_x, shape)
}

/// An entry of Bevy's list, like those of a text's glyphs.
pub(crate) fn listed_slices(
    (main_entity, render_entity): (Entity, Entity),
    transform: GlobalTransform,
    (image_handle_id, color): (AssetId<Image>, LinearRgba),
    indices: std::ops::Range<usize>,
) -> ExtractedSprite {
    let kind = ExtractedSpriteKind::Slices { indices };
    ExtractedSprite { main_entity, render_entity, transform, color, image_handle_id, flip_x: false, flip_y: true, kind }
}

/// Its place among the text's entities.
pub(crate) fn span_of(run: &bevy::text::RunGeometry) -> usize {
    run.section_index
}

/// In logical units.
pub(crate) fn text2d_size(layout: &bevy::text::TextLayoutInfo) -> Vec2 {
    layout.size
}

pub(crate) const SPRITE_VIEW_MODULE: &str = "bevy_sprite::sprite_view_bindings";

pub(crate) fn shader(name: &str, source: &str) -> Shader {
    Shader::from_wgsl(source.to_owned(), format!("bevy_modatlas/{name}.wgsl"))
}

/// The view's component that says in which space it blends.
pub(crate) type Compositing = ExtractedCamera;

pub(crate) fn compositing_space(camera: &Compositing) -> Option<CompositingSpace> {
    camera.compositing_space
}

/// For a camera that isn't HDR.
pub(crate) fn tonemapping_key(tonemapping: Tonemapping) -> Key {
    let method = match tonemapping {
        Tonemapping::AcesFitted => Key::TONEMAP_METHOD_ACES_FITTED,
        Tonemapping::AgX => Key::TONEMAP_METHOD_AGX,
        Tonemapping::BlenderFilmic => Key::TONEMAP_METHOD_BLENDER_FILMIC,
        Tonemapping::KhronosPbrNeutral => Key::TONEMAP_METHOD_PBR_NEUTRAL,
        Tonemapping::None => Key::TONEMAP_METHOD_NONE,
        Tonemapping::Reinhard => Key::TONEMAP_METHOD_REINHARD,
        Tonemapping::ReinhardLuminance => Key::TONEMAP_METHOD_REINHARD_LUMINANCE,
        Tonemapping::SomewhatBoringDisplayTransform => Key::TONEMAP_METHOD_SOMEWHAT_BORING_DISPLAY_TRANSFORM,
        Tonemapping::TonyMcMapface => Key::TONEMAP_METHOD_TONY_MC_MAPFACE,
    };
    Key::TONEMAP_IN_SHADER | method
}
