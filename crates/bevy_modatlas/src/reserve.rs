//! Sprites that the game's code adds.

use std::collections::BTreeMap;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::image::IntoDynamicImageError;
use bevy::prelude::*;
use modatlas::{Definition, Pixmap, Request, normalize};
use serde::de::DeserializeOwned;

use crate::bake::Bake;
use crate::draw::resolve::Awaited;

/// Runs at the start of every build, when [`Mods`](crate::Mods) can be read. Its systems add to
/// [`Reservations`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reserve;

/// What this build is to make. It exists only during [`Reserve`], and starts as the whole catalog.
///
/// It has all the methods of [`modatlas::Reservations`].
#[derive(Resource, Debug, Default, Deref, DerefMut)]
pub struct Reservations {
    #[deref]
    pub(crate) sprites: modatlas::Reservations,
    pub(crate) bakes: BTreeMap<String, Bake>,
    pub(crate) is_held: bool,
}

/// The core's methods again, returning this type, so that calls chain in any order.
macro_rules! chained {
    ($(fn $method:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[doc = concat!("See [`modatlas::Reservations::", stringify!($method), "`].")]
        pub fn $method(&mut self, $($argument: $type),*) -> &mut Self {
            self.sprites.$method($($argument),*);
            self
        }
    )*};
}

impl Reservations {
    chained! {
        fn select(globs: impl IntoIterator<Item = impl Into<String>>);
        fn select_none();
        fn include(name: &str);
        fn add(name: &str, request: Request);
        fn define(name: &str, definition: Definition);
        fn add_pixmap(name: &str, image: Pixmap, scale: f32);
        fn promise(name: &str, size: [f32; 2], scale: f32);
    }

    /// See [`modatlas::Reservations::check_data`].
    pub fn check_data<T: DeserializeOwned>(&mut self, glob: &str) -> &mut Self {
        self.sprites.check_data::<T>(glob);
        self
    }

    /// Makes `name` by drawing entities. A mod's image of that name replaces it.
    pub fn bake(&mut self, name: &str, bake: Bake) -> &mut Self {
        self.sprites.promise(name, bake.size.into(), bake.scale);
        self.bakes.insert(normalize(name).into_owned(), bake);
        self
    }

    /// Adds a copy of `image`, with `scale` pixels for each logical unit.
    pub fn add_image(&mut self, name: &str, image: &Image, scale: f32) -> Result<(), IntoDynamicImageError> {
        self.sprites.add_pixmap(name, pixmap_of(image)?, scale);
        Ok(())
    }

    /// Holds the build, until the game's own assets have arrived, say. All that was reserved is
    /// dropped, and [`Reserve`] runs again in the next frame.
    pub fn hold(&mut self) {
        self.is_held = true;
    }
}

/// Sprites added after loading, such as a banner designed in the lobby.
///
/// Each appears after a quick build of its own, and is part of every build until it is removed.
/// Until then, what draws it draws nothing.
#[derive(Resource, Debug, Default)]
pub struct LateSprites {
    pub(crate) reservations: Reservations,
    /// Counts the changes.
    pub(crate) revision: u64,
    /// The revision at which each name was last set or removed, since the last full build.
    pub(crate) revisions: BTreeMap<String, u64>,
    /// The revision of the last build that has ended, well or not.
    pub(crate) settled: u64,
}

pub(crate) fn list_awaited(late: Res<LateSprites>, mut awaited: ResMut<Awaited>) {
    if late.is_changed() {
        awaited.set_if_neq(Awaited(late.changed_since(late.settled)));
    }
}

impl LateSprites {
    /// Adds or replaces a request.
    pub fn add(&mut self, name: &str, request: Request) {
        self.touch(name).add(name, request);
    }

    /// Adds or replaces a definition, such as a composite.
    pub fn define(&mut self, name: &str, definition: Definition) {
        self.touch(name).define(name, definition);
    }

    /// Adds or replaces a bake.
    pub fn bake(&mut self, name: &str, bake: Bake) {
        self.touch(name).bake(name, bake);
    }

    /// Adds or replaces a copy of `image`, with `scale` pixels for each logical unit.
    pub fn add_image(&mut self, name: &str, image: &Image, scale: f32) -> Result<(), IntoDynamicImageError> {
        self.add_pixmap(name, pixmap_of(image)?, scale);
        Ok(())
    }

    /// Adds or replaces an image, with `scale` pixels for each logical unit.
    pub fn add_pixmap(&mut self, name: &str, image: Pixmap, scale: f32) {
        self.touch(name).add_pixmap(name, image, scale);
    }

    /// Takes a late sprite back, and says whether there was one.
    pub fn remove(&mut self, name: &str) -> bool {
        let was_there = self.reservations.remove(name);
        if was_there {
            self.touch(name);
        }
        was_there
    }

    /// The names that have been set or removed since `revision`.
    pub(crate) fn changed_since(&self, revision: u64) -> Vec<String> {
        self.revisions.iter().filter(|(_, changed)| **changed > revision).map(|(name, _)| name.clone()).collect()
    }

    fn touch(&mut self, name: &str) -> &mut Reservations {
        self.revision += 1;
        self.revisions.insert(normalize(name).into_owned(), self.revision);
        self.reservations.bakes.remove(&*normalize(name));
        &mut self.reservations
    }
}

fn pixmap_of(image: &Image) -> Result<Pixmap, IntoDynamicImageError> {
    let rgba = image.clone().try_into_dynamic()?.into_rgba8();
    Ok(Pixmap::from_fn(rgba.width(), rgba.height(), |x, y| rgba.get_pixel(x, y).0))
}
