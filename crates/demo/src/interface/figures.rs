//! Live draw calls, pages and memory.

use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy_modatlas::ModAtlasDiagnosticsPlugin as Measured;
use bevy_modatlas::prelude::*;

use crate::loose::Loose;
use crate::widgets::{ACCENT, DIM, column, label, panel, row};

#[derive(Component, Clone, Copy)]
enum Figure {
    SceneDraws,
    UiDraws,
    Pages,
    Memory,
    Sprites,
    Textures,
    Quality,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, show);
}

/// As a child of `top`.
pub fn spawn(commands: &mut Commands, top: Entity) {
    let figures = [
        (Figure::SceneDraws, "scene draws"),
        (Figure::UiDraws, "UI draws"),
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
    atlas: Res<ModAtlas>,
    status: Res<AtlasStatus>,
    loose: Res<Loose>,
    settings: Res<ModAtlasSettings>,
    mut figures: Query<(&Figure, &mut Text)>,
) {
    let measured = |path| diagnostics.get_measurement(&path).map_or(0.0, |measurement| measurement.value);
    for (figure, mut text) in &mut figures {
        text.set_if_neq(Text(match figure {
            Figure::SceneDraws => measured(Measured::WORLD_DRAW_CALLS).to_string(),
            Figure::UiDraws => measured(Measured::UI_DRAW_CALLS).to_string(),
            Figure::Pages => measured(Measured::PAGES).to_string(),
            Figure::Memory => format!("{:.1}", measured(Measured::TEXTURE_BYTES) / f64::from(1 << 20)),
            Figure::Quality => format!("{:?}", settings.quality).to_lowercase(),
            Figure::Sprites => atlas.iter().len().to_string(),
            Figure::Textures if status.is_building() => format!("{:5.0}%", status.fraction() * 100.0),
            Figure::Textures => if loose.is_on() { "loose" } else { "packed" }.into(),
        }));
    }
}
