//! A bake looks like its live entities, and leaves nothing behind.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy::render::gpu_readback::ReadbackComplete;
use bevy::sprite_render::AlphaMode2d;
use bevy_modatlas::prelude::*;

use super::art::{BLUE, Folder, GREEN, RED, assert_same, count, figure, noise, plain};
use super::rig::{Rig, Setup, at};

const SIZE: Vec2 = vec2(100.0, 80.0);

fn badge(parent: &mut ChildSpawner) {
    let world = parent.world_mut();
    let image = world.load_asset("images/loose.png");
    let (disc, wedge) = (world.add_asset::<Mesh>(Circle::new(14.0)), world.add_asset::<Mesh>(Triangle2d::default()));
    let glass = world.add_asset::<ColorMaterial>(ColorMaterial::from_color(Color::srgba(0.2, 0.5, 1.0, 0.4)));
    let solid = world.add_asset::<ColorMaterial>(ColorMaterial {
        alpha_mode: AlphaMode2d::Opaque,
        ..Color::srgb(0.9, 0.9, 0.2).into()
    });
    parent.spawn((Sprite::from_image(image), at(-30.0, 24.0, 0.0)));
    parent.spawn((AtlasSprite::new("icon"), at(0.0, 20.0, 1.0).with_scale(Vec3::splat(1.5))));
    parent.spawn((AtlasSprite::white(vec2(80.0, 6.0)), Sprite::from_color(Color::WHITE.with_alpha(0.1), Vec2::ONE)));
    parent.spawn((Mesh2d(disc), MeshMaterial2d(glass), at(12.1, 8.1, 2.0)));
    parent.spawn((Mesh2d(wedge), MeshMaterial2d(solid), at(35.1, 25.1, 0.0).with_scale(vec3(17.0, 19.0, 1.0))));
    parent.spawn((Text2d::new("Iron 7"), at(0.0, -20.0, 3.0)));
}

fn card(parent: &mut ChildSpawner) {
    let border_radius = BorderRadius::all(px(12));
    let node = Node { width: px(90), height: px(70), align_items: AlignItems::Center, border_radius, ..default() };
    parent.spawn((node, BackgroundColor(Color::srgba(0.1, 0.2, 0.8, 0.5)))).with_children(|parent| {
        parent.spawn(AtlasNode::new("icon"));
        parent.spawn(Text::new("Oak"));
        parent.spawn((Text::new("Ash"), Node { display: Display::None, ..default() }));
    });
}

