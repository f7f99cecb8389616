//! Changing frames: those of the world's sprites as they turn and play, and those of all followers.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;
use bevy::sprite::Anchor;

use super::clock::{Clock, Passed};
use super::events::{Outbox, PendingEvents};
use super::facing::Facing;
use super::follows::Poses;
use super::playback::{Lead, Playback, Playing};
use super::resolve::{FrameChooser, Resolved};
use super::touched::AnimatedAt;
use super::written::{Written, show};
use crate::platform::prefetch::{prefetch, with_coming};

type Animated =
    (Entity, &'static mut Playback, &'static Resolved, &'static mut Written, &'static mut Sprite, &'static mut Anchor);

/// Turning and playing are one system, so that their writes have one tick.
pub(super) fn animate<Wanted: Component>(
    clock: Clock,
    mut queries: ParamSet<(
        Query<(Animated, Ref<Facing>), With<Wanted>>,
        Query<Animated, (With<Playing>, With<Wanted>)>,
    )>,
    mut pending: ResMut<PendingEvents>,
    ticks: SystemChangeTick,
    mut animated_at: ResMut<AnimatedAt>,
    mut rows: Local<Vec<usize>>,
) {
    animated_at.0 = ticks.this_run();
    turn(queries.p0());
    play(queries.p1(), clock.passed(), &mut pending, &mut rows);
}

/// It runs once all leaders have played. Quads and nodes show their frames afterwards.
pub(super) fn follow<Wanted: Component>(
    poses: Poses,
    mut queries: ParamSet<(
        Query<(&Playback, &Resolved)>,
        Query<(&mut Playback, &Resolved, Option<(&Wanted, &mut Written, &mut Sprite, &mut Anchor)>)>,
    )>,
    animated_at: Res<AnimatedAt>,
    mut leads: Local<Vec<(Entity, Option<Lead>)>>,
) {
    let leaders = queries.p0();
    let lead_of = |entity| {
        let (playback, resolved) = leaders.get(poses.leader(entity)?).ok()?;
        Some(playback.lead(resolved.sprite.as_ref()?))
    };
    let led = poses.followers.iter().map(|(entity, _)| (entity, lead_of(entity)));
    leads.extend(led.filter(|(entity, lead)| lead.is_some() || !poses.is_forsaken(*entity)));
    let mut followers = queries.p1();
    for (entity, lead) in leads.drain(..) {
        let Ok((mut playback, resolved, in_world)) = followers.get_mut(entity) else { continue };
        let playback = playback.bypass_change_detection();
        let (Some(handles), facing) = (&resolved.sprite, poses.facing(entity)) else { continue };
        let has_changed = match lead {
            Some(lead) if resolved.chooser == FrameChooser::Leader => playback.follow(handles, facing, lead),
            _ => playback.turn(handles, facing),
        };
        if has_changed && let Some((_, mut written, mut sprite, mut anchor)) = in_world {
            *anchor = show(playback, handles, &mut written, sprite.bypass_change_detection());
            sprite.set_last_changed(animated_at.0);
        }
    }
}

/// Like [`play`], it goes through whole tables where it can.
fn turn<Wanted: Component>(mut turned: Query<(Animated, Ref<Facing>), With<Wanted>>) {
    let Ok(tables) = turned.contiguous_iter_mut() else {
        for ((_, mut playback, resolved, mut written, mut sprite, mut anchor), facing) in &mut turned {
            let playback = playback.bypass_change_detection();
            if let Some(handles) = resolved.sprite.as_ref().filter(|handles| playback.turn(handles, *facing)) {
                *anchor = show(playback, handles, &mut written, &mut sprite);
            }
        }
        return;
    };
    for ((_, mut playbacks, resolved, mut written, mut sprites, mut anchors), facings) in tables {
        let (playbacks, written, now) =
            (playbacks.bypass_change_detection(), written.bypass_change_detection(), facings.this_run_tick());
        let age = |tick: &Tick| now.get().wrapping_sub(tick.get());
        let last_run = age(&facings.last_run_tick());
        if !facings.changed_ticks_slice().iter().fold(false, |any, tick| any | (age(tick) < last_run)) {
            continue;
        }
        for (row, (playback, (resolved, facing))) in
            playbacks.iter_mut().zip(resolved.iter().zip(&*facings)).enumerate()
        {
            let Some(handles) = resolved.sprite.as_ref().filter(|handles| playback.turn(handles, *facing)) else {
                continue;
            };
            let sprite = &mut sprites.bypass_change_detection()[row];
            anchors.bypass_change_detection()[row] = show(playback, handles, &mut written[row], sprite);
            (sprites.changed_ticks_slice_mut()[row], anchors.changed_ticks_slice_mut()[row]) = (now, now);
        }
    }
}

/// It goes through whole tables where it can. Entity by entity, most of the time would go to
/// finding that nothing is due.
fn play<Wanted: Component>(
    mut playing: Query<Animated, (With<Playing>, With<Wanted>)>,
    passed: Passed,
    pending: &mut PendingEvents,
    rows: &mut Vec<usize>,
) {
    let Ok(tables) = playing.contiguous_iter_mut() else {
        // The game has a sparse disabling component, so a table may hold entities that don't match.
        for (entity, mut playback, resolved, mut written, mut sprite, mut anchor) in &mut playing {
            let playback = playback.bypass_change_detection();
            if let Some(handles) = resolved.sprite.as_ref().filter(|_| playback.tick(passed)) {
                playback.advance(handles, Outbox { entity, pending });
                *anchor = show(playback, handles, &mut written, &mut sprite);
            }
        }
        return;
    };
    for (entities, mut playbacks, resolved, mut written, mut sprites, mut anchors) in tables {
        let (playbacks, written, now) =
            (playbacks.bypass_change_detection(), written.bypass_change_detection(), sprites.this_run_tick());
        let due = rows_where(entities.len(), |row| playbacks[row].tick(passed), rows);
        for (row, coming) in with_coming(due, entities.len()) {
            if let Some(row) = coming {
                prefetch(&playbacks[row]);
                prefetch(&resolved[row]);
                prefetch(&written[row]);
                prefetch(&sprites[row]);
                prefetch(&anchors[row]);
            }
            let Some(handles) = &resolved[row].sprite else { continue };
            playbacks[row].advance(handles, Outbox { entity: entities[row], pending });
            let sprite = &mut sprites.bypass_change_detection()[row];
            anchors.bypass_change_detection()[row] = show(&playbacks[row], handles, &mut written[row], sprite);
            (sprites.changed_ticks_slice_mut()[row], anchors.changed_ticks_slice_mut()[row]) = (now, now);
        }
    }
}

/// Without a branch, which the processor would often guess wrong.
#[inline(always)]
fn rows_where(count: usize, mut holds: impl FnMut(usize) -> bool, rows: &mut Vec<usize>) -> &[usize] {
    rows.resize(count.max(rows.len()), 0);
    let mut found = 0;
    for row in 0..count {
        rows[found] = row;
        found += usize::from(holds(row));
    }
    &rows[..found]
}
