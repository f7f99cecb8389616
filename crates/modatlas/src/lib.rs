//! Packs a game's images, and its mods', into shared atlas pages at load time.
//!
//! This crate is the whole pipeline, and knows no engine. A Bevy game uses it through
//! `bevy_modatlas`.
//!
//! ```
//! use modatlas::{BuildOptions, Catalog, Edit, Game, Pixmap, Request, Reservations, Source};
//!
//! # fn main() -> Result<(), modatlas::BuildError> {
//! # let game = Game::new(Source::files("assets", [("atlas.ron", *b"()")]));
//! # /*
//! let game = Game::at("path/to/game");
//! # */
//! let catalog = Catalog::open(&game)?;
//!
//! // 1. Reserve: the whole catalog, and what the game adds. No pixels are touched.
//! let mut reservations = Reservations::new();
//! reservations.add_pixmap("ui/dot", Pixmap::from_fn(2, 4, |_, _| [255; 4]), 1.0);
//! reservations.add("ui/dash", Request::new("ui/dot").edit(Edit::Turn(1)));
//!
//! // 2. Load: decode, edit and trim, on all cores.
//! let loaded = catalog.load(reservations, &BuildOptions::default())?;
//!
//! // 3. Resolve: pack in one batch, and draw the pages.
//! let atlas = loaded.resolve()?;
//! assert_eq!(atlas.get("UI/Dash").unwrap().size, [4.0, 2.0]);
//! assert!(atlas.problems.is_empty());
//! # Ok(()) }
//! ```
//!
//! [`build`] does all three. A broken mod never fails a build: it yields a [`Problem`].

// Each module imports only those above it.
mod platform;

mod common;

mod pixels;

mod format;

mod stack;

mod catalog;

mod cache;

mod atlas;

mod build;

pub use semver::Version;

pub use crate::atlas::{AlphaMask, Atlas, Frame, Page, Sprite, Summary};
pub use crate::build::options::{BuildOptions, Cache};
pub use crate::build::plan::{Explanation, Step, StepKind, StepStatus};
pub use crate::build::progress::{Progress, Stage};
pub use crate::build::reserve::{FramePlace, Request, Reservations};
pub use crate::build::{BuildError, Loaded, LoadedSprite, build};
pub use crate::cache::CacheWrite;
pub use crate::catalog::{Catalog, Provider};
pub use crate::common::limits::Limits;
pub use crate::common::name::{BASE, normalize};
pub use crate::common::problem::{Problem, ProblemCode, Severity, printable};
pub use crate::format::definition::{Definition, Edit, EditError, Grid, NineSlice, Play, Strip};
pub use crate::format::settings::{Filter, Group, Output, Settings};
pub use crate::pixels::Pixmap;
pub use crate::pixels::color::{InvalidColor, Rgba};
pub use crate::pixels::edit::blend::{Blend, Shape};
pub use crate::stack::files::Source;
pub use crate::stack::game::Game;
pub use crate::stack::mods::{LoadOrder, LoadOrderError, ModInfo, ModState};
pub use crate::stack::{LayerFile, MissingBase, Stack};

/// What the plugin and the command share with this crate, whose exact version they require. It is
/// not part of the API, and neither is anything else that the docs hide.
#[doc(hidden)]
pub mod internal {
    pub use crate::atlas::PatchedNames;
    pub use crate::build::WHITE;
    pub use crate::build::options::Patch;
    pub use crate::build::pack::packer::{Item, Packing, pack};
    pub use crate::build::survey::Basis;
    pub use crate::common::name::{Globs, nearest};
}
