//! The loading screen.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use crate::widgets::{ACCENT, BACKDROP, BRIGHT, CONTROL, DIM, column, label, readable_label};

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Screen {
    #[default]
    Loading,
    Playing,
}

#[derive(Component)]
struct ProgressBar;

#[derive(Component)]
struct Remark;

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
            (
                Node { max_width: percent(90), ..bar(px(420)) },
                BackgroundColor(CONTROL),
                children![(ProgressBar, bar(px(0)), BackgroundColor(ACCENT))]
            ),
            (
                Remark,
                readable_label(ReadableText::new("Packing the game and its mods"), 15.0, DIM),
                Node { max_width: percent(90), ..default() }
            ),
        ],
    ));
}

fn follow(
    status: Res<AtlasStatus>,
    mut bar: Single<&mut Node, With<ProgressBar>>,
    mut remark: Single<&mut ReadableText, With<Remark>>,
    mut exit: MessageWriter<AppExit>,
) {
    bar.width = percent(status.fraction() * 100.0);
    match status.failure() {
        // A page has no terminal to leave the reason in.
        Some(failure) if cfg!(target_family = "wasm") => _ = remark.set_if_neq(ReadableText::new(&failure.reason)),
        Some(_) => _ = exit.write(AppExit::error()),
        None => {}
    }
}
