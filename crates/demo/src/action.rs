//! What the player can ask of the interface.

use bevy::prelude::*;

use crate::camera::Mouse;

/// Sent by a button or a key.
#[derive(Component, Message, Clone, PartialEq)]
pub enum Action {
    OpenMods,
    TogglePages,
    ToggleLoose,
    NextQuality,
    NextSeason,
}

/// The mod menu listens for its own key.
pub const TOOLS: [(Option<KeyCode>, &str, Action); 5] = [
    (None, "[M] Mods", Action::OpenMods),
    (Some(KeyCode::KeyP), "[P] Pages", Action::TogglePages),
    (Some(KeyCode::KeyL), "[L] Loose textures", Action::ToggleLoose),
    (Some(KeyCode::KeyQ), "[Q] Quality", Action::NextQuality),
    (Some(KeyCode::KeyN), "[N] Season", Action::NextSeason),
];

pub fn send_actions(
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<Mouse>,
    buttons: Query<&Action>,
    mut actions: MessageWriter<Action>,
) {
    actions.write_batch(TOOLS.into_iter().filter(|(key, ..)| keys.any_just_pressed(*key)).map(|(.., action)| action));
    actions.write_batch(mouse.clicked_control.and_then(|control| buttons.get(control).ok().cloned()));
}
