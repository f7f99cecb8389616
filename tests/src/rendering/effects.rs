//! Flashes, greys, outlines and light.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use image::{Rgba, RgbaImage};

use super::art::{BLUE, Folder, GREEN, RED, assert_same, count, is_near, plain};
use super::rig::{Rig, Setup, at};

fn none() -> SpriteEffects {
    SpriteEffects::default()
}

fn bytes(red: f32, green: f32, blue: f32) -> [u8; 4] {
    Color::linear_rgb(red, green, blue).to_srgba().to_u8_array()
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn each_changes_only_its_own_entity_and_all_share_a_draw() {
    let folder = Folder::new();
    let mut rig = Rig::loaded(folder.image("red", &plain(10, 10, RED)));
    rig.world().insert_resource(ClearColor(Color::linear_rgb(0.0, 0.25, 0.0)));
    let cases = [
        (none(), 1.0, RED),
        (none().with_flash(Color::WHITE, 1.0), 1.0, [255; 4]),
        (none().with_flash(Color::linear_rgb(0.0, 0.0, 1.0), 0.25), 1.0, bytes(0.75, 0.0, 0.25)),
        (none().with_flash(Color::WHITE, 1.0), 0.5, bytes(0.5, 0.625, 0.5)),
        (none().with_grayscale(1.0), 1.0, bytes(0.2126, 0.2126, 0.2126)),
        (none().with_grayscale(0.5), 1.0, bytes(0.6063, 0.1063, 0.1063)),
        (none().with_additive(true), 1.0, bytes(1.0, 0.25, 0.0)),
        (none().with_additive(true), 0.5, bytes(0.5, 0.25, 0.0)),
        (none(), 0.5, bytes(0.5, 0.125, 0.0)),
        (SpriteEffects::team(Color::BLACK), 1.0, RED),
        (
            none().with_grayscale(f32::NAN).with_flash(Color::WHITE, f32::NAN).with_outline(Color::WHITE, f32::NAN),
            1.0,
            RED,
        ),
    ];
    let shot = rig.draw(|parent| {
        for (index, (effects, alpha, _)) in (0u8..).zip(cases) {
            let (x, color) = (f32::from(index) * 20.0 - 108.0, Color::WHITE.with_alpha(alpha));
            parent.spawn((AtlasSprite::new("red"), Sprite { color, ..default() }, effects, at(x, 0.0, x)));
            let square = Sprite::from_color(Color::srgba(1.0, 0.0, 0.0, alpha), Vec2::splat(10.0));
            parent.spawn((square, effects, at(x, 20.0, x)));
        }
    });
    for (index, (effects, _, expected)) in (0..).zip(cases) {
        let drawn = [128, 108].map(|y| shot[(20 + 20 * index, y)].0);
        assert!(drawn.iter().all(|&drawn| is_near(drawn, expected)), "{effects:?}: {drawn:?}, not {expected:?}");
    }
    assert_eq!(rig.draw_calls(), 1.0);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn an_outline_surrounds_a_trimmed_frame_and_takes_nothing_from_its_neighbours() {
    let is_inside = |x: i32, y: i32| (2..5).contains(&x) && (4..11).contains(&y) || (5..9).contains(&x) && y == 10;
    let shape = RgbaImage::from_fn(16, 16, |x, y| Rgba(if is_inside(x as i32, y as i32) { RED } else { [0; 4] }));
    let folder = Folder::new();
    (0..12).for_each(|index| _ = folder.image(&format!("neighbour{index}"), &plain(4 + index, 9 - index / 3, BLUE)));
    folder.image("shape", &shape).settings(r#"(groups: [(name: "default", filter: Nearest)])"#);
    for width in [1, 3] {
        // With room for the rim, on every side.
        let rimmed = RgbaImage::from_fn(24, 24, |x, y| {
            let (x, y, reach) = (x as i32 - 4, y as i32 - 4, || -width..=width);
            let mut around = reach().flat_map(|across| reach().map(move |down| ivec2(across, down)));
            let nearest = around.by_ref().filter(|step| is_inside(x + step.x, y + step.y));
            let distance = nearest.map(|step| step.as_vec2().length()).fold(f32::INFINITY, f32::min);
            let cover = (width as f32 + 1.0 - distance).clamp(0.0, 1.0);
            Rgba(if distance == 0.0 { RED } else { [0, 255, 0, (cover * 255.0).round() as u8] })
        });
        folder.image(&format!("rimmed{width}"), &rimmed);
    }
    let mut rig = Rig::loaded_with(&folder, Setup { nearest: true, ..default() });
    let loose = rig.loose("shape");
    let place = |x: f32| at(x, 0.0, 0.0).with_scale(Vec3::splat(3.0));
    let flipped = || Sprite { flip_x: true, flip_y: true, ..default() };
    for width in [1u8, 3] {
        let effects = none().with_outline(Color::srgb(0.0, 1.0, 0.0), width.into());
        let outlined = rig.draw(|parent| {
            parent.spawn((AtlasSprite::new("shape"), effects, place(-80.0)));
            parent.spawn((AtlasSprite::new("shape"), flipped(), effects, place(0.0)));
            parent.spawn((Sprite::from_image(loose.clone()), effects, place(80.0)));
        });
        let by_hand = rig.draw(|parent| {
            for (x, sprite) in [(-80.0, default()), (0.0, flipped()), (80.0, default())] {
                parent.spawn((AtlasSprite::new(format!("rimmed{width}")), sprite, place(x)));
            }
        });
        assert_same(&format!("{width} wide"), &outlined, &by_hand);
        assert!(count(&outlined, GREEN) > 500 && count(&outlined, BLUE) == 0);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn text_and_nodes_flash_too() {
    let folder = Folder::new();
    let mut rig = Rig::loaded(folder.image("red", &plain(10, 10, RED)));
    let flash = none().with_flash(Color::srgb(0.0, 0.0, 1.0), 1.0);
    let flashing = rig.draw(|parent| _ = parent.spawn((Text2d::new("Iron 7"), flash)));
    let blue = rig.draw(|parent| _ = parent.spawn((Text2d::new("Iron 7"), TextColor(Color::srgb(0.0, 0.0, 1.0)))));
    assert_same("text", &flashing, &blue);
    let nodes = rig.draw_ui(|parent| {
        parent.spawn((AtlasNode::new("red"), flash));
        parent.spawn(AtlasNode::new("red"));
    });
    assert_eq!([count(&nodes, BLUE), count(&nodes, RED)], [100, 100]);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn an_outline_is_as_wide_as_asked_around_a_plain_color_and_a_stretched_sprite() {
    let folder = Folder::new();
    let mut rig = Rig::loaded(folder.image("red", &plain(10, 10, RED)));
    let (size, outline) = (vec2(80.0, 20.0), none().with_outline(Color::srgb(0.0, 1.0, 0.0), 2.0));
    let color = Color::srgb(1.0, 0.0, 0.0);
    let shots = [
        rig.draw(|parent| _ = parent.spawn((Sprite::from_color(color, size), outline))),
        rig.draw(|parent| _ = parent.spawn((AtlasSprite::white(size), Sprite { color, ..default() }, outline))),
        rig.draw(|parent| _ = parent.spawn((AtlasSprite::new("red").with_size(size), outline))),
    ];
    for shot in shots {
        let drawn = shot.pixels().filter(|&&pixel| pixel != shot[(0, 0)]).count();
        assert_eq!(count(&shot, RED), 80 * 20);
        assert!(count(&shot, GREEN) >= 2 * 2 * (80 + 20) && drawn <= 84 * 24, "{drawn}, {}", count(&shot, GREEN));
    }
    let glyph = |effects| {
        move |parent: &mut ChildSpawner| _ = parent.spawn((Text2d::new("7"), TextFont::from_font_size(90.0), effects))
    };
    assert_same("text has none", &rig.draw(glyph(outline)), &rig.draw(glyph(none())));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn nodes_with_effects_use_their_pages_mip_levels_in_one_draw_and_a_hidden_one_is_right_when_shown() {
    let checkers = RgbaImage::from_fn(64, 64, |x, y| Rgba(if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    let folder = Folder::new();
    folder.image("fine", &checkers).settings(r#"(groups: [(name: "default", mip_levels: 3)])"#);
    let (mut rig, mut nodes) = (Rig::loaded(&folder), Vec::new());
    let small = || (AtlasNode::new("fine"), Node { width: px(13), height: px(13), ..default() });
    let without = rig.draw_ui(|parent| (0..3).for_each(|_| _ = parent.spawn(small())));
    rig.draw_ui(|parent| {
        let mut hidden = |gray| parent.spawn((small(), none().with_grayscale(gray), Visibility::Hidden)).id();
        nodes = [1.0, 1.0, 0.5].map(&mut hidden).into();
    });
    nodes.iter().for_each(|&node| _ = rig.world().entity_mut(node).insert(Visibility::Visible));
    assert_same("gray art", &rig.shot(), &without);
    assert_eq!(rig.draw_calls(), 1.0);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_node_has_the_outline_of_a_sprite() {
    let folder = Folder::new();
    let mut rig = Rig::loaded(folder.image("figure", &super::art::figure(1, 0)));
    let (outlined, size) = (none().with_outline(LinearRgba::RED, 6.0), vec2(72.0, 60.0));
    let sprite = rig.draw(|parent| _ = parent.spawn((AtlasSprite::new("figure").with_size(size), outlined)));
    let node = Node { width: px(size.x), height: px(size.y), left: px(92), top: px(98), ..default() };
    assert!(count(&sprite, RED) > 500);
    assert_same(
        "the node",
        &rig.draw_ui(|parent| _ = parent.spawn((AtlasNode::new("figure"), node, outlined))),
        &sprite,
    );
}
