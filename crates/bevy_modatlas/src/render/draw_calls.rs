//! Counting the draws of each frame.

use std::sync::{Arc, Mutex};

use bevy::core_pipeline::core_2d::{AlphaMask2d, Opaque2d, Transparent2d};
use bevy::diagnostic::{DiagnosticPath, Diagnostics};
use bevy::prelude::*;
use bevy::render::render_phase::{BinnedPhaseItem, SortedPhaseItem, ViewBinnedRenderPhases, ViewSortedRenderPhases};
use bevy::render::{Render, RenderApp, RenderSystems};

use crate::platform::lock;

/// Measures the world's, the UI's and all of them, as the diagnostics at `paths`.
pub(crate) fn measure(app: &mut App, paths: [DiagnosticPath; 3]) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    let counted = Arc::new(Mutex::new(None));
    let report = counted.clone();
    let count = move |world: &World| {
        let of_world = draws_in::<Transparent2d>(world)
            + binned_draws_in::<Opaque2d>(world)
            + binned_draws_in::<AlphaMask2d>(world);
        #[cfg(feature = "ui_render")]
        let of_ui = draws_in::<bevy::ui_render::TransparentUi>(world);
        #[cfg(not(feature = "ui_render"))]
        let of_ui = 0;
        *lock(&report) = Some([of_world, of_ui, of_world + of_ui]);
    };
    render_app.add_systems(Render, count.after(RenderSystems::Render).before(RenderSystems::Cleanup));
    app.add_systems(Update, move |mut diagnostics: Diagnostics| {
        for (path, draws) in paths.iter().zip(lock(&counted).take().into_iter().flatten()) {
            diagnostics.add_measurement(path, || draws as f64);
        }
    });
}

/// Steps through each phase as Bevy does when it draws: a batch's first item spans the rest.
fn draws_in<Item: SortedPhaseItem>(world: &World) -> usize {
    let mut draws = 0;
    for phase in world.get_resource::<ViewSortedRenderPhases<Item>>().into_iter().flat_map(|phases| phases.values()) {
        let mut at = 0;
        while let Some((_, item)) = phase.items.get_index(at) {
            draws += usize::from(!item.batch_range().is_empty());
            at += item.batch_range().len().max(1);
        }
    }
    draws
}

/// A bin of meshes that can be batched is one draw, and any other entity is one.
fn binned_draws_in<Item: BinnedPhaseItem>(world: &World) -> usize {
    let mut draws = 0;
    for phase in world.get_resource::<ViewBinnedRenderPhases<Item>>().into_iter().flat_map(|phases| phases.values()) {
        draws += phase.batchable_meshes.values().filter(|bin| !bin.entities().is_empty()).count();
        draws += phase.unbatchable_meshes.values().map(|bin| bin.entities.len()).sum::<usize>();
        draws += phase.non_mesh_items.values().map(|bin| bin.entities.len()).sum::<usize>();
    }
    draws
}
