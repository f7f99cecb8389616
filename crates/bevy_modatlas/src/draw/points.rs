//! Where a sprite's named points are.

use std::borrow::Cow;

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::system::SystemParam;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use super::figure::{OneWithParent, Placements};
use super::resolve::Resolved;
use super::written::Written;

/// Finds the points that an [`AtlasSprite`](crate::AtlasSprite)'s definition names.
///
/// It reads every `Transform`, so a system that also writes those needs a `ParamSet`.
#[derive(SystemParam)]
pub struct Points<'w, 's> {
    sprites: Query<'w, 's, (&'static Resolved, &'static Written)>,
    placements: Placements<'w, 's>,
}

impl Points<'_, '_> {
    /// The point's place in the world, on the frame that was last drawn, with the entity's size, anchor, flips and
    /// present transform. `None` if the sprite, which may be a mod's, has no such point.
    pub fn get(&self, entity: Entity, name: &str) -> Option<Vec3> {
        let (resolved, written) = self.sprites.get(entity).ok()?;
        let place = written.point(resolved.sprite.as_ref()?, name, written.flip)?;
        Some(self.placements.global(entity)?.transform_point3(place.extend(0.0)))
    }
}

/// Keeps a child on a point of its parent's [`AtlasSprite`](crate::AtlasSprite), as a turret on its seat. It sets
/// the x and y of the child's `Transform`: to 0 while the sprite has no such point.
///
/// If the point has a `behind`, it also makes the z negative in those facings, and positive in the others. So
/// it does with the z of the scale, which takes the child's own children along.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_modatlas::draw::points"]
#[require(Transform, WasPutBehind)]
#[component(on_remove = bring_to_front)]
#[non_exhaustive]
pub struct AtPoint(pub Cow<'static, str>);

impl AtPoint {
    /// On the point `name`.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(name.into())
    }
}

/// So that it comes to the front again if the sprite's next point has no `behind`.
#[derive(Component, Default)]
pub(super) struct WasPutBehind(bool);

pub(super) fn place_children(
    mut children: Query<(&AtPoint, &ChildOf, &mut Transform, &mut WasPutBehind, Has<OneWithParent>)>,
    parents: Query<(&Resolved, &Written)>,
) {
    for (AtPoint(name), child_of, mut transform, mut was_put_behind, is_member) in &mut children {
        let Ok((Resolved { sprite, .. }, written)) = parents.get(child_of.parent()) else { continue };
        // A figure mirrors all of the child.
        let flip = if is_member { BVec2::FALSE } else { written.flip };
        let place = sprite.as_ref().and_then(|sprite| written.point(sprite, name, flip)).unwrap_or_default();
        let is_behind = sprite.as_ref().and_then(|sprite| written.is_behind(sprite, name));
        let mut placed = Transform { translation: place.extend(transform.translation.z), ..*transform };
        if let Some(is_behind) = is_behind.or(was_put_behind.0.then_some(false)) {
            placed = on_side(placed, is_behind);
        }
        was_put_behind.0 = is_behind == Some(true);
        transform.set_if_neq(placed);
    }
}

fn on_side(mut transform: Transform, is_behind: bool) -> Transform {
    /// Tells two depths apart even at a z of 1,000.
    const LEAST_Z: f32 = 0.001;
    let sign = if is_behind { -1.0 } else { 1.0 };
    transform.translation.z = transform.translation.z.abs().max(LEAST_Z) * sign;
    transform.scale.z = transform.scale.z.abs() * sign;
    transform
}

fn bring_to_front(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if world.get_mut::<WasPutBehind>(entity).is_some_and(|mut was| std::mem::take(&mut was.0))
        && let Some(mut transform) = world.get_mut::<Transform>(entity)
    {
        *transform = on_side(*transform, false);
    }
}
