//! What the game needs from a build. Reserving touches no pixels.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::common::name::{Name, normalize};
use crate::common::problem::Problem;
use crate::format::data::Data;
use crate::format::definition::Definition;
use crate::format::definition::edit::Edit;
use crate::pixels::{Filter, Pixmap};

/// The sprites that a build is to make: a part of the catalog, and what the game adds.
///
/// What the game adds belongs to the base, so a mod's image of the same name replaces it. A later
/// reservation of a name replaces an earlier one.
#[derive(Clone, Debug, Default)]
pub struct Reservations {
    /// `None` selects the whole catalog.
    pub(crate) globs: Option<Vec<String>>,
    pub(crate) explicit: BTreeMap<Name, Reservation>,
    /// Each with the glob of the names that it is for.
    pub(crate) data_checks: Vec<(String, DataCheck)>,
    /// Layers' ids, each with a name that is wanted as it was once that layer had loaded.
    pub(crate) earlier: Vec<(String, Name)>,
    /// The normalized paths whose finished art goes onto pages, each with its sampling.
    pub(crate) paths: BTreeMap<String, Filter>,
    /// Plans each path that a mod has a say in.
    pub(crate) is_for_paths: bool,
}

pub(crate) type DataCheck = fn(&Data) -> Result<(), Box<Problem>>;

#[derive(Clone, Debug)]
pub(crate) enum Reservation {
    Request(Request),
    Definition(Definition),
    Given { image: Arc<Pixmap>, scale: f32 },
    Promised { size: [f32; 2], scale: f32 },
}

impl Reservation {
    /// Whether it brings pixels of its own, and not a way to make them from others.
    pub fn has_pixels(&self) -> bool {
        matches!(self, Self::Given { .. } | Self::Promised { .. })
    }
}

impl Reservations {
    /// The game's definitions, and its requests that make a new name.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = (&Name, &Definition)> {
        self.explicit.iter().filter_map(|(name, reservation)| match reservation {
            Reservation::Definition(definition) => Some((name, definition)),
            Reservation::Request(request) if !request.is_for(name) => Some((name, &request.definition)),
            _ => None,
        })
    }

    /// The whole catalog, less the settings' `exclude`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Narrows the catalog to the names that match a glob given in this or an earlier call.
    pub fn select(&mut self, globs: impl IntoIterator<Item = impl Into<String>>) -> &mut Self {
        self.globs.get_or_insert_default().extend(globs.into_iter().map(Into::into));
        self
    }

    /// Takes nothing from the catalog but what is asked for by name.
    pub fn select_none(&mut self) -> &mut Self {
        self.globs = Some(Vec::new());
        self
    }

    /// Asks for a sprite as it is, even if it is not selected or is excluded.
    pub fn include(&mut self, name: &str) -> &mut Self {
        self.explicit.entry(normalize(name).into()).or_insert_with(|| Reservation::Request(Request::new(name)));
        self
    }

    /// Asks for a sprite as it was once the layer `id` had loaded. The atlas has it as `id:name`.
    #[doc(hidden)]
    pub fn include_after(&mut self, id: &str, name: &str) -> &mut Self {
        self.earlier.push((id.to_owned(), name.into()));
        self
    }

    /// Asks for what the game loads by a normalized path, at the art's own resolution. The atlas has it as `:path`.
    #[doc(hidden)]
    pub fn include_path(&mut self, path: &str, filter: Filter) -> &mut Self {
        self.paths.insert(path.to_owned(), filter);
        self
    }

    /// Makes `name` from a request. If that is for `name` itself, it applies after every mod.
    pub fn add(&mut self, name: &str, request: Request) -> &mut Self {
        self.insert(name, Reservation::Request(request))
    }

    /// Adds a definition, which applies after those in the base's files. `name` may be a template.
    pub fn define(&mut self, name: &str, definition: Definition) -> &mut Self {
        self.insert(name, Reservation::Definition(definition))
    }

    /// Adds an image with `scale` pixels for each logical unit.
    pub fn add_pixmap(&mut self, name: &str, image: Pixmap, scale: f32) -> &mut Self {
        self.insert(name, Reservation::Given { image: Arc::new(image), scale })
    }

    /// Promises a frame of a logical `size`, whose pixels come after loading, through
    /// `Loaded::supply`. It is never a source for another sprite.
    #[doc(hidden)]
    pub fn promise(&mut self, name: &str, size: [f32; 2], scale: f32) -> &mut Self {
        self.insert(name, Reservation::Promised { size, scale })
    }

    /// Has the build check that the `data` of the sprites that match `glob` reads as a `T`. What doesn't is a
    /// problem, and gives way to the layer below, so that [`Data::read`] never fails for them.
    pub fn check_data<T: DeserializeOwned>(&mut self, glob: &str) -> &mut Self {
        self.data_checks.push((glob.to_owned(), |data| data.read::<T>().map(drop)));
        self
    }

    /// Takes back what was added under `name`, and says whether there was anything.
    #[doc(hidden)]
    pub fn remove(&mut self, name: &str) -> bool {
        self.explicit.remove(&*normalize(name)).is_some()
    }

    /// Adds all that was added to `other` by name. Its selection is ignored.
    #[doc(hidden)]
    pub fn extend(&mut self, other: &Self) {
        self.explicit.extend(other.explicit.clone());
    }

    fn insert(&mut self, name: &str, reservation: Reservation) -> &mut Self {
        self.explicit.insert(normalize(name).into(), reservation);
        self
    }
}

