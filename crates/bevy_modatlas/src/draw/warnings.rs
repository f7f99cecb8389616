//! Telling the log what is drawn otherwise than the game has asked.

use std::sync::Arc;

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use modatlas::internal::{nearest, normalize, pause};
use modatlas::printable;

use crate::atlas::ModAtlasInner;
use crate::atlas::handles::SpriteHandles;
use crate::platform::queue::WorkQueue;

/// Later warnings suggest nothing, since each suggestion reads every name.
const MOST_SUGGESTIONS: usize = 32;

/// Each warning is given once.
#[derive(Resource, Default)]
pub(crate) struct Warned {
    given: HashSet<(String, Warning)>,
    suggestions: usize,
    /// No frame waits for a suggestion.
    searches: WorkQueue,
}

#[derive(PartialEq, Eq, Hash)]
enum Warning {
    Unknown,
    NoClip,
    InArray,
    TooManyTiles,
}

impl Warned {
    pub fn of_unknown_name(&mut self, name: &str, atlas: &Arc<ModAtlasInner>) {
        if self.given.insert((name.to_owned(), Warning::Unknown)) {
            let message = format!("there is no sprite `{name}`, so the placeholder is shown");
            self.suggest(message, name, atlas, |atlas| Box::new(atlas.sprites.iter().map(|sprite| sprite.name())));
        }
    }

    pub fn of_missing_clip(&mut self, sprite: &Arc<SpriteHandles>, clip: &str, shows_idle: bool) {
        let SpriteHandles { name, mod_id, .. } = &**sprite;
        if self.given.insert((format!("{name}/{clip}"), Warning::NoClip)) {
            let shown = if shows_idle { "`idle`" } else { "the sprite itself" };
            let message = format!("`{name}` from `{mod_id}` has no clip `{clip}`, so {shown} is shown");
            self.suggest(message, clip, sprite, |sprite| Box::new(sprite.clips()));
        }
    }

    pub fn of_array(&mut self, name: &str) {
        if self.given.insert((name.to_owned(), Warning::InArray)) {
            warn!(
                "`{0}` is in a group with `output: Array`, which only a tilemap or a material can draw, so the placeholder is shown: define another name `from: \"{0}\"` outside that group",
                printable(name)
            );
        }
    }

    pub fn of_too_many_tiles(&mut self, sprite: &SpriteHandles) {
        if self.given.insert((sprite.name.to_string(), Warning::TooManyTiles)) {
            warn!(
                "`{}` from `{}` would be too many tiles, so they are drawn larger: give it a larger image or `size`",
                printable(&sprite.name),
                printable(&sprite.mod_id)
            );
        }
    }

    /// Logs `message`, with the one of the owner's names that `slip` may stand for.
    fn suggest<Owner: Send + Sync + 'static>(
        &mut self,
        message: String,
        slip: &str,
        owner: &Arc<Owner>,
        names_of: fn(&Owner) -> Box<dyn Iterator<Item = &str> + '_>,
    ) {
        if self.suggestions == MOST_SUGGESTIONS {
            warn!("{}", printable(&message));
            return;
        }
        self.suggestions += 1;
        let (slip, owner) = (normalize(slip).into_owned(), owner.clone());
        self.searches.push(async move || {
            let (mut names, mut best) = (names_of(&owner).peekable(), None);
            while names.peek().is_some() {
                pause().await;
                best = nearest(&slip, names.by_ref().take(64).chain(best));
            }
            let hint = best.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
            warn!("{}", printable(&format!("{message}{hint}")));
        });
    }
}
