//! A ready-made mod menu. But for its `button`, it uses only the public API, so a game can copy it and change anything.

#![cfg_attr(bevy_0_20, expect(deprecated, reason = "what replaces `Interaction` needs picking"))]

mod content;
mod control;
mod gamepad;
mod games_focus;
mod input;
mod layout;
mod sentences;
pub(crate) mod settings;
mod state;
pub(crate) mod style;
mod taps;
mod view;
mod widgets;
pub(crate) mod words;

use bevy::input::InputSystems;
use bevy::input::keyboard::KeyboardInput;
use bevy::input::mouse::MouseWheel;
use bevy::prelude::*;
use bevy::ui::UiSystems;
use bevy::window::FileDragAndDrop;

use self::settings::ModMenu;
use self::state::MenuState;
use self::style::ModMenuStyle;
use self::words::ModMenuWords;

/// A menu in which the player switches, orders, installs and removes mods. F10 opens it.
///
/// It needs [`ModAtlasPlugin`](crate::ModAtlasPlugin) and a camera. [`ModMenu`] opens it from code,
/// [`ModMenuStyle`] changes its look, and [`ModMenuWords`] its language.
///
/// While it is open, it blocks the game's clicks and holds back its `InputFocus`. Only the rows in view are entities,
/// and only their icons are decoded, so it costs no more with 1,000 mods than with 20. A mod's text is cut at 60
/// characters in a label and 400 in a paragraph. Its tabs become spaces, and its other control characters are escaped.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModMenuPlugin;

impl Plugin for ModMenuPlugin {
    fn build(&self, app: &mut App) {
        let listen = (
            input::keys,
            gamepad::listen,
            taps::act,
            input::scrolling,
            input::dropped_files,
            input::files_from_browser,
            input::outcomes,
        );
        let show = (view::open_or_close, view::measure, view::fill, view::arrange, view::shade, view::reveal_focus);
        app.init_resource::<ModMenu>()
            .init_resource::<ModMenuStyle>()
            .init_resource::<ModMenuWords>()
            .init_resource::<MenuState>()
            // An app with no window has none of these.
            .add_message::<KeyboardInput>()
            .add_message::<MouseWheel>()
            .add_message::<TouchInput>()
            .add_message::<FileDragAndDrop>()
            .add_systems(PreUpdate, taps::prefer_finger.after(InputSystems).before(UiSystems::Focus))
            .add_systems(Update, (listen.chain(), show.chain(), games_focus::hold).chain());
    }
}
