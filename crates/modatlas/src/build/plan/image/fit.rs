//! Sizes are logical: the scale at which an image takes the place of the sprite below it.

use super::Unscaled;
use crate::build::plan::cut;
use crate::build::plan::sprite::Properties;
use crate::common::size::{over, show_size, times};
use crate::format::definition::Definition;

/// What an image takes over from a sprite that wasn't cut from a plain image.
#[derive(Clone)]
pub(crate) struct Inheritance {
    pub frame: [f32; 2],
    pub was_still: bool,
    pub properties: Properties,
    /// The logical size of the last image to take it over, and whether that was cut into frames.
    pub heir: Option<([f32; 2], bool)>,
}

/// The sprite that an image is about to replace.
pub(crate) struct Below<'a> {
    /// Logical, before any edit.
    pub frame: [f32; 2],
    pub frame_pixels: [f32; 2],
    /// The cut that the image inherits, its unit, and the logical size of what it cut.
    pub cut: Option<(&'a Definition, [f32; 2], [f32; 2])>,
}

/// How an image takes the place of the sprite below.
pub(crate) struct Fit {
    pub scale: [f32; 2],
    /// The logical size at which it is cut, for want of a definition that cuts it.
    pub tiles: Option<[f32; 2]>,
    pub remark: Option<String>,
}

impl Fit {
    pub fn new(
        new: &Unscaled,
        own_cut: Option<&Definition>,
        stated: Option<f32>,
        below: Option<&Below>,
        inheritance: Option<&Inheritance>,
    ) -> Self {
        let pixels = new.sprite.size();
        let plain = Self { scale: [stated.unwrap_or(1.0); 2], tiles: None, remark: None };
        let Some(below) = below else { return plain };
        let inherited_cut = below.cut.filter(|_| own_cut.is_none() && new.sprite.frames.len() == 1);
        if let Some(inheritance) =
            inheritance.filter(|_| own_cut.is_none() && inherited_cut.is_none() && !new.is_described)
        {
            let cells = over(over(pixels, plain.scale), inheritance.frame);
            let divides = cells.iter().all(|cells| *cells > 0.5 && (cells - cells.round()).abs() < 1e-3);
            // Neither a still nor an earlier replacement gains frames at a higher resolution.
            match inheritance.heir.filter(|&(size, _)| stated.is_none() && has_proportions(pixels, size)) {
                Some((size, true)) => {
                    let scale = over(pixels, size);
                    let remark = below.remark(times(inheritance.frame, scale), scale);
                    return Self { scale, tiles: Some(inheritance.frame), remark };
                }
                None if divides && !(inheritance.was_still && has_proportions(pixels, inheritance.frame)) => {
                    return Self { tiles: Some(inheritance.frame), ..plain };
                }
                _ => {}
            }
        }
        if stated.is_some() {
            return plain;
        }
        let (frame, scale) = match inherited_cut {
            Some((definition, unit, image)) if definition.grid.is_some() => {
                // A sheet of other proportions has more or fewer frames of the size that the grid names.
                let scale = if has_proportions(pixels, image) { over(pixels, image) } else { unit };
                (times(below.frame, scale), scale)
            }
            _ => {
                let frame = own_cut
                    .or(inherited_cut.map(|(definition, ..)| definition))
                    .map_or(pixels, |cut| cut::frame_pixels(cut, pixels, [1.0; 2]));
                (frame, if has_proportions(frame, below.frame) { over(frame, below.frame) } else { [1.0; 2] })
            }
        };
        Self { scale, tiles: None, remark: below.remark(frame, scale) }
    }
}

impl Below<'_> {
    /// What to say of a replacement whose frames have this size in pixels.
    fn remark(&self, frame: [f32; 2], scale: [f32; 2]) -> Option<String> {
        let (now, before) = (show_size(frame), show_size(self.frame_pixels));
        (now != before).then(|| match show_size(over(frame, scale)) {
            kept if kept == show_size(self.frame) => {
                format!("{now} pixels replace {before}, and keep the size of {kept} on screen")
            }
            own => format!("{now} pixels replace {before} of other proportions, so the size on screen is now {own}"),
        })
    }
}

fn has_proportions(a: [f32; 2], b: [f32; 2]) -> bool {
    let [x, y] = over(a, b);
    x.max(y) <= x.min(y) * 1.0501
}
