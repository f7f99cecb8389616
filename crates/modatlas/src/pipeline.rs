//! From a catalog to an atlas.

// What the stages share.
pub(crate) mod error;

pub(crate) mod progress;

pub(crate) mod options;

mod groups;

mod form;

pub(crate) mod reserve;

mod slices;

mod inputs;

mod store;

// The stages, in order. Each takes what those before it have returned.
pub(crate) mod survey;

pub(crate) mod plan;

mod load;

pub(crate) mod pack;

pub(crate) mod compose;

// What runs the stages.
mod resolve;

mod loader;

mod fit;

pub(crate) mod reuse;

pub(crate) mod loaded;

pub(crate) mod change;

pub(crate) mod rebuild;

pub(crate) mod outline;

pub(crate) mod served;

use self::error::BuildError;
use self::loaded::Loaded;
use self::options::BuildOptions;
use self::reserve::Reservations;
use crate::atlas::Atlas;
use crate::catalog::Catalog;
use crate::stack::game::Game;

/// All the steps in one call: opens the catalog, has `reserve` say what is needed, loads and
/// resolves. `reserve` runs again if a mod has to be left out. It leaves [`Atlas::cache_write`] to
/// the caller.
pub fn build(
    game: &Game,
    options: &BuildOptions,
    mut reserve: impl FnMut(&Catalog, &mut Reservations),
) -> Result<Atlas, BuildError> {
    let mut catalog = Catalog::open(game)?;
    loop {
        let mut reservations = Reservations::new();
        reserve(&catalog, &mut reservations);
        match catalog.load(reservations, options).and_then(Loaded::resolve) {
            Err(BuildError::StartAgain(smaller)) => catalog = smaller,
            result => return result,
        }
    }
}