pub(crate) type Mutation = Arc<dyn Fn(&mut Pixmap, FramePlace) + Send + Sync>;

/// A sprite, or some of its frames, perhaps changed by code.
///
/// ```
/// use modatlas::Request;
///
/// let ghost = Request::new("units/knight").frames(0..4).mutate(|frame, _place| {
///     frame.pixels_mut().iter_mut().for_each(|[.., alpha]| *alpha /= 2);
/// });
/// ```
#[derive(Clone)]
pub struct Request {
    pub(crate) definition: Definition,
    pub(crate) mutation: Option<Mutation>,
}

/// Which frame a mutation has been given.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FramePlace {
    /// Among the request's frames, from 0.
    pub index: usize,
    /// How many frames the request has.
    pub total: usize,
    /// Pixels for each logical unit: 4 under a 4× HD pack.
    pub scale: f32,
}

impl Request {
    /// A sprite's final result, or with `layer:name` that layer's own image.
    pub fn new(source: &str) -> Self {
        Self { definition: Definition::from_sprite(normalize(source)), mutation: None }
    }

    /// Keeps only these frames, in this order.
    pub fn frames(self, frames: impl IntoIterator<Item = usize>) -> Self {
        Self { definition: self.definition.with_frames(frames), ..self }
    }

    /// Adds an edit. Edits come before mutations.
    pub fn edit(self, mut edit: Edit) -> Self {
        if let Some(mask) = edit.mask_mut() {
            *mask = normalize(mask).into_owned();
        }
        Self { definition: self.definition.with_edit(edit), ..self }
    }

    /// Changes each untrimmed frame, on a loading thread. It may replace the frame with one of
    /// another size. Several mutations run in order.
    pub fn mutate(self, mutation: impl Fn(&mut Pixmap, FramePlace) + Send + Sync + 'static) -> Self {
        let earlier = self.mutation;
        let both = move |frame: &mut Pixmap, place| {
            earlier.iter().for_each(|earlier| earlier(frame, place));
            mutation(frame, place);
        };
        Self { mutation: Some(Arc::new(both)), ..self }
    }

    pub(crate) fn is_for(&self, name: &str) -> bool {
        self.definition.from.as_deref() == Some(name)
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("definition", &self.definition)
            .field("mutates", &self.mutation.is_some())
            .finish_non_exhaustive()
    }
}
