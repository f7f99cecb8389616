//! A definition in a name's chain, and what has become of it.

use serde::Serialize;

use crate::catalog::inner::FileId;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::pipeline::plan::entry::Outcome;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::names::row::Use;
use crate::pipeline::plan::view::ViewId;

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
    /// It has an error, or makes something else fail, and is skipped.
    Failed,
}

pub(crate) struct Link {
    /// Among its row's definitions.
    pub place: usize,
    /// The one in which its sources are looked up.
    pub view: ViewId,
    pub status: StepStatus,
    /// How many images the name had had when it was last applied, if it ever was.
    pub applied_at: Option<usize>,
    /// Whether a later image or fresh start has taken its place, so that a fault of it costs nothing.
    pub is_superseded: bool,
    /// Why it failed when it was last applied, unless that is not worth a word.
    pub fault: Option<Fault>,
    /// The higher layer's image that it was last applied to, if it wasn't the one it was written for.
    pub applied_to: Option<FileId>,
    /// Pixels for each logical unit in its own layer's image. `None` if that layer has no readable one.
    pub unit: Option<[f32; 2]>,
    /// The factor that its `scale` came to on the first image. Replacements get the same, so that
    /// an HD pack keeps the size on screen.
    pub rescale: Option<[f32; 2]>,
    /// What its `scale` and `size` did to the size on screen when it was last applied.
    pub stretch: [f32; 2],
    /// Whether it then cut a part of a composite off unasked.
    pub has_lost_part: bool,
}

impl Link {
    pub fn new(place: usize, view: ViewId, unit: Option<[f32; 2]>) -> Self {
        let status = StepStatus::Applied;
        Self {
            place,
            view,
            status,
            applied_at: None,
            is_superseded: false,
            fault: None,
            applied_to: None,
            unit,
            rescale: None,
            stretch: [1.0; 2],
            has_lost_part: false,
        }
    }

    /// Whether it has no fault, or only lacks sources that nothing waited for, since it is superseded.
    pub fn is_sound(&self) -> bool {
        self.fault.as_ref().is_none_or(|fault| self.is_superseded && matches!(fault, Fault::Unplanned))
    }

    /// Whether it has failed, though its `scale` or its cut may have been used to size an image.
    pub fn has_misled(&self, used: &Use) -> bool {
        let definition = used.definition();
        self.status == StepStatus::Failed
            && self.applied_to.is_none()
            && (definition.scale.is_some() || definition.has_cut())
    }

    /// Yields to a later definition that starts afresh, when the name has had this many `images`. If it
    /// had failed on an image that it wasn't written for, that no longer matters.
    pub fn give_way(&mut self, used: &Use, images: usize) {
        let was_for_others = self.applied_to.is_some() || self.applied_at != Some(images) || used.is_blanket();
        if self.status == StepStatus::Applied || self.status == StepStatus::Failed && was_for_others {
            (self.status, self.fault) = (StepStatus::Replaced, None);
        }
        self.is_superseded = true;
    }
}

/// An image file of the name, and what became of it.
pub(crate) struct TriedImage {
    pub file: FileId,
    pub is_readable: bool,
    /// For a sheet's region, the images that it lies on.
    pub cut_from: Vec<FileId>,
}

/// What one name comes to in one view.
pub(crate) struct Combined {
    pub outcome: Outcome,
    pub images: Vec<TriedImage>,
    /// Sorted by place.
    pub chain: Vec<Link>,
    /// Whether its pixels come from other sprites, and not from its image.
    pub is_foreign: bool,
    /// What is worth telling, though no definition fails of it.
    pub notes: Vec<Problem>,
    /// In a view that hides mods: whether anything that it is made from, however remotely, has a flaw.
    pub has_flawed_source: bool,
}

impl Combined {
    /// `None` if the definition doesn't apply in this view.
    pub fn link(&self, place: usize) -> Option<&Link> {
        self.chain.binary_search_by_key(&place, |link| link.place).ok().map(|at| &self.chain[at])
    }

    /// The layer whose image is used, or whose definition has put other pixels in its place.
    pub fn painter(&self, uses: &[Use]) -> Option<LayerId> {
        let applied = self.chain.iter().filter(|link| link.status == StepStatus::Applied).map(|link| &uses[link.place]);
        let definition = applied.rev().find(|used| used.lineage.is_foreign()).filter(|_| self.is_foreign);
        definition.map(Use::layer).or_else(|| Some(self.images.iter().rfind(|image| image.is_readable)?.file.layer()))
    }

    pub fn has_fault_at(&self, place: usize) -> bool {
        self.link(place).is_some_and(|link| link.fault.is_some())
    }

    pub fn has_failures(&self) -> bool {
        !self.chain.iter().all(Link::is_sound)
    }

    /// Whether a definition fails or an image is broken, here or in what it is made from.
    pub fn is_flawed(&self) -> bool {
        let has_failed = |link: &Link| link.fault.is_some() && !link.is_superseded;
        self.has_flawed_source
            || self.chain.iter().any(has_failed)
            || self.images.iter().any(|image| !image.is_readable)
    }
}
