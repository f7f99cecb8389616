//! The loading screen.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use crate::widgets::{ACCENT, BACKDROP, BRIGHT, CONTROL, DIM, column, label};

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Screen {
    #[default]
    Loading,
    Playing,
}

#[derive(Component)]
struct ProgressBar;

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Loading), spawn).add_systems(Update, follow.run_if(in_state(Screen::Loading)));
}

fn spawn(mut commands: Commands) {
    let bar = |width| Node { width, height: px(10), border_radius: BorderRadius::MAX, ..default() };
    commands.spawn((
        DespawnOnExit(Screen::Loading),
        Node {
            width: percent(100),
            height: percent(100),
            align_items: AlignItems::Center,
            justify_content: JustifyContent::Center,
            ..column(18.0)
        },
        BackgroundColor(BACKDROP),
        children![
            label("modatlas", 48.0, BRIGHT),
            (bar(px(420)), BackgroundColor(CONTROL), children![(ProgressBar, bar(px(0)), BackgroundColor(ACCENT))]),
            label("Packing the game and its mods", 15.0, DIM),
        ],
    ));
}

fn follow(status: Res<AtlasStatus>, mut bar: Single<&mut Node, With<ProgressBar>>, mut exit: MessageWriter<AppExit>) {
    bar.width = percent(status.fraction() * 100.0);
    if status.failure().is_some() {
        exit.write(AppExit::error());
    }
}
