//! Our batches beside Bevy's: draw calls, and the CPU's time for a frame.

use std::path::Path;

use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy_modatlas::FrameHandles;
use bevy_modatlas::prelude::*;
use modatlas::{Group, Output};

use crate::Result;
use crate::measure::{median, table};
use crate::offscreen::{Offscreen, VIEW};

/// Frames until a new scene is drawn whole, and counted.
const SETTLING: usize = 4;
const TIMED: usize = 3;

#[derive(Component)]
struct Moving(Vec2);

#[derive(Component)]
struct InScene;

#[derive(Clone, Copy)]
enum Drawn {
    /// Plain `Sprite`s of the same frames, with batching off.
    ByBevy,
    ByUs,
    WithEffects,
}

pub fn run(game: &Path, runs: usize) -> Result {
    let (mut draw_rows, mut time_rows) = (Vec::new(), Vec::new());
    let all = Group::new("all", ["**"]);
    let paged = [16_384, 4096, 2048].map(|side| all.clone().with_page_size(side));
    for group in paged.into_iter().chain([all.with_output(Output::Image)]) {
        let groups = move |settings: &mut modatlas::Settings| settings.groups = vec![group.clone()];
        let mut app = Offscreen::new(|plugin| {
            plugin.with_root(game).configure_game(move |game| _ = game.configure(groups.clone()))
        });
        app.0.add_systems(Update, wander);
        app.load()?;
        let pages = app.0.world().resource::<ModAtlas>().pages().len();

        let mut row = format!("| {pages} |");
        for (labels, drawn) in [0, 600].into_iter().flat_map(|labels| [(labels, Drawn::ByBevy), (labels, Drawn::ByUs)])
        {
            show(&mut app, 10_000, 32.0, labels, drawn)?;
            row += &format!(" {} |", draw_calls(&mut app)?);
        }
        draw_rows.push(row);

        // Tiny sprites keep a software device's share of a frame short.
        let mut time = |drawn| show(&mut app, 100_000, 2.0, 0, drawn).and_then(|()| app.frame_times(TIMED));
        let round = |_| Ok([time(Drawn::ByBevy)?, time(Drawn::ByUs)?, time(Drawn::WithEffects)?]);
        let rounds = (0..runs).map(round).collect::<Result<Vec<_>>>()?;
        let [stock, ours, effects] = [0, 1, 2].map(|drawn| median(rounds.iter().map(|round| round[drawn].cpu)));
        let [stock_whole, whole] = [0, 1].map(|drawn| median(rounds.iter().map(|round| round[drawn].whole)));
        let ratio = median(rounds.iter().map(|[stock, ours, _]| ours.cpu / stock.cpu));
        time_rows.push(format!(
            "| {pages} | {stock:.1} | {ours:.1} | {ratio:.2} | {effects:.1} | {stock_whole:.0} | {whole:.0} |"
        ));
    }
    table(
        "Draw calls for 10,000 sprites",
        &["textures", "Bevy", "modatlas", "Bevy, with labels", "modatlas, with labels"],
    );
    println!("{}", draw_rows.join("\n"));
    let columns = ["textures", "Bevy CPU", "modatlas CPU", "÷ Bevy", "with effects", "Bevy whole", "modatlas whole"];
    table("Milliseconds a frame, for 100,000 moving sprites", &columns);
    println!("{}", time_rows.join("\n"));
    Ok(())
}

fn wander(mut sprites: Query<(&mut Transform, &mut Moving)>) {
    for (mut transform, mut moving) in &mut sprites {
        transform.translation += moving.0.extend(0.0);
        moving.0 = -moving.0;
    }
}

/// Replaces the scene by `count` sprites of at most `side` pixels, at random depths, and as many bars as `labels`.
fn show(app: &mut Offscreen, count: usize, side: f32, labels: usize, drawn: Drawn) -> Result {
    let world = app.0.world_mut();
    for old in world.query_filtered::<Entity, With<InScene>>().iter(world).collect::<Vec<_>>() {
        world.despawn(old);
    }
    world.resource_mut::<ModAtlasSettings>().batching = !matches!(drawn, Drawn::ByBevy);
    let atlas = world.resource::<ModAtlas>().clone();
    let sprites: Vec<_> = atlas.iter().collect();
    let mut random = fastrand::Rng::with_seed(1);
    let place = |random: &mut fastrand::Rng| {
        let place = (vec2(random.f32(), random.f32()) - 0.5) * (VIEW.as_vec2() - 32.0);
        (InScene, Transform::from_translation(place.extend(900.0 * random.f32())), Moving(vec2(random.f32(), 0.5)))
    };
    for index in 0..count {
        let sprite = sprites[random.usize(..sprites.len())];
        let shrink = (side / sprite.size().max_element()).min(1.0);
        let (plain, anchor) = by_hand(&sprite.frames()[0], shrink);
        let mut entity = world.spawn(place(&mut random));
        let named = AtlasSprite::new(sprite.name().to_owned()).with_size(sprite.size() * shrink);
        let effects = SpriteEffects::default().with_flash(Color::hsl((index % 8) as f32 * 45.0, 1.0, 0.5), 0.5);
        match drawn {
            Drawn::ByBevy => entity.insert((plain, anchor)),
            Drawn::ByUs => entity.insert(named),
            Drawn::WithEffects => entity.insert((named, effects)),
        };
    }
    for label in 0..labels {
        world.spawn((Text2d::new(label.to_string()), TextFont::from_font_size(10.0), place(&mut random)));
        world.spawn((Sprite::from_color(Color::WHITE, vec2(20.0, 3.0)), place(&mut random)));
    }
    app.frames(SETTLING).map(drop)
}

/// A frame's rect on its page, placed without the plugin's help.
fn by_hand(frame: &FrameHandles, shrink: f32) -> (Sprite, Anchor) {
    let (kept, whole) = (frame.rect.size().as_vec2(), frame.source_size.as_vec2());
    let off_center = (frame.offset.as_vec2() + (kept - whole) / 2.0) * vec2(1.0, -1.0);
    let (rect, custom_size) = (Some(frame.rect.as_rect()), Some(frame.size * shrink * kept / whole));
    (Sprite { image: frame.image.clone(), rect, custom_size, ..default() }, Anchor(-off_center / kept))
}

fn draw_calls(app: &mut Offscreen) -> Result<u32> {
    let logged = app.draws();
    let diagnostics = app.0.world().resource::<DiagnosticsStore>();
    let counted = diagnostics.get_measurement(&ModAtlasDiagnosticsPlugin::DRAW_CALLS).map(|calls| calls.value);
    if counted != Some(logged.into()) {
        return Err(format!("wgpu logged {logged} draws, and the diagnostic says {counted:?}").into());
    }
    Ok(logged)
}
