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
    /// The last rendered frame's draws of sprites, 2D text, 2D meshes and UI, over all
    /// cameras, as counted in the render world. It has no value without a renderer.
    pub const DRAW_CALLS: DiagnosticPath = DiagnosticPath::const_new("modatlas/draw_calls");
    /// Those of them that draw the world.
    pub const WORLD_DRAW_CALLS: DiagnosticPath = DiagnosticPath::const_new("modatlas/world_draw_calls");
    /// Those that draw the UI.
    pub const UI_DRAW_CALLS: DiagnosticPath = DiagnosticPath::const_new("modatlas/ui_draw_calls");
}

impl Plugin for ModAtlasDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        for path in [Self::PAGES, Self::TEXTURE_BYTES, Self::DRAW_CALLS, Self::WORLD_DRAW_CALLS, Self::UI_DRAW_CALLS] {
            app.register_diagnostic(Diagnostic::new(path).with_smoothing_factor(0.0));
        }
        app.add_systems(Update, measure_atlas.run_if(resource_exists::<ModAtlas>));
        #[cfg(feature = "render")]
        crate::render::draw_calls::measure(app, [Self::WORLD_DRAW_CALLS, Self::UI_DRAW_CALLS, Self::DRAW_CALLS]);
    }
}

fn measure_atlas(atlas: Res<ModAtlas>, mut diagnostics: Diagnostics) {
    if let Some(summary) = atlas.summary() {
        diagnostics.add_measurement(&ModAtlasDiagnosticsPlugin::PAGES, || summary.page_count as f64);
        diagnostics.add_measurement(&ModAtlasDiagnosticsPlugin::TEXTURE_BYTES, || summary.page_bytes as f64);
    }
}
