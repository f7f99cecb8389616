//! Finding the sprite that an entity's name stands for.

use std::hash::BuildHasher;
use std::sync::Arc;

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::system::SystemParam;
use bevy::ecs::world::DeferredWorld;
use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;
use modatlas::internal::{WHITE, normalize};

use super::clip::{Clip, Cue, IDLE, gives_way_to_idle};
use super::events::{Outbox, PendingEvents};
use super::follows::Poses;
use super::playback::{Playback, Playing};
use super::warnings::Warned;
use crate::atlas::handles::{FrameHandles, SpriteHandles};
use crate::atlas::{ModAtlas, ModAtlasInner};
use crate::demand::{GroupHandle, SpriteGroups};

/// What an entity's name stands for now.
#[derive(Component, Default)]
pub(crate) struct Resolved {
    pub sprite: Option<Arc<SpriteHandles>>,
    /// Tells a new name, which starts its animation afresh, from a new atlas, which doesn't.
    name_hash: Option<u64>,
    clip_hash: u64,
    pub chooser: FrameChooser,
    group: Option<GroupHandle>,
}

/// For when an entity no longer draws by name.
pub(super) fn let_go_of_group(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut resolved) = world.get_mut::<Resolved>(entity) {
        resolved.group = None;
    }
}

/// Who chooses an entity's frame.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum FrameChooser {
    #[default]
    Itself,
    Game,
    Leader,
}

fn hash_of(clip: Option<&str>) -> u64 {
    clip.map_or(0, |clip| FixedHasher.hash_one(clip))
}

/// The sprite's clip `idle`, if that is shown in its place.
pub(super) fn idle_in_place_of<'a>(
    sprite: &SpriteHandles,
    wants_clip: bool,
    has_frame: bool,
    atlas: &'a ModAtlasInner,
) -> Option<&'a Arc<SpriteHandles>> {
    let gives_way = gives_way_to_idle(wants_clip, has_frame, sprite.play().is_none() && sprite.facings == 1);
    sprite.clips().find(|clip| gives_way && *clip == IDLE).and_then(|_| atlas.find(&format!("{}/{IDLE}", sprite.name)))
}

impl Resolved {
    /// Whether this was the clip that was asked for when it was last looked up.
    pub fn is_of_clip(&self, clip: Option<&str>) -> bool {
        self.clip_hash == hash_of(clip)
    }

    pub fn frame(&self, playback: &Playback) -> Option<&FrameHandles> {
        self.sprite.as_ref()?.frames.get(playback.frame())
    }
}

/// What an entity asks for.
pub(crate) struct Wanted<'a> {
    pub name: &'a str,
    pub frame: Option<usize>,
    /// Whether it can draw from an array texture.
    pub takes_arrays: bool,
}

/// The late sprites that are still being made, sorted.
#[derive(Resource, Default, PartialEq)]
pub(crate) struct Awaited(pub Vec<String>);

/// While it is the same, each name stands for the same sprite.
#[cfg(feature = "render")]
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Generation([bevy::ecs::change_detection::Tick; 2]);

/// In a bake: what the entity draws instead of what the atlas has.
#[derive(Component)]
pub(crate) struct DrawnFrom(pub Option<Arc<SpriteHandles>>);

#[derive(SystemParam)]
pub(super) struct Resolver<'w, 's> {
    atlas: Res<'w, ModAtlas>,
    awaited: Res<'w, Awaited>,
    groups: Res<'w, SpriteGroups>,
    images: Res<'w, Assets<Image>>,
    warned: ResMut<'w, Warned>,
    drawn_from: Query<'w, 's, &'static DrawnFrom>,
    poses: Poses<'w, 's>,
    pub(super) pending: ResMut<'w, PendingEvents>,
    /// For a clip's full name, so that looking it up allocates nothing.
    scratch: Local<'s, String>,
    pub commands: Commands<'w, 's>,
}

impl Resolver<'_, '_> {
    /// Whether any name may now stand for something else.
    pub fn is_stale(&self) -> bool {
        self.atlas.is_changed() || self.awaited.is_changed()
    }

    #[cfg(feature = "render")]
    pub fn generation(&self) -> Generation {
        Generation([self.atlas.last_changed(), self.awaited.last_changed()])
    }

    /// Whether a sprite has the entity's name.
    #[cfg(feature = "render")]
    pub fn knows(&self, entity: Entity, name: &str) -> bool {
        self.drawn_from.get(entity).map_or_else(|_| self.atlas.get(name).is_some(), |in_bake| in_bake.0.is_some())
    }

    /// Has the group of `name` loaded, if that is done on demand. The placeholder may be `shown` for it.
    pub fn hold_group_of(&self, name: &str, shown: &Arc<SpriteHandles>) -> Option<GroupHandle> {
        let is_placeholder = Arc::ptr_eq(shown, &self.atlas.0.as_ref()?.placeholder);
        let sprite = if is_placeholder { self.atlas.get(name)? } else { shown };
        Some(self.groups.load(sprite.on_demand_group.as_ref()?))
    }

