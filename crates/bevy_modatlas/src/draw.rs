//! Drawing by name.

mod animate;
pub(crate) mod by_handle;
pub(crate) mod clip;
mod clock;
#[cfg(feature = "render")]
pub(crate) mod copies;
mod crop;
mod cues;
pub(crate) mod effects;
mod enabling;
pub(crate) mod events;
pub(crate) mod facing;
#[cfg(feature = "menu")]
pub(crate) mod fallback_fonts;
pub(crate) mod figure;
pub(crate) mod fill;
pub(crate) mod follows;
#[cfg(feature = "render")]
pub(crate) mod icon;
#[cfg(feature = "render")]
pub(crate) mod icon_text;
#[cfg(feature = "render")]
pub(crate) mod list;
mod loan;
#[cfg(feature = "render")]
pub(crate) mod material;
#[cfg(feature = "ui")]
pub(crate) mod node;
#[cfg(feature = "picking")]
pub(crate) mod picking;
pub(crate) mod playback;
pub(crate) mod points;
pub(crate) mod quad;
#[cfg(feature = "menu")]
pub(crate) mod readable;
pub(crate) mod resolve;
pub(crate) mod sprite;
mod step;
pub(crate) mod texels;
mod tiling;
mod touched;
mod warnings;
mod written;

use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;

use self::resolve::Awaited;
use self::step::Step;
use self::warnings::Warned;
use crate::settings::ModAtlasSystems;

pub(crate) fn plugin(app: &mut App) {
    use Step::{
        PlayIcons, PlayNodes, PlayQuads, PlaySprites, TakeCues, TriggerEvents, WriteQuadsAndNodes, WriteSprites,
    };
    let steps =
        (TakeCues, PlayIcons, PlayQuads, PlaySprites, PlayNodes, WriteSprites, WriteQuadsAndNodes, TriggerEvents)
            .chain();
    let steps = steps.in_set(ModAtlasSystems::Draw).before(TransformSystems::Propagate);
    app.configure_sets(PostUpdate, steps.before(VisibilitySystems::CalculateBounds));
    app.init_resource::<Warned>().init_resource::<Awaited>();
    app.add_systems(First, enabling::watch_disabling_components);
    app.init_resource::<events::PendingEvents>().add_systems(PostUpdate, events::trigger.in_set(TriggerEvents));
    cues::plugin(app);
    app.register_type::<effects::SpriteEffects>();
    figure::plugin(app);
    sprite::plugin(app);
    quad::plugin(app);
    #[cfg(feature = "render")]
    app.add_plugins((icon::plugin, icon_text::plugin, list::plugin, material::plugin));
    #[cfg(feature = "ui")]
    node::plugin(app);
    #[cfg(feature = "picking")]
    picking::plugin(app);
}
