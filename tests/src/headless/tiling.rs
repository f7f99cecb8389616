//! No mod turns a tiled sprite into countless quads.

use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::harness::*;

const MOST_EACH: usize = 65_536;

/// The base's `floor` is 32×32, and the mod `odd` has this `definition` of it.
fn with_floor(definition: &str) -> GameFolder {
    let game = GameFolder::new();
    game.write("assets/images/floor.png", png_of(32, 32, |_, _| RED))
        .write("mods/odd/images/dot.png", png_of(1, 1, |_, _| BLUE))
        .write("mods/odd/sprites/all.ron", format!(r#"{{ "floor": {definition} }}"#));
    game
}

fn floor(side: f32) -> AtlasSprite {
    AtlasSprite::new("floor").with_size(Vec2::splat(side)).with_fill(Fill::Tile)
}

fn quads(app: &App, entity: Entity) -> usize {
    let sprite = app.component::<Sprite>(entity);
    let texture_rect = match &sprite.texture_atlas {
        Some(atlas) => atlas.texture_rect(app.resource()).unwrap().as_rect(),
        None => sprite.rect.unwrap(),
    };
    count_slices(sprite, texture_rect)
}

#[cfg(bevy_0_20)]
#[path = "../../../crates/bevy_modatlas/src/version/v0_20/slices.rs"]
mod slices;

/// This Bevy leaves the cutting to us.
#[cfg(bevy_0_20)]
fn count_slices(sprite: &Sprite, texels: Rect) -> usize {
    let mut slices = Vec::new();
    slices::cut(sprite, sprite.custom_size.unwrap(), texels, Vec2::ZERO, &mut slices);
    slices.len()
}

/// As Bevy's own code cuts the sprite.
#[cfg(not(bevy_0_20))]
fn count_slices(sprite: &Sprite, texture_rect: Rect) -> usize {
    match sprite.image_mode {
        SpriteImageMode::Tiled { tile_x, tile_y, stretch_value } => {
            let whole =
                bevy::sprite::TextureSlice { texture_rect, draw_size: sprite.custom_size.unwrap(), offset: Vec2::ZERO };
            whole.tiled(stretch_value, (tile_x, tile_y)).len()
        }
        SpriteImageMode::Sliced(ref slicer) => slicer.compute_slices(texture_rect, sprite.custom_size).len(),
        _ => 1,
    }
}

#[test]
fn tiny_and_thin_tiles_grow_until_the_mod_is_switched_off() {
    for definition in
        ["(size: (1, 1))", "(size: (0.001, 0.001))", r#"(from: "dot")"#, r#"(from: "dot", size: (1, 1e9))"#]
    {
        let game = with_floor(definition);
        let mut app = game.load();
        assert!(!app.atlas().problems().iter().any(Problem::is_error), "{:?}", app.atlas().problems());
        let entity = app.spawn(floor(1024.0));
        for _ in 0..3 {
            app.update();
            let quads = quads(&app, entity);
            assert!((MOST_EACH / 4..=MOST_EACH).contains(&quads), "{definition}: {quads}");
        }
        app.mods().disable("odd").unwrap();
        app.settle();
        assert_eq!(quads(&app, entity), 32 * 32, "{definition}");
    }
}

#[test]
fn a_huge_size_is_bounded_where_the_game_gives_none() {
    let game = with_floor("(size: (1, 1e6))");
    let mut app = game.load();
    let entity = app.spawn(AtlasSprite::new("floor").with_fill(Fill::Tile));
    app.update();
    assert_eq!(quads(&app, entity), 62_500);
}

#[test]
fn the_games_own_tiling_is_bounded_and_then_given_back() {
    let tile = SliceScaleMode::Tile { stretch_value: 1.0 };
    let sliced =
        SpriteImageMode::Sliced(TextureSlicer { center_scale_mode: tile, sides_scale_mode: tile, ..default() });
    let tiled = SpriteImageMode::Tiled { tile_x: true, tile_y: true, stretch_value: 1.0 };
    for (definition, image_mode, modded, unmodded) in [
        (
            "(nine_slice: (left: 16, right: 15, top: 16, bottom: 15))",
            sliced,
            4 + 124 * 124 + 4 * 124,
            4 + 34 * 34 + 4 * 34,
        ),
        (r#"(from: "dot")"#, tiled, 255 * 255, 32 * 32),
    ] {
        let game = with_floor(definition);
        if matches!(image_mode, SpriteImageMode::Sliced(_)) {
            game.write(
                "assets/sprites/all.ron",
                r#"{ "floor": (nine_slice: (left: 1, right: 1, top: 1, bottom: 1)) }"#,
            );
        }
        let mut app = game.load();
        let entity = app.spawn((floor(1020.0).with_fill(Fill::Stretch), Sprite { image_mode, ..default() }));
        app.step(3);
        assert_eq!(quads(&app, entity), modded, "{definition}");
        app.mods().disable("odd").unwrap();
        app.settle();
        assert_eq!(quads(&app, entity), unmodded, "{definition}");
    }
}

#[test]
fn each_frame_of_an_animation_is_bounded() {
    let game = with_floor(r#"(sequence: ["base:floor", "dot"], fps: 8)"#);
    let mut app = game.load();
    let entity = app.spawn(floor(16_384.0));
    for frame in [1, 0, 1, 0] {
        app.update();
        assert_eq!((app.component::<Playback>(entity).frame(), quads(&app, entity)), (frame, MOST_EACH));
    }
}

#[test]
fn many_sprites_share_one_bound_and_modest_ones_keep_their_tiles() {
    let game = with_floor("(size: (1, 1))");
    let mut app = game.load();
    let modest = app.spawn(AtlasSprite::new("grass").with_size(Vec2::splat(40.0)).with_fill(Fill::Tile));
    let floors: Vec<_> = (0..60).map(|_| app.spawn(floor(128.0))).collect();
    app.update();
    assert_eq!(floors.iter().map(|&floor| quads(&app, floor)).collect::<Vec<_>>(), [64 * 64; 60]);
    assert_eq!(quads(&app, modest), 100);

    floors[1..].iter().for_each(|&floor| _ = app.world_mut().despawn(floor));
    app.update();
    assert_eq!(quads(&app, floors[0]), 128 * 128);
}

#[test]
fn enlarged_tiles_are_warned_of_once_and_then_left_alone() {
    let body = || {
        let game = with_floor("(size: (1, 1))");
        let mut app = app(game.plugin());
        app.add_plugins(LogPlugin::default());
        let [entity, _] = [(); 2].map(|()| app.spawn(floor(4096.0)));
        app.settle();
        app.step(2);
        let last_write = |app: &App| app.world().entity(entity).get_ref::<Sprite>().unwrap().last_changed();
        let written = last_write(&app);
        app.step(3);
        assert_eq!(last_write(&app), written);
    };
    alone(body, |log| {
        let warnings: Vec<_> = log.lines().filter(|line| line.contains("WARN")).collect();
        assert!(matches!(warnings[..], [line] if line.contains("`floor` from `odd`")), "{log}");
    });
}
