//! Telling GLOB from GAME, since either may be left out and they may come in any order.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::game::is_game;

#[derive(clap::Args)]
pub struct Operands {
    /// Such as 'units/*', in quotes. `*` stops at a `/`, and `**` doesn't [default: **]
    glob: Option<OsString>,
    /// The folder that holds `assets` and `mods`. It may also come first, or alone [default: .]
    game: Option<OsString>,
}

impl Operands {
    pub fn into_glob_and_game(self) -> (String, PathBuf) {
        let (glob, game) = match (self.glob, self.game) {
            (None, _) => ("**".into(), ".".into()),
            (Some(only), None) if is_the_game(&only, &".".into()) => ("**".into(), only),
            (Some(only), None) => (only, ".".into()),
            (Some(first), Some(second)) if is_the_game(&first, &second) => (second, first),
            (Some(first), Some(second)) => (first, second),
        };
        (glob.to_string_lossy().into_owned(), game.into())
    }
}

/// Where neither is a game, the error should name the one that was meant to be.
fn is_the_game(operand: &OsString, other: &OsString) -> bool {
    let has_wildcard = |text: &OsString| text.to_string_lossy().contains(['*', '?', '[', '{']);
    let is_likelier = !has_wildcard(operand) && (has_wildcard(other) || other == ".");
    is_game(Path::new(operand)) || !is_game(Path::new(other)) && is_likelier
}
