//! A name's definitions so far, and which of them are still to be applied.
//!
//! No step here reads the whole chain again, since thousands of mods may define one name.

use super::link::{Link, StepStatus};
use crate::catalog::inner::FileId;
use crate::format::definition::lineage::Lineage;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::names::row::Use;

#[derive(Default)]
pub(super) struct Chain {
    /// In the order in which they apply. Every other field is an index into this.
    pub links: Vec<Link>,
    /// The last link that cuts the name's own pixels, and so will size the next image.
    pub last_cut: Option<usize>,
    /// The links before this one are cancelled.
    first_live: usize,
    /// The links before this one were there before the present image.
    first_since_image: usize,
    /// The links from this one on have not been applied to the present image.
    first_waiting: usize,
    /// The last link that started afresh on the present image. Those before it have given way.
    fresh_start: usize,
    /// How many images the name has had.
    images: usize,
}

impl Chain {
    /// With `may_size`, its cut has a say in the size of later images.
    pub fn push(&mut self, link: Link, used: &Use, may_size: bool) {
        if may_size && used.definition().has_cut() && !used.lineage.is_foreign() {
            self.last_cut = Some(self.links.len());
        }
        self.links.push(link);
    }

    /// A new image has come. If the result came from other sprites, the whole chain is cancelled.
    /// Otherwise only the foreign links are, and the rest wait to be applied again.
    pub fn restart(&mut self, was_foreign: bool, uses: &[Use]) {
        let first = if was_foreign { self.first_live } else { self.first_since_image };
        for (at, link) in self.links.iter_mut().enumerate().skip(first) {
            let used = &uses[link.place];
            if was_foreign || used.lineage.is_foreign() {
                if at < self.fresh_start {
                    link.give_way(used, self.images);
                }
                (link.status, link.is_superseded) = (StepStatus::Cancelled, true);
            }
        }
        if was_foreign {
            (self.first_live, self.last_cut) = (self.links.len(), None);
        }
        (self.first_since_image, self.first_waiting, self.fresh_start) = (self.links.len(), self.first_live, 0);
        self.images += 1;
    }

    /// The last cut, if it starts afresh and lower layers' links are waiting before it.
    pub fn cut_to_try_first(&self, uses: &[Use]) -> Option<usize> {
        let is_shortcut = |&cut: &usize| self.first_waiting < cut.min(self.first_since_image);
        self.last_cut.filter(is_shortcut).filter(|&cut| uses[self.links[cut].place].lineage == Lineage::OwnImage)
    }

    pub fn skip_past(&mut self, at: usize) {
        self.first_waiting = at + 1;
    }

    pub fn next_to_apply(&mut self) -> Option<usize> {
        let next = (self.first_waiting..self.links.len()).find(|&at| self.links[at].status != StepStatus::Cancelled);
        self.first_waiting = next.map_or(self.links.len(), |next| next + 1);
        next
    }

    pub fn start_afresh_at(&mut self, at: usize) {
        self.fresh_start = at;
    }

    /// Notes what came of applying a link.
    pub fn record(&mut self, at: usize, status: StepStatus, fault: Option<Fault>, applied_to: Option<FileId>) {
        let link = &mut self.links[at];
        (link.status, link.fault, link.applied_to, link.applied_at) = (status, fault, applied_to, Some(self.images));
    }

    pub fn finish(mut self, uses: &[Use]) -> Vec<Link> {
        self.links[..self.fresh_start].iter_mut().for_each(|link| link.give_way(&uses[link.place], self.images));
        self.links
    }
}
