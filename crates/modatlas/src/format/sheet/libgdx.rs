//! libGDX's `.atlas` or `.pack`, in its old and its new syntax.
//!
//! A rotated region was turned counter-clockwise, and its size is from before that. Offsets are
//! from the bottom left.

use std::collections::BTreeMap;

use super::contents::{Sheet, SheetImage, SheetSprite, image_name, invalid};
use super::region::Region;
use crate::common::name::normalize;
use crate::common::path::strip_image_extension;
use crate::common::problem::Problem;
use crate::format::definition::NineSlice;
use crate::format::range::Range;

/// A name on a line of its own, and the `key: value` lines after it.
struct Paragraph<'a> {
    name: &'a str,
    line: u32,
    is_page: bool,
    fields: Vec<(&'a str, &'a str, u32)>,
}

/// Whether it starts with an image's name, and a region follows.
pub(super) fn starts_with_page(start: &str) -> bool {
    let first_name = start.lines().map(str::trim).find(|line| !line.is_empty() && !line.contains(':'));
    first_name.is_some_and(|line| strip_image_extension(&normalize(line)).is_some())
        && ["xy:", "bounds:"].iter().any(|field| start.contains(field))
}

pub(super) fn parse(text: &str, sheet: &mut Sheet) -> Result<(), Box<Problem>> {
    let mut scale = None;
    // An animation with a wrong frame is left out whole, since its other frames would take wrong numbers.
    let mut by_name: BTreeMap<String, Vec<(Option<u32>, Option<SheetSprite>)>> = BTreeMap::new();
    for block in blocks(text, sheet)? {
        if block.is_page {
            let size = block.numbers("size")?.filter(|size| *size != [0, 0]);
            scale = block.numbers("scale")?.map(|[scale]: [f32; 1]| scale).filter(|&scale| scale != 1.0);
            Range::Positive.check("scale", scale).map_err(|fault| invalid(fault).at_line(block.line))?;
            sheet.images.push(SheetImage {
                name: image_name(block.name),
                size,
                is_premultiplied: block.field("pma").is_some_and(|(pma, _)| pma == "true"),
            });
            continue;
        }
        let index = block.numbers("index").map(|index| index.and_then(|[index]: [i32; 1]| u32::try_from(index).ok()));
        let sprite = index.clone().and_then(|_| block.sprite(sheet.images.len() - 1, scale));
        if let Err(problem) = &sprite {
            let message = format!("in the region `{}`: {}", block.name, problem.message);
            sheet.leave_out(invalid(message).at_line(problem.line.unwrap_or(block.line)))?;
        }
        by_name.entry(image_name(block.name)).or_default().push((index.unwrap_or(Some(0)), sprite.ok()));
    }
    for mut namesakes in by_name.into_values() {
        // Those without an index come first, as sprites of their own.
        namesakes.sort_by_key(|(index, _)| *index);
        namesakes.dedup_by(|(_, frame), (index, first)| {
            if index.is_some() {
                *first = first.take().zip(frame.take()).map(|(mut first, frame)| {
                    first.regions.extend(frame.regions);
                    first
                });
            }
            index.is_some()
        });
        let mut sprites = namesakes
            .into_iter()
            .filter_map(|(index, sprite)| Some(SheetSprite { has_numbered_frames: index.is_some(), ..sprite? }));
        sprites.try_for_each(|sprite| sheet.add(sprite.holding_its_pixels()))?;
    }
    Ok(())
}

/// A blank line, or the file's start, comes before each page.
fn blocks<'a>(text: &'a str, sheet: &Sheet) -> Result<Vec<Paragraph<'a>>, Box<Problem>> {
    let mut blocks: Vec<Paragraph> = Vec::new();
    let mut is_page = true;
    for (line, text) in (1..).zip(text.lines().map(str::trim)) {
        if text.is_empty() {
            is_page = true;
        } else if let Some((key, value)) = text.split_once(':') {
            blocks.last_mut().into_iter().for_each(|block| block.fields.push((key.trim(), value.trim(), line)));
        } else {
            sheet.check_room(blocks.len() + 1)?;
            blocks.push(Paragraph { name: text, line, is_page: std::mem::take(&mut is_page), fields: Vec::new() });
        }
    }
    Ok(blocks)
}

impl Paragraph<'_> {
    fn field(&self, key: &str) -> Option<(&str, u32)> {
        self.fields.iter().find(|(other, ..)| *other == key).map(|&(_, value, line)| (value, line))
    }

    fn numbers<T: std::str::FromStr, const N: usize>(&self, key: &str) -> Result<Option<[T; N]>, Box<Problem>> {
        let Some((value, line)) = self.field(key) else { return Ok(None) };
        let numbers: Option<Vec<T>> = value.split(',').map(|number| number.trim().parse().ok()).collect();
        match numbers.and_then(|numbers| numbers.try_into().ok()) {
            Some(numbers) => Ok(Some(numbers)),
            None => Err(invalid(format!("`{key}` should be {N} numbers, not `{value}`")).at_line(line).into()),
        }
    }

    fn sprite(&self, page: usize, scale: Option<f32>) -> Result<SheetSprite, Box<Problem>> {
        let split = self.numbers("split")?.map(|split: [u32; 4]| split.map(|edge| edge as f32));
        let nine_slice = split.map(|[left, right, top, bottom]| NineSlice { left, right, top, bottom });
        let regions = vec![self.region(page)?];
        Ok(SheetSprite { name: image_name(self.name), regions, scale, nine_slice, ..SheetSprite::default() })
    }

    fn region(&self, page: usize) -> Result<Region, Box<Problem>> {
        let ([x, y], [width, height]): ([u32; 2], [u32; 2]) =
            match (self.numbers("bounds")?, self.numbers("xy")?, self.numbers("size")?) {
                (Some([x, y, width, height]), ..) => ([x, y], [width, height]),
                (None, Some(at), Some(size)) => (at, size),
                _ => {
                    return Err(invalid("it has neither `bounds` nor `xy` and `size`").at_line(self.line).into());
                }
            };
        let ([left, bottom], source_size): ([i32; 2], [u32; 2]) = match self.numbers::<i32, 4>("offsets")? {
            Some([left, bottom, width, height]) => ([left, bottom], [width, height].map(|side| side.max(0) as u32)),
            None => (self.numbers("offset")?.unwrap_or_default(), self.numbers("orig")?.unwrap_or_default()),
        };
        let source_size = if source_size == [0, 0] { [width, height] } else { source_size };
        let turns = match self.field("rotate") {
            None | Some(("false" | "0", _)) => 0,
            Some(("true" | "90", _)) => 1,
            Some(("180", _)) => 2,
            Some(("270", _)) => 3,
            Some((other, line)) => {
                return Err(invalid(format!("`rotate` is `{other}`, which is not a quarter turn"))
                    .at_line(line)
                    .into());
            }
        };
        let top = i64::from(source_size[1]) - i64::from(height) - i64::from(bottom);
        let size = if turns % 2 == 1 { [height, width] } else { [width, height] };
        Ok(Region {
            image: page,
            at: [x, y],
            size,
            turns,
            offset: [left.into(), top],
            source_size,
            ..Region::default()
        })
    }
}
