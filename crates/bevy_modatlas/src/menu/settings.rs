//! What a game decides about the menu.

use bevy::prelude::*;
use modatlas::Problem;

/// Whether the mod menu is open, and what it lets the player do.
#[derive(Resource, Clone, Debug)]
#[non_exhaustive]
pub struct ModMenu {
    /// While it is, the game should leave the keyboard and the mouse alone.
    pub is_open: bool,
    /// Opens and closes it. Default: F10.
    pub toggle_key: Option<KeyCode>,
    /// Likewise. Default: none.
    pub toggle_button: Option<GamepadButton>,
    /// Whether a zip that is dropped on the window is installed, which also opens the menu. In a browser, the menu
    /// then has a button for choosing one too. Default: `true`.
    pub installs_dropped_zips: bool,
    /// Whether it offers to delete a mod that lies in the game's [home](modatlas::Game::home), where players place
    /// them by hand. It asks first. Default: `false`.
    pub deletes_hand_placed: bool,
    /// What the game has found wrong in files that only it reads. Each is shown with its mod.
    pub game_problems: Vec<Problem>,
}

impl Default for ModMenu {
    fn default() -> Self {
        Self {
            is_open: false,
            toggle_key: Some(KeyCode::F10),
            toggle_button: None,
            installs_dropped_zips: true,
            deletes_hand_placed: false,
            game_problems: Vec::new(),
        }
    }
}
