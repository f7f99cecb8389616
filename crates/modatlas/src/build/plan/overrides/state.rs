//! What is known of one name, part of the way up the layers.

use crate::build::plan::definition::Lineage;
use crate::build::plan::explain::StepStatus;
use crate::build::plan::image::fit::{Below, Inheritance};
use crate::build::plan::names::table::Use;
use crate::build::plan::sprite::{Planned, Properties};
use crate::build::plan::{Fault, cut};
use crate::catalog::index::{FileId, Image};
use crate::common::size::{over, times};

/// A definition that has been reached.
pub(crate) struct Link<'a> {
    pub used: &'a Use<'a>,
    pub status: StepStatus,
    pub fault: Option<Fault>,
    /// The later layer's image that it was last applied to.
    pub met: Option<FileId>,
    /// How many of its units make a logical one, if its layer ships the name's image.
    pub unit: Option<[f32; 2]>,
    /// What its `scale` did to the first image that it met, and so does to replacements.
    pub rescale: Option<[f32; 2]>,
}

#[derive(Default)]
pub(crate) struct Stacking<'a> {
    /// The winning image so far, at its scale.
    pub own: Option<Planned>,
    /// Where `own` is from, unless that is the game's code.
    pub file: Option<FileId>,
    pub is_described: bool,
    pub inheritance: Option<Inheritance>,
    pub chain: Vec<Link<'a>>,
    pub result: Option<Planned>,
    /// Whether the result's pixels come from elsewhere than `own`.
    pub is_foreign: bool,
    /// What templates have set, which a fresh start keeps.
    pub defaults: Properties,
    pub unreadable: Option<usize>,
    pub images: Vec<(&'a Image, StepStatus)>,
    /// By place in the chain: whether its `scale` and cut are to say nothing of an image's size.
    pub misleading: Vec<bool>,
}

impl Link<'_> {
    /// Whether it is in error, but has a say in an image's scale.
    pub fn has_misled(&self) -> bool {
        let definition = self.used.definition();
        self.status == StepStatus::Failed && self.met.is_none() && (definition.scale.is_some() || definition.has_cut())
    }

    /// Yields to a fresh start. Not fitting an image that it wasn't written for is then no error.
    pub fn give_way(&mut self) {
        let was_for_others = self.met.is_some() || self.used.is_template() && !self.used.definition().has_source();
        if self.status == StepStatus::Applied || self.status == StepStatus::Failed && was_for_others {
            (self.status, self.fault) = (StepStatus::Replaced, None);
        }
    }
}

impl<'a> Stacking<'a> {
    pub fn is_trusted(&self, place: usize) -> bool {
        self.misleading.get(place) != Some(&true)
    }

    /// Cancels what a new image cancels, and keeps what outlives that.
    pub fn retire(&mut self, name: &str) -> Option<Below<'a>> {
        let was_foreign = std::mem::take(&mut self.is_foreign);
        for link in
            self.chain.iter_mut().filter(|link| was_foreign || Lineage::of(link.used.definition(), name).is_foreign())
        {
            link.status = StepStatus::Cancelled;
        }
        let trusted = self.chain.iter().enumerate().filter(|(place, _)| self.is_trusted(*place)).map(|(_, link)| link);
        let mut live = trusted.filter(|link| link.status != StepStatus::Cancelled);
        let cut = live
            .rfind(|link| link.used.definition().has_cut())
            .map(|link| (link.used.definition(), link.unit.unwrap_or([1.0; 2])));
        let replaced = if was_foreign { self.result.as_ref() } else { self.own.as_ref() }?;
        let size = replaced.size();
        let scale = if was_foreign { [1.0; 2] } else { replaced.shipped.last().map_or([1.0; 2], |(_, scale)| *scale) };
        if was_foreign || self.is_described {
            let properties = replaced.properties.clone();
            self.inheritance =
                Some(Inheritance { frame: size, was_still: replaced.frames.len() == 1, properties, heir: None });
        }
        let frame = match (cut, &self.inheritance) {
            (Some((definition, unit)), _) => cut::frame_pixels(definition, size, over([1.0; 2], unit)),
            (None, Some(Inheritance { frame, heir: Some((_, true)), .. })) => *frame,
            _ => size,
        };
        Some(Below {
            frame,
            frame_pixels: times(frame, scale),
            cut: cut.map(|(definition, unit)| (definition, unit, size)),
        })
    }
}
