//! Sorting each view's quads, and cutting them into batches.

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::math::FloatOrd;
use bevy::prelude::*;
use bevy::render::render_phase::{DrawFunctions, PhaseItemExtraIndex, ViewSortedRenderPhases};
use bevy::render::view::{ExtractedView, RenderVisibleEntities};

use super::batches::Batches;
use super::draw::DrawBatch;
use super::effects::Features;
use super::pipeline::{Chooser, Variant, ViewSettings};
use super::quads::Quads;

/// What one view draws.
#[derive(Default)]
pub(super) struct Seen {
    /// Each item's depth, above its place.
    order: Vec<u64>,
    entities: Vec<bool>,
    textures: Vec<bool>,
}

impl Seen {
    /// Returns the least that can draw it all at once.
    fn find(&mut self, visible: &RenderVisibleEntities, quads: &Quads) -> Variant {
        self.entities.fill(false);
        for (_, entity) in visible.get::<Sprite>().into_iter().flat_map(|class| class.iter_visible()) {
            let index = entity.index_u32() as usize;
            if index >= self.entities.len() {
                self.entities.resize(index + 1, false);
            }
            self.entities[index] = true;
        }
        self.order.clear();
        self.textures.clear();
        self.textures.resize(quads.textures.count(), false);
        let mut features = Features::NONE;
        for (place, item) in (0..).zip(&quads.items) {
            if self.entities.get(item.entity.index_u32() as usize) == Some(&true) {
                self.order.push(u64::from(depth(item.z)) << 32 | place);
                (self.textures[item.texture as usize], self.textures[item.mask as usize]) = (true, true);
                features = features.and(item.features);
            }
        }
        self.order.sort_unstable();
        Variant { textures: self.textures.iter().filter(|&&is_used| is_used).count(), features }
    }
}

/// Sorts as Bevy's `FloatOrd` does.
#[inline]
fn depth(z: f32) -> u32 {
    let bits = (z + 0.0).to_bits();
    match z {
        _ if z.is_nan() => 0,
        ..0.0 => !bits,
        _ => bits | 1 << 31,
    }
}

/// A whole batch is one item of Bevy's phase, which therefore has few to sort.
pub(super) fn queue(
    views: Query<(&ExtractedView, &RenderVisibleEntities, ViewSettings)>,
    quads: Res<Quads>,
    draw_functions: Res<DrawFunctions<Transparent2d>>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent2d>>,
    mut chooser: Chooser,
    batches: ResMut<Batches>,
    mut seen: Local<Seen>,
) {
    let (batches, draw_function) = (batches.into_inner(), draw_functions.read().id::<DrawBatch>());
    batches.instances.clear();
    batches.list.clear();
    batches.bindings.clear();
    for (view, visible, settings) in views.iter().filter(|_| !quads.items.is_empty()) {
        let Some(phase) = phases.get_mut(&view.retained_view_entity) else { continue };
        let needed = seen.find(visible, &quads);
        if seen.order.is_empty() {
            continue;
        }
        let (variant, pipeline) = chooser.choose(settings.target(view), needed);
        let mut others: Vec<_> = phase.items.values().map(|other| depth(other.sort_key.0)).collect();
        others.sort_unstable();
        let (mut others, mut queued) = (&others[..], batches.list.len());
        batches.start(variant);
        for &key in &seen.order {
            let item = &quads.items[key as u32 as usize];
            // At an equal depth, Bevy draws sprites after meshes.
            let behind = others.iter().take_while(|&&other| other <= (key >> 32) as u32).count();
            others = &others[behind..];
            if behind > 0 && queued == batches.list.len() {
                batches.split();
            }
            if batches.add(item, &quads).is_none() {
                batches.start(variant);
                batches.add(item, &quads);
            }
            if std::mem::replace(&mut queued, batches.list.len()) < queued {
                phase.add_transient(Transparent2d {
                    sort_key: FloatOrd(item.z),
                    entity: (item.render_entity, item.entity.into()),
                    pipeline,
                    draw_function,
                    batch_range: 0..1,
                    // Bevy's own batching passes over an index that is in no list.
                    extracted_index: usize::MAX,
                    extra_index: PhaseItemExtraIndex::DynamicOffset(queued as u32 - 1),
                    indexed: true,
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn depths_sort_as_bevy_sorts_them() {
        let values = [f32::NAN, -f32::NAN, f32::NEG_INFINITY, -1.0, -1e-40, -0.0, 0.0, 1e-40, 2.0, f32::INFINITY];
        for (one, other) in values.into_iter().flat_map(|one| values.map(|other| (one, other))) {
            assert_eq!(depth(one).cmp(&depth(other)), FloatOrd(one).cmp(&FloatOrd(other)), "{one} and {other}");
        }
    }
}
