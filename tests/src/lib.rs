//! Tests of whole Bevy apps that use the plugin, linked as one binary.

#[cfg(test)]
mod headless;
// Written for the release, and so for its Bevy.
#[cfg(all(test, not(bevy_0_20)))]
mod released;
#[cfg(test)]
mod rendering;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/mod-menu.md")]
struct ModMenu;

#[cfg(doctest)]
#[doc = include_str!("../../docs/textures.md")]
struct Textures;

#[cfg(doctest)]
#[doc = include_str!("../../docs/platforms.md")]
struct Platforms;
