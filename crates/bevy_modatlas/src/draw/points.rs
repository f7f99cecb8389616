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
#[require(Transform, Side)]
#[component(on_remove = bring_to_front)]
#[non_exhaustive]
pub struct AtPoint(pub Cow<'static, str>);

impl AtPoint {
    /// On the point `name`.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(name.into())
    }
}

/// Whether its point has last put a child behind. `None` if the point doesn't say.
#[derive(Component, Default)]
pub(crate) struct Side(Option<bool>);

impl Side {
    pub fn apply(&self, mut transform: Transform) -> Transform {
        /// Tells two depths apart even at a z of 1,000.
        const LEAST_Z: f32 = 0.001;
        if let Some(sign) = self.0.map(|is_behind| if is_behind { -1.0 } else { 1.0 }) {
            transform.translation.z = transform.translation.z.abs().max(LEAST_Z) * sign;
            transform.scale.z = transform.scale.z.abs() * sign;
        }
        transform
    }

    /// Once no point says, a child that was behind comes to the front.
    fn change(&mut self, is_behind: Option<bool>, transform: Transform) -> Transform {
        let was_behind = std::mem::replace(&mut self.0, is_behind) == Some(true);
        Self(is_behind.or(was_behind.then_some(false))).apply(transform)
    }
}

pub(super) fn place_children(
    mut children: Query<(&AtPoint, &ChildOf, &mut Transform, &mut Side, Has<OneWithParent>)>,
    parents: Query<(&Resolved, &Written)>,
) {
    for (AtPoint(name), child_of, mut transform, mut side, is_member) in &mut children {
        let Ok((Resolved { sprite, .. }, written)) = parents.get(child_of.parent()) else { continue };
        // A figure mirrors all of the child.
        let flip = if is_member { BVec2::FALSE } else { written.flip };
        let place = sprite.as_ref().and_then(|sprite| written.point(sprite, name, flip)).unwrap_or_default();
        let is_behind = sprite.as_ref().and_then(|sprite| written.is_behind(sprite, name));
        let placed = Transform { translation: place.extend(transform.translation.z), ..*transform };
        transform.set_if_neq(side.change(is_behind, placed));
    }
}

fn bring_to_front(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(&before) = world.get::<Transform>(entity) else { return };
    let after = world.get_mut::<Side>(entity).map_or(before, |mut side| side.change(None, before));
    world.get_mut::<Transform>(entity).into_iter().for_each(|mut transform| _ = transform.set_if_neq(after));
}
