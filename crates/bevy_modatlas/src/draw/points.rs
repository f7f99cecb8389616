//! Where a sprite's named points are.

use std::borrow::Cow;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;

use super::resolve::Resolved;
use super::written::Written;

/// Finds the points that an [`AtlasSprite`](crate::AtlasSprite)'s definition names.
///
/// It reads every `Transform`, so a system that also writes those needs a `ParamSet`.
#[derive(SystemParam)]
pub struct Points<'w, 's> {
    sprites: Query<'w, 's, (&'static Resolved, &'static Written)>,
    transforms: TransformHelper<'w, 's>,
}

impl Points<'_, '_> {
    /// The point's place in the world, on the frame that was last drawn, with the entity's size, anchor, flips and
    /// present transform. `None` if the sprite, which may be a mod's, has no such point.
    pub fn get(&self, entity: Entity, name: &str) -> Option<Vec3> {
        let (resolved, written) = self.sprites.get(entity).ok()?;
        let place = written.point(resolved.sprite.as_ref()?, name)?;
        Some(self.transforms.compute_global_transform(entity).ok()?.transform_point(place.extend(0.0)))
    }
}

/// Keeps a child on a point of its parent's [`AtlasSprite`](crate::AtlasSprite), as a turret on its seat. It sets
/// the x and y of the child's `Transform`: to 0 while the sprite has no such point.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_modatlas::draw::points"]
#[require(Transform)]
#[non_exhaustive]
pub struct AtPoint(pub Cow<'static, str>);

impl AtPoint {
    /// On the point `name`.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(name.into())
    }
}

pub(super) fn place_children(
    mut children: Query<(&AtPoint, &ChildOf, &mut Transform)>,
    parents: Query<(&Resolved, &Written)>,
) {
    for (AtPoint(name), child_of, mut transform) in &mut children {
        let Ok((resolved, written)) = parents.get(child_of.parent()) else { continue };
        let place = resolved.sprite.as_ref().and_then(|sprite| written.point(sprite, name)).unwrap_or_default();
        let translation = place.extend(transform.translation.z);
        transform.reborrow().map_unchanged(|transform| &mut transform.translation).set_if_neq(translation);
    }
}
