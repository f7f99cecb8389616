//! Drawing by name.

mod animate;
pub(crate) mod clip;
mod clock;
mod crop;
mod cues;
pub(crate) mod effects;
mod enabling;
pub(crate) mod events;
pub(crate) mod facing;
pub(crate) mod fill;
pub(crate) mod follows;
#[cfg(feature = "ui")]
pub(crate) mod node;
#[cfg(all(feature = "ui", feature = "render"))]
pub(crate) mod node_copy;
#[cfg(feature = "picking")]
pub(crate) mod picking;
pub(crate) mod playback;
pub(crate) mod points;
pub(crate) mod quad;
pub(crate) mod resolve;
pub(crate) mod sprite;
mod tiling;
mod touched;
mod written;

use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;

use self::resolve::{Awaited, Warned};
use crate::settings::ModAtlasSystems;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Warned>().init_resource::<Awaited>().register_type::<effects::SpriteEffects>();
    app.add_systems(First, enabling::watch_disabling_components);
    let trigger =
        events::trigger.in_set(events::TriggerEvents).in_set(ModAtlasSystems::Draw).after(sprite::WriteSprites);
    app.init_resource::<events::PendingEvents>().add_systems(
        PostUpdate,
        trigger.before(TransformSystems::Propagate).before(VisibilitySystems::CalculateBounds),
    );
    cues::plugin(app);
    sprite::plugin(app);
    quad::plugin(app);
    #[cfg(feature = "ui")]
    node::plugin(app);
    #[cfg(all(feature = "ui", feature = "render"))]
    node_copy::plugin(app);
    #[cfg(feature = "picking")]
    picking::plugin(app);
}
