//! The first load, in a game with no states.

use std::thread;

use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel};
use bevy::image::TextureAtlasPlugin;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use modatlas::ProblemCode;

use super::harness::*;

#[test]
fn a_game_without_states_gets_pages_layouts_and_one_message() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    app.step(3);
    assert_eq!(["grass", "Knight", "snow"].map(|name| app.color(name)), [GREEN, BLUE, WHITE].map(Some));
    assert_eq!(app.atlas().get("knight").unwrap().mod_id(), "winter");
    assert_eq!((app.atlas().pages().len(), app.asset_counts().0), (1, 1));
    assert_eq!(app.atlas().problems(), []);
    let [ready] = &app.heard().ready[..] else { panic!("{:?}", app.heard().ready) };
    assert_eq!(ready.changed, ["grass", "knight", "snow"].map(Into::into));
    assert!(ready.is_full_build);
}

#[test]
fn assets_are_found_where_bevy_finds_them_and_mods_beside_them() {
    let game = GameFolder::with_winter();
    game.rename("assets", "data");
    let assets = AssetPlugin { file_path: game.path("data").to_str().unwrap().into(), ..default() };
    let mut app = complete(App::new(), assets, ModAtlasPlugin::default().without_cache());
    app.settle();
    assert_eq!((app.color("grass"), app.color("knight")), (Some(GREEN), Some(BLUE)));
    assert_eq!(app.mods().game().load_order_path, Some(game.path("mods/load_order.ron")));
}

#[test]
fn the_default_folders_are_below_bevys_base_path() {
    let mut app = app(ModAtlasPlugin::default().without_cache());
    let (root, mods) = (bevy::asset::io::file::FileAssetReader::get_base_path(), app.mods());
    assert_eq!(mods.game().base.path(), Some(&*root.join("assets")));
    assert_eq!(mods.game().mod_directories, [root.join("mods")]);
}

#[test]
fn updates_go_on_while_frames_load_and_progress_only_rises() {
    let game = GameFolder::new();
    let mut app = app(game.plugin());
    let gate = std::sync::Arc::new(std::sync::OnceLock::new());
    let (waiting, main_thread) = (gate.clone(), thread::current().id());
    let request = Request::new("knight").mutate(move |frame, _| {
        assert_ne!(thread::current().id(), main_thread);
        frame.pixels_mut().fill(*waiting.wait());
    });
    app.add_systems(Reserve, move |mut reservations: ResMut<Reservations>| {
        reservations.add("ghost", request.clone());
    });
    app.until(|app| app.status().fraction() > 0.0);
    app.step(5);
    assert!(app.status().is_building() && !app.status().is_ready() && app.status().fraction() < 1.0);

    gate.set(WHITE).unwrap();
    let mut fractions = Vec::new();
    app.until(|app| {
        fractions.push(app.status().fraction());
        app.status().is_ready()
    });
    assert!(fractions.is_sorted() && fractions.last() == Some(&1.0), "{fractions:?}");
    assert_eq!(app.color("ghost"), Some(WHITE));
}

#[test]
fn a_held_build_waits_and_keeps_only_its_last_reservations() {
    let game = GameFolder::new();
    let mut app = app(game.plugin());
    app.insert_resource(Hold).add_systems(Reserve, |hold: Option<Res<Hold>>, mut to_make: ResMut<Reservations>| {
        to_make.add(if hold.is_some() { "early" } else { "final" }, Request::new("knight"));
    });
    app.until(|app| app.heard().reserves == 10);
    assert!(app.status().is_building() && !app.status().is_ready());
    app.release();
    app.settle();
    assert_eq!((app.color("early"), app.color("final")), (None, Some(RED)));
    assert!(!app.world().contains_resource::<Reservations>());
}

#[test]
fn a_game_can_narrow_what_is_reserved() {
    let game = GameFolder::with_winter();
    let mut app = app(game.plugin());
    app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        reservations.select(["s*"]).include("grass");
    });
    app.settle();
    assert_eq!(app.atlas().iter().map(|sprite| sprite.name()).collect::<Vec<_>>(), ["grass", "snow"]);
}

