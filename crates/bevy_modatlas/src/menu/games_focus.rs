//! Keeping the menu's keys from the game's own widgets, which get them by Bevy's `InputFocus`.

use bevy::ecs::entity::Entities;
use bevy::input_focus::{FocusCause, InputFocus};
use bevy::prelude::*;

use super::settings::ModMenu;

/// It clears the focus in every frame, since Tab may have moved it to a widget again.
pub(super) fn hold(
    menu: Res<ModMenu>,
    entities: &Entities,
    mut focus: If<ResMut<InputFocus>>,
    mut at_opening: Local<Option<Option<Entity>>>,
) {
    if menu.is_open {
        at_opening.get_or_insert(focus.get());
        if focus.get().is_some() {
            focus.clear();
        }
    } else if let Some(Some(earlier)) = at_opening.take()
        && focus.get().is_none()
        && entities.contains_spawned(earlier)
    {
        focus.set(earlier, FocusCause::Navigated);
    }
}