fn modded_icon() -> Folder {
    let folder = Folder::new();
    folder.image("loose", &figure(1, 0)).image("icon", &figure(1, 1)).mod_image("sharp", "icon", &figure(2, 2));
    folder
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_bake_of_sprites_meshes_and_text_equals_its_live_entities_at_each_scale() {
    let folder = modded_icon();
    let mut rig = Rig::new(&folder, Setup::default());
    rig.app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        reservations.bake("badge1", Bake::new(SIZE, badge)).bake("badge2", Bake::new(SIZE, badge).with_scale(2.0));
    });
    rig.finish_build();
    assert!(!rig.atlas().problems().iter().any(Problem::is_error), "{:?}", rig.atlas().problems());
    let _loaded = rig.loose("loose");
    for (name, scale) in [("badge1", 1.0), ("badge2", 2.0)] {
        rig.set_scale_factor(scale);
        let live = rig.draw(badge);
        assert_same(name, &rig.draw(|parent| _ = parent.spawn(AtlasSprite::new(name))), &live);
        assert_eq!((rig.atlas().get(name).unwrap().size(), rig.draw_calls()), (SIZE, 1.0));
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_bake_of_a_ui_tree_equals_its_live_nodes_at_each_scale() {
    let folder = modded_icon();
    let mut rig = Rig::new(&folder, Setup::default());
    rig.app.insert_resource(UiScale(3.0)).add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        reservations.bake("card0", Bake::ui(SIZE, card)).bake("card1", Bake::ui(SIZE, card));
        reservations.bake("card2", Bake::ui(SIZE, card).with_scale(2.0));
    });
    rig.finish_build();
    rig.world().insert_resource(UiScale(1.0));
    for (name, scale) in [("card0", 1.0), ("card1", 1.0), ("card2", 2.0)] {
        rig.set_scale_factor(scale);
        let live = rig.draw_ui(card);
        assert_same(name, &rig.draw_ui(|parent| _ = parent.spawn(AtlasNode::new(name))), &live);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_bake_is_cut_at_its_size_gives_way_to_a_mod_and_leaves_nothing_behind() {
    let folder = Folder::new();
    folder.image("red", &plain(8, 8, RED)).mod_image("paint", "replaced", &plain(20, 20, BLUE));
    let mut rig = Rig::loaded(&folder);
    rig.shot();
    let census = |world: &mut World| {
        let pages = world.resource::<ModAtlas>().pages().len();
        let things = world.query_filtered::<(), Or<(With<Visibility>, With<RenderLayers>, With<Observer>)>>();
        let layouts = world.resource::<Assets<TextureAtlasLayout>>().len();
        ({ things }.iter(world).count(), world.resource::<Assets<Image>>().len() - pages, layouts)
    };
    let (things, images, layouts) = census(rig.world());

    rig.app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        let square = |side: f32, z: f32| {
            Bake::new(Vec2::splat(20.0), move |parent| {
                parent.spawn((AtlasSprite::new("red").with_size(Vec2::splat(side)), at(0.0, 0.0, z)));
            })
        };
        let green = Bake::new(Vec2::splat(20.0), |parent| {
            parent.spawn(Sprite::from_color(Color::srgb(0.0, 1.0, 0.0), Vec2::splat(20.0)));
        });
        reservations.bake("a", green.clone()).bake("b", square(150.0, 5.0)).bake("c", green);
        reservations.bake("replaced", square(20.0, 0.0));
    });
    rig.world().resource_mut::<Mods>().rebuild();
    let film = rig.film();
    rig.finish_build();
    assert!(rig.end_film(film).iter().all(|frame| count(frame, RED) == 0), "the game's camera saw a bake");
    // Each of the three new sprites has a layout. The old atlas is dropped on another thread.
    rig.until("only the atlas is left", |rig| census(rig.world()) == (things, images, layouts + 3));

    let shot = rig.draw(|parent| {
        for (name, x) in [("a", -60.0), ("b", -20.0), ("c", 20.0), ("replaced", 60.0)] {
            parent.spawn((AtlasSprite::new(name), at(x, 0.0, 0.0)));
        }
    });
    assert_eq!([GREEN, RED, BLUE].map(|color| count(&shot, color)), [800, 400, 400]);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn five_hundred_portraits_take_at_most_two_readbacks() {
    #[derive(Resource, Default)]
    struct Readbacks(u32);

    fn color(index: u32) -> [u8; 4] {
        [(index % 25 * 10) as u8, (index / 25 * 12) as u8, 30, 255]
    }
    let folder = Folder::new();
    let mut rig = Rig::new(folder.image("frame", &noise(120, 120, 0)), Setup::default());
    rig.app.init_resource::<Readbacks>();
    rig.app.add_observer(|_: On<ReadbackComplete>, mut readbacks: ResMut<Readbacks>| readbacks.0 += 1);
    rig.app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        for index in 0..500 {
            let [red, green, blue, _] = color(index);
            let portrait = Bake::new(Vec2::splat(120.0), move |parent| {
                let tint = Sprite::from_color(Color::srgb_u8(red, green, blue), Vec2::ONE);
                parent.spawn(AtlasSprite::new("frame"));
                parent.spawn((AtlasSprite::white(Vec2::splat(80.0)), tint, at(0.0, 0.0, 1.0)));
            });
            reservations.bake(&format!("portraits/{index}"), portrait);
        }
    });
    rig.finish_build();
    assert!((1..=2).contains(&rig.world().resource::<Readbacks>().0));

    let pixel = |index: u32| uvec2(index % 25, index / 25) * 10 + 5;
    let shot = rig.draw(|parent| {
        for index in 0..500 {
            let sprite = AtlasSprite::new(format!("portraits/{index}")).with_size(Vec2::splat(10.0));
            parent.spawn((sprite, at(pixel(index).x as f32 - 128.0, 128.0 - pixel(index).y as f32, 0.0)));
        }
    });
    for index in 0..500 {
        assert!(super::art::is_near(shot[pixel(index).into()].0, color(index)), "portrait {index}");
    }
    assert_eq!(rig.draw_calls(), 1.0);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn no_y_sort_of_the_games_reorders_a_bake() {
    fn y_sort(mut sprites: Query<&mut Transform, With<AtlasSprite>>) {
        sprites.iter_mut().for_each(|mut transform| transform.translation.z = -2000.0 * transform.translation.y);
    }
    fn global_y_sort(mut sprites: Query<&mut GlobalTransform, With<Sprite>>) {
        for mut transform in &mut sprites {
            *transform = GlobalTransform::from_translation(transform.translation().with_z(-transform.translation().y));
        }
    }
    let sorts: [fn(&mut App); 3] = [
        |app| _ = app.add_systems(Update, y_sort),
        |app| _ = app.add_systems(PostUpdate, y_sort.before(TransformSystems::Propagate)),
        |app| _ = app.add_systems(Last, global_y_sort),
    ];
    let folder = Folder::new();
    folder.image("under", &plain(16, 16, RED)).image("over", &plain(16, 16, GREEN));
    for sort in sorts {
        let mut rig = Rig::new(&folder, Setup { plugin: Some(sort), ..default() });
        let layers = |parent: &mut ChildSpawner| {
            parent.spawn((AtlasSprite::new("under"), at(0.0, -2.0, 0.0)));
            let nested = children![(AtlasSprite::new("over"), at(0.0, 2.0, 1.0))];
            parent.spawn((Transform::default(), Visibility::default(), nested));
        };
        rig.world().resource_mut::<LateSprites>().bake("both", Bake::new(Vec2::splat(32.0), layers));
        rig.finish_build();
        let shot = rig.draw(|parent| _ = parent.spawn(AtlasSprite::new("both")));
        assert_eq!([count(&shot, GREEN), count(&shot, RED)], [16 * 16, 16 * 4]);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn only_a_query_that_names_a_bakes_camera_finds_it() {
    #[derive(Resource, Default)]
    struct Runs {
        frames: u32,
        with_one_camera: u32,
        with_a_bake: u32,
    }
    let folder = modded_icon();
    let mut rig = Rig::new(&folder, Setup::default());
    let single = |_: Single<&Camera>, _: Single<&mut Transform, With<Camera2d>>, mut runs: ResMut<Runs>| {
        runs.with_one_camera += 1;
    };
    let watch = |cameras: Query<&Camera, With<BakeCamera>>, others: Query<&BakeEntity>, mut runs: ResMut<Runs>| {
        runs.frames += 1;
        runs.with_a_bake += u32::from(!cameras.is_empty() && !others.is_empty());
    };
    rig.app.init_resource::<Runs>().add_systems(First, single).add_systems(Update, (single, watch));
    rig.app.add_systems(PostUpdate, (single, single.after(TransformSystems::Propagate))).add_systems(Last, single);
    rig.app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        reservations.bake("badge", Bake::new(SIZE, badge)).bake("card", Bake::ui(SIZE, card));
    });
    rig.finish_build();
    assert!(!rig.atlas().problems().iter().any(Problem::is_error), "{:?}", rig.atlas().problems());
    let runs = rig.world().resource::<Runs>();
    assert!(runs.with_a_bake > 0);
    assert_eq!(runs.with_one_camera, 5 * runs.frames);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_bake_shows_what_a_live_entity_does_for_a_missing_clip() {
    let folder = Folder::new();
    folder.image("sheet", &noise(48, 16, 0)).image("still", &noise(16, 16, 1)).definitions(
        r#"{"sheet": (strip: Horizontal, clips: {"idle": (start: 1, length: 1), "fire": (start: 2, length: 1)})}"#,
    );
    let units = |parent: &mut ChildSpawner| {
        parent.spawn((AtlasSprite::new("sheet"), Clip::new("fire"), at(-40.0, 0.0, 0.0)));
        parent.spawn((AtlasSprite::new("sheet"), Clip::new("swim"), at(-20.0, 0.0, 0.0)));
        parent.spawn(AtlasSprite::new("sheet"));
        parent.spawn((AtlasSprite::new("sheet").with_frame(0), at(20.0, 0.0, 0.0)));
        parent.spawn((AtlasSprite::new("still"), Clip::new("swim"), at(40.0, 0.0, 0.0)));
    };
    let mut rig = Rig::new(&folder, Setup::default());
    rig.world().resource_mut::<LateSprites>().bake("units", Bake::new(SIZE, units));
    rig.finish_build();
    assert_eq!(rig.atlas().problems(), []);
    let live = rig.draw(units);
    assert_same("the units", &rig.draw(|parent| _ = parent.spawn(AtlasSprite::new("units"))), &live);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn additive_light_with_nothing_behind_it_is_baked_as_it_looks_on_black() {
    let folder = Folder::new();
    let mut rig = Rig::new(folder.image("glow", &figure(1, 0)), Setup::default());
    let glow = |parent: &mut ChildSpawner| {
        parent.spawn((AtlasSprite::new("glow"), SpriteEffects::default().with_additive(true)));
    };
    rig.world().insert_resource(ClearColor(Color::BLACK));
    rig.world().resource_mut::<LateSprites>().bake("baked", Bake::new(SIZE, glow));
    rig.finish_build();
    let live = rig.draw(glow);
    assert!(live.pixels().any(|pixel| pixel.0[0] > 100));
    assert_same("the glow", &rig.draw(|parent| _ = parent.spawn(AtlasSprite::new("baked"))), &live);
}
