//! The XML of Sparrow and Starling, which Adobe Animate and TexturePacker write too.
//!
//! A rotated region was turned clockwise, and its size is from after that. `frameX` and `frameY` say where
//! the untrimmed frame starts as seen from the region, and so are 0 or less.

use std::collections::BTreeMap;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use glam::Vec2;

use super::contents::{Sheet, SheetImage, SheetSprite, anchor_at, image_name, invalid, is_separator, split_digits};
use super::region::Region;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::as_floats;
use crate::format::range::Range;
use crate::format::text::Lines;

/// Animate puts a frame's number right after its symbol's name, which may end in digits too.
const FRAME_DIGITS: usize = 4;

pub(super) fn is_sheet(start: &str) -> bool {
    start.contains("<TextureAtlas")
}

/// Whether a whole file ends before its first element, as one does whose saving failed.
pub(super) fn has_no_element(text: &str) -> bool {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event() {
            Ok(Event::Start(_) | Event::Empty(_)) => return false,
            Ok(Event::Eof) | Err(_) => return true,
            Ok(_) => {}
        }
    }
}

/// A `SubTexture`'s name, and the still that it is unless it is wrong.
type SubTexture = (String, Option<SheetSprite>);

/// A region whose name ends in a number.
struct NumberedRegion<'a> {
    /// What stands before the number.
    label: &'a str,
    number: u64,
    is_only_a_frame: bool,
    still: Option<&'a SheetSprite>,
}

pub(super) fn parse(stem: &str, text: &str, sheet: &mut Sheet) -> Result<(), Box<Problem>> {
    let entries = read(text, sheet)?;
    if entries.is_empty() {
        let message = "it holds no `SubTexture`, so it is not read";
        return Err(Problem::new(ProblemCode::FileUnused, message)
            .with_hint("export it as Sparrow or Starling")
            .into());
    }
    let mut frames = Vec::new();
    for (name, still) in &entries {
        let numbered = split_number(name);
        // `tree1` and `tree2` are as likely two sprites.
        let is_only_a_frame = numbered.is_some_and(|(_, digits)| digits.len() >= FRAME_DIGITS);
        if !is_only_a_frame {
            still.iter().try_for_each(|still| sheet.add(still.clone().holding_its_pixels()))?;
        }
        if let Some((label, digits)) = numbered {
            let number = digits.parse().unwrap_or(u64::MAX);
            frames.push(NumberedRegion { label, number, is_only_a_frame, still: still.as_ref() });
        }
    }
    frames.sort_by_key(|frame| frame.number);
    for (name, frames) in animations(frames) {
        if has_repeats(&frames) {
            let message = format!("several regions are the same frame of `{stem}/{name}`, and are played in turn");
            sheet.doubt(message, "let their names differ in more than letter case");
        }
        // One with a wrong frame is left out whole, since its other frames would take wrong numbers.
        let Some(stills) = frames.iter().map(|frame| frame.still).collect::<Option<Vec<_>>>() else { continue };
        if frames.len() > 1 || frames[0].is_only_a_frame {
            let animation = SheetSprite {
                name: format!("{stem}/{}", if name.is_empty() { stem } else { name }),
                regions: stills.iter().flat_map(|still| still.regions.clone()).collect(),
                has_numbered_frames: true,
                ..stills[0].clone()
            };
            sheet.add(in_one_box(animation).holding_its_pixels())?;
        }
    }
    Ok(())
}

