//! Where tanks go, and whom they aim at.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_modatlas::{Clip, Facing};

use crate::army::{Goals, Tank};
use crate::field::{Dice, FIELD, depth};

const RANGE: f32 = 210.0;
const ELBOW_ROOM: f32 = 58.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drive);
}

/// By at most `degrees`, the shorter way round. Says how far there is still to turn.
pub fn turn(facing: &mut Facing, towards: Vec2, degrees: f32) -> f32 {
    let left = (Facing::towards(towards).degrees() - facing.degrees() + 540.0) % 360.0 - 180.0;
    *facing = Facing::from_degrees(facing.degrees() + left.clamp(-degrees, degrees));
    left.abs()
}

fn drive(
    time: Res<Time>,
    mut goals: ResMut<Goals>,
    mut dice: ResMut<Dice>,
    mut tanks: Query<(Entity, &mut Tank, &mut Transform, &mut Facing, &mut Clip)>,
    mut cells: Local<HashMap<IVec2, Vec<(Entity, Vec2, usize)>>>,
) {
    let cell_of = |place: Vec2| (place / RANGE).floor().as_ivec2();
    cells.values_mut().for_each(Vec::clear);
    for (entity, tank, transform, ..) in &tanks {
        let place = transform.translation.xy();
        cells.entry(cell_of(place)).or_default().push((entity, place, tank.team()));
    }
    for (entity, mut tank, mut transform, mut facing, mut clip) in &mut tanks {
        let place = transform.translation.xy();
        let around = (0..9).filter_map(|number| cells.get(&(cell_of(place) + ivec2(number % 3, number / 3) - 1)));
        let (mut push, mut nearest) = (Vec2::ZERO, (RANGE, None));
        for &(other, there, team) in around.flatten().filter(|(other, ..)| *other != entity) {
            let distance = place.distance(there);
            push += (place - there).normalize_or(Vec2::X) * (ELBOW_ROOM - distance).max(0.0);
            if team != tank.team() && distance < nearest.0 {
                nearest = (distance, Some(other));
            }
        }
        tank.target = nearest.1;

        let way = goals[tank.squad] + tank.slot - place;
        if way.length() < 30.0 {
            goals[tank.squad] = dice.place_in(FIELD.inflate(-200.0));
        }
        let is_moving = nearest.0 > RANGE * 0.6;
        clip.set(if is_moving { "move" } else { "idle" });
        let mut velocity = push * 3.0;
        if is_moving {
            turn(&mut facing, way.normalize_or_zero() * 15.0 + push, 70.0 * time.delta_secs());
            velocity += facing.direction() * tank.stats.speed;
        }
        let place = (place + velocity * time.delta_secs()).clamp(FIELD.min, FIELD.max);
        transform.translation = place.extend(depth::of_tank(place.y));
    }
}
