//! The lists in an export's `meta`. A wrong entry costs only itself.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::common::name::normalize;
use crate::common::problem::Problem;
use crate::format::range::Range;
use crate::format::sheet::aseprite::slices::{AsepriteSlice, Key};
use crate::format::sheet::aseprite::tag::Tag;
use crate::format::sheet::contents::{Sheet, invalid};
use crate::format::sheet::json_frame::{JsonPoint, Rect, number};
use crate::pixels::edit::layer_blend::LayerBlend;

pub(super) struct ExportMeta {
    pub tags: Vec<Tag>,
    /// Lowest first.
    pub layers: Vec<ExportedLayer>,
    pub slices: Vec<AsepriteSlice>,
}

pub(super) struct ExportedLayer {
    /// Normalized.
    pub name: String,
    pub blend: LayerBlend,
    /// Whether any of its cels is drawn out of the layers' order.
    pub has_z_index: bool,
}

#[derive(Deserialize)]
struct WrittenTag {
    name: String,
    from: f32,
    /// -1 where `Ignore Empty` has left nothing of the first tag.
    to: f32,
    #[serde(default)]
    direction: String,
    #[serde(default)]
    repeat: Value,
}

#[derive(Deserialize)]
struct WrittenSlice {
    name: String,
    #[serde(default)]
    keys: Vec<WrittenKey>,
}

#[derive(Deserialize)]
struct WrittenKey {
    #[serde(default)]
    frame: f32,
    bounds: Rect,
    center: Option<Rect>,
    pivot: Option<JsonPoint>,
}

impl ExportMeta {
    pub fn read(meta: &Value, sheet: &mut Sheet) -> Result<Self, Box<Problem>> {
        // Only a split export needs the layers, and any other is not to be troubled by them.
        let layer = |layer: &Value| {
            let cels = layer["cels"].as_array().into_iter().flatten();
            Some(ExportedLayer {
                name: normalize(layer["name"].as_str()?).into_owned(),
                blend: LayerBlend::deserialize(&layer["blendMode"]).unwrap_or_default(),
                has_z_index: cels.into_iter().any(|cel| !cel["zIndex"].is_null()),
            })
        };
        Ok(Self {
            tags: each(&meta["frameTags"], "tag", sheet, |written| Ok(tag(written)))?,
            layers: meta["layers"].as_array().into_iter().flatten().filter_map(layer).collect(),
            slices: each(&meta["slices"], "slice", sheet, slice)?,
        })
    }
}

fn each<Written: DeserializeOwned, T>(
    list: &Value,
    noun: &str,
    sheet: &mut Sheet,
    check: fn(Written) -> Result<T, String>,
) -> Result<Vec<T>, Box<Problem>> {
    let mut sound = Vec::new();
    for entry in list.as_array().into_iter().flatten() {
        let name = entry["name"].as_str().unwrap_or_default();
        match Written::deserialize(entry).map_err(|error| error.to_string()).and_then(check) {
            Ok(checked) => sound.push(checked),
            Err(fault) => sheet.leave_out(invalid(format!("in the {noun} `{name}`: {fault}")))?,
        }
    }
    Ok(sound)
}

fn tag(written: WrittenTag) -> Tag {
    Tag {
        name: normalize(&written.name).into_owned(),
        frames: written.from as u32 as usize..(written.to + 1.0) as u32 as usize,
        is_reversed: written.direction.ends_with("reverse"),
        is_ping_pong: written.direction.starts_with("pingpong"),
        repeat: number(&written.repeat).map_or(0, |count| usize::from(count as u16)),
    }
}

fn slice(written: WrittenSlice) -> Result<AsepriteSlice, String> {
    let key = |WrittenKey { frame, bounds, center, pivot }| {
        let key = Key {
            frame: frame as usize,
            bounds: bounds.into(),
            center: center.map(Rect::into),
            pivot: pivot.map(|it: JsonPoint| [it.x, it.y]),
        };
        let numbers =
            key.bounds.into_iter().chain(key.center.into_iter().flatten()).chain(key.pivot.into_iter().flatten());
        Range::Any.check("keys", numbers).map(|()| key)
    };
    let mut keys = written.keys.into_iter().map(key).collect::<Result<Vec<_>, _>>()?;
    keys.sort_by_key(|key| key.frame);
    Ok(AsepriteSlice { name: normalize(&written.name).into_owned(), keys })
}
