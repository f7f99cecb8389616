//! What each team has gathered.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use bevy_modatlas::SpriteEffects;
use bevy_modatlas::prelude::*;

use super::hex::Hex;
use super::orders::Unit;
use super::rules::{Rules, Soldier};
use crate::page_viewer::View;
use crate::widgets::{BRIGHT, MARGIN, column, label, pinned, row};

#[derive(Component)]
pub struct Deposit {
    pub hex: Hex,
    pub resource: String,
}

/// By team and resource.
#[derive(Resource, Default)]
pub struct Treasury(BTreeMap<(String, String), u32>);

#[derive(Component)]
pub struct TreasuryPanel;

pub fn reset(rules: Res<Rules>, mut treasury: ResMut<Treasury>) {
    if rules.is_changed() {
        treasury.0.clear();
    }
}

pub fn gather(
    units: Query<(&Unit, &Soldier), Changed<Unit>>,
    deposits: Query<(Entity, &Deposit)>,
    mut treasury: ResMut<Treasury>,
    mut commands: Commands,
) {
    for (unit, soldier) in units.iter().filter(|(unit, _)| unit.route.is_empty()) {
        if let Some((entity, deposit)) = deposits.iter().find(|(_, deposit)| deposit.hex == unit.hex) {
            *treasury.0.entry((soldier.team.clone(), deposit.resource.clone())).or_default() += 1;
            commands.entity(entity).despawn();
        }
    }
}

pub fn show(
    treasury: Res<Treasury>,
    rules: Res<Rules>,
    view: Res<State<View>>,
    earlier: Query<Entity, With<TreasuryPanel>>,
    mut commands: Commands,
) {
    earlier.iter().for_each(|panel| commands.entity(panel).despawn());
    if **view != View::Scene {
        return;
    }
    let resources: BTreeSet<_> = rules.resources.values().collect();
    let icon = |name: String| (AtlasNode::new(name), Node { width: px(34), height: px(34), ..default() });
    let table = commands.spawn(Node { padding: UiRect::axes(px(16), px(12)), ..column(4.0) }).id();
    for team in rules.teams.keys() {
        commands.spawn((row(5.0), ChildOf(table))).with_children(|line| {
            line.spawn((icon("buildings/castle".into()), SpriteEffects::team(rules.color_of(team))));
            for &resource in &resources {
                let count = treasury.0.get(&(team.clone(), resource.clone())).copied().unwrap_or(0);
                line.spawn(icon(format!("portraits/{resource}")));
                line.spawn((label(count.to_string(), 15.0, BRIGHT), Node { min_width: px(14), ..default() }));
            }
        });
    }
    let node = Node { bottom: px(76), left: MARGIN, ..pinned(column(0.0)) };
    commands.spawn((TreasuryPanel, node, AtlasNode::new("ui/panel"), Interaction::None)).add_child(table);
}
