//! What the player can ask of the interface.

use bevy::prelude::*;

/// Sent by a button or a key.
#[derive(Component, Message, Clone, PartialEq)]
pub enum Action {
    ToggleModList,
    TogglePages,
    ToggleLoose,
    Enable(String),
    Disable(String),
    MoveBefore(String, String),
    MoveAfter(String, String),
}

pub const TOOLS: [(KeyCode, &str, Action); 3] = [
    (KeyCode::KeyM, "[M] Mods", Action::ToggleModList),
    (KeyCode::KeyP, "[P] Pages", Action::TogglePages),
    (KeyCode::KeyL, "[L] Loose textures", Action::ToggleLoose),
];

pub fn send_actions(
    keys: Res<ButtonInput<KeyCode>>,
    buttons: Query<(&Interaction, &Action), Changed<Interaction>>,
    mut actions: MessageWriter<Action>,
) {
    actions.write_batch(TOOLS.into_iter().filter(|(key, ..)| keys.just_pressed(*key)).map(|(.., action)| action));
    actions.write_batch(
        buttons.iter().filter(|(state, _)| **state == Interaction::Pressed).map(|(_, action)| action.clone()),
    );
}
