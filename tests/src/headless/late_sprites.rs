//! Sprites that a game adds after loading.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use modatlas::ProblemCode;

use super::harness::*;

fn painted(color: Texel) -> Request {
    Request::new("knight").mutate(move |frame, _| frame.pixels_mut().fill(color))
}

#[test]
fn late_sprites_of_each_kind_share_one_page_with_room_to_spare() {
    let game = GameFolder::new();
    let mut app = game.load();
    let team = app.spawn(AtlasSprite::new("team"));
    app.late().add("team", painted(BLUE));
    app.settle();
    app.late().define("banner", Definition::composite(["knight", "grass"].map(Definition::from_sprite)));
    app.late().add_image("avatar", &Image::default(), 1.0).unwrap();
    app.settle();
    assert_eq!(app.heard().ready.iter().filter(|ready| ready.is_full_build).count(), 1);
    assert_eq!((app.drawn(team), app.color("banner"), app.color("avatar")), (BLUE, Some(GREEN), Some(WHITE)));
    assert_eq!(app.atlas().pages().len(), 2);

    app.tidy();
    assert_eq!(app.drawn(team), BLUE);
    assert!(app.atlas().summary().unwrap().page_bytes < 4096);
    app.until(|app| app.asset_counts().0 == app.atlas().pages().len());
}

#[test]
fn a_late_sprite_survives_rebuilds_until_it_is_removed() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    app.late().add("team", Request::new("knight"));
    app.settle();
    assert_eq!(app.color("team"), Some(BLUE));
    app.mods().disable("winter").unwrap();
    app.settle();
    assert_eq!(app.color("team"), Some(RED));

    assert!(app.late().remove("Team"));
    app.settle();
    assert_eq!(app.color("team"), None);
    assert_eq!(app.heard().ready.last().unwrap().removed, ["team".into()]);
    assert!(!app.late().remove("team"));
    app.update();
    assert!(!app.status().is_building());
}

#[test]
fn replacing_a_late_sprite_runs_its_new_mutation_before_and_after_tidying() {
    let game = GameFolder::new();
    let mut app = game.load();
    for (color, tidies) in [(BLUE, false), ([9; 4], true), (WHITE, false), (BLUE, false)] {
        app.late().add("team", painted(color));
        app.settle();
        assert_eq!(app.color("team"), Some(color));
        if tidies {
            app.tidy();
        }
    }
}

#[test]
fn none_is_lost_when_they_arrive_in_every_frame_of_other_builds() {
    let game = GameFolder::with_winter();
    let mut app = app(game.plugin().configure(|settings| settings.fold_in_after = default()));
    let mut count = 0;
    while app.heard().ready.len() < 4 && count < 20_000 {
        app.late().add_image(&format!("dot_{count}"), &square_image(1, BLUE), 1.0).unwrap();
        count += 1;
        app.update();
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    assert_eq!(app.heard().ready.len(), 4, "builds finish in spite of them");
    app.until(|app| app.atlas().iter().len() == count + 3);
}

#[test]
fn a_late_bake_without_a_renderer_is_a_problem_that_lasts_as_long_as_the_bake() {
    let game = GameFolder::new();
    let mut app = game.load();
    let plate = app.spawn(AtlasSprite::new("plate"));
    app.late().bake("plate", Bake::new(vec2(8.0, 8.0), |_| {}));
    app.settle();
    app.late().add("team", painted(BLUE));
    app.settle();
    assert!(app.has_problem(ProblemCode::BakeFailed) && app.shows_placeholder(plate));
    app.late().remove("plate");
    app.settle();
    assert_eq!(app.atlas().problems(), []);
}

#[test]
fn a_bake_without_a_renderer_fails_no_load_under_fail_on_error() {
    let game = GameFolder::new();
    let mut app = app(game.plugin().fail_on_error());
    app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        reservations.bake("plate", Bake::new(vec2(8.0, 8.0), |_| {}));
    });
    app.settle();
    app.late().bake("banner", Bake::new(vec2(8.0, 8.0), |_| {}));
    app.settle();
    assert!(app.status().is_ready() && app.heard().failed.is_empty(), "{:?}", app.status());
    assert!(app.has_problem(ProblemCode::BakeFailed) && app.color("knight") == Some(RED));
}

#[test]
fn a_late_sprite_draws_nothing_until_it_is_made_and_the_placeholder_only_if_that_fails() {
    let game = GameFolder::new();
    let mut app = game.load();
    app.late().add("team", painted(BLUE));
    app.late().add("broken", Request::new("absent"));
    let [team, broken, unknown] = ["Team", "broken", "unknown"].map(|name| app.spawn(AtlasSprite::new(name)));
    app.update();
    assert!(app.shows_placeholder(unknown) && app.atlas().get("team").is_none());
    assert_eq!([team, broken].map(|entity| app.component::<Sprite>(entity).custom_size), [Some(Vec2::ZERO); 2]);
    app.settle();
    assert!(app.drawn(team) == BLUE && app.shows_placeholder(broken));
}

#[test]
fn the_log_names_a_sprite_whose_problem_has_no_file() {
    let body = || {
        let game = GameFolder::new();
        let mut app = App::new();
        app.add_plugins(bevy::log::LogPlugin::default());
        let mut app = complete(app, AssetPlugin::default(), game.plugin());
        // With no renderer, every bake fails.
        app.late().bake("cards/ace", Bake::new(Vec2::ONE, |_| {}));
        app.settle();
        assert!(app.has_problem(ProblemCode::BakeFailed));
    };
    alone(body, |log| assert!(log.contains("`cards/ace`"), "{log}"));
}

#[test]
fn the_same_calls_add_a_sprite_early_or_late_and_take_bevys_types() {
    fn add_flags(sprites: &mut impl AddSprites, folder: &str) {
        let [red, blue] = [Color::srgb(1.0, 0.0, 0.0), Color::srgb(0.0, 0.0, 1.0)];
        let defined = Definition::shape(Shape::rect(0.0), blue).with_size(vec2(6.0, 2.0));
        let requested =
            Request::new("knight").edit(Edit::remap([(red, blue)])).edit(Edit::crop(Vec2::ZERO, vec2(3.0, 1.0)));
        sprites.define(&format!("{folder}/defined"), defined).add(&format!("{folder}/requested"), requested);
        // The later call for a name replaces the earlier.
        let given = format!("{folder}/given");
        sprites.bake(&given, Bake::new(Vec2::ONE, |_| {})).add_image(&given, &square_image(4, BLUE), 2.0).unwrap();
    }
    let game = GameFolder::new();
    let mut app = app(game.plugin());
    app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| add_flags(&mut *reservations, "early")).settle();
    add_flags(&mut *app.late(), "late");
    app.until_color("late/given", BLUE);

    assert_eq!(app.atlas().problems(), []);
    for folder in ["early", "late"] {
        for (flag, size) in [("defined", vec2(6.0, 2.0)), ("requested", vec2(3.0, 1.0)), ("given", vec2(2.0, 2.0))] {
            let name = format!("{folder}/{flag}");
            assert_eq!((app.color(&name), app.atlas().get(&name).unwrap().size()), (Some(BLUE), size), "{name}");
        }
    }
}
