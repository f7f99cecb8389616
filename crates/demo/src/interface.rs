//! What surrounds the game and the gallery alike: the toolbar, the figures, the caption and the mod menu.

pub mod figures;

use bevy::input::InputSystems;
use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use crate::action::{Action, TOOLS, send_actions};
use crate::loading::Screen;
use crate::loose::Loose;
use crate::widgets::{BRIGHT, MARGIN, button, panel, pinned, readable_label, row, shade_buttons};

/// A variable of `assets/atlas.ron`.
const SEASON: &str = "season";

/// The line at the bottom: what is under the pointer, or what to do.
#[derive(Resource, Default, PartialEq)]
pub struct Caption(pub String);

#[derive(Component)]
struct CaptionText;

pub fn plugin(app: &mut App) {
    let mut menu = ModMenu::default();
    menu.toggle_key = Some(KeyCode::KeyM);
    app.add_message::<Action>()
        .init_resource::<Caption>()
        .add_plugins((figures::plugin, ModMenuPlugin::default()))
        .insert_resource(menu)
        .add_systems(PreUpdate, (leave_keys_to_menu.after(InputSystems), fit_to_window))
        .add_systems(OnEnter(Screen::Playing), spawn)
        .add_systems(
            Update,
            (send_actions, open_menu, toggle_loose, next_quality, next_season, show_caption, shade_buttons)
                .chain()
                .run_if(in_state(Screen::Playing)),
        );
}

fn spawn(mut commands: Commands, mods: Res<Mods>) {
    // On a phone, the toolbar goes below the figures.
    let top = Node {
        top: MARGIN,
        left: MARGIN,
        right: MARGIN,
        row_gap: px(6),
        flex_wrap: FlexWrap::Wrap,
        align_items: AlignItems::Start,
        justify_content: JustifyContent::SpaceBetween,
        ..pinned(row(6.0))
    };
    let top = commands.spawn(top).id();
    figures::spawn(&mut commands, top);
    commands.spawn((panel(row(6.0)), ChildOf(top))).with_children(|toolbar| {
        for (_, text, action) in TOOLS {
            // The gallery may show a game that has no seasons.
            if action != Action::NextSeason || mods.variable(SEASON).is_some() {
                toolbar.spawn(button(text, action));
            }
        }
    });
    commands.spawn((
        Node {
            bottom: MARGIN,
            left: MARGIN,
            right: MARGIN,
            justify_content: JustifyContent::Center,
            ..pinned(row(0.0))
        },
        children![(panel(row(0.0)), children![(CaptionText, readable_label(ReadableText::new(""), 14.0, BRIGHT))])],
    ));
}

fn fit_to_window(window: Single<&Window>, mut scale: ResMut<UiScale>) {
    const NARROWEST: f32 = 620.0;
    scale.reborrow().map_unchanged(|scale| &mut scale.0).set_if_neq((window.width() / NARROWEST).clamp(0.5, 1.0));
}

fn open_menu(mut actions: MessageReader<Action>, mut menu: ResMut<ModMenu>) {
    for _ in actions.read().filter(|action| **action == Action::OpenMods) {
        menu.is_open = true;
    }
}

fn leave_keys_to_menu(menu: Res<ModMenu>, mut keys: ResMut<ButtonInput<KeyCode>>) {
    if menu.is_open {
        keys.reset_all();
    }
}

fn toggle_loose(mut actions: MessageReader<Action>, loose: Res<Loose>, mut mods: ResMut<Mods>) {
    for _ in actions.read().filter(|action| **action == Action::ToggleLoose) {
        loose.toggle(&mut mods);
    }
}

fn next_quality(mut actions: MessageReader<Action>, mut settings: ResMut<ModAtlasSettings>) {
    for _ in actions.read().filter(|action| **action == Action::NextQuality) {
        settings.quality = match settings.quality {
            Quality::Full => Quality::Half,
            Quality::Half => Quality::Quarter,
            _ => Quality::Full,
        };
    }
}

fn next_season(mut actions: MessageReader<Action>, mut mods: ResMut<Mods>) {
    for _ in actions.read().filter(|action| **action == Action::NextSeason) {
        let Some(seasons) = mods.stack().and_then(|stack| stack.settings().variables.get(SEASON)) else { continue };
        let now = seasons.iter().position(|season| mods.variable(SEASON) == Some(season)).unwrap_or(0);
        let next = seasons[(now + 1) % seasons.len()].clone();
        mods.set_variable(SEASON, &next);
    }
}

fn show_caption(caption: Res<Caption>, mods: Res<Mods>, mut text: Single<&mut ReadableText, With<CaptionText>>) {
    let warning =
        mods.storage_failure().map(|_| "\nThe browser refuses storage, so your mods and choices won't be kept.");
    text.set_if_neq(ReadableText::new([&caption.0, warning.unwrap_or_default()].concat()));
}
