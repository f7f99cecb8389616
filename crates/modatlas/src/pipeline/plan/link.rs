//! A definition in a name's chain, and what has become of it.

use glam::Vec2;

use super::cut;
use super::fault::Fault;
use super::meter::Cost;
use super::names::row::{Binding, Role};
use super::sprite::properties::Properties;
use super::sprite::{Outcome, PlannedSprite};
use super::view::ViewId;
use crate::catalog::inner::FileId;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::step_status::StepStatus;
use crate::format::definition::Definition;
use crate::format::definition::lineage::Lineage;

#[derive(Clone)]
pub(crate) struct Link<'a> {
    /// Among the name's links in the whole stack.
    pub place: usize,
    /// The name's own, or its sprite's.
    pub binding: &'a Binding<'a>,
    /// The binding's, or one of that one's `clips`.
    pub definition: &'a Definition,
    pub role: Role,
    pub lineage: Lineage,
    /// The clip whose art the sprite shows, should it have no pixels.
    pub stand_in: Option<&'a str>,
    /// The highest layer that it would not be there without.
    pub origin: LayerId,
    /// The one in which its sources are looked up.
    pub view: ViewId,
    /// Whether it counts only if the name comes to nothing without it.
    pub is_spare: bool,

    pub status: StepStatus,
    /// Why it failed, unless that is not worth a word.
    pub fault: Option<Fault>,
    /// Whether it is known to fail, and so counts for nothing.
    pub is_skipped: bool,
    /// The higher layer's image that it was applied to, if it wasn't the one it was written for.
    pub applied_to: Option<FileId>,
    /// Pixels for each logical unit in its own layer's image. `None` if that layer has no readable one.
    pub unit: Option<Vec2>,
    /// The factor that its `scale` came to on the first image. Replacements get the same, so that
    /// an HD pack keeps the size on screen.
    pub rescale: Option<Vec2>,
    /// What its `scale` and `size` did to the size on screen.
    pub stretch: Vec2,
    /// Whether its `paste` has gone onto the image, where it stays even if the rest is replaced.
    pub has_pasted: bool,
    /// The last other layer whose paste that has covered.
    pub pasted_over: Option<LayerId>,
    pub has_cut_off_overlay: bool,
    pub has_unfit_facings: bool,
}

impl<'a> Link<'a> {
    pub fn new(binding: &'a Binding<'a>, role: Role) -> Self {
        Self {
            place: 0,
            binding,
            definition: binding.definition(),
            role,
            lineage: binding.lineage,
            stand_in: binding.stand_in.as_deref().filter(|_| role == Role::Own),
            origin: binding.origin,
            view: ViewId::WHOLE,
            is_spare: false,
            status: StepStatus::Replaced,
            fault: None,
            is_skipped: false,
            applied_to: None,
            unit: None,
            rescale: None,
            stretch: Vec2::ONE,
            has_pasted: false,
            pasted_over: None,
            has_cut_off_overlay: false,
            has_unfit_facings: false,
        }
    }

    pub fn layer(&self) -> LayerId {
        self.binding.layer()
    }

    pub fn skip(&mut self, fault: Option<Fault>) {
        (self.status, self.fault, self.is_skipped) = (StepStatus::Failed, fault, true);
    }

    /// Whether its `scale` and its cut have a say in the size of the name's images.
    pub fn may_size(&self) -> bool {
        !self.lineage.is_foreign() && !self.is_skipped
    }

    /// Whether it may have left a trace, though it has failed. A clip's first link is all that the clip has, and stays.
    pub fn has_side_effects(&self) -> bool {
        let (it, is_own) = (self.definition, self.role == Role::Own);
        let sizes = self.may_size() && (it.scale.is_some() || it.has_cut());
        sizes || self.has_pasted || self.has_unfit_facings && (is_own || self.place > 0)
    }

    pub fn is_applied(&self) -> bool {
        self.status == StepStatus::Applied
    }

    /// Whether it has a fault that may be another mod's doing. A source that is broken in itself has had its own
    /// fallbacks, but a mod may have brought a broken image or clip into play.
    fn may_be_victim(&self) -> bool {
        match self.fault {
            Some(Fault::Problem(_) | Fault::UnknownName(..) | Fault::Cycle) => true,
            Some(Fault::Unreadable(layer)) => layer.is_mod() && layer != self.layer(),
            Some(Fault::Silent) => self.role == Role::Inherited,
            Some(Fault::UnknownLayer(_)) | None => false,
        }
    }

    /// Whether it is a template that has matched this very name.
    pub fn is_template(&self) -> bool {
        self.role == Role::Own && self.binding.is_template
    }

