//! The zips that a player hands to a web page.

use std::io;

use bevy::prelude::*;
use modatlas::Source;

use super::Mods;
use crate::platform::{IS_BROWSER, file_input};

/// Files that the player has dropped on the page, or picked in the browser's dialog, for [`Mods::install`].
///
/// The resource exists only in a browser, where files have no paths and Bevy tells of no drop. The mod menu uses it.
#[derive(Resource, Debug)]
#[non_exhaustive]
pub struct BrowserZips {
    /// Whether a file that is dropped on the page is taken, and not shown by the browser. Default: `false`.
    pub accepts_drops: bool,
}

impl BrowserZips {
    /// Opens the browser's dialog. A browser allows that only just after a click, a tap or a key.
    pub fn choose(&self) {
        file_input::open_chooser();
    }

    /// Whether a file is being dragged over the page.
    pub fn is_hovering(&self) -> bool {
        file_input::is_hovering()
    }

    /// The files that have arrived since the last call. An error names its file.
    pub fn take(&mut self) -> Vec<io::Result<Source>> {
        file_input::take()
    }
}

pub(crate) fn plugin(app: &mut App) {
    let configure =
        |zips: Res<BrowserZips>, mods: Res<Mods>| file_input::configure(zips.accepts_drops, mods.game.limits.zip_bytes);
    if IS_BROWSER {
        app.insert_resource(BrowserZips { accepts_drops: false }).add_systems(PostUpdate, configure);
    }
}
