//! What is on screen while the atlas is replaced.

use std::time::Duration;

use bevy::prelude::*;
use bevy::render::error_handler::{ErrorType, RenderErrorHandler, RenderErrorPolicy};
use bevy::render::render_resource::PollType;
use bevy::render::renderer::RenderDevice;
use bevy_modatlas::prelude::*;

use super::art::{BLUE, Folder, GREEN, RED, assert_same, assert_within, count, figure, noise, plain};
use super::rig::{Rig, Setup, at, device_settings};
use crate::headless::harness::square_image;

fn bake_of(name: &'static str) -> Bake {
    Bake::new(Vec2::splat(16.0), move |parent| _ = parent.spawn(AtlasSprite::new(name)))
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn no_frame_is_blank_or_mixed_while_a_mod_is_switched() {
    const BUDGET: usize = 4096;
    let folder = Folder::new();
    for (seed, name) in (0..).zip(["a", "far", "own", "panel"]) {
        folder.image(name, &noise(64, 64, seed)).mod_image("winter", name, &noise(64, 64, seed + 10));
    }
    folder.definitions(r#"{"panel": (nine_slice: (left: 8, right: 8, top: 8, bottom: 8))}"#).settings(
        r#"(groups: [(name: "far", sprites: ["far"], mip_levels: 3), (name: "own", sprites: ["own"], output: Image)])"#,
    );
    let mut rig =
        Rig::new(&folder, Setup { settings: Some(|settings| settings.upload_bytes_per_frame = BUDGET), ..default() });
    rig.app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| _ = reservations.bake("baked", bake_of("a")));
    rig.finish_build();
    rig.world().spawn(AtlasNode::new("a"));
    let before = rig.draw(|parent| {
        parent.spawn((AtlasSprite::new("a"), at(-80.0, 0.0, 0.0)));
        parent.spawn(AtlasSprite::new("far").with_size(Vec2::splat(16.0)));
        parent.spawn((AtlasSprite::new("own"), at(80.0, 0.0, 0.0)));
        parent.spawn((AtlasSprite::new("baked"), at(0.0, 80.0, 0.0)));
        parent.spawn((AtlasSprite::new("panel").with_size(vec2(200.0, 70.0)), at(0.0, -80.0, 0.0)));
    });

    let film = rig.film();
    rig.world().resource_mut::<Mods>().disable("winter").unwrap();
    let mut uploading_frames = 0;
    rig.until("the swap", |rig| {
        let status = rig.world().resource::<AtlasStatus>();
        uploading_frames += usize::from(status.fraction() > 0.9);
        !status.is_building()
    });
    let frames = rig.end_film(film);
    let after = frames.last().unwrap();
    assert!(uploading_frames >= 4, "the pages went up in {uploading_frames} frames");
    for (x, y) in [(48, 128), (128, 128), (208, 128), (128, 48), (128, 208), (20, 20)] {
        assert_ne!(before[(x, y)], after[(x, y)], "the sprite at {x}, {y} didn't follow");
    }
    let old = frames.iter().take_while(|frame| **frame == before).count();
    assert!(old >= 4, "{old} old frames");
    frames[old..].iter().for_each(|frame| assert_within(0, "a frame after the old ones", frame, after, |_| true));
    assert_eq!(after[(16, 96)], noise(64, 64, 0)[(0, 0)]);
    assert_eq!(after[(79, 159)], noise(64, 64, 0)[(63, 63)]);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn old_pages_leave_the_device_and_on_request_before_the_new_come() {
    const SIDE: u32 = 2048;
    let folder = Folder::new();
    folder.image("map", &plain(SIDE, SIDE, RED)).mod_image("winter", "map", &plain(SIDE, SIDE, BLUE));
    let mut rig = Rig::loaded(&folder);
    rig.world().spawn(AtlasSprite::new("map"));
    let pages_on_device = |rig: &mut Rig| {
        let report = rig.world().resource::<RenderDevice>().wgpu_device().generate_allocator_report().unwrap();
        let large = report.allocations.iter().filter(|allocation| allocation.size >= u64::from(SIDE * SIDE * 4));
        // An upload's buffer is as large, and lasts until the device has run the copy.
        large.filter(|allocation| allocation.name.contains("texture")).count()
    };
    for switch in [Mods::disable, Mods::enable] {
        switch(&mut rig.world().resource_mut::<Mods>(), "winter").unwrap();
        rig.until("both pages are there", |rig| pages_on_device(rig) == 2);
        rig.finish_build();
        rig.until("the old page is freed", |rig| pages_on_device(rig) == 1);
    }

    rig.world().resource_mut::<ModAtlasSettings>().free_before_upload = true;
    rig.world().spawn(AtlasNode::new("map"));
    rig.world().resource_mut::<Mods>().disable("winter").unwrap();
    rig.until("the swap", |rig| {
        assert!(pages_on_device(rig) <= 1);
        !rig.world().resource::<AtlasStatus>().is_building()
    });
    assert_eq!(count(&rig.shot(), RED), 256 * 256);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_late_sprite_and_a_late_bake_are_tidied_without_a_frame_that_differs() {
    let folder = Folder::new();
    let mut rig = Rig::loaded(folder.image("leaf", &plain(16, 16, GREEN)));
    rig.world().resource_mut::<ModAtlasSettings>().fold_in_after = Duration::MAX;
    let mut late = rig.world().resource_mut::<LateSprites>();
    late.add_image("avatar", &square_image(16, RED), 1.0).unwrap();
    late.bake("baked", bake_of("leaf"));
    rig.finish_build();
    let before = rig.draw(|parent| {
        for (index, name) in (0u8..).zip(["leaf", "avatar", "leaf", "baked"]) {
            parent.spawn((AtlasSprite::new(name), at(f32::from(index) * 20.0, 0.0, index.into())));
        }
    });
    assert_eq!((count(&before, GREEN), count(&before, RED), rig.draw_calls()), (768, 256, 1.0));

    let film = rig.film();
    rig.world().resource_mut::<ModAtlasSettings>().fold_in_after = Duration::ZERO;
    rig.until("they are tidied", |rig| rig.atlas().summary().unwrap().page_bytes < 6 << 10);
    assert!(rig.end_film(film).iter().all(|frame| *frame == before));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_bake_follows_its_hot_reloaded_input() {
    let folder = Folder::new();
    folder.image("leaf", &plain(16, 16, GREEN)).image("sky", &plain(16, 16, BLUE));
    let settings =
        |settings: &mut ModAtlasSettings| (settings.hot_reload, settings.fold_in_after) = (true, Duration::MAX);
    let mut rig = Rig::new(&folder, Setup { settings: Some(settings), ..default() });
    rig.app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        reservations.bake("tree", bake_of("leaf")).bake("cloud", bake_of("sky"));
    });
    rig.finish_build();
    let shot = rig.draw(|parent| {
        parent.spawn(AtlasSprite::new("tree"));
        parent.spawn((AtlasSprite::new("cloud"), at(30.0, 0.0, 0.0)));
    });
    assert_eq!([GREEN, RED, BLUE].map(|color| count(&shot, color)), [256, 0, 256]);
    let layout_of = |rig: &Rig, name| rig.atlas().get(name).unwrap().frames()[0].texture_atlas.layout.id();
    let [leaf, cloud] = ["leaf", "cloud"].map(|name| layout_of(&rig, name));

    folder.image("leaf", &plain(16, 16, RED));
    rig.until("the input is reloaded", |rig| layout_of(rig, "leaf") != leaf);
    let shot = rig.shot();
    assert_eq!([GREEN, RED, BLUE].map(|color| count(&shot, color)), [0, 256, 256]);
    assert_eq!(layout_of(&rig, "cloud"), cloud);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn the_pages_come_back_after_the_device_is_lost() {
    let folder = Folder::new();
    let mut rig = Rig::new(folder.image("figure", &figure(2, 0)), Setup { in_step: true, ..default() });
    rig.app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        reservations.bake("baked", bake_of("figure"));
    });
    rig.finish_build();
    rig.world().spawn(AtlasNode::new("figure"));
    let before = rig.draw(|parent| {
        parent.spawn(AtlasSprite::new("figure"));
        parent.spawn((AtlasSprite::new("baked"), at(60.0, 0.0, 0.0)));
    });
    let page = |rig: &Rig| rig.atlas().pages().next().unwrap().image.id();
    let lost = page(&rig);
    // The game hasn't asked for this mod.
    folder.mod_image("installed_since", "figure", &plain(16, 16, RED));

    rig.world().insert_resource(RenderErrorHandler(|error, _, _| {
        assert!(matches!(error.ty, ErrorType::DeviceLost), "{error:?}");
        RenderErrorPolicy::Recover(device_settings().into())
    }));
    let device = rig.world().resource::<RenderDevice>().clone();
    // Bevy panics over a readback that the loss interrupts.
    device.poll(PollType::wait_indefinitely()).unwrap();
    device.wgpu_device().destroy();
    _ = device.poll(PollType::wait_indefinitely());
    rig.until("the pages are made again", |rig| page(rig) != lost);
    assert_same("on the new device", &rig.shot(), &before);
}

