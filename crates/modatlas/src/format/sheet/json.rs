//! The JSON of TexturePacker and Aseprite, as a hash or an array.
//!
//! A rotated frame was turned clockwise, and its `w` and `h` are from before that. Offsets and
//! pivots are from the top left.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::contents::{Choice, Region, Sheet, SheetImage, SheetSprite, image_name, invalid};
use crate::common::name::normalize;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::{NineSlice, Play};
use crate::format::range::Range;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Export {
    frames: Frames,
    /// Several pages in one file.
    textures: Vec<Texture>,
    /// A `Value`, because exporters repeat keys in it.
    meta: Value,
}

#[derive(Deserialize)]
struct Texture {
    image: String,
    size: Option<Size>,
    #[serde(default)]
    scale: Value,
    frames: Frames,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    app: String,
    image: String,
    size: Option<Size>,
    scale: Value,
    frame_tags: Vec<Tag>,
}

#[derive(Deserialize)]
struct Tag {
    name: String,
    from: usize,
    to: usize,
    #[serde(default)]
    direction: String,
    #[serde(default)]
    repeat: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    #[serde(default)]
    filename: String,
    frame: Rect,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<Point<i32>>,
    source_size: Option<Size>,
    duration: Option<f32>,
    pivot: Option<Point<f32>>,
    anchor: Option<Point<f32>>,
    borders: Option<NineSlice>,
    scale9_borders: Option<Rect>,
}

#[derive(Clone, Copy, Deserialize)]
struct Rect {
    x: u32,
    y: u32,
    w: u32,
    h: u32,
}

#[derive(Clone, Copy, Deserialize)]
struct Size {
    w: u32,
    h: u32,
}

#[derive(Clone, Copy, Deserialize)]
struct Point<T> {
    x: T,
    y: T,
}

fn has_key(text: &str, key: &str) -> bool {
    text.contains(&format!("\"{key}\""))
}

/// Tested on the text, so that a half-written sheet is reported and not taken for other JSON.
pub(super) fn is_sheet(text: &str) -> bool {
    has_key(text, "frames") && has_key(text, "frame") && (has_key(text, "meta") || has_key(text, "sourceSize"))
}

/// Whether what is no sheet is no JSON either, or an export without frames.
pub(super) fn is_damaged(text: &str) -> bool {
    has_key(text, "frames") && has_key(text, "meta") || serde_json::from_str::<serde::de::IgnoredAny>(text).is_err()
}

pub(super) fn parse(stem: &str, text: &str, most_regions: usize) -> Result<Sheet, Box<Problem>> {
    let export: Export =
        serde_json::from_str(text).map_err(|error| invalid(error.to_string()).at_line(error.line() as u32))?;
    let meta = Option::<Meta>::deserialize(export.meta)
        .map_err(|error| invalid(format!("in `meta`: {error}")))?
        .unwrap_or_default();
    let main = Texture { image: meta.image, size: meta.size, scale: meta.scale, frames: export.frames };
    let mut sheet = Sheet::default();
    for texture in [main].into_iter().chain(export.textures).filter(|texture| !texture.frames.0.is_empty()) {
        let (page, frames) = (sheet.images.len(), &texture.frames.0);
        let size = texture.size.map(|size| [size.w, size.h]);
        sheet.images.push(SheetImage { name: image_name(&texture.image), size, is_premultiplied: false });
        let is_aseprite = meta.app.contains("aseprite") || frames.iter().all(|frame| frame.duration.is_some());
        let mut sprites = if is_aseprite {
            animations(stem, frames, page, &meta.frame_tags, most_regions)?
        } else {
            frames.iter().map(|frame| frame.still(page)).collect::<Result<_, _>>().map_err(invalid)?
        };
        // Every export says "1" unless told otherwise, so that is no choice of scale.
        let scale = number(&texture.scale).filter(|&scale| scale != 1.0);
        Range::Positive.check("scale", scale).map_err(invalid)?;
        sprites.iter_mut().for_each(|sprite| sprite.scale = scale);
        sheet.sprites.append(&mut sprites);
        if is_aseprite {
            break;
        }
    }
    Ok(sheet)
}

/// Exporters write some numbers as strings.
fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32).or_else(|| value.as_str()?.parse().ok())
}

