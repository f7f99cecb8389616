//! Drawing by name. All that depends on how Bevy draws a sprite is in here.

pub(crate) mod fill;
#[cfg(feature = "ui")]
pub(crate) mod node;
#[cfg(feature = "picking")]
pub(crate) mod picking;
pub(crate) mod playback;
pub(crate) mod resolve;
pub(crate) mod sprite;
mod tiling;
mod touched;

use bevy::prelude::*;

use self::resolve::Warned;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Warned>();
    sprite::plugin(app);
    #[cfg(feature = "ui")]
    node::plugin(app);
    #[cfg(feature = "picking")]
    picking::plugin(app);
}