/// The names of the bakes that come before a camera in the build that follows `change`.
fn bakes_drawn_in(rig: &mut Rig, change: impl FnOnce(&mut Rig)) -> Vec<String> {
    let mut drawn = Vec::new();
    change(rig);
    rig.until("the build is done", |rig| {
        let mut roots = rig.world().query_filtered::<(&Name, &Visibility), With<BakeEntity>>();
        let shown = roots.iter(rig.world()).filter(|(_, visibility)| **visibility != Visibility::Hidden);
        drawn.extend(shown.map(|(name, _)| name.replace("bake ", "")));
        !rig.world().resource::<AtlasStatus>().is_building()
    });
    drawn.sort();
    drawn.dedup();
    drawn
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_bake_is_drawn_again_only_when_something_that_it_shows_has_changed() {
    #[derive(Component)]
    struct OfTheGame;
    #[derive(Resource)]
    struct Flag(Handle<Image>);
    let folder = Folder::new();
    folder.image("leaf", &plain(16, 16, GREEN)).image("sky", &plain(16, 16, BLUE));
    folder.mod_image("autumn", "leaf", &plain(16, 16, RED)).mod_image("other", "extra", &plain(4, 4, RED));
    let mut rig = Rig::new(&folder, default());
    let flag = rig.world().add_asset(square_image(4, RED));
    rig.world().insert_resource(Flag(flag.clone()));
    rig.app.add_systems(Reserve, |mods: Res<Mods>, flag: Res<Flag>, mut reservations: ResMut<Reservations>| {
        let (size, flag) = (Vec2::splat(16.0), flag.0.clone());
        let count = mods.list().iter().filter(|info| info.state == ModState::Loaded).count().to_string();
        let card = || (Node::default(), children![AtlasNode::new("sky"), Text::new("A")]);
        reservations.bake("tree", bake_of("leaf")).bake("cloud", bake_of("sky"));
        reservations.bake("card", Bake::ui(size, move |parent| _ = parent.spawn(card())));
        reservations.bake("label", Bake::new(size, |parent| _ = parent.spawn(Text2d::new("B"))));
        reservations.bake("count", Bake::new(size, move |parent| _ = parent.spawn(Text2d::new(count.clone()))));
        reservations.bake("flag", Bake::new(size, move |parent| _ = parent.spawn(Sprite::from_image(flag.clone()))));
        reservations.bake("own", Bake::new(size, |parent| _ = parent.spawn((AtlasSprite::new("sky"), OfTheGame))));
    });
    rig.finish_build();
    let disable = |id: &'static str| move |rig: &mut Rig| rig.world().resource_mut::<Mods>().disable(id).unwrap();
    assert_eq!(bakes_drawn_in(&mut rig, disable("other")), ["count", "own"]);
    assert_eq!(bakes_drawn_in(&mut rig, disable("autumn")), ["count", "own", "tree"]);
    let add_late = |rig: &mut Rig| _ = rig.world().resource_mut::<LateSprites>().bake("late", bake_of("sky"));
    assert_eq!(bakes_drawn_in(&mut rig, add_late), ["late"]);
    let repaint = |rig: &mut Rig| {
        rig.world().resource_mut::<Assets<Image>>().insert(&flag, square_image(4, BLUE)).unwrap();
        rig.world().resource_mut::<Mods>().rebuild();
    };
    assert_eq!(bakes_drawn_in(&mut rig, repaint), ["flag", "own"]);
    let shot = rig.draw(|parent| {
        parent.spawn(AtlasSprite::new("tree"));
        parent.spawn((AtlasSprite::new("cloud"), at(30.0, 0.0, 0.0)));
        parent.spawn((AtlasSprite::new("flag"), at(60.0, 0.0, 0.0)));
    });
    assert_eq!([GREEN, RED, BLUE].map(|color| count(&shot, color)), [256, 0, 256 + 16]);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn changes_and_tidying_on_the_device_give_the_picture_of_a_fresh_load() {
    const NAMES: [&str; 8] = ["a", "b", "c", "far/a", "far/b", "blocks/a", "blocks/b", "late/a"];
    let folder = Folder::new();
    folder.settings(
        r#"(groups: [(name: "far", sprites: ["far/*"], mip_levels: 3), (name: "late", sprites: ["late/*"], on_demand: true),
            (name: "blocks", sprites: ["blocks/*"], compress: true, mip_levels: 2)])"#,
    );
    for (seed, name) in (0..).zip(NAMES) {
        folder.image(name, &noise(20 + seed, 31 - seed, seed.into()));
    }
    for (seed, name) in (20..).zip(["a", "far/b", "blocks/a", "late/a"]) {
        folder.mod_image("large", name, &noise(120, 100, seed));
    }
    let scene = |parent: &mut ChildSpawner| {
        for (index, name) in (0u8..).zip(NAMES) {
            let x = f32::from(index) * 30.0 - 110.0;
            parent.spawn((AtlasSprite::new(name).with_size(vec2(29.0, 60.0)), at(x, 40.0, 0.0)));
            parent.spawn((AtlasSprite::new(name).with_size(Vec2::splat(7.0)), at(x, -40.0, 0.0)));
        }
    };
    let start = || {
        let mut rig = Rig::loaded(&folder);
        rig.draw(scene);
        rig.until("the group is loaded", |rig| rig.atlas().get("late/a").unwrap().is_loaded());
        rig
    };
    let bytes = |rig: &Rig| rig.atlas().summary().unwrap().page_bytes;
    // Only one rig can exist at a time. Each saves the choice for the next.
    let [with, without] = [Mods::disable, Mods::enable].map(|switch| {
        let mut fresh = start();
        let outcome = (fresh.shot(), bytes(&fresh));
        switch(&mut fresh.world().resource_mut::<Mods>(), "large").unwrap();
        outcome
    });
    assert!(with.1 > 2 * without.1);
    // In a smaller level, a frame's border is not quite the same at a page's edge. So of sprites with levels, only the middles count.
    let counts = |at: Vec2| {
        let (column, across) = ((at.x - 3.0).div_euclid(30.0), ((at.x - 3.0).rem_euclid(30.0) - 15.0).abs());
        let is_middle = across < 12.0 && (at.y - 88.0).abs() < 27.0 || across < 2.0 && (at.y - 168.0).abs() < 2.0;
        is_middle || !(3.0..7.0).contains(&column)
    };
    let mut rig = start();
    for (is_on, (picture, fresh_bytes)) in [(false, &without), (true, &with), (false, &without)] {
        rig.world().resource_mut::<ModAtlasSettings>().fold_in_after = Duration::MAX;
        let mut mods = rig.world().resource_mut::<Mods>();
        if is_on { mods.enable("large") } else { mods.disable("large") }.unwrap();
        rig.finish_build();
        assert_within(2, "after the switch", &rig.shot(), picture, counts);
        rig.world().resource_mut::<ModAtlasSettings>().fold_in_after = Duration::ZERO;
        rig.until("the pages are tidy", |rig| bytes(rig) * 4 <= fresh_bytes * 5);
        assert_within(2, "after tidying", &rig.shot(), picture, counts);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_change_that_the_budget_cant_hold_twice_still_comes_whole_in_one_frame() {
    const BUDGET: u64 = 330 << 10;
    let folder = Folder::new();
    folder.image("map", &plain(256, 256, RED)).mod_image("night", "map", &plain(256, 256, BLUE));
    let settings = |settings: &mut ModAtlasSettings| settings.texture_budget = Some(BUDGET);
    let mut rig = Rig::loaded_with(&folder, Setup { settings: Some(settings), ..default() });
    rig.draw(|parent| _ = parent.spawn(AtlasSprite::new("map")));
    let film = rig.film();
    rig.world().resource_mut::<Mods>().disable("night").unwrap();
    rig.until("the swap", |rig| {
        let pages =
            rig.world().resource::<Assets<Image>>().iter().filter(|(_, image)| image.size().max_element() > 256);
        assert_eq!(pages.count(), 1);
        !rig.world().resource::<AtlasStatus>().is_building()
    });
    let reds: Vec<_> = rig.end_film(film).iter().map(|frame| (count(frame, RED), count(frame, BLUE))).collect();
    assert!(reds.is_sorted() && reds.iter().all(|&colors| colors == (0, 65_536) || colors == (65_536, 0)), "{reds:?}");
    assert_eq!(reds.last(), Some(&(65_536, 0)));
}
