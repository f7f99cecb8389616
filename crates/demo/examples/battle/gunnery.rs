//! Turrets, shots and wrecks. The art says when a shot leaves, and from where.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use crate::army::{Goals, Tank};
use crate::driving::turn;
use crate::field::{Dice, depth};

const SHOTS_A_SECOND: f32 = 1.0;
const SHELL_SPEED: f32 = 520.0;

#[derive(Component)]
struct Shell {
    target: Entity,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (aim, fly)).add_observer(shoot);
}

fn aim(
    time: Res<Time>,
    mut dice: ResMut<Dice>,
    tanks: Query<(&Tank, &Transform, &Facing)>,
    mut turrets: Query<(&mut Facing, &mut Clip), Without<Tank>>,
) -> Result {
    for (tank, transform, heading) in &tanks {
        let (mut facing, mut clip) = turrets.get_mut(tank.turret)?;
        let foe = tank.target.and_then(|target| tanks.get(target).ok());
        let way = foe.map_or(heading.direction(), |(_, foe, _)| (foe.translation - transform.translation).xy());
        let is_on_target = turn(&mut facing, way, 140.0 * time.delta_secs()) < 6.0 && foe.is_some();
        if is_on_target && clip.name() == "aim" && dice.f32() < SHOTS_A_SECOND * time.delta_secs() {
            clip.play("fire").queue("aim");
        }
    }
    Ok(())
}

fn shoot(
    event: On<FrameEvent>,
    points: Points,
    turrets: Query<(&ChildOf, &Facing)>,
    tanks: Query<&Tank>,
    mut commands: Commands,
) {
    let Ok((hull, facing)) = turrets.get(event.entity) else { return };
    let target = tanks.get(hull.parent()).ok().and_then(|tank| tank.target).filter(|_| &*event.name == "shot");
    let Some((target, muzzle)) = target.zip(points.get(event.entity, "muzzle")) else { return };
    let place = Transform::from_translation(muzzle.with_z(depth::FIRE))
        .with_rotation(Quat::from_rotation_z(-facing.degrees().to_radians()));
    effect("fx/flash", place, &mut commands);
    let glow = Sprite { color: Color::srgb(1.0, 0.97, 0.75), ..default() };
    commands.spawn((Shell { target }, AtlasSprite::white(vec2(2.0, 14.0)), glow, place));
}

fn effect(name: &'static str, place: Transform, commands: &mut Commands) {
    commands
        .spawn((AtlasSprite::new(name), Playback::once(), place))
        .observe(|ended: On<AnimationEnded>, mut commands: Commands| commands.entity(ended.entity).despawn());
}

fn fly(
    time: Res<Time>,
    goals: Res<Goals>,
    mut shells: Query<(Entity, &Shell, &mut Transform), Without<Tank>>,
    mut tanks: Query<(&mut Tank, &mut Transform)>,
    mut commands: Commands,
) -> Result {
    for (entity, shell, mut transform) in &mut shells {
        let (mut tank, mut target) = tanks.get_mut(shell.target)?;
        let (way, step) = ((target.translation - transform.translation).xy(), SHELL_SPEED * time.delta_secs());
        transform.translation += way.clamp_length_max(step).extend(0.0);
        let (is_hit, is_lost) = (way.length() <= step, way.length() > SHELL_SPEED);
        if is_hit || is_lost {
            commands.entity(entity).despawn();
        }
        if is_hit {
            (tank.health, tank.flash) = (tank.health - 1.0 / tank.stats.armour.max(1.0), 1.0);
        }
        if tank.health <= 0.0 {
            effect("fx/blast", Transform::from_translation(target.translation.with_z(depth::FIRE)), &mut commands);
            // A fresh one waits at the squad's goal, so that there are always as many.
            (tank.health, target.translation) = (1.0, (goals[tank.squad] + tank.slot * 2.0).extend(0.0));
        }
    }
    Ok(())
}
