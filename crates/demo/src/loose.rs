//! A texture for each frame, as a game without an atlas has.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bevy::prelude::*;
use bevy_modatlas::modatlas::{Group, Output};
use bevy_modatlas::prelude::*;

/// Whether builds make separate images. Its clones share the one switch.
#[derive(Resource, Clone)]
pub struct Loose(Arc<AtomicBool>);

impl Loose {
    pub fn new(is_on: bool) -> Self {
        Self(Arc::new(is_on.into()))
    }

    pub fn is_on(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub fn toggle(&self, mods: &mut Mods) {
        self.0.fetch_not(Relaxed);
        mods.rebuild();
    }

    /// Has each of `game`'s builds follow the switch.
    pub fn attach(&self, game: &mut Game) {
        let loose = self.clone();
        game.configure(move |settings| {
            if loose.is_on() {
                settings.groups.insert(0, Group::new("loose", ["**"]).with_output(Output::Image));
            }
        });
    }
}

impl Plugin for Loose {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.clone());
    }
}
