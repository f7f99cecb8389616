//! A texture for each frame, as a game without an atlas has.

use bevy_modatlas::modatlas::{Group, Output, Settings};

/// Puts every sprite in a group that makes separate images.
pub fn unpack(settings: &mut Settings) {
    settings.groups.insert(0, Group::new("loose", ["**"]).with_output(Output::Image));
}
