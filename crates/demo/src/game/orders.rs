//! Selecting a unit, and marching it.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::depth::{FIGURES, FOOTING, MARKERS, placed};
use super::hex::Hex;
use super::progress::Progress;
use super::rules::{Rules, Soldier};
use crate::camera::Mouse;
use crate::interface::Caption;
use crate::widgets::ACCENT;

const MARCHING_SPEED: f32 = 220.0;

#[derive(Component)]
pub struct Unit {
    /// Where the rules set it out, which tells it from all others.
    pub start: Hex,
    /// Where it is, or is bound for.
    pub hex: Hex,
    /// The steps still to take, the next one last.
    pub route: Vec<Hex>,
}

#[derive(Resource, Default)]
pub struct Selection {
    unit: Option<Entity>,
    /// Where it can go, each with the step before.
    reach: BTreeMap<Hex, Hex>,
}

/// Outlines the tile under the pointer.
#[derive(Component)]
pub struct Cursor;

#[derive(Component)]
pub struct Marker;

pub fn command(
    mouse: Res<Mouse>,
    rules: Res<Rules>,
    mut units: Query<(Entity, &mut Unit, &Soldier)>,
    mut selection: ResMut<Selection>,
    mut progress: ResMut<Progress>,
) {
    let Some(target) = mouse.in_world.filter(|_| mouse.has_clicked).map(Hex::at) else { return };
    let earlier = std::mem::take(&mut *selection);
    if let Some((_, mut unit, _)) = earlier.unit.and_then(|unit| units.get_mut(unit).ok())
        && earlier.reach.contains_key(&target)
    {
        unit.route = std::iter::successors(Some(target), |hex| earlier.reach.get(hex).copied()).collect();
        unit.hex = target;
        progress.send(unit.start, target);
    } else if let Some((entity, _, soldier)) =
        units.iter().find(|(_, unit, _)| unit.hex == target && unit.route.is_empty())
    {
        let kind = &rules.units[&soldier.unit];
        let is_free = |hex| units.iter().all(|(_, unit, _)| unit.hex != hex);
        let cost = |hex| if is_free(hex) { rules.cost(soldier, hex) } else { None };
        *selection = Selection { unit: Some(entity), reach: target.reach(kind.moves.into(), cost) };
    }
}

pub fn mark(
    selection: Res<Selection>,
    mouse: Res<Mouse>,
    rules: Res<Rules>,
    units: Query<&Unit>,
    markers: Query<Entity, With<Marker>>,
    cursor: Single<(&mut Transform, &mut Visibility, &mut Sprite), With<Cursor>>,
    mut commands: Commands,
) {
    let (mut transform, mut visibility, mut sprite) = cursor.into_inner();
    let hovered = mouse.in_world.map(Hex::at).filter(|&hex| rules.terrain_at(hex).is_some());
    visibility.set_if_neq(if hovered.is_some() { Visibility::Visible } else { Visibility::Hidden });
    if let Some(hex) = hovered {
        *transform = placed(hex.center(), MARKERS + 1.0);
        sprite.color = if selection.reach.contains_key(&hex) { ACCENT } else { Color::WHITE.with_alpha(0.6) };
    }
    if !selection.is_changed() {
        return;
    }
    markers.iter().for_each(|marker| commands.entity(marker).despawn());
    for hex in selection.reach.keys() {
        commands.spawn((Marker, AtlasSprite::new("ui/reach"), placed(hex.center(), MARKERS)));
    }
    if let Some(unit) = selection.unit.and_then(|unit| units.get(unit).ok()) {
        commands.spawn((Marker, AtlasSprite::new("ui/selection"), placed(unit.hex.center() + FOOTING, MARKERS + 2.0)));
    }
}

pub fn outline(selection: Res<Selection>, mut units: Query<(Entity, &mut SpriteEffects), With<Unit>>) {
    for (unit, mut effects) in &mut units {
        effects.set_if_neq(effects.with_outline(ACCENT, if selection.unit == Some(unit) { 1.5 } else { 0.0 }));
    }
}

pub fn describe(selection: Res<Selection>, rules: Res<Rules>, soldiers: Query<&Soldier>, mut caption: ResMut<Caption>) {
    caption.0 = match selection.unit.and_then(|unit| soldiers.get(unit).ok()).map(|soldier| &rules.units[&soldier.unit])
    {
        Some(kind) => {
            format!(
                "The {} {} {} tiles. Click where to.",
                kind.name,
                if kind.flies { "flies" } else { "marches" },
                kind.moves
            )
        }
        None => "Click a unit, and send it to a resource. Drag to pan; scroll to zoom.".into(),
    };
}

pub fn march(time: Res<Time>, mut units: Query<(&mut Unit, &Soldier, &mut Transform, &mut AtlasSprite, &mut Sprite)>) {
    for (mut unit, soldier, mut transform, mut figure, mut sprite) in &mut units {
        let Some(goal) = unit.route.last().map(|hex| hex.center() + FOOTING) else { continue };
        let from = transform.translation.xy();
        let to = from.move_towards(goal, MARCHING_SPEED * time.delta_secs());
        *transform = placed(to, FIGURES);
        if to.x != from.x {
            sprite.flip_x = to.x < from.x;
        }
        if to == goal {
            unit.route.pop();
        }
        figure.name = soldier.sprite(if unit.route.is_empty() { "idle" } else { "walk" }).into();
    }
}
