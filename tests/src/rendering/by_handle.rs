//! Plain sprites and nodes that hold a frame's handles.

use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy_modatlas::prelude::*;
use image::{GenericImage, RgbaImage};

use super::art::{Folder, assert_same, figure};
use super::rig::{Rig, Setup, at};

/// Three frames that are trimmed differently, under a 2× pack. `whole/<n>` are the pack's frames as files.
fn walker() -> (Folder, Rig, Vec<Handle<Image>>) {
    let (folder, strip) = (Folder::new(), |scale| {
        let mut strip = RgbaImage::new(72 * scale, 20 * scale);
        (0..3).for_each(|at| strip.copy_from(&figure(scale, at.into()), 24 * scale * at, 0).unwrap());
        strip
    });
    folder.image("walk", &strip(1)).mod_image("hd", "walk", &strip(2));
    folder.definitions(r#"{"walk": (grid: (frame: (24, 20)))}"#);
    (0..3).for_each(|at| _ = folder.image(&format!("whole/{at}"), &figure(2, at)));
    let mut rig = Rig::loaded_with(&folder, Setup { nearest: true, ..default() });
    let whole = (0..3).map(|at| rig.loose(&format!("whole/{at}"))).collect();
    (folder, rig, whole)
}

#[derive(Resource)]
struct Index(usize);

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_sprite_is_where_and_as_large_as_the_untrimmed_frame_while_the_game_steps_its_index() {
    let (_folder, mut rig, whole) = walker();
    let frame = rig.atlas().get("walk").unwrap().frames()[0].clone();
    // As an animation crate may, after the plugin's own systems.
    let step = |index: Res<Index>, mut sprites: Query<&mut Sprite>| {
        let is_behind =
            |sprite: &Mut<Sprite>| sprite.texture_atlas.as_ref().is_some_and(|it| it.index % 3 != index.0 % 3);
        sprites.iter_mut().filter(is_behind).for_each(|mut it| it.texture_atlas.as_mut().unwrap().index = index.0);
    };
    rig.app.insert_resource(Index(0)).add_systems(PostUpdate, step.after(ModAtlasSystems::Draw));
    let spawn = |parent: &mut ChildSpawner, plain: Sprite, scale: f32| {
        let sized = |size: Vec2| (scale > 1.0).then_some(size);
        let own = Sprite { custom_size: sized(vec2(24.0, 20.0)), ..plain };
        let rect = Some(Rect::new(0.0, 4.0 * scale, 12.0 * scale, 20.0 * scale));
        let tiled = SpriteImageMode::Tiled { tile_x: true, tile_y: false, stretch_value: 1.0 / scale };
        for (sprite, anchor, x, y) in [
            (own.clone(), Anchor::CENTER, -80.0, 80.0),
            (Sprite { flip_x: true, flip_y: true, ..own.clone() }, Anchor::BOTTOM_LEFT, -20.0, 60.0),
            (Sprite { custom_size: Some(vec2(48.0, 20.0)), flip_x: true, ..own.clone() }, Anchor::CENTER, -60.0, 0.0),
            (Sprite { rect, custom_size: sized(vec2(12.0, 16.0)), ..own.clone() }, Anchor::TOP_RIGHT, 80.0, 20.0),
            (Sprite { image_mode: tiled, custom_size: Some(vec2(72.0, 20.0)), ..own }, Anchor::CENTER, 0.0, -80.0),
        ] {
            parent.spawn((sprite, anchor, at(x, y, 0.0).with_scale(Vec3::splat(2.0))));
        }
    };
    let expected = whole.iter().map(|image| rig.draw(|parent| spawn(parent, image.clone().into(), 2.0)));
    let expected: Vec<_> = expected.collect();
    // They keep their art, as a game's handles from before a switch do.
    rig.world().resource_mut::<Mods>().choose([""; 0]);
    rig.finish_build();
    rig.draw(|parent| spawn(parent, Sprite::from_atlas_image(frame.image.clone(), frame.texture_atlas.clone()), 1.0));
    for index in [0, 1, 2, 4] {
        let is_cut = |sprite: &Mut<Sprite>| sprite.rect.is_some() || sprite.image_mode != SpriteImageMode::Auto;
        let step_early = move |mut sprites: Query<&mut Sprite>, wanted: Res<Index>| {
            for mut sprite in sprites.iter_mut().filter(|sprite| is_cut(sprite) && wanted.0 == index) {
                sprite.texture_atlas.as_mut().unwrap().index = index;
            }
        };
        rig.app.insert_resource(Index(index)).add_systems(Update, step_early);
        assert_same(&format!("index {index}"), &rig.shot(), &expected[index % 3]);
    }
    assert_same("by Bevy", &rig.stock_shot(), &expected[1]);
    rig.app.add_systems(Update, |sprites: Query<(&Sprite, &Anchor)>| {
        assert_eq!(sprites.iter().filter(|(sprite, _)| sprite.custom_size.is_none()).count(), 3);
        assert_eq!(sprites.iter().filter(|(_, anchor)| **anchor == Anchor::CENTER).count(), 3);
    });
    rig.app.update();
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn so_is_a_node() {
    let (_folder, mut rig, whole) = walker();
    rig.world().insert_resource(UiScale(2.0));
    let frame = rig.atlas().get("walk").unwrap().frames()[0].clone();
    for (index, image) in whole.into_iter().enumerate() {
        let size = |width, height| Node { width: px(width), height: px(height), ..default() };
        let mut draw = |node: ImageNode, natural: Node| {
            rig.draw_ui(|parent| {
                parent.spawn((node.clone(), natural));
                parent.spawn((node.clone().with_flip_x(), size(48, 40)));
                parent.spawn((node.with_mode(NodeImageMode::Stretch), size(48, 20)));
            })
        };
        let ours = ImageNode::from_atlas_image(frame.image.clone(), frame.texture_atlas.clone().with_index(index));
        assert_same(&format!("index {index}"), &draw(ours, default()), &draw(image.into(), size(24, 20)));
    }
}
