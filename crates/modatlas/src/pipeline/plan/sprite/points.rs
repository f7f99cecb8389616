//! Named places, which go wherever their pixels go.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use serde::Serialize;

use crate::common::name::Name;
use crate::format::definition::facings::Layout;
use crate::format::definition::point::Point;

#[derive(Clone, Copy, PartialEq, Serialize)]
enum Varies {
    Never,
    /// Its places are the pivot, and where it is when facing north and east.
    Around,
    ByFacing,
    /// The same in each facing.
    ByStep,
    ByFrame,
}

#[derive(Clone, Serialize)]
pub(crate) struct PlannedPoint {
    varies: Varies,
    /// As shares of the sprite's size, y down, so that no change of scale moves them. At least one.
    places: Vec<Vec2>,
    /// For each point of the compass, clockwise from north.
    is_behind: [bool; 8],
}

/// One frame of an arranged sprite, and where it came from.
#[derive(Clone, Copy)]
pub(crate) struct Pose {
    pub frame: usize,
    /// Within its facing.
    pub step: usize,
    /// Which of how many drawn facings it is.
    pub facing: (usize, usize),
    /// The direction that it was drawn in.
    pub degrees: f32,
    pub is_mirrored: bool,
}

impl PlannedPoint {
    /// `size` is a frame's, in the point's units, and `length` the frames of a facing if there are several.
    pub fn new(point: &Point, size: Vec2, length: Option<usize>) -> Self {
        let (varies, places) = match (point.at, point.around) {
            (Some([x, y]), Some(pivot)) => {
                (Varies::Around, vec![pivot, [x, y], [pivot[0] + pivot[1] - y, pivot[1] + x - pivot[0]]])
            }
            (Some(at), None) => (Varies::Never, vec![at]),
            _ if point.frames.is_empty() => (Varies::ByFacing, point.facings.clone()),
            _ if length == Some(point.frames.len()) => (Varies::ByStep, point.frames.clone()),
            _ => (Varies::ByFrame, point.frames.clone()),
        };
        let is_behind = std::array::from_fn(|way| point.behind.iter().any(|&listed| listed as usize == way));
        Self { varies, places: places.into_iter().map(|place| Vec2::from(place) / size).collect(), is_behind }
    }

    /// `total` is the number of drawn frames.
    fn place_in(&self, pose: Pose, total: usize) -> Vec2 {
        let (places, (facing, drawn)) = (&self.places, pose.facing);
        let place = match self.varies {
            Varies::Never => places[0],
            Varies::Around => {
                let (sin, cos) = pose.degrees.to_radians().sin_cos();
                places[0] * (1.0 - cos - sin) + places[1] * cos + places[2] * sin
            }
            Varies::ByFacing => places[(facing * places.len() + drawn / 2) / drawn % places.len()],
            Varies::ByFrame if places.len() == total => places[pose.frame],
            // A replacement has more or fewer frames, and each facing keeps its own.
            Varies::ByFrame if places.len().is_multiple_of(drawn) => {
                places[facing * (places.len() / drawn) + pose.step % (places.len() / drawn)]
            }
            Varies::ByFrame | Varies::ByStep => places[pose.step % places.len()],
        };
        if pose.is_mirrored { place.with_x(1.0 - place.x) } else { place }
    }
}

/// A sprite's. Most have none, and copies share them.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Points(Option<Arc<BTreeMap<Name, PlannedPoint>>>);

impl Points {
    fn iter(&self) -> impl Iterator<Item = (&Name, &PlannedPoint)> {
        self.0.iter().flat_map(|points| points.iter())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    fn changed(&self, change: impl Fn(&PlannedPoint) -> Option<PlannedPoint>) -> Self {
        self.iter().filter_map(|(name, point)| Some((name.clone(), change(point)?))).collect()
    }

    /// What they take, if each has a place for so many frames.
    pub fn bytes(&self, frames: usize) -> u64 {
        self.iter().map(|(_, point)| 128 + 8 * point.places.len().max(frames) as u64).sum()
    }

    /// With those of `others` whose names it lacks.
    pub fn or(self, others: &Self) -> Self {
        match (&self.0, &others.0) {
            (_, None) => self,
            (None, _) => others.clone(),
            _ => others.iter().chain(self.iter()).map(|(name, point)| (name.clone(), point.clone())).collect(),
        }
    }

    pub fn moved(&self, to: impl Fn(Vec2) -> Vec2) -> Self {
        // Bounded, so that no chain of crops reaches infinity.
        let to = |place: &Vec2| to(*place).clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
        self.changed(|point| Some(PlannedPoint { places: point.places.iter().map(to).collect(), ..*point }))
    }

    /// For a sprite that is made of these of its frames.
    pub fn of_frames(&self, chosen: &[usize]) -> Self {
        self.changed(|point| match point.varies {
            Varies::ByFrame | Varies::ByStep => {
                let places = chosen.iter().map(|frame| point.places[frame % point.places.len()]).collect();
                Some(PlannedPoint { places, varies: Varies::ByFrame, ..*point })
            }
            _ => Some(point.clone()),
        })
    }

    /// Those that hold for other frames too.
    pub fn for_any_frames(&self) -> Self {
        self.changed(|point| (!matches!(point.varies, Varies::ByFrame | Varies::ByStep)).then(|| point.clone()))
    }

    /// With a place for each pose. `total` is the number of frames that those came from.
    pub fn posed(&self, poses: &[Pose], total: usize) -> Self {
        self.changed(|point| {
            let places = poses.iter().map(|&pose| point.place_in(pose, total)).collect();
            Some(PlannedPoint { varies: Varies::ByFrame, places, ..*point })
        })
    }

    /// See [`Sprite::points`](crate::Sprite::points). A sprite with facings has been arranged.
    pub fn described(&self, frames: usize, size: Vec2) -> BTreeMap<Name, Vec<[f32; 2]>> {
        let describe = |point: &PlannedPoint| {
            let pose = |frame| Pose { frame, step: frame, facing: (0, 1), degrees: 0.0, is_mirrored: false };
            let is_fixed =
                point.varies != Varies::ByFrame || point.places.iter().all(|place| *place == point.places[0]);
            let count = if is_fixed { 1 } else { frames };
            // Rounded, so that a point reads as it was written.
            let logical = |frame| ((point.place_in(pose(frame), frames) * size * 1e3).round() / 1e3 + 0.0).into();
            (0..count).map(logical).collect()
        };
        self.iter().map(|(name, point)| (name.clone(), describe(point))).collect()
    }

    /// See [`Sprite::behind`](crate::Sprite::behind). Midway between two points of the compass, either counts.
    pub fn behind(&self, layout: Option<&Layout>) -> BTreeMap<Name, Vec<u32>> {
        let facings = |point: &PlannedPoint| {
            let is_behind = |&facing: &u32| {
                let way = layout.map_or(0.0, |layout| layout.degrees(facing as usize)) / 45.0;
                [0.499, 0.501].into_iter().any(|half| point.is_behind[(way + half) as usize % 8])
            };
            (0..layout.map_or(1, |layout| layout.drawn as u32)).filter(is_behind).collect()
        };
        let stating = self.iter().filter(|(_, point)| point.is_behind.contains(&true));
        stating.map(|(name, point)| (name.clone(), facings(point))).collect()
    }
}

impl FromIterator<(Name, PlannedPoint)> for Points {
    fn from_iter<T: IntoIterator<Item = (Name, PlannedPoint)>>(points: T) -> Self {
        Self(Some(BTreeMap::from_iter(points)).filter(|points| !points.is_empty()).map(Arc::new))
    }
}
