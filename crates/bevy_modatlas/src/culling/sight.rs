//! What one camera can see.

use bevy::camera::primitives::{Aabb, Frustum, Sphere};
use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;

use super::bounds::Extent;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Overlap {
    Outside,
    Edge,
    Inside,
}

#[derive(Clone)]
pub(super) struct Sight {
    /// `None` for a camera that doesn't cull.
    frustum: Option<Frustum>,
    pub layers: RenderLayers,
    /// The four sides' planes, as their x, y, z and distances. Bevy doesn't cull by the far plane.
    sides: Mat4,
    near: Vec4,
}

impl Sight {
    pub fn new(frustum: Option<&Frustum>, layers: Option<&RenderLayers>) -> Self {
        let plane = |number: usize| frustum.map_or(Vec4::W, |frustum| frustum.half_spaces[number].normal_d());
        Self {
            frustum: frustum.copied(),
            layers: layers.cloned().unwrap_or_default(),
            sides: Mat4::from_cols(plane(0), plane(1), plane(2), plane(3)).transpose(),
            near: plane(4),
        }
    }

    pub fn has_planes_of(&self, other: &Self) -> bool {
        (self.sides, self.near) == (other.sides, other.near)
    }

    #[inline]
    pub fn overlap(&self, Extent { center, half }: Extent) -> Overlap {
        let center = center.extend(1.0);
        let (sides, near) = (self.sides * center, self.near.dot(center));
        let (side_reach, near_reach) = (self.sides.abs() * half.extend(0.0), self.near.abs().dot(half.extend(0.0)));
        if (sides + side_reach).cmplt(Vec4::ZERO).any() || near + near_reach < 0.0 {
            Overlap::Outside
        } else if sides.cmpgt(side_reach).all() && near > near_reach {
            Overlap::Inside
        } else {
            Overlap::Edge
        }
    }

    /// Bevy's own test.
    pub fn sees(&self, transform: &GlobalTransform, bounds: Option<&Aabb>, layers: Option<&RenderLayers>) -> bool {
        let is_within = |(frustum, bounds): (&Frustum, &Aabb)| {
            let center = transform.affine().transform_point3a(bounds.center);
            frustum.intersects_sphere(&Sphere { center, radius: transform.radius_vec3a(bounds.half_extents) }, false)
                && frustum.intersects_obb(bounds, &transform.affine(), true, false)
        };
        self.layers.intersects(layers.unwrap_or_default()) && self.frustum.as_ref().zip(bounds).is_none_or(is_within)
    }
}
