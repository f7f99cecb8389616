//! Telling whether a sprite, or a whole build, is the same as an earlier one.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use crate::atlas::PatchedNames;
use crate::build::Loaded;
use crate::build::plan::Outcome;
use crate::build::survey::{Basis, Record};
use crate::cache;
use crate::common::digest::{Digest, Digester, Raw};
use crate::common::problem::Problem;
use crate::format::settings::Output;
use crate::platform::workers;

impl Loaded {
    /// Stands for all that shapes the entry, but the game's code.
    fn fingerprint(&self, number: usize, digester: &mut Digester) -> Digest {
        let (entry, layers) = (&self.plan.entries[number], self.catalog.0.layers());
        let sprite = self.sprite(number).map(|sprite| {
            let frames: Vec<_> = sprite
                .frames
                .iter()
                .map(|frame| (Raw(self.plan.graph.nodes[frame.node as usize].digest), frame.size))
                .collect();
            (frames, &sprite.properties, &layers[sprite.layer].id, self.form(number, sprite))
        });
        let unreadable = if let Outcome::Unreadable(layer) = entry.outcome { Some(&layers[layer].id) } else { None };
        digester.of(&(&entry.name, entry.is_packed, &self.groups.0[entry.group], sprite, unreadable))
    }

    fn fingerprints(&self) -> Vec<Digest> {
        let entries: Vec<_> = (0..self.plan.entries.len()).collect();
        workers::map_with_scratch(&entries, |digester, &entry| self.fingerprint(entry, digester))
    }

    pub(crate) fn is_as_in_basis(&self, entry: usize, digester: &mut Digester) -> bool {
        let earlier =
            self.options.patch.as_ref().and_then(|patch| patch.basis.0.fingerprint(&self.plan.entries[entry].name));
        earlier.is_some_and(|earlier| earlier == self.fingerprint(entry, digester) as u64)
    }

    /// All that is reserved or, in a patch, what has changed of it.
    pub(crate) fn entries_to_pack(&self) -> Vec<usize> {
        self.sort_out().0
    }

    /// The entries to pack, and in a patch the names of the others.
    pub(crate) fn sort_out(&self) -> (Vec<usize>, Option<PatchedNames>) {
        let entries = &self.plan.entries;
        let reserved = (0..entries.len()).filter(|&entry| entries[entry].is_packed);
        if self.options.patch.is_none() {
            return (reserved.collect(), None);
        }
        let mut digester = Digester::default();
        let has_changed = |&entry: &usize| {
            let name = &entries[entry].name;
            let is_drawn_anew = self.promise(entry).is_some() && !self.kept.contains(name);
            is_drawn_anew
                || self.options.patch.iter().any(|patch| patch.redrawn.iter().any(|other| **other == **name))
                || !self.is_as_in_basis(entry, &mut digester)
        };
        // An array without one of its tiles would renumber the others, so it is held as a whole.
        let mut is_held = vec![false; self.groups.0.len()];
        for group in entries.iter().filter(|entry| entry.is_packed && entry.is_held).map(|entry| entry.group) {
            is_held[group] = self.groups.0[group].output == Output::Array;
        }
        let (held, others): (Vec<_>, Vec<_>) =
            reserved.partition(|&entry| entries[entry].is_held || is_held[entries[entry].group]);
        let (mut changed, mut unchanged): (Vec<_>, Vec<_>) = others.into_iter().partition(has_changed);
        // An array is one texture, so it changes as a whole.
        let mut is_rebuilt = vec![false; self.groups.0.len()];
        for group in changed.iter().map(|&entry| entries[entry].group) {
            is_rebuilt[group] = self.groups.0[group].output == Output::Array;
        }
        changed.extend(unchanged.extract_if(.., |entry| is_rebuilt[entries[*entry].group]));
        changed.sort_unstable();
        let names = |list: Vec<usize>| list.into_iter().map(|entry| entries[entry].name.clone()).collect();
        (changed, Some(PatchedNames { unchanged: names(unchanged), held: names(held) }))
    }

    /// The first half of the cache's key. It covers the images that lost too, since one of them
    /// is used if the winner doesn't decode.
    pub(crate) fn inputs_digest(&self) -> Digest {
        let (index, mut digester) = (&self.catalog.0, Digester::default());
        let (sprites, headers) = workers::join(|| self.fingerprints(), || self.survey.headers(index));
        let sprites: Vec<_> = sprites.into_iter().map(Raw).collect();
        let layers: Vec<_> = index.layers().iter().map(|layer| (&layer.id, layer.manifest.scale)).collect();
        let settings = (
            format!("{:?} {:?}", index.stack.settings(), index.game().limits),
            &self.groups,
            self.options.max_array_layers,
            self.options.trust_from_code,
        );
        let code = self
            .reservations
            .explicit
            .iter()
            .map(|(name, reservation)| format!("{name} {reservation:?}"))
            .collect::<Vec<_>>();
        let files = (headers, index.text_hashes.as_slice());
        digester.of(&(cache::VERSION, sprites, layers, settings, code, files, &index.problems, &self.plan.problems))
    }

    /// The second half: what mutations and promises came to.
    pub(crate) fn code_digest(&self) -> Digest {
        let drawn =
            (0..self.plan.entries.len()).filter(|&entry| self.is_mutated(entry) || self.promise(entry).is_some());
        let outputs: Vec<_> = drawn
            .map(|entry| {
                (&self.plan.entries[entry].name, self.describe(entry).map(|(_, cells)| cells), self.failure(entry))
            })
            .collect();
        Digester::default().of(&(outputs, &self.extra))
    }

    /// What a later patch is compared with.
    pub(crate) fn basis(&self, remarks: Vec<Problem>) -> Basis {
        let by_name = || {
            let names = self.plan.entries.iter().map(|entry| xxh3_64(entry.name.as_bytes()));
            let mut pairs: Vec<_> = names.zip(self.fingerprints().into_iter().map(|digest| digest as u64)).collect();
            pairs.sort_unstable();
            pairs
        };
        let (fingerprints, headers) = workers::join(by_name, || self.survey.headers(&self.catalog.0));
        Basis(Arc::new(Record { headers, fingerprints, remarks }))
    }
}
