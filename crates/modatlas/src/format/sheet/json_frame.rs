//! One entry of the `frames` in a JSON sheet.
//!
//! A rotated frame was turned clockwise, and its `w` and `h` are from before that. Offsets and pivots are from
//! the top left.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::common::size::as_floats;
use crate::format::definition::NineSlice;
use crate::format::range::Range;
use crate::format::sheet::contents::edges_around;
use crate::format::sheet::region::Region;
use crate::pixels::edit::triangles::Triangle;

pub(crate) struct JsonFrame {
    pub region: Region,
    /// What `spriteSourceSize` says of its trimmed size.
    pub trimmed_size: Option<[u32; 2]>,
    pub duration_ms: Option<f32>,
    pub anchor: Option<[f32; 2]>,
    pub nine_slice: Option<NineSlice>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenFrame {
    #[serde(default)]
    filename: String,
    frame: Rect,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<Trim>,
    source_size: Option<JsonSize>,
    duration: Option<f32>,
    pivot: Option<JsonPoint>,
    anchor: Option<JsonPoint>,
    borders: Option<NineSlice>,
    scale9_borders: Option<Rect>,
    #[serde(default, rename = "verticesUV")]
    corners: Vec<[f32; 2]>,
    #[serde(default)]
    triangles: Vec<[usize; 3]>,
}

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Rect {
    x: f32,
    y: f32,
    w: f32,
    h: f32,
}

impl From<Rect> for [f32; 4] {
    fn from(Rect { x, y, w, h }: Rect) -> Self {
        [x, y, w, h]
    }
}

#[derive(Clone, Copy, Deserialize)]
struct Trim {
    x: f32,
    y: f32,
    w: Option<f32>,
    h: Option<f32>,
}

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct JsonSize {
    pub w: f32,
    pub h: f32,
}

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct JsonPoint {
    pub x: f32,
    pub y: f32,
}

impl JsonFrame {
    /// Also returns its name, which is its `key` in a hash.
    pub fn parse(key: Option<String>, raw: &RawValue, page: usize) -> (String, Result<Self, String>) {
        #[derive(Default, Deserialize)]
        struct Named {
            filename: String,
        }
        match serde_json::from_str::<WrittenFrame>(raw.get()) {
            Ok(mut written) => (key.unwrap_or(std::mem::take(&mut written.filename)), written.check(page)),
            Err(error) => {
                let name = key.unwrap_or_else(|| serde_json::from_str::<Named>(raw.get()).unwrap_or_default().filename);
                // Its place counts from the frame's start, and so would mislead.
                let cause = error.to_string();
                (name, Err(cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause).to_owned()))
            }
        }
    }
}

impl WrittenFrame {
    fn check(&self, page: usize) -> Result<JsonFrame, String> {
        let Rect { x, y, w, h } = self.frame;
        let mut region = match self.rotated {
            true => Region::within([x, y, h, w])?.turned(3),
            false => Region::within([x, y, w, h])?,
        };
        let offset = self.sprite_source_size.map_or([0.0; 2], |trim| [trim.x, trim.y]);
        let source_size = self.source_size.map_or([w, h], |size| [size.w, size.h]);
        if (offset, source_size) != ([0.0; 2], [w, h]) {
            region = region.placed(offset, source_size)?;
        }
        let anchor = self.pivot.or(self.anchor).map(|pivot| [pivot.x - 0.5, 0.5 - pivot.y]);
        let around_center = |center: Rect| edges_around(center.into(), as_floats(region.source_size).into());
        let nine_slice = self.borders.or(self.scale9_borders.map(around_center));
        Range::Positive.check("duration", self.duration)?;
        Range::Any.check("pivot", anchor.into_iter().flatten())?;
        Range::NotNegative
            .check("borders", nine_slice.iter().flat_map(|slice| [slice.left, slice.right, slice.top, slice.bottom]))?;
        Ok(JsonFrame {
            region: Region { image: page, mesh: self.mesh()?, ..region },
            trimmed_size: self.sprite_source_size.and_then(|trim| Some([trim.w? as u32, trim.h? as u32])),
            duration_ms: self.duration,
            anchor,
            nine_slice,
        })
    }

    fn mesh(&self) -> Result<Option<Arc<[Triangle]>>, String> {
        if self.triangles.is_empty() || self.corners.is_empty() {
            return Ok(None);
        }
        Range::Any.check("verticesUV", self.corners.as_flattened().iter().copied())?;
        if self.triangles.as_flattened().iter().any(|&corner| corner >= self.corners.len()) {
            return Err("`triangles` names a corner that `verticesUV` lacks".to_owned());
        }
        Ok(Some(self.triangles.iter().map(|triangle| triangle.map(|corner| self.corners[corner])).collect()))
    }
}

/// Exporters write some numbers as strings.
pub(super) fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32).or_else(|| value.as_str()?.parse().ok())
}
