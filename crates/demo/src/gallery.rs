//! Every sprite of any game, in a grid of which only the rows in view exist.

use std::ops::Range;

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy::ui::RelativeCursorPosition;
use bevy_modatlas::SpriteHandles;
use bevy_modatlas::modatlas::{BASE, Output};
use bevy_modatlas::prelude::*;

use crate::camera::{MainCamera, Mouse, looking_at};
use crate::interface::Caption;
use crate::loading::Screen;
use crate::page_viewer::View;
use crate::widgets::{ACCENT, BACKDROP, CARD, CONTROL, DIM, pinned};

const CELL: Vec2 = vec2(116.0, 124.0);
const PICTURE: f32 = 92.0;
const LABEL_LENGTH: usize = 17;
/// Room for the toolbar above, and the caption below.
const PADDING: f32 = 84.0;

#[derive(Resource, Default)]
struct Gallery {
    sprites: Vec<SpriteHandles>,
    columns: usize,
    /// The indices of the sprites that have cells.
    spawned: Range<usize>,
    /// In logical pixels from the top.
    scroll: f32,
}

#[derive(Component)]
struct Cell(usize);

#[derive(Component)]
struct ScrollBar;

#[derive(Component)]
struct Thumb;

/// All but those in array textures, which only tilemaps and materials can draw.
pub fn drawable_sprites(atlas: &ModAtlas) -> Vec<&SpriteHandles> {
    let arrays: HashSet<_> =
        atlas.pages().filter(|page| page.output == Output::Array).map(|page| &page.image).collect();
    atlas.iter().filter(|sprite| !arrays.contains(&sprite.frames()[0].image)).collect()
}

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(BACKDROP.darker(0.008)))
        .init_resource::<Gallery>()
        .add_systems(OnEnter(View::Scene), spawn_scroll_bar)
        .add_systems(
            Update,
            (lay_out, scroll, spawn_cells, describe)
                .chain()
                .run_if(in_state(Screen::Playing).and_then(in_state(View::Scene))),
        );
}

fn spawn_scroll_bar(mut commands: Commands) {
    let bar = || Node { width: px(12), border_radius: BorderRadius::MAX, ..pinned(default()) };
    commands.spawn((
        ScrollBar,
        DespawnOnExit(View::Scene),
        Node { top: px(PADDING), bottom: px(PADDING), right: px(6), ..bar() },
        BackgroundColor(CARD),
        GlobalZIndex(-1),
        Interaction::None,
        RelativeCursorPosition::default(),
        children![(Thumb, Node { height: percent(6), ..bar() }, BackgroundColor(DIM))],
    ));
}

fn lay_out(
    atlas: Res<ModAtlas>,
    window: Single<&Window>,
    cells: Query<Entity, With<Cell>>,
    mut gallery: ResMut<Gallery>,
    mut commands: Commands,
) {
    let columns = (((window.width() - 40.0) / CELL.x) as usize).max(1);
    if atlas.is_changed() || columns != gallery.columns {
        cells.iter().for_each(|cell| commands.entity(cell).despawn());
        gallery.sprites = drawable_sprites(&atlas).into_iter().cloned().collect();
        (gallery.columns, gallery.spawned) = (columns, 0..0);
    }
}

fn scroll(
    mouse: Res<Mouse>,
    keys: Res<ButtonInput<KeyCode>>,
    window: Single<&Window>,
    bar: Single<(&Interaction, &RelativeCursorPosition), With<ScrollBar>>,
    mut thumb: Single<&mut Node, With<Thumb>>,
    mut camera: Single<&mut Transform, With<MainCamera>>,
    mut gallery: ResMut<Gallery>,
) {
    let screen = window.height() - 2.0 * PADDING;
    let end = (gallery.sprites.len().div_ceil(gallery.columns) as f32 * CELL.y - screen).max(1.0);
    let jumps = [
        (KeyCode::ArrowUp, KeyCode::ArrowDown, CELL.y),
        (KeyCode::PageUp, KeyCode::PageDown, screen),
        (KeyCode::Home, KeyCode::End, end),
    ];
    let jump =
        |(up, down, distance)| (f32::from(keys.just_pressed(down)) - f32::from(keys.just_pressed(up))) * distance;
    gallery.scroll = match (bar.0, bar.1.normalized) {
        (Interaction::Pressed, Some(at)) => (at.y + 0.5) * end,
        _ => gallery.scroll + mouse.drag.y - mouse.wheel * CELL.y + jumps.into_iter().map(jump).sum::<f32>(),
    }
    .clamp(0.0, end);
    thumb.top = percent(94.0 * gallery.scroll / end);
    **camera = looking_at(vec2(gallery.columns as f32 * CELL.x / 2.0, -gallery.scroll.round() - screen / 2.0), 1.0);
}

fn spawn_cells(
    window: Single<&Window>,
    cells: Query<(Entity, &Cell)>,
    mut gallery: ResMut<Gallery>,
    mut commands: Commands,
) {
    let first_in_row = |y: f32| ((y / CELL.y) as usize * gallery.columns).min(gallery.sprites.len());
    let top = gallery.scroll - PADDING;
    let in_view = first_in_row(top)..first_in_row(top + window.height() + CELL.y);
    for (entity, _) in cells.iter().filter(|(_, cell)| !in_view.contains(&cell.0)) {
        commands.entity(entity).despawn();
    }
    for index in in_view.clone().filter(|index| !gallery.spawned.contains(index)) {
        let place = (vec2((index % gallery.columns) as f32, (index / gallery.columns) as f32) + 0.5) * CELL;
        commands.spawn((Cell(index), Transform::from_xyz(place.x, -place.y, 0.0), cell(&gallery.sprites[index])));
    }
    gallery.spawned = in_view;
}

fn cell(sprite: &SpriteHandles) -> impl Bundle {
    let size = sprite.size() * (PICTURE / sprite.size().max_element()).min(2.0);
    let file_name = sprite.name().rsplit('/').next().unwrap_or_default();
    let is_modded = sprite.mod_id() != BASE;
    (
        AtlasSprite::white(CELL - 6.0),
        Sprite { color: if is_modded { CONTROL } else { CARD }, ..default() },
        children![
            (
                AtlasSprite::new(sprite.name().to_owned()).with_size(size).with_anchor(Anchor::CENTER),
                Transform::from_xyz(0.0, 8.0, 1.0),
            ),
            (
                Text2d::default(),
                ReadableText::new(file_name).cut_at(LABEL_LENGTH),
                TextFont::from_font_size(10.0),
                TextColor(if is_modded { ACCENT } else { DIM }),
                Transform::from_xyz(0.0, -49.0, 2.0),
            ),
        ],
    )
}

fn describe(mouse: Res<Mouse>, gallery: Res<Gallery>, mut caption: ResMut<Caption>) {
    let cell = mouse.in_world.map(|at| at * vec2(1.0, -1.0) / CELL);
    let cell = cell.filter(|cell| cell.min_element() >= 0.0 && cell.x < gallery.columns as f32);
    caption.0 = match cell.and_then(|cell| gallery.sprites.get(cell.y as usize * gallery.columns + cell.x as usize)) {
        Some(sprite) => {
            format!("{}, from {}: {} x {}", sprite.name(), sprite.mod_id(), sprite.size().x, sprite.size().y)
        }
        None if cfg!(target_family = "wasm") => {
            "Scroll, and point at a sprite. Mods' sprites are named in gold.".into()
        }
        None => "Scroll, and point at a sprite. Mods' sprites are named in gold. Save a file to see it change.".into(),
    };
}
