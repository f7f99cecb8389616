//! Named places on a sprite.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::facings::Compass;
use crate::format::range::Range;

/// A place on a sprite, such as a muzzle, from the top left of a frame with y down. It has one of `at`,
/// `facings` and `frames`. In RON a plain pair is `at`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// The one place, or with `around` the place when facing north.
    pub at: Option<[f32; 2]>,
    /// What it turns around with the facing.
    pub around: Option<[f32; 2]>,
    /// One for each facing that is drawn, in their order.
    pub facings: Vec<[f32; 2]>,
    /// One for each frame, or for each frame of a facing.
    pub frames: Vec<[f32; 2]>,
    /// The directions in which what is attached to it is drawn behind the sprite.
    pub behind: Vec<Compass>,
}

impl Point {
    /// Sets [`at`](Self#structfield.at).
    pub fn at(place: impl Into<[f32; 2]>) -> Self {
        Self { at: Some(place.into()), ..Self::default() }
    }

    /// Sets [`around`](Self#structfield.around).
    pub fn around(self, pivot: impl Into<[f32; 2]>) -> Self {
        Self { around: Some(pivot.into()), ..self }
    }

    /// Sets [`facings`](Self::facings).
    pub fn by_facing(places: impl IntoIterator<Item = impl Into<[f32; 2]>>) -> Self {
        Self { facings: places.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Sets [`frames`](Self::frames).
    pub fn by_frame(places: impl IntoIterator<Item = impl Into<[f32; 2]>>) -> Self {
        Self { frames: places.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Sets [`behind`](Self#structfield.behind).
    pub fn behind(self, directions: impl IntoIterator<Item = Compass>) -> Self {
        Self { behind: directions.into_iter().collect(), ..self }
    }

    /// Whether it lists no places for certain frames or facings.
    pub(crate) fn fits_any_frames(&self) -> bool {
        self.frames.is_empty() && self.facings.is_empty()
    }

    pub(super) fn validate(&self, name: &str) -> Result<(), String> {
        let given = [self.at.is_some(), !self.facings.is_empty(), !self.frames.is_empty()];
        if given.into_iter().filter(|&given| given).count() != 1 || self.around.is_some() && self.at.is_none() {
            return Err(format!(
                "the point `{name}` needs one of `at`, `facings` and `frames`; `around` goes with `at`"
            ));
        }
        if self.behind.len() > 8 {
            return Err(format!("the point `{name}` has more in `behind` than the 8 directions"));
        }
        let places = self.at.iter().chain(&self.around).chain(&self.facings).chain(&self.frames);
        Range::Any.check(name, places.flatten().copied())
    }
}

/// The long form in RON.
#[derive(Deserialize)]
#[serde(remote = "Point", default = "Point::default")]
struct Fields {
    at: Option<[f32; 2]>,
    around: Option<[f32; 2]>,
    facings: Vec<[f32; 2]>,
    frames: Vec<[f32; 2]>,
    behind: Vec<Compass>,
}

impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Point;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a point such as `(4, 2)` or `(facings: [(4, 2), ...])`")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, pair: A) -> Result<Point, A::Error> {
                <[f32; 2]>::deserialize(SeqAccessDeserializer::new(pair)).map(Point::at)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Point, A::Error> {
                Fields::deserialize(MapAccessDeserializer::new(map))
            }
        }
        deserializer.deserialize_any(Either)
    }
}
