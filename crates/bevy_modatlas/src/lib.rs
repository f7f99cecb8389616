//! Loads a game's images and its mods' into shared atlas pages, and draws sprites by name.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_modatlas::prelude::*;
//!
//! #[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
//! enum Screen {
//!     #[default]
//!     Loading,
//!     Playing,
//! }
//!
//! App::new()
//!     .add_plugins(DefaultPlugins)
//!     .init_state::<Screen>()
//!     .add_plugins(ModAtlasPlugin::during(Screen::Loading).then(Screen::Playing))
//!     .add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
//!         let red = Edit::tint(Color::srgb(1.0, 0.35, 0.35));
//!         reservations.define("units/knight_red", Definition::from_sprite("units/knight").with_edit(red));
//!     })
//!     .add_systems(OnEnter(Screen::Playing), |mut commands: Commands| {
//!         commands.spawn(Camera2d);
//!         commands.spawn(AtlasSprite::new("units/knight_red"));
//!     })
//!     .run();
//! ```
//!
//! `assets/images/units/knight.png` is the sprite `units/knight`, until a mod brings its own in
//! `mods/<id>/images/units/knight.png`.
//!
//! | to | use |
//! |---|---|
//! | draw | [`AtlasSprite`], `AtlasNode`, [`Playback`] |
//! | draw a map, foliage or bullets in one entity | `SpriteList` |
//! | put icons in text | `IconText`, `TextIcon` |
//! | play clips, turn, and attach | [`Clip`], [`Facing`], [`FrameEvent`], [`Follows`], [`Points`], [`AtPoint`] |
//! | colour teams, flash, outline | [`SpriteEffects`], [`OneWithParent`] |
//! | light sprites, or give them a shader of your own | `AtlasMaterial`, `WithMaterial` |
//! | draw on a mesh of your own | [`AtlasQuad`] |
//! | get handles and problems | [`ModAtlas`] |
//! | add sprites from code | [`AddSprites`], on [`Reservations`] during [`Reserve`] or on [`LateSprites`] after loading |
//! | load a level's art when it is needed | [`SpriteGroups`] |
//! | load on a server, or in a test | [`ModAtlasPlugin::without_pixels`], [`UpdateUntilAtlasReady`] |
//! | show progress | [`AtlasStatus`], [`atlas_ready`], [`AtlasReady`] |
//! | list, switch and install mods, and read their files | [`Mods`], [`InstallFinished`], [`ModIcons`], [`BrowserZips`] |
//! | give the player a mod menu | `ModMenuPlugin`, and `ReadableText` for a mod's own words, with the feature `menu` |
//! | let mods change what the game loads by path: images, sounds, fonts | [`ModSourcePlugin`] |

// Each module imports only those above it.
mod platform;

mod settings;

#[cfg(feature = "render")]
mod roster;

mod version;

mod status;

mod demand;

mod atlas;

mod mods;

mod draw;

#[cfg(feature = "render")]
mod render;

#[cfg(feature = "render")]
mod culling;

#[cfg(feature = "render")]
mod batch;

mod diagnostics;

mod bake;

#[cfg(feature = "render")]
mod by_path;

mod reserve;

mod loading;

mod plugin;

#[cfg(feature = "menu")]
mod menu;

pub use modatlas;

pub use crate::atlas::handles::{FrameHandles, SpriteHandles};
pub use crate::atlas::{AtlasPage, ModAtlas};
pub use crate::bake::{Bake, BakeCamera, BakeEntity};
pub use crate::demand::{GroupHandle, SpriteGroups};
pub use crate::diagnostics::ModAtlasDiagnosticsPlugin;
pub use crate::draw::clip::Clip;
pub use crate::draw::effects::SpriteEffects;
pub use crate::draw::events::{AnimationEnded, FrameEvent};
pub use crate::draw::facing::Facing;
pub use crate::draw::figure::OneWithParent;
pub use crate::draw::fill::Fill;
pub use crate::draw::follows::Follows;
#[cfg(feature = "render")]
pub use crate::draw::list::{SpriteList, listed::ListedSprite};
#[cfg(feature = "render")]
pub use crate::draw::material::{AtlasMaterial, WithMaterial};
#[cfg(feature = "ui")]
pub use crate::draw::node::AtlasNode;
pub use crate::draw::playback::Playback;
pub use crate::draw::points::{AtPoint, Points};
pub use crate::draw::quad::{AtlasQuad, ShownQuad};
#[cfg(feature = "menu")]
pub use crate::draw::readable::ReadableText;
pub use crate::draw::sprite::AtlasSprite;
#[cfg(feature = "render")]
pub use crate::draw::{icon::TextIcon, icon_text::IconText};
#[cfg(feature = "menu")]
pub use crate::menu::{ModMenuPlugin, settings::ModMenu, style::ModMenuStyle, words::ModMenuWords};
pub use crate::mods::Mods;
pub use crate::mods::asset_source::ModSourcePlugin;
pub use crate::mods::browser_zips::BrowserZips;
pub use crate::mods::icons::ModIcons;
pub use crate::mods::installs::{InstallFinished, InstallTask};
pub use crate::mods::saves::LoadOrderNotSaved;
pub use crate::plugin::ModAtlasPlugin;
pub use crate::plugin::waiting::UpdateUntilAtlasReady;
pub use crate::reserve::{AddSprites, LateSprites, Reservations, Reserve};
pub use crate::settings::{ModAtlasSettings, ModAtlasSystems};
pub use crate::status::{AtlasFailed, AtlasReady, AtlasStatus, atlas_ready};

/// All that the guide's programs need.
pub mod prelude {
    pub use modatlas::{
        Definition, Edit, Game, ModRecord, ModState, Pixmap, Problem, Quality, Request, Rgba, Shape, Source, Strip,
    };

    #[cfg(feature = "ui")]
    pub use crate::AtlasNode;
    pub use crate::{
        AddSprites, AnimationEnded, AtPoint, AtlasFailed, AtlasQuad, AtlasReady, AtlasSprite, AtlasStatus, Bake,
        BakeCamera, BakeEntity, Clip, Facing, Fill, Follows, FrameEvent, GroupHandle, InstallFinished, LateSprites,
        LoadOrderNotSaved, ModAtlas, ModAtlasDiagnosticsPlugin, ModAtlasPlugin, ModAtlasSettings, ModAtlasSystems,
        ModSourcePlugin, Mods, OneWithParent, Playback, Points, Reservations, Reserve, ShownQuad, SpriteEffects,
        SpriteGroups, UpdateUntilAtlasReady, atlas_ready,
    };
    #[cfg(feature = "render")]
    pub use crate::{AtlasMaterial, IconText, ListedSprite, SpriteList, TextIcon, WithMaterial};
    #[cfg(feature = "menu")]
    pub use crate::{ModMenu, ModMenuPlugin, ModMenuStyle, ModMenuWords, ReadableText};
}
