//! Finding the sprites that the game has changed.

use bevy::ecs::change_detection::Tick;
use bevy::prelude::*;

use super::playback::Playback;

/// When the plugin last animated, so that its own writes to `Sprite` aren't taken for the game's.
#[derive(Resource, Default)]
pub(super) struct AnimatedAt(pub Tick);

pub(super) type Changes<Wanted> = (Entity, Ref<'static, Wanted>, Ref<'static, Playback>, Ref<'static, Sprite>);

/// The entities of which the game has changed any of these components since the system last ran.
///
/// It reads whole tables of ticks where it can, since `Changed` filters take three times as long.
pub(super) fn touched<Wanted: Component>(query: &Query<Changes<Wanted>>, animated_at: &AnimatedAt) -> Vec<Entity> {
    let Ok(tables) = query.contiguous_iter() else {
        // The game has a sparse disabling component, so a table may hold entities that don't match.
        let changed = query.iter().filter(|(_, wanted, playback, sprite)| {
            wanted.is_changed()
                || playback.is_changed()
                || sprite.is_changed() && sprite.last_changed() != animated_at.0
        });
        return changed.map(|(entity, ..)| entity).collect();
    };
    let mut touched = Vec::new();
    for (entities, wanted, playbacks, sprites) in tables {
        let age = |tick: &Tick| sprites.this_run_tick().get().wrapping_sub(tick.get());
        let (last_run, animated) = (age(&sprites.last_run_tick()), age(&animated_at.0));
        let ticks = || {
            wanted.changed_ticks_slice().iter().zip(playbacks.changed_ticks_slice()).zip(sprites.changed_ticks_slice())
        };
        let is_touched = |((wanted, playback), sprite)| {
            (age(wanted) < last_run)
                | (age(playback) < last_run)
                | ((age(sprite) < last_run) & (age(sprite) != animated))
        };
        // A pass without branches first, since most tables have no change.
        if ticks().fold(false, |any, ticks| any | is_touched(ticks)) {
            touched.extend(
                entities.iter().zip(ticks()).filter(|(_, ticks)| is_touched(*ticks)).map(|(entity, _)| *entity),
            );
        }
    }
    touched
}