    pub fn is_blanket(&self) -> bool {
        self.role == Role::Own && self.binding.is_blanket()
    }

    /// Whether it has a `team` that holds after a fresh start.
    pub fn has_lasting_team(&self) -> bool {
        self.is_blanket() && self.definition.team.is_some()
    }

    /// The same of `maps`.
    pub fn has_lasting_maps(&self) -> bool {
        self.is_blanket() && !self.definition.maps.is_empty()
    }

    /// Its definition, unless what that says of certain frames is for another sprite's.
    pub fn about_frames(&self) -> Option<&'a Definition> {
        (self.role != Role::Inherited).then_some(self.definition)
    }

    /// Of copying what it lists, which is done for each name.
    pub fn cost_of_lists(&self) -> Cost {
        let Definition { durations_ms, events, points, team, .. } = self.definition;
        let names = events.iter().flat_map(|events| events.values()).chain(points.keys());
        let numbers = durations_ms.as_ref().map_or(0, Vec::len) + team.as_ref().map_or(0, |team| team.ramp.len());
        let places = points.values().map(|point| point.frames.len() + point.facings.len()).sum::<usize>();
        Cost::copying((names.map(|name| 128 + name.len()).sum::<usize>() + 4 * numbers + 8 * places) as u64)
    }

    /// Those that it states.
    pub fn properties(&self) -> Properties {
        let properties = Properties::of(self.definition);
        if self.role == Role::Inherited { properties.for_any_frames() } else { properties }
    }
}

/// An image file of the name, and what became of it.
pub(crate) struct TriedImage {
    pub file: FileId,
    pub is_readable: bool,
    /// For a sheet's region, the images that it lies on.
    pub cut_from: Vec<FileId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Health {
    /// A link fails that works in the whole stack.
    Worse,
    Faulty,
    Sound,
}

/// What one name comes to in one view.
pub(crate) struct Folded<'a> {
    pub outcome: Outcome,
    /// What the game's request makes of that. Definitions see it as it was before.
    pub requested: Option<Box<PlannedSprite>>,
    pub images: Vec<TriedImage>,
    /// The logical size of the image that its cuts are of.
    pub image_size: Vec2,
    /// Sorted by place.
    pub links: Vec<Link<'a>>,
    /// Whether its pixels come from other sprites, and not from its image.
    pub is_foreign: bool,
    /// What is worth telling, though no definition fails of it.
    pub notes: Vec<Problem>,
    /// In a fallback: that of the name and of all that it is made from.
    pub health: Health,
}

impl<'a> Folded<'a> {
    /// `None` if the definition doesn't apply in this view.
    pub fn link(&self, place: usize) -> Option<&Link<'a>> {
        self.links.binary_search_by_key(&place, |link| link.place).ok().map(|at| &self.links[at])
    }

    pub fn applied(&self) -> impl DoubleEndedIterator<Item = &Link<'a>> {
        self.links.iter().filter(|link| link.is_applied() && link.role != Role::Request)
    }

    pub fn faulty(&self) -> impl Iterator<Item = &Link<'a>> {
        self.links.iter().filter(|link| link.fault.is_some())
    }

    /// Of its own links.
    pub fn health_beside(&self, whole: Option<&Self>) -> Health {
        let is_new =
            |link: &Link| whole.is_some_and(|it| it.link(link.place).is_none_or(|before| before.fault.is_none()));
        self.faulty()
            .map(|link| if is_new(link) { Health::Worse } else { Health::Faulty })
            .min()
            .unwrap_or(Health::Sound)
    }

    /// The links whose faults another mod may have caused.
    pub fn failing(&self) -> impl Iterator<Item = &Link<'a>> {
        self.links.iter().filter(|link| link.may_be_victim())
    }

    /// The logical size of a frame as `layer` knew it, before any edit.
    pub fn frame_as_cut_for(&self, layer: LayerId) -> Option<Vec2> {
        let mut cuts = self.links.iter().filter(|link| link.status != StepStatus::Failed && link.definition.has_cut());
        let cut = cuts.clone().rfind(|link| link.layer() <= layer).or_else(|| cuts.next())?;
        Some(cut::frame_size(cut.definition, self.image_size, cut.unit.unwrap_or(Vec2::ONE).recip()))
    }

    /// The layer whose image is used, or whose definition has put other pixels in its place.
    pub fn painter(&self) -> Option<LayerId> {
        if self.is_foreign {
            return self.applied().rfind(|link| link.lineage.is_foreign()).map(Link::layer);
        }
        Some(self.images.iter().rfind(|image| image.is_readable)?.file.layer())
    }
}
