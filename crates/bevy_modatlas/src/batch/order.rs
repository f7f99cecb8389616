//! A view's addresses on the device, in the order of drawing.

use bevy::render::render_resource::{Buffer, BufferDescriptor, BufferUsages};
use bevy::render::renderer::{RenderDevice, RenderQueue};

use super::merge::{Run, merge};
use super::sorted::Sorted;
use crate::draw::list::settled::Revision;

#[derive(Default)]
pub(super) struct Order {
    pub runs: Vec<Run>,
    pub buffer: Option<Buffer>,
    pub revision: Revision,
    source_revisions: Vec<Revision>,
}

fn length(runs: &[Run]) -> usize {
    runs.iter().map(|run| run.entries.len()).sum()
}

impl Order {
    /// Writes from the first run that differs to the last, so units that move over a map don't have that sent again.
    pub fn update(&mut self, sources: &[&Sorted], device: &RenderDevice, queue: &RenderQueue) {
        let revisions = sources.iter().map(|sorted| sorted.revision);
        if revisions.clone().eq(self.source_revisions.iter().copied()) {
            return;
        }
        (self.source_revisions, self.revision) = (revisions.collect(), Revision::next());
        let mut old = std::mem::replace(&mut self.runs, merge(sources));
        let size = (length(&self.runs) * size_of::<u32>()) as u64;
        self.buffer.take_if(|buffer| buffer.size() < size || buffer.size() > 4 * size + (1 << 16));
        let buffer = self.buffer.get_or_insert_with(|| {
            old.clear();
            device.create_buffer(&BufferDescriptor {
                label: Some("modatlas order"),
                size: (size + size / 8 + 1).next_multiple_of(1024),
                usage: BufferUsages::VERTEX | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });

        let (same, mut new) =
            self.runs.split_at(self.runs.iter().zip(&old).take_while(|(new, old)| new == old).count());
        if length(&self.runs) == length(&old) {
            let same_at_end = new.iter().rev().zip(old.iter().rev()).take_while(|(new, old)| new == old).count();
            new = &new[..new.len() - same_at_end];
        }
        let mut addresses = Vec::with_capacity(length(new));
        new.iter().for_each(|run| addresses.extend(run.within(sources).iter().map(|entry| entry.address)));
        if !addresses.is_empty() {
            queue.write_buffer(buffer, (length(same) * size_of::<u32>()) as u64, bytemuck::cast_slice(&addresses));
        }
    }
}
