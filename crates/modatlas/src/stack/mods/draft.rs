//! The player's choices in a running game, which changes them on one thread and saves them on another.

use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashSet;

use super::load_order::journal::Change;
use super::load_order::{LoadOrder, LoadOrderChanges};

/// A load order that hands its changes out. An edit costs no more than what it does.
#[derive(Debug)]
pub struct OrderDraft {
    order: LoadOrder,
    /// These two give `order` again, if an edit puts another in its place.
    start: LoadOrder,
    history: Vec<Change>,
}

impl OrderDraft {
    /// Starts from choices that have been read.
    pub fn new(order: LoadOrder) -> Self {
        Self { start: order.clone(), order, history: Vec::new() }
    }

    /// With all edits so far.
    pub fn order(&self) -> &LoadOrder {
        &self.order
    }

    /// Returns what `edit` has changed.
    pub fn edit(&mut self, edit: impl FnOnce(&mut LoadOrder)) -> LoadOrderChanges {
        static MARKS: AtomicU64 = AtomicU64::new(1);
        let mark = MARKS.fetch_add(1, Ordering::Relaxed);
        self.order.journal.open().mark = mark;
        edit(&mut self.order);
        let mut list = std::mem::take(&mut self.order.journal.open().changes);
        if self.order.journal.open().mark != mark {
            let mut before = self.start.clone();
            before.replay(self.order.ids.as_ref(), &self.history);
            list = differences(before, &self.order);
            self.order.journal.open().file = self.start.journal.open().file.clone();
        }
        self.history.extend_from_slice(&list);
        LoadOrderChanges { ids: self.order.ids.clone(), list }
    }
}

/// The changes that make `wanted` of `order`.
fn differences(mut order: LoadOrder, wanted: &LoadOrder) -> Vec<Change> {
    let lacking = |ids: &[String], among: &[String]| {
        let among: HashSet<_> = among.iter().collect();
        ids.iter().filter(|id| !among.contains(id)).cloned().collect::<Vec<_>>()
    };
    lacking(order.disabled(), wanted.disabled()).iter().for_each(|id| order.enable(id));
    lacking(wanted.disabled(), order.disabled()).iter().for_each(|id| order.disable(id));

    let options = order.options.clone();
    for (id, folders) in options.iter().chain(&wanted.options) {
        for folder in folders.keys() {
            let is_on = wanted.option(id, folder);
            if order.option(id, folder) != is_on {
                order.change(Change::SetOption { id: id.clone(), folder: folder.clone(), is_on });
            }
        }
    }
    let only = order.only.clone();
    for id in only.keys().chain(wanted.only.keys()) {
        if order.only(id) != wanted.only(id) {
            order.set_only(id, wanted.only.get(id).cloned());
        }
    }

    let (old, new) = (order.order(), wanted.order());
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old, new) = (old[..old.len() - end].to_vec(), new[..new.len() - end].to_vec());
    if old != new {
        order.change(Change::Splice { old, new });
    }
    std::mem::take(&mut order.journal.open().changes)
}