    /// Looks the name up again, brings the playback in line with it, and says whether it plays.
    pub fn resolve(
        &mut self,
        entity: Entity,
        Wanted { name, frame, takes_arrays }: Wanted,
        resolved: &mut Resolved,
        playback: &mut Playback,
        was_playing: bool,
    ) -> bool {
        let in_bake = self.drawn_from.get(entity).ok().map(|drawn_from| drawn_from.0.clone());
        let is_still = frame.is_some() || in_bake.is_some();
        let new = in_bake.unwrap_or_else(|| self.find_clip(entity, name, frame.is_some(), takes_arrays));
        resolved.group = new.as_ref().and_then(|shown| self.hold_group_of(name, shown));
        let old = std::mem::replace(&mut resolved.sprite, new);
        let cue = self.cue(entity, name, resolved);
        let phase = old.as_ref().filter(|_| cue == Cue::KeepPhase).map(|old| playback.phase(old));
        playback.is_awaited = self.poses.clips.get(entity).is_ok_and(Clip::has_next);
        match (cue, &old, &resolved.sprite) {
            (Cue::RunOn, Some(old), Some(new)) if !Arc::ptr_eq(old, new) && old.name == new.name => {
                playback.carry_over(old, new)
            }
            (Cue::RunOn, ..) => {}
            (Cue::KeepPhase, Some(_), Some(new)) => playback.seek_phase(phase.unwrap_or(0.0), new),
            _ => playback.rewind(),
        }
        resolved.chooser = match self.poses.leader(entity) {
            _ if is_still => FrameChooser::Game,
            Some(_) => FrameChooser::Leader,
            None => FrameChooser::Itself,
        };
        let runs_itself = resolved.chooser == FrameChooser::Itself;
        let plays = resolved.sprite.as_ref().is_some_and(|sprite| {
            playback.settle(sprite, self.poses.facing(entity), frame);
            if runs_itself {
                playback.begin(sprite, Outbox { entity, pending: &mut self.pending });
            }
            runs_itself && (sprite.play().is_some() || playback.is_once())
        });
        match (was_playing, plays) {
            (false, true) => _ = self.commands.entity(entity).try_insert(Playing),
            (true, false) => _ = self.commands.entity(entity).try_remove::<Playing>(),
            _ => {}
        }
        plays
    }

    /// What has become of the entity's name and clip since it was last looked up.
    fn cue(&mut self, entity: Entity, name: &str, resolved: &mut Resolved) -> Cue {
        let (name_hash, clip_hash) =
            (FixedHasher.hash_one(name), hash_of(self.poses.clip(entity).map(|(clip, _)| clip)));
        let before = resolved.name_hash.replace(name_hash);
        let is_new_clip = std::mem::replace(&mut resolved.clip_hash, clip_hash) != clip_hash && before.is_some();
        let of_clip = match self.poses.clips.get_mut(entity) {
            Ok(mut clip) => clip.bypass_change_detection().take_cue(is_new_clip),
            Err(_) if is_new_clip => Cue::Restart,
            Err(_) => Cue::RunOn,
        };
        if before.is_some_and(|before| before != name_hash) && of_clip == Cue::RunOn { Cue::Restart } else { of_clip }
    }

    /// The entity's clip, or else `idle`, or else the sprite itself.
    pub fn find_clip(
        &mut self,
        entity: Entity,
        name: &str,
        has_frame: bool,
        takes_arrays: bool,
    ) -> Option<Arc<SpriteHandles>> {
        let contents = self.atlas.0.as_ref()?;
        let renamed = contents.find_renamed(name).map(|sprite| sprite.name.clone());
        let name = renamed.as_deref().unwrap_or(name);
        let (wanted, scratch) = (self.poses.clip(entity), &mut *self.scratch);
        let mut found = wanted.and_then(|(clip, _)| {
            scratch.clear();
            scratch.extend([name, "/", clip]);
            contents.find(scratch)
        });
        if found.is_none()
            && let Some(sprite) = contents.find(name)
        {
            let idle = idle_in_place_of(sprite, wanted.is_some(), has_frame, contents);
            found = idle.or(Some(sprite));
            // A turret need not have each clip of the hull that it follows.
            if let Some((clip, owner)) = wanted
                && owner == entity
                && clip != IDLE
            {
                self.warned.of_missing_clip(sprite, clip, idle.is_some());
            }
        }
        self.drawable(name, found.cloned(), takes_arrays)
    }

    /// What to show for `name`, for which the atlas has this.
    fn drawable(
        &mut self,
        name: &str,
        found: Option<Arc<SpriteHandles>>,
        takes_arrays: bool,
    ) -> Option<Arc<SpriteHandles>> {
        let contents = self.atlas.0.as_ref()?;
        if let Some(sprite) = found.or_else(|| (name == WHITE).then(|| contents.white.clone())) {
            // Only an array has a view of its own. Binding it to a sprite is an error that ends the game.
            if takes_arrays
                || self.images.get(&sprite.frames[0].image).is_none_or(|page| page.texture_view_descriptor.is_none())
            {
                return Some(sprite);
            }
            self.warned.of_array(name);
        } else if self.awaited.0.binary_search_by(|awaited| (**awaited).cmp(&normalize(name))).is_ok() {
            return None;
        } else {
            self.warned.of_unknown_name(name, contents);
        }
        Some(contents.placeholder.clone())
    }
}
