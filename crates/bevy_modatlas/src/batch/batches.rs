//! Cutting a view's order into draw calls.

use std::ops::Range;

use super::sorted::{Entry, take_leading};
use super::textures::TextureId;

pub(super) struct Batch {
    pub quads: Range<u32>,
    /// Its first quad's.
    pub depth: u32,
    pub binding: usize,
}

#[derive(Default)]
pub(super) struct Batches {
    pub list: Vec<Batch>,
    /// Textures that are bound together. Batches that only a mesh has parted share theirs.
    pub bindings: Vec<Vec<TextureId>>,
    /// Whether the next quads can join the last batch.
    is_open: bool,
}

/// How batches get their textures.
pub(super) enum Binder<F> {
    /// One binding holds them all.
    All(Vec<TextureId>),
    /// One holds so many, and the function tells what is drawn from at an address.
    InTurn(usize, F),
}

impl Batches {
    pub fn of_one_quad(textures: [TextureId; 2]) -> Self {
        let list = vec![Batch { quads: 0..1, depth: 0, binding: 0 }];
        let mut batches = Self { list, bindings: vec![Vec::new()], is_open: false };
        batches.bind(textures, textures.len());
        batches
    }

    /// `others` are the sorted depths of what else the view draws.
    pub fn cut<'a>(
        runs: impl Iterator<Item = &'a [Entry]>,
        mut others: &[u32],
        mut binder: Binder<impl FnMut(u32) -> Option<[TextureId; 2]>>,
    ) -> Self {
        let mut batches = Self::default();
        batches.bindings.push(if let Binder::All(all) = &mut binder { std::mem::take(all) } else { Vec::new() });
        for mut run in runs {
            while let Some(first) = run.first() {
                // At an equal depth, Bevy draws sprites after meshes.
                let behind = others.iter().take_while(|&&other| other <= first.depth).count();
                (others, batches.is_open) = (&others[behind..], batches.is_open && behind == 0);
                let together = take_leading(&mut run, |entry| others.first().is_none_or(|&other| entry.depth < other));
                let Binder::InTurn(slots, textures_at) = &mut binder else {
                    batches.add(together);
                    continue;
                };
                for entry in together {
                    textures_at(entry.address).into_iter().for_each(|textures| batches.bind(textures, *slots));
                    batches.add(std::slice::from_ref(entry));
                }
            }
        }
        batches
    }

    #[inline]
    fn bind(&mut self, [texture, mask]: [TextureId; 2], slots: usize) {
        let Some(bound) = self.bindings.last_mut() else { return };
        let before = bound.len();
        for wanted in [texture, mask] {
            if !bound.contains(&wanted) {
                bound.push(wanted);
            }
        }
        if bound.len() > slots {
            bound.truncate(before);
            self.bindings.push(if texture == mask { vec![texture] } else { vec![texture, mask] });
            self.is_open = false;
        }
    }

    #[inline]
    fn add(&mut self, entries: &[Entry]) {
        let start = self.list.last().map_or(0, |last| last.quads.end);
        let end = start + entries.len() as u32;
        match self.list.last_mut() {
            Some(last) if self.is_open => last.quads.end = end,
            _ => self.list.push(Batch { quads: start..end, depth: entries[0].depth, binding: self.bindings.len() - 1 }),
        }
        self.is_open = true;
    }
}
