//! Live draw calls, pages and memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy::render::render_phase::ViewSortedRenderPhases;
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy_modatlas::ModAtlasDiagnosticsPlugin as Measured;
use bevy_modatlas::prelude::*;

use crate::loose::Loose;
use crate::widgets::{ACCENT, DIM, column, label, panel, row};

/// The scene's part of the plugin's count, which takes in the interface too.
#[derive(Resource, Clone, Default)]
pub struct SceneDraws(Arc<AtomicUsize>);

impl SceneDraws {
    pub fn count(&self) -> usize {
        self.0.load(Relaxed)
    }
}

#[derive(Component, Clone, Copy)]
enum Figure {
    SceneDraws,
    AllDraws,
    Pages,
    Memory,
    Sprites,
    Textures,
    Quality,
}

pub fn plugin(app: &mut App) {
    let draws = SceneDraws::default();
    app.insert_resource(draws.clone()).add_systems(Update, show);
    let count = move |phases: Res<ViewSortedRenderPhases<Transparent2d>>| {
        // Only the first item of a batch has a range.
        let items = phases.values().flat_map(|phase| phase.items.values());
        draws.0.store(items.filter(|item| !item.batch_range.is_empty()).count(), Relaxed);
    };
    app.sub_app_mut(RenderApp).add_systems(Render, count.after(RenderSystems::Render).before(RenderSystems::Cleanup));
}

/// As a child of `top`.
pub fn spawn(commands: &mut Commands, top: Entity) {
    let figures = [
        (Figure::SceneDraws, "scene draws"),
        (Figure::AllDraws, "with the UI"),
        (Figure::Pages, "pages"),
        (Figure::Memory, "MiB"),
        (Figure::Sprites, "sprites"),
        (Figure::Textures, "textures"),
        (Figure::Quality, "quality"),
    ];
    commands.spawn((panel(row(20.0)), ChildOf(top))).with_children(|bar| {
        for (figure, name) in figures {
            let node = Node { align_items: AlignItems::Center, ..column(0.0) };
            bar.spawn((node, children![(figure, label("", 18.0, ACCENT)), label(name, 11.0, DIM)]));
        }
    });
}

fn show(
    diagnostics: Res<DiagnosticsStore>,
    scene_draws: Res<SceneDraws>,
    atlas: Res<ModAtlas>,
    status: Res<AtlasStatus>,
    loose: Res<Loose>,
    settings: Res<ModAtlasSettings>,
    mut figures: Query<(&Figure, &mut Text)>,
) {
    let measured = |path| diagnostics.get_measurement(&path).map_or(0.0, |measurement| measurement.value);
    for (figure, mut text) in &mut figures {
        text.set_if_neq(Text(match figure {
            Figure::SceneDraws => scene_draws.count().to_string(),
            Figure::AllDraws => measured(Measured::DRAW_CALLS).to_string(),
            Figure::Pages => measured(Measured::PAGES).to_string(),
            Figure::Memory => format!("{:.1}", measured(Measured::TEXTURE_BYTES) / f64::from(1 << 20)),
            Figure::Quality => format!("{:?}", settings.quality).to_lowercase(),
            Figure::Sprites => atlas.iter().len().to_string(),
            Figure::Textures if status.is_building() => format!("{:5.0}%", status.fraction() * 100.0),
            Figure::Textures => if loose.is_on() { "loose" } else { "packed" }.into(),
        }));
    }
}
