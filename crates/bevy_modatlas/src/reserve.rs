//! Sprites that the game's code adds.

use std::collections::BTreeMap;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::image::IntoDynamicImageError;
use bevy::prelude::*;
use modatlas::internal::normalize;
use modatlas::{Definition, Pixmap, Request};
use serde::de::DeserializeOwned;

use crate::bake::Bake;
use crate::draw::resolve::Awaited;

/// Runs at the start of every build, when [`Mods`](crate::Mods) can be read. Its systems add to
/// [`Reservations`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reserve;

/// Adds sprites from code, in the same way early or late: to [`Reservations`] for one build, or to [`LateSprites`] at
/// any time.
///
/// What is added belongs to the base, so a mod's image of the same name replaces it. So does a later call for that name.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_modatlas::prelude::*;
/// fn add_banner(sprites: &mut impl AddSprites, name: &str, color: Color) {
///     sprites.define(name, Definition::from_sprite("banner").with_edit(Edit::tint(color)));
/// }
///
/// App::new()
///     .add_systems(Reserve, |mut early: ResMut<Reservations>| add_banner(&mut *early, "neutral", Color::WHITE))
///     .add_systems(Startup, |mut late: ResMut<LateSprites>| add_banner(&mut *late, "pirates", Color::BLACK));
/// ```
pub trait AddSprites: sealed::Holder {
    /// Makes `name` from a definition, which applies after those in the base's files. `name` may be a template.
    fn define(&mut self, name: &str, definition: Definition) -> &mut Self {
        self.make_room_for(name).sprites.define(name, definition);
        self
    }

    /// Makes `name` from another sprite, which the request may change with any code. A request for `name` itself
    /// applies after every mod.
    fn add(&mut self, name: &str, request: Request) -> &mut Self {
        self.make_room_for(name).sprites.add(name, request);
        self
    }

    /// Makes `name` by drawing entities.
    fn bake(&mut self, name: &str, bake: Bake) -> &mut Self {
        let reservations = self.make_room_for(name);
        reservations.sprites.promise(name, bake.size.into(), bake.scale);
        reservations.bakes.insert(normalize(name).into_owned(), bake);
        self
    }

    /// Makes `name` from a copy of `image`, with `scale` pixels for each logical unit. It fails if the image has no
    /// pixels in main memory, or has them in a format that Bevy can't convert.
    fn add_image(&mut self, name: &str, image: &Image, scale: f32) -> Result<(), IntoDynamicImageError> {
        let rgba = image.clone().try_into_dynamic()?.into_rgba8();
        let pixmap = Pixmap::from_fn(rgba.width(), rgba.height(), |x, y| rgba.get_pixel(x, y).0);
        self.make_room_for(name).sprites.add_pixmap(name, pixmap, scale);
        Ok(())
    }
}

impl AddSprites for Reservations {}
impl AddSprites for LateSprites {}

mod sealed {
    pub trait Holder {
        /// Forgets any bake of `name`, and gives the reservations that its new sprite goes into.
        fn make_room_for(&mut self, name: &str) -> &mut super::Reservations;
    }
}

/// What this build is to make: every sprite of the game and its mods, and what is [added](AddSprites). It exists only
/// during [`Reserve`].
#[derive(Resource, Debug, Default)]
pub struct Reservations {
    pub(crate) sprites: modatlas::Reservations,
    pub(crate) bakes: BTreeMap<String, Bake>,
    pub(crate) is_held: bool,
}

impl Reservations {
    /// Loads only the sprites that match a glob given in this or an earlier call, and those that are asked for by name.
    pub fn select(&mut self, globs: impl IntoIterator<Item = impl Into<String>>) -> &mut Self {
        self.sprites.select(globs);
        self
    }

    /// Loads only the sprites that are asked for by name.
    pub fn select_none(&mut self) -> &mut Self {
        self.sprites.select_none();
        self
    }

    /// Asks for a sprite by name, even if it is not selected, or `atlas.ron` excludes it.
    pub fn include(&mut self, name: &str) -> &mut Self {
        self.sprites.include(name);
        self
    }

    /// Has the build check that the `data` of the sprites that match `glob` reads as a `T`. What doesn't is a
    /// problem, and gives way to the layer below, so that [`Data::read`](modatlas::Data::read) never fails for them.
    pub fn check_data<T: DeserializeOwned>(&mut self, glob: &str) -> &mut Self {
        self.sprites.check_data::<T>(glob);
        self
    }

    /// Holds the build, until the game's own assets have arrived, say. All that was reserved is
    /// dropped, and [`Reserve`] runs again in the next frame.
    pub fn hold(&mut self) {
        self.is_held = true;
    }
}

impl sealed::Holder for Reservations {
    fn make_room_for(&mut self, name: &str) -> &mut Reservations {
        self.bakes.remove(&*normalize(name));
        self
    }
}

/// Sprites [added](AddSprites) after loading, such as a banner designed in the lobby.
///
/// Each appears after a quick build, which adds only its pixels to the pages, and what draws it draws nothing until then.
/// It is part of every build until it is removed.
#[derive(Resource, Debug, Default)]
pub struct LateSprites {
    pub(crate) reservations: Reservations,
    /// Counts the changes.
    pub(crate) revision: u64,
    /// The revision at which each name was last set or removed, since the last swap.
    pub(crate) revisions: BTreeMap<String, u64>,
    /// The revision of the last build that has ended, well or not.
    pub(crate) settled: u64,
}

impl LateSprites {
    /// Takes a late sprite back, and says whether there was one.
    pub fn remove(&mut self, name: &str) -> bool {
        let was_there = self.reservations.sprites.remove(name);
        if was_there {
            sealed::Holder::make_room_for(self, name);
        }
        was_there
    }

    /// The names that have been set or removed since `revision`.
    pub(crate) fn changed_since(&self, revision: u64) -> Vec<String> {
        self.revisions.iter().filter(|(_, changed)| **changed > revision).map(|(name, _)| name.clone()).collect()
    }
}

impl sealed::Holder for LateSprites {
    fn make_room_for(&mut self, name: &str) -> &mut Reservations {
        self.revision += 1;
        self.revisions.insert(normalize(name).into_owned(), self.revision);
        self.reservations.make_room_for(name)
    }
}

pub(crate) fn list_awaited(late: Res<LateSprites>, mut awaited: ResMut<Awaited>) {
    if late.is_changed() {
        awaited.set_if_neq(Awaited(late.changed_since(late.settled)));
    }
}
