//! Addresses in the order of drawing, kept so by edits.

use crate::draw::list::settled::Revision;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub depth: u32,
    /// Settles equal depths.
    pub rank: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    pub depth: u32,
    pub address: u32,
    rank: u64,
}

impl Entry {
    #[inline]
    fn key(&self) -> Key {
        Key { depth: self.depth, rank: self.rank }
    }
}

#[derive(Default)]
pub(super) struct Sorted {
    pub entries: Vec<Entry>,
    pub revision: Revision,
    /// How many keys of `entries` stay.
    staying: usize,
    removed: Vec<Entry>,
    added: Vec<Entry>,
    added_keys: usize,
    spare: Vec<Entry>,
}

impl Sorted {
    /// A key that was there at the last commit.
    #[inline]
    pub fn remove(&mut self, Key { depth, rank }: Key) {
        self.removed.push(Entry { depth, address: 0, rank });
        self.staying -= 1;
    }

    /// The addresses of one key keep their order.
    #[inline]
    pub fn add(&mut self, Key { depth, rank }: Key, addresses: impl IntoIterator<Item = u32>) {
        self.added.extend(addresses.into_iter().map(|address| Entry { depth, address, rank }));
        self.added_keys += 1;
    }

    pub fn remove_all(&mut self) {
        self.staying = 0;
    }

    pub fn commit(&mut self) {
        let Self { entries, removed, added, spare, .. } = self;
        sort(added);
        let has_changed = if self.staying == 0 {
            std::mem::swap(entries, added);
            entries != added
        } else if removed.is_empty() && added.is_empty() {
            false
        } else {
            sort(removed);
            splice(entries, removed, added, spare);
            std::mem::swap(entries, spare);
            true
        };
        if has_changed {
            self.revision = Revision::next();
        }
        self.staying += std::mem::take(&mut self.added_keys);
        [removed, added, spare].into_iter().for_each(Vec::clear);
    }
}

fn sort(entries: &mut [Entry]) {
    if !entries.is_sorted_by_key(|entry| entry.rank) {
        radsort::sort_by_key(entries, |entry| entry.rank);
    }
    if !entries.is_sorted_by_key(|entry| entry.depth) {
        radsort::sort_by_key(entries, |entry| entry.depth);
    }
}

/// Copies whole stretches between the edits.
fn splice(mut old: &[Entry], mut removed: &[Entry], added: &[Entry], new: &mut Vec<Entry>) {
    for next in added.iter().map(Some).chain([None]) {
        let is_before_next = |entry: &Entry| next.is_none_or(|next| entry.key() <= next.key());
        for gone in take_leading(&mut removed, is_before_next) {
            new.extend(take_leading(&mut old, |entry| entry.key() < gone.key()));
            take_leading(&mut old, |entry| entry.key() == gone.key());
        }
        new.extend(take_leading(&mut old, is_before_next));
        new.extend(next);
    }
}

/// Takes off the entries at the start for which it `holds`, in steps that grow with their number's logarithm.
#[inline]
pub(super) fn take_leading<'a>(entries: &mut &'a [Entry], holds: impl Fn(&Entry) -> bool) -> &'a [Entry] {
    let mut end = 1;
    while entries.get(end - 1).is_some_and(&holds) {
        end *= 2;
    }
    let count = end / 2 + entries[end / 2..entries.len().min(end - 1)].partition_point(holds);
    let leading;
    (leading, *entries) = entries.split_at(count);
    leading
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn any_edits_give_what_sorting_afresh_would() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut sorted, mut items) = (Sorted::default(), BTreeMap::<u64, (u32, Vec<u32>)>::new());
        for round in 0..300 {
            let mut ranks: Vec<_> = (0..60).filter(|_| random.u8(..10) <= round as u8 % 10).collect();
            random.shuffle(&mut ranks);
            for rank in ranks {
                items.remove(&rank).into_iter().for_each(|(depth, _)| sorted.remove(Key { depth, rank }));
                if random.bool() {
                    let (depth, addresses) = (random.u32(..6), (0..random.u8(..3)).map(|_| random.u32(..)).collect());
                    sorted.add(Key { depth, rank }, Vec::clone(&addresses));
                    items.insert(rank, (depth, addresses));
                }
            }
            sorted.commit();
            let mut expected: Vec<_> = items.values().collect();
            expected.sort_by_key(|(depth, _)| depth);
            let expected = expected.into_iter().flat_map(|(_, addresses)| addresses);
            assert!(sorted.entries.iter().map(|entry| &entry.address).eq(expected), "in round {round}");
        }
    }
}
