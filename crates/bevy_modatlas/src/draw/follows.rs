//! Moving in step with another entity.

use bevy::ecs::system::SystemParam;
use bevy::ecs::template::{EntityTemplate, TemplateContext};
use bevy::prelude::*;

use super::clip::Clip;
use super::facing::Facing;
use super::playback::Playback;

/// Also ends a circle of followers.
pub(crate) const LONGEST_LINE: usize = 8;

/// Has an [`AtlasSprite`](crate::AtlasSprite), `AtlasNode` or [`AtlasQuad`](crate::AtlasQuad) show the clip, facing and
/// frame that another entity shows, as a shadow does. With a [`Facing`] of its own it turns by itself, as a turret does,
/// and with a [`Clip`] of its own it plays by itself.
///
/// Where the two have different numbers of frames, it is as far through its cycle. While it takes another's frame
/// it triggers no events. If the other entity is gone, it holds its frame.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_modatlas::draw::follows"]
pub struct Follows(#[entities] pub Entity);

/// What `bsn!` makes a [`Follows`] from. Bevy's derive would take `Unpin` from the component.
#[derive(Default)]
pub struct FollowsTemplate(pub EntityTemplate);

impl FromTemplate for Follows {
    type Template = FollowsTemplate;
}

impl Template for FollowsTemplate {
    type Output = Follows;

    fn build_template(&self, context: &mut TemplateContext) -> Result<Follows> {
        self.0.build_template(context).map(Follows)
    }

    fn clone_template(&self) -> Self {
        Self(self.0.clone_template())
    }
}

/// What an entity is to show, by its own components or by those of whom it follows.
#[derive(SystemParam)]
pub(super) struct Poses<'w, 's> {
    /// Only what plays a name can follow.
    pub followers: Query<'w, 's, (Entity, &'static Follows), With<Playback>>,
    pub clips: Query<'w, 's, &'static mut Clip>,
    /// Whether each entity can be played.
    entities: Query<'w, 's, Has<Playback>>,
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

    /// The entity whose frame it shows, if that is another.
    pub fn leader(&self, entity: Entity) -> Option<Entity> {
        let mut last = entity;
        self.line(entity).find(|&next| {
            last = next;
            self.clips.contains(next)
        });
        Some(last).filter(|&last| last != entity && self.entities.get(last) != Ok(false))
    }

    /// Whether it follows one that is gone.
    pub fn is_forsaken(&self, entity: Entity) -> bool {
        self.line(entity).last().is_some_and(|last| !self.entities.contains(last))
    }

    pub fn facing(&self, entity: Entity) -> Facing {
        self.line(entity).find_map(|owner| self.facings.get(owner).ok()).copied().unwrap_or_default()
    }
}