/// By name. Signs before a number only set it off, unless they are all of the name, or all that tells two frames apart.
fn animations(frames: Vec<NumberedRegion<'_>>) -> BTreeMap<&str, Vec<NumberedRegion<'_>>> {
    let (mut by_word, mut by_name) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for frame in frames {
        by_word.entry(frame.label.trim_end_matches(|c| is_separator(c) && !")]".contains(c))).or_default().push(frame);
    }
    for (word, frames) in by_word {
        let keeps_signs = word.is_empty() || has_repeats(&frames);
        for frame in frames {
            by_name.entry(if keeps_signs { frame.label } else { word }).or_default().push(frame);
        }
    }
    by_name
}

/// Of sorted frames.
fn has_repeats(frames: &[NumberedRegion]) -> bool {
    frames.windows(2).any(|pair| pair[0].number == pair[1].number)
}

/// Gives all frames one size. Starling and Flixel draw each from its top left, whatever size it states.
fn in_one_box(mut animation: SheetSprite) -> SheetSprite {
    let first = animation.regions[0].source_size;
    let size = [0, 1].map(|axis| animation.regions.iter().map(|region| region.source_size[axis]).fold(0, u32::max));
    for region in &mut animation.regions {
        // The whole frame is mirrored, so the room that it gains goes on its other side.
        for axis in (0..2).filter(|&axis| region.flips[axis]) {
            region.offset[axis] += i64::from(size[axis] - region.source_size[axis]);
        }
        region.source_size = size;
    }
    if size != first {
        let pivot = |[x, y]: [f32; 2]| Vec2::new(0.5 + x, 0.5 - y) * as_floats(first);
        animation.anchor = animation.anchor.map(|anchor| anchor_at(pivot(anchor), as_floats(size)));
    }
    animation
}

/// A frame's label and its number.
fn split_number(name: &str) -> Option<(&str, &str)> {
    let (_, digits) = split_digits(name);
    let of_symbol = digits.len().saturating_sub(FRAME_DIGITS);
    let length = if digits.starts_with('0') && digits[..of_symbol].bytes().all(|digit| digit == b'0') {
        digits.len()
    } else {
        digits.len() - of_symbol
    };
    let (label, digits) = name.split_at(name.len() - length);
    (length > 0).then(|| (label.trim_end_matches([' ', '/']), digits))
}

fn read(text: &str, sheet: &mut Sheet) -> Result<Vec<SubTexture>, Box<Problem>> {
    let (mut reader, mut lines) = (Reader::from_str(text), Lines::new(text));
    let (mut entries, mut scale, mut is_open) = (Vec::new(), None, false);
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let event = event.map_err(|error| invalid(error.to_string()).at_line(lines.at(start)))?;
        match event {
            Event::Start(ref tag) | Event::Empty(ref tag) if tag.name().as_ref() == b"TextureAtlas" => {
                let page = Attributes::of(tag).and_then(|attributes| attributes.page());
                let image;
                (image, scale) = page.map_err(|fault| invalid(fault).at_line(lines.at(start)))?;
                sheet.spend(1)?;
                sheet.images.push(image);
                is_open = matches!(event, Event::Start(_));
            }
            Event::Start(ref tag) | Event::Empty(ref tag) if is_open && tag.name().as_ref() == b"SubTexture" => {
                sheet.check_room(entries.len())?;
                let attributes = Attributes::of(tag);
                let name = attributes.as_ref().map(|it| image_name(it.text("name"))).unwrap_or_default();
                let still = attributes.and_then(|attributes| attributes.still(sheet.images.len() - 1));
                if let Err(fault) = &still {
                    sheet.leave_out(invalid(format!("in the region `{name}`: {fault}")).at_line(lines.at(start)))?;
                }
                entries.push((name.clone(), still.ok().map(|still| SheetSprite { name, scale, ..still })));
            }
            Event::End(tag) if tag.name().as_ref() == b"TextureAtlas" => is_open = false,
            Event::Eof if is_open => return Err(invalid("the file is cut short").at_line(lines.at(start)).into()),
            Event::Eof => return Ok(entries),
            _ => {}
        }
    }
}

struct Attributes(Vec<(Vec<u8>, String)>);

impl Attributes {
    fn of(tag: &BytesStart) -> Result<Self, String> {
        let mut pairs = Vec::new();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| error.to_string())?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| error.to_string())?;
            pairs.push((attribute.key.as_ref().to_vec(), value.into_owned()));
        }
        Ok(Self(pairs))
    }

    /// Empty if it is missing.
    fn text(&self, key: &str) -> &str {
        self.0.iter().find(|(other, _)| other == key.as_bytes()).map_or("", |(_, value)| value.trim())
    }

    fn is_true(&self, key: &str) -> bool {
        ["true", "1"].iter().any(|word| self.text(key).eq_ignore_ascii_case(word))
    }

    fn number(&self, key: &str) -> Result<Option<f32>, String> {
        let text = Some(self.text(key)).filter(|text| !text.is_empty());
        let number = text.map(|text| text.parse().map_err(|_| format!("`{key}` should be a number, not `{text}`")));
        let number = number.transpose()?;
        Range::Any.check(key, number).map(|()| number)
    }

    fn pair(&self, first: &str, second: &str) -> Result<Option<[f32; 2]>, String> {
        Ok(self.number(first)?.zip(self.number(second)?).map(Into::into))
    }

    /// With its scale.
    fn page(&self) -> Result<(SheetImage, Option<f32>), String> {
        let scale = self.number("scale")?.filter(|&scale| scale != 1.0);
        Range::Positive.check("scale", scale)?;
        let size = self.pair("width", "height")?.map(|size| size.map(|side| side as u32));
        let size = size.filter(|size| !size.contains(&0));
        Ok((SheetImage { name: image_name(self.text("imagePath")), size, is_premultiplied: false }, scale))
    }

    fn still(&self, page: usize) -> Result<SheetSprite, String> {
        // Adobe Animate's "Sparrow v1" has the short names.
        let size = self.pair("width", "height")?.or(self.pair("w", "h")?);
        let ([x, y], [width, height]) =
            self.pair("x", "y")?.zip(size).ok_or("it needs `x`, `y`, `width` and `height`")?;
        let mut region = Region::within([x, y, width, height])?.turned(if self.is_true("rotated") { 3 } else { 0 });
        let offset = [self.number("frameX")?, self.number("frameY")?].map(|start| -start.unwrap_or(0.0));
        if let Some(size) = self.pair("frameWidth", "frameHeight")?.filter(|size| !size.contains(&0.0)) {
            region = region.placed(offset, size)?;
        }
        let anchor = self.pair("pivotX", "pivotY")?.map(|pivot| anchor_at(pivot, as_floats(region.source_size)));
        let regions = vec![Region { image: page, flips: [self.is_true("flipX"), self.is_true("flipY")], ..region }];
        Ok(SheetSprite { regions, anchor, ..SheetSprite::default() })
    }
}