#[test]
fn a_bake_without_a_renderer_is_a_problem_and_a_placeholder_unless_a_mod_draws_it() {
    let game = GameFolder::with_winter();
    let mut app = app(game.plugin());
    app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        for name in ["portrait", "snow"] {
            reservations.bake(name, Bake::new(vec2(8.0, 8.0), |_| unreachable!("nothing can draw it")));
        }
    });
    let portrait = app.spawn(AtlasSprite::new("portrait"));
    app.settle();
    let bakes = app.atlas().problems().iter().filter(|problem| problem.code == ProblemCode::BakeFailed);
    let bakes: Vec<_> = bakes.map(|problem| (problem.is_error(), problem.sprite.as_deref())).collect();
    assert_eq!(bakes, [(false, Some("portrait"))]);
    assert!(app.shows_placeholder(portrait));
    assert_eq!(app.color("snow"), Some(WHITE));
}

#[test]
fn an_unknown_name_shows_the_placeholder_and_warns_once_with_a_suggestion() {
    let body = || {
        let game = GameFolder::new();
        let mut app = app(game.plugin());
        app.add_plugins(LogPlugin::default());
        let entities = [app.spawn(AtlasSprite::new("knigth")), app.spawn(AtlasSprite::new("knigth"))];
        let known = app.spawn(AtlasSprite::new("knight"));
        app.settle();
        app.mods().rebuild();
        app.settle();
        assert!(entities.iter().all(|&entity| app.shows_placeholder(entity)) && !app.shows_placeholder(known));
    };
    alone(body, |log| {
        let warnings: Vec<_> = log.lines().filter(|line| line.contains("WARN")).collect();
        assert!(matches!(warnings[..], [line] if line.contains("`knigth`") && line.contains("mean `knight`")), "{log}");
    });
}

#[test]
fn the_plugins_systems_are_in_one_order_among_themselves() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), TextureAtlasPlugin))
        .init_asset::<Image>()
        .init_asset::<AtlasMaterial>();
    let labels = [PreUpdate.intern(), PostUpdate.intern()];
    for label in labels {
        // Takes the place of the one with Bevy's own systems.
        let mut schedule = Schedule::new(label);
        schedule.set_build_settings(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() });
        app.add_schedule(schedule);
    }
    let plugin = ModAtlasPlugin::during(Screen::Loading).then(Screen::Playing).on_failure(Screen::Failed);
    app.add_plugins(plugin.without_cache());
    for label in labels {
        app.world_mut().schedule_scope(label, |world, schedule| {
            assert!(schedule.initialize(world).is_ok(), "{label:?} is ambiguous");
            assert!(schedule.systems_len() >= 3);
        });
    }
}

#[test]
fn a_sprite_has_one_layout_however_many_textures_its_frames_lie_on() {
    let game = GameFolder::new();
    game.write("assets/images/walk.png", strip(&[GREEN, BLUE, WHITE]))
        .write("assets/sprites/walk.ron", r#"{"walk": (strip: Horizontal)}"#)
        .write("assets/atlas.ron", r#"(groups: [(name: "loose", sprites: ["walk"], output: Image)])"#);
    let app = game.load();
    let [first, second, third] = app.atlas().get("walk").unwrap().frames() else {
        panic!("the strip has three frames")
    };
    assert!(first.image != second.image && second.image != third.image);
    assert_eq!(first.texture_atlas.layout, third.texture_atlas.layout);
    assert_eq!(third.texture_atlas.texture_rect(app.world().resource()), Some(third.rect));
}

#[test]
fn an_inspector_finds_the_settings_and_the_status() {
    let app = GameFolder::new().load();
    let registry = app.world().resource::<AppTypeRegistry>().read();
    for name in ["ModAtlasSettings", "AtlasStatus"] {
        assert!(registry.get_with_short_type_path(name).unwrap().data::<ReflectResource>().is_some(), "{name}");
    }
}

#[test]
fn a_bevy_image_can_be_reserved() {
    let game = GameFolder::new();
    let mut app = app(game.plugin());
    app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        reservations.add_image("plain", &Image::default(), 1.0).unwrap();
    });
    app.settle();
    assert_eq!(app.color("plain"), Some([255; 4]));
}

#[test]
fn a_page_of_data_is_not_srgb() {
    let game = GameFolder::new();
    game.write("assets/atlas.ron", r#"(groups: [(name: "tables", sprites: ["noise"], kind: Data)])"#);
    game.write("assets/images/noise.png", png(RED)).write("assets/images/hero.png", png(RED));
    let app = game.load();
    let is_srgb = |name| {
        let page = &app.atlas().get(name).unwrap().frames()[0].image;
        app.resource::<Assets<Image>>().get(page).unwrap().texture_descriptor.format.is_srgb()
    };
    assert_eq!([is_srgb("noise"), is_srgb("hero")], [false, true]);
}
