//! One bake's entities, and their place on a pass's target.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;

use super::isolation::Depth;
use super::{Bake, BakeEntity};

pub(super) const LAYER: usize = 61;

pub(super) struct BakeSlot {
    pub name: String,
    pub root: Entity,
    pub pixels: UVec2,
    pub scale: f32,
    pub is_ui: bool,
    /// Free pixels on each side, for what overhangs and must not reach a neighbour.
    pub margin: UVec2,
    pub corner: UVec2,
}

impl BakeSlot {
    pub fn spawn(world: &mut World, name: String, pixels: UVec2, bake: &Bake) -> Self {
        let mut root = world.spawn((Name::new(format!("bake {name}")), Visibility::Hidden));
        #[cfg(feature = "ui_render")]
        if bake.is_ui {
            let size = pixels.as_vec2() / bake.scale;
            root.insert(Node {
                position_type: PositionType::Absolute,
                width: px(size.x),
                height: px(size.y),
                overflow: Overflow::clip(),
                ..default()
            });
        }
        if !bake.is_ui {
            root.insert(Transform::default());
        }
        Self {
            name,
            root: root.id(),
            pixels,
            scale: bake.scale,
            is_ui: bake.is_ui,
            margin: UVec2::ONE,
            corner: UVec2::ZERO,
        }
    }

    /// How far its 2D entities reach past its size, in pixels.
    pub fn overhang(&self, world: &World, tree: &[Entity]) -> UVec2 {
        let center = world.get::<GlobalTransform>(self.root).map_or(Vec3A::ZERO, GlobalTransform::translation_vec3a);
        let reach = |&entity: &Entity| {
            let (bounds, transform) = (world.get::<Aabb>(entity)?, world.get::<GlobalTransform>(entity)?.affine());
            Some(
                ((transform.transform_point3a(bounds.center) - center).abs()
                    + transform.matrix3.abs() * bounds.half_extents)
                    .xy(),
            )
        };
        (tree.iter().filter_map(reach).fold(Vec2::ZERO, Vec2::max) * self.scale - self.pixels.as_vec2() / 2.0)
            .ceil()
            .as_uvec2()
    }
}

/// Puts `root` and all below it on the bakes' layer, marks them, and lists them.
pub(super) fn tag_tree(world: &mut World, root: Entity) -> Vec<Entity> {
    let (mut tree, mut next) = (Vec::new(), vec![root]);
    while let Some(entity) = next.pop() {
        let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
        if entity.get::<RenderLayers>() != Some(&RenderLayers::layer(LAYER)) {
            entity.insert(RenderLayers::layer(LAYER));
        }
        entity.insert_if_new(BakeEntity);
        if let Some(depth) = entity.get::<Transform>().map(|transform| transform.translation.z) {
            entity.insert_if_new(Depth(depth));
        }
        next.extend(entity.get::<Children>().into_iter().flatten());
        tree.push(entity.id());
    }
    tree
}
