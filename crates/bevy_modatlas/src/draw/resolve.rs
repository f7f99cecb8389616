//! Finding the sprite that an entity's name stands for.

use std::hash::BuildHasher;
use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashSet;
use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;
use modatlas::{WHITE, nearest, normalize, printable};

use super::playback::{Playback, Playing};
use crate::atlas::ModAtlas;
use crate::atlas::handles::{FrameHandles, SpriteHandles};

/// What an entity's name stands for now.
#[derive(Component, Default)]
pub(crate) struct Resolved {
    pub sprite: Option<Arc<SpriteHandles>>,
    /// Tells a new name, which starts its animation afresh, from a new atlas, which doesn't.
    name_hash: Option<u64>,
}

impl Resolved {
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

/// In a bake: what the entity draws instead of what the atlas has.
#[derive(Component)]
pub(crate) struct DrawnFrom(pub Option<Arc<SpriteHandles>>);

/// Each warning is given once.
#[derive(Resource, Default)]
pub(crate) struct Warned(HashSet<(String, Warning)>);

#[derive(PartialEq, Eq, Hash)]
enum Warning {
    Unknown,
    Trimmed,
    InArray,
    TooManyTiles,
}

impl Warned {
    pub fn of_too_many_tiles(&mut self, sprite: &SpriteHandles) {
        if self.0.insert((sprite.name.to_string(), Warning::TooManyTiles)) {
            warn!(
                "`{}` from `{}` would be too many tiles, so they are drawn larger: give it a larger image or `size`",
                printable(&sprite.name),
                printable(&sprite.mod_id)
            );
        }
    }
}

#[derive(SystemParam)]
pub(crate) struct Resolver<'w, 's> {
    atlas: Res<'w, ModAtlas>,
    awaited: Res<'w, Awaited>,
    images: Res<'w, Assets<Image>>,
    warned: ResMut<'w, Warned>,
    drawn_from: Query<'w, 's, &'static DrawnFrom>,
    pub commands: Commands<'w, 's>,
}

impl Resolver<'_, '_> {
    /// Whether any name may now stand for something else.
    pub fn is_stale(&self) -> bool {
        self.atlas.is_changed() || self.awaited.is_changed()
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
        resolved.sprite = in_bake.unwrap_or_else(|| self.find(name, takes_arrays));
        let name_hash = FixedHasher.hash_one(name);
        if resolved.name_hash.replace(name_hash).is_some_and(|earlier| earlier != name_hash) {
            playback.rewind();
        }
        let plays = resolved.sprite.as_ref().is_some_and(|sprite| {
            playback.settle(sprite, frame);
            !is_still && (sprite.play().is_some() || playback.is_once())
        });
        match (was_playing, plays) {
            (false, true) => _ = self.commands.entity(entity).try_insert(Playing),
            (true, false) => _ = self.commands.entity(entity).try_remove::<Playing>(),
            _ => {}
        }
        plays
    }

    fn find(&mut self, name: &str, takes_arrays: bool) -> Option<Arc<SpriteHandles>> {
        /// A suggestion searches every name, which a frame can't afford for countless unknown ones.
        const MOST_SUGGESTIONS: usize = 32;
        let contents = self.atlas.0.as_ref()?;
        if let Some(sprite) = contents.find(name).or((name == WHITE).then_some(&contents.white)) {
            // Only an array has a view of its own. Binding it to a sprite is an error that ends the game.
            if takes_arrays
                || self.images.get(&sprite.frames[0].image).is_none_or(|page| page.texture_view_descriptor.is_none())
            {
                return Some(sprite.clone());
            }
            if self.warned.0.insert((name.to_owned(), Warning::InArray)) {
                warn!(
                    "`{0}` is in a group with `output: Array`, which only a tilemap or a material can draw, so the placeholder is shown: define another name `from: \"{0}\"` outside that group",
                    printable(name)
                );
            }
        } else if self.awaited.0.binary_search_by(|awaited| (**awaited).cmp(&normalize(name))).is_ok() {
            return None;
        } else if self.warned.0.insert((name.to_owned(), Warning::Unknown)) {
            let names = self.atlas.iter().map(SpriteHandles::name).filter(|_| self.warned.0.len() <= MOST_SUGGESTIONS);
            let suggestion = nearest(&normalize(name), names).map(|other| format!("; did you mean `{other}`?"));
            warn!(
                "{}",
                printable(&format!(
                    "there is no sprite `{name}`, so the placeholder is shown{}",
                    suggestion.unwrap_or_default()
                ))
            );
        }
        Some(contents.placeholder.clone())
    }

    pub fn warn_if_trimmed(&mut self, sprite: &SpriteHandles) {
        if sprite.frames.iter().any(FrameHandles::is_trimmed)
            && self.warned.0.insert((sprite.name.to_string(), Warning::Trimmed))
        {
            warn!(
                "`{}` is tiled or sliced, but its transparent edges were trimmed: give its definition or its group `trim: false`",
                printable(&sprite.name)
            );
        }
    }
}
