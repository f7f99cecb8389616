//! A definition in a name's chain, and what has become of it.

use serde::Serialize;

use crate::build::plan::fault::Fault;
use crate::build::plan::names::row::Use;
use crate::catalog::inner::FileId;
use crate::format::definition::lineage::Lineage;

/// What became of a [`Step`](crate::Step).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StepStatus {
    /// It shapes the sprite.
    Applied,
    /// A later image, or a definition that starts afresh, took its place.
    Replaced,
    /// A later image cancelled this definition.
    Cancelled,
    /// It has an error, and is skipped.
    Failed,
}

pub(crate) struct Link<'a> {
    pub used: &'a Use<'a>,
    pub lineage: Lineage,
    pub status: StepStatus,
    /// Why it failed when it was last applied.
    pub fault: Option<Fault>,
    /// The higher layer's image that it was last applied to, if it wasn't the one it was written for.
    pub applied_to: Option<FileId>,
    /// Pixels for each logical unit in its own layer's image. `None` if that layer has no readable one.
    pub unit: Option<[f32; 2]>,
    /// The factor that its `scale` came to on the first image. Replacements get the same, so that
    /// an HD pack keeps the size on screen.
    pub rescale: Option<[f32; 2]>,
}

impl<'a> Link<'a> {
    pub fn new(used: &'a Use<'a>, name: &str, unit: Option<[f32; 2]>) -> Self {
        let lineage = Lineage::of(used.definition(), name);
        Self { used, lineage, status: StepStatus::Applied, fault: None, applied_to: None, unit, rescale: None }
    }

    /// Whether it is a template that only changes the names which it matches.
    pub fn is_blanket(&self) -> bool {
        self.used.is_template() && !self.used.definition().has_source()
    }

    /// Whether it has failed, though its `scale` or its cut may have been used to size an image.
    pub fn has_misled(&self) -> bool {
        let definition = self.used.definition();
        self.status == StepStatus::Failed
            && self.applied_to.is_none()
            && (definition.scale.is_some() || definition.has_cut())
    }

    /// Yields to a later definition that starts afresh. If it had failed on an image that it
    /// wasn't written for, that no longer matters.
    pub fn give_way(&mut self) {
        let was_for_others = self.applied_to.is_some() || self.is_blanket();
        if self.status == StepStatus::Applied || self.status == StepStatus::Failed && was_for_others {
            (self.status, self.fault) = (StepStatus::Replaced, None);
        }
    }
}
