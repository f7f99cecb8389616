//! Sprites among the words of a text.

use std::time::Duration;

use bevy::prelude::*;
use bevy::text::{LetterSpacing, TextBounds};
use bevy::time::TimeUpdateStrategy;
use bevy_modatlas::prelude::*;
use image::RgbaImage;

use super::art::{BLUE, Folder, GREEN, RED, assert_same, count, is_near, plain};
use super::rig::{Rig, Setup};

fn art() -> Folder {
    let folder = Folder::new();
    folder.image("icons/food", &plain(8, 8, BLUE)).mod_image("sharp", "icons/food", &plain(32, 32, RED));
    folder.image("icons/blink_0", &plain(16, 8, GREEN)).image("icons/blink_1", &plain(16, 8, BLUE));
    folder.image("icons/vast", &plain(400, 10, GREEN));
    folder.definitions(r#"{"icons/blink": (pattern: "icons/blink_*", fps: 10)}"#);
    folder
}

fn rig(folder: &Folder) -> Rig {
    let mut rig = Rig::new(folder, Setup { nearest: true, ..default() });
    rig.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    rig.finish_build();
    rig
}

fn marked(text: &str) -> impl Bundle + use<> {
    (IconText::new(text).with_prefix("icons/"), TextFont::from_font_size(20.0))
}

fn area_of(color: [u8; 4], shot: &RgbaImage) -> Rect {
    let pixels = shot.enumerate_pixels().filter(|(.., pixel)| is_near(pixel.0, color));
    pixels.fold(Rect::EMPTY, |area, (x, y, _)| {
        area.union(Rect::from_corners(uvec2(x, y).as_vec2(), uvec2(x + 1, y + 1).as_vec2()))
    })
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn an_icon_has_the_fonts_size_wraps_plays_and_follows_mods_in_the_ui_and_in_the_world() {
    let folder = art();
    let mut rig = rig(&folder);
    let text = "+2 [food] per turn [blink]";
    let in_ui =
        rig.draw_ui(|parent| _ = parent.spawn((Text::default(), marked(text), Node { width: px(190), ..default() })));
    assert_eq!(rig.draw_calls(), 1.0);
    let (food, blink) = (area_of(RED, &in_ui), area_of(GREEN, &in_ui));
    assert_eq!((food.size(), blink.size()), (Vec2::splat(22.0), vec2(44.0, 22.0)));
    // After three letters of 12 pixels, and at the start of the second line of 24.
    assert!(
        food.min.abs_diff_eq(vec2(36.0, 1.0), 1.5) && blink.min.abs_diff_eq(vec2(0.0, 25.0), 1.5),
        "{food:?} {blink:?}"
    );
    assert_same("without batching", &rig.stock_shot(), &in_ui);

    let [food, blink] = [food, blink].map(|area| Rect { min: area.min + 10.0, max: area.max + 10.0 });
    let top_left = (bevy::sprite::Anchor::TOP_LEFT, Transform::from_xyz(-118.0, 118.0, 0.0));
    let in_world = rig.draw(|parent| {
        _ = parent.spawn((Text2d::default(), marked(text), TextBounds::new_horizontal(190.0), top_left))
    });
    assert_eq!((rig.draw_calls(), area_of(RED, &in_world), area_of(GREEN, &in_world)), (1.0, food, blink));
    assert_same("without batching", &rig.stock_shot(), &in_world);

    rig.world().resource_mut::<Time<Virtual>>().set_max_delta(Duration::from_secs(1));
    rig.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(110))).update();
    rig.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    assert_eq!(area_of(BLUE, &rig.shot()), blink);
    rig.world().resource_mut::<Mods>().disable("sharp").unwrap();
    rig.finish_build();
    assert_eq!(count(&rig.shot(), BLUE), 22 * 22 + 44 * 22);

    let vast = rig.draw_ui(|parent| _ = parent.spawn((Text::default(), marked("[vast][vast] so"))));
    assert_eq!(area_of(GREEN, &vast).size(), vec2(160.0, 2.0));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn what_names_no_sprite_stays_text_and_a_changed_string_shows_whole() {
    let folder = art();
    let mut rig = rig(&folder);
    let of_player = IconText::escape("[food]");
    let clan_tag = format!("[{}]", IconText::escape("food"));
    let cases = [
        ("[M] a[0] [ ] [[x]]", "[M] a[0] [ ] [[x]]"),
        ("[[food]]!", "[food]!"),
        (&of_player, "[food]"),
        (&clan_tag, "[food]"),
        ("[a][b]", "[a][b]"),
    ];
    let expected = cases
        .map(|(_, shown)| rig.draw_ui(|parent| _ = parent.spawn((Text::new(shown), TextFont::from_font_size(20.0)))));
    let mut text = Entity::PLACEHOLDER;
    rig.draw_ui(|parent| text = parent.spawn((Text::default(), marked("[food] and [food]"))).id());
    for ((written, _), expected) in cases.into_iter().zip(expected) {
        rig.world().get_mut::<IconText>(text).unwrap().text = written.to_owned();
        assert_same(written, &rig.shot(), &expected);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_bake_of_the_first_build_has_its_icons() {
    let folder = art();
    let mut rig = Rig::new(&folder, Setup { nearest: true, ..default() });
    rig.app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        let size = vec2(120.0, 30.0);
        reservations
            .bake("flat", Bake::new(size, |parent| _ = parent.spawn((Text2d::default(), marked("[M] [food]")))));
        reservations.bake("ui", Bake::ui(size, |parent| _ = parent.spawn((Text::default(), marked("[M] [food]")))));
    });
    rig.finish_build();
    for name in ["flat", "ui"] {
        let shot = rig.draw(|parent| _ = parent.spawn(AtlasSprite::new(name)));
        assert!(
            area_of(RED, &shot).size().abs_diff_eq(Vec2::splat(22.0), 1.0) && count(&shot, [255; 4]) > 20,
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn icons_keep_their_size_take_the_direction_of_the_words_and_wrap_in_a_row() {
    let folder = art();
    let mut rig = rig(&folder);
    let spaced = rig.draw_ui(|parent| _ = parent.spawn((Text::default(), marked("a[food]b"), LetterSpacing::Px(8.0))));
    assert_eq!(area_of(RED, &spaced).size(), Vec2::splat(22.0));

    let hebrew = rig.draw_ui(|parent| _ = parent.spawn((Text::default(), marked("א [food] 2 [blink] ב"))));
    let (first, second) = (area_of(RED, &hebrew), area_of(GREEN, &hebrew));
    assert!(!second.is_empty() && second.max.x < first.min.x, "{first:?} {second:?}");

    let narrow = Node { width: px(50), ..default() };
    let row = rig.draw_ui(|parent| _ = parent.spawn((Text::default(), marked(&"[food]".repeat(6)), narrow)));
    assert_eq!((count(&row, RED), area_of(RED, &row).height()), (6 * 22 * 22, 2.0 * 24.0 + 22.0));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_text_can_be_cloned_and_restyled_and_leaves_nothing_behind() {
    let folder = art();
    let mut rig = rig(&folder);
    let (words, font) = (Text::new("[M] b"), TextFont::from_font_size(20.0));
    let behind = TextBackgroundColor(Color::srgb(0.0, 1.0, 0.0));
    let plain = rig.draw_ui(|parent| _ = parent.spawn((words.clone(), font.clone())));
    let backed = rig.draw_ui(|parent| _ = parent.spawn((words.clone(), font.clone(), behind)));

    let mut text = Entity::PLACEHOLDER;
    rig.draw_ui(|parent| text = parent.spawn((Text::default(), marked("[M] b"))).id());
    rig.world().entity_mut(text).insert(Underline);
    assert_ne!(rig.shot(), plain);
    rig.world().entity_mut(text).remove::<Underline>();
    assert_same("without the line", &rig.shot(), &plain);
    rig.world().entity_mut(text).insert(behind);
    assert_eq!(area_of(GREEN, &rig.shot()), area_of(GREEN, &backed));

    rig.world().entity_mut(text).remove::<TextBackgroundColor>().insert(marked("a [food]"));
    let original = rig.shot();
    let clone = rig.world().entity_mut(text).clone_and_spawn_with_opt_out(|cloner| _ = cloner.linked_cloning(true));
    rig.world().despawn(text);
    assert_same("a clone", &rig.shot(), &original);
    rig.world().entity_mut(clone).remove::<IconText>().insert(words);
    assert_same("without the markup", &rig.shot(), &plain);

    let icon = rig.world().spawn((TextIcon::new("icons/food"), font, ChildOf(clone))).id();
    rig.world().entity_mut(clone).insert(Text::default());
    assert_eq!(count(&rig.shot(), RED), 22 * 22);
    rig.world().entity_mut(icon).remove::<TextIcon>().insert(TextSpan::new("[M] b"));
    assert_same("without the icon", &rig.shot(), &plain);
}
