//! Cutting a view's order into draw calls.

use std::collections::BTreeMap;
use std::ops::Range;

use super::materials::MaterialId;
use super::sorted::{Entry, take_leading};
use super::textures::TextureId;

pub(super) struct Batch {
    pub quads: Range<u32>,
    /// Its first quad's.
    pub depth: u32,
    pub binding: usize,
}

/// What is bound together.
#[derive(Default)]
pub(super) struct Binding {
    pub textures: Vec<TextureId>,
    /// Its shader also draws the quads that have none.
    pub material: Option<MaterialId>,
}

#[derive(Default)]
pub(super) struct Batches {
    pub list: Vec<Batch>,
    /// Batches that only a mesh has parted share theirs.
    pub bindings: Vec<Binding>,
    /// Whether the next quads can join the last batch.
    is_open: bool,
}

/// What a quad is drawn with.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    /// Its own, and its mask's.
    pub textures: [TextureId; 2],
    /// With the textures of its maps.
    pub material: Option<(MaterialId, [Option<TextureId>; 4])>,
}

impl From<[TextureId; 2]> for Needs {
    fn from(textures: [TextureId; 2]) -> Self {
        Self { textures, material: None }
    }
}

/// How many textures a binding holds.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Slots {
    pub plain: usize,
    /// A material that isn't here can't be drawn with yet.
    pub by_material: BTreeMap<MaterialId, usize>,
}

/// How batches get their textures.
pub(super) enum Binder<'a, F> {
    /// One binding holds them all.
    All(Binding),
    /// The function tells what is needed at an address.
    InTurn(&'a Slots, F),
}

impl Batches {
    pub fn of_one_quad([texture, mask]: [TextureId; 2]) -> Self {
        let list = vec![Batch { quads: 0..1, depth: 0, binding: 0 }];
        let textures = if texture == mask { vec![texture] } else { vec![texture, mask] };
        Self { list, bindings: vec![Binding { textures, material: None }], is_open: false }
    }

    /// `others` are the sorted depths of what else the view draws.
    pub fn cut<'a>(
        runs: impl Iterator<Item = &'a [Entry]>,
        mut others: &[u32],
        mut binder: Binder<impl FnMut(u32) -> Option<Needs>>,
    ) -> Self {
        let mut batches = Self::default();
        batches.bindings.push(if let Binder::All(all) = &mut binder {
            std::mem::take(all)
        } else {
            Binding::default()
        });
        for mut run in runs {
            while let Some(first) = run.first() {
                // At an equal depth, Bevy draws sprites after meshes.
                let behind = others.iter().take_while(|&&other| other <= first.depth).count();
                (others, batches.is_open) = (&others[behind..], batches.is_open && behind == 0);
                let together = take_leading(&mut run, |entry| others.first().is_none_or(|&other| entry.depth < other));
                let Binder::InTurn(slots, needs_at) = &mut binder else {
                    batches.add(together);
                    continue;
                };
                for entry in together {
                    needs_at(entry.address).into_iter().for_each(|needs| batches.bind(needs, slots));
                    batches.add(std::slice::from_ref(entry));
                }
            }
        }
        batches
    }

    #[inline]
    fn bind(&mut self, needs: Needs, slots: &Slots) {
        let Some(bound) = self.bindings.last_mut() else { return };
        let (material, maps) = needs.material.filter(|(id, _)| slots.by_material.contains_key(id)).unzip();
        let add_to = |textures: &mut Vec<TextureId>| {
            for wanted in needs.textures.into_iter().chain(maps.into_iter().flatten().flatten()) {
                if !textures.contains(&wanted) {
                    textures.push(wanted);
                }
            }
        };
        let (before, shared) = (bound.textures.len(), bound.material.or(material));
        add_to(&mut bound.textures);
        let room = shared.map_or(slots.plain, |id| slots.by_material[&id]);
        if bound.textures.len() <= room && material.is_none_or(|own| Some(own) == shared) {
            bound.material = shared;
            return;
        }
        bound.textures.truncate(before);
        add_to(&mut self.bindings.push_mut(Binding { textures: Vec::new(), material }).textures);
        self.is_open = false;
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
