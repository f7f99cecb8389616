//! All that differs between the versions of Bevy. Each has a module that gives the same names.

#[cfg(feature = "render")]
pub(crate) mod drawn;
#[cfg(feature = "ui_render")]
pub(crate) mod patch;
#[cfg(feature = "render")]
pub(crate) mod systems;
#[cfg(not(bevy_0_20))]
mod v0_19;
#[cfg(bevy_0_20)]
mod v0_20;

#[cfg(not(bevy_0_20))]
pub(crate) use self::v0_19::*;
#[cfg(bevy_0_20)]
pub(crate) use self::v0_20::*;
