//! What a sprite's definition tells the game beside its frames.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use modatlas::Data;

/// Most sprites have none of this.
#[derive(Clone, Debug)]
pub(crate) struct Marks {
    /// Sorted.
    pub clips: Box<[Arc<str>]>,
    /// Sorted by frame.
    pub events: Box<[(u32, Arc<str>)]>,
    /// Sorted. Each has one place or one for each frame, in the terms of an anchor.
    points: Box<[(Arc<str>, Box<[Vec2]>)]>,
    /// See [`modatlas::Sprite::behind`].
    pub behind: BTreeMap<Arc<str>, Vec<u32>>,
    pub data: Option<Arc<Data>>,
}

impl Marks {
    pub fn of(sprite: &modatlas::Sprite) -> Option<Box<Self>> {
        let modatlas::Sprite { clips, events, points, data, size, .. } = sprite;
        let as_anchor = |place: &[f32; 2]| (Vec2::from(*place) / Vec2::from(*size) - 0.5) * vec2(1.0, -1.0);
        (!clips.is_empty() || !events.is_empty() || !points.is_empty() || data.is_some()).then(|| {
            Box::new(Self {
                clips: clips[..].into(),
                events: events[..].into(),
                points: points
                    .iter()
                    .map(|(name, places)| (name.clone(), places.iter().map(as_anchor).collect()))
                    .collect(),
                behind: sprite.behind.clone(),
                data: data.clone(),
            })
        })
    }

    pub fn point(&self, name: &str, frame: usize) -> Option<Vec2> {
        let (_, places) = &self.points[self.points.binary_search_by(|(other, _)| (**other).cmp(name)).ok()?];
        places.get(frame % places.len().max(1)).copied()
    }
}
