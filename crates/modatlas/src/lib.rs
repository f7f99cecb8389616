//! Packs a game's images, and its mods', into shared atlas pages at load time.
//!
//! This crate is the whole pipeline, and knows no engine. A Bevy game uses it through
//! `bevy_modatlas`.
//!
//! ```
//! use modatlas::{BuildOptions, Edit, Game, Pixmap, Request, Source};
//!
//! # fn main() -> Result<(), modatlas::BuildError> {
//! # let game = Game::new(Source::files("assets", [("atlas.ron", *b"()")]));
//! # /*
//! let game = Game::at("path/to/game");
//! # */
//! // Every image of the game and its mods is packed, with what the closure adds.
//! let atlas = modatlas::build(&game, &BuildOptions::default(), |_catalog, reservations| {
//!     reservations.add_pixmap("ui/dot", Pixmap::from_fn(2, 4, |_, _| [255; 4]), 1.0);
//!     reservations.add("ui/dash", Request::new("ui/dot").edit(Edit::Turn(1)));
//! })?;
//! assert_eq!(atlas.get("UI/Dash").unwrap().size, [4.0, 2.0]);
//! assert!(atlas.problems.is_empty());
//! # Ok(()) }
//! ```
//!
//! A broken mod never fails a [`build`]: it yields a [`Problem`].
//!
//! | to | use |
//! |---|---|
//! | say where the game and its mods are | [`Game`] |
//! | list the mods, and read their files as they have patched them | [`Stack`] |
//! | save the player's choices | [`LoadOrder`] |
//! | install, update and remove mods | [`Installer`] |
//! | tie a save or a match to its mods | [`ModRecord`] |

// Each module imports only those above it.
mod platform;

mod common;

mod pixels;

mod format;

mod patch;

mod stack;

mod install;

mod bundle;

mod catalog;

mod cache;

mod atlas;

mod pipeline;

mod record;

pub use semver::Version;

pub use crate::atlas::Atlas;
pub use crate::atlas::page::Page;
pub use crate::atlas::sprite::{Frame, Sprite, TeamArea};
pub use crate::atlas::summary::{Reduction, Summary};
pub use crate::cache::Cache;
pub use crate::cache::write::CacheWrite;
pub use crate::catalog::Catalog;
pub use crate::common::limits::Limits;
pub use crate::common::name::BASE;
pub use crate::common::problem::Problem;
pub use crate::common::problem::code::{ProblemCode, Severity};
pub use crate::common::text::printable;
pub use crate::format::data::Data;
pub use crate::format::definition::edit::Edit;
pub use crate::format::definition::facings::{Compass, Facings};
pub use crate::format::definition::map::MapSource;
pub use crate::format::definition::point::Point;
pub use crate::format::definition::team::Team;
pub use crate::format::definition::{Definition, Grid, NineSlice, Paste, Play, Strip};
pub use crate::format::settings::{Group, Output, Settings};
pub use crate::format::version::Requirement;
pub use crate::install::Installer;
pub use crate::install::outcome::{InstallError, ModChange};
pub use crate::pipeline::build;
pub use crate::pipeline::error::BuildError;
pub use crate::pipeline::options::{BuildOptions, Quality};
pub use crate::pipeline::progress::Progress;
pub use crate::pipeline::reserve::{FramePlace, Request, Reservations};
pub use crate::pixels::blocks::Compression;
pub use crate::pixels::color::{InvalidColor, Rgba};
pub use crate::pixels::edit::blend::{Blend, Shape};
pub use crate::pixels::{Filter, Pixmap, TexelKind};
pub use crate::record::ModRecord;
pub use crate::record::content::RecordedMod;
pub use crate::record::difference::{Difference, DifferenceKind};
pub use crate::stack::Stack;
pub use crate::stack::base::MissingBase;
pub use crate::stack::files::source::Source;
pub use crate::stack::game::Game;
pub use crate::stack::layer_file::LayerFile;
pub use crate::stack::mods::load_order::{LoadOrder, LoadOrderError};
pub use crate::stack::mods::parts::PartInfo;
pub use crate::stack::mods::{ModInfo, ModState, Origin};

/// What the plugin and the command share with this crate, whose exact version they require. It is
/// not part of the API, and neither is anything else that the docs hide.
#[doc(hidden)]
pub mod internal {
    pub use crate::atlas::page::{AlphaMask, PlaneId};
    pub use crate::bundle::{Bundled, BundledLayer, write_bundle};
    pub use crate::catalog::Provider;
    pub use crate::common::digest::hash_content;
    pub use crate::common::glob::Globs;
    pub use crate::common::name::PLACEHOLDER;
    pub use crate::common::name::{WHITE, key_of, nearest, normalize};
    pub use crate::common::problem_list::unlisted_count;
    pub use crate::common::step_status::StepStatus;
    pub use crate::format::definition::edit::EditError;
    pub use crate::format::renames::Renames;
    pub use crate::format::variables::Variables;
    pub use crate::install::Task;
    pub use crate::patch::log::FieldChange;
    pub use crate::pipeline::change::Change;
    pub use crate::pipeline::change::inventory::{Inventory, Place};
    pub use crate::pipeline::change::tidy::tidy;
    pub use crate::pipeline::change::transfer::{Piece, Transfer, TransferSource};
    pub use crate::pipeline::compose::undrawn::Undrawn;
    pub use crate::pipeline::loaded::Loaded;
    pub use crate::pipeline::loaded::sprite::LoadedSprite;
    pub use crate::pipeline::options::Demand;
    pub use crate::pipeline::pack::packer::{Item, Packing, pack};
    pub use crate::pipeline::plan::explain::{Explanation, SheetPage, Step, StepKind};
    pub use crate::pipeline::progress::Stage;
    pub use crate::pipeline::rebuild::{Earlier, Rebuild};
    pub use crate::pipeline::served::{ServedImage, ServedImages, Wanted};
    pub use crate::platform::disk::{real_path, resolve};
    pub use crate::platform::shared::*;
    pub use crate::stack::files::download::Fetch;
    pub use crate::stack::files::piece::{BUNDLE_FOLDER, as_piece};
    pub use crate::stack::game_id::{GAME_ID_FILE, create_game_id, game_id};
    pub use crate::stack::image_paths::{PATHS_FILE, note_paths};
    pub use crate::stack::mods::draft::OrderDraft;
    pub use crate::stack::mods::load_order::LoadOrderChanges;
    pub use crate::stack::patches::history::{FileHistory, FileStep};
    pub use crate::stack::suspects::{SUSPECTS_FILE, Suspicion};
}
