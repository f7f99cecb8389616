//! Tests of whole Bevy apps that use the plugin, linked as one binary.

#[cfg(test)]
mod headless;
#[cfg(test)]
mod rendering;
// The scene was saved by Bevy 0.19, and the other files need no Bevy.
#[cfg(all(test, not(bevy_0_20)))]
mod stored;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/shaders.md")]
struct Shaders;

#[cfg(doctest)]
#[doc = include_str!("../../docs/mod-menu.md")]
struct ModMenu;

#[cfg(doctest)]
#[doc = include_str!("../../docs/textures.md")]
struct Textures;

#[cfg(doctest)]
#[doc = include_str!("../../docs/platforms.md")]
struct Platforms;
