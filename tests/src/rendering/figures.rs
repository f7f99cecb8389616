//! Several sprites that are flipped, flashed and outlined as one.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use image::imageops::flip_horizontal;

use super::art::{BLUE, Folder, GREEN, RED, assert_same, count, plain};
use super::rig::{Rig, Setup, at};

const DEFINITIONS: &str = r#"{
    "body": (strip: Horizontal, facings: (order: [North, South]), points: {"hand": (at: (16, 10), behind: [North])}),
    "sword": (points: {"tip": (12, 2)}),
    "whole": (canvas: (48, 48), layers: [(from: "body", frames: [1]), (from: "sword", at: (24, 22))]),
}"#;

fn rig(folder: &Folder) -> Rig {
    folder.image("body", &plain(40, 20, RED)).image("sword", &plain(12, 4, BLUE)).definitions(DEFINITIONS);
    Rig::loaded_with(folder, Setup { nearest: true, ..default() })
}

fn knight(parent: &mut ChildSpawner, of_body: impl Bundle, of_sword: impl Bundle) {
    let sword = (AtlasSprite::new("sword"), AtPoint::new("hand"), OneWithParent, of_sword);
    parent.spawn((AtlasSprite::new("body"), of_body)).with_child(sword);
}

fn entity_of(rig: &mut Rig, name: &str) -> Entity {
    let world = rig.world();
    world.query::<(Entity, &AtlasSprite)>().iter(world).find(|(_, sprite)| sprite.name == name).unwrap().0
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_figure_is_flashed_and_outlined_as_one_picture_would_be() {
    let folder = Folder::new();
    let mut rig = rig(&folder);
    let (none, south) = (SpriteEffects::default(), Facing::from_degrees(180.0));
    rig.draw(|parent| knight(parent, south, ()));
    let body = entity_of(&mut rig, "body");
    let all = [none.with_outline(Color::srgb(0.0, 1.0, 0.0), 1.0), none.with_flash(Color::WHITE, 0.7), none];
    let shots = all.map(|effects| {
        rig.world().entity_mut(body).insert(effects);
        let shot = rig.shot();
        assert_eq!(rig.draw_calls(), 1.0);
        shot
    });
    assert!(count(&shots[0], GREEN) > 80);
    for (shot, effects) in shots.iter().zip(all) {
        let whole = rig.draw(|parent| _ = parent.spawn((AtlasSprite::new("whole"), effects)));
        let differing = shot.pixels().zip(whole.pixels()).filter(|(own, whole)| own != whole).count();
        assert_eq!(differing, 0, "{effects:?}");
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_flip_mirrors_a_turned_member_with_its_children_and_its_points() {
    let folder = Folder::new();
    let mut rig = rig(&folder);
    let swung = Transform::from_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let spark = children![(AtlasSprite::white(vec2(2.0, 6.0)), at(9.0, -3.0, 1.0))];
    let unflipped = rig.draw(|parent| knight(parent, Facing::from_degrees(180.0), (swung, spark)));
    let [body, sword] = ["body", "sword"].map(|name| entity_of(&mut rig, name));
    for (flip_x, expected, tip) in [(true, flip_horizontal(&unflipped), -6.0), (false, unflipped, 6.0)] {
        rig.world().get_mut::<Sprite>(body).unwrap().flip_x = flip_x;
        assert_same("the figure", &rig.shot(), &expected);
        let found = rig.world().run_system_once(move |points: Points| points.get(sword, "tip")).unwrap().unwrap();
        assert!(found.xy().abs_diff_eq(vec2(tip, 6.0), 1e-4), "{found}");
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_point_puts_a_child_behind_in_its_facings_and_a_child_that_leaves_has_its_own_look() {
    let folder = Folder::new();
    let mut rig = rig(&folder);
    rig.draw(|parent| knight(parent, (), ()));
    let [body, sword] = ["body", "sword"].map(|name| entity_of(&mut rig, name));
    for (degrees, shown) in [(0.0, 2 * 4), (180.0, 12 * 4), (0.0, 2 * 4)] {
        rig.world().entity_mut(body).insert(Facing::from_degrees(degrees));
        assert_eq!(count(&rig.shot(), BLUE), shown, "facing {degrees}");
    }
    let effects = SpriteEffects::default().with_flash(Color::WHITE, 1.0).with_outline(Color::BLACK, 1.0);
    rig.world().entity_mut(body).insert((effects, Facing::from_degrees(180.0)));
    assert_eq!(count(&rig.shot(), BLUE), 0);
    rig.world().entity_mut(sword).remove::<OneWithParent>();
    assert_eq!(count(&rig.shot(), BLUE), 12 * 4);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_flipped_figure_is_baked_as_it_is_drawn() {
    let folder = Folder::new();
    let mut rig = rig(&folder);
    let flipped = |parent: &mut ChildSpawner| knight(parent, Sprite { flip_x: true, ..default() }, ());
    rig.world().resource_mut::<LateSprites>().bake("baked", Bake::new(Vec2::splat(48.0), flipped));
    rig.finish_build();
    let live = rig.draw(flipped);
    assert_same("the bake", &rig.draw(|parent| _ = parent.spawn(AtlasSprite::new("baked"))), &live);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn members_keep_their_order_and_their_outline_beside_equal_hidden_and_nested_ones() {
    let folder = Folder::new();
    let mut rig = rig(&folder);
    let outline = SpriteEffects::default().with_outline(Color::srgb(0.0, 1.0, 0.0), 1.0);
    let gem = children![(AtlasSprite::white(Vec2::splat(2.0)), OneWithParent, at(-2.0, 0.0, 0.5))];
    let shot = rig.draw(|parent| {
        parent.spawn((Sprite::from_color(Color::BLACK, Vec2::splat(200.0)), at(0.0, 0.0, -1.0)));
        let hidden = (AtlasSprite::new("sword"), OneWithParent, Visibility::Hidden, at(0.0, 0.0, -5.0));
        let armour = (AtlasSprite::new("sword"), OneWithParent);
        parent.spawn((AtlasSprite::new("body"), outline, at(-50.0, 0.0, 0.0), children![hidden, armour]));
        knight(parent, (), gem);
    });
    assert_eq!([BLUE, [255; 4]].map(|color| count(&shot, color)), [12 * 4 + 2 * 4, 0]);
    assert_eq!(count(&shot, GREEN), 4 * 20);
}
