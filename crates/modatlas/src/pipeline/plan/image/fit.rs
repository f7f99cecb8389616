//! Choosing a replacement image's scale, so that it keeps the size on screen.

use super::read::Unscaled;
use crate::common::size::{over, show_size, times};
use crate::format::definition::Definition;
use crate::pipeline::plan::cut;
use crate::pipeline::plan::properties::Properties;

/// What an image takes over from a sprite that a sheet described, or that a definition made from
/// other sprites. No definition is left to cut the image, so it is cut at the old frame's size.
#[derive(Clone)]
pub(crate) struct Inheritance {
    /// Logical.
    pub frame: [f32; 2],
    pub was_still: bool,
    pub properties: Properties,
    pub last_replacement: Option<Replacement>,
}

/// The last image to take an [`Inheritance`] over.
#[derive(Clone, Copy)]
pub(crate) struct Replacement {
    /// Logical.
    pub size: [f32; 2],
    pub was_cut: bool,
}

/// A lower layer's definition that cuts the name's image, and so will cut its replacement.
#[derive(Clone, Copy)]
pub(crate) struct InheritedCut<'a> {
    pub definition: &'a Definition,
    /// How many of its units make a logical one.
    pub unit: [f32; 2],
}

/// The sprite that an image is about to replace.
pub(crate) struct Below<'a> {
    /// One frame's logical size, before any edit.
    pub frame: [f32; 2],
    pub frame_pixels: [f32; 2],
    /// The logical size of all of it, before any cut.
    pub whole: [f32; 2],
    pub cut: Option<InheritedCut<'a>>,
}

/// How an image takes the place of the sprite below.
pub(crate) struct Fit {
    pub scale: [f32; 2],
    /// The logical size of the frames to cut it into, where no definition cuts it.
    pub tiles: Option<[f32; 2]>,
    /// A note for the modder, if its resolution or size is another.
    pub remark: Option<String>,
}

impl Fit {
    /// `own_cut` and `stated` are the cut and the scale that the image's own layer gives it.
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
            inheritance.filter(|_| own_cut.is_none() && inherited_cut.is_none() && !new.is_described())
        {
            let cells = over(over(pixels, plain.scale), inheritance.frame);
            let divides = cells.iter().all(|cells| *cells > 0.5 && (cells - cells.round()).abs() < 1e-3);
            // An image with the proportions of a still, or of the last replacement, is that picture at
            // another resolution. It is not a sheet of more frames.
            match inheritance.last_replacement.filter(|last| stated.is_none() && has_proportions(pixels, last.size)) {
                Some(Replacement { size, was_cut: true }) => {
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
            Some(InheritedCut { definition, unit }) if definition.grid.is_some() => {
                // A sheet of other proportions has more or fewer frames of the size that the grid names.
                let scale = if has_proportions(pixels, below.whole) { over(pixels, below.whole) } else { unit };
                (times(below.frame, scale), scale)
            }
            _ => {
                let frame = own_cut
                    .or(inherited_cut.map(|cut| cut.definition))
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
