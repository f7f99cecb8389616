//! The directions that a sprite is drawn in, and how its frames hold them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

const MOST_FACINGS: usize = 1024;

/// A direction on the screen. North is up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Compass {
    North,
    NorthEast,
    East,
    SouthEast,
    South,
    SouthWest,
    West,
    NorthWest,
}

/// How a sprite's frames are shared among evenly spaced directions. In RON a plain number is the `count`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Facings {
    /// How many there are, with the mirrored ones. At most 1,024. Default: as many as `order` gives.
    pub count: Option<usize>,
    /// The one that is drawn first. Default: north.
    pub first: Compass,
    /// How the others follow it. Default: `true`.
    pub clockwise: bool,
    /// All that are drawn, in place of `first` and `clockwise`.
    pub order: Vec<Compass>,
    /// Only one side is drawn, and the other is its mirror image.
    pub mirror: bool,
    /// The first frame of every facing comes first, then the second of each, and so on.
    pub interleaved: bool,
    /// The frames from the start of one facing of a clip to the next, or if `interleaved` from one of its
    /// frames to the next. Default: there is nothing in between.
    pub stride: Option<usize>,
}

impl Facings {
    /// All drawn, facing after facing, clockwise from north.
    pub fn new(count: usize) -> Self {
        Self { count: Some(count), ..Self::in_order([]) }
    }

    /// Sets [`order`](Self::order).
    pub fn in_order(order: impl IntoIterator<Item = Compass>) -> Self {
        let order = order.into_iter().collect();
        Self {
            count: None,
            first: Compass::North,
            clockwise: true,
            order,
            mirror: false,
            interleaved: false,
            stride: None,
        }
    }

    /// Sets [`first`](Self::first) and [`clockwise`](Self::clockwise).
    pub fn starting(self, first: Compass, clockwise: bool) -> Self {
        Self { first, clockwise, ..self }
    }

    /// Sets [`mirror`](Self::mirror).
    pub fn mirrored(self) -> Self {
        Self { mirror: true, ..self }
    }

    pub(crate) fn layout(&self) -> Result<Layout, String> {
        let listed = self
            .order
            .iter()
            .flat_map(|&way| [way as usize, if self.mirror { 8 - way as usize } else { way as usize } % 8]);
        let count = self.count.unwrap_or(listed.collect::<BTreeSet<_>>().len());
        if !(1..=MOST_FACINGS).contains(&count) {
            return Err(format!("`facings` needs a `count` from 1 to {MOST_FACINGS}, or an `order`"));
        }
        if !self.order.is_empty() && (self.first != Compass::North || !self.clockwise) {
            return Err("in `facings`, use `order`, or else `first` and `clockwise`".to_owned());
        }
        if self.stride == Some(0) {
            return Err("the `stride` of `facings` is at least 1".to_owned());
        }

        // In these units both a facing, which is 8, and a point of the compass are whole.
        let turn = 8 * count;
        let mirrored = |angle: usize| (turn - angle) % turn;
        let mut drawn: Vec<_> = self.order.iter().map(|&way| way as usize * count).collect();
        if drawn.is_empty() {
            let step = if self.clockwise { 8 } else { turn - 8 };
            drawn.extend((0..count).map(|number| (self.first as usize * count + number * step) % turn));
            let on_axis = drawn.iter().filter(|&&angle| angle == mirrored(angle)).count();
            drawn.truncate(if self.mirror { (count + on_axis).div_ceil(2) } else { count });
        }
        let (offset, places): (_, BTreeMap<_, _>) = (drawn[0] % 8, drawn.iter().copied().zip(0..).collect());
        if places.len() < drawn.len() || drawn.iter().any(|angle| angle % 8 != offset) {
            return Err(format!("the `order` of `facings` is not of {count} different and evenly spaced directions"));
        }
        let degrees = |angle: usize| 360.0 * angle as f32 / turn as f32;
        let source = |angle: usize| {
            let mirror_image = places.get(&mirrored(angle)).filter(|_| self.mirror).map(|&place| (place, true));
            places.get(&angle).map(|&place| (place, false)).or(mirror_image).ok_or_else(|| {
                let hint = if self.mirror { ", nor its mirror image; the drawn ones run down one side" } else { "" };
                format!("`facings` doesn't hold the one at {}° from north{hint}", degrees(angle))
            })
        };
        Ok(Layout {
            sources: (offset..turn).step_by(8).map(source).collect::<Result<_, _>>()?,
            drawn: drawn.len(),
            first_degrees: degrees(offset),
            is_interleaved: self.interleaved,
            stride: self.stride,
        })
    }
}

/// Where each facing's frames are.
#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct Layout {
    /// For each facing, clockwise: which of the drawn ones it is, and whether that is to be mirrored.
    pub sources: Vec<(usize, bool)>,
    pub drawn: usize,
    /// Of the first of `sources`, clockwise from north.
    pub first_degrees: f32,
    pub is_interleaved: bool,
    pub stride: Option<usize>,
}

impl Layout {
    /// The same facings, all drawn and in order.
    pub fn arranged(&self) -> Self {
        let drawn = self.sources.len();
        let sources = (0..drawn).map(|facing| (facing, false)).collect();
        Self { sources, drawn, is_interleaved: false, stride: None, ..*self }
    }

    /// The frame at `step` of a drawn facing, where each has `length`.
    pub fn frame(&self, facing: usize, step: usize, length: usize) -> usize {
        let (outer, inner, run) = if self.is_interleaved { (step, facing, self.drawn) } else { (facing, step, length) };
        outer.saturating_mul(self.stride.unwrap_or(run)).saturating_add(inner)
    }

    /// Clockwise from north.
    pub fn degrees(&self, facing: usize) -> f32 {
        self.first_degrees + 360.0 * facing as f32 / self.sources.len() as f32
    }
}

/// The long form in RON.
#[derive(Deserialize)]
#[serde(remote = "Facings", default = "unsaid")]
struct Fields {
    count: Option<usize>,
    first: Compass,
    clockwise: bool,
    order: Vec<Compass>,
    mirror: bool,
    interleaved: bool,
    stride: Option<usize>,
}

fn unsaid() -> Facings {
    Facings::in_order([])
}

impl<'de> Deserialize<'de> for Facings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Facings;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a whole number of facings, or `(count: 8, ...)`")
            }

            fn visit_u64<E: de::Error>(self, count: u64) -> Result<Facings, E> {
                Ok(Facings::new(count.try_into().unwrap_or(usize::MAX)))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Facings, A::Error> {
                Fields::deserialize(MapAccessDeserializer::new(map))
            }
        }
        deserializer.deserialize_any(Either)
    }
}
