//! The installed mods: switching them, ordering them, and their problems.

use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use bevy::ui::RelativeCursorPosition;
use bevy_modatlas::modatlas::{BASE, ModInfo, ModState, Severity, printable};
use bevy_modatlas::prelude::*;

use crate::action::{Action, send_actions};
use crate::loading::Screen;
use crate::widgets::*;

const MOST_PROBLEMS: usize = 3;

/// What is wrong in files that only the game reads: a layer's id, and a message.
#[derive(Resource, Default)]
pub struct GameProblems(pub Vec<(String, String)>);

#[derive(Component, Default)]
struct ModList {
    /// Why the latest change wasn't saved.
    refusal: Option<String>,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<GameProblems>()
        .add_systems(OnEnter(Screen::Playing), spawn)
        .add_systems(Update, (act, fill, scroll).chain().after(send_actions));
}

fn spawn(mut commands: Commands) {
    let node = Node {
        display: Display::None,
        top: px(70),
        right: MARGIN,
        width: px(362),
        max_height: percent(82),
        overflow: Overflow::scroll_y(),
        ..pinned(column(8.0))
    };
    commands.spawn((ModList::default(), panel(node), RelativeCursorPosition::default(), GlobalZIndex(1)));
}

fn act(mut actions: MessageReader<Action>, mut mods: ResMut<Mods>, list: Single<(&mut ModList, &mut Node)>) {
    let (mut list, mut node) = list.into_inner();
    for action in actions.read() {
        let outcome = match action {
            Action::Enable(id) => mods.enable(id),
            Action::Disable(id) => mods.disable(id),
            Action::MoveBefore(id, other) => mods.move_before(id, other),
            Action::MoveAfter(id, other) => mods.move_after(id, other),
            Action::ToggleModList => {
                node.display = if node.display == Display::None { Display::Flex } else { Display::None };
                continue;
            }
            Action::TogglePages | Action::ToggleLoose => continue,
        };
        list.refusal = outcome.err().map(|error| error.to_string());
    }
}

fn fill(
    list: Single<(Entity, Ref<ModList>)>,
    mods: Res<Mods>,
    atlas: Res<ModAtlas>,
    status: Res<AtlasStatus>,
    game_problems: Res<GameProblems>,
    mut failures: MessageReader<AtlasFailed>,
    mut commands: Commands,
) {
    let (entity, list) = list.into_inner();
    if failures.read().count() == 0 && !list.is_changed() && !atlas.is_changed() {
        return;
    }
    let problems_of = |id: &str| {
        let own = game_problems.0.iter().filter(|(owner, _)| owner == id).map(|(_, message)| (message.clone(), BAD));
        let problems = atlas.problems().iter().filter(|problem| problem.mod_id.as_deref().unwrap_or(BASE) == id);
        own.chain(problems.map(describe)).collect::<Vec<_>>()
    };
    let listed: Vec<_> = mods.list().iter().filter(|info| info.state != ModState::Superseded).collect();
    commands.entity(entity).despawn_children().with_children(|list_node| {
        list_node.spawn(paragraph("Lower mods load later, and win. A mod stays below those that it requires.", DIM));
        for reason in list.refusal.iter().chain(status.failure().map(|failure| &failure.reason)) {
            list_node.spawn(paragraph(reason, BAD));
        }
        list_node.spawn(card()).with_children(|card| {
            card.spawn(label("The base game", 16.0, BRIGHT));
            spawn_problems(card, &problems_of(BASE));
        });
        for (at, info) in listed.iter().enumerate() {
            let neighbors = [at.checked_sub(1).map(|above| listed[above]), listed.get(at + 1).copied()];
            list_node.spawn(card()).with_children(|card| {
                spawn_mod(card, info, neighbors);
                spawn_problems(card, &problems_of(&info.id));
            });
        }
    });
}

fn card() -> impl Bundle {
    let node = Node { padding: px(10).all(), border_radius: BorderRadius::all(px(8)), flex_shrink: 0.0, ..column(6.0) };
    (node, BackgroundColor(CARD))
}

fn paragraph(text: &str, color: Color) -> impl Bundle + use<> {
    const MOST_CHARACTERS: usize = 300;
    let text: String = text.chars().take(MOST_CHARACTERS).collect();
    (label(printable(&text), 12.0, color), TextLayout::linebreak(LineBreak::WordOrCharacter))
}

fn spawn_mod(card: &mut ChildSpawnerCommands, info: &ModInfo, [above, below]: [Option<&ModInfo>; 2]) {
    let id = || info.id.clone();
    let (state, color, switch) = match info.state {
        ModState::Loaded => ("on", GOOD, button("Disable", Action::Disable(id()))),
        ModState::Disabled => ("off", DIM, button("Enable", Action::Enable(id()))),
        _ => ("left out", BAD, button("Disable", Action::Disable(id()))),
    };
    card.spawn((
        row(8.0),
        children![
            label(printable(&info.name), 16.0, if info.state == ModState::Loaded { BRIGHT } else { DIM }),
            (label(info.version.to_string(), 12.0, DIM), Node { flex_grow: 1.0, ..default() }),
            label(state, 13.0, color),
        ],
    ));
    if !info.description.is_empty() {
        card.spawn(paragraph(&info.description, DIM));
    }
    card.spawn(row(6.0)).with_children(|controls| {
        controls.spawn(switch);
        if let Some(above) = above {
            controls.spawn(button("Up", Action::MoveBefore(id(), above.id.clone())));
        }
        if let Some(below) = below {
            controls.spawn(button("Down", Action::MoveAfter(id(), below.id.clone())));
        }
    });
}

fn describe(problem: &Problem) -> (String, Color) {
    let place = problem.file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default();
    let color = match problem.severity {
        Severity::Error => BAD,
        Severity::Warning => ACCENT,
        _ => DIM,
    };
    (format!("{}: {place}{}", problem.severity, problem.message), color)
}

fn spawn_problems(card: &mut ChildSpawnerCommands, problems: &[(String, Color)]) {
    for (message, color) in problems.iter().take(MOST_PROBLEMS) {
        card.spawn(paragraph(message, *color));
    }
    if problems.len() > MOST_PROBLEMS {
        card.spawn(paragraph(&format!("and {} more: run `modatlas check`", problems.len() - MOST_PROBLEMS), DIM));
    }
}

fn scroll(
    wheel: Res<AccumulatedMouseScroll>,
    list: Single<(&mut ScrollPosition, &ComputedNode, &RelativeCursorPosition), With<ModList>>,
) {
    let (mut position, node, cursor) = list.into_inner();
    if cursor.cursor_over() && wheel.delta.y != 0.0 {
        let step = if wheel.unit == MouseScrollUnit::Line { 50.0 } else { 1.0 };
        position.y = node.scroll_position.y * node.inverse_scale_factor - wheel.delta.y * step;
    }
}