/// An Aseprite file's whole animation, and one for each tag.
fn animations(
    stem: &str,
    frames: &[Frame],
    page: usize,
    tags: &[Tag],
    most_regions: usize,
) -> Result<Vec<SheetSprite>, Box<Problem>> {
    Range::Positive.check("duration", frames.iter().filter_map(|frame| frame.duration)).map_err(invalid)?;
    let animation = |name: String, frames: Vec<&Frame>, play| SheetSprite {
        name,
        regions: frames.iter().map(|frame| frame.region(page)).collect(),
        durations_ms: frames.iter().map(|frame| frame.duration).collect::<Option<_>>().filter(|_| frames.len() > 1),
        play: Some(play),
        ..SheetSprite::default()
    };
    let mut sprites = vec![animation(stem.to_owned(), frames.iter().collect(), Play::Loop)];
    let mut regions = frames.len();
    for tag in tags {
        let Some(tagged) = frames.get(tag.from..tag.to.saturating_add(1)).filter(|tagged| !tagged.is_empty()) else {
            let message = format!(
                "the tag `{}` runs from frame {} to {}, but there are {}",
                tag.name,
                tag.from,
                tag.to,
                frames.len()
            );
            return Err(invalid(message).into());
        };
        regions += tagged.len();
        if regions > most_regions {
            return Err(Problem::new(
                ProblemCode::LimitExceeded,
                format!("its tags hold more than {most_regions} frames"),
            )
            .into());
        }
        let mut chosen: Vec<_> = (tag.from..=tag.to).collect();
        if tag.direction.ends_with("reverse") {
            chosen.reverse();
        }
        let play = match (number(&tag.repeat), tag.direction.starts_with("pingpong")) {
            (Some(1.0), _) => Play::Once,
            (_, true) => Play::PingPong,
            (_, false) => Play::Loop,
        };
        let clip = normalize(&tag.name).into_owned();
        let sprite = animation(format!("{stem}/{clip}"), chosen.iter().map(|&frame| &frames[frame]).collect(), play);
        sprites.push(SheetSprite { tag: Some((clip, Choice { chosen, out_of: frames.len() }.into())), ..sprite });
    }
    Ok(sprites)
}

impl Frame {
    fn region(&self, page: usize) -> Region {
        let Rect { x, y, w, h } = self.frame;
        Region {
            image: page,
            at: [x, y],
            size: if self.rotated { [h, w] } else { [w, h] },
            turns: if self.rotated { 3 } else { 0 },
            offset: self.sprite_source_size.map_or([0, 0], |corner| [corner.x.into(), corner.y.into()]),
            source_size: self.source_size.map_or([w, h], |size| [size.w, size.h]),
        }
    }

    fn still(&self, page: usize) -> Result<SheetSprite, String> {
        let region = self.region(page);
        let [width, height] = region.source_size.map(|side| side as f32);
        let around_center = |center: Rect| NineSlice {
            left: center.x as f32,
            right: width - center.x as f32 - center.w as f32,
            top: center.y as f32,
            bottom: height - center.y as f32 - center.h as f32,
        };
        let anchor = self.pivot.or(self.anchor).map(|pivot| [pivot.x - 0.5, 0.5 - pivot.y]);
        let nine_slice = self.borders.or(self.scale9_borders.map(around_center));
        Range::Any.check("pivot", anchor.into_iter().flatten())?;
        Range::NotNegative
            .check("borders", nine_slice.iter().flat_map(|slice| [slice.left, slice.right, slice.top, slice.bottom]))?;
        Ok(SheetSprite {
            name: image_name(&self.filename),
            regions: vec![region],
            anchor,
            nine_slice,
            ..SheetSprite::default()
        })
    }
}

/// The frames in the file's order, from either layout.
#[derive(Default)]
struct Frames(Vec<Frame>);

impl<'de> Deserialize<'de> for Frames {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Frames {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a hash or an array of frames")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut array: A) -> Result<Self, A::Error> {
        while let Some(frame) = array.next_element()? {
            self.0.push(frame);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut hash: A) -> Result<Self, A::Error> {
        while let Some((filename, frame)) = hash.next_entry()? {
            self.0.push(Frame { filename, ..frame });
        }
        Ok(self)
    }
}
