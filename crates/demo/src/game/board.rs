//! Sets the map, the armies and the resources out as the rules say, and as far as the match has come.

use std::time::Duration;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::depth::{FIGURES, FOOTING, MARKERS, PORTRAITS, TILES, placed};
use super::hex::Hex;
use super::orders::{Cursor, Selection, Unit};
use super::progress::Progress;
use super::rules::Rules;
use super::treasury::Deposit;
use crate::camera::{Bounds, MainCamera, looking_at};

#[derive(Component)]
pub struct OnBoard;

pub fn spawn(
    rules: Res<Rules>,
    progress: Res<Progress>,
    atlas: Res<ModAtlas>,
    bounds: Option<Res<Bounds>>,
    earlier: Query<Entity, With<OnBoard>>,
    mut camera: Single<&mut Transform, With<MainCamera>>,
    mut commands: Commands,
) {
    // A run condition would miss a change that is made while the pages are shown.
    if !rules.is_changed() {
        return;
    }
    earlier.iter().for_each(|entity| commands.entity(entity).despawn());
    commands.insert_resource(Selection::default());
    let mut random = fastrand::Rng::with_seed(3);
    let plays = |name: &str| atlas.get(name).is_some_and(|sprite| sprite.play().is_some());
    let mut variants = random.fork();
    let mut scenery = |name: &str| {
        let (sprite, choice) = (AtlasSprite::new(name.to_owned()), random.u16(..));
        let playback = Playback::default().starting_at(Duration::from_millis(choice.into()));
        (OnBoard, if plays(name) { sprite } else { sprite.with_frame(choice.into()) }, playback)
    };

    let (mut area, mut map) = (Rect::default(), SpriteList::default());
    let mut add_to_map = |name: &str, place: Transform| {
        let sprite = ListedSprite::at(place.translation);
        map.push(name, if plays(name) { sprite } else { sprite.with_frame(variants.u16(..)) });
    };
    for (hex, terrain) in rules.tiles() {
        area = area.union_point(hex.center());
        add_to_map(&terrain.tile, placed(hex.center(), TILES));
        match (&terrain.prop, &terrain.team) {
            (Some(prop), Some(team)) => {
                commands.spawn((
                    scenery(prop),
                    SpriteEffects::team(rules.color_of(team)),
                    placed(hex.center(), FIGURES),
                ));
            }
            (Some(prop), None) => add_to_map(prop, placed(hex.center(), FIGURES)),
            (None, _) => {}
        }
    }
    commands.spawn((OnBoard, map));
    for (&hex, resource) in progress.deposits(&rules) {
        let transform = placed(hex.center(), PORTRAITS).with_scale(Vec3::splat(0.8));
        commands.spawn((
            scenery(&format!("portraits/{resource}")),
            Deposit { hex, resource: resource.clone() },
            transform,
        ));
    }
    for (start, hex) in progress.places(&rules) {
        let soldier = &rules.armies[&start];
        commands.spawn((
            scenery(&soldier.sprite("idle")),
            Sprite { flip_x: hex.center().x > area.center().x, ..default() },
            SpriteEffects::team(rules.color_of(&soldier.team)),
            Unit { start, hex, route: Vec::new() },
            soldier.clone(),
            placed(hex.center() + FOOTING, FIGURES),
            children![(AtlasSprite::new(soldier.nameplate()), Transform::from_xyz(0.0, -15.0, 200.0))],
        ));
    }
    commands.spawn((scenery("ui/cursor"), Cursor, placed(Hex(0, 0).center(), MARKERS), Visibility::Hidden));

    if bounds.is_none() {
        **camera = looking_at(area.center(), 1.0);
    }
    commands.insert_resource(Bounds { area, farthest: 2.5 });
}
