//! The JSON of TexturePacker, of Aseprite and of the tools that imitate them, as a hash or an array.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::aseprite::export;
use super::contents::{Sheet, SheetImage, SheetSprite, image_name, invalid};
use super::json_frame::{JsonFrame, JsonSize, number};
use crate::common::problem::Problem;
use crate::format::range::Range;
use crate::format::text::Lines;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Export<'a> {
    #[serde(borrow)]
    frames: JsonFrames<'a>,
    /// Several pages in one file.
    #[serde(borrow)]
    textures: Vec<Texture<'a>>,
    /// A `Value`, because exporters repeat keys in it.
    meta: Value,
}

#[derive(Deserialize)]
struct Texture<'a> {
    image: String,
    size: Option<JsonSize>,
    #[serde(default)]
    scale: Value,
    #[serde(borrow)]
    frames: JsonFrames<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Meta {
    app: String,
    image: String,
    size: Option<JsonSize>,
    scale: Value,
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

pub(super) fn parse(stem: &str, text: &str, sheet: &mut Sheet) -> Result<(), Box<Problem>> {
    let export: Export =
        serde_json::from_str(text).map_err(|error| invalid(error.to_string()).at_line(error.line() as u32))?;
    let meta = Option::<Meta>::deserialize(&export.meta)
        .map_err(|error| invalid(format!("in `meta`: {error}")))?
        .unwrap_or_default();
    let main = Texture { image: meta.image, size: meta.size, scale: meta.scale, frames: export.frames };
    let mut lines = Lines::new(text);
    for texture in [main].into_iter().chain(export.textures).filter(|texture| !texture.frames.0.is_empty()) {
        let (page, first_sprite) = (sheet.images.len(), sheet.sprites.len());
        let size = texture.size.map(|size| [size.w, size.h].map(|side| side.round() as u32));
        sheet.images.push(SheetImage { name: image_name(&texture.image), size, is_premultiplied: false });
        // Every export says "1" unless told otherwise, so that is no choice of scale.
        let scale = number(&texture.scale).filter(|&scale| scale != 1.0);
        Range::Positive.check("scale", scale).map_err(invalid)?;

        sheet.check_room(texture.frames.0.len())?;
        let mut frames = Vec::new();
        for (key, raw) in texture.frames.0 {
            let (name, frame) = JsonFrame::parse(key, raw, page);
            if let Err(fault) = &frame {
                sheet.leave_out(invalid(format!("in the frame `{name}`: {fault}")).at_line(lines.of(raw.get())))?;
            }
            frames.push((name, frame.ok()));
        }
        let mut sound = frames.iter().filter_map(|(_, frame)| frame.as_ref());
        let is_aseprite = meta.app.contains("aseprite") || sound.all(|frame| frame.duration_ms.is_some());
        if is_aseprite {
            export::add(stem, frames, &export.meta, sheet)?;
        } else {
            let mut stills = frames.into_iter().filter_map(|(name, frame)| Some(still(&name, frame?)));
            stills.try_for_each(|sprite| sheet.add(sprite))?;
        }
        sheet.sprites[first_sprite..].iter_mut().for_each(|sprite| sprite.scale = scale);
        if is_aseprite && sheet.sprites.len() > first_sprite {
            break;
        }
    }
    Ok(())
}

fn still(name: &str, JsonFrame { region, anchor, nine_slice, .. }: JsonFrame) -> SheetSprite {
    SheetSprite { name: image_name(name), regions: vec![region], anchor, nine_slice, ..SheetSprite::default() }
        .holding_its_pixels()
}

/// The frames in the file's order, from either layout. They are parsed singly, so that a wrong one costs only itself.
#[derive(Default)]
struct JsonFrames<'a>(Vec<(Option<String>, &'a RawValue)>);

impl<'de: 'a, 'a> Deserialize<'de> for JsonFrames<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(JsonFrames::default())
    }
}

impl<'de> Visitor<'de> for JsonFrames<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a hash or an array of frames")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut array: A) -> Result<Self, A::Error> {
        while let Some(frame) = array.next_element()? {
            self.0.push((None, frame));
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut hash: A) -> Result<Self, A::Error> {
        while let Some((name, frame)) = hash.next_entry()? {
            self.0.push((Some(name), frame));
        }
        Ok(self)
    }
}
