//! What each team has gathered.

use std::collections::BTreeSet;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::hex::Hex;
use super::orders::Unit;
use super::progress::Progress;
use super::rules::{Rules, Soldier};
use crate::page_viewer::View;
use crate::widgets::{BRIGHT, MARGIN, column, label, pinned, row};

#[derive(Component)]
pub struct Deposit {
    pub hex: Hex,
    pub resource: String,
}

#[derive(Component)]
pub struct TreasuryPanel;

pub fn gather(
    units: Query<(&Unit, &Soldier), Changed<Unit>>,
    deposits: Query<(Entity, &Deposit)>,
    mut progress: ResMut<Progress>,
    mut commands: Commands,
) {
    for (unit, soldier) in units.iter().filter(|(unit, _)| unit.route.is_empty()) {
        if let Some((entity, deposit)) = deposits.iter().find(|(_, deposit)| deposit.hex == unit.hex) {
            progress.gather(deposit.hex, &deposit.resource, &soldier.team);
            commands.entity(entity).despawn();
        }
    }
}

pub fn show(
    progress: Res<Progress>,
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
                let count = progress.count(team, resource);
                line.spawn(icon(format!("portraits/{resource}")));
                line.spawn((label(count.to_string(), 15.0, BRIGHT), Node { min_width: px(14), ..default() }));
            }
        });
    }
    let node = Node { bottom: px(76), left: MARGIN, ..pinned(column(0.0)) };
    commands.spawn((TreasuryPanel, node, AtlasNode::new("ui/panel"), Interaction::None)).add_child(table);
}
