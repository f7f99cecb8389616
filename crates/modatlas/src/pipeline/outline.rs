//! What a build would tell the game's rules of some sprites, from a plan alone. No pixel is decoded.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use glam::Vec2;

use super::error::BuildError;
use super::inputs::Inputs;
use super::options::BuildOptions;
use super::plan::Plan;
use super::plan::entry::Entry;
use super::plan::explain::Step;
use super::plan::sprite::PlannedSprite;
use super::reserve::{Reservation, Reservations};
use super::resolve::describe::timing_of;
use super::survey::{Recall, Survey};
use crate::catalog::Catalog;
use crate::common::name::Name;
use crate::format::data::Data;
use crate::stack::game::CodeDefinitions;

pub(crate) struct Outline {
    /// What the game reads, unless one of its checks makes that give way.
    pub data: Option<Arc<Data>>,
    /// `None` unless it is a sprite with events, points or timing.
    pub animation: Option<Animation>,
    /// Whether `pack: false` keeps it out of the atlas, unless the game requests it.
    pub is_input_only: bool,
    pub steps: Vec<Step>,
}

#[derive(Serialize)]
pub(crate) struct Animation {
    /// Each frame's, for one facing, with what follows the last.
    microseconds: Option<(Vec<u64>, u8)>,
    events: Vec<(usize, Name)>,
    /// From the anchor, in hundredths of a logical unit, which hides an HD pack's rounding.
    points: Vec<(Name, Vec<[i64; 2]>)>,
}

/// For `names`, the names that match `globs`, and all that those are made from.
pub(crate) async fn outlines(
    catalog: &Catalog,
    code: &CodeDefinitions,
    recall: Recall,
    globs: &[String],
    names: &[Name],
) -> BTreeMap<Name, Outline> {
    let mut reservations = Reservations::new();
    reservations.select(globs);
    reservations.explicit.extend(code.iter().map(|(name, it)| (name.clone(), Reservation::Definition(it.clone()))));
    let options = BuildOptions { trust_from_code: true, ..BuildOptions::default() };
    let mut catalog = catalog.clone();
    let plan = loop {
        let mut inputs = Inputs::new(&catalog, reservations.clone(), &options, catalog.0.memory);
        inputs.extra = names.to_vec();
        match Plan::new(&inputs, &mut Survey::as_last_seen(recall), true).await {
            Err(BuildError::StartAgain(smaller)) => catalog = smaller,
            plan => break plan.expect("nothing can cancel it"),
        }
    };
    let mut steps: HashMap<_, _> = plan.explanations.into_iter().map(|it| (it.name, it.steps)).collect();
    let outline = |entry: &Entry| Outline {
        data: entry.sprite().and_then(|sprite| sprite.properties.data.clone()),
        animation: entry.sprite().and_then(|sprite| animation_of(entry, sprite)),
        is_input_only: entry.sprite().is_some_and(|sprite| sprite.properties.pack == Some(false)),
        steps: steps.remove(&*entry.name).unwrap_or_default(),
    };
    plan.entries.iter().map(|entry| entry.name.clone()).zip(plan.entries.iter().map(outline)).collect()
}

fn animation_of(entry: &Entry, sprite: &PlannedSprite) -> Option<Animation> {
    let (properties, length, size) = (&sprite.properties, sprite.length(), sprite.size());
    let microseconds = timing_of(entry, sprite).map(|timing| {
        let each = (0..length).map(|frame| (timing.duration_ms(frame, length) * 1e3).round() as u64);
        (each.collect(), properties.play.unwrap_or_default() as u8)
    });
    let events = properties.events.iter().flat_map(|events| events.iter());
    let events: Vec<_> = events.map(|(frame, name)| (*frame.min(&(length - 1)), name.clone())).collect();
    let anchor = properties.anchor_place() * size;
    let from_anchor = |place: [f32; 2]| ((Vec2::from(place) - anchor) * 100.0).round().as_i64vec2().into();
    let points = properties.points.described(sprite.frames.len(), size).into_iter();
    let points: Vec<_> = points.map(|(name, places)| (name, places.into_iter().map(from_anchor).collect())).collect();
    (microseconds.is_some() || !events.is_empty() || !points.is_empty()).then_some(Animation {
        microseconds,
        events,
        points,
    })
}
