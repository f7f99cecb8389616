//! Pages, texture memory and draw calls, as Bevy diagnostics.

use bevy::diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy::prelude::*;

use crate::atlas::ModAtlas;

/// Adds the atlas's figures to Bevy's `DiagnosticsStore`. Add it after `DefaultPlugins`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ModAtlasDiagnosticsPlugin;

impl ModAtlasDiagnosticsPlugin {
    /// The atlas's textures.
    pub const PAGES: DiagnosticPath = DiagnosticPath::const_new("modatlas/pages");
    /// Their memory.
    pub const TEXTURE_BYTES: DiagnosticPath = DiagnosticPath::const_new("modatlas/texture_bytes");
    /// The last rendered frame's draws of sprites, 2D text, blended 2D meshes and UI, over all
    /// cameras, as counted in the render world. It has no value without a renderer.
    pub const DRAW_CALLS: DiagnosticPath = DiagnosticPath::const_new("modatlas/draw_calls");
}

impl Plugin for ModAtlasDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        for path in [Self::PAGES, Self::TEXTURE_BYTES, Self::DRAW_CALLS] {
            app.register_diagnostic(Diagnostic::new(path).with_smoothing_factor(0.0));
        }
        app.add_systems(Update, measure_atlas.run_if(resource_exists::<ModAtlas>));
        #[cfg(feature = "render")]
        draw_calls::plugin(app);
    }
}

fn measure_atlas(atlas: Res<ModAtlas>, mut diagnostics: Diagnostics) {
    if let Some(summary) = atlas.summary() {
        diagnostics.add_measurement(&ModAtlasDiagnosticsPlugin::PAGES, || summary.page_count as f64);
        diagnostics.add_measurement(&ModAtlasDiagnosticsPlugin::TEXTURE_BYTES, || summary.page_bytes as f64);
    }
}

#[cfg(feature = "render")]
mod draw_calls {
    use std::sync::{Arc, Mutex};

    use bevy::core_pipeline::core_2d::Transparent2d;
    use bevy::diagnostic::Diagnostics;
    use bevy::prelude::*;
    use bevy::render::render_phase::{SortedPhaseItem, ViewSortedRenderPhases};
    use bevy::render::{Render, RenderApp, RenderSystems};

    use crate::platform::lock;

    pub(super) fn plugin(app: &mut App) {
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
        let counted = Arc::new(Mutex::new(None));
        let report = counted.clone();
        let count = move |world: &World| {
            let draws = draws_in::<Transparent2d>(world);
            #[cfg(feature = "ui_render")]
            let draws = draws + draws_in::<bevy::ui_render::TransparentUi>(world);
            *lock(&report) = Some(draws);
        };
        render_app.add_systems(Render, count.after(RenderSystems::Render).before(RenderSystems::Cleanup));
        app.add_systems(Update, move |mut diagnostics: Diagnostics| {
            if let Some(draws) = lock(&counted).take() {
                diagnostics.add_measurement(&super::ModAtlasDiagnosticsPlugin::DRAW_CALLS, || draws as f64);
            }
        });
    }

    /// Steps through each phase as Bevy does when it draws: a batch's first item spans the rest.
    fn draws_in<Item: SortedPhaseItem>(world: &World) -> usize {
        let mut draws = 0;
        for phase in world.get_resource::<ViewSortedRenderPhases<Item>>().into_iter().flat_map(|phases| phases.values())
        {
            let mut at = 0;
            while let Some((_, item)) = phase.items.get_index(at) {
                draws += usize::from(!item.batch_range().is_empty());
                at += item.batch_range().len().max(1);
            }
        }
        draws
    }
}
