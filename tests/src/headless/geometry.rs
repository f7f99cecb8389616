//! A trimmed frame is drawn where its untrimmed image would be.

use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy_modatlas::prelude::*;

use super::harness::*;

const SOURCE: Vec2 = vec2(32.0, 20.0);
/// The centre of the one blue texel, y down.
const MARK: Vec2 = vec2(5.5, 12.5);

fn off_center_art() -> GameFolder {
    let game = GameFolder::new();
    let texel = |x, y| match (x, y) {
        (5, 12) => BLUE,
        (4..13, 9..17) => RED,
        _ => [0; 4],
    };
    game.write("assets/images/flag.png", png_of(32, 20, texel));
    game
}

/// Where Bevy draws a point of a picture, given as shares of it with y down.
fn place(share: Vec2, size: Vec2, anchor: Vec2, flip: BVec2) -> Vec2 {
    let share = Vec2::select(flip, 1.0 - share, share);
    (vec2(share.x - 0.5, 0.5 - share.y) - anchor) * size
}

#[track_caller]
fn assert_drawn_as_untrimmed(app: &App, entity: Entity, size: Vec2, anchor: Vec2) {
    let sprite = app.component::<Sprite>(entity);
    let (atlas, flip) = (sprite.texture_atlas.as_ref().unwrap(), BVec2::new(sprite.flip_x, sprite.flip_y));
    let rect = atlas.texture_rect(app.resource()).unwrap().size();
    assert!(rect.as_vec2().cmplt(SOURCE).all(), "the frame is trimmed");
    let at = app.texels(&sprite.image, atlas).iter().position(|&texel| texel == BLUE).unwrap() as u32;
    let mark = (uvec2(at % rect.x, at / rect.x).as_vec2() + 0.5) / rect.as_vec2();

    let quad = sprite.custom_size.unwrap();
    let drawn = place(mark, quad, app.component::<Anchor>(entity).0, flip);
    let expected = place(MARK / SOURCE, size, anchor, flip);
    assert!(drawn.abs_diff_eq(expected, 1e-3), "{drawn} for {expected}");
    assert!((quad / rect.as_vec2()).abs_diff_eq(size / SOURCE, 1e-4), "a texel keeps its size");
}

#[test]
fn any_anchor_flip_and_size_puts_each_texel_where_the_untrimmed_image_has_it() {
    let game = off_center_art();
    let mut app = game.load();
    let entity = app.spawn(AtlasSprite::new("flag"));
    for anchor in [Anchor::CENTER, Anchor::BOTTOM_LEFT, Anchor::TOP_RIGHT, Anchor(vec2(0.3, -1.7))] {
        for size in [None, Some(vec2(96.0, 7.0))] {
            let mut wanted = app.world_mut().get_mut::<AtlasSprite>(entity).unwrap();
            (wanted.anchor, wanted.size) = (Some(anchor), size);
            for flip in [(false, false), (true, false), (false, true), (true, true)] {
                let mut sprite = app.world_mut().get_mut::<Sprite>(entity).unwrap();
                (sprite.flip_x, sprite.flip_y) = flip;
                app.update();
                assert_drawn_as_untrimmed(&app, entity, size.unwrap_or(SOURCE), anchor.0);
            }
        }
    }
}

#[test]
fn a_definitions_anchor_and_size_are_the_default_for_plain_sprites_too() {
    let game = off_center_art();
    game.write("assets/sprites/flag.ron", r#"{ "flag": (anchor: (0.0, -0.5), size: (64, 40)) }"#);
    let mut app = game.load();
    let plain = app.atlas().get("flag").unwrap().frames()[0].sprite();
    for entity in [app.spawn(plain), app.spawn(AtlasSprite::new("flag"))] {
        app.update();
        assert_drawn_as_untrimmed(&app, entity, 2.0 * SOURCE, vec2(0.0, -0.5));
    }
}

#[test]
fn the_color_stays_the_games_and_a_still_sprite_is_written_only_once() {
    let game = GameFolder::new();
    let mut app = game.load();
    let entity = app.spawn((AtlasSprite::new("knight"), Sprite { color: Color::BLACK, ..default() }));
    app.update();
    let last_write = |app: &App| app.world().entity(entity).get_ref::<Sprite>().unwrap().last_changed();
    let written = last_write(&app);
    app.step(3);
    assert_eq!((app.component::<Sprite>(entity).color, last_write(&app)), (Color::BLACK, written));
}
