//! The numbers by which the shader slices and tiles a node's image, as Bevy's would.

use bevy::prelude::*;
use bevy::ui_render::ui_texture_slice_pipeline::ExtractedUiTextureSlice;

use crate::atlas::substitute::Substitute;
use crate::batch::heap::{Texel, texel};

const WHOLE: Rect = Rect { min: Vec2::ZERO, max: Vec2::ONE };

/// The centre as shares of the image and of the node, how often the sides and the centre repeat, and the image's
/// texture coordinates.
pub(super) fn describe(
    sliced: &ExtractedUiTextureSlice,
    texture_size: Vec2,
    substitute: Option<Substitute>,
) -> [Texel; 4] {
    let texels = sliced.atlas_rect.unwrap_or(Rect { min: Vec2::ZERO, max: texture_size });
    let (image, node) = (texels.size(), sliced.rect.size() * sliced.inverse_scale_factor);
    let (in_image, in_node, repeats) = match sliced.image_scale_mode {
        SpriteImageMode::Sliced(TextureSlicer { border, center_scale_mode, sides_scale_mode, max_corner_scale }) => {
            let center = |size: Vec2, scale: f32| Rect {
                min: border.min_inset / size * scale,
                max: 1.0 - border.max_inset / size * scale,
            };
            let (in_image, in_node) =
                (center(image, 1.0), center(node, (node / image).min_element().min(max_corner_scale)));
            let repeats = [sides_scale_mode, center_scale_mode].map(|mode| match mode {
                SliceScaleMode::Stretch => Vec2::ONE,
                SliceScaleMode::Tile { stretch_value } => {
                    node * in_node.size() / (image * in_image.size() * stretch_value)
                }
            });
            (in_image, in_node, repeats)
        }
        SpriteImageMode::Tiled { tile_x, tile_y, stretch_value } => {
            let repeats = Vec2::select(BVec2::new(tile_x, tile_y), node / (image * stretch_value), Vec2::ONE);
            (WHOLE, WHOLE, [Vec2::ONE, repeats])
        }
        SpriteImageMode::Auto | SpriteImageMode::Scale(_) => (WHOLE, WHOLE, [Vec2::ONE; 2]),
    };
    let (flip, min, max) =
        (BVec2::new(sliced.flip_x, sliced.flip_y), texels.min / texture_size, texels.max / texture_size);
    let uv = [Vec2::select(flip, max, min), Vec2::select(flip, min, max)];
    let uv = uv.map(|uv| substitute.map_or(uv, |substitute| substitute.place(uv)));
    [[in_image.min, in_image.max], [in_node.min, in_node.max], repeats, uv]
        .map(|[one, other]| texel(Vec4::from((one, other))))
}
