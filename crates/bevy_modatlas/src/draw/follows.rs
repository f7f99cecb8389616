//! Moving in step with another entity.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::clip::Clip;
use super::facing::Facing;

/// Also ends a circle of followers.
const LONGEST_LINE: usize = 8;

/// Has an [`AtlasSprite`](crate::AtlasSprite) show the frame that another entity shows, as a shadow does. It takes
/// that one's [`Clip`] and [`Facing`] too, unless it has its own, as a turret has.
///
/// Where the two have different numbers of frames, it is as far through its cycle. It triggers no events, and its own
/// [`Playback`](crate::Playback) has no effect. If the other entity is gone, it holds its frame.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_modatlas::draw::follows"]
pub struct Follows(#[entities] pub Entity);

/// What an entity is to show, by its own components or by those of whom it follows.
#[derive(SystemParam)]
pub(super) struct Poses<'w, 's> {
    /// Only what draws a `Sprite` can follow.
    pub followers: Query<'w, 's, (Entity, &'static Follows), With<Sprite>>,
    clips: Query<'w, 's, &'static Clip>,
    facings: Query<'w, 's, &'static Facing>,
}

impl Poses<'_, '_> {
    /// The entity itself, whom it follows, and so on.
    pub fn line(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |&last| Some(self.followers.get(last).ok()?.1.0)).take(LONGEST_LINE)
    }

    /// With whose it is.
    pub fn clip(&self, entity: Entity) -> Option<(&str, Entity)> {
        self.line(entity).find_map(|owner| Some((self.clips.get(owner).ok()?.name(), owner)))
    }

    pub fn facing(&self, entity: Entity) -> Facing {
        self.line(entity).find_map(|owner| self.facings.get(owner).ok()).copied().unwrap_or_default()
    }
}
