//! A screen of portraits, panels and tooltips in one draw call: `cargo run --example tech_tree`.
//!
//! Point at a card to read of it, and click to research it.

use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy_modatlas::prelude::*;

const CARD: Vec2 = vec2(206.0, 84.0);
const PITCH: Vec2 = vec2(252.0, 122.0);
const CORNER: Vec2 = vec2(33.0, 100.0);
const BLUE: Color = Color::srgb(0.22, 0.5, 0.94);
const GOLD: Color = Color::srgb(1.0, 0.82, 0.38);
const DIM: Color = Color::srgb(0.62, 0.68, 0.78);

struct Tech {
    name: &'static str,
    /// Its column and its row.
    place: (u8, u8),
    needs: Option<&'static str>,
    /// Its portrait's tile, and what stands on that.
    art: [&'static str; 2],
    /// As a translator or a modder would write it.
    gives: &'static str,
}

const fn tech(
    name: &'static str,
    place: (u8, u8),
    needs: &'static str,
    art: [&'static str; 2],
    gives: &'static str,
) -> Tech {
    Tech { name, place, needs: if needs.is_empty() { None } else { Some(needs) }, art, gives }
}

const TECHS: [Tech; 20] = [
    tech("Farming", (0, 0), "", ["field", "portraits/wheat"], "+2 [portraits/wheat]"),
    tech("Hunting", (0, 2), "", ["grass", "idle/archer"], "+1 [portraits/wheat] +1 [portraits/wood]"),
    tech("Mining", (0, 4), "", ["stone", "props/mountain"], "+1 [portraits/iron]"),
    tech("Milling", (1, 0), "Farming", ["field", "props/mill"], "+3 [portraits/wheat]"),
    tech("Villages", (1, 1), "Farming", ["grass", "props/village"], "Settle [terrain/grass]"),
    tech("Forestry", (1, 2), "Hunting", ["grass", "props/forest"], "+2 [portraits/wood]"),
    tech("Archery", (1, 3), "Hunting", ["sand", "idle/archer"], "Archer: 4 [portraits/wood]"),
    tech("Smelting", (1, 4), "Mining", ["stone", "portraits/iron"], "+2 [portraits/iron]"),
    tech("Granaries", (2, 0), "Milling", ["sand", "portraits/wheat"], "Store 40 [portraits/wheat]"),
    tech("Writing", (2, 1), "Villages", ["grass", "idle/mage"], "Mage: 9 [portraits/wheat]"),
    tech("Carpentry", (2, 2), "Forestry", ["field", "portraits/wood"], "-25% [portraits/wood]"),
    tech("Steel", (2, 4), "Smelting", ["stone", "idle/knight"], "Knight: 6 [portraits/iron]"),
    tech(
        "Markets",
        (3, 0),
        "Granaries",
        ["sand", "props/village"],
        "[portraits/wheat][portraits/wheat] for [portraits/iron]",
    ),
    tech("Alchemy", (3, 1), "Writing", ["water", "idle/mage"], "[portraits/wood] into [portraits/iron]"),
    tech("Shipyards", (3, 2), "Carpentry", ["water", "portraits/wood"], "Cross [terrain/water]"),
    tech("Masonry", (3, 3), "Steel", ["stone", "buildings/castle"], "Build on [terrain/stone]"),
    tech("Chivalry", (3, 4), "Steel", ["grass", "idle/knight"], "Ride on [terrain/sand]"),
    tech(
        "Guilds",
        (4, 0),
        "Markets",
        ["field", "props/village"],
        "+1 [portraits/wheat][portraits/wood][portraits/iron]",
    ),
    tech("Polders", (4, 2), "Shipyards", ["water", "props/mill"], "[terrain/water] into [terrain/field]"),
    tech("Citadels", (4, 3), "Masonry", ["sand", "buildings/castle"], "Store 40 [portraits/iron]"),
];

#[derive(Resource)]
struct Known(Vec<&'static str>);

#[derive(Component, Clone, Copy)]
struct Of(&'static Tech);

#[derive(Component)]
struct Tooltip;

#[derive(Component)]
struct Figures;

fn main() {
    let window = Window { title: "modatlas: tech tree".into(), fit_canvas_to_parent: true, ..default() };
    let assets = if cfg!(target_family = "wasm") { "assets" } else { "../../assets" };
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(AssetPlugin { file_path: assets.into(), ..default() });
    App::new()
        .add_plugins((plugins, ModAtlasPlugin::default(), ModAtlasDiagnosticsPlugin::default()))
        .insert_resource(ClearColor(Color::srgb(0.07, 0.1, 0.16)))
        .insert_resource(Known(vec!["Farming", "Hunting", "Mining", "Milling", "Villages", "Forestry", "Smelting"]))
        .add_systems(Reserve, bake_portraits)
        .add_systems(Startup, spawn)
        .add_systems(Update, (show_progress, write_figures))
        .run();
}

fn bake_portraits(mut reservations: ResMut<Reservations>) {
    for &Tech { name, art: [tile, figure], .. } in &TECHS {
        let portrait = Bake::new(Vec2::splat(68.0), move |parent| {
            let fitted = |name: String, size| AtlasSprite::new(name).with_frame(0).with_size(size).with_fill(Fill::Fit);
            let centered = |sprite: AtlasSprite| sprite.with_anchor(bevy::sprite::Anchor::CENTER);
            parent.spawn((
                centered(fitted(format!("terrain/{tile}"), vec2(64.0, 64.0))),
                Transform::from_xyz(0.0, -4.0, 0.0),
            ));
            let side = if figure.starts_with("portraits/") { 40.0 } else { 60.0 };
            let figure = centered(fitted(figure.to_owned(), Vec2::splat(side)));
            parent.spawn((figure, SpriteEffects::team(BLUE), Transform::from_xyz(0.0, 4.0, 1.0)));
        });
        reservations.bake(&format!("techs/{name}"), portrait.with_scale(2.0));
    }
}

fn placed(corner: Vec2, size: Vec2) -> Node {
    let [left, top, width, height] = [corner.x, corner.y, size.x, size.y].map(px);
    Node { position_type: PositionType::Absolute, left, top, width, height, ..default() }
}

fn corner_of(tech: &Tech) -> Vec2 {
    CORNER + vec2(tech.place.0.into(), tech.place.1.into()) * PITCH
}

fn words(text: &str, size: f32, color: Color) -> impl Bundle + use<> {
    (Text::default(), IconText::new(text), TextFont::from_font_size(size), TextColor(color), Pickable::IGNORE)
}

fn spawn(mut commands: Commands) {
    commands.spawn(Camera2d);
    let header = Node {
        align_items: AlignItems::Center,
        column_gap: px(28),
        ..placed(vec2(CORNER.x, 24.0), vec2(1214.0, 50.0))
    };
    let purse = words("[portraits/wheat] 34   [portraits/wood] 18   [portraits/iron] 9", 22.0, Color::WHITE);
    let figures = (Figures, words("", 16.0, DIM), Node { margin: UiRect::left(Val::Auto), ..default() });
    commands.spawn((header, children![words("Research", 30.0, GOLD), purse, figures]));

    for tech in &TECHS {
        if let Some(needed) = TECHS.iter().find(|other| Some(other.name) == tech.needs) {
            let (from, to) = (corner_of(needed) + CARD * vec2(1.0, 0.5), corner_of(tech) + CARD * vec2(0.0, 0.5));
            let bend = from.x.midpoint(to.x);
            for [one, other] in [[from, from.with_x(bend)], [from.with_x(bend), to.with_x(bend)], [to.with_x(bend), to]]
            {
                let line = Rect::from_corners(one, other).inflate(1.5);
                commands.spawn((Of(needed), placed(line.min, line.size()), BackgroundColor(DIM), GlobalZIndex(-1)));
            }
        }
        let portrait =
            (Of(tech), AtlasNode::new(format!("techs/{}", tech.name)), SpriteEffects::default(), Pickable::IGNORE);
        let lines = Node { flex_direction: FlexDirection::Column, row_gap: px(6), ..default() };
        let lines =
            (lines, Pickable::IGNORE, children![words(tech.name, 18.0, Color::WHITE), words(tech.gives, 16.0, GOLD)]);
        let inside = Node {
            width: percent(100),
            align_items: AlignItems::Center,
            column_gap: px(4),
            padding: px(6).horizontal(),
            ..default()
        };
        let inside = (inside, Pickable::IGNORE, children![portrait, lines]);
        let card = (Of(tech), placed(corner_of(tech), CARD), AtlasNode::new("ui/panel"), SpriteEffects::default());
        commands.spawn((card, children![inside])).observe(show_tooltip).observe(hide_tooltip).observe(research);
    }
}

fn show_tooltip(over: On<Pointer<Over>>, cards: Query<&Of>, known: Res<Known>, mut commands: Commands) -> Result {
    let &Of(tech) = cards.get(over.entity)?;
    let (wheat, wood) = (10 + 15 * tech.place.0, 4 + 6 * tech.place.0);
    let advice = match tech.needs.filter(|needed| !known.0.contains(needed)) {
        _ if known.0.contains(&tech.name) => "Your people know of this.".to_owned(),
        Some(needed) => format!("Research {needed} first."),
        None => format!("Click to spend {wheat} [portraits/wheat] and {wood} [portraits/wood]."),
    };
    let corner = (corner_of(tech) + vec2(60.0, CARD.y - 6.0)).min(vec2(980.0, 570.0));
    let node = Node {
        height: Val::Auto,
        flex_direction: FlexDirection::Column,
        row_gap: px(6),
        padding: px(12).all(),
        border: px(2).all(),
        border_radius: BorderRadius::all(px(10)),
        ..placed(corner, vec2(280.0, 0.0))
    };
    let look = (BackgroundColor(Color::srgb(0.04, 0.06, 0.1)), BorderColor::all(GOLD), GlobalZIndex(1));
    commands.spawn((
        Tooltip,
        node,
        look,
        Pickable::IGNORE,
        children![words(tech.name, 18.0, GOLD), words(&advice, 16.0, Color::WHITE)],
    ));
    Ok(())
}

fn hide_tooltip(_: On<Pointer<Out>>, tooltips: Query<Entity, With<Tooltip>>, mut commands: Commands) {
    tooltips.iter().for_each(|tooltip| commands.entity(tooltip).despawn());
}

fn research(click: On<Pointer<Click>>, cards: Query<&Of>, mut known: ResMut<Known>) -> Result {
    let &Of(tech) = cards.get(click.entity)?;
    if tech.needs.is_none_or(|needed| known.0.contains(&needed)) {
        known.0.push(tech.name);
    }
    Ok(())
}

/// What is out of reach is grey, and what can be researched has an outline.
fn show_progress(
    known: Res<Known>,
    mut pictures: Query<(&Of, &mut SpriteEffects)>,
    mut lines: Query<(&Of, &mut BackgroundColor), Without<SpriteEffects>>,
) {
    for (Of(tech), mut effects) in &mut pictures {
        effects.set_if_neq(match tech.needs {
            _ if known.0.contains(&tech.name) => SpriteEffects::default(),
            Some(needed) if !known.0.contains(&needed) => SpriteEffects::default().with_grayscale(1.0),
            _ => SpriteEffects::default().with_outline(Color::WHITE, 2.0),
        });
    }
    for (Of(needed), mut color) in &mut lines {
        color.set_if_neq(BackgroundColor(if known.0.contains(&needed.name) { GOLD } else { DIM.darker(0.3) }));
    }
}

fn write_figures(diagnostics: Res<DiagnosticsStore>, mut text: Single<&mut IconText, With<Figures>>) {
    let draws = diagnostics.get_measurement(&ModAtlasDiagnosticsPlugin::UI_DRAW_CALLS).map_or(0.0, |draws| draws.value);
    text.set_if_neq(IconText::new(format!("draw calls: {draws}")));
}
