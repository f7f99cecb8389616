//! Choosing a replacement image's scale, so that it keeps the size on screen.

use glam::Vec2;

use super::read::Unscaled;
use crate::common::size::show_size;
use crate::format::definition::Definition;
use crate::pipeline::plan::cut;
use crate::pipeline::plan::sprite::properties::Properties;

/// What an image takes over from a sprite that a sheet described, or that a definition made from
/// other sprites. No definition is left to cut the image, so it is cut at the old frame's size.
pub(super) struct Inheritance {
    /// Logical.
    pub frame: Vec2,
    pub was_still: bool,
    pub properties: Properties,
}

/// A lower layer's definition that cuts the name's image, and so will cut its replacement.
#[derive(Clone, Copy)]
pub(crate) struct InheritedCut<'a> {
    pub definition: &'a Definition,
    /// How many of its units make a logical one.
    pub unit: Vec2,
}

/// What a name has shown before an image replaced it. The sizes are logical, and before any edit.
#[derive(Clone, Copy)]
pub(super) struct Replaced {
    /// Of the one image that it was, if it was one.
    pub image: Option<Vec2>,
    pub frame: Vec2,
    /// Pixels for each logical unit.
    pub scale: Vec2,
}

impl Replaced {
    /// Whether no image can have the proportions of only one of the two.
    pub fn is_like(&self, other: &Self) -> bool {
        let images_agree = match (self.image, other.image) {
            (Some(one), Some(other)) => has_proportions(one, other),
            (one, other) => one == other,
        };
        images_agree && self.frame == other.frame
    }
}

/// How an image takes the place of what is below.
pub(crate) struct Scaling {
    pub scale: Vec2,
    /// The logical size of the frames to cut it into, where no definition cuts it.
    pub tiles: Option<Vec2>,
    /// A note for the modder, if its resolution or size is another.
    pub remark: Option<String>,
}

/// What decides a new image's scale.
pub(super) struct Clues<'a> {
    /// The cut and the scale that the image's own layer gives it.
    pub own_cut: Option<&'a Definition>,
    pub stated: Option<f32>,
    pub inherited_cut: Option<InheritedCut<'a>>,
    pub inheritance: Option<&'a Inheritance>,
    /// The nearest last. The image keeps the size of the nearest that has its proportions.
    pub replaced: &'a [Replaced],
}

impl Clues<'_> {
    pub fn scaling_of(&self, new: &Unscaled) -> Scaling {
        let pixels = new.sprite.size();
        let plain = Scaling { scale: Vec2::splat(self.stated.unwrap_or(1.0)), tiles: None, remark: None };
        let Some(below) = self.replaced.last() else { return plain };
        let is_uncut = self.own_cut.is_none() && new.sprite.frames.len() == 1;
        let inherited_cut = if is_uncut { self.inherited_cut } else { None };
        // The image of which this one is another resolution, among those whose frames are as large as they are now.
        let same_sheet = |frame: Vec2| {
            let images = self.replaced.iter().rev().filter(|it| it.frame.abs_diff_eq(frame, 0.01));
            images.filter_map(|it| it.image).find(|&image| has_proportions(pixels, image))
        };

        if let Some(inheritance) = self.inheritance
            && is_uncut
            && inherited_cut.is_none()
            && !new.is_described()
        {
            // An image with the proportions of one that it replaces is that picture at another resolution. It is not a
            // sheet of more frames.
            let is_like = |it: &Replaced| it.image.is_some_and(|image| has_proportions(pixels, image));
            let is_still_again = inheritance.was_still && has_proportions(pixels, inheritance.frame);
            let nearest = self.replaced.iter().rfind(|it| self.stated.is_none() && is_like(it));
            let cells = pixels / plain.scale / inheritance.frame;
            let divides = cells.min_element() > 0.5 && cells.abs_diff_eq(cells.round(), 1e-3);
            match nearest {
                Some(&Replaced { image: Some(image), frame, .. }) if image != frame && frame == inheritance.frame => {
                    let scale = pixels / image;
                    return Scaling { scale, tiles: Some(frame), remark: remark(frame * scale, scale, below) };
                }
                None if divides && !is_still_again => return Scaling { tiles: Some(inheritance.frame), ..plain },
                _ => {}
            }
        }
        if self.stated.is_some() {
            return plain;
        }
        let (frame, scale) = match inherited_cut {
            Some(InheritedCut { definition, unit }) if definition.grid.is_some() => {
                // A sheet of other proportions has more or fewer frames of the size that the grid names.
                let scale = same_sheet(below.frame).map_or(unit, |image| pixels / image);
                (below.frame * scale, scale)
            }
            _ => {
                let cut = self.own_cut.or(inherited_cut.map(|cut| cut.definition));
                let frame = cut.map_or(pixels, |cut| cut::frame_size(cut, pixels, Vec2::ONE));
                let same = self.replaced.iter().rfind(|it| has_proportions(frame, it.frame));
                (frame, same.map_or(Vec2::ONE, |same| frame / same.frame))
            }
        };
        Scaling { scale, tiles: None, remark: remark(frame, scale, below) }
    }
}

/// What to say of a replacement whose frames have this size in pixels.
fn remark(frame: Vec2, scale: Vec2, below: &Replaced) -> Option<String> {
    let (now, before, on_screen) = (show_size(frame), show_size(below.frame * below.scale), show_size(frame / scale));
    if now == before {
        None
    } else if on_screen == show_size(below.frame) {
        Some(format!("{now} pixels replace {before}, and keep the size of {on_screen} on screen"))
    } else {
        Some(format!("{now} pixels replace {before} of other proportions, so the size on screen is now {on_screen}"))
    }
}

fn has_proportions(a: Vec2, b: Vec2) -> bool {
    (a / b).max_element() <= (a / b).min_element() * 1.0501
}
